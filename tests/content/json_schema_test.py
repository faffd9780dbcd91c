"""Holds the shipped JSON Schema against every world file of the project, with a real validator."""

import json
import tomllib
import unittest
from pathlib import Path

from jsonschema import Draft7Validator

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "worlds" / "world.schema.json").read_text(encoding="utf-8"))
FOLDERS = ("worlds", "tests/scenarios", "tests/store/samples")


def faults_in(text: str) -> list[str]:
    """Returns the dotted path of each value that the schema refuses."""
    errors = Draft7Validator(SCHEMA).iter_errors(tomllib.loads(text))
    return [".".join(map(str, error.absolute_path)) for error in errors]


class JsonSchemaTest(unittest.TestCase):
    def test_it_is_a_schema(self) -> None:
        Draft7Validator.check_schema(SCHEMA)

    def test_every_example_and_scenario_is_valid(self) -> None:
        for folder in FOLDERS:
            files = sorted((ROOT / folder).rglob("*.toml"))
            self.assertTrue(files, folder)
            for file in files:
                with self.subTest(file=str(file)):
                    self.assertEqual(faults_in(file.read_text(encoding="utf-8-sig")), [])

    def test_a_table_may_change_a_part_of_what_it_inherits(self) -> None:
        text = "effects.burn.duration = 9\narchetypes.a.death.split.count = 3"
        self.assertEqual(faults_in(text), [])

    def test_mistakes_are_refused_where_they_stand(self) -> None:
        rule = "rules = [{{ every = 1, then = [{}] }}]".format
        for text, place in [
            ("archetypes.a.hp = 5", "archetypes.a"),
            ("archetypes.a.modes.b.sight.angle = 400", "archetypes.a.modes.b.sight.angle"),
            ("archetypes.a.tactics = [{ use = 'flee' }]", "archetypes.a.tactics.0.use"),
            ("archetypes.a.immune = ['stuns']", "archetypes.a.immune"),
            ("skills.a.cooldown = [1, 2, 3]", "skills.a.cooldown"),
            ("skills.a.target = { of = 'allies' }", "skills.a.target"),
            ("skills.a.if.hours = [20, 25]", "skills.a.if.hours.1"),
            ("groups.a.rules = [{ on = 'hurt', then = [] }]", "groups.a.rules.0.on"),
            ("regions.a = { min = [0, 0, 0] }", "regions.a"),
            ("mobs = [{ archetype = 'a', at = [1, 2] }]", "mobs.0.at"),
            (rule("{ do = 'summon' }"), "rules.0.then.0.do"),
            (rule("{ do = 'say' }"), "rules.0.then.0"),
            (rule("{ do = 'kill', time = 1 }"), "rules.0.then.0"),
            ("script = [{ do = 'kill' }]", "script.0"),
            ("script = [{ do = 'kill', target = 'self' }]", "script.0.target"),
            ("script = [{ do = 'wait', seconds = 1 }]", "script.0.do"),
            ("expect = [{ event = 'died', kiler = 1 }]", "expect.0"),
            ("expect = [{ time = 1, mob = 1, state = 'angry' }]", "expect.0.state"),
        ]:
            with self.subTest(text=text):
                self.assertEqual(faults_in(text), [place])


if __name__ == "__main__":
    unittest.main()
