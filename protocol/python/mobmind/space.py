"""This is Mobmind's space, and the engines'.

It is in metres and right-handed, with Y up. A yaw is in degrees: 0 faces +Z and 90 faces +X.
"""

import math
from typing import NamedTuple


class Vec3(NamedTuple):
    """This is a point or a direction. Its operators are a vector's, not a tuple's."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0

    def __add__(self, other: "Vec3") -> "Vec3":  # type: ignore[override]
        return Vec3(self.x + other[0], self.y + other[1], self.z + other[2])

    def __sub__(self, other: "Vec3") -> "Vec3":
        return Vec3(self.x - other[0], self.y - other[1], self.z - other[2])

    def __mul__(self, scale: float) -> "Vec3":  # type: ignore[override]
        return Vec3(self.x * scale, self.y * scale, self.z * scale)

    def __rmul__(self, scale: float) -> "Vec3":  # type: ignore[override]
        return self * scale


def wrap_yaw(yaw: float) -> float:
    """This brings a yaw into 0 <= yaw < 360."""
    wrapped = yaw % 360.0
    # The remainder of a tiny negative number rounds up to 360.
    return wrapped if wrapped < 360.0 else 0.0


def yaw_of(direction: Vec3) -> float:
    return wrap_yaw(math.degrees(math.atan2(direction.x, direction.z)))


def direction_of(yaw: float) -> Vec3:
    return Vec3(math.sin(math.radians(yaw)), 0.0, math.cos(math.radians(yaw)))


def to_unity(at: Vec3) -> Vec3:
    """Unity is left-handed with Y up, so X is mirrored."""
    return Vec3(-at.x, at.y, at.z)


def from_unity(at: Vec3) -> Vec3:
    return to_unity(at)


def yaw_to_unity(yaw: float) -> float:
    """This is for `transform.eulerAngles.y`."""
    return wrap_yaw(-yaw)


def yaw_from_unity(yaw: float) -> float:
    return yaw_to_unity(yaw)


def to_unreal(at: Vec3) -> Vec3:
    """Unreal is left-handed with Z up, in centimetres, so Y and Z are swapped."""
    return Vec3(at.x * 100, at.z * 100, at.y * 100)


def from_unreal(at: Vec3) -> Vec3:
    return Vec3(at.x / 100, at.z / 100, at.y / 100)


def yaw_to_unreal(yaw: float) -> float:
    """This is for `FRotator::Yaw`, where 0 faces +X and 90 faces +Y."""
    return wrap_yaw(90 - yaw)


def yaw_from_unreal(yaw: float) -> float:
    return yaw_to_unreal(yaw)
