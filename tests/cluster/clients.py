"""Clients that check what they are sent, and a host whose every command can be counted."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from processes import Node
from serving import until

import mobmind
from mobmind import Vec3
from mobmind import messages as m

PLAYER = 100
IN_SIGHT, BEHIND_THE_WALL = Vec3(6.5, 0, 2.5), Vec3(20.5, 0, 2.5)
FLOOR = Vec3(15.5, 0, 3.5)


class Witness(mobmind.Client):
    """Notes every breach of the order of epochs, of ticks and of each mob's target events."""

    def __init__(self, nodes: Sequence[Node], **options: Any) -> None:
        super().__init__([node.address for node in nodes], wait_for_server=120, **options)
        self.faults: list[str] = []
        self.errors: list[str] = []
        self.epochs: list[int] = []
        self.last_ticks: dict[int, int] = {}
        self.targets_lost: dict[int, int] = {}
        self.durable = 0
        # For each entity: its target, and whether target_found is due.
        self._aims: dict[int, tuple[int, bool]] = {}
        self._needs_reset = False
        self.on_connected(self._note_welcome)
        self.on_error(lambda error: self.errors.append(str(error)))

    @property
    def epoch(self) -> int:
        return self.epochs[-1]

    def tokens(self) -> list[int]:
        return sorted(int(mob.health) for mob in self.replica.mobs() if mob.archetype == "token")

    async def sees_a_whole_hunt(self) -> None:
        before = dict(self.targets_lost)
        await until(lambda: self.targets_lost.get(self.epoch, 0) > before.get(self.epoch, 0) + 2)

    def _note_welcome(self, welcome: m.Welcome) -> None:
        if welcome.world is None:
            return
        if self.epochs and welcome.world.epoch < self.epoch:
            self.faults.append(f"epoch {welcome.world.epoch} came after {self.epoch}")
        if welcome.world.epoch not in self.epochs[-1:]:
            self.epochs.append(welcome.world.epoch)
            if welcome.resumed:
                self.faults.append("a stream was resumed in another epoch")
        self._needs_reset = not welcome.resumed
        self.durable = welcome.durable

    def _take(self, server: str, body: m.ServerBody) -> None:
        if isinstance(body, m.Results):
            self.durable = body.durable
        if isinstance(body, m.Snapshot) and body.reset:
            self._aims.clear()
            self._needs_reset = False
        if isinstance(body, m.Batch | m.Snapshot):
            if self._needs_reset or (isinstance(body, m.Batch) and body.tick != self.tick + 1):
                self.faults.append(f"tick {body.tick} does not follow on")
            self.last_ticks[self.epoch] = body.tick
            for event in body.events:
                if event.entity and not self._follows_on(event.entity, event.body):
                    self.faults.append(f"tick {body.tick}: {event} is out of place")
        super()._take(server, body)

    def _follows_on(self, entity: int, body: object) -> bool:
        before = self._aims.get(entity)
        match body:
            case m.Entered() | m.Spawned() | m.PlayerJoined():
                self._aims[entity] = (getattr(body, "target", 0), False)
                return before is None
            case m.TargetChanged():
                self._aims[entity] = (body.target, body.previous == 0)
                return before == (body.previous, False)
            case m.TargetFound():
                self._aims[entity] = (body.target, False)
                return before == (body.target, True)
            case m.TargetLost():
                self._aims[entity] = (0, False)
                self.targets_lost[self.epoch] = self.targets_lost.get(self.epoch, 0) + 1
                return before == (body.target, False)
            case m.Despawned() | m.PlayerLeft():
                return self._aims.pop(entity, None) == (0, False)
        return before is not None


class Metronome(Witness):
    """Takes empty batches, and notes the longest wait for one."""

    def __init__(self, nodes: Sequence[Node], **options: Any) -> None:
        super().__init__(nodes, subscription=mobmind.subscriptions.nothing(), **options)
        self.longest_gap = 0.0
        self.highest_overload = 0
        self._last_batch: float | None = None

    def _take(self, server: str, body: m.ServerBody) -> None:
        if isinstance(body, m.Batch):
            now = time.monotonic()
            self.longest_gap = max(self.longest_gap, now - (self._last_batch or now))
            self.highest_overload = max(self.highest_overload, body.overload)
            self._last_batch = now
        super()._take(server, body)


class Game(Witness):
    """Spawns tokens numbered from 1, and takes a player in and out of the hunters' sight."""

    def __init__(self, nodes: Sequence[Node], **options: Any) -> None:
        super().__init__(nodes, role=m.Role.HOST, **options)
        self.spawns: list[asyncio.Future[m.CommandResult]] = []
        self._playing: asyncio.Task[None] | None = None

    async def play(self) -> None:
        """Returns once a recovered world would know this host."""
        self._playing = asyncio.create_task(self._play())
        await until(lambda: self.durable > 0)

    async def store_more(self) -> None:
        """Until a command that is sent from now on has become durable."""
        mark = (await self.send(m.Recalculate(1))).sequence
        await until(lambda: self.durable >= mark)

    async def finish(self) -> list[int]:
        """Returns the tokens that there should be."""
        assert self._playing
        self._playing.cancel()
        await asyncio.gather(*self.spawns)
        await self.store_more()
        return list(range(1, len(self.spawns) + 1))

    async def _play(self) -> None:
        while True:
            serial = len(self.spawns) + 1
            self.spawns.append(self.send(m.Spawn(archetype="token", at=FLOOR, health=serial)))
            self.send(m.SetPlayer(PLAYER, IN_SIGHT if serial % 12 < 6 else BEHIND_THE_WALL))
            await asyncio.sleep(0.05)
