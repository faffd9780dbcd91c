"""These tests run all four libraries against the real server. See README.md."""

import asyncio
import math
import socket
from typing import Any

import mobmind
from comparing import differences
from harness import DEADLINE_SECONDS, DRIVERS, MOBMIND, Driver, ServerCase
from proxy import Direction, Proxy

HERO, DUMMY, DOOR, LAMP, THING = (str(2**53 + n) for n in (1, 3, 7, 9, 11))
WOLF, FRIEND = str(2**63 + 5), str(2**64 - 1)


async def answers(drivers: list[Driver], line: str = "") -> dict[str, Any]:
    for driver in drivers:
        if line:
            driver.tell(line)
    return {driver.name: await driver.answer() for driver in drivers}


def without_past(states: dict[str, Any]) -> dict[str, Any]:
    """A latecomer cannot know where an entity was before its snapshot."""
    for state in states.values():
        for entity in state["replica"]["entities"].values():
            del entity["before"]
    return states


class LibraryCase(ServerCase):
    async def everyone(self, role: str, server: str, **options: str) -> list[Driver]:
        return [await self.drive(library, role, server, **options) for library in DRIVERS]

    def agreed(self, by_name: dict[str, Any], key: str = "") -> Any:
        """This checks that all gave the same answer, or the same part of one, and returns it."""
        parts = {name: answer[key] if key else answer for name, answer in by_name.items()}
        (first_name, first), *others = parts.items()
        for name, part in others:
            found = "\n".join(differences(first, part))
            self.assertFalse(found, f"{first_name} and {name} differ")
        return first


