"""Brokers and nodes on loopback. $MOBMIND names the server, and $NATS_SERVER the broker."""

import asyncio
import http
import json
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from serving import Routes, environment, free_port, get, until

ARENA = Path(__file__).with_name("arena.toml")


def write_herd(folder: Path, name: str, mobs: int) -> Path:
    """Writes a world on an open plain, in which three mobs in ten wander."""
    side = round((mobs * 10) ** 0.5)
    corners = f"v 0 0 0\nv 0 0 {side}\nv {side} 0 {side}\nv {side} 0 0\n"
    (folder / f"{name}.obj").write_text(corners + "f 1 2 3 4\n")
    world = folder / f"{name}.toml"
    world.write_text(f"""
        level = {{ file = "{name}.obj", cell_size = 1 }}
        mobs = [{{ id = 1, archetype = "guard", at = [5, 0, 5] }}]
        spawners = [
            {{ archetype = "guard", count = {mobs * 7 // 10 - 1} }},
            {{ archetype = "rover", count = {mobs * 3 // 10} }},
        ]
        archetypes.guard.sight.radius = 15
        archetypes.rover = {{ extends = "guard", behaviour = "wander" }}
        archetypes.token = {{ type = "dummy", health = 1000000, speed = 0 }}
    """)
    return world


class Process:
    def __init__(
        self, stack: ExitStack, log: Path, words: Sequence[object], variables: dict[str, str]
    ) -> None:
        self.log = log
        self._stack = stack
        self._words = [str(word) for word in words]
        self._environment = environment(**variables)
        self.start()

    def start(self) -> None:
        with self.log.open("a") as log:
            self._popen = subprocess.Popen(
                self._words, stdout=subprocess.DEVNULL, stderr=log, env=self._environment
            )
        self._stack.enter_context(self._popen)
        self._stack.callback(self._popen.kill)

    def kill(self) -> None:
        self._popen.kill()
        self._popen.wait()

    def freeze(self) -> None:
        self._popen.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self._popen.send_signal(signal.SIGCONT)

    async def stop(self) -> int:
        self._popen.terminate()
        return await self.exit_code()

    async def exit_code(self) -> int:
        await until(lambda: self._popen.poll() is not None)
        return self._popen.returncode

    def resident_mib(self) -> float:
        pages = Path(f"/proc/{self._popen.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE") / 2**20

    def check_alive(self) -> None:
        assert self._popen.poll() is None, f"{self.log.name} has exited:\n{self.log.read_text()}"


