"""A real Apache Kafka broker on loopback, and mirrors that read from it."""

import json
import os
import random
import select
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from harness import PATIENCE, PROGRAMS, ROOT, Argument, Json, run, wait_for

JARS = ROOT / "build-tools/kafka/libs"
USER, PASSWORD = "sealer", "correct horse 7f3a"

# Short time-outs, so that a killed member or broker is soon replaced.
HASTY = ["session.timeout.ms=6000", "heartbeat.interval.ms=300", "reconnect.backoff.max.ms=500"]

PROPERTIES = """
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:{control}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:{plain},SASL_SSL://127.0.0.1:{secure},CONTROLLER://127.0.0.1:{control}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
log.dirs=data
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=5000
log.cleaner.dedupe.buffer.size=2000000
num.io.threads=2
num.network.threads=1
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config=\
org.apache.kafka.common.security.plain.PlainLoginModule required user_{user}="{password}";
ssl.keystore.type=PEM
ssl.keystore.location=keystore.pem
"""


def is_installed() -> bool:
    return JARS.is_dir() and all(shutil.which(program) for program in ("java", "kcat"))


def lasting_port() -> int:
    """Below those that the kernel hands out, so that it is still free when the broker restarts."""
    while True:
        port = random.SystemRandom().randrange(20000, 32000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            return port


def wire_string(text: str) -> bytes:
    return struct.pack(">h", len(text)) + text.encode()


class Broker:
    """All its state is in its folder, so that several processes can use one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.certificate = folder / "cert.pem"
        self._pid_file = folder / "pid"
        self._child: subprocess.Popen[bytes] | None = None
        if not (folder / "ports").exists():
            self._format()
        self._ports = json.loads((folder / "ports").read_text())
        self.address = f"127.0.0.1:{self._ports['plain']}"
        self.secure_address = f"127.0.0.1:{self._ports['secure']}"

    def _java(self, *arguments: str) -> "subprocess.Popen[bytes]":
        light = ["-Xmx384m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
        quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
        with (self.folder / "output.txt").open("ab") as output:
            command = ["java", *light, quiet, "-cp", f"{JARS}/*", *arguments]
            return subprocess.Popen(
                command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )

    def _format(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        key = self.folder / "key.pem"
        run("ratchetlogctl", "make-cert", "--name", "127.0.0.1", "--cert", self.certificate, "--key", key)
        (self.folder / "keystore.pem").write_text(key.read_text() + self.certificate.read_text())
        ports: dict[str, int] = {}
        while len(set(ports.values())) < 3:
            ports = {name: lasting_port() for name in ("plain", "secure", "control")}
        (self.folder / "server.properties").write_text(
            PROPERTIES.format(user=USER, password=PASSWORD, **ports)
        )
        tool = self._java(
            "kafka.tools.StorageTool", "format", "-t", "A" * 21 + "w", "-c", "server.properties"
        )
        assert tool.wait(PATIENCE) == 0, self.output()
        (self.folder / "ports").write_text(json.dumps(ports))

    def output(self) -> str:
        return (self.folder / "output.txt").read_text(errors="replace")[-4000:]

    def start(self) -> None:
        """Does nothing if it is running."""
        if self._pid_file.exists():
            return
        child = self._child = self._java("kafka.Kafka", "server.properties")
        self._pid_file.write_text(str(child.pid))

        def is_up() -> bool:
            assert child.poll() is None, self.output()
            return "broker 1 at" in run("kcat", "-b", self.address, "-L", "-m", 1, exits=None).stdout

        wait_for(is_up, "the broker to start", pause=0.2)

    def kill(self) -> None:
        if not self._pid_file.exists():
            return
        pid = int(self._pid_file.read_text())
        self._pid_file.unlink()
        if self._child and self._child.poll() is not None and self._child.pid == pid:
            return
        process = os.pidfd_open(pid)
        signal.pidfd_send_signal(process, signal.SIGKILL)
        select.select([process], [], [], PATIENCE)
        os.close(process)

    def _ask(self, api: int, version: int, body: bytes) -> bytes:
        """kcat cannot manage topics, and the JVM's own tools take seconds to start."""
        request = struct.pack(">hhi", api, version, 1) + wire_string("tests") + body
        with socket.create_connection(("127.0.0.1", self._ports["plain"]), PATIENCE) as connection:
            connection.sendall(struct.pack(">i", len(request)) + request)
            with connection.makefile("rb") as reply:
                return reply.read(struct.unpack(">i", reply.read(4))[0])

    def create_topic(self, topic: str, partitions: int = 1, max_message: int = 1048588) -> None:
        limit = struct.pack(">i", 1) + wire_string("max.message.bytes") + wire_string(str(max_message))
        layout = struct.pack(">ihi", partitions, 1, 0)
        request = (
            struct.pack(">i", 1) + wire_string(topic) + layout + limit + struct.pack(">i?", 30000, False)
        )
        wait_for(lambda: self._ask(19, 2, request).endswith(b"\0\0\xff\xff"), f"topic {topic}", pause=0.2)
        listing = ["kcat", "-b", self.address, "-L", "-t", topic]
        wait_for(lambda: run(*listing).stdout.count("leader 1") == partitions, f"the leaders of {topic}")

    def delete_topic(self, topic: str) -> None:
        assert (
            self._ask(20, 1, struct.pack(">i", 1) + wire_string(topic) + struct.pack(">i", 30000))[-2:]
            == b"\0\0"
        )
        wait_for(lambda: f'"{topic}"' not in run("kcat", "-b", self.address, "-L").stdout, f"{topic} to go")

    def expire(self, topic: str) -> None:
        """Removes what partition 0 holds, as retention does."""
        request = struct.pack(">i", 1) + wire_string(topic) + struct.pack(">iiqi", 1, 0, -1, 30000)
        assert self._ask(21, 0, request)[-2:] == b"\0\0"

    def forget_group(self, group: str) -> None:
        """Removes its offsets, as a week without members does. It waits for the members to time out."""
        request = struct.pack(">i", 1) + wire_string(group)
        wait_for(lambda: self._ask(42, 0, request)[-2:] == b"\0\0", f"{group} to be empty", pause=0.2)

    def committed(self, group: str, topic: str) -> int:
        """The group's offset in partition 0, or -1."""
        request = wire_string(group) + struct.pack(">i", 1) + wire_string(topic) + struct.pack(">ii", 1, 0)
        return int(struct.unpack_from(">q", self._ask(9, 1, request), 18 + len(topic))[0])

    def producer(self, topic: str) -> list[str]:
        """A command that sends each line of its input, through any outage, and spreads them."""
        options = [
            "enable.idempotence=true",
            # A restarted broker may find a second request out of order, and kcat then exits.
            "max.in.flight=1",
            "sticky.partitioning.linger.ms=0",
            "reconnect.backoff.max.ms=500",
        ]
        return ["kcat", "-b", self.address, "-P", "-E", "-t", topic, *(f"-X{each}" for each in options)]

    def send_lines(self, topic: str, lines: Iterable[str], *options: str) -> None:
        run(*self.producer(topic), *options, stdin="".join(f"{line}\n" for line in lines).encode())

    def send_files(self, topic: str, files: Iterable[Path]) -> None:
        run(*self.producer(topic), "-Xbatch.num.messages=1", *files)

    def read(self, topic: str) -> list[bytes]:
        command = ["kcat", "-b", self.address, "-C", "-e", "-q", "-t", topic, "-f", "%R%s"]
        stream = subprocess.run(command, capture_output=True, timeout=PATIENCE, check=True).stdout
        messages = []
        while stream:
            end = 4 + struct.unpack(">i", stream[:4])[0]
            messages.append(stream[4:end])
            stream = stream[end:]
        return messages

    def settings(self, *properties: str, **more: Argument) -> dict[str, Argument]:
        """For Log.start. `input_topics` stands for kafka.input.topics."""
        named = {f"kafka.{name.replace('_', '.', 1)}": value for name, value in more.items()}
        return {"kafka.brokers": self.address, "kafka.properties": json.dumps([*HASTY, *properties]), **named}


class Mirror:
    """A running `ratchetlogctl mirror`. As a context manager it is killed at the end."""

    def __init__(self, brokers: str, topic: str, keys: Path, out: Path, *arguments: Argument) -> None:
        self.keys, self.out = keys, out
        descriptor, name = tempfile.mkstemp(".txt", "mirror-", out.parent)
        self._output = Path(name)
        self._metrics = self._output.with_suffix(".prom")
        options: list[Argument] = ["--brokers", brokers, "--topic", topic, "--keys", keys, "--out", out]
        options += ["--metrics-file", self._metrics, *arguments, *(f"--property={each}" for each in HASTY)]
        options += [] if "--group" in arguments else ["--group", f"mirror-{topic}"]
        command = [str(part) for part in (PROGRAMS["ratchetlogctl"], "mirror", *options)]
        self.process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=descriptor, stderr=descriptor
        )
        os.close(descriptor)

    def __enter__(self) -> "Mirror":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        print(self.output(), end="")

    def output(self) -> str:
        return self._output.read_text(errors="replace")

    def metric(self, name: str, label: str = "") -> int:
        """The sum over the series of that name that have this text among their labels."""
        assert self.process.poll() in (None, 0), self.output()
        lines = self._metrics.read_text().splitlines() if self._metrics.exists() else []
        wanted = (f"ratchetlog_mirror_{name} ", f"ratchetlog_mirror_{name}{{")
        return sum(int(line.split()[-1]) for line in lines if line.startswith(wanted) and label in line)

    def wait(self) -> None:
        assert self.process.wait(PATIENCE) == 0, self.output()

    def stop(self) -> None:
        self.process.send_signal(signal.SIGTERM)
        self.wait()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def fleet(keys: Path, *arguments: Argument, exits: int = 0) -> dict[str, Json]:
    """The lines of `ratchetlog fleet --json`, by name."""
    done = run("ratchetlog", "fleet", "--keys", keys, "--json", *arguments, exits=exits)
    return {line["name"]: line for line in map(json.loads, done.stdout.splitlines())}
