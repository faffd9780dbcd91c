"""Kills a server at random moments while a host fights, and checks all that survives.

$KILLS says how often and $SEED chooses the moments. With $MOST_LOSS, no kill may lose more than
that many seconds, which only a machine with time to spare can promise.
"""

import asyncio
import os
import random
import re
import unittest
from collections import defaultdict

from rig import BOSS, DUMMY, HERO, Rig, epoch_of, lines_of, wounds_of
from serving import until

import mobmind as m

KILLS = int(os.environ.get("KILLS", "5"))
SEED = int(os.environ.get("SEED", "1"))
MOST_LOSS = float(os.environ.get("MOST_LOSS", "inf"))
TICK_RATE = 20
# Frequent checkpoints let some kills land in the middle of one.
FLAGS = ["--checkpoint-interval", 0.3, "--keep-checkpoints", 100_000, "--hash-ticks", 7]


def kind_of(event: m.Event) -> str:
    return re.sub(r"(?<=.)([A-Z])", r"_\1", type(event.body).__name__).lower()


class KillsTest(Rig):
    async def fight(self, host: m.Client, hits: list[asyncio.Future[m.CommandResult]]) -> None:
        dice = random.Random(SEED)
        while True:
            at = m.Vec3(dice.uniform(1.5, 11), 0, dice.uniform(1.5, 6.5))
            hits.append(host.send(m.Damage(DUMMY, amount=1)))
            host.send(m.SetPlayer(HERO, at))
            host.send(m.Heal(BOSS, amount=1) if dice.random() < 0.6 else m.Damage(BOSS, HERO, 1))
            await asyncio.sleep(0.02)

    async def test_every_kill_is_recovered(self) -> None:
        dice = random.Random(SEED)
        await self.serve(*FLAGS)
        host = await self.connect(host="zone")
        await self.wait_recorded((await host.send(m.SetPlayer(HERO, m.Vec3(5, 0, 3)))).tick)
        seen: dict[int, list[str]] = {}
        host.on_tick(lambda batch: seen.update({batch.tick: list(map(kind_of, batch.events))}))
        hits: list[asyncio.Future[m.CommandResult]] = []
        fighting = asyncio.create_task(self.fight(host, hits))

        losses = []
        for _ in range(KILLS):
            await asyncio.sleep(dice.uniform(0, 1.5))
            await self.kill()
            await until(lambda: not host.is_connected)
            tick, epoch = host.tick, epoch_of(host)
            if dice.random() < 0.25:
                # One more, while it loads or recovers. No client can reach this one.
                port, self.port = self.port, 0
                await self.launch("serve", self.world, "--data", self.data, *FLAGS)
                await asyncio.sleep(dice.uniform(0, 0.1))
                await self.kill()
                self.port = port
            await self.serve(*FLAGS)
            recovered = int((await self.logged(r"at tick (\d+), exactly"))[1])
            losses.append(max(0, tick - recovered) / TICK_RATE)
            self.assertTrue((await self.rejoined(host, epoch)).host_known)
            # What was lost has been run again, out of the host's sight.
            for lost in range(recovered + 1, tick + 1):
                seen.pop(lost, None)

        fighting.cancel()
        await asyncio.gather(*hits)
        await host.send(m.Recalculate(BOSS))
        self.assertEqual(wounds_of(host), len(hits))
        await self.stop()

        replayed = defaultdict(list)
        lines = lines_of(self.replay().stdout)
        for line in lines:
            replayed[line["tick"]].append(line["event"])
        self.assertEqual({tick: replayed[tick] for tick in seen}, seen)
        wounds = [line for line in lines if line["event"] == "damaged" and line["target"] == DUMMY]
        self.assertEqual(len(wounds), len(hits))
        print(
            f"seed {SEED}: {KILLS} kills, {len(hits)} hits each applied once, {len(seen)} ticks "
            f"compared; lost {sum(losses) / KILLS:.2f} s on average and {max(losses):.2f} s at most"
        )
        self.assertLessEqual(max(losses), MOST_LOSS)


if __name__ == "__main__":
    unittest.main()
