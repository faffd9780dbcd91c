"""This writes the TypeScript library's plain types, their converters to and from flatc's accessors,
the reducers, and a method for each command.
"""

import json
import re
from collections.abc import Iterable, Iterator

import packed
from replica import Replica
from schema import (
    INTEGERS,
    NOTICE,
    Enum,
    Field,
    Message,
    Schema,
    SchemaError,
    Type,
    flatc_files,
    pascal_case,
    snake_case,
)

_PLAIN = {"bool": "boolean", "string": "string", "ulong": "bigint", "vec3": "Vec3"}
_MAY_BE_ABSENT = ("optional", "table", "union")
_OUTSIDE_THE_TABLE = ("string", "vector", "table", "union")


def camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda found: found[1].upper(), name)


def tag_of(union: str) -> str:
    """This gives the key that tells a union's members apart. `kind` and `type` are taken
    by fields.
    """
    return "frame" if union in ("ClientBody", "ServerBody") else union.removesuffix("Body").lower()


def doc(text: str) -> str:
    return f"/** {text} */\n" if text else ""


def either(names: Iterable[str]) -> str:
    return " | ".join(map(repr, names)) or "never"


def type_name(held: Type, suffix: str = "", module: str = "") -> str:
    match held.kind:
        case "optional":
            return type_name(held.inner, suffix, module)
        case "vector":
            return f"{'readonly ' * bool(suffix)}{type_name(held.inner, suffix, module)}[]"
        case "enum" | "table" | "union":
            return module + held.name + suffix * (held.kind != "enum")
    return _PLAIN.get(held.kind, "number")


def read_value(held: Type, get: str, index: str = "") -> str:
    """This reads a field through the accessor `get`, or an item of it with `index`."""
    raw = f"{get}({index})"
    match held.kind:
        case "string":
            return f"{raw} ?? ''"
        case "vec3":
            return f"f.readVec3({raw})"
        case "enum":
            return f"{held.name}Names[{raw}{'!' * bool(index)}] ?? 'unknown'"
        case "optional":
            return f"f.maybe({raw}, (box) => {read_value(held.inner, 'box.value')})"
        case "vector":
            return f"f.readList(t, {get}Length(), (i) => {read_value(held.inner, get, 'i')})"
        case "table":
            return f"read{held.name}({raw}!)" if index else f"f.maybe({raw}, read{held.name})"
        case "union":
            return f"read{held.name}({get}Type(), (into) => {get}(into))"
    return raw + "!" * bool(index)


def write_value(held: Type, value: str, table: str, field: str) -> str:
    """This checks `value`, and gives the scalar or the offset to store."""
    where = f"'{table}.{camel_case(field)}'"
    match held.kind:
        case "string":
            return f"b.createString(f.string({value}, {where}))"
        case "vec3":
            return f"f.writeVec3(b, {value}, {where})"
        case "enum":
            return f"f.choice({value}, {held.name}Names, {where})"
        case "optional":
            inner = write_value(held.inner, value, table, field)
            return f"fb.{held.name}.create{held.name}(b, {inner})"
        case "table" | "union":
            return f"write{held.name}(b, {value})"
        case "vector" if held.inner.kind == "vec3":
            return f"f.writeVec3s(b, f.list({value}, {where}), {where})"
        case "vector":
            item = write_value(held.inner, "item", table, field)
            items = f"f.list({value}, {where}).map((item) => {item})"
            return f"fb.{table}.create{pascal_case(field)}Vector(b, {items})"
        case "bool" | "float" | "ulong":
            check = {"bool": "boolean", "float": "number", "ulong": "id"}[held.kind]
            return f"f.{check}({value}, {where})"
    bits = INTEGERS[held.kind]
    least = -(2 ** (-bits - 1)) if bits < 0 else 0
    return f"f.count({value}, {least}, {least + 2 ** abs(bits) - 1}, {where})"


def default(schema: Schema, field: Field) -> str:
    if field.type.kind == "enum":
        return repr(schema.enums[field.type.name].name_of(field.default).rstrip("_"))
    literals = dict.fromkeys(_MAY_BE_ABSENT, "undefined")
    literals |= {"string": "''", "vector": "[]", "vec3": "{ x: 0, y: 0, z: 0 }"}
    literals |= {"bool": json.dumps(bool(field.default)), "ulong": f"{int(field.default)}n"}
    return literals.get(field.type.kind, str(field.default))


