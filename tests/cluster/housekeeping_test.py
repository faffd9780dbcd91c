"""Forgetting destroyed worlds and gone nodes, which must never get in the way of a failover."""

from case import SHORT_LEASE, ClusterCase
from clients import Witness
from processes import Node
from serving import until

from mobmind import messages as m

FORGETFUL = (*SHORT_LEASE, "--forget-after", "1")
NO_PURGES = """
no_auth_user: game
authorization { users: [{
  user: game, password: game
  permissions: { publish: { deny: "$JS.API.STREAM.PURGE.KV_mobmind" } }
}] }
"""


class HousekeepingTest(ClusterCase):
    async def leave_old_records(self, broker_settings: str = "") -> list[Node]:
        """Returns two running nodes. A third has left, and a world has been destroyed."""
        await self.start_broker(1, broker_settings)
        nodes = await self.start_nodes("abc", *FORGETFUL)
        lobby = await self.join(Witness(nodes[:2], role=m.Role.HOST, lobby=True))
        await lobby.create_world("dungeon", "arena")
        await lobby.destroy_world("dungeon")
        self.assertEqual(await nodes.pop().stop(), 0)
        return nodes

    async def check_failover(self, nodes: list[Node]) -> Node:
        owner = await self.runner_of("arena", nodes)
        owner.kill()
        return await self.runner_of("arena", [node for node in nodes if node is not owner])

    def records(self) -> int:
        return int(self.broker.bucket_state()["messages"])

    async def test_old_records_are_purged_and_their_names_can_be_used_again(self) -> None:
        nodes = await self.leave_old_records()
        await until(lambda: self.records() == len(["a", "b", "arena"]))
        heir = await self.check_failover(nodes)

        await self.start_node("c", *FORGETFUL)
        lobby = await self.join(Witness([heir], role=m.Role.HOST, lobby=True))
        await lobby.create_world("dungeon", "arena")
        self.assertEqual(len((await lobby.list_worlds()).worlds), 2)
        self.assertNotIn("old records stay", heir.said())

    async def test_a_purge_that_the_broker_refuses_is_no_outage(self) -> None:
        nodes = await self.leave_old_records(NO_PURGES)
        await until(lambda: all("old records stay" in node.said() for node in nodes))
        heir = await self.check_failover(nodes)
        self.assertEqual((heir.metric("broker_up"), self.records()), (1, 5))

    async def test_a_server_that_restarts_after_a_sweep_still_has_every_live_record(self) -> None:
        await self.start_broker(3)
        node = await self.start_node("a", *FORGETFUL)
        lobby = await self.join(Witness([node], role=m.Role.HOST, lobby=True))
        await lobby.create_world("dungeon", "arena")
        await lobby.destroy_world("dungeon")
        # The wait for a sweep is counted in the node's renewals.
        first = (await until(self.broker.bucket_state))["last_seq"]
        await until(lambda: self.broker.bucket_state().get("last_seq", 0) > first + 16)
        is_old = "older than NATS 2.10" in node.said()
        kept = len(["a", "arena", "dungeon"] if is_old else ["a", "arena"])
        await until(lambda: self.broker.bucket_state().get("messages") == kept)

        leader = (await until(lambda: self.broker.stream("KV_mobmind")))["leader"]
        follower = next(server for name, server in self.broker.servers.items() if name != leader)
        follower.kill()
        follower.start()
        await until(lambda: len(self.broker.copies("KV_mobmind")) == len(self.broker.servers))
        await until(lambda: self.broker.bucket_state().get("last_seq", 0) > first + 24)
        await until(lambda: self.broker.copies("KV_mobmind") == [kept] * 3)
