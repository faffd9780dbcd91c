"""`mobmind replay`."""

import shutil
import unittest

from rig import BOSS, HERO, NEAR_BOSS, Rig, edit, lines_of, play, run
from serving import get, until

import mobmind as m


class ReplayTest(Rig):
    async def record(self) -> None:
        """Ten seconds of the script, with checkpoints at ticks 0, 100 and 200."""
        for _ in range(2):
            await self.serve("--stepped", "--hash-ticks", 10)
            host = await self.connect()
            await host.step(100)
            await host.close()
            await self.stop()

    async def test_it_prints_what_simulate_does_and_needs_only_the_level(self) -> None:
        await self.record()
        simulated = run("simulate", self.world, "--states", "--why", "1:50@7").stdout
        level = shutil.move(self.files / "arena.map", self.folder / "moved.map")
        shutil.rmtree(self.files)
        self.assertRegex(self.replay(code=2).stderr, r"(?s)arena\.map.*--level")
        replayed = self.replay("--level", level, "--states", "--why", "1:50@7")
        self.assertEqual(replayed.stdout, simulated)
        self.assertRegex(replayed.stderr, r"tick 200; all 2\d state hashes match")

    async def test_it_starts_and_stops_at_a_tick_and_explains_a_mob_there(self) -> None:
        await self.record()
        simulated = run("simulate", self.world, "--seconds", 7.5, "--why", "1@7.5").stdout
        for first in (30, 101, 120):
            replayed = self.replay("--from", first, "--until", 150, "--why", BOSS).stdout
            wanted = [line for line in lines_of(simulated) if line["tick"] >= first]
            self.assertEqual(lines_of(replayed), wanted)
        self.assertIn("no such mob", self.replay("--why", 999, code=2).stderr)
        self.assertIn("not replayed", self.replay("--why", "1@11", code=2).stderr)
        self.assertIn("ends at tick 200", self.replay("--until", 201).stderr)

    async def test_another_level_is_named_and_fails_the_hashes(self) -> None:
        await self.record()
        edit(self.files / "arena.map", "@......................@", "@...............@@@....@")
        log = self.replay(code=1).stderr
        self.assertIn("the level or its navmesh has changed", log)
        self.assertIn("is not the recorded one", log)

    async def test_bad_input_is_named(self) -> None:
        self.assertIn(str(self.data), self.replay(code=2).stderr)
        self.assertIn("serve --data", run("replay", self.files, code=2).stderr)
        await self.serve("--stepped")
        await (await self.connect(lobby=True)).create_world("raid", "arena")
        self.assertIn('--world: "arena", "raid"', self.replay(code=2).stderr)
        self.assertIn("--why", self.replay("--world", "raid", "--why", "x", code=2).stderr)

    async def test_a_served_replay_shows_what_clients_saw_and_takes_no_command(self) -> None:
        def watch(client: m.Client) -> list[m.Batch]:
            batches: list[m.Batch] = []
            client.on_tick(batches.append)
            return batches

        await self.serve("--stepped")
        host = await self.connect()
        seen = watch(host)
        await play(host, 20, m.SetPlayer(HERO, NEAR_BOSS))
        await play(host, 20, m.Damage(BOSS, HERO, 400))
        await host.close()
        await self.stop()

        await self.launch("replay", self.data, "--serve", "--paused", "--from", 11)
        await self.wait_ready()
        viewer = await self.connect()
        shown = watch(viewer)
        self.assertEqual((viewer.tick, viewer.replica.entities[BOSS].target), (10, HERO))
        self.assertIn("polygons", get(self.http_port, "/worlds/arena/level")[1])
        with self.assertRaises(m.RefusedError):
            await viewer.send(m.Remove(BOSS))
        await viewer.step(15)
        self.assertEqual((await viewer.why(BOSS)).target, HERO)
        await viewer.set_paused(False)
        await until(lambda: viewer.tick == 40 and viewer.is_paused)
        self.assertEqual([batch.events for batch in shown], [batch.events for batch in seen[10:]])
        with self.assertRaises(m.RefusedError):
            await viewer.step()
        await self.logged("the replay has ended")
        await self.stop()


if __name__ == "__main__":
    unittest.main()
