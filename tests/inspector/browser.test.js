// The built inspector in headless Chromium, against build/bin/mobmind.

import assert from 'node:assert/strict';
import test from 'node:test';
import { fileURLToPath } from 'node:url';

import { connect } from 'mobmind-client';

import { Inspector, launch, secret, serve, until } from './support/browser.js';

const world = (name) => fileURLToPath(new URL(`worlds/${name}.toml`, import.meta.url));
const [CELL, TOWER] = [world('cell'), world('tower')];

async function observer(t, { address }) {
  const client = await connect({ server: address });
  t.after(() => client.close());
  return client;
}

const CASES = {
  async 'a player who walks into a cone turns the mob hostile, and the mob says why'(t, open) {
    const server = await serve(t, [CELL]);
    const ui = await open(server.url);
    const truth = await observer(t, server);
    await ui.playFrom(9.8, 3.5);
    await ui.shows('#hud', /Unnoticed/);
    await ui.pointAt(9.8, 3.5);
    await ui.shows('#tooltip', /guard 1\s+.*(far|beyond|range|radius)/i);

    await ui.hold('d', () => ui.shows('#hud', /Detected/));
    await ui.shows('#legend', /Combat\s+1/);
    await ui.shows('#log', /guard 1 found player \d+ by sight/);
    const [player] = truth.players.values();
    await until(() => truth.mobs.get(1n).target === player.id);

    await ui.page.locator('#log').getByRole('button', { name: 'guard 1' }).first().click();
    await ui.shows('#details [aria-label=Why]', new RegExp(`State\\s+Combat\\s+.*${player.id}`));
    await ui.shows('#details [aria-label="Recent events"]', /found player \d+ by sight/);

    await ui.shows('#details', /^<i>guard 1[^]*said “<img src=x onerror=alert\(1\)>Halt”/);
    assert.equal(await ui.page.locator('img[src=x], button i:not(.dot)').count(), 0);
  },

  async 'a player sneaks, stops at a closed door, opens it, throws a noise and attacks'(t, open) {
    const server = await serve(t, [CELL]);
    const ui = await open(server.url);
    const truth = await observer(t, server);
    await ui.playFrom(6.5, 3.5);
    const player = await until(() => [...truth.players.values()][0]);

    const stopped = () => player.at.x > 7.5 && player.velocity.x === 0;
    await ui.hold('Shift', () =>
      ui.hold('KeyD', () => until(() => stopped() && player.stance === 'crouching')),
    );
    assert.ok(player.at.x < 8, `it went through the door, to ${player.at.x}`);
    await ui.page.keyboard.press('e');
    await ui.shows('#log', /Door 7 opened/);

    await ui.pointAt(3, 2);
    await ui.page.keyboard.press('q');
    await ui.shows('#log', /A noise at (2\.9|3|3\.1), (1\.9|2|2\.1)/);

    await ui.hold('ArrowRight', () => until(() => player.at.x > 17));
    await ui.page.keyboard.press('Space');
    await until(() => truth.mobs.get(1n).health === 80);
    await ui.page.getByRole('button', { name: 'Leave' }).click();
    await until(() => truth.players.size === 0);
  },

  async 'a host pauses the world, and steps it one tick at a time'(t, open) {
    const ui = await open((await serve(t, [CELL])).url);
    await ui.shows('#tick-time', /\d [mµ]s/);
    await ui.page.getByRole('button', { name: 'Pause' }).click();
    await ui.shows('#status', /Paused/);
    const tick = async () => Number((await ui.text('#tick')).replaceAll(',', ''));
    const paused = await tick();
    await ui.page.keyboard.press('.');
    assert.equal(await until(async () => (await tick()) - paused), 1);
    await ui.page.keyboard.press('p');
    await until(async () => (await tick()) > paused + 5);
  },

  async 'the picker changes the world, and the floor filter hides the other floor'(t, open) {
    const ui = await open((await serve(t, [CELL, TOWER])).url);
    await ui.page.getByLabel('World', { exact: true }).selectOption('tower');
    await ui.page.getByLabel('Floor').selectOption('Floor 2, at 4 m');
    await ui.shows('#in-view', /^1 in view/);
    await ui.clickAt(7, 7);
    await ui.shows('#details', /^lookout 2[^]*State\s+Idle\s+\w/);
    await ui.page.getByRole('button', { name: 'Update rate' }).click();
    await ui.shows('#legend', /Far\s+2/);

    await ui.page.reload();
    await ui.shows('#in-view', /^2 in view/);
    await ui.page.getByLabel('Find').fill('port');
    await ui.page.keyboard.press('Enter');
    await ui.shows('#details', /^porter 1/);
  },

  async 'a banner tells of a lost server, and goes when it is back'(t, open) {
    const server = await serve(t, [CELL]);
    const ui = await open(server.url);
    await ui.loaded();
    await server.stop();
    await ui.shows('#banner', /Connection lost/);
    await ui.shows('#status', /Reconnecting/);
    await serve(t, [CELL], server);
    await ui.shows('#status', /Live/);
    assert.equal(await ui.page.locator('#banner').isVisible(), false);
  },

  async 'an unknown world is named in a banner that leads to the first one'(t, open) {
    const ui = await open(`${(await serve(t, [CELL])).url}?world=attic`);
    await ui.shows('#banner', /no such world[^]*attic/);
    await ui.page.getByRole('button', { name: 'Open the first world' }).click();
    await ui.shows('#mob-count', /^1$/);
  },

  async "a wrong token is refused with the reason, and an observer's only watches"(t, open) {
    const { flags, mint } = secret(t);
    const ui = await open((await serve(t, [CELL, ...flags])).url);
    const enter = async (token) => {
      await ui.page.getByPlaceholder('Paste a token').fill(token);
      await ui.page.getByRole('button', { name: 'Connect' }).click();
    };
    await enter('not a token');
    await ui.shows('#token-error', /token/i);
    await enter(mint('--role', 'observer', '--world', 'cell'));
    await ui.shows('#status', /Live, watching only/);
    await ui.shows('#floor', /One floor/);
    assert.equal(await ui.page.getByRole('button', { name: 'Play' }).isEnabled(), false);
    assert.equal(await ui.page.getByRole('button', { name: 'Pause' }).isEnabled(), false);

    await ui.page.getByRole('button', { name: 'Token' }).click();
    await enter(mint('--role', 'observer', '--world', 'cell', '--player', '5'));
    await ui.shows('#empty', /player 5/);
  },
};

test('the inspector', async (suite) => {
  const browser = await launch();
  suite.after(() => browser.close());
  for (const [name, run] of Object.entries(CASES)) {
    await suite.test(name, async (t) => {
      let ui;
      t.after(() => ui?.page.close());
      await run(t, async (url) => (ui = await Inspector.open(browser, url)));
      assert.deepEqual(ui.faults, []);
    });
  }
});
