"""This is the wire schema as plain data, read from the binary form that `flatc --schema` writes.

This is the only reader of the schema. It needs nothing but flatc and Python's own library, because
it also runs in the build of every game that uses the C++ client.
"""

import os
import re
import struct
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SCHEMA = Path(__file__).resolve().parents[1] / "schema" / "mobmind.fbs"
NOTICE = "Generated from protocol/schema by protocol/codegen. Do not edit."

# Each whole-number type has its size in bits, which is negative if it is signed.
INTEGERS = {"ubyte": 8, "short": -16, "ushort": 16, "int": -32, "uint": 32, "ulong": 64}

# These are values of BaseType in FlatBuffers' reflection schema.
_UNION_TAG, _VECTOR, _OBJECT, _UNION = 1, 14, 15, 16
_PLAIN = {2: "bool", 4: "ubyte", 5: "short", 6: "ushort", 7: "int", 8: "uint", 10: "ulong"}
_PLAIN |= {11: "float", 13: "string"}


class SchemaError(Exception):
    """The schema says something that the libraries cannot do, or leaves something unsaid."""


@dataclass(frozen=True)
class Type:
    # The kind is one of INTEGERS, bool, float, string, vec3, enum, table, union, vector, optional.
    kind: str
    # An enum, a table and a union have a name, and so has the struct that wraps an optional.
    name: str = ""
    # A vector and an optional have an element.
    element: "Type | None" = None

    @property
    def inner(self) -> "Type":
        assert self.element is not None
        return self.element


@dataclass(frozen=True)
class Field:
    name: str
    type: Type
    default: float
    doc: str
    attributes: dict[str, str]


@dataclass(frozen=True)
class Message:
    name: str
    fields: list[Field]
    doc: str
    attributes: dict[str, str]


@dataclass(frozen=True)
class Value:
    name: str
    number: int
    doc: str


@dataclass(frozen=True)
class Enum:
    name: str
    values: list[Value]
    doc: str

    def name_of(self, number: float) -> str:
        return next(value.name for value in self.values if value.number == number)


@dataclass(frozen=True)
class Schema:
    messages: dict[str, Message]
    enums: dict[str, Enum]
    unions: dict[str, Enum]

    def members(self, union: str) -> list[Message]:
        return [self.messages[value.name] for value in self.unions[union].values]

    def unions_of(self, message: Message) -> list[str]:
        return [union for union in self.unions if message in self.members(union)]

    def reachable_from(self, name: str) -> set[str]:
        """This gives the names of a message or union, and of all that it can hold."""
        if name in self.unions:
            parts = [value.name for value in self.unions[name].values]
        else:
            types = [field.type.element or field.type for field in self.messages[name].fields]
            parts = [held.name for held in types if held.kind in ("table", "union")]
        return {name}.union(*(self.reachable_from(part) for part in parts))

    def envelopes(self) -> set[str]:
        """This gives the names of what only carries other messages, and so stays inside a
        library.
        """
        bodies = self.unions["ClientBody"].values + self.unions["ServerBody"].values
        names = {body.name for body in bodies} - {"Subscription", "Welcome", "Batch"}
        names |= {"ClientMessage", "ClientBody", "ServerMessage", "ServerBody"}
        return names | {"Command", "Resume"}


def flatc(*flags: str, output: str, schemas: Iterable[Path]) -> None:
    subprocess.run([os.environ.get("FLATC", "flatc"), *flags, "-o", output, *schemas], check=True)


