"""Runs `mobmind serve` and `mobmind token`, from the program that $MOBMIND names."""

import base64
import hashlib
import hmac
import json
import os
import re
import signal
import socket
import ssl
import subprocess
import tempfile
import time
import unittest
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

from serving import PATIENCE, Routes, block_until, environment, get

PROGRAM = os.environ["MOBMIND"]
DOCS = Path(__file__).resolve().parents[2] / "docs"
SECRET = "a secret for tests, longer than 32 bytes"

ROOM = '''mobs = [{ id = 1, archetype = "rat", at = [2.5, 0, 2.5] }]
archetypes.rat.sight.radius = 8
level.rows = """
@@@@@@@@
@......@
@......@
@......@
@@@@@@@@
"""
'''


def signed(claims: dict[str, object], secret: str = SECRET) -> str:
    """A token as any backend would make it, without the server's code."""

    def encoded(data: bytes) -> str:
        return base64.urlsafe_b64encode(data).decode().rstrip("=")

    text = ".".join(encoded(json.dumps(part).encode()) for part in ({"alg": "HS256"}, claims))
    return f"{text}.{encoded(hmac.digest(secret.encode(), text.encode(), hashlib.sha256))}"


class ServeTest(unittest.TestCase, Routes):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.world = self.folder / "room.toml"
        self.world.write_text(ROOM)
        self.log = self.folder / "log"
        self.tls: ssl.SSLContext | None = None
        self.launcher: list[str] = []
        self.environment = environment(MOBMIND_PORT="0", MOBMIND_HTTP_PORT="0")

    def launch(self, *words: str) -> subprocess.Popen[str]:
        server = subprocess.Popen(
            [*self.launcher, PROGRAM, "serve", str(self.world), *words],
            stdout=subprocess.PIPE,
            stderr=self.enterContext(self.log.open("w")),
            env=self.environment,
            text=True,
        )
        self.enterContext(server)
        self.addCleanup(server.kill)
        return server

    def serve(self, *words: str) -> subprocess.Popen[str]:
        server = self.launch(*words)
        assert server.stdout
        printed = server.stdout.readline() + server.stdout.readline()
        ports = re.fullmatch(
            r"listening on 127\.0\.0\.1:(\d+)\ninspector at https?://127\.0\.0\.1:(\d+)/\n", printed
        )
        assert ports, self.log.read_text()
        self.port, self.http_port = map(int, ports.groups())
        return server

    def run_once(self, *words: str, code: int = 0) -> str:
        result = subprocess.run(
            [PROGRAM, *words],
            capture_output=True,
            env=self.environment,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        self.assertEqual(result.returncode, code, result.stderr)
        return result.stderr if code else result.stdout

    def get(self, path: str, status: int = 200, token: str = "") -> str:
        answered, body = get(self.http_port, path, token, self.tls)
        self.assertEqual(answered, status, path)
        return body

    def test_the_routes_describe_the_running_world(self) -> None:
        self.serve()
        self.get("/healthz")
        self.get("/readyz")
        self.assertEqual(json.loads(self.get("/config"))["port"], self.port)
        block_until(lambda: self.worlds()["room"]["tick"] > 2)
        [world] = json.loads(self.get("/worlds"))
        self.assertEqual((world["name"], world["template"], world["mobs"]), ("room", "room", 1))
        self.assertIn("error", json.loads(self.get("/worlds/crypt/level", 404)))

        level = json.loads(self.get("/worlds/room/level"))
        corners = [polygon["points"] for polygon in level["polygons"]]
        self.assertTrue(corners and all(1 <= x <= 7 for points in corners for x in points[::3]))
        self.assertAlmostEqual(level["islands"][0], 5.5 * 2.5, delta=1)
        north = [wall for wall in level["walls"] if wall[1] == wall[3] == 1 and wall[4:] == [0, 3]]
        self.assertGreaterEqual(sum(wall[2] - wall[0] for wall in north), 6)

    def test_the_manual_lists_every_metric_and_flag(self) -> None:
        self.serve()
        manual = "".join(page.read_text() for page in DOCS.glob("*.md"))
        block_until(lambda: self.metric('mobs{rate="far"}') == 1)
        metrics = self.get("/metrics")
        self.assertNotIn("room", metrics)
        names = re.findall(r"^# TYPE mobmind_(\w+)", metrics, re.MULTILINE)
        flags = set(re.findall(r"--[a-z-]+", self.run_once("serve", "--help")))
        self.assertGreater(min(len(names), len(flags)), 30)
        for name in [*names, *flags - {"--help", "--version"}]:
            self.assertRegex(manual, rf"`{name}[` ]", name)

    def test_the_inspector_comes_from_its_folder_and_no_further(self) -> None:
        site = self.folder / "site"
        site.mkdir()
        self.serve("--inspector-dir", str(site))
        self.assertIn("scripts/build", self.get("/"))
        (site / "index.html").write_text("<title>mobs</title>")
        self.serve("--inspector-dir", str(site))
        self.assertEqual(self.get("/"), "<title>mobs</title>")
        self.get("/../room.toml", 404)
        self.get("/%2e%2e/room.toml", 404)

    def test_it_stops_cleanly_on_either_signal(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            server = self.serve()
            with socket.create_connection(("127.0.0.1", self.port)):
                server.send_signal(number)
                self.assertEqual(server.wait(PATIENCE), 0)

    def test_it_is_alive_but_not_ready_while_it_bakes_and_can_be_stopped(self) -> None:
        # A floor of 4 square kilometres.
        floor = "v 0 0 0\nv 0 0 2000\nv 2000 0 2000\nv 2000 0 0\nf 1 2 3 4\n"
        self.world = self.folder / "plain.obj"
        self.world.write_text(floor)
        server = self.launch("--threads", "1")
        block_until(lambda: "(HTTP)" in self.log.read_text())
        self.http_port = int(re.findall(r"(\d+) \(HTTP\)", self.log.read_text())[0])
        self.get("/healthz")
        self.get("/readyz", 503)
        server.terminate()
        self.assertEqual(server.wait(PATIENCE), 0)
        self.assertIn("stopped while loading", self.log.read_text())

    def test_sighup_reloads_and_a_bad_file_says_why(self) -> None:
        server = self.serve("--no-watch")
        server.send_signal(signal.SIGHUP)
        block_until(lambda: "reloaded" in self.log.read_text())
        self.world.write_text(ROOM.replace("radius = 8", "radius = -8"))
        server.send_signal(signal.SIGHUP)
        block_until(lambda: "room.toml:2" in self.log.read_text())
        self.assertEqual(self.metric("failed_reloads_total"), 1)
        self.get("/readyz")

    def test_lost_time_is_skipped_and_logged(self) -> None:
        server = self.serve()
        block_until(lambda: self.worlds()["room"]["tick"] > 0)
        server.send_signal(signal.SIGSTOP)
        time.sleep(0.5)
        server.send_signal(signal.SIGCONT)
        block_until(lambda: "skipped the time" in self.log.read_text())
        self.assertGreater(self.metric("skipped_ticks_total"), 0)

    def test_tokens_come_from_the_program_or_any_backend(self) -> None:
        (self.folder / "secret").write_text(SECRET + "\n")
        self.environment["MOBMIND_SECRET_FILE"] = str(self.folder / "secret")
        self.serve()
        self.get("/worlds", 401)
        self.get("/worlds", 200, self.run_once("token", "--world", "room").strip())
        self.get("/worlds", 403, self.run_once("token", "--player", str(2**64 - 1)).strip())
        claims = {"exp": int(time.time()) + 3600, "role": "observer", "world": "*"}
        self.get("/worlds", 200, signed(claims))
        self.get("/worlds", 401, signed({**claims, "player": 0}))
        self.assertIn("--player", self.run_once("token", "--player", "-1", code=2))

    def test_secrets_are_rotated_without_a_restart(self) -> None:
        first, second = self.folder / "secret", self.folder / "second"
        first.write_text(SECRET)
        self.serve("--secret-file", str(first), "--second-secret-file", str(second))
        claims = {"exp": int(time.time()) + 3600, "role": "observer", "world": "*"}
        old, new = signed(claims), signed(claims, SECRET.upper())
        self.get("/worlds", 401, new)

        second.write_text(SECRET.upper())
        block_until(lambda: get(self.http_port, "/worlds", new)[0] == HTTPStatus.OK)
        first.write_text("too short")
        block_until(lambda: "keeping the old secrets" in self.log.read_text())
        self.get("/worlds", 200, old)
        second.replace(first)
        block_until(lambda: get(self.http_port, "/worlds", old)[0] == HTTPStatus.UNAUTHORIZED)
        self.get("/worlds", 200, new)

    def test_an_audience_is_minted_and_required(self) -> None:
        self.environment["MOBMIND_SECRET"] = SECRET
        self.serve("--audience", "mobs")
        self.get("/worlds", 200, self.run_once("token", "--audience", "mobs").strip())
        self.get("/worlds", 401, self.run_once("token", "--audience", "shop").strip())

    def make_certificate(self) -> list[str]:
        """Replaces the last one, trusts only the new one, and returns the flags for it."""
        certificate, key = str(self.folder / "cert.pem"), str(self.folder / "key.pem")
        request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test"
        request += " -addext subjectAltName=IP:127.0.0.1"
        words = [*request.split(), "-out", certificate, "-keyout", key]
        subprocess.run(words, check=True, capture_output=True)
        self.tls = ssl.create_default_context(cafile=certificate)
        return ["--tls-cert", certificate, "--tls-key", key]

    def test_tls_covers_both_ports_and_takes_a_new_certificate(self) -> None:
        self.serve(*self.make_certificate(), "--io-threads", "2")
        for _ in range(2):
            block_until(lambda: get(self.http_port, "/healthz", tls=self.tls)[0])
            self.assertTrue(json.loads(self.get("/config"))["tls"])
            plain = socket.create_connection(("127.0.0.1", self.port))
            with self.tls.wrap_socket(plain, server_hostname="127.0.0.1") as link:
                link.sendall(bytes(4))
                self.assertIn(b"frame", link.recv(4096))
            self.make_certificate()

    def test_clients_leave_descriptors_for_the_recording_and_the_probes(self) -> None:
        self.launcher = ["prlimit", "--nofile=200"]
        data = ["--data", str(self.folder / "data"), "--checkpoint-interval", "0.1"]
        self.serve(*data, "--handshake-timeout", "600")
        answers = b""
        for _ in range(250):
            link = self.enterContext(socket.create_connection(("127.0.0.1", self.port)))
            link.sendall(b"\x01")
            link.settimeout(0.02)
            with suppress(OSError):
                answers += link.recv(4096)
        self.assertIn(b"the server is at its limit", answers)
        stored = self.metric("checkpoints_total")
        block_until(lambda: self.metric("checkpoints_total") > stored + 2)
        self.assertEqual(self.metric("recording_failures_total"), 0)

    def test_a_bad_value_in_the_environment_is_refused(self) -> None:
        self.environment["MOBMIND_HEARTBEAT"] = "soon"
        self.assertIn("--heartbeat", self.run_once("serve", str(self.world), code=2))

    def test_bad_settings_are_named(self) -> None:
        self.serve()
        for words, named in [
            (["--listen", "0.0.0.0"], "--insecure"),
            (["--secret", "short"], "32 bytes"),
            (["--secret-file", "missing"], "missing"),
            (["--tls-key", "key.pem"], "--tls-cert"),
            (["--heartbeat", "nan"], "--heartbeat"),
            (["--heartbeat", "20"], "--heartbeat-timeout"),
            (["--port", str(self.port)], str(self.port)),
            (["--http-port", str(self.http_port)], str(self.http_port)),
            (["--template", str(self.world)], "also named"),
            (["nowhere.toml"], "nowhere.toml"),
        ]:
            self.assertIn(named, self.run_once("serve", str(self.world), *words, code=2))


if __name__ == "__main__":
    unittest.main()
