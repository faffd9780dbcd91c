"""This is a mob or a player, and where it is at any time."""

import math
from dataclasses import dataclass, field
from functools import cached_property

from . import messages as m
from ._state import EntityState
from .signals import Signal
from .space import Vec3, wrap_yaw, yaw_of

# A leg with less ground than this under it has no direction to face.
_SHORTEST_LEG = 0.0001


@dataclass(eq=False)
class Entity(EntityState):
    """The replica keeps its fields up to date. See `Entered` for their meaning."""

    at: Vec3 = field(default_factory=Vec3)
    """It stands here when it is not travelling. Draw it at `position_at`."""
    motion: m.MoveTarget | None = None
    motion_start: int = 0
    turn_from: float = 0.0
    turn_to: float = 0.0
    turn_start: int = 0
    tick_rate: int = 20

    @cached_property
    def on_target_changed(self) -> "Signal[[Entity, m.TargetChanged]]":
        return Signal()

    @cached_property
    def on_target_found(self) -> "Signal[[Entity, m.TargetFound]]":
        return Signal()

    @cached_property
    def on_target_lost(self) -> "Signal[[Entity, m.TargetLost]]":
        return Signal()

    @property
    def is_travelling(self) -> bool:
        return self.motion is not None and not self.motion.advisory

    @property
    def is_steering(self) -> bool:
        """Its facing follows its path."""
        return self.motion is not None and not (self.motion.advisory or self.motion.strafing)

    def position_at(self, tick: float) -> Vec3:
        """`tick` may have a fraction; `Client.now` gives the one to draw."""
        if self.motion is None or not self.is_travelling:
            return self.at
        left = self.motion.speed * self._seconds(self.motion_start, tick)
        here = self.motion.at
        for corner in self.motion.points:
            leg = math.dist(here, corner)
            if left < leg:
                return here + (corner - here) * (left / leg)
            left -= leg
            here = corner
        return here

    def yaw_at(self, tick: float) -> float:
        motion = self.motion
        if motion is None or not self.is_steering:
            return self._turn(self.turn_from, self.turn_to, self._seconds(self.turn_start, tick))
        left = self._seconds(self.motion_start, tick)
        yaw, here = motion.yaw, motion.at
        for number, corner in enumerate(motion.points, start=1):
            is_endless = number == len(motion.points) or motion.speed == 0
            spent = left if is_endless else min(left, math.dist(here, corner) / motion.speed)
            leg = corner - here
            if math.hypot(leg.x, leg.z) > _SHORTEST_LEG:
                yaw = self._turn(yaw, yaw_of(leg), spent)
            left -= spent
            here = corner
        return yaw

    def _seconds(self, start: int, tick: float) -> float:
        return max(0.0, tick - start) / self.tick_rate

    def _turn(self, start: float, goal: float, seconds: float) -> float:
        delta = 180 - wrap_yaw(180 - (goal - start))
        most = self.turn_rate * seconds
        return wrap_yaw(start + max(-most, min(most, delta)))
