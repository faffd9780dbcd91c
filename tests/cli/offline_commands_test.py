"""Runs the built program, which $MOBMIND names, as its users do."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

PROGRAM = os.environ["MOBMIND"]
WORLDS = Path(__file__).resolve().parents[2] / "worlds"

TWO_ROOMS = '''duration = 1
doors = [{ id = 7, min = [5, 0, 2], max = [6, 3, 3] }]
mobs = [{ id = 1, archetype = "rat", at = [3.5, 0, 2.5], yaw = 90 }]
script = [{ do = "player", id = 100, at = [7.5, 0, 2.5] }]
archetypes.rat.sight.radius = 8
level.rows = """
@@@@@@@@@@@
@....@....@
@.........@
@....@....@
@@@@@@@@@@@
"""
'''
OPEN_DOOR = TWO_ROOMS.replace("id = 7,", "id = 7, open = true,")
ACROSS = "1.5 0 2.5 9.5 0 2.5\n"


def parsed(output: str) -> list[Any]:
    return [json.loads(line) for line in output.splitlines()]


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.cache = self.folder / "cache"
        self.environment = {**os.environ, "XDG_CACHE_HOME": str(self.cache)}
        self.environment.pop("MOBMIND_CACHE_DIR", None)

    def write(self, text: str, name: str = "world.toml") -> str:
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def mobmind(self, *words: str, code: int = 0, stdin: str = "") -> tuple[str, str]:
        result = subprocess.run(
            [PROGRAM, *words],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=self.folder,
            env=self.environment,
            check=False,
        )
        self.assertEqual(result.returncode, code, result.stdout[-2000:] + result.stderr)
        return result.stdout, result.stderr


class Usage(ProgramTest):
    def test_every_subcommand_has_help_and_a_version(self) -> None:
        for words in ([], ["simulate"], ["test"], ["check"], ["path"], ["sight"]):
            self.assertIn("Usage:", self.mobmind(*words, "--help")[0])
            self.assertRegex(self.mobmind(*words, "--version")[0], r"^mobmind \d+\.\d+\.\d+")

    def test_bad_usage_exits_with_2_and_prints_no_result(self) -> None:
        world = self.write(TWO_ROOMS)
        for words in (
            [],
            ["dance"],
            ["check"],
            ["check", "missing.toml"],
            ["check", "."],
            ["check", world, "--image", world],
            ["check", world, "--image", "missing/plan.svg"],
            ["check", world, "--log-level", "loud"],
            ["simulate", world, "--seconds", "nan"],
            ["simulate", world, "--seconds", "-1"],
            ["simulate", world, "--threads", "many"],
            ["simulate", world, "--why", "1"],
            ["simulate", world, "--why", "1@2"],
        ):
            with self.subTest(words):
                output, errors = self.mobmind(*words, code=2)
                self.assertEqual(output, "")
                self.assertNotEqual(errors, "")

    def test_bakes_go_to_the_cache_folder_that_is_asked_for(self) -> None:
        level = self.write("height 2\nwidth 2\nmap\n..\n..\n", "a.map")
        self.mobmind("check", level, "--no-cache")
        self.mobmind("check", level, "--cache-dir", "other")
        self.assertFalse(self.cache.exists())
        self.assertTrue(any((self.folder / "other").iterdir()))
        self.mobmind("check", level)
        self.assertTrue(any((self.cache / "mobmind").iterdir()))


class Simulate(ProgramTest):
    def test_runs_from_tick_0_to_the_duration_inclusive(self) -> None:
        world = self.write(TWO_ROOMS)
        for flags, last in (([], 20), (["--seconds", "0.35"], 7), (["--seconds", "0"], 0)):
            lines = parsed(self.mobmind("simulate", world, "--states", *flags)[0])
            states = [line for line in lines if line["event"] == "state"]
            self.assertEqual([line["tick"] for line in states], list(range(last + 1)))
            self.assertEqual(states[-1]["time"], last / 20)
            self.assertEqual(states[-1]["at"][0], 3.5)

    def test_threads_and_sleep_change_no_byte(self) -> None:
        for name in ("demo", "stealth", "swarm", "boss", "wildlife"):
            world = str(WORLDS / f"{name}.toml")
            plain = self.mobmind("simulate", world, "--threads", "1")[0]
            self.assertGreater(len(parsed(plain)), 100)
            other = self.mobmind("simulate", world, "--threads", "2", "--no-sleep")[0]
            self.assertTrue(plain == other, name)

    def test_explains_a_mob_each_time_that_it_is_asked(self) -> None:
        world = self.write(TWO_ROOMS)
        lines = parsed(self.mobmind("simulate", "--why", "1:100@0.5", "--why", "1@1", world)[0])
        answers = [line for line in lines if line["event"] == "why"]
        self.assertEqual([line["time"] for line in answers], [0.5, 1])
        self.assertIn("door 7", answers[0]["candidates"][0]["why"])
        self.assertIn("no such mob", self.mobmind("simulate", world, "--why", "2@1", code=2)[1])

    def test_names_the_line_of_a_refused_command(self) -> None:
        world = self.write(TWO_ROOMS.replace("script = [", 'script = [{ do = "remove", id = 9 }, '))
        self.assertIn("world.toml:4: refused", self.mobmind("simulate", world)[1])


class Test(ProgramTest):
    def test_exits_with_the_worst_outcome_and_still_runs_every_file(self) -> None:
        expect = '[[expect]]\nevent = "target_found"\n'
        passes = self.write(OPEN_DOOR + expect, "passes.toml")
        fails = self.write(TWO_ROOMS + expect, "fails.toml")
        broken = self.write("level = 3", "broken.toml")
        self.assertIn("1 of 1 expectations hold", self.mobmind("test", passes)[0])
        self.assertIn("fails.toml:13: expected", self.mobmind("test", fails, passes, code=1)[0])
        output, errors = self.mobmind("test", broken, fails, passes, code=2)
        self.assertIn("1 of 3 worlds pass", output)
        self.assertIn("broken.toml:1: ", errors)

    def test_does_not_pass_a_file_without_expectations(self) -> None:
        self.assertIn("no [[expect]]", self.mobmind("test", self.write(TWO_ROOMS), code=1)[0])


class Check(ProgramTest):
    def test_reports_the_source_geometry_even_with_nothing_walkable(self) -> None:
        wall = self.write("v 0 0 1\nv 4 0 1\nv 4 3 1\nf 1 2 3\n", "wall.obj")
        report = json.loads(self.mobmind("check", wall, "--json")[0])
        self.assertEqual(report["triangles"], 1)
        self.assertEqual((report["min"], report["max"]), ([0, 0, 1], [4, 3, 1]))
        self.assertEqual(report["walkable_area"], 0)
        self.assertIn("nothing is walkable", report["warnings"][-1])

    def test_the_shipped_worlds_have_no_warnings(self) -> None:
        for name in ("demo", "stealth", "swarm", "boss", "wildlife"):
            report = json.loads(self.mobmind("check", str(WORLDS / f"{name}.toml"), "--json")[0])
            self.assertEqual(report["warnings"], [])

    def test_draws_the_picture_even_if_a_mob_is_misplaced(self) -> None:
        for text, code in ((TWO_ROOMS, 0), (TWO_ROOMS.replace("3.5", "33.5"), 2)):
            self.mobmind("check", self.write(text), "--image", f"{code}.svg", code=code)
            picture = ElementTree.parse(self.folder / f"{code}.svg").getroot()
            self.assertEqual("rat 1" in "".join(picture.itertext()), code == 0)


class PathAndSight(ProgramTest):
    def test_both_heed_how_the_doors_start(self) -> None:
        for text, status, clear in ((TWO_ROOMS, "partial", False), (OPEN_DOOR, "complete", True)):
            world = self.write(text)
            path = json.loads(self.mobmind("path", world, stdin=ACROSS)[0])
            self.assertEqual(path["status"], status)
            sight = json.loads(self.mobmind("sight", world, stdin="1.5 1 2.5 9.5 1 2.5")[0])
            self.assertEqual(sight, {"clear": clear})

    def test_a_path_runs_from_start_to_end_and_there_is_none_off_the_level(self) -> None:
        output = self.mobmind("path", self.write(OPEN_DOOR), stdin=ACROSS + "99 0 99 1.5 0 2.5")[0]
        found, missing = parsed(output)
        self.assertAlmostEqual(found["length"], 8, places=2)
        self.assertEqual((found["points"][0][0], found["points"][-1][0]), (1.5, 9.5))
        self.assertEqual(missing, {"status": "none", "length": 0, "points": []})

    def test_lines_may_be_saved_as_people_save_them(self) -> None:
        world = self.write(OPEN_DOOR)
        text = "\ufeff1.5\t0 2.5  9.5 0 2.5\r\n\r\n# note\n"
        text += "1.5, 0, 2.5, 9.5, 0, 2.5\r15e-1;0;2.5;9.5;+0;2.5"
        plain = self.mobmind("path", world, stdin=ACROSS)[0]
        self.assertEqual(self.mobmind("path", world, stdin=text)[0], plain * 3)

    def test_a_bad_line_is_named_after_the_good_ones_are_answered(self) -> None:
        world = self.write(OPEN_DOOR)
        for bad in ("1 2 3", "1 2 3 4 5 nan", "1,5 0 2 3 0 2", "1,5 0,5 2,5 3,5 0,5 2", "1" * 5000):
            output, errors = self.mobmind("sight", world, stdin=ACROSS + bad, code=2)
            self.assertEqual(len(parsed(output)), 1)
            self.assertIn("standard input:2: ", errors)

    def test_each_line_is_answered_before_the_next_is_written(self) -> None:
        with subprocess.Popen(
            [PROGRAM, "path", self.write(OPEN_DOOR)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            cwd=self.folder,
            env=self.environment,
        ) as process:
            assert process.stdin and process.stdout
            for _ in range(2):
                process.stdin.write(ACROSS.encode())
                self.assertEqual(json.loads(process.stdout.readline())["status"], "complete")


if __name__ == "__main__":
    unittest.main()
