// This is the TypeScript library's part in the transcripts. See ../README.md.

import { readFileSync } from 'node:fs';
import process from 'node:process';
import { createInterface } from 'node:readline';

import { Client, RefusedError } from 'mobmind-client';

import { errorKind, heldBy, toJson } from './state.js';

const say = (...words) => process.stdout.write(`${words.join(' ')}\n`);
const options = JSON.parse(process.argv[2]);
let tokens = 0;
const client = new Client({
  server: options.servers,
  role: options.role,
  token: async () => String(++tokens),
  tls: options.ca ? { ca: readFileSync(options.ca, 'utf8'), servername: options.name } : false,
  connectTimeoutMs: options.timeout_ms,
  reconnect: options.reconnect && { minDelayMs: 1, giveUpAfterMs: options.give_up_ms },
});
client.on('connected', (welcome) => say('call connected', welcome.world.epoch));
client.on('synced', () => say('call synced'));
client.on('batch', ({ tick }) => say('call tick', tick));
client.on('removed', ({ id }) => say('call removed', id));
client.on('closed', (error) => error && say('call stopped', errorKind(error), error.message));
client.on('added', (mob) => {
  say('call added', mob.id);
  for (const what of ['changed', 'found', 'lost']) {
    mob.on(what, () => say('call', what, mob.id, mob.target));
  }
});
process.on('uncaughtException', (error) => say('thrown', error.message));

function hear({ text }) {
  say('call said', text);
  if (text === 'close') client.close();
  if (text === 'throw') throw new Error('on purpose');
}

// A listener that is added right after connecting must miss nothing.
client.connect().then(
  () => client.on('say', hear),
  () => undefined,
);

function report(label, promise) {
  promise.then(
    (result) => say(label, 'ok', ...(result.sequence ? [result.tick, result.id] : [])),
    (error) =>
      error instanceof RefusedError
        ? say(label, 'refused', error.refusal.toUpperCase(), error.message)
        : say(label, 'lost'),
  );
}

const verbs = {
  state: () => say('state', toJson({ replica: heldBy(client), now: client.now() })),
  step: (ticks) => report(ticks, client.step(Number(ticks))),
  huge: (id) => report(id, client.setFaction({ id, faction: 'x'.repeat(1000) })),
  remove(id) {
    const fields = { id };
    report(id, client.remove(fields));
    // A command holds the values of the moment at which it was given.
    fields.id = 0n;
  },
  close(id) {
    verbs.remove(id);
    client.close();
  },
  follow(player) {
    const subscription = { interest: 'follow', player, radius: 30, kinds: ['target_changed'] };
    report(player, client.subscribe(subscription).then(Object));
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [verb, number = 0] = line.split(' ');
  verbs[verb](BigInt(number));
}
client.close();
