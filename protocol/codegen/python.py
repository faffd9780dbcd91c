"""Writes flatc's accessors (wire/) and typed messages over them (messages.py) into a package.

Usage: python.py PACKAGE_FOLDER
"""

import keyword
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from schema import NOTICE, SCHEMA, Enum, Field, Message, Schema, Type, flatc, load, write_if_changed

_HINTS = {"ubyte": "int", "uint": "int", "ulong": "int", "string": "str", "vec3": "Vec3"}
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


def declaration(schema: Schema, field: Field, from_server: bool) -> str:
    """A field's type and default. Only a client ever leaves out a Vec3."""
    held = field.type
    if held.kind == "vec3" and from_server:
        return "Vec3 = Vec3()"
    if held.kind in ("vec3", "optional", "table", "union"):
        return f"{hint(held)} | None = None"
    if held.kind == "enum":
        name = constant(schema.enums[held.name].name_of(field.default))
        return f"{held.name} = {held.name}.{name}"
    defaults = {"vector": (), "string": "", "bool": bool(field.default), "float": field.default}
    return f"{hint(held)} = {defaults.get(held.kind, int(field.default))!r}"


def codec(held: Type, from_server: bool) -> str:
    match held.kind:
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
    return f"_codec.Scalar({held.kind!r})"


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
        yield f"    {attribute(field)}: {declaration(schema, field, from_server)}"
        yield from docstring(field.doc)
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
        if name not in schema.envelopes()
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


def main(package: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # With --gen-all, flatc 2.0 leaves out the imports between its modules.
        flatc("--python", output=Path(folder), schemas=SCHEMA.parent.glob("*.fbs"))
        for source in Path(folder, "mobmind", "wire").glob("*.py"):
            write_if_changed(package / "wire" / source.name, source.read_text(encoding="utf-8"))
    write_if_changed(package / "messages.py", "\n".join(module(load())) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
