"""What every test of a running server needs: ports, patient polling, HTTP routes and metrics."""

import asyncio
import http.client
import json
import os
import random
import re
import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

PATIENCE = 120
_POLL_SECONDS = 0.01

T = TypeVar("T")
_taken_ports: set[int] = set()


def environment(**variables: str) -> dict[str, str]:
    """None of the caller's settings may point a test at a real broker or sidecar."""
    kept = {key: os.environ[key] for key in os.environ if re.fullmatch("PATH|.*SAN_OPTIONS", key)}
    return {**kept, "MOBMIND_NO_CACHE": "1", **variables}


def free_port() -> int:
    """The port is below the kernel's own range, so no connection takes it before it is used."""
    while True:
        port = random.SystemRandom().randrange(15_000, 32_000)
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            if port not in _taken_ports:
                _taken_ports.add(port)
                return port


async def until(condition: Callable[[], T | None]) -> T:
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        await asyncio.sleep(_POLL_SECONDS)
    return value


def block_until(condition: Callable[[], T | None]) -> T:
    """This is `until` for a test that has no event loop."""
    return asyncio.run(until(condition))


def get(
    port: int, path: str, token: str = "", tls: ssl.SSLContext | None = None
) -> tuple[int, str]:
    """Returns the status, which is 0 if nothing answers, and the body."""
    link = (
        http.client.HTTPSConnection("127.0.0.1", port, timeout=PATIENCE, context=tls)
        if tls
        else http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    )
    try:
        link.request("GET", path, headers={"Authorization": f"Bearer {token}"} if token else {})
        response = link.getresponse()
        return response.status, response.read().decode()
    except (OSError, http.client.HTTPException):
        return 0, ""
    finally:
        link.close()


class Routes:
    """Reads the routes of the server at `http_port`."""

    http_port: int

    def status(self, path: str) -> int:
        return get(self.http_port, path)[0]

    def worlds(self) -> dict[str, dict[str, Any]]:
        listed = json.loads(get(self.http_port, "/worlds")[1] or "[]")
        return {world["name"]: world for world in listed}

    def metric(self, name: str) -> float:
        """The name comes without `mobmind_`, and with its labels if it has any."""
        metrics = get(self.http_port, "/metrics")[1]
        found = re.search(rf"^mobmind_{re.escape(name)} (\S+)$", metrics, re.MULTILINE)
        assert found, name
        return float(found[1])