class Broker:
    def __init__(self, stack: ExitStack, folder: Path, size: int, settings: str = "") -> None:
        """Its servers keep their streams in `folder`/streams-0 and so on."""
        program = os.environ.get("NATS_SERVER") or shutil.which(
            "nats-server", path=os.environ["PATH"] + ":/usr/sbin"
        )
        assert program, "nats-server is missing: scripts/test cluster installs it"
        self.ports = [free_port() for _ in range(size)]
        self._monitors = [free_port() for _ in range(size)]
        routes = [f"127.0.0.1:{free_port()}" for _ in range(size)]
        self.servers: dict[str, Process] = {}
        for port, monitor, route in zip(self.ports, self._monitors, routes, strict=True):
            name = f"nats-{port}"
            lines = [
                f'server_name: "{name}"',
                f'listen: "127.0.0.1:{port}"',
                f'http: "127.0.0.1:{monitor}"',
                f'jetstream {{ store_dir: "{folder}/streams-{len(self.servers)}" }}',
                settings,
            ]
            if size > 1:
                others = json.dumps([f"nats://{other}" for other in routes if other != route])
                lines.append(f'cluster {{ name: test, listen: "{route}", routes: {others} }}')
            (folder / f"{name}.conf").write_text("\n".join(lines))
            words = [program, "--config", folder / f"{name}.conf"]
            self.servers[name] = Process(stack, folder / f"{name}.log", words, {})
        self.url = ",".join(f"nats://127.0.0.1:{port}" for port in self.ports)

    async def ready(self) -> None:
        """Nobody is given its ports before its own processes are known to hold them."""
        for server in self.servers.values():

            def listens(server: Process = server) -> bool:
                server.check_alive()
                return "Server is ready" in server.log.read_text()

            await until(listens)

    async def limit_stream(self, name: str, most_bytes: int) -> None:
        """Does what an operator's `nats stream edit --max-bytes` would."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.ports[0])
        writer.write(b'CONNECT {"verbose":false}\r\nSUB answers 1\r\n')

        async def ask(verb: str, body: str) -> Any:
            head = f"PUB $JS.API.STREAM.{verb}.{name} answers {len(body)}"
            writer.write(f"{head}\r\n{body}\r\n".encode())
            await reader.readuntil(b"MSG answers")
            await reader.readline()
            return json.loads(await reader.readline())["config"]

        await ask("UPDATE", json.dumps(await ask("INFO", "") | {"max_bytes": most_bytes}))
        writer.close()

    def _reports_of(self, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
        for server, monitor in zip(self.servers, self._monitors, strict=True):
            report = json.loads(get(monitor, "/jsz?accounts=true&streams=true")[1] or "{}")
            for account in report.get("account_details", []):
                streams = account.get("stream_detail", [])
                yield from ((server, stream) for stream in streams if stream["name"] == name)

    def bucket_state(self) -> dict[str, Any]:
        """It is empty until every copy has caught up."""
        return dict((self.stream("KV_mobmind") or {}).get("state", {}))

    def copies(self, name: str) -> list[int]:
        """How many of its messages each running server holds."""
        return [stream["state"]["messages"] for _, stream in self._reports_of(name)]

    def stream(self, name: str) -> dict[str, Any] | None:
        """As its leader sees it, once every copy has caught up."""
        for server, stream in self._reports_of(name):
            group = stream.get("cluster", {"leader": server})
            # A server that is still starting calls itself the leader, of no copies.
            current = sum(copy["current"] for copy in group.get("replicas", []))
            if group.get("leader") == server and current == len(self.servers) - 1:
                return {**stream, "leader": server, "copies": group.get("replicas", [])}
        return None


class Node(Process, Routes):
    def __init__(
        self, stack: ExitStack, folder: Path, name: str, *words: object, **variables: str
    ) -> None:
        self.name = name
        self.port, self.http_port = free_port(), free_port()
        self.address = f"127.0.0.1:{self.port}"
        settings = {
            "MOBMIND_PORT": str(self.port),
            "MOBMIND_HTTP_PORT": str(self.http_port),
            "MOBMIND_THREADS": "1",
            "MOBMIND_LOG_FORMAT": "json",
        }
        log = folder / f"{name}-{self.port}.log"
        super().__init__(stack, log, [os.environ["MOBMIND"], "serve", *words], settings | variables)

    async def ready(self) -> None:
        def is_ready() -> bool:
            self.check_alive()
            return self.status("/readyz") == http.HTTPStatus.OK

        await until(is_ready)

    def said(self) -> str:
        whole_lines = self.log.read_text().split("\n")[:-1]
        return "\n".join(json.loads(line)["message"] for line in whole_lines)

    def first_tick_of(self, world: str) -> int:
        """The tick from which it last took the world on."""
        return int(re.findall(rf'running world "{world}" from tick (\d+)', self.said())[-1])


class Cable:
    """Carries connections to a port until it is cut."""

    def __init__(self, target: int) -> None:
        self.port = free_port()
        self._target = target
        self._writers: list[asyncio.StreamWriter] = []
        self._tasks: set[asyncio.Task[None]] = set()

    async def plug(self) -> None:
        self._listener = await asyncio.start_server(self._join, "127.0.0.1", self.port)

    def cut(self) -> None:
        self._listener.close()
        for writer in self._writers:
            writer.transport.abort()

    def _join(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        async def carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
            with suppress(OSError):
                while data := await source.read(1 << 16):
                    sink.write(data)
            sink.close()

        async def connect() -> None:
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._target)
            self._writers.append(far_writer)
            await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

        self._writers.append(writer)
        self._tasks.add(asyncio.create_task(connect()))
