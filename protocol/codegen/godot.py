"""This writes the Godot add-on's messages and reducers, as typed GDScript.

flatc has no GDScript, so each message reads and writes its own table, through the add-on's
MobmindReader and MobmindWriter. Each is a global class with the prefix Mobmind, since an inner
class named Damage would clash with a game's own.
"""

from collections.abc import Iterator

from replica import Replica
from schema import INTEGERS, NOTICE, Field, Message, Schema, Type, snake_case

# These are keywords, and members of every object.
_RESERVED = {"and", "as", "await", "break", "call", "class", "const", "continue", "else", "enum"}
_RESERVED |= {"for", "free", "func", "get", "if", "in", "is", "match", "not", "or", "pass", "read"}
_RESERVED |= {"reference", "return", "script", "self", "set", "signal", "static", "var", "while"}
_RESERVED |= {"write"}
_HINTS = dict.fromkeys(INTEGERS, "int") | {"string": "String", "vec3": "Vector3"}
_BITS = INTEGERS | {"bool": 8, "enum": 8, "float": 32, "vec3": 96, "string": 32, "table": 32}


def name_of(field: Field) -> str:
    return field.name + "_" * (field.name in _RESERVED)


def constant(name: str) -> str:
    return name.rstrip("_").upper()


def comment(text: str) -> list[str]:
    return [f"## {text}"] if text else []


def hint(held: Type) -> str:
    match held.kind:
        case "vector":
            return f"Array[{hint(held.inner)}]"
        case "enum":
            return f"Mobmind.{held.name}"
        case "table":
            return f"Mobmind{held.name}"
        case "union":
            return "MobmindMessage"
        case "optional":
            return "Variant"
    return _HINTS.get(held.kind, held.kind)


def default(schema: Schema, field: Field) -> str:
    held = field.type
    if held.kind == "enum":
        return f"{hint(held)}.{constant(schema.enums[held.name].name_of(field.default))}"
    if held.kind in INTEGERS:
        return str(int(field.default))
    values = {"vector": "[]", "string": '""', "vec3": "Vector3.ZERO"}
    values |= {"bool": str(bool(field.default)).lower(), "float": repr(float(field.default))}
    return values.get(held.kind, "null")


def size_of(held: Type) -> int:
    return abs(_BITS[held.kind]) // 8


def reading(held: Type, place: str) -> str:
    match held.kind:
        case "optional":
            return reading(held.inner, place)
        case "table":
            return f"{hint(held)}.read(reader, reader.follow({place}))"
        case "string":
            return f"reader.text({place})"
        case "vec3":
            return f"reader.point({place})"
        case "float":
            return f"reader.bytes.decode_float({place})"
        case "bool":
            return f"reader.bytes.decode_u8({place}) != 0"
        case "enum":
            return f"reader.bytes.decode_u8({place}) as {hint(held)}"
    bits = INTEGERS[held.kind]
    return f"reader.bytes.decode_{'s' if bits < 0 else 'u'}{abs(bits)}({place})"


def writing(held: Type, place: str, value: str, label: str) -> str:
    match held.kind:
        case "table":
            return f"writer.link({place}, {value}.write(writer))"
        case "string":
            return f"writer.link({place}, writer.text({value}))"
        case "vec3":
            return f"writer.put_point({place}, {value})"
        case "float":
            return f"writer.put_float({place}, {value})"
    return f'writer.put_int({place}, int({value}), {_BITS[held.kind]}, "{label}")'


