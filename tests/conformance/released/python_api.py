"""This prints the facts about the Python library that a program may rely on, one to a line."""

import inspect
from collections.abc import Iterator
from enum import Enum
from typing import Any

import mobmind

MODULES = ("space", "subscriptions", "errors", "messages")


def parameters(name: str, function: Any) -> Iterator[str]:
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if each.kind == each.KEYWORD_ONLY else place
        value = each.default
        if repr(value) == "<factory>":
            value = function.__dataclass_fields__[each.name].default_factory()
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        default = "" if value is each.empty else f" = {value!r}"
        yield f"{name}: {where} {each.name}{default}"
    signature = inspect.signature(function).parameters.values()
    yield f"{name}: needs {sum(each.default is each.empty for each in signature)}"


def facts(name: str, value: Any) -> Iterator[str]:
    yield f"{name}: exists"
    if inspect.isfunction(value):
        yield from parameters(name, value)
        yield f"{name}: {'async' if inspect.iscoroutinefunction(value) else 'plain'}"
    elif isinstance(value, type) and issubclass(value, Enum):
        yield from (f"{name}: {each.name} = {each.value}" for each in value)
    elif isinstance(value, type):
        bases = (base.__name__ for base in value.__mro__[1:] if base.__name__ in vars(mobmind))
        yield from (f"{name}: is a {base}" for base in bases)
        if inspect.isfunction(inspect.getattr_static(value, "__init__")):
            yield from parameters(name, value)
        for member, held in inspect.getmembers(value):
            if not member.startswith("_") and not inspect.ismemberdescriptor(held):
                yield f"{name}: has {member}"
                if inspect.isfunction(held):
                    yield from facts(f"{name}.{member}", held)


def main() -> Iterator[str]:
    modules = {"": mobmind} | {f"{name}.": getattr(mobmind, name) for name in MODULES}
    for prefix, module in modules.items():
        for name, value in vars(module).items():
            is_ours = getattr(value, "__module__", "").startswith("mobmind")
            if prefix and getattr(mobmind, name, None) is value:
                continue
            if not name.startswith("_") and (is_ours or name.endswith("Body")):
                yield from facts(prefix + name, value) if is_ours else [f"{prefix}{name}: exists"]
    client = mobmind.Client()
    for name, instance in (("Client", client), ("Replica", client.replica)):
        yield from (f"{name}: has {each}" for each in vars(instance) if not each.startswith("_"))


print(*main(), sep="\n")
