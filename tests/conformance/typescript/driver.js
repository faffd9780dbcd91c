// This is the TypeScript library's part in the conformance test. See ../README.md.

import { readFileSync } from 'node:fs';
import process from 'node:process';
import { createInterface } from 'node:readline';

import { Client, RefusedError } from 'mobmind-client';

import { errorKind, heldBy, newsOf, point, toJson } from './state.js';

const [HERO, DUMMY, DOOR, LAMP, THING] = [1n, 3n, 7n, 9n, 11n].map((n) => 2n ** 53n + n);
const [WOLF, FRIEND] = [2n ** 63n + 5n, 2n ** 64n - 1n];
const [GUARD, PATROL, PUPPET, SEEKER, VICTIM, TURNCOAT, SPARE] = [1n, 2n, 3n, 4n, 5n, 6n, 7n];
const [WARDEN, PET] = [20n, 21n];

const at = (x, z, y = 0) => ({ x, y, z });

const beat = {
  stops: [{ at: at(14.5, 2.5), wait: 0.5 }, { at: at(20.5, 2.5) }],
  mode: 'back_and_forth',
};
const acts = {
  arrive: (c) => [
    c.setPlayer({
      id: HERO,
      at: at(6.5, 5.5),
      yaw: 270,
      light: 1,
      health: 500,
      armour: 25,
      viewRadius: 20,
    }),
    c.setPlayers({
      players: [
        {
          id: FRIEND,
          at: at(2.5, 9.5),
          yaw: 90,
          velocity: at(1, 0),
          stance: 'crouching',
          health: 50,
        },
      ],
    }),
    c.spawn({ id: WOLF, archetype: 'ghoul', at: at(14.5, 2.5), yaw: 45, route: beat, health: 80 }),
    c.spawn({ archetype: 'ghoul', at: at(30.5, 9.5), leader: PATROL }),
    c.setDoor({ id: DOOR, open: true }),
    c.setLamp({ id: LAMP, on: true, at: at(44, 5, 2), radius: 6, intensity: 2 }),
    c.setThing({ id: THING, tag: 'caché', at: at(9.5, 9.5) }),
    c.setThing({ id: 2n, tag: 'heal', at: at(28.5, 1.5), effect: 'chill' }),
    c.setObstacle({ id: 1n, min: at(44, 6), max: at(45, 7, 2), yaw: 30 }),
    c.setObstacle({ id: 2n, min: at(46, 6), max: at(47, 7, 2) }),
    c.setDoor({ id: 2n, open: false, min: at(42, 4), max: at(43, 5, 3) }),
    c.setRegion({ name: 'town', min: at(42, 1), max: at(47, 4, 3), safe: true, cost: 2 }),
    c.setUntargetable({ id: FRIEND }),
    c.damage({ target: 999n, source: HERO, amount: 1 }),
  ],
  fight: (c) => [
    c.damage({ target: DUMMY, source: HERO, amount: 30 }),
    c.heal({ target: DUMMY, source: HERO, amount: 5 }),
    c.applyEffect({ target: DUMMY, source: HERO, effect: 'chill', duration: 60 }),
    c.applyEffect({ target: WOLF, effect: 'chill', duration: 60 }),
    c.useSkill({ source: HERO, skill: 'bolt', target: GUARD }),
    c.taunt({ mob: PATROL, source: HERO, duration: 1 }),
    c.makeNoise({ at: at(20.5, 5.5), loudness: 2, source: HERO }),
    c.speak({ mob: GUARD, source: HERO }),
    c.kill({ target: VICTIM, source: HERO }),
    c.walk({ id: HERO, to: at(9.5, 7.5), speed: 2 }),
    c.spawn({ archetype: 'post', at: at(8.5, 1.5) }),
    c.setRate({ mob: WOLF, interval: 0.5 }),
    c.recalculate({ mob: GUARD }),
    c.orderSeek({ mob: SEEKER, tag: 'heal' }),
    c.knockback({ mob: WOLF, direction: at(0, 1), distance: 2 }),
  ],
  zeros: (c) => [
    c.damage({ target: DUMMY, source: 0n, amount: 7 }),
    c.setUntargetable({ id: FRIEND, value: false }),
    c.setPlayer({ id: FRIEND, at: at(0, 0), yaw: 0, stance: 'standing' }),
    c.setHealth({ target: FRIEND, health: 0, maxHealth: 75 }),
    c.setLamp({ id: LAMP, on: false, intensity: 0 }),
    c.setDoor({ id: DOOR, open: false }),
    c.applyEffect({ target: DUMMY, effect: 'chill', duration: 0 }),
    c.revive({ target: VICTIM, health: 10 }),
    c.setFaction({ id: TURNCOAT, faction: 'neutral' }),
    c.teleport({ mob: TURNCOAT, to: at(45.5, 9.5), yaw: 0, home: true }),
    c.removeThing({ id: 2n }),
    c.setObstacle({ id: 1n, min: at(44, 6), max: at(45, 7, 2), blocksSight: false }),
    c.removeObstacle({ id: 2n }),
    c.removeDoor({ id: 2n }),
    c.setRegion({ name: 'town', safe: false }),
    c.orderMove({ mob: WOLF, to: at(40.5, 1.5), speed: 1 }),
    c.orderFollow({ mob: PATROL, leader: WOLF }),
    c.orderAttack({ mob: GUARD, target: HERO }),
    c.release({ mob: SEEKER }),
    c.report({ mobs: [{ mob: PUPPET, at: at(18.5, 8.5), yaw: 0 }] }),
    c.remove({ id: SPARE }),
  ],
  encounter: (c) => [
    c.setPlayer({ id: HERO, at: at(20.5, 9.5), maxHealth: 500 }),
    c.spawn({
      id: WARDEN,
      archetype: 'warden',
      at: at(20.5, 2.5),
      multiply: { health: 2 },
      label: 'boss',
    }),
    c.spawn({ id: PET, archetype: 'post', at: at(22.5, 9.5), owner: HERO, visibleTo: [HERO] }),
    c.setStats({ mob: WARDEN, multiply: { health: 3 } }),
    c.setMode({ mob: WARDEN, mode: 'furious' }),
    c.cast({ mob: WARDEN, skill: 'fire', target: HERO }),
    c.useSkill({ source: HERO, skill: 'dart', target: 0n, at: at(40, 9.5) }),
    c.sayText({ mob: WARDEN, text: 'burn', target: HERO }),
    c.sendSignal({ signal: 'gong' }),
    c.count({ counter: 'waves', set: 0 }),
    c.setSpawner({
      name: 'wave',
      count: 2,
      weights: [{ archetype: 'post', weight: 2 }],
      at: at(5, 8),
    }),
    c.setLight({ ambient: 0.25 }),
    c.taunt({ mob: GUARD, source: HERO, duration: 1 }),
    c.changeThreat({ mob: GUARD, target: HERO, add: 5 }),
    c.callPack({ mob: GUARD, radius: 1 }),
    c.dash({ mob: SEEKER, to: at(44.5, 8.5), speed: 6 }),
    c.flee({ mob: TURNCOAT, duration: 2 }),
    c.reset({ mob: PATROL }),
  ],
  interrupt: (c) => [
    c.useSkill({ source: HERO, skill: 'fire', target: 0n, at: at(20.5, 4) }),
    c.applyEffect({ target: HERO, effect: 'daze', duration: 1 }),
  ],
  leave: (c) => [c.remove({ id: HERO })],
  rest: () => [],
};

