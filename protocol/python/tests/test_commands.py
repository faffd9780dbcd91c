import asyncio
from dataclasses import replace

import mobmind
from fake_server import BIG, WORLD, ClientCase
from mobmind import messages as m

HOST = m.Role.HOST


def numbered(commands):
    return [(command.sequence, command.body) for command in commands.commands]


class Commands(ClientCase):
    async def test_commands_and_requests_keep_their_order(self):
        client, peer = await self.connect({"last_sequence": 40}, role=HOST)
        sent = [client.send(m.Remove(1)), client.step(), client.send(m.Remove(2))]
        self.assertEqual(numbered(await peer.read()), [(41, m.Remove(1))])
        step = await peer.read()
        self.assertEqual(numbered(await peer.read()), [(42, m.Remove(2))])
        results = [m.CommandResult(42, m.Refusal.UNKNOWN_ID, "no 2"), m.CommandResult(41, id=BIG)]
        peer.send(m.Results(results), m.Reply(step.id))
        first, stepped, second = await asyncio.gather(*sent, return_exceptions=True)
        self.assertEqual((first.id, stepped, client.pending), (BIG, None, 0))
        self.assertEqual((second.refusal, second.message), (m.Refusal.UNKNOWN_ID, "no 2"))

    async def test_only_commands_without_a_result_are_sent_again(self):
        client, peer = await self.connect(role=HOST)
        _, unanswered, query = client.send(m.Remove(1)), client.send(m.Remove(2)), client.sight(1)
        await peer.read()
        await peer.read()
        peer.send(m.Results([m.CommandResult(1)]))
        peer.cut()
        with self.assertRaises(mobmind.UnansweredError):
            await query
        later = client.send(m.Remove(3))
        peer = await self.server.accept()
        self.assertEqual(peer.hello.host, "h1")
        peer.welcome(resumed=True, host_known=True, last_sequence=2)
        self.assertEqual(numbered(await peer.read()), [(2, m.Remove(2))])
        self.assertEqual(numbered(await peer.read()), [(3, m.Remove(3))])
        peer.send(m.Results([m.CommandResult(1), m.CommandResult(2, tick=11), m.CommandResult(3)]))
        self.assertEqual(((await unanswered).tick, (await later).sequence), (11, 3))
        peer.cut()

    async def test_a_world_that_has_forgotten_the_host_gets_nothing_twice(self):
        client, peer = await self.connect(role=HOST)
        sent = client.send(m.Remove(1))
        await peer.read()
        peer.cut()
        peer = await self.server.accept()
        peer.welcome(host_known=False)
        with self.assertRaises(mobmind.UnansweredError):
            await sent
        later = client.send(m.Remove(2))
        self.assertEqual(numbered(await peer.read()), [(2, m.Remove(2))])
        later.cancel()
        peer.cut()

    async def test_what_a_journal_lost_is_sent_again(self):
        client, peer = await self.connect({"journalled": True}, role=HOST)
        sent = [client.send(m.Remove(number)) for number in (1, 2, 3)]
        await peer.read()
        peer.send(m.Results([m.CommandResult(number) for number in (1, 2, 3)], durable=1))
        await asyncio.gather(*sent)
        peer.cut()
        peer = await self.server.accept()
        peer.welcome(world=replace(WORLD, epoch=8), host_known=True, last_sequence=2)
        self.assertEqual(numbered(await peer.read()), [(3, m.Remove(3))])
        peer.cut()

    async def test_a_command_that_cannot_be_sent_is_refused_alone(self):
        client, peer = await self.connect({"max_frame_bytes": 200}, role=HOST)
        bad = [m.Remove(-1), m.Walk(1, (1, 2)), m.Say("no command"), m.Spawn(archetype="x" * 200)]
        refused = [client.send(command) for command in bad]
        good = [client.send(m.Remove(number)) for number in range(20)]
        errors = await asyncio.gather(*refused, return_exceptions=True)
        self.assertEqual([e.refusal.name for e in errors], ["BAD_VALUE"] * 3 + ["LIMIT"])
        self.assertIn("Remove.id", errors[0].message)
        self.assertIn("Walk.to", errors[1].message)
        received = []
        while len(received) < len(good):
            received += [command.body.id for command in (await peer.read()).commands]
        self.assertEqual(received, list(range(20)))
        for future in good:
            future.cancel()

    async def test_pending_commands_are_bounded(self):
        client, _ = await self.connect(role=HOST, max_pending=1)
        first = client.send(m.Remove(1))
        with self.assertRaisesRegex(mobmind.RefusedError, "busy"):
            await client.send(m.Remove(2))
        first.cancel()

    async def test_an_observer_cannot_command(self):
        client, _ = await self.connect()
        with self.assertRaisesRegex(RuntimeError, "HOST"):
            client.send(m.Remove(1))

    async def test_closing_sends_what_is_queued_and_then_goodbye(self):
        client, peer = await self.connect(role=HOST)
        sent = client.send(m.Remove(1))
        closing = asyncio.create_task(client.close())
        self.assertEqual(numbered(await peer.read()), [(1, m.Remove(1))])
        self.assertEqual(await peer.read(), m.Close(m.CloseReason.NORMAL))
        peer.cut()
        await closing
        for future in (sent, client.send(m.Remove(2))):
            with self.assertRaises(mobmind.UnansweredError):
                await future
