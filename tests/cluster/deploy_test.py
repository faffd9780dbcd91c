"""What an orchestrator relies on: Agones, the environment and JSON logs."""

import asyncio
import json
import os
import re
import subprocess
from datetime import UTC, datetime

from case import ClusterCase
from processes import ARENA, Node
from serving import free_port, get, until

from mobmind import messages as m
from mobmind._link import frame_of

GAME_SERVER = b"""{"status": {"address": "127.0.0.1", "state": "Scheduled",
    "ports": [{"name": "voice", "port": 7001}, {"name": "mobs", "port": 7614}]}}"""


class DeployTest(ClusterCase):
    async def start_sidecar(self, port: int, failures: int = 0) -> list[str]:
        """Returns the calls that it takes. It first fails `failures` calls of /ready."""
        calls: list[str] = []

        async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            nonlocal failures
            method, path, _ = (await reader.readuntil(b"\r\n\r\n")).decode().split(" ", 2)
            body = GAME_SERVER if method == "GET" else await reader.readexactly(len("{}"))
            fails = path == "/ready" and failures > 0
            failures -= fails
            if method == "POST" and not fails:
                calls.append(path)
            head = b"HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n"
            writer.write(head % (500 if fails else 200, len(body)) + body)
            writer.close()

        self.addCleanup((await asyncio.start_server(answer, "127.0.0.1", port)).close)
        return calls

    async def test_agones_hears_of_health_readiness_and_shutdown(self) -> None:
        await self.start_broker(1)
        [server] = self.broker.servers.values()
        server.kill()
        port = free_port()
        node = self.launch("a", AGONES_SDK_HTTP_PORT=str(port))
        await until(lambda: "Agones" in node.said())
        calls = await self.start_sidecar(port, failures=1)
        await until(lambda: calls)
        self.assertEqual(set(calls), {"/health"})

        server.start()
        await until(lambda: "/ready" in calls[:-2])
        self.assertEqual(await node.stop(), 0)
        self.assertEqual([call for call in calls if call != "/health"], ["/ready", "/shutdown"])

    async def test_the_port_that_agones_gave_is_advertised(self) -> None:
        await self.start_broker(1)
        port = free_port()
        await self.start_sidecar(port)
        node = await self.start_node("a", "--agones-port", "mobs", AGONES_SDK_HTTP_PORT=str(port))
        self.assertEqual(json.loads(get(node.http_port, "/config")[1])["port"], 7614)
        await until(node.worlds)
        other = await self.start_node("b")
        reader, writer = await asyncio.open_connection("127.0.0.1", other.port)
        writer.write(frame_of(m.Hello(version=1)))
        self.assertIn(b"127.0.0.1:7614", await reader.read())
        writer.close()

        lost = self.launch("c", "--agones-port", "nope", AGONES_SDK_HTTP_PORT=str(port))
        self.assertEqual(await lost.exit_code(), 2)
        self.assertIn('no port "nope"', lost.said())

    async def test_a_bad_agones_port_is_refused(self) -> None:
        node = Node(self.stack, self.folder, "a", ARENA, AGONES_SDK_HTTP_PORT="70000")
        self.assertEqual(await node.exit_code(), 2)
        self.assertIn("AGONES_SDK_HTTP_PORT", node.said())

    async def test_every_line_of_a_json_log_is_an_object(self) -> None:
        missing = os.fsdecode(b'no "such"\n\\ \xff.toml')
        node = Node(self.stack, self.folder, "a", self.folder / missing, TZ="JST-9")
        self.assertEqual(await node.exit_code(), 2)
        lines = [json.loads(line) for line in node.log.read_text().splitlines()]
        self.assertEqual([line["level"] for line in lines], ["info", "error"])
        self.assertIn('no "such"\n\\ ?.toml', lines[-1]["message"])
        age = datetime.now(UTC) - datetime.fromisoformat(lines[0]["time"])
        self.assertLess(abs(age.total_seconds()), 3600)

    async def test_every_flag_of_serve_has_its_variable(self) -> None:
        words = [os.environ["MOBMIND"], "serve", "--help"]
        manual = await asyncio.to_thread(subprocess.check_output, words, text=True)
        flags = re.findall(r"^  --([a-z-]+)(.*)", manual, re.MULTILINE)
        self.assertGreater(len(flags), 60)
        for flag, rest in flags:
            if flag != "version":
                self.assertIn(f"Env:MOBMIND_{flag.upper().replace('-', '_')})", rest)

    async def test_a_switch_in_the_environment_can_be_off(self) -> None:
        for value, is_stepped in (("true", True), ("1", True), ("false", False), ("0", False)):
            node = Node(self.stack, self.folder, "a", ARENA, MOBMIND_STEPPED=value)
            await node.ready()
            self.assertEqual(node.worlds()["arena"]["stepped"], is_stepped)
