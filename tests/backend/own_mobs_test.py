"""Scaled instances, pets, skills aimed at a point, and what players' clients learn of them."""

import asyncio
import unittest
from typing import TypeVar

from backend_rig import BackendRig, at
from rig import edit, play

import mobmind as m

ANN, BOB, WOLF, PET, RAT = 100, 101, 7, 8, 9
NEST = """
[[spawners]]
archetype = "rat"
at = [30, 0, 2]
respawn = 1
multiply.health = 5
"""
Body = TypeVar("Body")


class Listener:
    """This keeps every event of a client, from its first snapshot on."""

    def __init__(self, client: m.Client) -> None:
        self.client = client
        self._bodies: list[object] = []
        client.replica.on_event(lambda event: self._bodies.append(event.body))

    def heard(self, kind: type[Body]) -> list[Body]:
        return [body for body in self._bodies if isinstance(body, kind)]


class OwnMobs(BackendRig):
    async def listen(
        self, player: int, radius: float = 50, role: m.Role = m.Role.OBSERVER
    ) -> Listener:
        following = m.subscriptions.follow(player, radius)
        listener = Listener(m.Client(f"127.0.0.1:{self.port}", role=role, subscription=following))
        await self.enterAsyncContext(listener.client)
        return listener

    async def test_factors_multiply_and_outlast_a_respawn_a_reload_and_a_restart(self) -> None:
        self.world.write_text("multiply.health = 2\n" + self.world.read_text() + NEST)
        await self.start()
        bad = self.lobby.create_world("crypt", "hunt", multiply=m.Multipliers(speed=-1))
        await self.refused(m.Refusal.BAD_VALUE, r"create_world.multiply.speed", bad)
        thrice = m.Multipliers(health=3)
        await self.lobby.create_world("crypt", "hunt", stepped=True, multiply=thrice)

        async def respawned_health() -> float:
            host = await self.connect(world="crypt")
            rats = (mob.id for mob in host.replica.mobs() if mob.archetype == "rat")
            await play(host, 30, m.Kill(*rats))
            (rat,) = (mob for mob in host.replica.mobs() if mob.archetype == "rat")
            return rat.max_health

        self.assertEqual(await respawned_health(), 20 * 2 * 3 * 5)
        edit(self.world, "health = 20\n", "health = 10\n")
        await self.lobby.reload()
        self.assertEqual(await respawned_health(), 10 * 2 * 3 * 5)
        await self.stop()
        await self.serve("--stepped")
        self.assertEqual(await respawned_health(), 10 * 2 * 3 * 5)

    async def test_a_reload_keeps_a_mobs_own_maximum(self) -> None:
        host = await self.start()
        await play(host, 1, m.Spawn(RAT, "rat", at(30, 5)), m.SetHealth(RAT, 400, 500))
        edit(self.world, "health = 20\n", "health = 200\n")
        await self.lobby.reload()
        await play(host, 2, m.Spawn(10, "rat", at(32, 5)))
        rats = [host.replica.entities[rat] for rat in (RAT, 10)]
        self.assertEqual([(r.health, r.max_health) for r in rats], [(400, 500), (200, 200)])

    async def test_a_pet_joins_its_owners_attack_and_kills_in_its_name(self) -> None:
        host = await self.start("--outcomes")
        pet = m.Spawn(PET, "hound", at(30, 2), owner=ANN)
        await play(host, 40, m.SetPlayer(ANN, at(30, 1)), pet, m.Spawn(RAT, "rat", at(35, 5)))
        self.assertEqual(host.replica.entities[PET].target, 0)
        await play(host, 100, m.Damage(RAT, ANN, 1))
        (death,) = (await self.lobby.read_outcomes(wait=60)).outcomes
        self.assertEqual((death.killer, death.contributors), (ANN, (m.Contribution(ANN, 20),)))

    async def test_the_poison_of_a_dismissed_pet_still_kills_for_its_owner(self) -> None:
        host = await self.start("--outcomes")
        pet, rat = m.Spawn(PET, "hound", at(30, 2), owner=ANN), m.Spawn(RAT, "rat", at(35, 5))
        await play(
            host, 1, m.SetPlayer(ANN, at(30, 1)), pet, rat, m.ApplyEffect(RAT, PET, "poison")
        )
        await play(host, 1, m.Remove(PET))
        await host.close()
        await self.stop()
        await play(await self.start("--outcomes"), 60)
        (death,) = (await self.lobby.read_outcomes(wait=60)).outcomes
        self.assertEqual((death.killer, death.contributors), (ANN, (m.Contribution(ANN, 20),)))

    async def test_a_spawners_mobs_and_their_summons_are_private(self) -> None:
        host = await self.start()
        den = m.SetSpawner("den", archetype="wolf", at=at(30, 5), label="quest", visible_to=[ANN])
        await play(host, 2, den)
        (wolf,) = (mob for mob in host.replica.mobs() if mob.archetype == "wolf")
        await play(host, 1, m.Spawn(RAT, "rat", at(30, 2), owner=wolf.id))
        self.assertEqual((wolf.label, list(wolf.visible_to)), ("quest", [ANN]))
        self.assertEqual(list(host.replica.entities[RAT].visible_to), [ANN])

    async def test_under_host_combat_landed_names_the_victims_and_hurts_nobody(self) -> None:
        self.world.write_text('combat = "host"\n' + self.world.read_text())
        told = Listener(host := await self.start())
        rats = [m.Spawn(10 + n, "rat", at(30 + 1.5 * n, 5)) for n in range(3)]
        await play(
            host, 25, m.SetPlayer(ANN, at(25, 5)), *rats, m.UseSkill(ANN, "fire", 0, at(30, 5))
        )
        self.assertEqual([landed.victims for landed in told.heard(m.Landed)], [(10, 11)])
        self.assertEqual(told.heard(m.Damaged), [])

    async def test_skills_give_away_neither_a_hidden_player_nor_a_private_mob(self) -> None:
        host = await self.start()
        wolf = m.Spawn(WOLF, "wolf", at(10, 9), visible_to=[ANN])
        secret = at(31.25, 1)
        await play(
            host, 1, m.SetPlayer(ANN, secret, hidden=True), m.SetPlayer(BOB, at(30, 8)), wolf
        )
        ann, bob = await self.listen(ANN), await self.listen(BOB)
        await play(
            host,
            25,
            m.UseSkill(ANN, "dart", 0, at(0, 1)),
            m.UseSkill(WOLF, "fire", 0, at(14, 9)),
            m.Spawn(RAT, "rat", at(35, 1)),
            m.UseSkill(RAT, "venom", ANN),
        )
        await play(host, 1, m.Remove(WOLF))
        late = await self.listen(BOB)
        await asyncio.gather(*(each.client.wait_for_tick(host.tick) for each in (ann, bob)))
        for kind in (m.Projectile, m.Zone, m.Attack, m.Landed):
            self.assertTrue(ann.heard(kind), kind)
            self.assertEqual(bob.heard(kind) + late.heard(kind), [])

    async def test_a_player_who_comes_upon_a_windup_is_warned(self) -> None:
        host = await self.start()
        far = at(300, 5)
        await play(host, 1, m.SetPlayer(ANN, far), m.Spawn(RAT, "rat", at(30, 5)))
        ann, zone = await self.listen(ANN, 5), await self.listen(ANN, 5, m.Role.HOST)
        await play(host, 5, m.UseSkill(RAT, "fire", 0, at(33, 5)), m.SetLight(0))
        await play(host, 1, m.SetPlayer(ANN, at(33, 5)))
        await play(host, 1, m.SetPlayer(ANN, far))
        await play(host, 20)
        await play(host, 1, m.SetPlayer(ANN, at(33, 5)))
        await asyncio.gather(*(each.client.wait_for_tick(host.tick) for each in (ann, zone)))
        self.assertEqual([(a.at, a.windup) for a in ann.heard(m.Attack)], [(at(33, 5), 0.75)])
        self.assertEqual([light.ambient for light in ann.heard(m.Light)], [0])
        self.assertEqual(zone.heard(m.Attack), [])


if __name__ == "__main__":
    unittest.main()
