// Looking back, in the built inspector and through the HTTP routes behind it.

import assert from 'node:assert/strict';
import test from 'node:test';

import { decodeServerMessage, FrameReader } from 'mobmind-client/wire';

import {
  browserTests,
  observer,
  secret,
  serve,
  temporaryFolder,
  until,
  worldFile,
} from './support/browser.js';

const AMBUSH = worldFile('ambush');
const LAST_TICK = 900;

/** This records 45 s of the ambush at once, and waits until all of it can be looked back at. */
async function record(t) {
  const data = temporaryFolder(t);
  const server = await serve(t, [AMBUSH, '--data', data, '--stepped']);
  const client = await observer(t, server, 'host');
  const live = [];
  client.on('batch', ({ events }) => live.push(events.map(({ body }) => body.event)));
  await client.step(LAST_TICK);
  await until(async () => (await get(server, `past?tick=${LAST_TICK}&ticks=0`)).ok);
  return { data, server, live };
}

const get = (server, route, headers) => fetch(`${server.url}worlds/ambush/${route}`, { headers });

async function messages(response) {
  const bytes = new Uint8Array(await response.arrayBuffer());
  return [...new FrameReader().read(bytes)].map(decodeServerMessage);
}

test('a clip holds the batches that were sent, wherever and in whatever order it starts', async (t) => {
  const { server, live } = await record(t);
  for (const tick of [30, 0, 31, 79, 5, 850]) {
    const response = await get(server, `past?tick=${tick}&ticks=60`);
    assert.equal(response.headers.get('Mobmind-Exact'), 'true');
    const [snapshot, ...batches] = await messages(response);
    assert.deepEqual([snapshot.tick, snapshot.last], [tick, true]);
    const told = batches.map(({ events }) => events.map(({ body }) => body.event));
    assert.deepEqual(told, live.slice(tick, tick + 60));
  }
});

test('the past reaches across a restart, and ends where the recording was pruned', async (t) => {
  const { data, server } = await record(t);
  await server.stop();
  const flags = [
    '--data',
    data,
    '--stepped',
    '--keep-checkpoints',
    '3',
    '--checkpoint-interval',
    '0.1',
  ];
  const again = await serve(t, [AMBUSH, ...flags]);
  const client = await observer(t, again, 'host');
  await client.step(1);
  const across = async () => messages(await get(again, `past?tick=${LAST_TICK - 1}&ticks=2`));
  await until(async () => (await across()).at(-1).tick === LAST_TICK + 1);

  const first = await until(async () => {
    await client.step(1);
    return (await (await get(again, 'status')).json()).recorded?.first;
  });
  assert.ok(first >= LAST_TICK, `it starts at ${first}`);
  assert.match((await (await get(again, 'past?tick=5&ticks=1')).json()).error, /no longer kept/);
});

test('a bad question about the past is refused with its cause', async (t) => {
  const { server } = await record(t);
  for (const [route, status, cause] of [
    ['past?tick=-1&ticks=1', 400, /^tick: must be/],
    ['past?tick=1', 400, /^ticks: must be/],
    ['past?tick=1&ticks=1201', 400, /from 0 to 1200/],
    ['past?tick=1&ticks=1&kind=256', 400, /^kind: must be/],
    ['why?tick=1&mob=x', 400, /^mob: must be/],
    ['past?tick=4000000000&ticks=1', 404, /not in the recording/],
  ]) {
    const response = await get(server, route);
    assert.equal(response.status, status, route);
    assert.match((await response.json()).error, cause);
  }
  const [reply] = await messages(await get(server, 'why?tick=1&mob=77'));
  assert.equal(reply.refusal, 'unknown_id');
  const unrecorded = await get(await serve(t, [AMBUSH]), 'past?tick=0&ticks=1');
  assert.match((await unrecorded.json()).error, /--data/);
});

test('the past needs a token that may see the whole world', async (t) => {
  const { flags, mint } = secret(t);
  const server = await serve(t, [AMBUSH, '--data', temporaryFolder(t), ...flags]);
  const status = async (...claims) => {
    const headers = { Authorization: `Bearer ${mint('--role', 'observer', ...claims)}` };
    return (await get(server, 'past?tick=0&ticks=1', headers)).status;
  };
  assert.equal((await get(server, 'why?tick=0&mob=1')).status, 401);
  assert.equal(await status('--world', 'ambush', '--player', '100'), 403);
  assert.equal(await status('--world', 'other'), 403);
  assert.equal(await status('--world', 'ambush'), 200);
});

browserTests('the timeline', {
  async 'a past target_found is found and explained, while the live world goes on'(t, open) {
    const server = await serve(t, [AMBUSH, '--data', temporaryFolder(t)]);
    const truth = await observer(t, server);
    await until(() => truth.tick > 100);
    const ui = await open(server.url);
    await ui.page.getByRole('button', { name: 'Step back' }).click();
    await ui.shows('#status', /Looking back/);
    await ui.page.getByRole('button', { name: /sentry 1 found player 100 by sight/ }).click();
    await ui.shows('#details', /^sentry 1[^]*Fighting 100, which it sees/);
    const found = await ui.tick();
    assert.ok(found >= 40 && found < 46, `it was found at tick ${found}`);

    for (let tick = found - 1; tick >= 39; tick--) {
      await ui.page.keyboard.press(',');
      await ui.shows('#tick', new RegExp(`^${tick}$`));
    }
    await ui.shows('#details [aria-label="Possible targets"]', /player 100\s+2.0 m beyond sight/);
    const before = truth.tick;
    await until(() => truth.tick > before + 5);
    assert.deepEqual([await ui.tick(), truth.paused], [39, false]);
    assert.equal(await ui.page.locator('#play').isEnabled(), false);

    await ui.page.getByLabel('Speed').selectOption('16');
    await ui.shows('#status', /Live/);
    await ui.shows('#details', /^sentry 1[^]*Target\s+None/);
  },

  async 'a replay says that it is one, scrubs both ways and offers no command'(t, open) {
    const { data, server } = await record(t);
    await server.stop();
    const replay = [data, '--serve', '--from', String(LAST_TICK)];
    const ui = await open((await serve(t, replay, { command: 'replay' })).url);
    await ui.shows('#status', /Replay, ended/);
    assert.equal(await ui.page.locator('#play').isVisible(), false);
    assert.equal(await ui.page.getByRole('button', { name: 'Resume' }).isEnabled(), false);
    for (const [tick, players] of [
      [60, 1],
      [800, 0],
      [10, 1],
    ]) {
      await ui.page.getByLabel('Moment').fill(String(tick));
      await ui.shows('#tick', new RegExp(`^${tick}$`));
      await ui.shows('#player-count', new RegExp(`^${players}$`));
    }
    await ui.page.getByRole('button', { name: 'Resume' }).click();
    await ui.shows('#log', /sentry 1 lost/);
    await ui.page.locator('#log').hover();
    await ui.shows('#log-note', /Held/);
    await ui.page.locator('#log li', { hasText: 'found' }).locator('time button').click();
    await ui.shows('#details', /Fighting 100/);
  },
});
