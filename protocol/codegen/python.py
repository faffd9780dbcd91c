"""This writes flatc's accessors (wire/), typed messages over them, and the Python library's
reducers.
"""

import keyword
import re
from collections.abc import Iterator

import packed
from replica import Replica
from schema import (
    INTEGERS,
    NOTICE,
    SCHEMA,
    Enum,
    Field,
    Message,
    Schema,
    Type,
    flatc_files,
    snake_case,
)

_HINTS = dict.fromkeys(INTEGERS, "int") | {"string": "str", "vec3": "Vec3"}
_BITS = INTEGERS | {"bool": 8, "float": 32}
# The package exports these names itself, so a table of such a name is only in `messages`.
_TAKEN = {"Client", "Entity", "Replica", "Signal"}
_STATE_HEADER = f'''"""{NOTICE}"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

from . import _by_hand
from . import messages as m
from .messages import *
from .space import Vec3

if TYPE_CHECKING:
    from . import entity as _entity
'''
_HEADER = f'''"""{NOTICE}"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from . import _codec
from .space import Vec3
'''


def attribute(field: Field) -> str:
    return field.name + "_" if keyword.iskeyword(field.name) else field.name


def constant(name: str) -> str:
    return name.rstrip("_").upper()


def docstring(text: str) -> Iterator[str]:
    if text:
        yield f"    {text!r}"


def hint(held: Type) -> str:
    if held.kind == "vector":
        return f"Sequence[{hint(held.inner)}]"
    if held.kind == "optional":
        return hint(held.inner)
    return held.name or _HINTS.get(held.kind, held.kind)


def default(schema: Schema, field: Field, from_server: bool = True) -> str:
    """Only a client ever leaves out a Vec3."""
    held = field.type
    if held.kind == "vec3" and from_server:
        return "Vec3()"
    if held.kind == "enum":
        return f"{held.name}.{constant(schema.enums[held.name].name_of(field.default))}"
    if held.kind in INTEGERS:
        return str(int(field.default))
    values = {"vector": (), "string": "", "bool": bool(field.default), "float": field.default}
    return repr(values.get(held.kind))


def declaration(schema: Schema, field: Field, from_server: bool = True) -> Iterator[str]:
    value = default(schema, field, from_server)
    yield f"    {attribute(field)}: {hint(field.type)}{' | None' * (value == 'None')} = {value}"
    yield from docstring(field.doc)


def codec(held: Type, from_server: bool) -> str:
    match held.kind:
        case "vector" if held.inner.kind == "ubyte":
            return "_codec.Octets()"
        case "vector":
            return f"_codec.Vector({codec(held.inner, from_server)})"
        case "optional":
            return f"_codec.Wrapped({held.name!r}, {codec(held.inner, from_server)})"
        case "vec3":
            return f"_codec.Point({'Vec3()' if from_server else 'None'})"
        case "string":
            return "_codec.Text()"
        case "enum":
            return f"_codec.Choice({held.name})"
        case "table":
            return f"_codec.Nested({held.name})"
        case "union":
            return f"_codec.Union(_MEMBERS[{held.name!r}])"
    return f"_codec.Scalar({held.kind!r}, {_BITS[held.kind]})"


def enum_class(enum: Enum) -> Iterator[str]:
    yield f"\n\nclass {enum.name}(_codec.OpenEnum):"
    yield from docstring(enum.doc)
    for value in enum.values:
        yield f"    {constant(value.name)} = {value.number}"
        yield from docstring(value.doc)


def message_class(schema: Schema, message: Message, from_server: bool) -> Iterator[str]:
    yield f"\n\n@dataclass(frozen=True, slots=True)\nclass {message.name}:"
    yield from docstring(message.doc or message.name)
    for field in message.fields:
        yield from declaration(schema, field, from_server)
    lists = [attribute(field) for field in message.fields if field.type.kind == "vector"]
    if lists:
        # A command may be encoded long after its caller has reused the list.
        yield "\n    def __post_init__(self) -> None:"
        for name in lists:
            yield f"        object.__setattr__(self, {name!r}, tuple(self.{name}))"


def module(schema: Schema) -> Iterator[str]:
    from_server = schema.reachable_from("ServerMessage")
    public = [
        name
        for name in [*schema.enums, *schema.messages, *schema.unions]
        if name not in schema.envelopes() | _TAKEN
    ]
    yield _HEADER
    yield f"__all__ = {sorted(public)!r}"
    for enum in schema.enums.values():
        yield from enum_class(enum)
    for message in schema.messages.values():
        yield from message_class(schema, message, message.name in from_server)
    yield "\n\n_MEMBERS: dict[str, dict[int, type]] = {}"
    for union in schema.unions.values():
        yield f"{union.name}: TypeAlias = {' | '.join(value.name for value in union.values)}"
        members = ", ".join(f"{value.number}: {value.name}" for value in union.values)
        yield f"_MEMBERS[{union.name!r}] = {{{members}}}"
    yield "EVENT_KINDS = {kind: number for number, kind in _MEMBERS['EventBody'].items()}\n"
    for message in schema.messages.values():
        fields = ", ".join(
            f"{attribute(field)!r}: {codec(field.type, message.name in from_server)}"
            for field in message.fields
        )
        yield f"_codec.register({message.name}, {{{fields}}})"


