"""These tests hold the promise that a program written against release 0.1.0 keeps working.

The files in released/ and ../network/frozen were written by that release. Never edit them.
"""

import asyncio
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path

from harness import BUILD, DRIVERS, HERE, ROOT, ServerCase
from mobmind import _codec
from mobmind import messages as m
from schema import SCHEMA, load
from stage import Peer

FROZEN = ROOT / "tests/network/frozen"


async def answer_to(frame: bytes, peer: Peer) -> str:
    """This sends one frame to a stepped world, steps it, and says what became of the frame."""
    body = _codec.decode(m.ClientMessage, frame[4:]).body
    peer.send(frame, _codec.encode(m.ClientMessage(m.Request(0, m.Step(3)))))
    while True:
        match await peer.read(m.ServerMessage):
            case m.Welcome(role=role, host=host):
                return f"welcome {role.name} {host}"
            case m.Snapshot(last=True, subscription=number) if isinstance(body, m.Subscription):
                if number == body.id:
                    return f"snapshot {number}"
            case m.Results(results=[result]):
                return f"result {result.refusal.name}"
            case m.Reply(id=number) as reply if number:
                return f"reply {reply.refusal.name} {type(reply.body).__name__}"
            case m.Pong(value=value):
                return f"pong {value}"
            case m.Close(reason=reason):
                return f"close {reason.name}"


def schema_facts(path: Path) -> Iterator[object]:
    schema = load(path)
    for name, table in schema.messages.items():
        yield name
        yield from ((name, n, f.name, f.type, f.default) for n, f in enumerate(table.fields))
    for name, enum in (schema.enums | schema.unions).items():
        yield from ((name, value.name, value.number) for value in enum.values)


class Release(ServerCase):
    async def check_api(self, language: str, *lister: str | Path) -> None:
        """A line of the file is a name, and what was true of it."""
        output = await self.output_of(*lister, PYTHONPATH=str(ROOT / "protocol/python"))
        lines = (HERE / "released" / f"{language}.txt").read_text().splitlines()
        names = (line.split(": ", 1) for line in lines)
        promised = {f"{name}: {fact}" for name, facts in names for fact in facts.split("; ")}
        self.assertEqual(sorted(promised - set(output.splitlines())), [])

    def test_the_schema_has_only_grown(self) -> None:
        """`flatc --conform` misses a table, a last field or a last value that has gone."""
        self.assertEqual(set(schema_facts(FROZEN / "v1.fbs")) - set(schema_facts(SCHEMA)), set())

    async def test_the_python_api_is_whole(self) -> None:
        await self.check_api("python", sys.executable, HERE / "released/python_api.py")

    async def test_the_typescript_api_is_whole(self) -> None:
        await self.check_api("typescript", "node", HERE / "released/typescript-api.js")

    @unittest.skipUnless("csharp" in DRIVERS, "there is no .NET SDK")
    async def test_the_csharp_api_is_whole(self) -> None:
        library = BUILD / "sdk/csharp/bin/Mobmind/release/Mobmind.dll"
        await self.check_api("csharp", *DRIVERS["csharp"], "api", library)

    async def test_the_server_answers_each_released_frame_as_it_did(self) -> None:
        """A line of the file is the frame's kind, the frame in hexadecimal, and its answer."""
        peer = Peer(*await asyncio.open_connection("127.0.0.1", await self.serve("--stepped")))
        self.addCleanup(peer.cut)
        for line in (FROZEN / "v1.session").read_text().splitlines():
            kind, frame, answer = line.split(" ", 2)
            self.assertEqual(await answer_to(bytes.fromhex(frame), peer), answer, kind)
