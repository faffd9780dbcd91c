// What the inspector shows of rules, skills and a level that changes, in headless Chromium.

import assert from 'node:assert/strict';

import { browserTests, observer, room, serve, temporaryFile, until } from './support/browser.js';

browserTests('an encounter in the inspector', {
  async 'a warning, a zone and a projectile are drawn, and a mode and its rules are told'(t, open) {
    const fight = `mobs = [{ id = 1, archetype = "witch", at = [2, 0, 4] }]
      script = [{ time = 0, do = "player", id = 100, at = [16, 0, 4] }]
      [archetypes.witch]
      speed = 0
      turn_rate = 0
      modes.angry = { armour = 1 }
      rules = [
        { name = "rage", if = { health_below = 0.5 }, then = [{ do = "mode", mode = "angry" }] },
        { name = "mutter", every = 90, if = { state = "idle" }, then = [{ do = "say", text = "Hm." }] },
      ]
      [skills]
      fire = { aim = "ground", range = 20, radius = 2, windup = 1, lasts = 1, damage = 1 }
      dart = { aim = "ground", range = 20, speed = 7, windup = 0, damage = 1 }`;
    const server = await serve(t, [temporaryFile(t, 'fight.toml', room(fight, 20)), '--stepped']);
    const ui = await open(server.url);
    const host = await observer(t, server, 'host');
    await ui.loaded();
    const [inside, outside] = [await ui.pointAt(16, 5.5), await ui.pointAt(16, 7)];
    const midway = await ui.pointAt(9, 4);
    const isReddish = async (point) => {
      const [red, , blue] = await ui.colourAt(point);
      return red > blue + 10;
    };
    const cast = async (skill, ticks) => {
      const used = host.useSkill({ source: 1n, skill, target: 100n });
      await Promise.all([used, host.step(ticks)]);
    };
    assert.equal(await isReddish(inside), false);
    await cast('fire', 18);
    assert.equal(host.zones.size, 0);
    await until(() => isReddish(inside));
    await host.step(10);
    await ui.shows('#tick', /^28$/);
    assert.deepEqual(
      [host.zones.size, await isReddish(inside), await isReddish(outside)],
      [1, true, false],
    );
    await host.step(30);
    await until(async () => !(await isReddish(inside)));
    await cast('dart', 21);
    await until(() => isReddish(midway));

    await ui.clickAt(2, 4);
    await ui.shows('#details [aria-label=Rules]', /rage\s+.*health/i);
    await ui.shows('#details [aria-label=Timers]', /mutter\s+every: [\d.]+ s left/);
    await ui.shows('#details [aria-label=Skills]', /attack\s+\w/);
    await Promise.all([host.damage({ target: 1n, amount: 60 }), host.step(3)]);
    await ui.shows('#details [aria-label=Why]', /Mode\s+angry/);
    await ui.shows('#details [aria-label="Last fired"]', /rage/);
    await ui.shows('#log', /witch 1 changed mode to angry/);
  },

  async 'a sweeping cone is drawn where the server looks'(t, open) {
    const camera = `mobs = [{ id = 1, archetype = "camera", at = [2, 0, 4], yaw = 90 }]
      [archetypes.camera]
      speed = 0
      turn_rate = 0
      sight = { radius = 9, angle = 20, sweep = { angle = 60, period = 4 } }`;
    const server = await serve(t, [temporaryFile(t, 'camera.toml', room(camera)), '--stepped']);
    const ui = await open(server.url);
    const host = await observer(t, server, 'host');
    await ui.loaded();
    const places = [1.1, 6.9].map((z) => ({ x: 7.2, y: 0, z }));
    const points = [await ui.pointAt(7.2, 1.1), await ui.pointAt(7.2, 6.9)];
    const blues = () => Promise.all(points.map(async (point) => (await ui.colourAt(point))[2]));
    const unlit = await blues();
    await host.step(19);
    const arrivals = places.map((at, index) => host.setPlayer({ id: BigInt(100 + index), at }));
    await Promise.all([...arrivals, host.step(1)]);
    assert.deepEqual((await host.sight(1n)).visible, [100n]);
    await Promise.all([host.remove({ id: 100n }), host.remove({ id: 101n }), host.step(1)]);
    await ui.shows('#tick', /^21$/);
    await until(async () => {
      const [first, second] = await blues();
      return first !== unlit[0] && second === unlit[1];
    });
  },

  async 'an obstacle and a region are drawn and told, and the obstacle stops the player'(t, open) {
    const server = await serve(t, [temporaryFile(t, 'empty.toml', room(''))]);
    const ui = await open(server.url);
    const host = await observer(t, server, 'host');
    await ui.playFrom(2, 4);
    const points = [await ui.pointAt(6.5, 2.5), await ui.pointAt(10.5, 5.5)];
    const before = await Promise.all(points.map((point) => ui.colourAt(point)));
    const box = (from, to) => ({ min: { x: from, y: 0, z: 0 }, max: { x: to, y: 2, z: 8 } });
    await host.setObstacle({ id: 4n, ...box(6, 7) });
    await host.setRegion({ name: 'camp', ...box(9, 12), safe: true });
    await ui.shows('#log', /Region camp is safe[^]*Obstacle 4 was placed/);
    for (const [index, point] of points.entries()) {
      await until(async () => (await ui.colourAt(point))[1] > before[index][1]);
    }
    const [player] = host.players.values();
    await ui.hold('d', () => until(() => player.at.x > 5.5 && player.velocity.x === 0));
    assert.ok(player.at.x < 6, `it went through the obstacle, to ${player.at.x}`);
  },

  async 'the player is knocked back and teleported as the skills ask'(t, open) {
    const ogre = `mobs = [{ id = 1, archetype = "ogre", at = [1, 0, 4] }]
      archetypes.ogre = { speed = 0, sight = { radius = 0, touch = false }, hearing.radius = 0 }
      [skills]
      shove = { range = 20, windup = 0, damage = 0, then = [{ do = "knockback", distance = 3 }] }
      banish = { range = 20, windup = 0, damage = 0, then = [{ do = "teleport", to = [10, 0, 1] }] }`;
    const server = await serve(t, [temporaryFile(t, 'ogre.toml', room(ogre))]);
    const ui = await open(server.url);
    const host = await observer(t, server, 'host');
    await ui.playFrom(4, 4);
    const player = await until(() => [...host.players.values()][0]);
    await host.useSkill({ source: 1n, skill: 'shove', target: player.id });
    await until(() => Math.abs(player.at.x - 7) < 0.2 && player.velocity.x === 0);
    await ui.shows('#log', /was knocked back 3 m by ogre 1/);
    await until(() => !host.mobs.get(1n).actionDelay);
    await host.useSkill({ source: 1n, skill: 'banish', target: player.id });
    await until(() => player.at.x === 10 && player.at.z === 1);
  },
});
