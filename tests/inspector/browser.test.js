// The built inspector in headless Chromium, against build/bin/mobmind.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';

import {
  browserTests,
  observer,
  room,
  secret,
  serve,
  temporaryFile,
  until,
  worldFile,
} from './support/browser.js';

const [CELL, TOWER] = [worldFile('cell'), worldFile('tower')];

browserTests('the inspector', {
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
    const paused = await ui.tick();
    await ui.page.keyboard.press('.');
    assert.equal(await until(async () => (await ui.tick()) - paused), 1);
    await ui.page.keyboard.press('p');
    await until(async () => (await ui.tick()) > paused + 5);
  },

  async 'the picker changes the world, and the floor filter hides the other floor'(t, open) {
    const ui = await open((await serve(t, [CELL, TOWER])).url);
    await ui.page.getByLabel('World', { exact: true }).selectOption('tower');
    await ui.page.getByLabel('Floor').selectOption('Floor 2, at 4 m');
    await ui.shows('#in-view', /^1 in view/);
    await ui.clickAt(7, 7);
    await ui.shows('#details', /^lookout 2[^]*State\s+Idle\s+\w/);
    await ui.page.getByRole('button', { name: 'Update rate' }).click();
    await ui.shows('#legend', /Far\s+1/);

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

  async 'a followed mob keeps its ground through slow paints, until Esc'(t, open) {
    const runner = `mobs = [{ id = 1, archetype = "runner", at = [2, 0, 4], route = [[1500, 0, 4], [2, 0, 4]] }]
      archetypes.runner = { speed = 10, leash = 9000 }`;
    const ui = await open(
      (await serve(t, [temporaryFile(t, 'road.toml', room(runner, 1502))])).url,
    );
    await ui.loaded();
    // Only the level's picture is scaled, so this makes each of its paints slow.
    await ui.page.evaluate(() => {
      const { prototype } = globalThis.CanvasRenderingContext2D;
      const { scale } = prototype;
      globalThis.slowPaints = 0;
      prototype.scale = function (...factors) {
        globalThis.slowPaints++;
        for (const end = performance.now() + 60; performance.now() < end;);
        scale.apply(this, factors);
      };
    });
    await ui.page
      .locator('#details')
      .getByRole('button', { name: /runner 1/ })
      .click();
    await ui.page.keyboard.press('f');
    for (let press = 0; press < 14; press++) await ui.page.keyboard.press('+');
    const paints = () => ui.page.evaluate(() => globalThis.slowPaints);
    const before = await paints();
    await until(async () => (await paints()) > before + 3);
    const blueAtCentre = () =>
      ui.page.locator('#map').evaluate((map) => {
        const pen = map.getContext('2d');
        return pen.getImageData(map.width / 2, map.height / 2, 1, 1).data[2];
      });
    await until(async () => (await blueAtCentre()) > 0x20);

    await ui.page.keyboard.press('Escape');
    await until(() => ui.page.getByRole('button', { name: 'Follow', pressed: false }).isVisible());
  },

  async "Space spares an ally and uses a listed skill, and a player's death is its own"(t, open) {
    const pair = `mobs = [{ id = 1, archetype = "pet", at = [5, 0, 4] }, { id = 2, archetype = "post", at = [6, 0, 4] }]
      archetypes = { pet = { type = "ally", speed = 0 }, post = { speed = 0, sight.radius = 0 } }
      skills.bolt = { range = 20, damage = 7 }`;
    const server = await serve(t, [temporaryFile(t, 'pair.toml', room(pair))]);
    const ui = await open(server.url);
    const truth = await observer(t, server, 'host');
    await ui.playFrom(4, 4);
    await ui.page.getByRole('button', { name: 'Keyboard help' }).click();
    await ui.page.getByRole('button', { name: 'Close' }).click();
    await ui.shows('#hud', /Space/);
    const blows = [];
    truth.on(
      'damaged',
      ({ target, source, amount }) => source > 2n && blows.push([target, amount]),
    );
    await ui.page.keyboard.press('Space');
    await until(() => blows.length > 0);
    assert.deepEqual(blows, [[2n, 20]]);
    await ui.page.getByLabel('Attack with').selectOption('bolt');
    await until(async () => {
      await ui.page.keyboard.press('Space');
      return blows.length > 1;
    });
    assert.deepEqual(blows[1], [2n, 7]);

    await truth.kill({ target: [...truth.players.keys()][0], source: 2n });
    await ui.shows('#log', /player \d+ is down, defeated by post 2/);
    await ui.shows('#details', /post 2\s+Ignores this player, who is dead/);
  },

  async 'a failed reload, a waiting action and a restart that ends play are told'(t, open) {
    const text = readFileSync(CELL, 'utf8');
    const file = temporaryFile(t, 'cell.toml', text);
    const server = await serve(t, [file]);
    const ui = await open(server.url);
    await ui.loaded();
    writeFileSync(file, text.replace('speed', 'sped'));
    await ui.shows('#warning', /reload failed[^]*cell.toml:\d+: unknown key "sped"/);
    writeFileSync(file, text);
    await until(() => ui.page.locator('#warning').isHidden());

    await ui.page.getByLabel('Find').fill('nobody');
    await ui.clickAt(18.5, 3.5);
    await ui.shows('#details', /^<i>guard 1/);
    await ui.page.keyboard.press('p');
    await ui.shows('#status', /Paused/);
    await ui.pointAt(8.5, 3.5);
    await ui.shows('#tooltip', /Door 7/);
    for (const clickCount of [1, 2]) {
      await ui.page.mouse.down({ clickCount });
      await ui.page.mouse.up({ clickCount });
    }
    await ui.shows('#toast', /waits for the world's next tick/);
    await ui.page.keyboard.press('p');
    await ui.shows('#log', /Door 7 opened/);
    await ui.shows('#details', /^<i>guard 1/);

    await ui.page.keyboard.press('Escape');
    await ui.playFrom(3, 3);
    await server.stop();
    await serve(t, [file], server);
    await ui.shows('#warning', /restarted, which ended your play/);
  },

  async 'lists, lamps, a new player and its blows keep to their floor'(t, open) {
    const server = await serve(t, [TOWER]);
    const ui = await open(server.url);
    const truth = await observer(t, server);
    await ui.page.getByLabel('Floor').selectOption('Floor 1, at 0 m');
    await ui.shows('#details', /^(?![^]*lookout)[^]*porter 1/);
    await ui.pointAt(7, 2);
    await ui.shows('#tooltip', /Lamp 5/);

    await ui.page.getByLabel('Floor').selectOption('All floors');
    await ui.playFrom(2, 2);
    await ui.shows('#details', /^player \d+[^]*floor 2[^]*lookout 2/);
    assert.doesNotMatch(await ui.text('#details'), /porter/);
    assert.equal(Math.round([...truth.players.values()][0].at.y), 4);
  },
});
