"""Holds that calls in server/sim go down only, and that other folders use only its API."""

import re
import unittest
from pathlib import Path

SERVER = Path(__file__).resolve().parents[2] / "server"
# Each may call those before it.
LAYERS = [
    "api",
    "entities",
    "cues",
    "movement",
    "senses",
    "conditions",
    "combat",
    "behaviour",
    "lifecycle",
    "commands",
    "reactions",
    "saving",
    "queries",
    "step",
]
DEFINITION = re.compile(r"^(?!return|using)\w[\w:<>,*& ]* [*&]?(?:\w+::)?(\w+)\(", re.MULTILINE)
# A name after a dot or an arrow is a member, and belongs to whoever owns the object.
USE = re.compile(r"(?<![\w.>])([a-z]\w+)\(|[(,] ?([a-z]\w+_\w+)\)")


def code_of(path):
    return re.sub(r'//.*|"(?:\\.|[^"\\\n])*"', "", path.read_text())


def upward_calls(sources):
    """Takes the code of each file by (layer, name), and lists its calls to higher layers."""
    lowest = {}
    for (layer, name), code in sorted(sources.items(), reverse=True):
        if name.endswith(".h"):
            lowest.update(dict.fromkeys(DEFINITION.findall(code), layer))
    return sorted(
        f"{name} calls {used} in {LAYERS[lowest[used]]}"
        for (layer, name), code in sources.items()
        for used in {call or passed for call, passed in USE.findall(code)}
        if lowest.get(used, 0) > layer and used not in DEFINITION.findall(code)
        if not re.search(rf"(auto|\w&+|^  \w+) {used}\b", code, re.MULTILINE)
    )


class Layers(unittest.TestCase):
    def setUp(self):
        self.sources = {
            (LAYERS.index(path.relative_to(SERVER / "sim").parts[0]), str(path)): code_of(path)
            for path in (SERVER / "sim").rglob("*")
            if path.suffix in (".h", ".cpp")
        }

    def test_calls_go_down_only(self):
        self.assertEqual(upward_calls(self.sources), [])

    def test_a_call_upward_would_be_found(self):
        self.sources[LAYERS.index("senses"), "new.cpp"] = "void f(Mob& mob) {\n  fight(mob);\n}"
        self.assertIn("new.cpp calls fight in behaviour", upward_calls(self.sources))

    def test_other_folders_include_only_the_api(self):
        strays = [
            f"{path} includes {included}"
            for path in SERVER.rglob("*")
            if path.suffix in (".h", ".cpp") and not path.is_relative_to(SERVER / "sim")
            for included in re.findall(r'#include "(sim/(?!api/).*)"', path.read_text())
        ]
        self.assertEqual(strays, [])


if __name__ == "__main__":
    unittest.main()
