"""Torn, corrupt and newer files, a full disk and a second server."""

import resource
import unittest
from pathlib import Path

from rig import DUMMY, Rig, contents_of, epoch_of, play, run, wounds_of
from serving import until

import mobmind as m

HIT = m.Damage(DUMMY, amount=1)


def flip(file: Path, offset: int) -> None:
    data = bytearray(file.read_bytes())
    data[offset] ^= 0x10
    file.write_bytes(data)


class DamageTest(Rig):
    async def record(self, *ticks: int) -> None:
        """One run for each number, with a hit and that many ticks. The last ends in a kill."""
        for number, count in enumerate(ticks, 1):
            await self.serve("--stepped")
            host = await self.connect()
            await play(host, count, HIT)
            await self.wait_recorded(host.tick)
            await host.close()
            await (self.kill() if number == len(ticks) else self.stop())

    async def assert_recovers(self, tick: int, wounds: int) -> None:
        await self.serve("--stepped")
        watcher = await self.connect(role=m.Role.OBSERVER)
        self.assertEqual((watcher.tick, wounds_of(watcher)), (tick, wounds))
        await watcher.close()

    def files_of(self, kind: str) -> list[Path]:
        return sorted(self.recording.glob(f"*.{kind}"))

    def refusal(self) -> str:
        before = contents_of(self.data)
        ports = ["--port", 0, "--http-port", 0]
        error = run("serve", self.world, "--data", self.data, *ports, code=2).stderr
        self.assertEqual(contents_of(self.data), before)
        return error

    def limit_files(self, most_bytes: int) -> None:
        assert self.server
        resource.prlimit(
            self.server.pid, resource.RLIMIT_FSIZE, (most_bytes, resource.RLIM_INFINITY)
        )

    async def test_a_torn_tail_is_cut_and_reported(self) -> None:
        await self.record(20)
        [journal] = self.files_of("journal")
        whole = journal.read_bytes()
        for tail in (whole[:3], whole[:40], bytes(500)):
            journal.write_bytes(whole + tail)
            self.assertIn("torn tail", self.replay().stderr)
        await self.assert_recovers(20, 1)
        await self.logged("segment 1: the journal has a torn tail; the 500 bytes after tick 20")
        self.assertEqual(journal.read_bytes(), whole)

    async def test_a_corrupt_checkpoint_falls_back_and_loses_nothing(self) -> None:
        await self.record(20, 20)
        _, second, third = self.files_of("checkpoint")
        flip(third, 100)
        second.write_bytes(b"")
        await self.assert_recovers(40, 2)
        await self.logged("(?s)segment 3: the checkpoint is corrupt.*segment 2: the checkpoint")
        await self.stop()
        self.assertIn("replayed to tick 40", self.replay().stderr)

    async def test_damage_within_a_journal_says_what_is_lost(self) -> None:
        await self.record(20, 20)
        for checkpoint in self.files_of("checkpoint")[1:]:
            flip(checkpoint, -1)
        journal = self.files_of("journal")[0]
        flip(journal, 30)
        damaged = journal.read_bytes()
        await self.assert_recovers(0, 0)
        await self.logged("(?s)journal is corrupt at byte 0.*ticks 1 to 40 are lost")
        self.assertEqual(journal.read_bytes(), damaged)

    async def test_a_world_with_no_whole_checkpoint_is_not_started_afresh(self) -> None:
        await self.record(20)
        flip(self.files_of("checkpoint")[0], 20)
        self.assertIn("no checkpoint is whole", self.refusal())

    async def test_a_newer_format_is_refused_untouched(self) -> None:
        await self.record(20, 20)
        with self.files_of("journal")[-1].open("ab") as torn:
            torn.write(b"torn")
        for file in (self.files_of("checkpoint")[0], self.files_of("journal")[-1]):
            flip(file, 4)
            self.assertIn(f"{file}: it was recorded in format 17 by a newer", self.refusal())
            self.assertIn("newer Mobmind", self.replay(code=2).stderr)
            flip(file, 4)
        (self.data / "mobmind-format").write_text("2\n")
        self.assertIn("newer Mobmind", self.refusal())
        self.assertIn("newer Mobmind", self.replay(code=2).stderr)

    async def test_a_second_server_is_refused(self) -> None:
        await self.serve("--stepped")
        await until(lambda: self.metric("journal_bytes_total") > 0)
        self.assertIn(f"{self.data}: another server is using this folder", self.refusal())

    async def test_data_must_be_a_folder(self) -> None:
        self.assertIn(
            str(self.world), run("serve", self.world, "--data", self.world, code=2).stderr
        )

    async def test_a_full_disk_leaves_the_game_running_and_then_catches_up(self) -> None:
        await self.serve()
        host = await self.connect()
        await host.send(HIT)
        # The next write gets only some of its bytes in.
        await until(lambda: self.files_of("journal"))
        self.limit_files(self.files_of("journal")[0].stat().st_size + 10)
        await self.logged("error RECORDING HAS STOPPED: cannot write .*journal")
        await until(lambda: self.metric("unrecorded_worlds") == 1)
        tick = (await host.send(HIT)).tick
        await host.wait_for_tick(tick + 5)

        self.limit_files(resource.RLIM_INFINITY)
        await self.logged("being recorded again")
        await self.wait_recorded(tick + 5)
        self.assertEqual(self.metric("unrecorded_worlds"), 0)
        self.assertGreater(self.metric("recording_failures_total"), 0)
        await self.stop()
        self.assertNotIn("warning", self.replay().stderr)

    async def test_past_the_queues_limit_recording_resumes_with_a_checkpoint(self) -> None:
        await self.serve("--stepped", "--max-journal-queue-bytes", 16384)
        host = await self.connect()
        self.limit_files(0)
        await play(host, 1, HIT)
        await self.logged("RECORDING HAS STOPPED")
        for _ in range(10):
            await play(host, 1, *[HIT] * 50)
        self.assertEqual(self.metric("recording_gaps_total"), 1)
        self.assertLess(self.metric("journal_queue_bytes"), 16384)

        self.limit_files(resource.RLIM_INFINITY)
        await until(lambda: self.metric("checkpoints_total") == 2)
        await host.close()
        await self.kill()
        await self.assert_recovers(11, 501)
        self.assertRegex(self.replay().stderr, r"ticks \d to 11 cannot be replayed")

    async def test_a_stop_on_a_full_disk_fails_and_the_host_makes_up_for_it(self) -> None:
        await self.record(5)
        await self.serve("--stepped")
        host = await self.connect()
        await play(host, 1, HIT)
        await self.wait_recorded(6)
        self.limit_files(0)
        await play(host, 1, HIT)
        epoch = epoch_of(host)
        await self.stop(code=1)
        self.assertIn("stopped without a last checkpoint", self.log)
        await self.serve("--stepped")
        await self.rejoined(host, epoch)
        self.assertEqual(wounds_of(host), 2)
        await play(host, 1)
        self.assertEqual(wounds_of(host), 3)


if __name__ == "__main__":
    unittest.main()
