"""This measures one thin client while mobs hunt a party of four who run and stop.

It is a measurement and not a test: docs/performance.md says how to run it.
"""

import argparse
import asyncio
import contextlib
import math
import tempfile
import time
from pathlib import Path

import mobmind
from mobmind import Vec3, subscriptions

HERO = 100
TICK_RATE = 20
LEG_SECONDS = 6
PACKET_BYTES = 500


def world_with(mobs: int) -> str:
    rows = "\n".join(["." * 60] * 60)
    return (
        f'level.rows = """\n{rows}"""\n'
        "archetypes.ghoul = { leash = 200, sight = { radius = 40, angle = 360 } }\n"
        f'spawners = [{{ archetype = "ghoul", count = {mobs}, at = [30, 0, 30], radius = 12 }}]\n'
    )


def spot_of(player: int, leg: int) -> Vec3:
    """The party runs 12 m along a side of a pentagon in each leg."""
    around, apart = math.tau * leg / 5, math.tau * player / 4
    x = 30 + 10.2 * math.sin(around) + 2 * math.sin(apart)
    return Vec3(x, 0, 30 + 10.2 * math.cos(around) + 2 * math.cos(apart))


class Link:
    """This is a loopback proxy that counts what goes to the client, and can slow it down."""

    def __init__(self, port: int, bytes_a_second: float) -> None:
        self._port, self._rate = port, bytes_a_second
        self.carried = 0

    async def relay(self, upward: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        downward, server = await asyncio.open_connection("127.0.0.1", self._port)
        with contextlib.suppress(OSError, asyncio.CancelledError):
            await asyncio.gather(self._pass_up(upward, server), self._pass_down(downward, client))

    async def _pass_up(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        while data := await source.read(PACKET_BYTES):
            sink.write(data)
        sink.close()

    async def _pass_down(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        free_at = 0.0
        while data := await source.read(PACKET_BYTES):
            # A sleep that ends a little late must not make the link narrower.
            free_at = max(free_at, time.monotonic() - 0.02) + len(data) / self._rate
            await asyncio.sleep(max(0, free_at - time.monotonic()))
            self.carried += len(data)
            sink.write(data)


def target_events_of(client: mobmind.Client) -> list[tuple[int, int, object]]:
    noted: list[tuple[int, int, object]] = []

    def note(mob: mobmind.Entity, event: object) -> None:
        noted.append((client.tick, mob.id, event))

    client.replica.on_target_changed(note)
    client.replica.on_target_found(note)
    client.replica.on_target_lost(note)
    return noted


async def measure(port: int, flags: argparse.Namespace) -> None:
    link = Link(port, flags.kbit * 125)
    proxy = await asyncio.start_server(link.relay, "127.0.0.1", 0)
    around = subscriptions.follow(HERO, 50)
    targets_only = subscriptions.world(
        [mobmind.TargetChanged, mobmind.TargetFound, mobmind.TargetLost]
    )
    host = mobmind.Client(f"127.0.0.1:{port}", role=mobmind.Role.HOST, subscription=targets_only)
    thin = mobmind.Client(
        f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}",
        subscription=around if flags.plain else subscriptions.thinned(around),
        compact=not flags.plain,
        reconnect=False,
    )
    wanted, heard = target_events_of(host), target_events_of(thin)
    lags: list[float] = []
    resyncs: list[mobmind.ResyncCause] = []
    thin.on_resync(resyncs.append)
    thin.on_tick(lambda batch: lags.append((host.tick - batch.tick) / TICK_RATE))
    async with host, thin:
        first_tick = host.tick
        for player in range(4):
            await host.send(mobmind.SetPlayer(HERO + player, spot_of(player, 0)))
        for leg in range(1, flags.seconds // LEG_SECONDS + 1):
            # One of them slips away now and then, so that there are target events to lose.
            await host.send(mobmind.SetUntargetable(HERO + 1, leg % 2 == 0))
            for player in range(4):
                await host.send(mobmind.Walk(HERO + player, spot_of(player, leg), 4))
            await asyncio.sleep(LEG_SECONDS)
        seconds = (thin.tick - first_tick) / TICK_RATE
    # Mobs enter with the targets that they took in the tick when the player joined.
    settled = range(first_tick + 2 * TICK_RATE, min(thin.tick, host.tick) + 1)
    wanted, heard = ([each for each in noted if each[0] in settled] for noted in (wanted, heard))
    later = lags[len(lags) // 2 :]
    print(f"{link.carried / seconds / 1000:.1f} kB a second of game time, over {seconds:.0f} s")
    print(f"lag: {lags[-1]:.2f} s at the end, at most {max(later):.2f} s in the second half")
    print(f"{len(resyncs)} resyncs; all {len(wanted)} target events came: {heard == wanted}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", help="the program mobmind")
    parser.add_argument("--mobs", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--kbit", type=float, default=math.inf, help="the link's rate a second")
    parser.add_argument("--plain", action="store_true", help="neither thin nor compact")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        world = Path(folder) / "party.toml"
        world.write_text(world_with(flags.mobs))
        server = await asyncio.create_subprocess_exec(
            flags.server,
            "serve",
            world,
            "--port=0",
            "--http-port=0",
            stdout=asyncio.subprocess.PIPE,
        )
        try:
            assert server.stdout is not None
            await measure(int((await server.stdout.readline()).rpartition(b":")[2]), flags)
        finally:
            server.terminate()
            await server.wait()


if __name__ == "__main__":
    asyncio.run(main())
