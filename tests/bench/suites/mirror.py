"""A real mirror takes seals over TLS, on loopback. For "one host", a real daemon seals 100 lines a second,
and a delay runs from a seal's time until another process reads it in the mirror's store. For the other two,
what real daemons have shipped is recorded first, and then played back by one Python process that shares the
cores. Each of the many hosts has a connection of its own. They make 6.7 seals a second on average, about as
default batching does of ten lines at random times; `--set batch.max_records=1` gives the costliest case.
There a delay runs from when a seal was due until the mirror has acknowledged it. CPU time and memory are
the mirror's. The many play for six times `--seconds`. A mirror checks 20 stores whole each second, so the
load of 1,000 hosts is steady only after 50 s: use `--seconds 20`.
"""

import contextlib
import heapq
import math
import re
import resource
import select
import shutil
import socket
import sqlite3
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import harness
from harness import Log, peak_memory
from mirrors import ListeningMirror, Recorder, end_and_room, shipment_of, wait_until_shipped
from plan import Plan, progress
from tables import MB, Target, figure, print_table, print_targets
from usage import POLL, cpu_seconds

LINES_A_SECOND = 10  # Of each of the many hosts.
MOST_MESSAGES = 4096  # In one shipment.
REQUEST = b"POST /v1/%b HTTP/1.1\r\nHost: mirror\r\n%bContent-Length: %d\r\n\r\n%b"
HEAD = re.compile(rb".*?content-length: (\d+).*?\r\n\r\n", re.I | re.S)


@dataclass
class Recording:
    headers: dict[str, str]
    hello: bytes
    opening: list[bytes]  # The seals from before the first line.
    messages: list[bytes]


