"""Puts three nodes and three brokers through one seeded fault after another, with short timers.

It fails if a command is lost or applied twice, if memory grows, or if the cluster ends unwell.
It needs NATS 2.10 or later, which NATS_SERVER can name.
"""

import argparse
import asyncio
import random
import socket
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from http import HTTPStatus
from pathlib import Path

from clients import FLOOR, Game, Metronome, Witness
from processes import ARENA, Broker, Node, Process, write_herd
from serving import until

from mobmind import messages as m
from mobmind._link import frame_of

SHORT_TIMERS = {
    "lease": 3,
    "forget-after": 3,
    "retry-after": 0.3,
    "create-timeout": 15,
    "drain-timeout": 15,
    "sync-interval": 0.05,
    "checkpoint-interval": 2,
    "heartbeat": 0.5,
    "heartbeat-timeout": 4,
    "host-grace": 25,
    "resume-window": 3,
    "resync-window": 5,
    "max-lag": 1,
}
FAULTS = ["kill", "drain", "freeze", "kill a broker", "freeze a broker", "nothing"]
TALLY, TALLY_HEALTH = 50, 1_000_000


class Soak:
    def __init__(self, stack: ExitStack, folder: Path, seed: int) -> None:
        self.dice = random.Random(seed)
        self.broker = Broker(stack, folder, 3)
        words: list[object] = [ARENA, write_herd(folder, "herd", 10_000), "--nats", self.broker.url]
        words += [f"--{flag}={value}" for flag, value in SHORT_TIMERS.items()]
        self.start_node = lambda name: Node(stack, folder, name, *words, "--node", name)
        self.nodes: list[Node] = []
        self.faults: Counter[str] = Counter()
        self.blows: list[asyncio.Future[m.CommandResult]] = []

    async def upset(self) -> None:
        """The last node is never restarted, so that its memory tells of the whole run."""
        fault = self.dice.choice(FAULTS)
        self.faults[fault] += 1
        victims = self.nodes if fault == "freeze" else self.nodes[:-1]
        victim = self.dice.choice([*self.broker.servers.values()] if "broker" in fault else victims)
        if fault.startswith("freeze"):
            victim.freeze()
        elif fault.startswith("kill"):
            victim.kill()
        elif fault == "drain":
            await victim.stop()
        await asyncio.sleep(self.dice.uniform(0.5, 6))
        if fault.startswith("freeze"):
            victim.thaw()
        elif fault != "nothing":
            victim.start()
        await self.recover(victim if "broker" in fault else None)

    def nodes_are_healthy(self) -> bool:
        wanted = {
            "broker_up": 1,
            "cluster_nodes": len(self.nodes),
            "cluster_waiting_worlds": 0,
            "unrecorded_worlds": 0,
            "failed_worlds_total": 0,
            "inexact_recoveries_total": 0,
        }
        for node in self.nodes:
            node.check_alive()
        return all(
            node.status("/readyz") == HTTPStatus.OK
            and all(node.metric(key) == wanted[key] for key in wanted)
            for node in self.nodes
        )

    def broker_is_whole(self) -> bool:
        return all(self.broker.stream(name) for name in ("KV_mobmind", "mobmind-recordings"))

    async def recover(self, restarted: Process | None = None) -> None:
        """A NATS server can hang as it catches up, and an operator would then restart it again."""
        await until(self.nodes_are_healthy)
        for _ in range(3):
            with suppress(TimeoutError):
                await asyncio.wait_for(until(self.broker_is_whole), 20)
                return
            assert restarted, "the broker is not whole"
            self.faults["restart a hung broker"] += 1
            restarted.kill()
            restarted.start()
        raise TimeoutError("the broker stays hung")

    def stall_a_client_of_each_node(self, stack: ExitStack) -> None:
        for node in self.nodes:
            stalled = stack.enter_context(socket.socket())
            stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            stalled.connect(("127.0.0.1", node.port))
            stalled.sendall(frame_of(m.Hello(version=1, world="herd")))

    async def play_an_instance(self, name: str) -> None:
        async with Witness(self.nodes, role=m.Role.HOST, lobby=True) as lobby:
            await lobby.create_world(name, "arena")
        async with Game(self.nodes, world=name) as game, Witness(self.nodes, world=name) as guest:
            await game.play()
            with ExitStack() as stalled:
                self.stall_a_client_of_each_node(stalled)
                await self.upset()
            tokens = await game.finish()
            await until(lambda: guest.is_synced and guest.epoch == game.epoch)
            await until(lambda: guest.tokens() == game.tokens() == tokens)
            assert not game.faults + guest.faults, game.faults + guest.faults
        async with Witness(self.nodes, role=m.Role.HOST, lobby=True) as lobby:
            await lobby.destroy_world(name)

    async def strike(self, host: Witness) -> None:
        while True:
            self.blows.append(host.send(m.Damage(TALLY, amount=1)))
            await asyncio.sleep(0.1)

    async def run(self, minutes: float) -> None:
        await self.broker.ready()
        self.nodes = [self.start_node(name) for name in "abc"]
        await self.recover()
        memory = []
        async with (
            Witness(self.nodes, role=m.Role.HOST) as host,
            Metronome(self.nodes, world="herd") as herd,
        ):
            await host.send(m.Spawn(id=TALLY, archetype="token", at=FLOOR))
            await until(lambda: host.durable > 0)
            striking = asyncio.create_task(self.strike(host))
            deadline = time.monotonic() + 60 * minutes
            while time.monotonic() < deadline:
                await self.play_an_instance(f"dungeon-{len(memory)}")
                memory.append(self.nodes[-1].resident_mib())
            striking.cancel()
            last = (await asyncio.gather(*self.blows))[-1]
            await until(lambda: host.durable >= last.sequence and host.is_synced)
            assert host.replica.entities[TALLY].health == TALLY_HEALTH - len(self.blows)
            assert not host.faults + herd.faults, host.faults + herd.faults

        await self.recover()
        half = len(memory) // 2
        early, late = max(memory[:half]), max(memory[half:])
        print(f"{len(memory)} instances, {len(self.blows)} blows, faults {dict(self.faults)}")
        print(f"epochs: {len(host.epochs)} of the arena and {len(herd.epochs)} of the herd")
        print(f"the lasting node's peak: {early:.0f} MiB in one half, {late:.0f} in the second")
        assert late < 1.25 * early, "its memory grows"
        records = len([*"abc", "arena", "herd"])
        await until(lambda: self.broker.bucket_state().get("messages") == records)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="mobmind-soak-"))
    print(f"The logs are in {folder}", flush=True)
    with ExitStack() as stack:
        asyncio.run(Soak(stack, folder, arguments.seed).run(arguments.minutes))


if __name__ == "__main__":
    main()