class Conformance(LibraryCase):
    async def test_every_library_hosts_and_observes_the_same_world_across_cuts(self) -> None:
        port = await self.serve("--stepped", "--resume-window", "600")
        runs = {}
        for library in DRIVERS:
            async with mobmind.Client(
                f"127.0.0.1:{port}", role=mobmind.Role.HOST, lobby=True, connect_timeout=60
            ) as lobby:
                await lobby.create_world(library, "arena", stepped=True)
            runs[f"the world that {library} hosts"] = await self.run_world(library, port)
        run = self.agreed(runs)
        self.check_results(run["results"])
        self.check_arrival(run["replicas"][0])
        self.check_zeros(run["replicas"][1])
        self.check_the_rest(run)

    async def run_world(self, library: str, port: int) -> dict[str, Any]:
        direct, proxy = f"127.0.0.1:{port}", await self.proxy(port)
        host = await self.drive(library, "host", proxy.address, library)
        observers = await self.everyone("observer", proxy.address, world=library)
        everyone = [host, *observers]
        self.agreed(await answers(everyone), "replica")

        results = {"arrive": await host.ask("play arrive 20")}
        replicas = [self.agreed(await answers(everyone, "watch 20"), "replica")]
        # The server applies these commands, but their results and all the batches are lost.
        results["fight"] = await self.play_across_cut(everyone, proxy, "down", "fight", 40)
        # These never reach it.
        results["zeros"] = await self.play_across_cut(everyone, proxy, "up", "zeros", 60)
        await host.ask("play rest 70")
        states = await answers(everyone, "watch 70")
        self.assertEqual(self.agreed(states, "resumed"), [False, True, True])
        self.agreed(states, "targets")
        self.agreed(states, "replica")

        # Their snapshots are the server's own word on what the events should have added up to.
        latecomers = await self.everyone("observer", direct, world=library)
        states |= {
            f"{name}, come late": state for name, state in (await answers(latecomers)).items()
        }
        replicas.append(self.agreed(without_past(states), "replica"))
        queries = self.agreed(await answers(everyone, "ask"))
        replicas.append(self.agreed(await answers(everyone, "narrow"), "replica"))
        await host.ask("play leave 75")
        states = await answers(everyone, "watch 75")
        replicas.append(self.agreed(states, "replica"))
        for driver in everyone + latecomers:
            await driver.finish()
        targets = self.agreed(states, "targets")
        return {"results": results, "replicas": replicas, "queries": queries, "targets": targets}

    async def play_across_cut(
        self, everyone: list[Driver], proxy: Proxy, direction: Direction, act: str, tick: int
    ) -> Any:
        host, *observers = everyone
        proxy.lose(direction)
        host.tell(f"play {act} {tick}")
        for observer in observers:
            observer.tell(f"watch {tick}")
        await asyncio.wait_for(proxy.until_lost(), DEADLINE_SECONDS)
        if direction == "down":
            async with mobmind.Client(
                f"127.0.0.1:{proxy.server_port}", world=host.world, connect_timeout=60
            ) as witness:
                await asyncio.wait_for(witness.wait_for_tick(tick), DEADLINE_SECONDS)
        await proxy.cut()
        results = await host.answer()
        self.agreed(await answers(observers), "replica")
        return results

    def check_results(self, results: dict[str, list[Any]]) -> None:
        self.assertEqual(results["arrive"].pop(), ["UNKNOWN_ID"])
        for act, tick in (("arrive", 1), ("fight", 21), ("zeros", 41)):
            self.assertEqual({result[0] for result in results[act]}, {tick}, results[act])
        self.assertEqual(results["arrive"][2][1], WOLF)
        self.assertIn(int(results["fight"][10][1]), range(2**52, 2**53))

    def check_arrival(self, replica: Any) -> None:
        """What later becomes 0 starts as something else."""
        friend = replica["entities"][FRIEND]
        self.assertEqual((friend["yaws"][0], friend["enums"][3]), (90, "CROUCHING"))
        self.assertEqual((friend["health"], friend["flags"][3]), ([50, 50], True))
        self.assertEqual(replica["lamps"], {LAMP: [True, [44, 2, 5], 6, 2]})
        self.assertTrue(replica["doors"][DOOR][0])
        self.assertEqual(replica["doors"]["2"], [False, [42, 0, 4], [43, 3, 5]])
        self.assertEqual(replica["obstacles"]["1"], [[44, 0, 6], [45, 2, 7], 30, True])
        self.assertEqual(replica["regions"], {"1": ["town", [42, 0, 1], [47, 3, 4], True, 2]})
        self.assertEqual(replica["entities"]["1"]["target"], HERO)

    def check_zeros(self, replica: Any) -> None:
        entities = replica["entities"]
        friend = entities[FRIEND]
        self.assertEqual((friend["positions"][0], friend["yaws"][0]), ([0, 0, 0], 0))
        self.assertEqual((friend["health"], friend["flags"][3]), ([0, 75], False))
        self.assertEqual((friend["enums"][1], friend["enums"][3]), ("DEAD", "STANDING"))
        self.assertEqual(replica["lamps"], {LAMP: [False, [44, 2, 5], 6, 0]})
        self.assertEqual(replica["doors"], {DOOR: [False, [12, 0, 5], [13, 3, 7]]})
        self.assertEqual(replica["things"], {THING: ["caché", [9.5, 0, 9.5]]})
        self.assertEqual(replica["obstacles"], {"1": [[44, 0, 6], [45, 2, 7], 0, False]})
        self.assertEqual(replica["regions"], {"1": ["town", [42, 0, 1], [47, 3, 4], False, 2]})
        # Each command that crossed a cut counted once.
        self.assertEqual(entities[DUMMY]["health"], [100 - 30 + 5 - 7, 100])
        self.assertEqual(sum(entity["names"][0] == "post" for entity in entities.values()), 3)
        self.assertEqual(
            (entities[DUMMY]["names"][3:], entities[WOLF]["names"][3:]), ([], ["chill"])
        )
        self.assertNotEqual(entities[WOLF]["positions"][0], entities[WOLF]["positions"][1])

    def check_the_rest(self, run: dict[str, Any]) -> None:
        corner, last = run["replicas"][2:]
        self.assertEqual((DUMMY in corner["entities"], "6" in corner["entities"]), (True, False))
        self.assertEqual((corner["lamps"], last["entities"]["1"]["target"]), ({}, "0"))
        self.assertEqual(run["targets"][:2], [f"1 changed {HERO}", f"1 found {HERO}"])
        self.assertIn(f"1 lost {HERO}", run["targets"])
        queries = run["queries"]
        self.assertEqual((queries["sight"][:3], queries["clear"]), ([5, 120, HERO], False))
        self.assertEqual((queries["templates"], len(queries["points"])), (["arena"], 3))
        self.assertGreater(queries["path"][0], 30)

    async def test_another_server_at_the_address_replaces_the_replica(self) -> None:
        proxy = await self.proxy(await self.serve("--stepped"))
        host = await self.drive("python", "host", proxy.address)
        observers = await self.everyone("observer", proxy.address)
        await answers([host, *observers])
        await host.ask("play arrive 20")
        self.assertIn(
            HERO, self.agreed(await answers(observers, "watch 20"), "replica")["entities"]
        )
        proxy.server_port = await self.serve("--stepped", "--resume-window", "600")
        await proxy.cut()
        await host.ask("play rest 30")
        states = await answers(observers, "watch 30")
        self.assertEqual(self.agreed(states, "resumed"), [False, False])
        self.assertNotIn(HERO, self.agreed(states, "replica")["entities"])


