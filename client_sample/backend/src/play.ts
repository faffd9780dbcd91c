// This stands in for a game client. It clears a crypt with a wolf, and prints what it then owns.

import { argv, env } from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';

import { connect } from 'mobmind-client';

const [name = 'ann', party = `p${Date.now()}`] = argv.slice(2);
const backend = env.BACKEND ?? 'http://127.0.0.1:8080';
let session = '';

async function post<Answer>(route: string, body: object = {}): Promise<Answer> {
  const headers = { authorization: `Bearer ${session}` };
  const response = await fetch(backend + route, {
    method: 'POST',
    headers,
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${route}: ${await response.text()}`);
  return (await response.json()) as Answer;
}

const items = async () => (await post<{ items: string[] }>('/items')).items;
const keys = async () => (await items()).filter((item) => item === 'key').length;

const { server, token } = await post<Record<string, string>>('/login', { name, party, size: 2 });
session = token;
const keysBefore = await keys();

const view = await connect({ server, token });
view.on('died', ({ archetype, killer }) => console.log(`a ${archetype} was slain by ${killer}`));
await post('/pet');

const foes = () => [...view.mobs.values()].filter((mob) => mob.type === 'enemy' && mob.health > 0);
while ((await keys()) === keysBefore) {
  await post('/move', { x: 5.5, z: 4.5 });
  // The cooldown refuses some of these.
  for (const foe of foes().slice(0, 1)) await post('/cast', foe.positionAt()).catch(() => {});
  await sleep(250);
}
console.log(`${name} owns: ${(await items()).join(', ')}`);
await post('/logout');
view.close();