def flatc_files(pattern: str, *flags: str, schemas: Iterable[Path] = (SCHEMA,)) -> dict[str, str]:
    """This gives the text of the matching files that flatc writes, by their relative paths."""
    with tempfile.TemporaryDirectory() as folder:
        flatc(*flags, output=folder, schemas=schemas)
        paths = sorted(Path(folder).glob(pattern))
        return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def pascal_case(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def snake_case(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()


class _Node:
    """This is a table of the reflection schema, whose fields are read by their number."""

    def __init__(self, data: bytes, pointer: int) -> None:
        self._data = data
        self._start = self._follow(pointer)

    def number(self, field: int, layout: str, default: int = 0) -> Any:
        place = self._place(field)
        return self._read(layout, place) if place else default

    def text(self, field: int) -> str:
        return self._string(self._place(field))

    def name(self) -> str:
        return self.text(0).rpartition(".")[2]

    def child(self, field: int) -> "_Node":
        return _Node(self._data, self._place(field))

    def children(self, field: int) -> list["_Node"]:
        return [_Node(self._data, at) for at in self._items(self._place(field), 4)]

    def doc(self, field: int) -> str:
        return " ".join(self._string(at).strip() for at in self._items(self._place(field), 4))

    def attributes(self, field: int) -> dict[str, str]:
        return {pair.text(0): pair.text(1) for pair in self.children(field)}

    def _read(self, layout: str, at: int) -> Any:
        return struct.unpack_from("<" + layout, self._data, at)[0]

    def _follow(self, pointer: int) -> int:
        return pointer + int(self._read("I", pointer))

    def _place(self, field: int) -> int:
        vtable, slot = self._start - self._read("i", self._start), 4 + 2 * field
        offset = self._read("H", vtable + slot) if slot < self._read("H", vtable) else 0
        return int(offset and self._start + offset)

    def _items(self, pointer: int, size: int) -> range:
        if not pointer:
            return range(0)
        start = self._follow(pointer) + 4
        return range(start, start + size * self._read("I", start - 4), size)

    def _string(self, pointer: int) -> str:
        return bytes(self._data[at] for at in self._items(pointer, 1)).decode()


class _Reader:
    def __init__(self, data: bytes) -> None:
        root = _Node(data, 0)
        self._objects = root.children(0)
        self._enums = root.children(1)

    def schema(self) -> Schema:
        schema = Schema({}, {}, {})
        for node in self._objects:
            if not node.number(2, "?"):
                table = Message(node.name(), self._fields(node), node.doc(6), node.attributes(5))
                schema.messages[table.name] = table
        for node in self._enums:
            values = [Value(v.name(), v.number(1, "q"), v.doc(4)) for v in node.children(1)]
            if node.number(2, "?"):
                schema.unions[node.name()] = Enum(node.name(), values[1:], node.doc(5))
            else:
                schema.enums[node.name()] = Enum(node.name(), values, node.doc(5))
        return schema

    def _fields(self, owner: _Node) -> list[Field]:
        fields = []
        for node in sorted(owner.children(1), key=lambda field: int(field.number(2, "H"))):
            base = node.child(1).number(0, "b")
            if base != _UNION_TAG:
                held = self._type(node.child(1), base, f"{owner.name()}.{node.name()}")
                default = node.number(4, "q") or float(node.number(5, "d"))
                fields.append(Field(node.name(), held, default, node.doc(10), node.attributes(9)))
        return fields

    def _type(self, declared: _Node, base: int, where: str) -> Type:
        index = declared.number(2, "i", -1)
        if base == _VECTOR:
            return Type("vector", element=self._type(declared, declared.number(1, "b"), where))
        if base == _OBJECT:
            return self._object_type(self._objects[index], where)
        if index >= 0:
            return Type("union" if base == _UNION else "enum", self._enums[index].name())
        if base not in _PLAIN:
            raise SchemaError(f"{where}: the plain types are {', '.join(_PLAIN.values())}")
        return Type(_PLAIN[base])

    def _object_type(self, node: _Node, where: str) -> Type:
        if not node.number(2, "?"):
            return Type("table", node.name())
        if node.name() == "Vec3":
            return Type("vec3")
        if node.name().startswith("Optional"):
            return Type("optional", node.name(), self._fields(node)[0].type)
        raise SchemaError(f"{where}: the only structs are Vec3 and the Optional ones")


def load(path: Path = SCHEMA) -> Schema:
    with tempfile.TemporaryDirectory() as folder:
        flatc("--binary", "--schema", "--bfbs-comments", output=folder, schemas=[path])
        return _Reader(Path(folder, f"{path.stem}.bfbs").read_bytes()).schema()
