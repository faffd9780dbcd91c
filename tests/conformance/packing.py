"""This writes events in the compact encoding, by docs/compact-encoding.md and without rounding."""

import struct
from dataclasses import fields, replace
from typing import Any

import schema
from mobmind import Vec3
from mobmind import messages as m

_SCHEMA = schema.load()
_KINDS = {value.name: value.number for value in _SCHEMA.unions["EventBody"].values}
_LOW_BITS = 2**52 - 1


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + varint(value // 128)


def sized(content: bytes) -> bytes:
    return varint(len(content)) + content


def _zigzag(value: int) -> int:
    return 2 * value if value >= 0 else -2 * value - 1


def _id(value: int) -> bytes:
    return varint(value >> 53 << 53 | (value & _LOW_BITS) << 1 | value >> 52 & 1)


def _number(value: float) -> bytes:
    for form, scale in enumerate((1, 4, 100)):
        if round(value * scale) / scale == value:
            return varint(_zigzag(round(value * scale)) * 4 + form)
    return varint(3) + struct.pack("<f", value)


def _point(point: Vec3, earlier: list[Vec3]) -> bytes:
    def centimetres(of: Vec3) -> list[int] | None:
        scaled = [round(value * 100) for value in (of.x, of.y, of.z)]
        return scaled if Vec3(*(value / 100 for value in scaled)) == of else None

    base = next(filter(None, map(centimetres, earlier)), [0, 0, 0])
    repeated = earlier[:2]
    earlier.append(point)
    if point in repeated:
        return varint((repeated.index(point) + 1) * 4 + 3)
    at = centimetres(point)
    if at is None:
        return varint(3) + b"".join(map(_number, (point.x, point.y, point.z)))
    # Each form must get its turn, whichever would be the shortest.
    form = 0 if at[1] == base[1] else 2 - len(earlier) % 2
    x, y, z = (_zigzag(a - b * (form != 2)) for a, b in zip(at, base, strict=True))
    return varint(x * 4 + form) + (varint(y) if form else b"") + varint(z)


class Packer:
    """It serves one connection."""

    def __init__(self) -> None:
        self._keys: dict[int, int] = {}
        self._names: dict[str, int] = {}
        self._records = b""

    def pack(self, message: m.ServerBody) -> m.ServerBody:
        if not isinstance(message, m.Batch | m.Snapshot) or not message.events:
            return message
        if isinstance(message, m.Snapshot) and message.reset:
            self._names.clear()
        self._records = b""
        for event in message.events:
            record = self._event(event)
            self._records += sized(record)
        return replace(message, events=[], packed=self._records)

    def _event(self, event: m.Event) -> bytes:
        name = type(event.body).__name__
        key = self._keys.setdefault(event.entity, len(self._keys) + 1) if event.entity else 0
        head = varint(_KINDS[name]) + varint(key)
        if "adds_entity" in _SCHEMA.messages[name].attributes:
            head += varint(event.subject) + _id(event.entity)
        return head + self._table(event.body)

    def _table(self, table: Any) -> bytes:
        declared = _SCHEMA.messages[type(table).__name__].fields
        mask, values = 0, b""
        points: list[Vec3] = []
        for bit, (field, attribute) in enumerate(zip(declared, fields(table), strict=True)):
            value = getattr(table, attribute.name)
            if value and value != Vec3(0, 0, 0):
                mask |= 1 << bit
                values += self._value(field.type, value, points)
        return varint(mask) + values if mask else b""

    def _value(self, held: schema.Type, value: Any, points: list[Vec3]) -> bytes:
        if held.kind == "vector":
            items = [self._value(held.inner, item, points) for item in value]
            return varint(len(items)) + b"".join(items)
        if held.kind == "vec3":
            return _point(value, points)
        writers: dict[str, Any] = {
            "bool": lambda _: b"",
            "ulong": _id,
            "float": _number,
            "string": self._text,
            "table": lambda table: sized(self._table(table)),
        }
        return bytes(writers.get(held.kind, varint)(value))

    def _text(self, text: str) -> bytes:
        """Words stand for names here, and everything else is spelled out."""
        if len(text) < 4 or not text.isalpha():
            return varint(len(text.encode()) * 2 + 1) + text.encode()
        if text not in self._names:
            self._names[text] = len(self._names)
            self._records += sized(varint(0) + varint(self._names[text]) + text.encode())
        return varint(self._names[text] * 2)