def state(schema: Schema, replica: Replica) -> Iterator[str]:
    yield _STATE_HEADER
    yield "\n@dataclass(eq=False)\nclass EntityState:\n    id: int\n    is_player: bool = False"
    for field in replica.fields.values():
        for line in declaration(schema, field):
            yield re.sub(r"Sequence\[(\w+)\]", r"tuple[\1, ...]", line)
        # Entity's own fields follow this one as positional arguments, as they were released.
        if field.name == "effects":
            yield "    _: KW_ONLY"
    for verb, names in (("ADDS", replica.adders), ("REMOVES", replica.removers)):
        yield f"\n{verb}_ENTITY = (m.{', m.'.join(names)})"
    yield "CHANGES: dict[type, Callable[[_entity.Entity, Any, int], None]] = {}"
    for change in replica.changes:
        event, name = f"m.{change.event.name}", snake_case(change.event.name)
        yield f"\ndef _{name}(entity: _entity.Entity, body: {event}, tick: int) -> None:"
        for each in change.assignments:
            guard = {"mob": "if not entity.is_player: ", "player": "if entity.is_player: "}
            source = each.source and f"body.{attribute(each.source)}"
            value = source or default(schema, each.target)
            value = f"tuple({value})" if each.target.type.kind == "vector" else value
            yield f"    {guard.get(each.subject, '')}entity.{attribute(each.target)} = {value}"
        yield f"    _by_hand.{name}(entity, body, tick)\n" * change.by_hand
        yield f"CHANGES[{event}] = _{name}"
    yield "\nclass Fixtures:\n    def __init__(self) -> None:"
    for fixture in replica.fixtures:
        yield f"        self.{fixture.collection}: dict[int, m.{fixture.event.name}] = {{}}"
    yield "\n    def _clear_fixtures(self) -> None:"
    yield from (f"        self.{fixture.collection}.clear()" for fixture in replica.fixtures)
    yield "\n    def _apply_to_fixtures(self, body: EventBody) -> None:\n        match body:"
    for fixture in replica.fixtures:
        event, held = f"m.{fixture.event.name}", f"self.{fixture.collection}"
        gone = f"FixtureLeft(kind=FixtureKind.{constant(fixture.kind)})"
        gone += f" | {event}(present=False)" * fixture.has_present
        yield f"            case {gone}: {held}.pop(body.id, None)"
        yield f"            case {event}(): {held}[body.id] = body"


def unpack_value(held: Type) -> str:
    match held.kind:
        case "vector":
            return f"[{unpack_value(held.inner)} for _ in range(t.unsigned())]"
        case "optional":
            return unpack_value(held.inner)
        case "table":
            return f"_{snake_case(held.name)}(t.table())"
        case "enum":
            return f"{held.name}(t.unsigned() & 0xFF)"
    return f"t.{packed.method(held)}()"


def unpackers(schema: Schema) -> Iterator[str]:
    yield f'"""{NOTICE}"""\n\nfrom collections.abc import Callable\n\nfrom . import messages as m'
    yield "from ._packed_table import PackedTable\nfrom .messages import *\nfrom .space import Vec3"
    for message in packed.tables(schema):
        yield f"\ndef _{snake_case(message.name)}(t: PackedTable) -> m.{message.name}:"
        yield f"    return m.{message.name}("
        for field in message.fields:
            value = f"{unpack_value(field.type)} if t.has() else {default(schema, field)}"
            yield f"        {'t.has()' if field.type.kind == 'bool' else value},"
        yield "    )"
    yield "\nUNPACKERS: dict[int, tuple[type, Callable[[PackedTable], EventBody]]] = {"
    for number, event in packed.events(schema):
        yield f"    {number}: (m.{event.name}, _{snake_case(event.name)}),"
    yield "}"


def files(schema: Schema, replica: Replica) -> dict[str, str]:
    # With --gen-all, flatc 2.0 leaves out the imports between its modules.
    wire = flatc_files("mobmind/wire/*.py", "--python", schemas=SCHEMA.parent.glob("*.fbs"))
    parts = {"messages.py": module(schema), "_state.py": state(schema, replica)}
    parts["_unpackers.py"] = unpackers(schema)
    written = {name: "\n".join([*lines, ""]) for name, lines in parts.items()}
    return written | {name.removeprefix("mobmind/"): text for name, text in wire.items()}
