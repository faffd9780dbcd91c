"""These functions choose what a client is told about.

`kinds` limits the events to the listed classes, such as `[mobmind.Died]`. What the others would
have changed in the replica goes stale. The kinds that add or remove something always come.
"""

from collections.abc import Iterable
from dataclasses import replace

from .messages import EVENT_KINDS, EventBody, Interest, Subscription
from .space import Vec3

Kinds = Iterable[type[EventBody]]


def nothing() -> Subscription:
    """This is for a host that only commands."""
    return Subscription(interest=Interest.NONE)


def world(kinds: Kinds = ()) -> Subscription:
    return Subscription(interest=Interest.WORLD, kinds=_numbers(kinds))


def area(low: Vec3, high: Vec3, kinds: Kinds = ()) -> Subscription:
    """This is a rectangle on the ground, at any height."""
    return Subscription(interest=Interest.AREA, min=low, max=high, kinds=_numbers(kinds))


def follow(player: int, radius: float, kinds: Kinds = ()) -> Subscription:
    """This is a player and what is around it."""
    numbers = _numbers(kinds)
    return Subscription(interest=Interest.FOLLOW, player=player, radius=radius, kinds=numbers)


def thinned(subscription: Subscription, budget: int = 0) -> Subscription:
    """This is a copy for a thin client, with a budget in bytes a second or none."""
    return replace(subscription, thin=True, budget=budget)


def _numbers(kinds: Kinds) -> list[int]:
    try:
        return [EVENT_KINDS[kind] for kind in kinds]
    except KeyError as error:
        raise ValueError(f"{error.args[0]!r} is not a class of event") from None
