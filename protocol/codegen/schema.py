"""The wire schema as plain data, read from the binary form that `flatc --schema` writes."""

import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flatbuffers import number_types
from flatbuffers.table import Table

SCHEMA = Path(__file__).resolve().parents[1] / "schema" / "mobmind.fbs"
NOTICE = "Generated from protocol/schema by protocol/codegen. Do not edit."

# Values of BaseType in FlatBuffers' reflection schema.
_UNION_TAG, _VECTOR, _OBJECT, _UNION = 1, 14, 15, 16
_PLAIN = {2: "bool", 4: "ubyte", 8: "uint", 10: "ulong", 11: "float", 13: "string"}
_WRAPPERS = {"OptionalFloat", "OptionalBool", "OptionalStance"}


@dataclass(frozen=True)
class Type:
    # bool, ubyte, uint, ulong, float, string, vec3, enum, table, union, vector or optional.
    kind: str
    # Of an enum, table or union, or of the struct that wraps an optional.
    name: str = ""
    # Of a vector or an optional.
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


@dataclass(frozen=True)
class Message:
    name: str
    fields: list[Field]
    doc: str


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

    def reachable_from(self, name: str) -> set[str]:
        """The names of a message or union, and of all that it can hold."""
        if name in self.unions:
            parts = [value.name for value in self.unions[name].values]
        else:
            types = [field.type.element or field.type for field in self.messages[name].fields]
            parts = [held.name for held in types if held.kind in ("table", "union")]
        return {name}.union(*(self.reachable_from(part) for part in parts))

    def envelopes(self) -> set[str]:
        """The names of what only carries other messages, and so stays inside a library."""
        bodies = self.unions["ClientBody"].values + self.unions["ServerBody"].values
        names = {body.name for body in bodies} - {"Subscription", "Welcome", "Batch"}
        names |= {"ClientMessage", "ClientBody", "ServerMessage", "ServerBody"}
        return names | {"Command", "Resume"}


def flatc(*flags: str, output: Path, schemas: Iterable[Path] = (SCHEMA,)) -> None:
    subprocess.run(["flatc", *flags, "-o", output, *schemas], check=True)


def pascal_case(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def write_if_changed(path: Path, text: str) -> None:
    """Leaves an unchanged file alone, so that compilers can skip it."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


class _Node:
    """A table of the reflection schema, whose fields are read by their number."""

    def __init__(self, data: bytes, position: int) -> None:
        self._table = Table(data, position)

    def number(self, field: int, flags: Any, default: int = 0) -> Any:
        return self._table.GetSlot(4 + 2 * field, default, flags)

    def name(self) -> str:
        return str(self._table.String(self._place(0)).decode().rpartition(".")[2])

    def child(self, field: int) -> "_Node":
        return _Node(self._table.Bytes, self._table.Indirect(self._place(field)))

    def children(self, field: int) -> list["_Node"]:
        return [_Node(self._table.Bytes, self._table.Indirect(at)) for at in self._items(field)]

    def doc(self, field: int) -> str:
        return " ".join(self._table.String(at).decode().strip() for at in self._items(field))

    def _place(self, field: int) -> int:
        return int(self._table.Pos + self._table.Offset(4 + 2 * field))

    def _items(self, field: int) -> range:
        offset = self._table.Offset(4 + 2 * field)
        if offset == 0:
            return range(0)
        start = self._table.Vector(offset)
        return range(start, start + 4 * self._table.VectorLen(offset), 4)


class _Reader:
    def __init__(self, data: bytes) -> None:
        root = _Node(data, int.from_bytes(data[:4], "little"))
        self._objects = root.children(0)
        self._enums = root.children(1)

    def schema(self) -> Schema:
        schema = Schema({}, {}, {})
        for node in self._objects:
            if not node.number(2, number_types.BoolFlags):
                schema.messages[node.name()] = Message(node.name(), self._fields(node), node.doc(6))
        for node in self._enums:
            values = [
                Value(value.name(), value.number(1, number_types.Int64Flags), value.doc(4))
                for value in node.children(1)
            ]
            if node.number(2, number_types.BoolFlags):
                schema.unions[node.name()] = Enum(node.name(), values[1:], node.doc(5))
            else:
                schema.enums[node.name()] = Enum(node.name(), values, node.doc(5))
        return schema

    def _fields(self, owner: _Node) -> list[Field]:
        fields = []
        for node in sorted(
            owner.children(1), key=lambda f: int(f.number(2, number_types.Uint16Flags))
        ):
            declared = node.child(1)
            base = declared.number(0, number_types.Int8Flags)
            if base == _UNION_TAG:
                continue
            whole = node.number(4, number_types.Int64Flags)
            default = whole or node.number(5, number_types.Float64Flags)
            fields.append(Field(node.name(), self._type(declared, base), default, node.doc(10)))
        return fields

    def _type(self, declared: _Node, base: int) -> Type:
        index = declared.number(2, number_types.Int32Flags, -1)
        if base == _VECTOR:
            element = declared.number(1, number_types.Int8Flags)
            return Type("vector", element=self._type(declared, element))
        if base == _OBJECT:
            return self._object_type(self._objects[index])
        if index >= 0:
            return Type("union" if base == _UNION else "enum", self._enums[index].name())
        if base not in _PLAIN:
            raise NotImplementedError(f"add FlatBuffers' base type {base} to protocol/codegen")
        return Type(_PLAIN[base])

    def _object_type(self, node: _Node) -> Type:
        if node.name() == "Vec3":
            return Type("vec3")
        if node.name() in _WRAPPERS:
            return Type("optional", node.name(), self._fields(node)[0].type)
        if node.number(2, number_types.BoolFlags):
            raise NotImplementedError(f"add the struct {node.name()} to protocol/codegen")
        return Type("table", node.name())


def load() -> Schema:
    with tempfile.TemporaryDirectory() as folder:
        flatc("--binary", "--schema", "--bfbs-comments", output=Path(folder))
        return _Reader((Path(folder) / "mobmind.bfbs").read_bytes()).schema()
