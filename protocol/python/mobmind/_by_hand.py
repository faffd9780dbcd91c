"""These are the rules for the events that events.fbs marks `by_hand`. docs/protocol.md
gives them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import messages as m

if TYPE_CHECKING:
    from .entity import Entity


def _turn(entity: Entity, tick: int, start: float, goal: float) -> None:
    entity.turn_from, entity.turn_to, entity.turn_start = start, goal, tick


def placed(
    entity: Entity, body: m.Placed | m.Spawned | m.PlayerJoined | m.PlayerMoved, tick: int
) -> None:
    if isinstance(body, m.Placed | m.PlayerMoved):
        entity.remember_pose(tick)
    entity.at = body.at
    _turn(entity, tick, body.yaw, body.yaw)
    if entity.is_travelling:
        entity.motion = None


spawned = player_joined = player_moved = placed


def entered(entity: Entity, body: m.Entered, tick: int) -> None:
    entity.at, entity.motion, entity.motion_start = body.at, body.motion, body.motion_start
    _turn(entity, tick, body.yaw, body.turning_to)


def move_target(mob: Entity, body: m.MoveTarget, tick: int) -> None:
    mob.remember_pose(tick)
    if not body.advisory:
        keeps_turning = body.strafing and not mob.is_steering
        _turn(mob, tick, body.yaw, mob.turn_to if keeps_turning else body.yaw)
        mob.at = body.at
    mob.motion = body if body.points else None
    mob.motion_start = tick


def arrived(mob: Entity, body: m.Arrived, tick: int) -> None:
    mob.remember_pose(tick)
    if mob.is_steering:
        _turn(mob, tick, mob.yaw_at(tick), mob.yaw_at(tick))
    if mob.motion is None or not mob.motion.advisory:
        mob.at = body.at
    mob.motion = None


def turned(mob: Entity, body: m.Turned, tick: int) -> None:
    mob.remember_pose(tick)
    _turn(mob, tick, body.from_, body.yaw)


def effect(entity: Entity, body: m.Effect, tick: int) -> None:
    if not body.value:
        entity.effects = tuple(name for name in entity.effects if name != body.effect)
    elif body.effect not in entity.effects:
        entity.effects += (body.effect,)