def table(message: Message, tags: list[str]) -> Iterator[str]:
    name, keys = message.name, [camel_case(field.name) for field in message.fields]
    taken = {*tags, "tick", "entity", "subject"} if "event" in tags else set(tags)
    if clashes := taken.intersection(keys):
        raise SchemaError(f"TypeScript uses the name {name}.{clashes.pop()} itself")
    fields = dict(zip(keys, message.fields, strict=True))
    for suffix in ("", "Init"):
        yield f"{doc(message.doc)}export interface {name}{suffix} {{"
        for key, field in fields.items():
            mark = "?" * bool(suffix or field.type.kind in _MAY_BE_ABSENT)
            yield f"{doc(field.doc)}{key}{mark}: {type_name(field.type, suffix)};"
        yield "}"
    yield f"export function read{name}(t: fb.{name}): {name} {{\nreturn {{"
    yield from (f"{key}: {read_value(field.type, f't.{key}')}," for key, field in fields.items())
    yield f"}};\n}}\nconst {name}Keys: string[] = {json.dumps(keys + tags)};"
    yield f"export function write{name}(b: Builder, v: {name}Init): number {{"
    yield f"f.onlyKeys(v, {name}Keys, '{name}');"
    adds = []
    for key, field in fields.items():
        value = write_value(field.type, f"v.{key}", name, field.name)
        add = f"fb.{name}.add{pascal_case(field.name)}"
        # FlatBuffers wants strings, vectors and tables finished before their parent starts.
        if field.type.kind in _OUTSIDE_THE_TABLE:
            yield f"const {key}Offset = v.{key} === undefined ? 0 : {value};"
            value = f"{key}Offset"
        kind = f"{add}Type(b, code{field.type.name}(v.{key})); " * (field.type.kind == "union")
        adds.append(f"if (v.{key} !== undefined) {{ {kind}{add}(b, {value}); }}")
    yield from (f"fb.{name}.start{name}(b);", *adds, f"return fb.{name}.end{name}(b);\n}}")


def union(held: Enum) -> Iterator[str]:
    name, tag = held.name, tag_of(held.name)
    members = {value.name: snake_case(value.name) for value in held.values}
    yield f"export const {name}Names = {json.dumps(list(members.values()))} as const;"
    for suffix in ("", "Init"):
        yield f"export type {name}{suffix} ="
        yield from (f"| ({{ {tag}: '{text}' }} & {m}{suffix})" for m, text in members.items())
    yield f"function read{name}(code: number, open: <T>(into: T) => T | null)"
    yield f": {name} | undefined {{\nswitch (code) {{"
    for member, text in members.items():
        yield f"case fb.{name}.{member}: return f.maybe(open(new fb.{member}()), (t) =>"
        yield f"Object.assign(read{member}(t), {{ {tag}: '{text}' as const }}));"
    yield f"default: return undefined;\n}}\n}}\nfunction code{name}(v: {name}Init): number {{"
    yield f"return f.choice(v.{tag}, {name}Names, '{tag}') + 1;\n}}"
    yield f"function write{name}(b: Builder, v: {name}Init): number {{"
    yield f"code{name}(v);\nswitch (v.{tag}) {{"
    yield from (f"case '{text}': return write{member}(b, v);" for member, text in members.items())
    yield "}\n}"


def messages(schema: Schema) -> Iterator[str]:
    yield "import type { Builder } from 'flatbuffers';\nimport * as f from '../fields.js';"
    yield "import type { Vec3 } from '../space.js';\nimport * as fb from './accessors.js';"
    for name, enum in schema.enums.items():
        names = [value.name.rstrip("_") for value in enum.values]
        yield f"export const {name}Names = {json.dumps(names)} as const;"
        yield doc("`unknown` stands for a value that is newer than this library.")
        yield f"export type {name} = (typeof {name}Names)[number] | 'unknown';"
    for message in schema.messages.values():
        yield from table(message, sorted(set(map(tag_of, schema.unions_of(message)))))
    for held in schema.unions.values():
        yield from union(held)


def commands(schema: Schema) -> Iterator[str]:
    yield "import type { With } from '../fields.js';\nimport { Session } from '../session.js';"
    yield "import type * as wire from './messages.js';\nexport class Commands extends Session {"
    for command in schema.members("CommandBody"):
        name = snake_case(command.name)
        needed = either(camel_case(f.name) for f in command.fields if "needed" in f.attributes)
        fields = f"fields: With<wire.{command.name}Init, {needed}>"
        yield f"{doc(command.doc)}{camel_case(name)}({fields}): Promise<wire.CommandResult> {{"
        yield f"return this.send({{ ...fields, command: '{name}' }});\n}}"
    yield "}"


