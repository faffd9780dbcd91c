"""These transcripts show how commands and requests are numbered, answered and sent again, in every
library.
"""

import asyncio
from dataclasses import replace

from mobmind import messages as m
from stage import BIG, WORLD, Transcript, for_each_library


def applied(*sequences: int, durable: int = 0) -> m.Results:
    return m.Results([m.CommandResult(sequence, tick=11) for sequence in sequences], durable)


class Commands(Transcript):
    async def test_commands_and_requests_keep_their_order_and_get_their_own_answers(self) -> None:
        puppet, peer = await self.connect({"last_sequence": 40})
        puppet.do("remove 1", "step 9", "remove 2")
        self.assertEqual(await peer.commands(1), [(41, 1)])
        step = await peer.read()
        self.assertEqual((step.body, await peer.commands(1)), (m.Step(9), [(42, 2)]))
        results = [m.CommandResult(42, m.Refusal.UNKNOWN_ID, "no 2"), m.CommandResult(41, id=BIG)]
        peer.send(m.Results(results), m.Reply(step.id))
        fates = [await puppet.next(label) for label in "192"]
        self.assertEqual(fates, [f"ok 0 {BIG}", "ok", "refused UNKNOWN_ID no 2"])

    async def test_only_commands_without_a_result_are_sent_again(self) -> None:
        puppet, peer = await self.connect()
        puppet.do("remove 1", "remove 2", "step 9")
        await peer.commands(2)
        await peer.read()
        peer.send(applied(1))
        peer.cut()
        self.assertEqual(await puppet.next("9"), "lost")
        puppet.do("remove 3")
        peer = await self.server.accept()
        peer.welcome(resumed=True, host_known=True, last_sequence=2)
        self.assertEqual(await peer.commands(2), [(2, 2), (3, 3)])
        peer.send(applied(1, 2, 3))
        self.assertEqual([await puppet.next(label) for label in "123"], ["ok 11 0"] * 3)

    async def test_a_world_that_has_forgotten_the_host_gets_nothing_twice(self) -> None:
        puppet, peer = await self.connect()
        puppet.do("remove 1")
        await peer.commands(1)
        peer.cut()
        peer = await self.server.accept()
        puppet.do("remove 2")
        peer.welcome(host_known=False)
        self.assertEqual((await puppet.next("1"), await peer.commands(1)), ("lost", [(2, 2)]))

    async def test_only_a_new_epoch_gets_what_was_applied_but_not_durable(self) -> None:
        puppet, peer = await self.connect({"journalled": True})
        puppet.do("remove 1", "remove 2", "remove 3", "remove 4")
        await peer.commands(4)
        peer.send(applied(1, 2, 3, durable=1))
        for epoch, last, again in ((7, 3, [(4, 4)]), (8, 2, [(3, 3), (4, 4)])):
            peer.cut()
            peer = await self.server.accept()
            world = replace(WORLD, epoch=epoch)
            peer.welcome(world=world, journalled=True, host_known=True, last_sequence=last)
            self.assertEqual(await peer.commands(len(again)), again)

    async def test_commands_are_split_to_fit_and_one_that_cannot_is_refused_alone(self) -> None:
        puppet, peer = await self.connect({"max_frame_bytes": 400})
        removals = [f"remove {number}" for number in range(1, 51)]
        puppet.do(*removals[:25], "huge 99", *removals[25:])
        self.assertEqual([each[1] for each in await peer.commands(50)], list(range(1, 51)))
        self.assertLessEqual(peer.largest_frame, 400)
        self.assertRegex(await puppet.next("99"), "^refused LIMIT")

    async def test_a_bad_value_is_refused_alone_and_by_the_name_of_its_field(self) -> None:
        self.only_for("typescript", "python")
        puppet, peer = await self.connect()
        puppet.do("remove -1", "remove 2")
        self.assertRegex(await puppet.next("-1"), "^refused BAD_VALUE .*Remove.id")
        self.assertEqual((await peer.commands(1))[0][1], 2)

    async def test_unanswered_commands_are_bounded(self) -> None:
        self.only_for("cpp", "csharp", "python", "godot")
        puppet, _ = await self.connect(max_pending=1)
        puppet.do("remove 1", "remove 2")
        self.assertRegex(await puppet.next("2"), "^refused BUSY")

    async def test_an_observers_command_is_not_sent(self) -> None:
        self.only_for("typescript", "csharp", "python", "godot")
        puppet, peer = await self.connect(role="observer")
        puppet.do("remove 1", "step 9")
        self.assertRegex(await puppet.next("1"), "(?i)^refused .*host")
        self.assertIsInstance(await peer.read(), m.Request)

    async def test_closing_sends_what_is_queued_and_then_goodbye(self) -> None:
        puppet, peer = await self.connect()
        puppet.do("close 1")
        self.assertEqual(await peer.commands(1), [(1, 1)])
        self.assertEqual(await peer.read(), m.Close(m.CloseReason.NORMAL))
        peer.cut()
        self.assertEqual(await puppet.next("1"), "lost")
        puppet.do("remove 2")
        self.assertEqual(await puppet.next("2"), "lost")

    async def test_disposing_of_a_client_says_goodbye(self) -> None:
        puppet, peer = await self.connect()
        ending = asyncio.create_task(puppet.finish())
        self.assertEqual(await peer.read(), m.Close(m.CloseReason.NORMAL))
        peer.cut()
        self.assertEqual(await ending, 0)


for_each_library(globals(), Commands)
