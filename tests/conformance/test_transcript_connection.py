"""These transcripts show handshakes, cuts, gaps, resumes, redirects and epochs, in every
library.
"""

import socket
import ssl
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from mobmind import messages as m
from stage import BIG, WORLD, Server, Transcript, batch, for_each_library, frame_of, of_mob

NOT_READY = m.Close(m.CloseReason.NOT_READY, retry=True)


def redirect(server: Server) -> m.Close:
    return m.Close(m.CloseReason.REDIRECT, retry=True, address=server.address)


def make_certificate(folder: Path, name: str) -> str:
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = f"-addext subjectAltName=DNS:game.test -keyout {name}.key -out {name}.pem"
    subprocess.run(f"{request} {files}".split(), cwd=folder, check=True, capture_output=True)
    return str(folder / f"{name}.pem")


class Handshake(Transcript):
    def dead_address(self) -> str:
        """This gives a port that is ours, and on which nothing listens."""
        held = self.enterContext(socket.socket())
        held.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{held.getsockname()[1]}"

    async def test_a_close_is_a_typed_error_with_the_servers_words(self) -> None:
        for reason, kind in [
            (m.CloseReason.TOKEN_EXPIRED, "token"),
            (m.CloseReason.FORBIDDEN, "token"),
            (m.CloseReason.UNSUPPORTED_VERSION, "version"),
            (m.CloseReason(200), "closed"),
        ]:
            puppet = await self.start()
            (await self.server.accept()).send(m.Close(reason, "because"))
            await puppet.calls(f"stopped {kind} because")

    async def test_a_welcome_of_another_version_stops_the_client(self) -> None:
        puppet = await self.start()
        (await self.server.accept()).welcome(version=2)
        self.assertRegex(await puppet.next("call"), "^stopped (version|protocol)")

    async def test_another_protocol_stops_the_client(self) -> None:
        for noise in (b"HTTP/1.1 400 Bad Request\r\n", b"\x04\0\0\0\xff\xff\xff\x7f", bytes(4)):
            puppet = await self.start()
            (await self.server.accept()).send(noise)
            self.assertRegex(await puppet.next("call"), "^stopped protocol")

    async def test_a_dead_server_and_a_mute_one_are_given_up(self) -> None:
        for server, patience in ((self.dead_address(), 600_000), (self.server.address, 50)):
            puppet = await self.start(servers=[server], timeout_ms=patience, reconnect=False)
            self.assertRegex(await puppet.next("call"), "^stopped connection")

    async def test_servers_are_tried_in_turn(self) -> None:
        await self.connect(servers=[self.dead_address(), self.server.address], reconnect=False)

    async def test_a_server_that_is_loading_is_asked_again_with_a_fresh_token(self) -> None:
        puppet = await self.start()
        first = await self.server.accept()
        first.send(NOT_READY)
        second = await self.server.accept()
        second.welcome(batch(11, m.Say("early")))
        self.assertEqual((first.hello.token, second.hello.token), ("1", "2"))
        await puppet.calls("connected 7", f"added {BIG}", "synced", "said early", "tick 11")

    async def test_a_redirect_is_followed_also_in_the_middle_of_a_stream(self) -> None:
        other = await Server(self).start()
        _, peer = await self.connect()
        peer.send(redirect(other))
        hello = (await other.accept()).hello
        self.assertEqual((hello.world, hello.resume), ("crypt", m.Resume(7, 10, 99)))

    async def test_a_ninth_redirect_in_a_row_is_not_followed(self) -> None:
        puppet = await self.start()
        for _ in range(9):
            (await self.server.accept()).send(redirect(self.server))
        self.assertRegex(await puppet.next("call"), "^stopped (closed|protocol)")

    async def test_tls_needs_a_trusted_certificate_of_the_right_name(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        served, stranger = make_certificate(folder, "served"), make_certificate(folder, "stranger")
        serving = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        serving.load_cert_chain(served, folder / "served.key")
        self.server = await Server(self).start(serving)
        await self.connect(ca=served, name="game.test")
        for ca, name in ((stranger, "game.test"), (served, "other.test")):
            puppet = await self.start(ca=ca, name=name)
            # Node reports a refused certificate as the cause of a ConnectionError.
            kind = "connection" if self.library == "typescript" else "tls"
            self.assertRegex(await puppet.next("call"), f"^stopped {kind}")

    async def test_a_stopped_client_can_be_restarted(self) -> None:
        self.only_for("cpp", "godot")
        puppet = await self.start()
        first = await self.server.accept()
        puppet.do("remove 1")
        await puppet.state()
        first.send(m.Close(m.CloseReason.TOKEN_EXPIRED, "old"))
        await puppet.calls("stopped token old")
        self.assertEqual(await puppet.next("1"), "lost")
        puppet.do("restart")
        (await self.server.accept()).welcome()
        await puppet.until("synced")


class Stream(Transcript):
    async def test_a_cut_resumes_after_the_last_whole_batch_and_keeps_the_replica(self) -> None:
        puppet, peer = await self.connect()
        hunt = batch(12, m.TargetFound(5))
        peer.send(batch(11), frame_of(hunt)[:-3])
        peer.cut()
        peer = await self.server.accept()
        hello = peer.hello
        self.assertEqual(
            (hello.world, hello.host, hello.resume), ("crypt", "h1", m.Resume(7, 11, 99))
        )
        peer.welcome(hunt, resumed=True)
        await puppet.calls("tick 11", "connected 7", f"found {BIG} 5", "tick 12")

    async def test_a_resume_that_is_refused_replaces_the_replica(self) -> None:
        puppet, peer = await self.connect()
        peer.cut()
        (await self.server.accept()).welcome()
        await puppet.calls("connected 7", f"removed {BIG}", f"added {BIG}", "synced")

    async def test_batches_come_between_the_pieces_of_a_snapshot(self) -> None:
        puppet, peer = await self.connect()
        first = m.Snapshot(40, reset=True, events=[of_mob(m.Entered(), 3)])
        peer.send(first, batch(41), m.Snapshot(41, last=True, stream=5))
        await puppet.calls(f"removed {BIG}", "added 3", "tick 41", "synced")
        peer.cut()
        self.assertEqual((await self.server.accept()).hello.resume, m.Resume(7, 41, 5))

    async def test_half_a_snapshot_is_not_resumed(self) -> None:
        _, peer = await self.connect()
        peer.send(m.Snapshot(10))
        peer.cut()
        self.assertIsNone((await self.server.accept()).hello.resume)

    async def test_a_batch_out_of_turn_is_never_applied(self) -> None:
        for tick in (12, 10):
            puppet, peer = await self.connect()
            peer.send(batch(tick, m.TargetFound(5)))
            if self.library == "typescript":
                self.assertRegex(await puppet.next("call"), "^stopped protocol")
                continue
            peer = await self.server.accept()
            self.assertIsNone(peer.hello.resume)
            peer.welcome()
            await puppet.calls("connected 7", f"removed {BIG}", f"added {BIG}", "synced")

    async def test_it_never_goes_back_to_an_older_epoch(self) -> None:
        puppet, peer = await self.connect()
        peer.cut()
        for epoch in (6, 8):
            (await self.server.accept()).welcome(world=replace(WORLD, epoch=epoch))
        await puppet.calls("connected 8", f"removed {BIG}", f"added {BIG}", "synced")

    async def test_a_subscription_that_was_cut_off_is_asked_for_again(self) -> None:
        puppet, peer = await self.connect()
        puppet.do(f"follow {BIG}")
        wanted = await peer.read()
        self.assertEqual((wanted.player, wanted.radius, wanted.kinds), (BIG, 30, (1,)))
        peer.cut()
        peer = await self.server.accept()
        self.assertEqual(peer.hello.subscription, wanted)
        peer.welcome(resumed=True)
        self.assertEqual(await peer.read(), wanted)
        peer.send(m.Snapshot(10, last=True, subscription=wanted.id))
        await puppet.calls("connected 7", "synced")

    async def test_pings_are_sent_and_answered(self) -> None:
        _, peer = await self.connect({"heartbeat_ms": 10, "timeout_ms": 600_000})
        self.assertIsInstance(await peer.read(), m.Ping)
        peer.send(m.Ping(BIG))
        while isinstance(answer := await peer.read(), m.Ping):
            pass
        self.assertEqual(answer, m.Pong(BIG))

    async def test_a_ping_is_answered_while_the_game_does_not_poll(self) -> None:
        self.only_for("csharp")
        puppet, peer = await self.connect()
        puppet.do("hold")
        await puppet.calls("holding")
        peer.send(batch(11), m.Ping(BIG))
        self.assertEqual(await peer.read(), m.Pong(BIG))
        puppet.do("go on")
        await puppet.calls("released", "tick 11")

    async def test_a_silent_server_is_given_up(self) -> None:
        puppet = await self.start(reconnect=False)
        (await self.server.accept()).welcome(heartbeat_ms=20, timeout_ms=60)
        while not (called := await puppet.next("call")).startswith("stopped"):
            pass
        self.assertRegex(called, "^stopped connection")

    async def test_a_server_that_stays_away_is_given_up(self) -> None:
        puppet, peer = await self.connect(give_up_ms=20)
        self.server.listener.close()
        peer.cut()
        self.assertRegex(await puppet.next("call"), "^stopped connection")

    async def test_a_callback_may_close_its_client(self) -> None:
        self.only_for("cpp", "typescript", "godot")
        puppet, peer = await self.connect()
        peer.send(batch(11, m.Say("close")), batch(12))
        self.assertEqual(await peer.read(), m.Close(m.CloseReason.NORMAL))
        self.assertEqual((await puppet.state())["replica"]["tick"], 11)


for_each_library(globals(), Handshake, Stream)
