"""This is the Python library's part in the conformance test. See ../README.md."""

import asyncio
import json
import os
import ssl
import sys
from typing import Any

import mobmind as m
from mobmind import Vec3
from state import error_kind, held_by, news_of

HERO, DUMMY, DOOR, LAMP, THING = (2**53 + n for n in (1, 3, 7, 9, 11))
WOLF, FRIEND = 2**63 + 5, 2**64 - 1
GUARD, PATROL, PUPPET, SEEKER, VICTIM, TURNCOAT, SPARE = range(1, 8)
WARDEN, PET = 20, 21


def at(x: float, z: float) -> Vec3:
    return Vec3(x, 0, z)


BEAT = m.Route(
    [m.RouteStop(at(14.5, 2.5), 0.5), m.RouteStop(at(20.5, 2.5))], m.RouteMode.BACK_AND_FORTH
)
ACTS: dict[str, list[m.CommandBody]] = {
    "arrive": [
        m.SetPlayer(HERO, at(6.5, 5.5), yaw=270, light=1, health=500, armour=25, view_radius=20),
        m.SetPlayers(
            [m.SetPlayer(FRIEND, at(2.5, 9.5), 90, at(1, 0), m.Stance.CROUCHING, health=50)]
        ),
        m.Spawn(WOLF, "ghoul", at(14.5, 2.5), yaw=45, route=BEAT, health=80),
        m.Spawn(0, "ghoul", at(30.5, 9.5), leader=PATROL),
        m.SetDoor(DOOR, open=True),
        m.SetLamp(LAMP, on=True, at=Vec3(44, 2, 5), radius=6, intensity=2),
        m.SetThing(THING, "caché", at(9.5, 9.5)),
        m.SetThing(2, "heal", at(28.5, 1.5), "chill"),
        m.SetObstacle(1, at(44, 6), Vec3(45, 2, 7), yaw=30),
        m.SetObstacle(2, at(46, 6), Vec3(47, 2, 7)),
        m.SetDoor(2, open=False, min=at(42, 4), max=Vec3(43, 3, 5)),
        m.SetRegion("town", at(42, 1), Vec3(47, 3, 4), safe=True, cost=2),
        m.SetUntargetable(FRIEND),
        m.Damage(999, HERO, 1),
    ],
    "fight": [
        m.Damage(DUMMY, HERO, 30),
        m.Heal(DUMMY, HERO, 5),
        m.ApplyEffect(DUMMY, HERO, "chill", 60),
        m.ApplyEffect(WOLF, 0, "chill", 60),
        m.UseSkill(HERO, "bolt", GUARD),
        m.Taunt(PATROL, HERO, 1),
        m.MakeNoise(at(20.5, 5.5), 2, HERO),
        m.Speak(GUARD, HERO),
        m.Kill(VICTIM, HERO),
        m.Walk(HERO, at(9.5, 7.5), 2),
        m.Spawn(0, "post", at(8.5, 1.5)),
        m.SetRate(WOLF, 0.5),
        m.Recalculate(GUARD),
        m.OrderSeek(SEEKER, "heal"),
        m.Knockback(WOLF, at(0, 1), 2),
    ],
    "zeros": [
        m.Damage(DUMMY, 0, 7),
        m.SetUntargetable(FRIEND, value=False),
        m.SetPlayer(FRIEND, at(0, 0), yaw=0, stance=m.Stance.STANDING),
        m.SetHealth(FRIEND, 0, 75),
        m.SetLamp(LAMP, on=False, intensity=0),
        m.SetDoor(DOOR, open=False),
        m.ApplyEffect(DUMMY, 0, "chill", 0),
        m.Revive(VICTIM, 10),
        m.SetFaction(TURNCOAT, "neutral"),
        m.Teleport(TURNCOAT, at(45.5, 9.5), yaw=0, home=True),
        m.RemoveThing(2),
        m.SetObstacle(1, at(44, 6), Vec3(45, 2, 7), blocks_sight=False),
        m.RemoveObstacle(2),
        m.RemoveDoor(2),
        m.SetRegion("town", safe=False),
        m.OrderMove(WOLF, at(40.5, 1.5), 1),
        m.OrderFollow(PATROL, WOLF),
        m.OrderAttack(GUARD, HERO),
        m.Release(SEEKER),
        m.Report([m.MobPosition(PUPPET, at(18.5, 8.5), yaw=0)]),
        m.Remove(SPARE),
    ],
    "encounter": [
        m.SetPlayer(HERO, at(20.5, 9.5), max_health=500),
        m.Spawn(WARDEN, "warden", at(20.5, 2.5), multiply=m.Multipliers(health=2), label="boss"),
        m.Spawn(PET, "post", at(22.5, 9.5), owner=HERO, visible_to=[HERO]),
        m.SetStats(WARDEN, m.Multipliers(health=3)),
        m.SetMode(WARDEN, "furious"),
        m.Cast(WARDEN, "fire", HERO),
        m.UseSkill(HERO, "dart", 0, at(40, 9.5)),
        m.SayText(WARDEN, "burn", HERO),
        m.SendSignal("gong"),
        m.Count("waves", set=0),
        m.SetSpawner("wave", count=2, weights=[m.WeightedArchetype("post", 2)], at=at(5, 8)),
        m.SetLight(0.25),
        m.Taunt(GUARD, HERO, 1),
        m.ChangeThreat(GUARD, HERO, add=5),
        m.CallPack(GUARD, 1),
        m.Dash(SEEKER, to=at(44.5, 8.5), speed=6),
        m.Flee(TURNCOAT, 2),
        m.Reset(PATROL),
    ],
    "interrupt": [m.UseSkill(HERO, "fire", 0, at(20.5, 4)), m.ApplyEffect(HERO, 0, "daze", 1)],
    "leave": [m.Remove(HERO)],
    "rest": [],
}