class EveryTick(LibraryCase):
    async def test_the_libraries_agree_at_every_tick_and_with_new_snapshots(self) -> None:
        server = f"127.0.0.1:{await self.serve('--stepped')}"
        host = await self.drive("python", "host", server)
        observers = await self.everyone("observer", server)
        await answers([host, *observers])
        acts = {1: "arrive", 21: "fight", 41: "zeros", 121: "leave"}
        for tick in range(1, 201):
            await host.ask(f"play {acts.get(tick, 'rest')} {tick}")
            states = await answers(observers, f"watch {tick}")
            if tick % 7 == 1:
                latecomer = await self.drive(next(iter(DRIVERS)), "observer", server)
                states["a new snapshot"] = await latecomer.answer()
                await latecomer.finish()
                without_past(states)
            self.assertEqual(self.agreed(states, "replica")["tick"], tick)


class Compact(LibraryCase):
    async def test_the_libraries_unpack_alike_and_stay_near_the_plain_stream(self) -> None:
        port = await self.serve("--stepped", "--resume-window", "600")
        proxy = await self.proxy(port)
        host = await self.drive("python", "host", f"127.0.0.1:{port}")
        observers = await self.everyone("observer", proxy.address, encoding="compact")
        await answers([host, *observers])
        acts = {2: "arrive", 22: "fight", 42: "zeros", 62: "encounter", 122: "leave"}
        farthest = 0.0
        for tick in range(2, 141, 2):
            if tick == 62:
                await proxy.cut()
            await host.ask(f"play {acts.get(tick, 'rest')} {tick}")
            plain = await host.ask(f"watch {tick}")
            states = await answers(observers, f"watch {tick}")
            self.assertEqual(self.agreed(states, "targets"), plain["targets"])
            entities = self.agreed(states, "replica")["entities"]
            self.assertEqual(entities.keys(), plain["replica"]["entities"].keys())
            for key, exact in plain["replica"]["entities"].items():
                for part in ("names", "enums", "flags", "health", "target", "profile", "own"):
                    self.assertFalse(list(differences(entities[key][part], exact[part])), part)
                error = math.dist(entities[key]["positions"][0], exact["positions"][0])
                farthest = max(farthest, error)
        self.assertEqual(self.agreed(states, "resumed"), [False, True])
        # Without any rounding, the stream would not have been compact.
        self.assertTrue(0.001 < farthest <= 0.05, farthest)


