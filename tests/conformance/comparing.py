"""This compares answers. Some libraries compute in single precision, and some in double."""

from collections.abc import Iterator
from typing import Any

_METRES = 0.001
_DEGREES = 0.05


def differences(one: Any, other: Any, path: str = "") -> Iterator[str]:
    if isinstance(one, dict) and isinstance(other, dict):
        for key in sorted(one.keys() | other.keys()):
            yield from differences(one.get(key), other.get(key), f"{path}/{key}")
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for index, pair in enumerate(zip(one, other, strict=True)):
            yield from differences(*pair, path=f"{path}/{index}")
    elif not _is_same(one, other, is_angle="/yaws/" in path or path.endswith("/before/1")):
        yield f"{path}: {one!r} is not {other!r}"


def _is_same(one: Any, other: Any, is_angle: bool) -> bool:
    if not (isinstance(one, int | float) and isinstance(other, int | float)):
        return bool(one == other)
    if is_angle:
        return abs((one - other + 180) % 360 - 180) <= _DEGREES
    return abs(one - other) <= _METRES