class Driver:
    def __init__(self, client: m.Client) -> None:
        self._client = client
        self._resumed: list[bool] = []
        self._targets: list[str] = []
        self._news: list[list[Any]] = []
        client.replica.on_event(lambda event: self._news.extend(news_of(event.body)))
        client.on_connected(lambda welcome: self._resumed.append(welcome.resumed))
        client.replica.on_target_changed(lambda mob, e: self._note("changed", mob, e.target))
        client.replica.on_target_found(lambda mob, e: self._note("found", mob, e.target))
        client.replica.on_target_lost(lambda mob, e: self._note("lost", mob, e.target))

    def _note(self, what: str, mob: m.Entity, target: int) -> None:
        self._targets.append(f"{mob.id} {what} {target}")

    def state(self) -> dict[str, Any]:
        return {
            "replica": held_by(self._client),
            "resumed": self._resumed,
            "targets": self._targets,
            "news": self._news,
        }

    async def play(self, act: str, tick: str) -> Any:
        sent = [self._client.send(command) for command in ACTS[act]]
        try:
            await self._client.step_to(int(tick))
        except m.UnansweredError:
            await self._client.step_to(int(tick))
        return [await result_of(command) for command in sent]

    async def watch(self, tick: str) -> Any:
        await self._client.wait_for_tick(int(tick))
        return self.state()

    async def narrow(self) -> Any:
        self._client.subscribe(m.subscriptions.area(at(0, 0), at(8, 8)))
        await self._client.wait_synced()
        return self.state()

    async def ask(self) -> Any:
        client = self._client
        sight, why = await client.sight(GUARD), await client.why(GUARD, HERO)
        path = await client.path(at(14.5, 2.5), at(44.5, 4.5))
        return {
            "sight": [sight.radius, sight.angle, str(sight.target), *map(str, sight.visible)],
            "enemies": [str(mob) for mob in (await client.nearby_enemies(HERO)).mobs],
            "path": [path.length, *path.points],
            "clear": (await client.line_of_sight(Vec3(2, 1, 2), Vec3(20, 1, 2))).clear,
            "why": [why.why_state, *(candidate.why for candidate in why.candidates)],
            "points": (await client.random_points(3, WOLF)).points,
            "templates": (await client.list_worlds()).templates,
        }


async def result_of(command: "asyncio.Future[m.CommandResult]") -> list[Any]:
    try:
        result = await command
    except m.RefusedError as error:
        return [error.refusal.name]
    return [result.tick, str(result.id)]


def say(answer: Any) -> None:
    print(json.dumps(answer), flush=True)


async def main(role: str, server: str, world: str, token: str, ca_file: str) -> None:
    tls = ssl.create_default_context(cafile=ca_file) if ca_file else None
    client = m.Client(
        server,
        role=m.Role[role.upper()],
        world=world,
        token=token,
        tls=tls,
        connect_timeout=60,
        compact=os.environ.get("MOBMIND_ENCODING") == "compact",
    )
    driver = Driver(client)
    try:
        async with client:
            say(driver.state())
            while words := (await asyncio.to_thread(sys.stdin.readline)).split():
                say(await getattr(driver, words[0])(*words[1:]))
    except m.ConnectionFailedError as error:
        say({"error": error_kind(error), "message": error.message})


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