const [role, server, world, token, caFile] = process.argv.slice(2);
const tls = caFile ? { ca: readFileSync(caFile, 'utf8') } : false;
const compact = process.env.MOBMIND_ENCODING === 'compact';
const client = new Client({ role, server, world, token, tls, compact, connectTimeoutMs: 60_000 });
const resumed = [];
const targets = [];
const news = [];
client.on('event', (event) => news.push(...newsOf(event)));
client.on('connected', (welcome) => resumed.push(welcome.resumed));
client.on('added', (mob) => {
  for (const what of ['changed', 'found', 'lost']) {
    mob.on(what, (event) => targets.push(`${mob.id} ${what} ${event.target}`));
  }
});

function state() {
  return { replica: heldBy(client), resumed, targets, news };
}

function resultOf(command) {
  return command.then(
    (result) => [result.tick, result.id],
    (error) => [error instanceof RefusedError ? error.refusal.toUpperCase() : error.message],
  );
}

const verbs = {
  async play(act, tick) {
    const results = acts[act](client).map(resultOf);
    await client.stepTo(Number(tick)).catch(() => client.stepTo(Number(tick)));
    return Promise.all(results);
  },

  async watch(tick) {
    await new Promise((resolve) => {
      const check = () => client.tick >= Number(tick) && client.synced && resolve();
      client.on('batch', check);
      client.on('synced', check);
      check();
    });
    return state();
  },

  async narrow() {
    await client.subscribe({ interest: 'area', min: at(0, 0), max: at(8, 8) });
    return state();
  },

  async ask() {
    const sight = await client.sight(GUARD);
    const why = await client.why(GUARD, HERO);
    const path = await client.path(at(14.5, 2.5), at(44.5, 4.5));
    return {
      sight: [sight.radius, sight.angle, sight.target, ...sight.visible],
      enemies: await client.nearbyEnemies(HERO),
      path: [path.length, ...path.points.map(point)],
      clear: await client.lineOfSight(at(2, 2, 1), at(20, 2, 1)),
      why: [why.whyState, ...why.candidates.map((candidate) => candidate.why)],
      points: (await client.randomPoints({ count: 3, seed: WOLF })).map(point),
      templates: (await client.listWorlds()).templates,
    };
  },
};

function say(answer) {
  process.stdout.write(`${toJson(answer)}\n`);
}

try {
  await client.connect();
  say(state());
  for await (const line of createInterface({ input: process.stdin })) {
    const [verb, ...words] = line.split(' ');
    say(await verbs[verb](...words));
  }
} catch (error) {
  say({ error: errorKind(error), message: error.message });
} finally {
  client.close();
}