class Encounter(LibraryCase):
    async def test_every_library_hosts_an_encounter_and_shows_it_to_latecomers(self) -> None:
        server = f"127.0.0.1:{await self.serve('--stepped')}"
        lobby = mobmind.Client(server, role=mobmind.Role.HOST, lobby=True, connect_timeout=60)
        runs = {}
        async with lobby:
            for library in DRIVERS:
                await lobby.create_world(library, "arena", stepped=True)
        for library in DRIVERS:
            host = await self.drive(library, "host", server, library)
            await host.answer()
            await host.ask("play arrive 20")
            results = await host.ask("play encounter 31")
            self.assertEqual([result[0] for result in results], [21] * len(results), library)
            latecomer = await self.drive(library, "observer", server, library)
            warned = (await latecomer.answer())["news"]
            await host.ask("play rest 50")
            await host.ask("play interrupt 51")
            last = await self.drive(library, "observer", server, library)
            await last.answer()
            states = {
                str(n): await d.ask("watch 51") for n, d in enumerate((host, latecomer, last))
            }
            replica = self.agreed(without_past(states), "replica")
            runs[library] = {"replica": replica, "warned": warned, "news": states["0"]["news"]}
        run = self.agreed(runs)

        light, fire = ["light", 0.25], ["attack", "fire", "GROUND", [20.5, 0, 9.5], 2]
        self.assertEqual(run["warned"], [[*fire, 0.5], light])
        for news in (
            light,
            [*fire, 1],
            ["signal", "gong"],
            ["landed", "fire", HERO],
            ["knocked_back", 2],
            ["interrupted", "fire"],
        ):
            self.assertIn(news, run["news"])
        replica = run["replica"]
        warden, pet = replica["entities"]["20"], replica["entities"]["21"]
        self.assertEqual(
            (warden["own"], warden["health"][1]), (["furious", "boss", False, "0"], 600)
        )
        self.assertEqual((pet["own"][3], pet["visible_to"]), (HERO, [HERO]))
        self.assertEqual(list(replica["zones"].values()), [["fire", [20.5, 0, 9.5], 2, 30]])
        self.assertEqual([shot[0] for shot in replica["projectiles"].values()], ["dart"])
        self.assertEqual(sum(e["names"][0] == "post" for e in replica["entities"].values()), 6)


class Access(LibraryCase):
    async def test_tls_and_tokens_let_in_only_the_right_clients(self) -> None:
        secret, certificate, key = (self.folder / name for name in ("secret", "cert", "key"))
        secret.write_text("a secret that only this test knows")
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=a"
        files = "-addext subjectAltName=IP:127.0.0.1 -keyout key -out cert"
        await self.output_of(*request.split(), *files.split())
        flags = ("--secret-file", secret, "--tls-cert", certificate, "--tls-key", key)
        server, ca = f"127.0.0.1:{await self.serve('--stepped', *flags)}", str(certificate)
        token = (
            await self.output_of(
                MOBMIND, "token", "--secret-file", secret, "--role", "observer", "--world", "arena"
            )
        ).strip()

        admitted = await answers(await self.everyone("observer", server, token=token, ca=ca))
        self.assertIn(DUMMY, self.agreed(admitted, "replica")["entities"])
        for role, shown in (("observer", "a.b.c"), ("host", token)):
            refusal = self.agreed(
                await answers(await self.everyone(role, server, token=shown, ca=ca))
            )
            self.assertEqual(refusal["error"], "token")
            self.assertIn("token", refusal["message"])
        plain = await answers(await self.everyone("observer", server, token=token))
        self.assertEqual(self.agreed(plain, "error"), "connection")

    async def test_an_unknown_world_is_refused_in_the_servers_words(self) -> None:
        server = f"127.0.0.1:{await self.serve()}"
        refusal = self.agreed(await answers(await self.everyone("host", server, world="attic")))
        self.assertEqual(refusal["error"], "closed")
        self.assertIn("attic", refusal["message"])

    async def test_a_dead_server_is_an_error(self) -> None:
        held = self.enterContext(socket.socket())
        held.bind(("127.0.0.1", 0))
        drivers = await self.everyone("observer", f"127.0.0.1:{held.getsockname()[1]}")
        self.assertEqual(self.agreed(await answers(drivers), "error"), "connection")
