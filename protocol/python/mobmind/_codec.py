"""This turns the dataclasses of `messages` into FlatBuffers and back, through flatc's accessors.

`messages` registers each dataclass with one `Kind` for each of its fields.
"""

import enum
import importlib
import operator
import struct
from collections.abc import Callable
from typing import Any, Self, TypeVar

import flatbuffers

from .space import Vec3

T = TypeVar("T")

PREFIX_BYTES = 4
# Offsets can share their targets, so a small frame can stand for a vast message.
_MOST_EXPANSION = 64
_VALUE_ERRORS = (TypeError, ValueError, OverflowError, struct.error)


class CodecError(ValueError):
    """This is a value that its field cannot hold, or bytes that are not a message."""


class OpenEnum(enum.IntEnum):
    """This keeps a value from a newer server, under the name `UNKNOWN_n`."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if not isinstance(value, int) or not 0 <= value <= 0xFF:
            return None
        member = int.__new__(cls, value)
        member._name_ = f"UNKNOWN_{value}"
        member._value_ = value
        return member


class Budget:
    """This is how many more elements and bytes of text one frame may decode to."""

    def __init__(self, frame_bytes: int) -> None:
        self._left = frame_bytes * _MOST_EXPANSION

    def spend(self, count: int) -> int:
        self._left -= count
        if self._left < 0:
            raise CodecError(f"it decodes to more than {_MOST_EXPANSION} times its size")
        return count


def _wire_module(name: str) -> Any:
    return importlib.import_module(f"{__package__}.wire.{name}")


class Kind:
    """This is how one type of value is read and written."""

    # This is its size as an element of a vector.
    size = 4

    def decode(self, raw: Any, budget: Budget) -> Any:
        return raw

    def build(self, builder: Any, value: Any) -> Any:
        """This writes what lies outside the table or vector, before that is begun."""
        return value

    def inline(self, builder: Any, built: Any) -> Any:
        """This writes a struct, which must come just before its slot."""
        return built

    def prepend(self, builder: Any, built: Any) -> None:
        builder.PrependUOffsetTRelative(built)

    def read(self, field: "Field", table: Any, budget: Budget) -> Any:
        return self.decode(field.get(table), budget)

    def add(self, field: "Field", builder: Any, built: Any) -> None:
        field.add(builder, self.inline(builder, built))


class Scalar(Kind):
    def __init__(self, name: str, bits: int) -> None:
        """A negative number of bits means that the type is signed."""
        self.size = abs(bits) // 8
        family = "Float" if name == "float" else "Int" if bits < 0 else "Uint"
        self._wire_name = f"{family}{abs(bits)}"
        self._least = -(256**self.size // 2) if bits < 0 else 0
        self._most = 1 if name == "bool" else self._least + 256**self.size - 1

    def build(self, builder: Any, value: Any) -> Any:
        if self._wire_name == "Float32":
            return struct.unpack("<f", struct.pack("<f", value))[0]
        number = operator.index(value)
        if not self._least <= number <= self._most:
            raise ValueError(f"{number} is not from {self._least} to {self._most}")
        return number

    def prepend(self, builder: Any, built: Any) -> None:
        getattr(builder, f"Prepend{self._wire_name}")(built)


class Choice(Scalar):
    def __init__(self, values: type[OpenEnum]) -> None:
        super().__init__("ubyte", 8)
        self._values = values

    def decode(self, raw: Any, budget: Budget) -> Any:
        return self._values(raw)


class Text(Kind):
    def decode(self, raw: Any, budget: Budget) -> Any:
        if raw is None:
            return ""
        budget.spend(len(raw))
        return raw.decode(errors="replace")

    def build(self, builder: Any, value: Any) -> Any:
        return builder.CreateString(value)


class Point(Kind):
    size = 12

    def __init__(self, absent: Vec3 | None) -> None:
        self._absent = absent
        self._create = _wire_module("Vec3").CreateVec3

    def decode(self, raw: Any, budget: Budget) -> Any:
        return self._absent if raw is None else Vec3(raw.X(), raw.Y(), raw.Z())

    def build(self, builder: Any, value: Any) -> Any:
        return struct.unpack("<3f", struct.pack("<3f", *value))

    def inline(self, builder: Any, built: Any) -> Any:
        return self._create(builder, *built)

    def prepend(self, builder: Any, built: Any) -> None:
        self.inline(builder, built)


class Wrapped(Kind):
    """This is a scalar in a struct, which tells absent from 0."""

    def __init__(self, name: str, scalar: Kind) -> None:
        self._create = getattr(_wire_module(name), f"Create{name}")
        self._scalar = scalar

    def decode(self, raw: Any, budget: Budget) -> Any:
        return None if raw is None else self._scalar.decode(raw.Value(), budget)

    def build(self, builder: Any, value: Any) -> Any:
        return self._scalar.build(builder, value)

    def inline(self, builder: Any, built: Any) -> Any:
        return self._create(builder, built)


class Nested(Kind):
    def __init__(self, message: type) -> None:
        self._message = message

    def decode(self, raw: Any, budget: Budget) -> Any:
        return None if raw is None else _LAYOUTS[self._message].read(raw, budget)

    def build(self, builder: Any, value: Any) -> Any:
        if type(value) is not self._message:
            raise TypeError(f"{type(value).__name__} is not {self._message.__name__}")
        return _LAYOUTS[self._message].write(builder, value)


class Vector(Kind):
    def __init__(self, element: Kind) -> None:
        self._element = element

    def read(self, field: "Field", table: Any, budget: Budget) -> Any:
        count = budget.spend(getattr(table, f"{field.wire_name}Length")())
        return [self._element.decode(field.get(table, i), budget) for i in range(count)]

    def build(self, builder: Any, value: Any) -> Any:
        items = [self._element.build(builder, item) for item in value]
        alignment = 4 if isinstance(self._element, Point) else self._element.size
        builder.StartVector(self._element.size, len(items), alignment)
        for item in reversed(items):
            self._element.prepend(builder, item)
        return builder.EndVector()


class Octets(Vector):
    """This is a list of bytes, which flatc's accessors would read one call at a time."""

    def __init__(self) -> None:
        super().__init__(Scalar("ubyte", 8))

    def read(self, field: "Field", table: Any, budget: Budget) -> Any:
        offset = table._tab.Offset(field.slot)
        return table._tab.String(table._tab.Pos + offset) if offset else b""


