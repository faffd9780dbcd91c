"""What a client knows of a world. docs/protocol.md gives the rule for each event."""

from collections.abc import Iterator

from . import messages as m
from .entity import Entity
from .events import WorldEvent
from .signals import Signal

_PROFILE = ("type", "sight_radius", "sight_angle", "turn_rate", "radius")
_JOINED = ("at", "health", "max_health", "faction")
_SPAWNED = (*_JOINED, *_PROFILE, "archetype", "clip")
_SIGNALS = ("detected", "aggression", "action_delay")
_ENTERED = (*_SPAWNED, *_SIGNALS, "state", "target", "untargetable", "rate", "stance", "velocity")

# The fields that an event sets in its entity, under the same names.
_COPIED: dict[type, tuple[str, ...]] = {
    m.Entered: (*_ENTERED, "effects", "motion", "motion_start"),
    m.Spawned: _SPAWNED,
    m.PlayerJoined: _JOINED,
    m.TargetChanged: ("target",),
    m.TargetFound: ("target",),
    m.Placed: ("at",),
    m.PlayerMoved: ("at", "velocity", "stance"),
    m.StateChanged: ("state",),
    m.RateChanged: ("rate",),
    m.Animation: ("clip",),
    m.Damaged: ("health",),
    m.Healed: ("health",),
    m.HealthSet: ("health", "max_health"),
    m.Revived: ("health",),
    m.ProfileChanged: ("faction", "untargetable"),
}


class Replica:
    """The entities and fixtures in a client's interest, by id.

    Callbacks come after their event is applied.
    """

    def __init__(self, tick_rate: int = 20) -> None:
        self.tick_rate = tick_rate
        self.entities: dict[int, Entity] = {}
        self.doors: dict[int, m.Door] = {}
        self.lamps: dict[int, m.Lamp] = {}
        self.things: dict[int, m.Thing] = {}

        self.on_event: Signal[[WorldEvent]] = Signal()
        self.on_added: Signal[[Entity]] = Signal()
        self.on_removed: Signal[[Entity]] = Signal()
        """For whatever cause: it died, went out of the interest, or the replica was reset."""
        self.on_target_changed: Signal[[Entity, m.TargetChanged]] = Signal()
        self.on_target_found: Signal[[Entity, m.TargetFound]] = Signal()
        self.on_target_lost: Signal[[Entity, m.TargetLost]] = Signal()

    def mobs(self) -> Iterator[Entity]:
        return (entity for entity in list(self.entities.values()) if not entity.is_player)

    def players(self) -> Iterator[Entity]:
        return (entity for entity in list(self.entities.values()) if entity.is_player)

    def reset(self) -> None:
        """Forgets everything."""
        for entity_id in list(self.entities):
            self._remove(entity_id)
        self.doors.clear()
        self.lamps.clear()
        self.things.clear()

    def apply(self, tick: int, event: m.Event) -> None:
        """Passes over events of unknown kinds, and those of entities that it does not hold."""
        body = event.body
        if body is None:
            return
        entity = None
        if isinstance(body, m.Entered | m.Spawned | m.PlayerJoined):
            entity = self._add(tick, event, body)
        elif event.entity == 0:
            self._change_fixture(body)
        elif (entity := self.entities.get(event.entity)) is None:
            return
        elif isinstance(body, m.Left | m.Despawned | m.PlayerLeft):
            self._remove(entity.id)
        else:
            _change(entity, tick, body)
            self._announce_target(entity, body)
        self.on_event.emit(WorldEvent(tick, entity, body))

    def _add(
        self, tick: int, event: m.Event, body: m.Entered | m.Spawned | m.PlayerJoined
    ) -> Entity:
        self._remove(event.entity)
        entity = Entity(event.entity, event.subject == m.Subject.PLAYER, tick_rate=self.tick_rate)
        _copy(entity, body, _COPIED[type(body)])
        _turn(entity, tick, body.yaw, body.turning_to if isinstance(body, m.Entered) else body.yaw)
        self.entities[entity.id] = entity
        self.on_added.emit(entity)
        return entity

    def _remove(self, entity_id: int) -> None:
        if (entity := self.entities.pop(entity_id, None)) is not None:
            self.on_removed.emit(entity)

    def _change_fixture(self, body: m.EventBody) -> None:
        match body:
            case m.Door():
                self.doors[body.id] = body
            case m.Lamp():
                self.lamps[body.id] = body
            case m.Thing(present=True):
                self.things[body.id] = body
            case m.Thing() | m.FixtureLeft(kind=m.FixtureKind.THING):
                self.things.pop(body.id, None)
            case m.FixtureLeft(kind=m.FixtureKind.DOOR):
                self.doors.pop(body.id, None)
            case m.FixtureLeft(kind=m.FixtureKind.LAMP):
                self.lamps.pop(body.id, None)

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


def _copy(entity: Entity, body: m.EventBody, names: tuple[str, ...]) -> None:
    for name in names:
        setattr(entity, name, getattr(body, name))


def _turn(entity: Entity, tick: int, start: float, goal: float) -> None:
    entity.turn_from, entity.turn_to, entity.turn_start = start, goal, tick


def _change(entity: Entity, tick: int, body: m.EventBody) -> None:
    _copy(entity, body, _COPIED.get(type(body), ()))
    _change_pose(entity, tick, body)
    match body:
        case m.TargetLost():
            entity.target = 0
        case m.Detected():
            entity.detected = body.value
        case m.Aggression():
            entity.aggression = body.value
        case m.ActionDelay():
            entity.action_delay = body.value
        case m.Effect(value=True) if body.effect not in entity.effects:
            entity.effects += (body.effect,)
        case m.Effect(value=False):
            entity.effects = tuple(name for name in entity.effects if name != body.effect)
        case m.ProfileChanged() if not entity.is_player:
            _copy(entity, body, _PROFILE)
        case m.PlayerDied():
            entity.state, entity.health = m.MobState.DEAD, 0.0
        case m.Revived() if entity.is_player:
            entity.state = m.MobState.IDLE


def _change_pose(entity: Entity, tick: int, body: m.EventBody) -> None:
    match body:
        case m.MoveTarget():
            if not body.advisory:
                keeps_turning = body.strafing and not entity.is_steering
                _turn(entity, tick, body.yaw, entity.turn_to if keeps_turning else body.yaw)
                entity.at = body.at
            entity.motion = body if body.points else None
            entity.motion_start = tick
        case m.Arrived():
            if entity.is_steering:
                yaw = entity.yaw_at(tick)
                _turn(entity, tick, yaw, yaw)
            if entity.motion is None or not entity.motion.advisory:
                entity.at = body.at
            entity.motion = None
        case m.Turned():
            _turn(entity, tick, body.from_, body.yaw)
        case m.Placed() | m.PlayerMoved():
            _turn(entity, tick, body.yaw, body.yaw)
            if entity.is_travelling:
                entity.motion = None
