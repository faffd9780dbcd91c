"""The ledger of outcomes. $KILLS says how often a server is killed, and $SEED chooses when."""

import asyncio
import os
import random
import unittest
from collections import Counter

from backend_rig import BackendRig, at
from hunting import FAR_AWAY, HERO, KNIGHT, POISONER, Hunt
from rig import edit, epoch_of, lines_of, play
from serving import until

import mobmind as m

KILLS = int(os.environ.get("KILLS", "4"))
SEED = int(os.environ.get("SEED", "1"))


def slay(*rats: int) -> list[m.CommandBody]:
    spawns = [m.Spawn(rat, "rat", FAR_AWAY, label=f"rat {rat}") for rat in rats]
    return [*spawns, *(m.Damage(rat, HERO, 50) for rat in rats)]


class Kills(BackendRig):
    async def test_what_the_backend_stored_is_the_replays_deaths_each_once(self) -> None:
        dice = random.Random(SEED)
        flags = "--outcomes", "--checkpoint-interval", 1, "--keep-checkpoints", 100_000
        await self.serve(*flags)
        host = await self.connect(host="zone")
        hunt = Hunt(host, await self.connect(lobby=True))
        for number in range(KILLS + KILLS // 4):
            await hunt.store_more()
            await asyncio.sleep(dice.uniform(0, 1.2))
            epoch = epoch_of(host)
            await (self.stop() if number % 5 == 4 else self.kill())
            await self.serve(*flags)
            await self.rejoined(host, epoch)
        await hunt.finish()
        await self.stop()

        replayed = [
            (line["tick"], line["mob"], line["killer"], [c["source"] for c in line["contributors"]])
            for line in lines_of(self.replay().stdout, "died")
        ]
        stored = [
            (each.tick, each.entity, each.killer, [c.source for c in each.contributors])
            for each in sorted(hunt.stored.values(), key=lambda outcome: outcome.number)
        ]
        self.assertEqual(stored, replayed)
        self.assertEqual(hunt.deaths(), Counter(hunt.labels))
        self.assertEqual(set(hunt.killers()), {KNIGHT, HERO, POISONER})
        print(f"seed {SEED}: {KILLS} kills, {len(stored)} deaths, {hunt.repeats} read twice")


class Ledger(BackendRig):
    async def read(self, count: int) -> list[m.Outcome]:
        await until(lambda: self.metric("waiting_outcomes") >= count)
        return list((await self.lobby.read_outcomes()).outcomes)

    async def restart(self, *flags: object) -> None:
        await self.kill()
        await until(lambda: not self.lobby.is_connected)
        await self.serve("--stepped", "--outcomes", *flags)
        await self.lobby.wait_synced()

    async def test_an_outcome_says_all_that_loot_needs(self) -> None:
        host = await self.start("--outcomes")
        dead_on_arrival = m.SetPlayer(POISONER, at(30, 1), health=0, max_health=9)
        await play(host, 1, m.SetPlayer(HERO, at(30, 2), health=5), dead_on_arrival)
        await play(host, 1, *slay(7), m.Damage(HERO, KNIGHT, 5))
        rat, hero = await self.read(2)
        self.assertEqual(
            (rat.number, rat.kind, rat.world, rat.tick, rat.entity, rat.archetype, rat.label),
            (1, m.OutcomeKind.DIED, "hunt", 2, 7, "rat", "rat 7"),
        )
        self.assertEqual((rat.killer, rat.contributors), (HERO, (m.Contribution(HERO, 20),)))
        self.assertEqual(
            (hero.kind, hero.entity, hero.killer, hero.at),
            (m.OutcomeKind.PLAYER_DIED, HERO, KNIGHT, at(30, 2)),
        )

    async def test_signals_of_rules_and_hosts_outlast_a_crash(self) -> None:
        rule = 'rules = [{ on = "death", then = [{ do = "signal", signal = "squeak" }] }]\n'
        edit(self.world, "[archetypes.rat]\n", "[archetypes.rat]\n" + rule)
        await play(await self.start("--outcomes"), 2, m.SendSignal("dawn"), *slay(7))
        before = await self.read(3)
        self.assertEqual(
            [(o.signal, o.entity, o.label) for o in before if o.kind == m.OutcomeKind.SIGNAL],
            [("dawn", 0, ""), ("squeak", 7, "rat 7")],
        )
        await self.restart()
        self.assertEqual(await self.read(3), before)

    async def test_nothing_is_released_before_it_is_durable(self) -> None:
        await self.serve("--stepped", "--outcomes", "--sync-interval", 60)
        self.lobby, host = await self.connect(lobby=True), await self.connect()
        # The recording has caught up with the new host by the time that it is read back.
        await until(lambda: self.metric("journal_bytes_total") > 0)
        await play(host, 1, *slay(7))
        self.assertEqual(self.metric("outcomes_total"), 1)
        self.assertEqual((await self.lobby.read_outcomes(wait=0.1)).outcomes, ())

    async def test_a_destroyed_world_keeps_its_outcomes_across_a_crash(self) -> None:
        await self.start("--outcomes")
        ids = []
        for _ in range(2):
            await self.lobby.create_world("crypt", "hunt", stepped=True)
            host = await self.connect(world="crypt")
            await play(host, 1, *slay(7))
            await self.lobby.destroy_world("crypt")
            await until(lambda host=host: host.error)  # type: ignore[misc]
            await self.restart()
            self.assertTrue(self.worlds()["crypt"]["ending"])
            again = self.lobby.create_world("crypt", "hunt")
            await self.refused(m.Refusal.NOT_READY, "until its outcomes are acknowledged", again)
            with self.assertRaisesRegex(m.ClosedByServerError, "destroyed"):
                await self.connect(world="crypt")
            (outcome,) = await self.read(1)
            ids.append(outcome.id)
            await self.lobby.acknowledge_outcomes([*ids, "no such id"])
            await until(lambda: "crypt" not in self.worlds())
            await until(lambda: not (self.data / "recordings" / "crypt").exists())
        self.assertNotEqual(*ids)

    async def test_a_world_without_outcomes_frees_its_name_at_once(self) -> None:
        await self.start("--outcomes")
        await self.lobby.create_world("crypt", "hunt")
        await self.lobby.destroy_world("crypt")
        self.assertEqual(list(self.worlds()), ["hunt"])
        await self.lobby.create_world("crypt", "hunt")

    async def test_a_full_ledger_says_how_many_it_lost(self) -> None:
        host = await self.start("--outcomes", "--max-outcomes", 2)
        await play(host, 1, *slay(5, 6, 7, 8, 9))
        await self.logged("OUTCOMES ARE BEING LOST")
        await self.read(2)
        await self.restart("--max-outcomes", 2)
        kept = await self.read(2)
        self.assertEqual([outcome.entity for outcome in kept], [5, 6])
        await self.lobby.acknowledge_outcomes(outcome.id for outcome in kept)
        (lost,) = await self.read(1)
        self.assertEqual((lost.kind, lost.count), (m.OutcomeKind.LOST, 3))

    async def test_an_acknowledgement_outlasts_a_restart(self) -> None:
        await play(await self.start("--outcomes"), 1, *slay(5, 6))
        first, second = await self.read(2)
        await self.lobby.acknowledge_outcomes([first.id])
        await self.stop()
        await self.restart()
        self.assertEqual(await self.read(1), [second])

    async def test_bad_reads_say_why(self) -> None:
        await self.start()
        await self.refused(m.Refusal.UNSUPPORTED, "--outcomes", self.lobby.read_outcomes())
        await self.restart()
        await self.refused(m.Refusal.BAD_VALUE, "most", self.lobby.read_outcomes(most=0))
        await self.refused(m.Refusal.BAD_VALUE, "wait", self.lobby.read_outcomes(wait=61))
        observer = await self.connect(role=m.Role.OBSERVER)
        await self.refused(m.Refusal.FORBIDDEN, "only a host", observer.read_outcomes())


if __name__ == "__main__":
    unittest.main()
