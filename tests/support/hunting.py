"""A backend that has rats killed in hunt.toml, and keeps the outcomes as a game would."""

import asyncio
import itertools
from collections import Counter
from contextlib import suppress
from pathlib import Path

from serving import until

import mobmind as m

HUNT = Path(__file__).with_name("hunt.toml")
KNIGHT, HERO, POISONER = 1, 100, 101
BY_THE_KNIGHT, FAR_AWAY = m.Vec3(4.5, 0, 2.5), m.Vec3(35.5, 0, 8.5)


class Hunt:
    """Every rat has its own label, and is sure to die."""

    def __init__(self, host: m.Client, lobby: m.Client) -> None:
        self.stored: dict[str, m.Outcome] = {}
        self.repeats = 0
        self.labels: list[str] = []
        self._host, self._lobby = host, lobby
        self._hunting = asyncio.create_task(self._hunt())
        self._collecting = asyncio.create_task(self._collect())

    async def store_more(self) -> None:
        before = len(self.stored)
        await until(lambda: self._collecting.done() or len(self.stored) > before)

    async def finish(self) -> None:
        self._hunting.cancel()
        await until(lambda: self._collecting.done() or set(self.labels) <= set(self.deaths()))
        self._collecting.cancel()
        with suppress(asyncio.CancelledError):
            await self._collecting

    def deaths(self) -> Counter[str]:
        return Counter(outcome.label for outcome in self.stored.values())

    def killers(self) -> Counter[int]:
        return Counter(outcome.killer for outcome in self.stored.values())

    async def _hunt(self) -> None:
        send = self._host.send
        for rat in itertools.count(1000):
            self.labels.append(f"rat {rat}")
            at = BY_THE_KNIGHT if rat % 6 == 0 else FAR_AWAY
            send(m.Spawn(rat, "rat", at, label=self.labels[-1]))
            if rat % 2 == 1:
                send(m.Damage(rat, POISONER, 5))
                send(m.Damage(rat, HERO, 50))
            elif at == FAR_AWAY:
                send(m.ApplyEffect(rat, POISONER, "poison"))
            await asyncio.sleep(0.05)
            await self._host.wait_synced()

    async def _collect(self) -> None:
        while True:
            with suppress(m.UnansweredError):
                outcomes = (await self._lobby.read_outcomes(wait=0.5)).outcomes
                for outcome in outcomes:
                    self.repeats += outcome.id in self.stored
                    assert self.stored.setdefault(outcome.id, outcome) == outcome
                await self._lobby.acknowledge_outcomes(outcome.id for outcome in outcomes)
