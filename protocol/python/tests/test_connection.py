import asyncio
import socket
import ssl
import subprocess
import tempfile
from pathlib import Path

import mobmind
from fake_server import BIG, ClientCase, FakeServer, frame_of, of_mob
from mobmind import messages as m
from mobmind import subscriptions


class Handshake(ClientCase):
    def dead_address(self):
        """A port that is ours, and on which nothing listens."""
        held = self.enterContext(socket.socket())
        held.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{held.getsockname()[1]}"

    async def test_a_close_is_a_typed_error_with_the_servers_reason(self):
        for reason, kind in [
            (m.CloseReason.BAD_TOKEN, mobmind.TokenRefusedError),
            (m.CloseReason.TOKEN_EXPIRED, mobmind.TokenRefusedError),
            (m.CloseReason.UNSUPPORTED_VERSION, mobmind.VersionMismatchError),
            (m.CloseReason(200), mobmind.ClosedByServerError),
        ]:
            _, connecting = self.start()
            (await self.server.accept()).send(m.Close(reason, "because"))
            with self.assertRaises(kind) as raised:
                await connecting
            self.assertEqual(
                (raised.exception.reason, raised.exception.message), (reason, "because")
            )

    async def test_a_welcome_of_another_version_is_a_mismatch(self):
        with self.assertRaises(mobmind.VersionMismatchError):
            await self.connect({"version": 2})

    async def test_a_dead_server_is_unreachable(self):
        with self.assertRaises(mobmind.UnreachableError):
            await self.start(self.dead_address())[1]

    async def test_a_mute_server_times_out(self):
        with self.assertRaises(mobmind.ServerTimeoutError):
            await self.start(connect_timeout=0.05)[1]

    async def test_servers_are_tried_in_turn(self):
        client, _ = await self.connect(servers=[self.dead_address(), self.server.address])
        self.assertTrue(client.is_synced)

    async def test_a_server_that_is_loading_is_asked_again_with_a_fresh_token(self):
        tokens = iter("ab")

        async def token():
            return next(tokens)

        _, connecting = self.start(token=token)
        (await self.server.accept()).send(m.Close(m.CloseReason.NOT_READY, retry=True))
        peer = await self.server.accept()
        peer.welcome()
        await connecting
        self.assertEqual(peer.hello.token, "b")
        peer.cut()

    async def test_another_protocol_is_refused(self):
        for noise in (b"HTTP/1.1 400 Bad Request\r\n", b"\x04\0\0\0\xff\xff\xff\x7f", bytes(4)):
            _, connecting = self.start()
            (await self.server.accept()).writer.write(noise)
            with self.assertRaises(mobmind.ProtocolError):
                await connecting

    async def test_a_redirect_is_followed_also_in_the_middle_of_a_stream(self):
        other = await FakeServer(self).start()
        _, peer = await self.connect(token="t")
        peer.send(m.Close(m.CloseReason.REDIRECT, retry=True, address=other.address))
        hello = (await other.accept()).hello
        self.assertEqual((hello.token, hello.resume.tick), ("t", 10))

    async def test_it_never_goes_back_to_an_older_epoch(self):
        client, peer = await self.connect()
        epochs = []
        client.on_connected(lambda welcome: epochs.append(welcome.world.epoch))
        peer.cut()
        (await self.server.accept()).welcome(world=m.WorldInfo("crypt", epoch=6, tick_rate=20))
        (await self.server.accept()).welcome(world=m.WorldInfo("crypt", epoch=8, tick_rate=20))
        await client.wait_synced()
        self.assertEqual(epochs, [8])

    async def test_a_ring_of_redirects_ends(self):
        _, connecting = self.start()
        for _ in range(9):
            close = m.Close(m.CloseReason.REDIRECT, retry=True, address=self.server.address)
            (await self.server.accept()).send(close)
        with self.assertRaisesRegex(mobmind.ProtocolError, "8 redirects"):
            await connecting

    async def test_a_bad_address_is_refused_at_once(self):
        for address in ("", "a:b", "a:0", "a:70000", "tcp://a", "a/b", "u@a", "::1", []):
            with self.subTest(address), self.assertRaises(ValueError):
                mobmind.Client(address)

    async def test_tls_accepts_only_a_trusted_certificate_of_the_right_name(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        make_certificate(folder)
        serving = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        serving.load_cert_chain(folder / "cert.pem", folder / "key.pem")
        self.server = await FakeServer(self).start(serving)
        trusting = ssl.create_default_context(cafile=folder / "cert.pem")
        for tls, name in ((True, "game.test"), (trusting, "other.test")):
            with self.assertRaises(mobmind.TlsError):
                await self.start(tls=tls, server_name=name)[1]
        client, _ = await self.connect(tls=trusting, server_name="game.test")
        self.assertIn(BIG, client.replica.entities)


def make_certificate(folder):
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = "-addext subjectAltName=DNS:game.test -keyout key.pem -out cert.pem"
    subprocess.run(f"{request} {files}".split(), cwd=folder, check=True, capture_output=True)


class Stream(ClientCase):
    async def test_a_cut_resumes_after_the_last_whole_batch(self):
        client, peer = await self.connect()
        mob = client.replica.entities[BIG]
        hurt = m.Batch(12, [of_mob(m.Damaged(health=0))])
        peer.writer.write(frame_of(m.Batch(11)) + frame_of(hurt)[:-3])
        peer.cut()
        peer = await self.server.accept()
        self.assertEqual((peer.hello.world, peer.hello.resume), ("crypt", m.Resume(7, 11, 99)))
        peer.welcome(resumed=True)
        peer.send(hurt)
        await client.wait_for_tick(12)
        self.assertEqual(mob.health, 0)
        peer.cut()

    async def test_half_a_snapshot_or_a_missing_batch_is_not_resumed(self):
        for fault in (m.Snapshot(11, reset=True), m.Batch(12)):
            client, peer = await self.connect()
            peer.send(fault)
            peer.cut()
            self.assertIsNone((await self.server.accept()).hello.resume)
            await client.close()

    async def test_a_subscription_made_while_apart_is_sent(self):
        client, peer = await self.connect()
        peer.cut()
        peer = await self.server.accept()
        client.subscribe(subscriptions.follow(BIG, 30, [m.TargetChanged]))
        peer.welcome(resumed=True)
        wanted = await peer.read()
        self.assertEqual((wanted.player, wanted.kinds), (BIG, (1,)))
        self.assertFalse(client.is_synced)
        peer.send(m.Snapshot(10, last=True, subscription=wanted.id))
        await client.wait_synced()
        peer.cut()

    async def test_unknown_messages_events_and_enum_values_are_passed_over(self):
        client, peer = await self.connect()
        events = client.events()
        state = of_mob(m.StateChanged(m.MobState(77)))
        for known, other in (
            (
                m.Batch(11, [of_mob(m.Detected(True)), state]),
                m.Batch(11, [of_mob(m.Aggression(True)), state]),
            ),
            (m.Ping(5), m.Pong(5)),
        ):
            # Two frames that differ only in a union's tag show where that tag is.
            pairs = zip(frame_of(known), frame_of(other), strict=True)
            peer.writer.write(bytes(a if a == b else 250 for a, b in pairs))
        peer.send(None, m.Batch(12))
        await client.wait_for_tick(12)
        self.assertEqual((await anext(events)).body.state.name, "UNKNOWN_77")
        self.assertFalse(client.replica.entities[BIG].detected)

    async def test_a_failing_callback_does_not_lose_the_rest_of_a_batch(self):
        client, peer = await self.connect()
        client.replica.on_target_found(lambda mob, found: 1 / 0)
        peer.send(m.Batch(11, [of_mob(m.TargetFound(5)), of_mob(m.Damaged(health=1))]))
        with self.assertLogs("mobmind"):
            await client.wait_for_tick(11)
        self.assertEqual(client.replica.entities[BIG].health, 1)

    async def test_an_event_stream_ends_with_the_error_that_stops_the_client(self):
        client, peer = await self.connect()
        events = client.events()
        peer.send(m.Batch(11, [of_mob(m.Say("hi"))]), m.Close(m.CloseReason.WORLD_DESTROYED))
        event = await anext(events)
        self.assertEqual((event.tick, event.entity.id, event.body.text), (11, BIG, "hi"))
        with self.assertRaisesRegex(mobmind.ClosedByServerError, "world_destroyed"):
            await anext(events)

    async def test_an_unread_event_stream_is_bounded(self):
        client, peer = await self.connect()
        events = client.events(limit=2)
        peer.send(m.Batch(11, [of_mob(m.Say("hi"))] * 3))
        with self.assertRaises(mobmind.FellBehindError):
            _ = [event async for event in events]

    async def test_pings_are_sent_and_answered(self):
        _, peer = await self.connect({"heartbeat_ms": 10})
        self.assertIsInstance(await peer.read(), m.Ping)
        peer.send(m.Ping(BIG))
        while isinstance(answer := await peer.read(), m.Ping):
            pass
        self.assertEqual(answer, m.Pong(BIG))

    async def test_a_silent_server_is_given_up(self):
        with self.assertRaises(mobmind.ServerTimeoutError):
            client, _ = await self.connect({"timeout_ms": 50}, reconnect=False)
            await client.wait_closed()

    async def test_reconnecting_ends_after_give_up_after(self):
        client, peer = await self.connect(give_up_after=0)
        peer.cut()
        (await self.server.accept()).cut()
        with self.assertRaises(mobmind.ConnectionLostError):
            await client.wait_closed()

    async def test_the_drawing_clock_stops_soon_after_the_batches(self):
        client, peer = await self.connect()
        await asyncio.sleep(0.3)
        self.assertEqual(client.now(), 14)
        peer.send(m.WorldStatus(10, paused=True), m.Batch(11))
        await client.wait_for_tick(11)
        self.assertEqual(client.now(), 11)