@dataclass
class Result:
    lines: int
    seconds: float
    cpu_seconds: float
    peak_memory: int
    delays: list[float]

    def delay(self, percent: int) -> float:
        """In milliseconds."""
        return 1000 * sorted(self.delays)[min(len(self.delays) * percent // 100, len(self.delays) - 1)]

    def row(self, name: str) -> list[str]:
        costs = [self.lines / self.seconds, 1e6 * self.cpu_seconds / self.lines, self.peak_memory / MB]
        delays = [figure(self.delay(percent)) if self.delays else "" for percent in (50, 99, 100)]
        return [name, *map(figure, costs), *delays]


def wait_until_recorded(log: Log, recorder: Recorder) -> None:
    """It starts no program, which would take longer than the sealing."""
    with socket.socket(socket.AF_UNIX) as control, control.makefile("rb") as answer:
        control.connect(str(log.folder / "control.sock"))
        control.sendall(b"flush\n")
        assert answer.read().startswith(b"ok ")
    with contextlib.closing(sqlite3.connect(f"{log.store.as_uri()}?mode=ro", uri=True)) as store:
        [(seals,)] = store.execute("SELECT count(*) FROM seals")
    harness.wait_for(lambda: len(recorder.messages) >= seals, "all seals to be shipped")


def record(plan: Plan, folder: Path, keys: Path, text: bytes, per_seal: int | None) -> Recording:
    settings = {"batch.max_records": per_seal} if per_seal else {}
    with Log(folder).init("--name", folder.name, *plan.init_options("packed")) as log, Recorder() as recorder:
        daemon = log.start("tcp", settings={**settings, **plan.settings, "ship.to": recorder.url})
        wait_until_recorded(log, recorder)
        opening = len(recorder.messages)
        daemon.send_stream(text)
        wait_until_recorded(log, recorder)
        shutil.copy(log.public_key, keys / folder.name)
    shutil.rmtree(folder)
    return Recording(
        recorder.headers, recorder.hello, recorder.messages[:opening], recorder.messages[opening:]
    )


class Player:
    """Sends as a daemon does: one shipment at a time, with all that is due and fits."""

    def __init__(self, recording: Recording, mirror: ListeningMirror, tls: ssl.SSLContext) -> None:
        self.recording = recording
        self.headers = "".join(f"{name}: {value}\r\n" for name, value in recording.headers.items()).encode()
        self.socket = tls.wrap_socket(
            socket.create_connection(("127.0.0.1", mirror.port)), server_hostname="127.0.0.1"
        )
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.start = self.spacing = 0.0  # When its first seal is due, and how long after it the next.
        self.acknowledged = self.sent = 0
        for path, body in (b"hello", recording.hello), (b"ship", shipment_of(recording.opening)):
            self.post(path, body)
            self.read_position()

    def post(self, path: bytes, body: bytes) -> None:
        self.socket.sendall(REQUEST % (path, self.headers, len(body), body))

    def read_position(self) -> None:
        answer = b""
        while not (head := HEAD.match(answer)) or len(answer) < head.end() + int(head[1]):
            more = self.socket.recv(4096)
            assert more, answer
            answer += more
        assert answer.startswith(b"HTTP/1.1 200"), answer
        self.end, self.room = end_and_room(answer[head.end() :])

    def due_at(self, number: int) -> float:
        return self.start + number * self.spacing

    def ship(self, now: float) -> None:
        messages, first = self.recording.messages, self.sent
        most = min(len(messages), first + MOST_MESSAGES)
        end, size = first + 1, len(messages[first])
        while end < most and size < self.room and self.due_at(end) <= now:
            end, size = end + 1, size + len(messages[end])
        self.post(b"ship", shipment_of(messages[first:end]))
        self.sent = end


def play_all(players: list[Player]) -> list[float]:
    """Gives the delay of each seal. It is a bare loop, because asyncio would take one of the cores."""
    delays: list[float] = []
    by_descriptor = {player.socket.fileno(): player for player in players}
    idle = sorted((player.start, descriptor) for descriptor, player in by_descriptor.items())
    with select.epoll() as answers:
        for descriptor in by_descriptor:
            answers.register(descriptor, select.EPOLLIN)
        while by_descriptor:
            now = time.perf_counter()
            while idle and idle[0][0] <= now:
                by_descriptor[heapq.heappop(idle)[1]].ship(now)
            ready = answers.poll(max(idle[0][0] - time.perf_counter(), 0) if idle else harness.PATIENCE)
            assert ready or idle, "the mirror does not answer"
            for descriptor, _ in ready:
                player = by_descriptor[descriptor]
                player.read_position()
                now = time.perf_counter()
                delays += [now - player.due_at(number) for number in range(player.acknowledged, player.sent)]
                player.acknowledged = player.sent
                if player.sent < len(player.recording.messages):
                    heapq.heappush(idle, (player.due_at(player.sent), descriptor))
                else:
                    assert player.end == len(player.recording.opening) + player.sent
                    answers.unregister(descriptor)
                    del by_descriptor[descriptor]
    return delays


def play(mirror: ListeningMirror, recordings: list[Recording], length: float, lines: int) -> Result:
    """Spreads each host's seals evenly over `length` seconds."""
    tls = ssl.create_default_context(cafile=mirror.keys / ".mirror/certificate.pem")
    with ThreadPoolExecutor(64) as pool:
        players = list(pool.map(lambda each: Player(each, mirror, tls), recordings))
    start, cpu = time.perf_counter(), cpu_seconds(mirror.process.pid)
    for number, player in enumerate(players):
        player.start = start + min(length, 0.2) * number / len(players)
        player.spacing = length / len(player.recording.messages)
    delays = play_all(players)
    seconds, cpu = time.perf_counter() - start, cpu_seconds(mirror.process.pid) - cpu
    for player in players:
        player.socket.close()
    return Result(lines, seconds, cpu, peak_memory(mirror.process.pid), delays if length else [])


def recorded(plan: Plan, per_seal: list[int | None], text: bytes, length: float) -> Result:
    """One host for each of `per_seal`. Each sends the text within `length` seconds, or at once."""
    hosts = len(per_seal)
    with plan.scratch() as folder, plan.scratch(in_memory=True) as studio:
        mirror = ListeningMirror(folder, "https", "--grace", "1h")
        with ThreadPoolExecutor(6) as pool:
            folders = (studio / f"host{number}" for number in range(hosts))
            recordings = list(
                pool.map(lambda each, most: record(plan, each, mirror.keys, text, most), folders, per_seal)
            )
        with mirror:
            result = play(mirror, recordings, length, hosts * text.count(b"\n"))
        harness.run("ratchetlog", "fleet", mirror.out, "--keys", mirror.keys)
        return result


def one_host(plan: Plan) -> Result:
    lines = plan.workload.part(math.ceil(400 * plan.seconds)).lines()
    with plan.scratch() as folder, Log(folder / "log").init(*plan.init_options("rows")) as log:
        mirror = ListeningMirror(folder, "https")
        mirror.trust(log)
        with mirror:
            daemon = log.start("udp", settings={**plan.settings, "ship.to": mirror.address})
            wait_until_shipped(log)
            with contextlib.closing(
                sqlite3.connect(f"file:{mirror.store_of(log)}?mode=ro", uri=True)
            ) as copy:
                [(last,)] = copy.execute("SELECT max(number) FROM seals")
                start, cpu = time.perf_counter(), cpu_seconds(mirror.process.pid)
                sent, seen, delays = 0, 0, []
                while seen < len(lines):
                    due = min(int(100 * (time.perf_counter() - start)) + 1, len(lines))
                    assert time.perf_counter() - start < due / 100 + harness.PATIENCE, "lines were lost"
                    if due > sent:
                        daemon.send_datagrams("udp", lines[sent:due])
                    sent = due
                    time.sleep(POLL)
                    query = "SELECT sealed_at, count * (kind = 'messages') FROM seals WHERE number > ?"
                    for sealed_at, count in copy.execute(query, (last,)).fetchall():
                        delays.append(time.time() - sealed_at / 1e6)
                        last, seen = last + 1, seen + count
            times = time.perf_counter() - start, cpu_seconds(mirror.process.pid) - cpu
            return Result(len(lines), *times, peak_memory(mirror.process.pid), delays)


def run(plan: Plan) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    single = one_host(plan)
    busy = recorded(plan, [None], plan.workload.text, 0)
    progress(f"recording {plan.mirror_hosts} hosts")
    lines = plan.workload.part(math.ceil(6 * plan.seconds * LINES_A_SECOND))
    per_seal: list[int | None] = [2 if number % 3 else 1 for number in range(plan.mirror_hosts)]
    many = recorded(plan, per_seal, lines.text, lines.count / LINES_A_SECOND)

    name = f"{plan.mirror_hosts:,} hosts"
    print_table(
        ["mirror", "lines/s", "CPU µs each", "peak MB", "50% ms", "99% ms", "longest ms"],
        [single.row("one host"), busy.row("one busy log"), many.row(name)],
    )
    offered = plan.mirror_hosts * LINES_A_SECOND
    print_targets(
        [
            Target("one host: 99% of seals are there, ms", single.delay(99), "at most", 250),
            Target("one busy log: lines a second", busy.lines / busy.seconds, "at least", 500_000),
            Target(
                f"{name}: share of the offered rate", many.lines / many.seconds / offered, "at least", 0.9
            ),
            Target(f"{name}: peak MB", many.peak_memory / MB, "under", 512),
            Target(f"{name}: 99% of seals are there, ms", many.delay(99), "at most", 250),
        ]
    )