class MessageClass:
    def __init__(self, schema: Schema, message: Message) -> None:
        self._schema, self._message = schema, message
        self._name = f"Mobmind{message.name}"
        self._from_server = message.name in schema.reachable_from("ServerMessage")
        self._from_client = message.name in schema.reachable_from("ClientMessage")
        # A union has two slots: its kind, and then its table.
        self._slots: list[tuple[int, Field]] = []
        self._count = 0
        for field in message.fields:
            self._count += 2 if field.type.kind == "union" else 1
            self._slots.append((self._count - 1, field))

    def lines(self) -> Iterator[str]:
        yield f"class_name {self._name}\nextends MobmindMessage"
        yield from comment(self._message.doc)
        # Fields such as min and range keep their names, and no message calls those functions.
        yield '\n@warning_ignore_start("shadowed_global_identifier")'
        for field in self._message.fields:
            if field.type.kind == "union":
                members = self._schema.unions[field.type.name].values
                loads = ", ".join(f'preload("{snake_case(each.name)}.gd")' for each in members)
                yield f"const KINDS: Array = [null, {loads}]"
                yield "## This is the place of the body's class in KINDS.\nvar kind: int = 0"
            yield from comment(field.doc)
            yield f"var {self._declaration(field)}"
        if self._from_client:
            yield from self._constructor()
            yield from self._write()
        if self._from_server:
            yield from self._read()

    def _may_be_null(self, field: Field) -> bool:
        is_spare_point = field.type.kind == "vec3" and "needed" not in field.attributes
        return field.type.kind == "optional" or (is_spare_point and not self._from_server)

    def _declaration(self, field: Field, prefix: str = "") -> str:
        if self._may_be_null(field):
            return f"{prefix}{name_of(field)}: Variant = null"
        return f"{prefix}{name_of(field)}: {hint(field.type)} = {default(self._schema, field)}"

    def _constructor(self) -> Iterator[str]:
        fields = sorted(self._message.fields, key=lambda field: "needed" not in field.attributes)
        if fields:
            parameters = ", ".join(self._declaration(field, "p_") for field in fields)
            yield f"\n\nfunc _init({parameters}) -> void:"
        for field in fields:
            # A command may be encoded long after its caller has reused the list.
            copy = ".duplicate()" * (field.type.kind == "vector")
            yield f"\t{name_of(field)} = p_{name_of(field)}{copy}"

    def _read(self) -> Iterator[str]:
        yield f"\n\nstatic func read(reader: MobmindReader, table: int) -> {self._name}:"
        keep = "var places := " * bool(self._slots)
        yield f"\tvar made := new()\n\t{keep}reader.fields(table, {self._count})"
        for slot, field in self._slots:
            held, place, target = field.type, f"places[{slot}]", f"made.{name_of(field)}"
            if held.kind == "union":
                yield f"\tif {place} and places[{slot - 1}]:"
                yield f"\t\tmade.kind = reader.bytes.decode_u8(places[{slot - 1}])"
                yield "\t\tif made.kind > 0 and made.kind < KINDS.size():"
                yield f"\t\t\t{target} = KINDS[made.kind].read(reader, reader.follow({place}))"
            elif held.kind == "vector":
                yield f"\tfor item: int in reader.items({place}, {size_of(held.inner)}):"
                yield f"\t\t{target}.append({reading(held.inner, 'item')})"
            else:
                yield f"\tif {place}:\n\t\t{target} = {reading(held, place)}"
        yield "\treturn made"

    def _write(self) -> Iterator[str]:
        """The table comes first, and what it points to after it."""
        yield "\n\nfunc write(writer: MobmindWriter) -> int:"
        yield f"\tvar _table := writer.start_table({self._count})"
        later: list[str] = []
        for slot, field in self._slots:
            held, value = field.type, name_of(field)
            label = f"{self._message.name}.{field.name}"
            if held.kind not in ("union", "table", "string", "vector"):
                held = held.element or held
                guard = f"if {value} != null: " * self._may_be_null(field)
                place = f"writer.add_field({slot}, {size_of(held)})"
                yield f"\t{guard}{writing(held, place, value, label)}"
                continue
            if held.kind == "union":
                kind = f'writer.kind_in(KINDS, {value}, "{label}")'
                yield f'\twriter.put_int(writer.add_field({slot - 1}, 1), {kind}, 8, "")'
                held = Type("table")
            is_needed = "needed" in field.attributes and held.kind != "table"
            present = "" if is_needed else f" if {value} else 0"
            yield f"\tvar _{slot}: int = writer.add_field({slot}, 4){present}"
            later.append(f"\tif _{slot}:")
            if held.kind == "vector":
                size = size_of(held.inner)
                item = writing(held.inner, f"_first + _i * {size}", f"{value}[_i]", label)
                later.append(f"\t\tvar _first := writer.vector(_{slot}, {value}.size(), {size})")
                later.append(f"\t\tfor _i: int in {value}.size():\n\t\t\t{item}")
            else:
                later.append(f"\t\t{writing(held, f'_{slot}', value, label)}")
        yield "\twriter.end_table(_table)"
        yield from later
        yield "\treturn _table"


