"""Exports levels from the real Blender and Tiled, without a display, and reads them back."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

MOBMIND = os.environ["MOBMIND"]
HERE = Path(__file__).resolve().parent

TILESET = """<tileset name="t" tilewidth="16" tileheight="16" tilecount="2" columns="0">
<tile id="0"><image source="tile.ppm" width="16" height="16"/></tile>
<tile id="1"><image source="tile.ppm" width="16" height="16"/>
<objectgroup><object id="1" x="0" y="0" width="8" height="16"/></objectgroup></tile></tileset>"""
TEMPLATE = """<template><object name="mob:rat"><properties>
<property name="yaw" type="float" value="90"/></properties><point/></object></template>"""
MAP = """<map orientation="orthogonal" width="6" height="4" tilewidth="16" tileheight="16"
infinite="{infinite}"><tileset firstgid="1" source="tiles.tsx"/>
<layer name="Ground" width="6" height="4"><data encoding="csv">
1,1,1,1,1,1, 1,1,1,1,1,1, 1,1,1,1,1,1, 1,1,1,1,2147483650,1</data></layer>
<group name="Collision" offsetx="16"><objectgroup name="Crates">
<object id="1" x="16" y="0" width="16" height="32"/></objectgroup></group>
<objectgroup name="Mobs"><object id="2" template="rat.tx" x="8" y="24">
<properties><property name="id" type="int" value="7"/></properties></object></objectgroup></map>"""


def run(*words: str | Path, text: str = "") -> str:
    # Debian's Blender takes its modules from the first python3 on the path, which must be Debian's.
    path = "/usr/bin:" + os.environ["PATH"]
    environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen", "PATH": path}
    done = subprocess.run(
        words, input=text, capture_output=True, text=True, env=environment, timeout=600, check=False
    )
    if done.returncode != 0:
        raise AssertionError(f"{words[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def ask(command: str, level: Path, *flags: str, text: str = "") -> list[Any]:
    lines = run(MOBMIND, command, level, "--no-cache", *flags, text=text).splitlines()
    return [json.loads(line) for line in lines]


def events_of(level: Path, kind: str) -> list[Any]:
    return [event for event in ask("simulate", level, "--seconds", "2") if event["event"] == kind]


class ExportTest(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    def assert_near(self, actual: list[float], expected: list[float]) -> None:
        for got, wanted in zip(actual, expected, strict=True):
            self.assertAlmostEqual(got, wanted, delta=0.02, msg=f"{actual} is not {expected}")

    def assert_sight(self, level: Path, segments: dict[str, bool]) -> None:
        answers = ask("sight", level, text="\n".join(segments))
        self.assertEqual([answer["clear"] for answer in answers], list(segments.values()))


class BlenderTest(ExportTest):
    GLTF = ("yard.glb", "separate files.gltf", "embedded.gltf")

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        flags = ["--background", "--factory-startup", "--python-exit-code", "1"]
        run("blender", *flags, "--python", HERE / "blender_yard.py", "--", cls.folder)
        (cls.folder / "z-up.toml").write_text('level = { file = "z-up.obj", up = "z" }')

    def test_every_export_is_the_same_yard(self) -> None:
        for name in [*self.GLTF, "yard.obj", "z-up.toml"]:
            with self.subTest(name):
                level = self.folder / name
                [summary] = ask("check", level, "--json")
                self.assert_near(summary["min"] + summary["max"], [0, 0, 0, 20, 3, 10])
                self.assertEqual(summary["warnings"], [])
                self.assert_sight(level, {"5 1 1 12 1 1": False, "5 1 7 12 1 7": True})
                [path] = ask("path", level, text="5 0 5 18 0 5")
                self.assertEqual(path["status"], "complete")
                self.assertGreater(max(point[2] for point in path["points"]), 6)

    def test_empties_become_markers(self) -> None:
        for name in self.GLTF:
            with self.subTest(name):
                level = self.folder / name
                mobs = {event["mob"]: event for event in events_of(level, "spawned")}
                self.assertEqual([mobs[7]["archetype"], mobs[8]["archetype"]], ["ghoul", "ghoul"])
                self.assert_near([*mobs[7]["at"], mobs[7]["yaw"]], [2, 0, 3, 90])
                self.assert_near(events_of(level, "move_target")[0]["to"], [6, 0, 8])
                self.assertEqual(ask("check", level, "--json")[0]["doors"], 1)


class TiledTest(ExportTest):
    def test_every_export_is_the_same_map(self) -> None:
        (self.folder / "tile.ppm").write_bytes(b"P6 16 16 255\n" + bytes(16 * 16 * 3))
        (self.folder / "tiles.tsx").write_text(TILESET)
        (self.folder / "rat.tx").write_text(TEMPLATE)
        source = self.folder / "source.tmx"
        whole = ["--embed-tilesets", "--detach-templates", "--resolve-types-and-properties"]
        for infinite in (0, 1):
            source.write_text(MAP.format(infinite=infinite))
            for form, name in [("tmx", "map.tmx"), ("json", "map.tmj")]:
                for flags in ([], [*whole, "--minimize"]):
                    with self.subTest(name, infinite=infinite, flags=flags):
                        run("tiled", *flags, "--export-map", form, source, self.folder / name)
                        self.check_map(self.folder / name)

    def check_map(self, level: Path) -> None:
        [summary] = ask("check", level, "--json")
        self.assert_near(summary["min"] + summary["max"], [0, 0, 0, 6, 3, 4])
        self.assertEqual(summary["warnings"], [])
        # The group's offset moves the crate to column 2. The flipped tile is solid on its right.
        crate = {"1.9 1 0.5 2.1 1 0.5": False, "0.1 1 0.5 1.9 1 0.5": True}
        tile = {"4.75 1 2.5 4.75 1 3.5": False, "4.25 1 2.5 4.25 1 3.5": True}
        self.assert_sight(level, crate | tile)
        [rat] = events_of(level, "spawned")
        self.assertEqual([rat["mob"], rat["archetype"]], [7, "rat"])
        self.assert_near([*rat["at"], rat["yaw"]], [0.5, 0, 1.5, 90])
