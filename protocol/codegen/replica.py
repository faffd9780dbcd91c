"""This is what a replica holds and how each event changes it, read from the attributes in
events.fbs.

Every library's reducers are written from this one description. It refuses an event that does not
say how it is held, so that no library can ignore one by accident.
"""

from dataclasses import dataclass, replace

from schema import Field, Message, Schema, SchemaError, snake_case

# Each of these attributes sets fields of the entities of one subject, or of all.
_SETS = {"sets": "", "sets_for_mob": "mob", "sets_for_player": "player"}
_WAYS = ("adds_entity", "removes_entity", *_SETS, "fixture", "by_hand", "not_held")


@dataclass(frozen=True)
class Assignment:
    # Without a source, the entity's field gets the value in `target.default`.
    target: Field
    source: Field | None
    subject: str = ""


@dataclass(frozen=True)
class Change:
    event: Message
    assignments: list[Assignment]
    by_hand: bool


@dataclass(frozen=True)
class Fixture:
    event: Message
    collection: str
    # This is its value of FixtureKind.
    kind: str
    has_present: bool


class Replica:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        # FixtureLeft is the one event that every library applies to all fixtures.
        events = [event for event in schema.members("EventBody") if event.name != "FixtureLeft"]
        for event in events:
            if not event.attributes.keys() & _WAYS:
                ways = ", ".join(_WAYS)
                raise SchemaError(f"{event.name} must say how a replica holds it: one of {ways}")
        self.fields = {field.name: field for field in _held(schema.messages["Entered"])}
        self.adders = [event.name for event in events if "adds_entity" in event.attributes]
        self.removers = [event.name for event in events if "removes_entity" in event.attributes]
        self.fixtures = [self._fixture(event) for event in events if "fixture" in event.attributes]
        changes = map(self._change, events)
        self.changes = [change for change in changes if change.assignments or change.by_hand]

    def _fixture(self, event: Message) -> Fixture:
        kind, types = snake_case(event.name), {f.name: f.type.kind for f in event.fields}
        if types.get("id") != "ulong" or not event.attributes["fixture"].isidentifier():
            raise SchemaError(f"{event.name} needs `id: ulong` and a name for its collection")
        if all(value.name != kind for value in self._schema.enums["FixtureKind"].values):
            raise SchemaError(f"{event.name} is a fixture, so FixtureKind needs the value {kind}")
        return Fixture(event, event.attributes["fixture"], kind, types.get("present") == "bool")

    def _change(self, event: Message) -> Change:
        copied = _held(event) if "adds_entity" in event.attributes else []
        assignments = [self._assignment(event, field.name) for field in copied]
        for attribute, subject in _SETS.items():
            for text in filter(None, event.attributes.get(attribute, "").split(",")):
                assignments.append(replace(self._assignment(event, text), subject=subject))
        return Change(event, assignments, "by_hand" in event.attributes)

    def _assignment(self, event: Message, text: str) -> Assignment:
        name, _, value = (part.strip() for part in text.partition("="))
        if (target := self.fields.get(name)) is None:
            raise SchemaError(f"{event.name} sets {name}, which Entered does not hold")
        for source in event.fields:
            if source.name == (value or name) and source.type == target.type:
                return Assignment(target, source)
        constants = {"0": 0}
        if target.type.kind == "enum":
            constants = {v.name: v.number for v in self._schema.enums[target.type.name].values}
        elif target.type.kind == "bool":
            constants = {"false": 0, "true": 1}
        if value not in constants:
            wanted = f"no field {value or name} of the type of Entered.{name}"
            raise SchemaError(f"{event.name} has {wanted}; the constants are {list(constants)}")
        return Assignment(replace(target, default=constants[value]), None)


def _held(event: Message) -> list[Field]:
    return [
        field for field in event.fields if not field.attributes.keys() & {"by_hand", "not_held"}
    ]
