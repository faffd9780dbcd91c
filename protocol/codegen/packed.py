"""This writes each library's readers for the compact encoding of docs/compact-encoding.md.

A reader takes the fields of one table in order, through the few methods of the library's own
`PackedTable`. So a new event or field needs no code in any library.
"""

from collections.abc import Iterator

from schema import INTEGERS, Message, Schema, Type


def tables(schema: Schema) -> list[Message]:
    """This gives the events and the tables that they hold, each after those that it holds."""
    found: dict[str, Message] = {}

    def add(message: Message) -> None:
        for field in message.fields:
            held = field.type.element or field.type
            if held.kind == "table":
                add(schema.messages[held.name])
        found[message.name] = message

    for event in schema.members("EventBody"):
        add(event)
    return list(found.values())


def method(held: Type) -> str:
    """This names the method of `PackedTable` that reads a value which holds no others."""
    if held.kind in INTEGERS and held.kind != "ulong":
        return "signed" if INTEGERS[held.kind] < 0 else "unsigned"
    names = {"ulong": "id", "float": "number", "string": "text", "vec3": "point", "bool": "flag"}
    return names.get(held.kind, "unsigned")


def events(schema: Schema) -> Iterator[tuple[int, Message]]:
    for value in schema.unions["EventBody"].values:
        yield value.number, schema.messages[value.name]
