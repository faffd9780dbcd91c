"""These tests cover the Python library's event streams, which no other library has."""

import asyncio

import mobmind
from mobmind import messages as m
from stage import BIG, Peer, Transcript, batch


class EventStreams(Transcript):
    async def join(self) -> tuple[mobmind.Client, Peer]:
        client = mobmind.Client(self.server.address, connect_timeout=600)
        self.addAsyncCleanup(client.close)
        connecting = asyncio.create_task(client.connect())
        peer = await self.server.accept()
        self.addCleanup(peer.cut)
        peer.welcome()
        await connecting
        return client, peer

    async def test_a_stream_ends_with_the_error_that_stops_the_client(self) -> None:
        client, peer = await self.join()
        events = client.events()
        peer.send(batch(11, m.Say("hi")), m.Close(m.CloseReason.WORLD_DESTROYED))
        ghoul = client.replica.entities[BIG]
        self.assertEqual(await anext(events), mobmind.WorldEvent(11, ghoul, m.Say("hi")))
        with self.assertRaisesRegex(mobmind.ClosedByServerError, "world_destroyed"):
            await anext(events)

    async def test_an_unread_stream_is_bounded(self) -> None:
        client, peer = await self.join()
        events = client.events(limit=2)
        peer.send(batch(11, *[m.Say("hi")] * 3))
        with self.assertRaises(mobmind.FellBehindError):
            _ = [event async for event in events]
