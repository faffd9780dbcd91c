"""This runs $MOBMIND_CLIENT against a real server, $MOBMIND."""

import json
import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

SERVER = os.environ["MOBMIND"]
CLIENT = os.environ["MOBMIND_CLIENT"]
WORLDS = Path(__file__).resolve().parents[3] / "worlds"
PATIENCE = 120


def field(sight: str) -> str:
    """These are guards that stand far apart on open ground, so that most are free for a probe."""
    rows = "\n".join(["." * 80] * 80)
    mobs = ", ".join(
        f'{{ id = {x * 100 + z}, archetype = "guard", at = [{x}, 0, {z}], yaw = {x * z % 360} }}'
        for x in range(10, 80, 15)
        for z in range(10, 80, 15)
    )
    return f'mobs = [{mobs}]\narchetypes.guard.sight = {{ {sight} }}\nlevel.rows = """\n{rows}"""\n'


class ClientProgram(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, *command: str | Path) -> subprocess.Popen[str]:
        process = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.addCleanup(process.kill)
        return process

    def serve(self, world: str | Path) -> None:
        if isinstance(world, str):
            (self.folder / "world.toml").write_text(world)
            world = self.folder / "world.toml"
        self.server = self.start(SERVER, "serve", world, "--port=0", "--http-port=0", "--no-cache")
        assert self.server.stdout
        self.address = self.server.stdout.readline().split()[-1]

    def client(self, flags: str) -> subprocess.Popen[str]:
        return self.start(CLIENT, *flags.split(), "--server", self.address)

    def load(self, flags: str, exit_code: int) -> Any:
        tester = self.client(f"load --json --quiet --ramp 0 {flags}")
        report = json.loads(tester.communicate(timeout=PATIENCE)[0])
        self.assertEqual(tester.returncode, exit_code, report["failures"])
        return report

    def test_bots_make_every_target_event_and_leave_when_interrupted(self) -> None:
        self.serve(WORLDS / "demo.toml")
        watcher = self.client(f"watch --json --seconds {PATIENCE}")
        assert watcher.stdout
        events = (json.loads(line) for line in watcher.stdout)
        self.assertEqual(next(event for event in events if "mob" in event)["event"], "snapshot")
        bots = self.client("bots --first-id 70001")
        missing = {"target_changed", "target_found", "target_lost", "move_target"}
        while missing:
            event = next(events)
            if event.get("target", 70001) in range(70001, 70005):
                missing.discard(event["event"])
        bots.send_signal(signal.SIGINT)
        self.assertEqual(bots.wait(PATIENCE), 0)
        self.assertTrue(any(e["event"] == "player_left" and e["player"] == 70001 for e in events))

    def test_watch_prints_what_simulate_prints(self) -> None:
        # A guard dies every five seconds, so the watcher sees a death however late it joins.
        guards = [(x, z) for x in range(10, 80, 15) for z in range(10, 80, 15)]
        script = "".join(
            f'{{ time = {5 * n + 2}, do = "player", id = "{2**64 - 1}", at = [{x}, 0, {z + 2}] }},'
            f'{{ time = {5 * n + 2.6}, do = "damage", target = {x * 100 + z}, amount = 1000 }},'
            for n, (x, z) in enumerate(guards)
        )
        self.serve(f"script = [{script}]\n" + field("radius = 5, angle = 360"))
        watcher = self.client(f"watch --json --seconds {PATIENCE}")
        assert watcher.stdout
        watched: list[str] = []
        joined = json.loads(watcher.stdout.readline())["tick"]
        for line in watcher.stdout:
            event = json.loads(line)
            if event["tick"] > joined:
                watched.append(line.rstrip("\n"))
            if event["event"] == "died":
                break
        self.assertEqual(event["event"], "died")

        seconds = f"--seconds={event['time'] + 1}"
        simulation = self.start(SERVER, "simulate", self.folder / "world.toml", seconds)
        simulated = simulation.communicate(timeout=PATIENCE)[0].splitlines()
        expected = [line for line in simulated if json.loads(line)["tick"] > joined]
        self.assertEqual(watched, expected[: len(watched)])

    def test_load_measures_and_survives_storms_and_slow_readers(self) -> None:
        self.serve(field("radius = 5"))
        page = self.folder / "report.html"
        report = self.load(
            "--players 2 --clients 20 --seconds 5 --probes 8 --storm-every 1.5 --storm-share 1"
            f" --slow-readers 2 --slow-pause 1 --html {page}"
            # A busy machine can cause any of these.
            " --max-unanswered 1000 --max-overload 3 --max-resyncs 1000",
            exit_code=0,
        )
        self.assertEqual((report["violations"], report["disconnects"]), (0, 0))
        for key in ("events", "probes_answered", "reaction_p99_ms", "tick_p99_ms", "resumes"):
            self.assertGreater(report[key], 0, key)
        self.assertIn("<polyline", page.read_text())

    def test_unanswered_probes_count_and_miss_the_threshold(self) -> None:
        self.serve(field("radius = 5, notice_time = 1000"))
        report = self.load(
            "--players 1 --clients 1 --seconds 4 --probe-timeout 0.6 --max-reaction-p99-ms 500",
            exit_code=1,
        )
        self.assertEqual(report["probes_answered"], 0)
        self.assertGreater(report["probes_unanswered"], 0)
        self.assertIn("probes got no answer", " ".join(report["failures"]))
        self.assertGreater(report["reaction_p99_ms"], 500)

    def test_a_search_for_capacity_backs_off_and_fails_if_nothing_holds(self) -> None:
        self.serve(field("radius = 5"))
        report = self.load(
            "--find-capacity --players 2 --clients 4 --seconds 1 --max-tick-p99-ms 0", exit_code=1
        )
        tried = [(trial["players"], trial["clients"]) for trial in report["trials"]]
        self.assertEqual(tried, [(2, 4), (1, 2)])

    def test_an_unknown_world_is_bad_input_and_a_dead_server_a_failure(self) -> None:
        self.serve(field("radius = 5"))
        self.assertEqual(self.client("watch --world nowhere").wait(PATIENCE), 2)
        watcher = self.client("watch --reconnect-seconds 0.2")
        assert watcher.stdout
        watcher.stdout.readline()
        self.server.kill()
        self.assertEqual(watcher.wait(PATIENCE), 1)


if __name__ == "__main__":
    unittest.main()
