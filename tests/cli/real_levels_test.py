"""Serves third-party levels, and checks over TCP that mobs chase bots through them."""

import itertools
import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SERVER = os.environ["MOBMIND"]
CLIENT = str(Path(SERVER).with_name("mobmind-client"))
CHECKOUT = Path(__file__).resolve().parents[2]
LEVELS = Path(os.environ.get("MOBMIND_LEVELS", CHECKOUT.parent / "shared/levels")).resolve()
PATIENCE = "240"
CHASES = 12
EVENTS = {"target_found", "target_changed", "target_lost", "move_target"}


@unittest.skipUnless(LEVELS.is_dir(), f"{LEVELS} is absent")
class RealLevelsTest(unittest.TestCase):
    def start(self, *words):
        process = subprocess.Popen(
            words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def ask(self, tool, segments):
        lines = "".join(" ".join(map(str, [*a, *b])) + "\n" for a, b in segments)
        words = [SERVER, tool, self.world]
        done = subprocess.run(words, input=lines, capture_output=True, text=True, check=True)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def watch_chases(self, level, spawner, settings="", floors_apart=0):
        """Waits until enough mobs have run 3 m and struck, and checks every leg of the way."""
        self.world = Path(self.enterContext(tempfile.TemporaryDirectory())) / "world.toml"
        self.world.write_text(
            f"level.file = '{LEVELS / level}'\n{settings}\n"
            f"spawners = [{{ archetype = 'hound', {spawner} }}]\n"
            "archetypes.hound = { speed = 6, health = 1000, sight.radius = 10 }\n"
        )
        server = self.start(SERVER, "serve", self.world, "--port", "0", "--http-port", "0")
        address = ["--server", server.stdout.readline().split()[-1]]
        watch = self.start(CLIENT, "watch", *address, "--json", "--seconds", PATIENCE)
        self.start(CLIENT, "bots", *address, "--players", "8")

        kinds, legs, set_off, last_seen, heights = set(), [], {}, {}, []
        for event in map(json.loads, watch.stdout):
            kind, mob = event["event"], event.get("mob")
            kinds.add(kind)
            if kind == "move_target":
                set_off.setdefault(mob, event["at"])
                last_seen[mob] = event["at"]
                legs += itertools.pairwise([event["at"], *event["points"]])
            elif kind == "attack" and mob in set_off:
                if math.dist(set_off.pop(mob), last_seen[mob]) > 3:
                    heights.append(last_seen[mob][1])
            if (
                len(heights) >= CHASES
                and max(heights) - min(heights) >= floors_apart
                and kinds >= EVENTS
            ):
                break
        else:
            self.fail(f"mobs struck at heights {heights}, and the events were {kinds}")

        # A leg through a wall, or off the ground, has no path that is as short as it.
        legs = [leg for leg in legs if math.dist(*leg) > 0.05]
        for leg, path in zip(legs, self.ask("path", legs), strict=True):
            self.assertEqual(path["status"], "complete", leg)
            self.assertAlmostEqual(path["length"], math.dist(*leg), delta=0.75, msg=leg)

    def test_ten_thousand_mobs_on_a_grid(self):
        self.watch_chases("grid/den520d.map", "count = 10000")

    def test_stacked_floors(self):
        self.watch_chases("recast/dungeon.obj", "count = 150", floors_apart=4)

    def test_a_saved_navmesh(self):
        navmesh = f"level.navmesh = '{LEVELS / 'recast/all_tiles_navmesh.bin'}'"
        self.watch_chases("recast/dungeon.obj", "count = 100", navmesh)

    def test_an_arena_in_glb(self):
        # Its roof is larger than its floor.
        self.watch_chases("gltf/levels/zdm2.glb", "count = 80, at = [14.3, -2, 18.9], radius = 30")

    def test_a_town_on_a_huge_plane(self):
        bounds = "level.bounds = { min = [-100, -5, -100], max = [100, 20, 100] }"
        self.watch_chases("gltf/levels/truck_town/town_model.gltf", "count = 800", bounds)

    def test_a_tiled_town(self):
        self.watch_chases("tiled/manaworld/maps/009-1.tmx", "count = 100")


if __name__ == "__main__":
    unittest.main(verbosity=2)
