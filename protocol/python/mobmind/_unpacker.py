"""This turns the compact encoding back into plain events, so that nothing else has to know it."""

from dataclasses import replace

from . import messages as m
from ._codec import CodecError
from ._packed_table import PackedTable
from ._state import ADDS_ENTITY, REMOVES_ENTITY
from ._unpackers import UNPACKERS

_MOST_NAMES = 65_536


class Unpacker:
    """It must see every batch and snapshot of one stream, in order, also across a resume."""

    def __init__(self) -> None:
        self._owners: dict[int, tuple[int, m.Subject]] = {}
        self._names: dict[int, str] = {}

    def unpack(self, message: m.Batch | m.Snapshot) -> m.Batch | m.Snapshot:
        """This gives the message with its `packed` as `events`, or raises a `CodecError`."""
        if isinstance(message, m.Snapshot) and message.reset:
            self._owners.clear()
            self._names.clear()
        if not message.packed:
            return message
        records = PackedTable(bytes(message.packed), self._names)
        events = []
        while not records.at_end():
            if event := self._read(records.sized()):
                events.append(event)
        return replace(message, events=events, packed=())

    def _read(self, record: PackedTable) -> m.Event | None:
        number, key = record.unsigned(), record.unsigned()
        if number == 0:
            if key >= _MOST_NAMES:
                raise CodecError("there are too many packed names")
            self._names[key] = record.rest_as_text()
        if number not in UNPACKERS:
            return None
        kind, unpack = UNPACKERS[number]
        if kind in ADDS_ENTITY:
            subject = m.Subject(record.unsigned() & 0xFF)
            self._owners[key] = record.id(), subject
        owner = self._owners.get(key) if key else (0, m.Subject.WORLD)
        if kind in REMOVES_ENTITY:
            self._owners.pop(key, None)
        return m.Event(*owner, unpack(record.open())) if owner else None