class Union(Kind):
    """A member that this release does not know reads as None."""

    def __init__(self, members: dict[int, type]) -> None:
        self._members = members
        self._numbers = {member: number for number, member in members.items()}

    def read(self, field: "Field", table: Any, budget: Budget) -> Any:
        member = self._members.get(getattr(table, f"{field.wire_name}Type")())
        raw = field.get(table) if member else None
        if member is None or raw is None:
            return None
        return _LAYOUTS[member].read_at(raw.Bytes, raw.Pos, budget)

    def build(self, builder: Any, value: Any) -> Any:
        if type(value) not in self._numbers:
            raise TypeError(f"{type(value).__name__} does not belong here")
        return self._numbers[type(value)], _LAYOUTS[type(value)].write(builder, value)

    def add(self, field: "Field", builder: Any, built: Any) -> None:
        field.adder("Type")(builder, built[0])
        field.add(builder, built[1])


class Field:
    """This is a dataclass's attribute, and flatc's functions for it."""

    def __init__(self, table: str, name: str, kind: Kind, slot: int) -> None:
        self.slot = slot
        self._table = table
        self._module = _wire_module(table)
        accessors = getattr(self._module, table)
        stem = "".join(word.capitalize() for word in name.split("_"))
        self.name = name
        self.kind = kind
        # Some releases of flatc escape a keyword and some do not.
        self.wire_name = stem if hasattr(accessors, stem) else f"{stem}_"
        self.get = getattr(accessors, self.wire_name)
        self.add = self.adder()

    def adder(self, suffix: str = "") -> Callable[[Any, Any], None]:
        function: Callable[[Any, Any], None]
        function = getattr(self._module, f"{self._table}Add{self.wire_name}{suffix}")
        return function


class Layout:
    def __init__(self, message: type, kinds: dict[str, Kind]) -> None:
        name = message.__name__
        module = _wire_module(name)
        self._message = message
        self._accessors = getattr(module, name)
        self._start = getattr(module, f"{name}Start")
        self._end = getattr(module, f"{name}End")
        self._fields: list[Field] = []
        # A vtable starts with two sizes, and a union has a slot for its type too.
        slot = 4
        for field, kind in kinds.items():
            self._fields.append(Field(name, field, kind, slot))
            slot += 4 if isinstance(kind, Union) else 2

    def read(self, table: Any, budget: Budget) -> Any:
        return self._message(*[field.kind.read(field, table, budget) for field in self._fields])

    def read_at(self, data: bytes, position: int, budget: Budget) -> Any:
        table = self._accessors()
        table.Init(data, position)
        return self.read(table, budget)

    def write(self, builder: Any, message: Any) -> Any:
        present = [
            (field, self._build(builder, field, value))
            for field in self._fields
            if (value := getattr(message, field.name)) is not None
        ]
        self._start(builder)
        for field, built in present:
            field.kind.add(field, builder, built)
        return self._end(builder)

    def _build(self, builder: Any, field: Field, value: Any) -> Any:
        try:
            return field.kind.build(builder, value)
        except CodecError:
            raise
        except _VALUE_ERRORS as error:
            raise CodecError(f"{self._message.__name__}.{field.name}: {error}") from error


_LAYOUTS: dict[type, Layout] = {}


def register(message: type, kinds: dict[str, Kind]) -> None:
    _LAYOUTS[message] = Layout(message, kinds)


def encode(message: object) -> bytes:
    """This is a whole frame, with its size prefix."""
    builder = flatbuffers.Builder(256)
    builder.FinishSizePrefixed(_LAYOUTS[type(message)].write(builder, message))
    return bytes(builder.Output())


def decode(message: type[T], data: bytes) -> T:
    """This reads all of a frame that has no prefix, so that a bad one is never half applied."""
    try:
        (root,) = struct.unpack_from("<I", data)
        decoded: T = _LAYOUTS[message].read_at(data, root, Budget(len(data)))
    except _VALUE_ERRORS as error:
        raise CodecError(f"the frame is not a {message.__name__}: {error}") from error
    return decoded
