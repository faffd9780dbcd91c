"""This is a mob or a player, and where it is at any time."""

import math
from collections import deque
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from . import messages as m
from ._state import EntityState
from .signals import Signal
from .space import Vec3, wrap_yaw, yaw_of

# A leg with less ground than this under it has no direction to face.
_SHORTEST_LEG = 0.0001


class _Pose(NamedTuple):
    until: int
    at: Vec3
    motion: m.MoveTarget | None
    motion_start: int
    turn_from: float
    turn_to: float
    turn_start: int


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
        """`tick` may have a fraction, and lie up to a second back. `Client.now` gives the one to
        draw.
        """
        pose = self._pose_at(tick)
        if pose.motion is None or pose.motion.advisory:
            return pose.at
        left = pose.motion.speed * self._seconds(pose.motion_start, tick)
        here = pose.motion.at
        for corner in pose.motion.points:
            leg = math.dist(here, corner)
            if left < leg:
                return here + (corner - here) * (left / leg)
            left -= leg
            here = corner
        return here

    def yaw_at(self, tick: float) -> float:
        pose = self._pose_at(tick)
        motion = pose.motion
        if motion is None or motion.advisory or motion.strafing:
            return self._turn(pose.turn_from, pose.turn_to, self._seconds(pose.turn_start, tick))
        left = self._seconds(pose.motion_start, tick)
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

    def remember_pose(self, until: int) -> None:
        """The replica calls this before an event of that tick changes how it moves or turns."""
        while self._past and until - self._past[0].until >= self.tick_rate:
            self._past.popleft()
        turn = self.turn_from, self.turn_to, self.turn_start
        self._past.append(_Pose(until, self.at, self.motion, self.motion_start, *turn))

    @cached_property
    def _past(self) -> deque[_Pose]:
        return deque()

    def _pose_at(self, tick: float) -> "_Pose | Entity":
        return next((pose for pose in self._past if tick < pose.until), self)

    def _seconds(self, start: int, tick: float) -> float:
        return max(0.0, tick - start) / self.tick_rate

    def _turn(self, start: float, goal: float, seconds: float) -> float:
        delta = 180 - wrap_yaw(180 - (goal - start))
        most = self.turn_rate * seconds
        return wrap_yaw(start + max(-most, min(most, delta)))