def state(schema: Schema, replica: Replica) -> Iterator[str]:
    yield "import * as byHand from '../by-hand.js';\nimport { Emitter } from '../emitter.js';"
    yield "import type { Entity } from '../entity.js';\nimport type { Vec3 } from '../space.js';"
    yield "import type { WorldEvent } from '../events.js';"
    yield "import type * as wire from './messages.js';"
    yield "export class EntityState<Events> extends Emitter<Events> {"
    for name, field in replica.fields.items():
        held = type_name(field.type, module="wire.")
        held += " | undefined" * (field.type.kind in _MAY_BE_ABSENT)
        yield f"{doc(field.doc)}{camel_case(name)}: {held} = {default(schema, field)};"
    yield "}"
    for verb, names in (("adds", replica.adders), ("removes", replica.removers)):
        tests = " || ".join(f"event === '{snake_case(name)}'" for name in names)
        yield f"export const {verb}Entity = ({{ event }}: {{ event?: string }}): boolean =>"
        yield f"{tests};"
    yield "export function applyToEntity(entity: Entity, event: WorldEvent): void {"
    yield "switch (event.event) {"
    for change in replica.changes:
        name = snake_case(change.event.name)
        yield f"case '{name}':"
        for each in change.assignments:
            guard = f"if (entity.kind === '{each.subject}') " * bool(each.subject)
            source = each.source and f"event.{camel_case(each.source.name)}"
            value = source or default(schema, each.target)
            yield f"{guard}entity.{camel_case(each.target.name)} = {value};"
        yield f"byHand.{camel_case(name)}(entity, event);\n" * change.by_hand + "break;"
    yield "}\n}\nexport class Fixtures<Events> extends Emitter<Events> {"
    maps = [(camel_case(fixture.collection), fixture) for fixture in replica.fixtures]
    yield from (f"readonly {name} = new Map<bigint, wire.{f.event.name}>();" for name, f in maps)
    yield "protected clearFixtures(): void {"
    yield from (f"this.{name}.clear();" for name, _ in maps)
    yield "}\nprotected applyToFixtures(event: WorldEvent): void {"
    for name, fixture in maps:
        keys = (camel_case(field.name) for field in fixture.event.fields)
        fields = ", ".join(f"{key}: event.{key}" for key in keys)
        yield f"if (event.event === '{fixture.kind}') {{"
        yield f"this.{name}.set(event.id, {{ {fields} }});"
        yield f"if (!event.present) this.{name}.delete(event.id);\n" * fixture.has_present + "}"
        yield f"if (event.event === 'fixture_left' && event.kind === '{fixture.kind}') {{"
        yield f"this.{name}.delete(event.id);\n}}"
    yield "}\n}"


def unpack_value(held: Type) -> str:
    match held.kind:
        case "vector":
            return f"t.list(() => {unpack_value(held.inner)})"
        case "optional":
            return unpack_value(held.inner)
        case "table":
            return f"unpack{held.name}(t.table())"
        case "enum":
            return f"(wire.{held.name}Names[t.unsigned()] ?? 'unknown')"
    return f"t.{packed.method(held)}()"


def unpackers(schema: Schema) -> Iterator[str]:
    yield "import type { PackedTable } from '../packed-table.js';"
    yield "import * as wire from './messages.js';"
    for message in packed.tables(schema):
        parameter = "t" if message.fields else "_"
        yield f"function unpack{message.name}({parameter}: PackedTable): wire.{message.name} {{"
        yield "return {"
        for field in message.fields:
            value = f" ? {unpack_value(field.type)} : {default(schema, field)}"
            yield f"{camel_case(field.name)}: t.has(){value * (field.type.kind != 'bool')},"
        yield "};\n}"
    yield "export function unpackBody(kind: number, t: PackedTable): wire.EventBody | undefined {"
    yield "switch (kind) {"
    for number, event in packed.events(schema):
        tag = f"{{ event: '{snake_case(event.name)}' as const }}"
        yield f"case {number}: return Object.assign(unpack{event.name}(t), {tag});"
    yield "default: return undefined;\n}\n}"


def files(schema: Schema, replica: Replica) -> dict[str, str]:
    # Versions of flatc differ in their index, and older ones leave out the extensions Node needs.
    accessors = {
        name: re.sub(r"(from '\.[^']*)(?<!\.js)'", r"\1.js'", text)
        for name, text in flatc_files("mobmind/wire/*.ts", "--ts", "--gen-all").items()
    }
    fixtures = ", ".join(fixture.event.name for fixture in replica.fixtures)
    parts: dict[str, Iterable[str]] = {
        "accessors.ts": (f"export * from './{name[:-2]}js';" for name in accessors),
        "messages.ts": messages(schema),
        "commands.ts": commands(schema),
        "state.ts": state(schema, replica),
        "unpackers.ts": unpackers(schema),
        "fixture-types.ts": [f"export type {{ {fixtures} }} from './messages.js';"],
    }
    return accessors | {n: "\n".join([f"// {NOTICE}", *lines, ""]) for n, lines in parts.items()}
