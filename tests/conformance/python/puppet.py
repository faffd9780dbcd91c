"""This is the Python library's part in the transcripts. See ../README.md."""

import asyncio
import itertools
import json
import logging
import ssl
import sys
from typing import Any

import mobmind as m
from state import error_kind, held_by


def say(*words: object) -> None:
    print(*words, flush=True)


def watch(mob: m.Entity) -> None:
    say("call added", mob.id)
    mob.on_target_changed(lambda _, __: say("call changed", mob.id, mob.target))
    mob.on_target_found(lambda _, __: say("call found", mob.id, mob.target))
    mob.on_target_lost(lambda _, __: say("call lost", mob.id, mob.target))


def hear(event: m.WorldEvent) -> None:
    if isinstance(event.body, m.Say):
        say("call said", event.body.text)
        if event.body.text == "throw":
            raise ValueError("on purpose")


class ThrownLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say("thrown", record.exc_info and record.exc_info[1])


def report(label: str, future: "asyncio.Future[Any]") -> None:
    try:
        result = future.result()
        say(label, "ok", *([result.tick, result.id] if result else []))
    except m.RefusedError as error:
        say(label, "refused", error.refusal.name, error.message)
    except m.UnansweredError:
        say(label, "lost")


async def obey(client: m.Client, verb: str, label: str = "0") -> None:
    number = int(label)
    if verb == "state":
        say("state", json.dumps({"replica": held_by(client), "now": client.now()}))
    elif verb == "follow":
        client.subscribe(m.subscriptions.follow(number, 30, [m.TargetChanged]))
    elif verb == "step":
        client.step(number).add_done_callback(lambda done: report(label, done))
    else:
        command: m.CommandBody
        command = m.SetFaction(number, "x" * 1000) if verb == "huge" else m.Remove(number)
        try:
            client.send(command).add_done_callback(lambda done: report(label, done))
        except RuntimeError as error:
            say(label, "refused", error)
    if verb == "close":
        await client.close()


async def run(client: m.Client) -> None:
    try:
        await client.connect()
        await client.wait_closed()
    except m.ConnectionFailedError as error:
        say("call stopped", error_kind(error), error.message)


async def main(options: dict[str, Any]) -> None:
    logging.getLogger("mobmind").addHandler(ThrownLog())
    tokens = map(str, itertools.count(1))
    client = m.Client(
        options["servers"],
        role=m.Role[options["role"].upper()],
        token=lambda: next(tokens),
        tls=ssl.create_default_context(cafile=options["ca"]) if options["ca"] else None,
        server_name=options["name"] or None,
        reconnect=options["reconnect"],
        connect_timeout=options["timeout_ms"] / 1000,
        give_up_after=options["give_up_ms"] / 1000,
        first_backoff=0.001,
        max_pending=options["max_pending"],
    )
    client.on_connected(lambda hello: say("call connected", hello.world and hello.world.epoch))
    client.on_synced(lambda: say("call synced"))
    client.on_tick(lambda batch: say("call tick", batch.tick))
    client.replica.on_added(watch)
    client.replica.on_removed(lambda entity: say("call removed", entity.id))
    client.replica.on_event(hear)
    running = asyncio.create_task(run(client))
    while words := (await asyncio.to_thread(sys.stdin.readline)).split():
        await obey(client, *words)
    await client.close()
    await running


if __name__ == "__main__":
    asyncio.run(main(json.loads(sys.argv[1])))
