"""This writes the C++ library's plain structs, reducers, and helpers for commands and requests.

The .inc files are included by the library's own sources, which define the functions that they call.
"""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace

import packed
from replica import Replica
from schema import INTEGERS, NOTICE, Field, Message, Schema, Type, snake_case

# Designated initialisers depend on the order in which Entity's members were released.
_RELEASED_ORDER = """id target is_player type state rate stance detected aggression action_delay
untargetable health max_health sight_radius sight_angle turn_rate radius tick_rate at velocity
motion turn archetype faction clip effects"""
_OWN_MEMBERS = {
    "id": "EntityId id = 0;",
    "is_player": "bool is_player = false;",
    "tick_rate": "// This is the tick rate of its world.\nfloat tick_rate = 20;",
    "at": "// It stands here when it is not travelling.\nVec3 at;",
    "motion": "std::optional<Motion> motion;",
    "turn": "Turn turn;",
}


def comment(text: str) -> str:
    return "".join(f"// {line}\n" for line in textwrap.wrap(text, 96))


def helper_name(message: Message) -> str:
    return snake_case(message.name).removesuffix("_query")


class Generator:
    def __init__(self, schema: Schema, replica: Replica) -> None:
        self._schema, self._replica = schema, replica
        self._helpers = {"command": schema.members("CommandBody")}
        self._helpers["request"] = schema.members("RequestBody")
        self._from_server = schema.reachable_from("ServerMessage")
        held = [Type("table", fixture.event.name) for fixture in replica.fixtures]
        self._read = self._tables(held + [field.type for field in replica.fields.values()])
        sent = [message for messages in self._helpers.values() for message in messages]
        self._written = self._tables(f.type for m in sent for f in self._parameters(m))

    def _tables(self, types: Iterable[Type]) -> dict[str, Message]:
        """This gives the tables that these types hold, each after those that it holds itself."""
        tables: dict[str, Message] = {}
        for held in (each.element or each for each in types):
            # A WorldCommand is the library's own Command.
            if held.kind == "table" and held.name != "WorldCommand":
                table = self._schema.messages[held.name]
                tables |= self._tables(field.type for field in self._members(table))
                tables[table.name] = table
        return tables

    def _members(self, table: Message) -> Iterator[Field]:
        for field in table.fields:
            if "cpp_flat" in field.attributes:
                first, *rest = self._schema.messages[field.type.name].fields
                yield replace(first, name=field.name)
                yield from (replace(each, name=f"{field.name}_{each.name}") for each in rest)
            elif "fixture" not in table.attributes or field.name not in ("id", "present"):
                yield field

    def _parameters(self, message: Message) -> list[Field]:
        if "cpp_struct" in message.attributes:
            return [Field("fields", Type("table", message.name), 0, "", {"needed": ""})]
        return message.fields

    def _type(self, held: Type, is_optional: bool = False) -> str:
        match held.kind:
            case "vector":
                return f"std::vector<{self._type(held.inner)}>"
            case "optional":
                return f"std::optional<{self._type(held.inner)}>"
            case "vec3" | "table" if is_optional:
                return f"std::optional<{self._type(held)}>"
            case "table":
                return self._schema.messages[held.name].attributes.get("cpp_struct", held.name)
            case "enum":
                return f"wire::{held.name}"
        if bits := INTEGERS.get(held.kind):
            return f"std::{'u' * (bits > 0)}int{abs(bits)}_t"
        return {"string": "std::string", "vec3": "Vec3"}.get(held.kind, held.kind)

    def _declare(self, owner: str, field: Field) -> str:
        is_given = field.attributes.keys() & {"needed", "cpp_zero"}
        is_always_sent = field.type.kind == "vec3" and owner in self._from_server
        return f"{self._type(field.type, not (is_given or is_always_sent))} {field.name}"

    def _default(self, field: Field) -> str:
        held = field.type
        if held.kind == "enum":
            return f"wire::{held.name}::{self._schema.enums[held.name].name_of(field.default)}"
        if held.kind in INTEGERS:
            return str(int(field.default))
        literals = {"bool": str(bool(field.default)).lower(), "float": f"{float(field.default)}F"}
        return literals.get(held.kind, "{}")

    def _member(self, owner: str, field: Field) -> str:
        return f"{comment(field.doc)}{self._declare(owner, field)} = {self._default(field)};"

    def _reading(self, held: Type, raw: str, is_item: bool = False) -> str:
        if held.kind == "vector":
            item = self._reading(held.inner, "item", is_item=True)
            return f"read_list({raw}, [](auto item) {{ return {item}; }})"
        if held.kind == "optional" or (held.kind == "table" and not is_item):
            value = f"{raw}->value()" if held.element else f"read(*{raw})"
            return f"{raw} ? std::optional({value}) : std::nullopt"
        forms = {"string": "std::string(text_of({}))", "vec3": "vec_of({})", "table": "read(*{})"}
        return forms.get(held.kind, "{}").format(raw)

    def _writing(self, table: Message, prefix: str) -> str:
        """This gives the call that writes the table from variables whose names start with
        `prefix`.
        """
        arguments = ["builder"]
        for field in table.fields:
            value = prefix + field.name
            if "cpp_flat" in field.attributes:
                flat = self._schema.messages[field.type.name]
                rest = "".join(f", write(builder, {value}_{f.name})" for f in flat.fields[1:])
                create = f"wire::Create{flat.name}(builder, write(builder, {value}){rest})"
                arguments.append(f"{value}.empty() ? Offset<wire::{flat.name}>() : {create}")
            elif field.type.kind == "optional":
                arguments.append(f"wrap<wire::{field.type.name}>({value})")
            else:
                arguments.append(f"write(builder, {value})")
        return f"wire::Create{table.name}({', '.join(arguments)})"

    def _signature(self, family: str, message: Message, with_defaults: bool) -> str:
        fields = self._parameters(message)
        needed = max((n for n, f in enumerate(fields) if "needed" in f.attributes), default=-1)
        parameters = ", ".join(
            self._declare("", field) + f" = {self._default(field)}" * (with_defaults and n > needed)
            for n, field in enumerate(fields)
        )
        answer = f"wire::{message.attributes['answer']}" if "answer" in message.attributes else ""
        result = "Command" if family == "command" else f"Request<{answer or 'void'}>"
        return f"{result} {helper_name(message)}({parameters})"

    def types(self) -> Iterator[str]:
        for table in (self._read | self._written).values():
            name = self._type(Type("table", table.name))
            yield f"{comment(table.doc)}struct {name} {{"
            yield from (self._member(table.name, field) for field in self._members(table))
            yield f"bool operator==(const {name}&) const = default;\n}};\n"
        maps = {
            fixture.collection: f"std::unordered_map<std::uint64_t, {fixture.event.name}>"
            for fixture in self._replica.fixtures
        }
        yield "// This part of a Replica belongs to no entity.\nclass Fixtures {\npublic:"
        yield from (f"const {t}& {name}() const {{ return {name}_; }}" for name, t in maps.items())
        yield "protected:\nvoid apply_to_fixtures(const wire::Event& event);\nprivate:"
        yield from (f"{held} {name}_;" for name, held in maps.items())
        yield "};"

    def entity_members(self) -> Iterable[str]:
        held = {name: self._member("Entered", f) for name, f in self._replica.fields.items()}
        return (dict.fromkeys(_RELEASED_ORDER.split(), "") | _OWN_MEMBERS | held).values()

    def helper_declarations(self) -> Iterator[str]:
        for family, messages in self._helpers.items():
            yield f"namespace {family} {{"
            yield from (f"{comment(m.doc)}{self._signature(family, m, True)};" for m in messages)
            yield "}"

    def helpers(self) -> Iterator[str]:
        for table in self._written.values():
            held = self._type(Type("table", table.name))
            yield f"static Offset<wire::{table.name}> write(Builder& builder, const {held}& from)"
            yield f"{{ return {self._writing(table, 'from.')};\n}}"
        for family, messages in self._helpers.items():
            for message in messages:
                names = [field.name for field in self._parameters(message)]
                kept = ", ".join(f"kept_{name} = std::move({name})" for name in names)
                body = self._writing(message, "kept_")
                if "cpp_struct" in message.attributes:
                    body = "write(builder, kept_fields)"
                yield f"namespace {family} {{\n{self._signature(family, message, False)} {{"
                yield f"return {{wire::{family.capitalize()}Body::{message.name},"
                yield f"[{kept}](Builder& builder) {{ return {body}.Union(); }}}};\n}}\n}}"

    def reducers(self) -> Iterator[str]:
        replica = self._replica
        for table in self._read.values():
            values = (self._reading(f.type, f"from.{f.name}()") for f in self._members(table))
            held = self._type(Type("table", table.name))
            yield f"static {held} read(const wire::{table.name}& from) {{"
            yield f"return {{{', '.join(values)}}};\n}}"
        for verb, names in (("adds", replica.adders), ("removes", replica.removers)):
            tests = " || ".join(f"kind == wire::EventBody::{name}" for name in names)
            yield f"bool {verb}_entity(wire::EventBody kind) {{ return {tests}; }}"
        yield "static void apply_to_entity(Entity& entity, const wire::Event& event, Tick tick) {"
        for change in replica.changes:
            yield f"if (const auto* body = event.body_as_{change.event.name}()) {{"
            for each in change.assignments:
                guard = {"mob": "if (!entity.is_player) ", "player": "if (entity.is_player) "}
                value = self._default(each.target)
                if each.source:
                    value = self._reading(each.source.type, f"body->{each.source.name}()")
                yield f"{guard.get(each.subject, '')}entity.{each.target.name} = {value};"
            yield "by_hand(entity, *body, tick);" if change.by_hand else "(void)body;"
            yield "return;\n}"
        yield "}\nvoid Fixtures::apply_to_fixtures(const wire::Event& event) {"
        yield "const auto* left = event.body_as_FixtureLeft();"
        for fixture in replica.fixtures:
            held = f"{fixture.collection}_"
            yield f"if (const auto* body = event.body_as_{fixture.event.name}()) {{"
            yield f"{held}[body->id()] = read(*body);"
            yield f"if (!body->present()) {held}.erase(body->id());" * fixture.has_present + "}"
            yield f"if (left && left->kind() == wire::FixtureKind::{fixture.kind}) {{"
            yield f"{held}.erase(left->id());\n}}"
        yield "}"

    def _unpacking(self, held: Type) -> str:
        match held.kind:
            case "vector":
                return f"from.list([&] {{ return {self._unpacking(held.inner)}; }})"
            case "optional":
                return f"wire::{held.name}({self._unpacking(held.inner)})"
            case "table":
                return f"from.table(unpack_{snake_case(held.name)})"
        value = f"from.read_{packed.method(held)}()"
        if held.kind in ("string", "vec3"):
            return value
        return f"static_cast<{self._type(held)}>({value})"

    def unpackers(self) -> Iterator[str]:
        """The server always writes strings, lists and points, so these do too."""
        absent = {"string": "from.no_text()", "vec3": "wire::Vec3()", "table": "0U"}
        for table in packed.tables(self._schema):
            name = f"unpack_{snake_case(table.name)}"
            yield f"static Offset<wire::{table.name}> {name}(PackedTable& from) {{"
            arguments = ["from.builder()"]
            for field in table.fields:
                kind, value = field.type.kind, self._unpacking(field.type)
                zero = absent.get(kind, f"{self._type(field.type)}{{}}")
                value = {
                    "bool": "from.has()",
                    "vector": value,
                    "optional": f"from.has() ? std::optional({value}) : std::nullopt",
                }.get(kind, f"from.has() ? {value} : {zero}")
                yield f"const auto {field.name}_ = {value};"
                forms = {"vec3": "&{0}_", "optional": "{0}_ ? &*{0}_ : nullptr"}
                arguments.append(forms.get(kind, "{0}_").format(field.name))
            yield f"return wire::Create{table.name}({', '.join(arguments)});\n}}"
        yield "static Offset<void> unpack_body(std::uint64_t kind, PackedTable& from) {"
        yield "switch (kind) {"
        for number, event in packed.events(self._schema):
            yield f"case {number}: return unpack_{snake_case(event.name)}(from).Union();"
        yield "default: return {};\n}\n}"


def files(schema: Schema, replica: Replica) -> dict[str, str]:
    generator = Generator(schema, replica)
    parts = {
        "mobmind_types.inc": generator.types(),
        "mobmind_entity_members.inc": generator.entity_members(),
        "mobmind_helper_declarations.inc": generator.helper_declarations(),
        "mobmind_helpers.inc": generator.helpers(),
        "mobmind_reducers.inc": generator.reducers(),
        "mobmind_unpackers.inc": generator.unpackers(),
    }
    return {name: "\n".join([f"// {NOTICE}", *lines, ""]) for name, lines in parts.items()}
