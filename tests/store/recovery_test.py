"""What a server with --data has when it starts again."""

import asyncio
import os
import signal
import subprocess
import unittest

from rig import BOSS, DUMMY, HERO, NEAR_BOSS, Rig, edit, epoch_of, lines_of, play, run, wounds_of
from serving import until

import mobmind as m
from mobmind import messages as wire
from mobmind._link import Address, Link, frame_of

HIT = m.Damage(DUMMY, amount=1)


def children_of(pid: int) -> list[bytes]:
    pgrep = ["pgrep", "--parent", str(pid)]
    return subprocess.run(pgrep, capture_output=True, check=False).stdout.split()


class RecoveryTest(Rig):
    async def start_fight(self, *flags: object) -> m.Client:
        await self.serve("--stepped", *flags)
        host = await self.connect(host="zone")
        await play(host, 30, m.SetPlayer(HERO, NEAR_BOSS), m.Damage(BOSS, HERO, 400))
        self.assertEqual(host.replica.entities[BOSS].target, HERO)
        return host

    async def crash_and_serve(self, host: m.Client, *flags: object) -> m.Welcome:
        epoch = epoch_of(host)
        await self.kill()
        await self.serve("--stepped", *flags)
        return await self.rejoined(host, epoch)

    def assert_fight_goes_on(self, host: m.Client, health: float = 4500) -> None:
        boss = host.replica.entities[BOSS]
        self.assertEqual((boss.health, boss.target), (health, HERO))

    async def test_a_large_world_ticks_on_while_another_process_saves_it(self) -> None:
        await self.serve("--stepped", "--checkpoint-interval", 0.01, "--hash-ticks", 1)
        host = await self.connect(subscription=m.subscriptions.nothing())
        archetype = (await self.connect()).replica.entities[DUMMY].archetype
        await play(host, 1, *[m.Spawn(archetype=archetype, at=NEAR_BOSS)] * 10_000)
        saver = None
        while not saver:
            await host.step()
            saver = children_of(self.server.pid)

        os.kill(int(saver[0]), signal.SIGKILL)
        stored = self.metric("checkpoints_total")
        while self.metric("checkpoints_total") < stored + 2:
            await host.step()
        tick = host.tick
        await self.wait_recorded(tick)
        await self.crash_and_serve(host)
        await self.logged(f"at tick {tick}, exactly")

    async def test_kills_and_stops_change_no_event_of_a_scripted_run(self) -> None:
        await self.serve("--stepped")
        host = await self.connect()
        for tick, end in [(15, self.kill), (50, self.stop), (51, self.kill), (130, self.kill)]:
            await host.step_to(tick)
            await self.wait_recorded(tick)
            epoch = epoch_of(host)
            await end()
            await self.serve("--stepped")
            await self.rejoined(host, epoch)
            self.assertEqual(host.tick, tick)
        await host.step_to(200)
        await self.stop()
        self.assertEqual(self.replay().stdout, run("simulate", self.world, "--seconds", 10).stdout)

    async def test_a_boss_fight_survives_a_kill_and_players_keep_their_owner(self) -> None:
        host = await self.start_fight()
        await self.wait_recorded(30)
        welcome = await self.crash_and_serve(host)
        self.assertEqual(
            (welcome.journalled, welcome.host_known, welcome.last_sequence, welcome.durable),
            (True, True, 2, 2),
        )
        await play(host, 5)
        self.assert_fight_goes_on(host)
        with self.assertRaises(m.RefusedError) as refused:
            await play(await self.connect(host="other"), 1, m.Remove(HERO))
        self.assertEqual(refused.exception.refusal, m.Refusal.NOT_OWNER)

    async def test_a_clean_stop_loses_nothing_that_was_still_unwritten(self) -> None:
        host = await self.start_fight("--sync-interval", 60)
        await host.close()
        await self.stop()
        await self.serve("--stepped")
        watcher = await self.connect(role=m.Role.OBSERVER)
        self.assertEqual(watcher.tick, 30)
        self.assert_fight_goes_on(watcher)

    async def test_a_lost_command_is_applied_again_and_a_kept_one_is_not(self) -> None:
        host = await self.start_fight()
        await play(host, 1, HIT, HIT)
        epoch = epoch_of(host)
        await self.stop()
        await self.serve("--stepped", "--sync-interval", 60)
        await self.rejoined(host, epoch)
        await until(lambda: self.metric("journal_bytes_total") > 0)
        await play(host, 1, HIT, HIT, HIT)
        self.assertEqual(wounds_of(host), 5)

        welcome = await self.crash_and_serve(host)
        self.assertEqual((welcome.last_sequence, wounds_of(host)), (4, 2))
        await play(host, 1)
        self.assertEqual(wounds_of(host), 5)

    async def test_the_mark_rises_by_itself_and_a_resent_number_gets_its_old_result(self) -> None:
        async def send_spawn(steps: bool) -> tuple[m.CommandResult, Link]:
            link = await Link.open(Address("127.0.0.1", self.port), None, None, 1 << 20)
            self.addCleanup(link.abort)
            link.write(frame_of(wire.Hello(version=1, role=m.Role.HOST, host="zone")))
            link.write(frame_of(wire.Commands([wire.Command(7, m.Spawn(0, "rat", NEAR_BOSS))])))
            if steps:
                link.write(frame_of(wire.Request(1, wire.Step(1))))
            while not (isinstance(body := await link.receive(), wire.Results) and body.results):
                pass
            return body.results[0], link

        await self.serve("--stepped", "--sync-interval", 1)
        first, link = await send_spawn(steps=True)
        async with asyncio.timeout(60):
            while await link.receive() != wire.Results(durable=7):
                pass
        for end in (self.kill, self.stop):
            await end()
            await self.serve("--stepped")
            self.assertEqual((await send_spawn(steps=False))[0], first)
            self.assertEqual(self.worlds()["arena"]["mobs"], 9)

    async def test_the_players_of_a_host_that_never_returns_are_removed(self) -> None:
        host = await self.start_fight()
        await self.wait_recorded(30)
        await self.kill()
        await host.close()
        await self.serve("--heartbeat", 0.5, "--heartbeat-timeout", 1, "--host-grace", 0.1)
        watcher = await self.connect(role=m.Role.OBSERVER)
        await until(lambda: watcher.is_synced and HERO not in watcher.replica.entities)
        await self.logged('host "zone" .* has not come back')

    async def test_instances_come_back_as_they_were_and_destroyed_ones_do_not(self) -> None:
        await self.serve()
        lobby = await self.connect(lobby=True)
        for name, stepped in [("Raid", True), ("raid", False), ("gone", False)]:
            await lobby.create_world(name, "arena", seed=9, stepped=stepped)
        await (await self.connect(world="Raid")).step(12)
        await (await self.connect(world="raid")).set_paused(True)
        await self.wait_recorded(12, "Raid")
        # The arena's journal is written together with the others, and it keeps time.
        await self.wait_recorded(self.worlds()["arena"]["tick"] + 10)
        before = self.worlds()
        await lobby.destroy_world("gone")
        await self.kill()

        await self.serve()
        after = self.worlds()
        self.assertEqual(set(after), {"arena", "Raid", "raid"})
        for name in ("Raid", "raid"):
            self.assertGreater(after[name].pop("epoch"), before[name].pop("epoch"))
            self.assertEqual(after[name], before[name])
        self.assertNotEqual(
            self.replay("--world", "Raid", "--until", 0).stdout,
            self.replay("--world", "arena", "--until", 0).stdout,
        )
        self.assertEqual((await lobby.create_world("gone", "arena")).tick, 0)

    async def test_a_recording_without_its_template_is_left_alone(self) -> None:
        await self.start_fight()
        await self.stop()
        other = self.files / "other.toml"
        other.write_text(self.world.read_text())
        await self.launch("serve", other, "--data", self.data)
        await self.wait_ready()
        await self.logged('"arena" is not recovered.*no template "arena"')
        with self.assertRaises(m.RefusedError):
            await (await self.connect(lobby=True)).create_world("arena", "other")
        await self.stop()
        await self.serve("--stepped")
        self.assertEqual(await self.recovered_tick(), 30)

    async def test_any_name_stays_inside_the_folder(self) -> None:
        name = "../../" + "é" * 60
        self.world.write_text(f'name = "{name}"\n' + self.world.read_text())
        await self.start_fight()
        await self.stop()
        await self.serve("--stepped")
        self.assertEqual(self.worlds()[name]["tick"], 30)
        self.assertEqual({entry.name for entry in self.folder.iterdir()}, {"arena", "data"})
        self.assertEqual(len(list((self.data / "recordings").iterdir())), 1)

    async def test_a_reload_is_recovered_exactly(self) -> None:
        host = await self.start_fight("--no-watch")
        edit(self.files / "kinds.toml", "[archetypes.boss]", "[archetypes.imp]\n[archetypes.boss]")
        edit(self.files / "kinds.toml", "health = 5000", "health = 10000")
        assert self.server
        self.server.send_signal(signal.SIGHUP)
        await self.logged("reloaded")
        await play(host, 5, m.Spawn(7, "imp", m.Vec3(1.5, 0, 6.5)))
        await self.wait_recorded(35)
        # The first time the reload is in the journal, and the second in the checkpoint.
        for _ in range(2):
            await self.crash_and_serve(host)
            await self.logged("at tick 35, exactly")
            self.assert_fight_goes_on(host, health=9000)
            self.assertEqual(host.replica.entities[7].archetype, "imp")
        self.assertIn(
            10000, [line["max_health"] for line in lines_of(self.replay().stdout, "health_set")]
        )

    async def test_archetypes_that_changed_meanwhile_are_taken_as_a_reload(self) -> None:
        host = await self.start_fight("--no-watch")
        await self.wait_recorded(30)
        edit(self.files / "kinds.toml", "health = 5000", "health = 10000")
        await self.crash_and_serve(host)
        await self.logged("at tick 30, exactly")
        await play(host, 1)
        self.assert_fight_goes_on(host, health=9000)

    async def test_after_a_change_of_the_world_file_what_is_valid_is_kept(self) -> None:
        host = await self.start_fight("--no-watch")
        await self.wait_recorded(30)
        edit(self.world, '"rat"', '"vole"')
        edit(self.files / "kinds.toml", ".rat]", ".vole]")
        await self.crash_and_serve(host)
        await self.logged("(?s)its world file has changed.*spawners.*at tick 30, in part")
        await play(host, 5)
        self.assert_fight_goes_on(host)
        kinds = {mob.archetype for mob in host.replica.mobs()}
        self.assertEqual(kinds, {"boss", "dummy", "vole"})
        self.assertEqual(self.metric("inexact_recoveries_total"), 1)
        await self.stop()
        self.assertIn("replayed to tick 35", self.replay().stderr)

    async def test_after_a_change_of_the_level_the_journal_is_still_applied(self) -> None:
        host = await self.start_fight()
        await self.wait_recorded(30)
        edit(self.files / "arena.map", "map\n" + "@" * 24, "map\n@." + "@" * 22)
        welcome = await self.crash_and_serve(host)
        await self.logged("(?s)level .* has changed.*ticks 1 to 30 could not be replayed exactly")
        self.assertEqual(welcome.last_sequence, 2)
        self.assert_fight_goes_on(host)

    async def test_retention_is_bounded_by_count_and_by_size(self) -> None:
        for limit, kept in [(["--keep-checkpoints", 3], 3), (["--keep-bytes", 1], 2)]:
            await self.serve("--checkpoint-interval", 0.01, *limit)
            await until(lambda: self.metric("checkpoints_total") > 5)
            await self.stop()
            self.assertEqual(len(list(self.recording.glob("*.checkpoint"))), kept)
            self.assertEqual(len(list(self.recording.glob("*.journal"))), kept)
            self.assertIn("recording starts at tick", self.replay().stderr)


if __name__ == "__main__":
    unittest.main()
