"""This reads the values of the compact encoding, which docs/compact-encoding.md describes."""

import struct

from ._codec import CodecError
from .space import Vec3

_SCALES = (1, 4, 100)
_LOW_BITS = 2**53 - 1
_FLOAT = struct.Struct("<f")
_POINT = struct.Struct("<3f")


def _unzigzag(value: int) -> int:
    return value >> 1 ^ -(value & 1)


class PackedTable:
    __slots__ = ("_at", "_data", "_earliest", "_first", "_mask", "_names")

    def __init__(self, data: bytes, names: dict[int, str]) -> None:
        self._data, self._names = data, names
        self._at = self._mask = 0
        # Later points are offsets from this one, in centimetres, or repeat one of the earliest two.
        self._first: tuple[int, int, int] | None = None
        self._earliest: list[Vec3] = []

    def at_end(self) -> bool:
        return self._at == len(self._data)

    def open(self) -> "PackedTable":
        """This reads the mask that says which fields follow."""
        self._mask = 0 if self.at_end() else self.unsigned()
        return self

    def has(self) -> bool:
        """This says whether the next field is there."""
        self._mask, bit = divmod(self._mask, 2)
        return bit == 1

    def unsigned(self, most_bytes: int = 7) -> int:
        value = shift = 0
        for byte in self._data[self._at : self._at + most_bytes]:
            self._at += 1
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
            shift += 7
        raise CodecError("a packed number is too long, or cut short")

    def signed(self) -> int:
        return _unzigzag(self.unsigned())

    def flag(self) -> bool:
        return self.unsigned() != 0

    def id(self) -> int:
        value = self.unsigned(10) & 0xFFFF_FFFF_FFFF_FFFF
        return value & ~_LOW_BITS | (value & _LOW_BITS) >> 1 | (value & 1) << 52

    def number(self) -> float:
        rest, form = divmod(self.unsigned(), 4)
        bits = self._take(4) if form == 3 else _FLOAT.pack(_unzigzag(rest) / _SCALES[form])
        return float(_FLOAT.unpack(bits)[0])

    def point(self) -> Vec3:
        rest, form = divmod(self.unsigned(), 4)
        point = self._special_point(rest) if form == 3 else self._rounded_point(form, rest)
        if len(self._earliest) < 2:
            self._earliest.append(point)
        return point

    def text(self) -> str:
        number, is_spelled = divmod(self.unsigned(), 2)
        if is_spelled:
            return self._take(number).decode(errors="replace")
        if number not in self._names:
            raise CodecError("a packed name was never defined")
        return self._names[number]

    def rest_as_text(self) -> str:
        return self._data[self._at :].decode(errors="replace")

    def sized(self) -> "PackedTable":
        return PackedTable(self._take(self.unsigned()), self._names)

    def table(self) -> "PackedTable":
        return self.sized().open()

    def _take(self, count: int) -> bytes:
        self._at += count
        if self._at > len(self._data):
            raise CodecError("the packed events end too soon")
        return self._data[self._at - count : self._at]

    def _special_point(self, which: int) -> Vec3:
        if which > len(self._earliest):
            raise CodecError("a packed point repeats one that is not there")
        if which:
            return self._earliest[which - 1]
        return Vec3(self.number(), self.number(), self.number())

    def _rounded_point(self, form: int, head: int) -> Vec3:
        x, y, z = _unzigzag(head), self.signed() if form else 0, self.signed()
        if self._first is None:
            self._first = x, y, z
        elif form != 2:
            x, y, z = x + self._first[0], y + self._first[1], z + self._first[2]
        return Vec3(*_POINT.unpack(_POINT.pack(x / 100, y / 100, z / 100)))
