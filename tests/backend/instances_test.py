"""Many instances from one connection, their expiry, and mobs that move between them."""

import asyncio
import unittest
from types import NoneType

from backend_rig import SECRET, BackendRig, at
from hunting import FAR_AWAY, HERO
from rig import play, run
from serving import until

import mobmind as m

PATROL = """
[[spawners]]
archetype = "wolf"
at = [30, 0, 2]
radius = 1
respawn = 5
route = [[25, 0, 2], [38, 0, 2]]
"""


class Instances(BackendRig):
    async def test_one_connection_commands_and_asks_many(self) -> None:
        await self.serve()
        lobby = await self.connect(lobby=True)
        names = [f"crypt-{number}" for number in range(10)]
        await asyncio.gather(*(lobby.create_world(name, "hunt") for name in names))
        for number, name in enumerate(names):
            commands = [
                m.SetPlayer(HERO + number, FAR_AWAY),
                m.Kill(99),
                m.Spawn(0, "rat", at(9, 9)),
            ]
            first = await lobby.run_commands(name, "backend", commands, sequence=5)
            again = await lobby.run_commands(name, "backend", commands, sequence=5)
            refusals = [result.refusal.name for result in first.results]
            self.assertEqual(refusals, ["NONE", "UNKNOWN_ID", "NONE"])
            self.assertEqual((first.host_known, again.host_known), (False, True))
            self.assertEqual(first.results, again.results)
            (hero,) = (await lobby.area(m.AreaQuery(FAR_AWAY, 1), name)).entities
            self.assertEqual((hero.id, self.worlds()[name]["mobs"]), (HERO + number, 2))
        self.assertEqual((await lobby.ask(m.SightQuery(1), m.SightAnswer, names[0])).radius, 5)
        await self.refused(
            m.Refusal.UNKNOWN_NAME, "nowhere", lobby.run_commands("nowhere", "a", [])
        )
        bad = lobby.run_commands(names[0], "a", [m.Kill(1), m.Damage(1, amount=-1)])
        await self.refused(m.Refusal.BAD_VALUE, r"damage.amount.*entry 1", bad)

    async def test_a_request_is_answered_when_its_world_goes(self) -> None:
        await self.start()
        waiting = self.lobby.run_commands("hunt", "backend", [m.Kill(1)])
        await self.lobby.destroy_world("hunt")
        await self.refused(m.Refusal.NOT_READY, "has stopped", waiting)

    async def test_a_token_for_one_world_reaches_no_other(self) -> None:
        (secret := self.folder / "secret").write_text(SECRET)

        def mint(*claims: object) -> str:
            return run("token", "--secret-file", secret, *claims).stdout.strip()

        everywhere = mint("--role", "host", "--world", "*")
        host = await self.start("--secret-file", secret, "--outcomes", token=everywhere)
        await play(host, 1, m.Kill(1), m.SetPlayer(HERO, FAR_AWAY))
        (outcome,) = (await self.lobby.read_outcomes(wait=60)).outcomes
        narrow = await self.connect(lobby=True, token=mint("--role", "host", "--world", "crypt"))
        await self.refused(m.Refusal.FORBIDDEN, "token", narrow.run_commands("hunt", "a", []))
        await self.refused(m.Refusal.FORBIDDEN, "token", narrow.reload())
        self.assertEqual((await narrow.read_outcomes(wait=0)).outcomes, ())
        await narrow.acknowledge_outcomes([outcome.id])
        self.assertEqual((await self.lobby.read_outcomes()).outcomes, (outcome,))

        scoped = mint("--role", "observer", "--world", "hunt", "--player", HERO)
        player = await self.connect(role=m.Role.OBSERVER, token=scoped)
        await self.refused(
            m.Refusal.FORBIDDEN, "", player.ask(m.SightQuery(1), m.SightAnswer, "hunt")
        )
        await self.lobby.ask(m.Kick(HERO), NoneType, "hunt")
        self.assertIn("kicked", str(await until(lambda: player.error)))

    async def test_an_empty_instance_expires_also_after_a_restart(self) -> None:
        await self.serve()
        lobby = await self.connect(lobby=True)
        await lobby.create_world("busy", "hunt", expire_after=3)
        await lobby.run_commands("busy", "backend", [m.SetPlayer(HERO, FAR_AWAY)])
        await lobby.create_world("idle", "hunt", expire_after=3)
        await until(lambda: "idle" not in self.worlds())
        await self.stop()
        await self.serve()
        self.assertEqual(set(self.worlds()), {"hunt", "busy"})
        await lobby.wait_synced()
        await lobby.run_commands("busy", "backend", [m.Remove(HERO)])
        await until(lambda: "busy" not in self.worlds())
        never = lobby.create_world("bad", "hunt", expire_after=-1)
        await self.refused(m.Refusal.BAD_VALUE, "expire_after", never)

    async def test_a_refused_mob_keeps_its_route_and_spawner(self) -> None:
        self.world.write_text(self.world.read_text() + PATROL)
        host = await self.start()
        await self.lobby.create_world("other", "hunt")

        def wolves() -> list[m.Entity]:
            return [mob for mob in host.replica.mobs() if mob.archetype == "wolf"]

        (wolf,) = wolves()
        move = asyncio.ensure_future(host.move_mob(wolf.id, "other", at(500, 500)))
        await host.step()
        await until(lambda: self.metric("queued_commands") > 0)
        await host.step(200)
        await self.refused(m.Refusal.OFF_NAVMESH, "", move)
        self.assertEqual([(w.id, w.state) for w in wolves()], [(wolf.id, m.MobState.PATROL)])
        await play(host, 400, m.Kill(wolf.id))
        self.assertEqual([w.state for w in wolves()], [m.MobState.PATROL])

    async def test_a_mob_that_leaves_is_not_also_killed_by_the_script(self) -> None:
        script = '[[script]]\ntime = 0.05\ndo = "kill"\ntarget = 1\n'
        self.world.write_text(self.world.read_text() + script)
        host = await self.start()
        await self.lobby.create_world("other", "hunt")
        told: list[object] = []
        host.on_tick(lambda batch: told.extend(type(event.body) for event in batch.events))
        await asyncio.gather(host.move_mob(1, "other", FAR_AWAY), host.step())
        self.assertIn(m.Despawned, told)
        self.assertNotIn(m.Died, told)

    async def test_a_respawn_waits_for_room(self) -> None:
        self.world.write_text(self.world.read_text() + PATROL)
        host = await self.start("--max-entities", 2)
        (wolf,) = [mob.id for mob in host.replica.mobs() if mob.id != 1]
        await play(host, 1, m.Remove(wolf))
        await play(host, 150, m.SetPlayer(HERO, at(9, 9)))
        self.assertEqual(set(host.replica.entities), {1, HERO})
        await play(host, 150, m.Remove(HERO))
        self.assertEqual({mob.archetype for mob in host.replica.mobs()}, {"knight", "wolf"})


if __name__ == "__main__":
    unittest.main()
