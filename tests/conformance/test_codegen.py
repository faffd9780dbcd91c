"""These tests run the generator on a copy of the schema that has grown as docs/protocol.md says it
may.
"""

import re
import shutil
import subprocess
import sys

from harness import ROOT, ServerCase

PROBE = """
from mobmind import Replica, _codec, messages as m
print(_codec.decode(m.Command, _codec.encode(m.Command(1, m.Probe(-2)))[4:]).body.add)
replica = Replica()
for entity, body in ((1, m.Spawned()), (1, m.Dyed("red")), (0, m.Puddle(5, True))):
    replica.apply(1, m.Event(entity, body=body))
print(replica.entities[1].dye, list(replica.puddles))
replica.apply(2, m.Event(body=m.FixtureLeft(m.FixtureKind.PUDDLE, 5)))
print(replica.puddles)
"""


class Codegen(ServerCase):
    def grow(self, file: str, *, table: str = "", **ends: str) -> None:
        """This adds a table, and some text at the end of each named declaration."""
        path = self.folder / "schema" / file
        text = path.read_text()
        for name, end in ends.items():
            text = re.sub(rf"(?m)^(\w+ {name}\b[^}}]*?)\s*}}", rf"\1{end} }}", text, count=1)
        path.write_text(re.sub(r"(?m)^union", f"{table}\nunion", text, count=1))

    def copy_protocol(self) -> None:
        for name in ("schema", "codegen", "python/mobmind"):
            shutil.copytree(ROOT / "protocol" / name, self.folder / name, dirs_exist_ok=True)

    async def test_a_command_a_field_and_a_fixture_need_only_the_schema(self) -> None:
        self.copy_protocol()
        self.grow("commands.fbs", table="table Probe { add: int (needed); }", CommandBody=", Probe")
        self.grow(
            "events.fbs", table='table Dyed (sets: "dye") { dye: string; }', Entered="dye: string;"
        )
        puddle = 'table Puddle (fixture: "puddles") { id: ulong; present: bool; }'
        self.grow("events.fbs", table=puddle, EventBody=", Dyed, Puddle", FixtureKind=", puddle")
        await self.output_of(sys.executable, "codegen/generate.py", "python", "python/mobmind")
        output = await self.output_of(sys.executable, "-c", PROBE, PYTHONPATH="python")
        self.assertEqual(output, "-2\nred [5]\n{}\n")

    def test_an_event_must_say_truly_how_it_is_held(self) -> None:
        for table, complaint in {
            "table Odd { health: float; }": "Odd must say how a replica holds it",
            'table Odd (sets: "dye") { dye: string; }': "Odd sets dye, which Entered does not hold",
            'table Odd (sets: "health") { health: uint; }': "Odd has no field health of the type",
            'table Odd (sets: "state = asleep") {}': "Odd has no field asleep",
            "table Odd (adds_entity) { dye: string; }": "Odd sets dye, which Entered does not hold",
            'table Odd (fixture: "odds") { name: string; }': "Odd needs `id: ulong`",
            'table Odd (fixture: "odds") { id: ulong; }': "FixtureKind needs the value odd",
            "table Odd (not_held) { size: double; }": "Odd.size: the plain types are",
        }.items():
            self.copy_protocol()
            self.grow("events.fbs", table=table, EventBody=", Odd")
            command = sys.executable, "codegen/generate.py", "cpp", "out"
            run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
            self.assertIn(complaint, run.stderr)
            self.assertEqual(run.returncode, 1)

    async def test_the_public_forms_of_flatc_23_are_hidden_in_csharp(self) -> None:
        source = "static public class A\npublic delegate bool B();\n  public static int C();"
        script = f"import csharp; print(csharp.make_internal({source!r}))"
        output = await self.output_of(
            sys.executable, "-c", script, PYTHONPATH=f"{ROOT}/protocol/codegen"
        )
        self.assertIn(source.replace("public", "internal", 2), output)

    async def test_the_manuals_flatc_command_gives_python_that_reads_a_nested_table(self) -> None:
        manual = (ROOT / "docs/protocol.md").read_text()
        (pattern,) = re.findall(r"`flatc --python (\S+)`", manual)
        await self.output_of("flatc", "--python", *ROOT.glob(pattern))
        session = (ROOT / "tests/network/frozen/v1.session").read_text()
        script = f"""
from mobmind.wire import ClientMessage, Hello
body = ClientMessage.ClientMessage.GetRootAs(bytes.fromhex("{session.split()[1]}"), 4).Body()
hello = Hello.Hello()
hello.Init(body.Bytes, body.Pos)
print(hello.Subscription().Max().X())
"""
        self.assertEqual(await self.output_of(sys.executable, "-c", script), "8.0\n")
