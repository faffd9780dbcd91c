"""This is what a client knows of a world. docs/protocol.md gives the rule for each event."""

from collections.abc import Iterator

from . import messages as m
from ._state import ADDS_ENTITY, CHANGES, REMOVES_ENTITY, Fixtures
from .entity import Entity
from .events import WorldEvent
from .signals import Signal


class Replica(Fixtures):
    """A replica holds the entities and fixtures in a client's interest, by id.

    Callbacks come after their event is applied.
    """

    def __init__(self, tick_rate: int = 20) -> None:
        super().__init__()
        self.tick_rate = tick_rate
        self.entities: dict[int, Entity] = {}

        self.on_event: Signal[[WorldEvent]] = Signal()
        self.on_added: Signal[[Entity]] = Signal()
        self.on_removed: Signal[[Entity]] = Signal()
        """This comes for whatever cause: the entity died, went out of the interest, or the replica
        was reset.
        """
        self.on_target_changed: Signal[[Entity, m.TargetChanged]] = Signal()
        self.on_target_found: Signal[[Entity, m.TargetFound]] = Signal()
        self.on_target_lost: Signal[[Entity, m.TargetLost]] = Signal()

    def mobs(self) -> Iterator[Entity]:
        return (entity for entity in list(self.entities.values()) if not entity.is_player)

    def players(self) -> Iterator[Entity]:
        return (entity for entity in list(self.entities.values()) if entity.is_player)

    def reset(self) -> None:
        """This forgets everything."""
        for entity_id in list(self.entities):
            self._remove(entity_id)
        self._clear_fixtures()

    def apply(self, tick: int, event: m.Event) -> None:
        """This passes over events of unknown kinds, and those of entities that it does not hold."""
        body = event.body
        if body is None:
            return
        entity = None
        if isinstance(body, ADDS_ENTITY):
            entity = self._add(tick, event, body)
        elif event.entity == 0:
            self._apply_to_fixtures(body)
        elif (entity := self.entities.get(event.entity)) is None:
            return
        elif isinstance(body, REMOVES_ENTITY):
            self._remove(entity.id)
        elif change := CHANGES.get(type(body)):
            change(entity, body, tick)
            self._announce_target(entity, body)
        self.on_event.emit(WorldEvent(tick, entity, body))

    def _add(self, tick: int, event: m.Event, body: m.EventBody) -> Entity:
        self._remove(event.entity)
        entity = Entity(event.entity, event.subject == m.Subject.PLAYER, tick_rate=self.tick_rate)
        CHANGES[type(body)](entity, body, tick)
        self.entities[entity.id] = entity
        self.on_added.emit(entity)
        return entity

    def _remove(self, entity_id: int) -> None:
        if (entity := self.entities.pop(entity_id, None)) is not None:
            self.on_removed.emit(entity)

    def _announce_target(self, mob: Entity, body: m.EventBody) -> None:
        match body:
            case m.TargetChanged():
                mob.on_target_changed.emit(mob, body)
                self.on_target_changed.emit(mob, body)
            case m.TargetFound():
                mob.on_target_found.emit(mob, body)
                self.on_target_found.emit(mob, body)
            case m.TargetLost():
                mob.on_target_lost.emit(mob, body)
                self.on_target_lost.emit(mob, body)