def enums(schema: Schema) -> Iterator[str]:
    yield "class_name Mobmind\nextends RefCounted\n## These are the protocol's enums.\n"
    for enum in schema.enums.values():
        yield from comment(enum.doc)
        values = ", ".join(f"{constant(value.name)} = {value.number}" for value in enum.values)
        yield f"enum {enum.name} {{ {values} }}"


def entity_state(schema: Schema, replica: Replica) -> Iterator[str]:
    yield "class_name MobmindEntityState\nextends RefCounted\n"
    yield "var id: int = 0\nvar is_player: bool = false"
    for field in replica.fields.values():
        yield from comment(field.doc)
        yield f"var {name_of(field)}: {hint(field.type)} = {default(schema, field)}"


def replica_state(schema: Schema, replica: Replica) -> Iterator[str]:
    kinds = {value.name: value.number for value in schema.unions["EventBody"].values}
    yield "class_name MobmindReplicaState\nextends RefCounted\n"
    for verb, names in (("ADDS", replica.adders), ("REMOVES", replica.removers)):
        yield f"const {verb}_ENTITY: Array[int] = {[kinds[name] for name in names]}"
    for fixture in replica.fixtures:
        yield f"var {fixture.collection}: Dictionary[int, Mobmind{fixture.event.name}] = {{}}"
    yield "\n\nfunc _clear_fixtures() -> void:"
    yield from (f"\t{fixture.collection}.clear()" for fixture in replica.fixtures)
    yield "\n\nfunc _apply_to_fixtures(body: Variant) -> void:"
    for fixture in replica.fixtures:
        event = f"Mobmind{fixture.event.name}"
        gone = "body is MobmindFixtureLeft and body.kind == Mobmind.FixtureKind."
        gone += (
            constant(fixture.kind)
            + f" or body is {event} and not body.present" * fixture.has_present
        )
        yield f"\tif {gone}:\n\t\t{fixture.collection}.erase(body.id)"
        yield f"\telif body is {event}:\n\t\t{fixture.collection}[body.id] = body"
    yield "\n"
    yield "static func _apply_to(entity: MobmindEntity, event: MobmindEvent, tick: int) -> void:"
    yield "\tmatch event.kind:"
    for change in replica.changes:
        yield f"\t\t{kinds[change.event.name]}:"
        if change.by_hand or any(each.source for each in change.assignments):
            yield f"\t\t\tvar body: Mobmind{change.event.name} = event.body"
        for each in change.assignments:
            guard = {"mob": "if not entity.is_player: ", "player": "if entity.is_player: "}
            value = f"body.{name_of(each.source)}" if each.source else default(schema, each.target)
            value += ".duplicate()" * (each.target.type.kind == "vector")
            yield f"\t\t\t{guard.get(each.subject, '')}entity.{name_of(each.target)} = {value}"
        if change.by_hand:
            yield f"\t\t\tMobmindByHand.{snake_case(change.event.name)}(entity, body, tick)"


def files(schema: Schema, replica: Replica) -> dict[str, str]:
    parts = {
        f"messages/{snake_case(name)}.gd": MessageClass(schema, message).lines()
        for name, message in schema.messages.items()
    }
    parts["enums.gd"] = enums(schema)
    parts["entity_state.gd"] = entity_state(schema, replica)
    parts["replica_state.gd"] = replica_state(schema, replica)
    return {name: "\n".join([f"# {NOTICE}", *lines, ""]) for name, lines in parts.items()}
