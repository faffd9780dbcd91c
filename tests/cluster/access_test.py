"""Getting into the broker and the cluster, and being kept out."""

import subprocess
from pathlib import Path

from case import LONG_LEASE, ClusterCase
from processes import ARENA, Node
from serving import until

PASSWORD = "correct-horse"


class AccessTest(ClusterCase):
    def make_certificate(self, name: str, holder: str) -> tuple[Path, Path]:
        files = self.folder / f"{name}.crt", self.folder / f"{name}.key"
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        request += f" -subj /CN={name} -addext subjectAltName={holder}"
        words = [*request.split(), "-out", str(files[0]), "-keyout", str(files[1])]
        subprocess.run(words, check=True, capture_output=True)
        return files

    async def check_refused(self, cause: str, *words: object, **variables: str) -> None:
        node = self.launch("refused", *words, **variables)
        self.assertEqual(await node.exit_code(), 2, words)
        self.assertRegex(node.said(), cause)
        self.assertNotIn("wrong-horse", node.said())

    async def test_a_user_and_password(self) -> None:
        await self.start_broker(1, f'authorization {{ user: game, password: "{PASSWORD}" }}')
        await self.check_refused("(?i)authoriz")
        await self.check_refused("(?i)authoriz", "--nats-user=game", "--nats-password=wrong-horse")
        url = self.broker.url.replace("//", "//game:{}@")
        await self.check_refused("(?i)authoriz", MOBMIND_NATS=url.format("wrong-horse"))
        for node in (
            await self.start_node("a", MOBMIND_NATS_USER="game", MOBMIND_NATS_PASSWORD=PASSWORD),
            await self.start_node("b", MOBMIND_NATS=url.format(PASSWORD)),
        ):
            await until(lambda node=node: node.metric("cluster_nodes") == 2)
            self.assertNotIn(PASSWORD, node.said())

    async def test_a_token(self) -> None:
        await self.start_broker(1, f'authorization {{ token: "{PASSWORD}" }}')
        await self.check_refused("(?i)authoriz", "--nats-token", "wrong-horse")
        await until((await self.start_node("a", "--nats-token", PASSWORD)).worlds)

    async def test_tls_checks_both_sides(self) -> None:
        broker, broker_key = self.make_certificate("broker", "DNS:localhost")
        node, node_key = self.make_certificate("node", "DNS:node")
        files = f'cert_file: "{broker}", key_file: "{broker_key}", ca_file: "{node}"'
        await self.start_broker(1, f"tls {{ {files}, verify: true, timeout: 60 }}")
        url = f"tls://localhost:{self.broker.ports[0]}"
        identity = ("--nats-cert", node, "--nats-key", node_key)
        await self.check_refused("SSL|TLS", "--nats-ca", node, *identity, MOBMIND_NATS=url)
        await self.check_refused("SSL|TLS", *identity, MOBMIND_NATS=url)
        # The certificate does not name 127.0.0.1.
        await self.check_refused("SSL|TLS", "--nats-ca", broker, *identity)
        nameless = self.launch("nameless", "--nats-ca", broker, MOBMIND_NATS=url)
        await until(lambda: "cannot connect" in nameless.said())
        await until(
            (await self.start_node("a", "--nats-ca", broker, *identity, MOBMIND_NATS=url)).worlds
        )

    async def test_tls_is_never_given_up(self) -> None:
        await self.start_broker(1)
        await self.check_refused(
            "(?i)secure", MOBMIND_NATS=self.broker.url.replace("nats:", "tls:")
        )

    async def test_a_second_node_of_one_name_is_refused(self) -> None:
        await self.start_broker(1)
        first = await self.start_node("refused", *LONG_LEASE)
        await self.check_refused("another node named")
        self.assertEqual(first.metric("claimed_worlds_total"), 1)

    async def test_a_node_waits_for_its_broker(self) -> None:
        await self.start_broker(1)
        [server] = self.broker.servers.values()
        server.kill()
        patient, hasty = self.launch("a"), self.launch("b")
        await until(lambda: all("cannot connect" in node.said() for node in (patient, hasty)))
        self.assertEqual((patient.status("/healthz"), patient.status("/readyz")), (200, 503))
        self.assertEqual(await hasty.stop(), 0)
        server.start()
        await patient.ready()

    async def test_bad_flags_are_named(self) -> None:
        await self.start_broker(1)
        for cause, *words in (
            ("--node", "--node", "a b"),
            ("--cluster", "--cluster", "a.b"),
            ("--advertise", "--advertise", "host:0"),
            ("--advertise", "--advertise", "tcp://host"),
            ("--nats:", "--nats", "nats://"),
            ("--nats:", "--nats", "http://game:wrong-horse@127.0.0.1:1"),
            ("--nats-password", "--nats-user", "game"),
            ("--nats-key", "--nats-cert", ARENA),
            ("--nats-ca", "--nats-ca", ARENA),
            ("missing", "--nats-creds", self.folder / "missing"),
            ("--data", "--data", self.folder / "data"),
        ):
            await self.check_refused(cause, *words)
        alone = Node(self.stack, self.folder, "alone", ARENA, "--node", "a")
        self.assertEqual((await alone.exit_code(), alone.said()), (2, "--node needs --nats"))
