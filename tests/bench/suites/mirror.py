"""A real mirror takes seals over TLS, on loopback. For "one host", a real daemon seals 100 lines a second,
and a delay runs from a seal's time until another process reads it in the mirror's store. For the other two,
what real daemons have shipped is recorded first, and then played back by one Python process that shares the
cores. Each of the many hosts has a connection of its own. They make 6.7 seals a second on average, about as
default batching does of ten lines at random times; `--set batch.max_records=1` gives the costliest case.
There a delay runs from when a seal was due until the mirror has acknowledged it. CPU time and memory are
the mirror's.
"""

import asyncio
import contextlib
import math
import re
import resource
import shutil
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


def record(plan: Plan, folder: Path, keys: Path, text: bytes, per_seal: int | None) -> Recording:
    settings = {"batch.max_records": per_seal} if per_seal else {}
    with Log(folder).init("--name", folder.name, *plan.init_options("packed")) as log, Recorder() as recorder:
        daemon = log.start("tcp", settings={**settings, **plan.settings, "ship.to": recorder.url})
        wait_until_shipped(log)
        opening = len(recorder.messages)
        daemon.send_stream(text)
        wait_until_shipped(log)
        shutil.copy(log.public_key, keys / folder.name)
    shutil.rmtree(folder)
    return Recording(
        recorder.headers, recorder.hello, recorder.messages[:opening], recorder.messages[opening:]
    )


class Player:
    """Sends as a daemon does: one shipment at a time, with all that is due and fits."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.headers = "".join(f"{name}: {value}\r\n" for name, value in recording.headers.items())

    async def connect(self, mirror: ListeningMirror, tls: ssl.SSLContext, turns: asyncio.Semaphore) -> None:
        async with turns:
            self.reader, self.writer = await asyncio.open_connection("127.0.0.1", mirror.port, ssl=tls)
            await self.post("hello", self.recording.hello)
            await self.post("ship", shipment_of(self.recording.opening))

    async def post(self, path: str, body: bytes) -> None:
        head = (
            f"POST /v1/{path} HTTP/1.1\r\nHost: mirror\r\n{self.headers}Content-Length: {len(body)}\r\n\r\n"
        )
        self.writer.write(head.encode() + body)
        answer = await self.reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"content-length: (\d+)", answer, re.I)
        assert length
        position = await self.reader.readexactly(int(length[1]))
        assert answer.startswith(b"HTTP/1.1 200"), position
        self.end, self.room = end_and_room(position)

    async def play(self, start: float, seconds: float, delays: list[float]) -> None:
        """Spreads the seals evenly over those seconds."""
        messages, sent = self.recording.messages, 0
        spacing = seconds / len(messages)
        while sent < len(messages):
            await asyncio.sleep(start + sent * spacing - time.perf_counter())
            due = int((time.perf_counter() - start) / spacing) + 1 if spacing else len(messages)
            end, size = sent + 1, len(messages[sent])
            while end < min(due, len(messages), sent + MOST_MESSAGES) and size < self.room:
                end, size = end + 1, size + len(messages[end])
            await self.post("ship", shipment_of(messages[sent:end]))
            now = time.perf_counter()
            delays += [now - start - number * spacing for number in range(sent, end) if spacing]
            sent = end
        assert self.end == len(self.recording.opening) + len(messages)


async def play(mirror: ListeningMirror, recordings: list[Recording], length: float, lines: int) -> Result:
    tls = ssl.create_default_context(cafile=mirror.keys / ".mirror/certificate.pem")
    players, turns = [Player(each) for each in recordings], asyncio.Semaphore(64)
    await asyncio.gather(*(player.connect(mirror, tls, turns) for player in players))
    delays: list[float] = []
    start, cpu = time.perf_counter(), cpu_seconds(mirror.process.pid)
    starts = (start + min(length, 0.2) * number / len(players) for number in range(len(players)))
    await asyncio.gather(*(each.play(at, length, delays) for each, at in zip(players, starts, strict=True)))
    seconds, cpu = time.perf_counter() - start, cpu_seconds(mirror.process.pid) - cpu
    for player in players:
        player.writer.transport.abort()
    return Result(lines, seconds, cpu, peak_memory(mirror.process.pid), delays)


def recorded(plan: Plan, per_seal: list[int | None], text: bytes, length: float) -> Result:
    """One host for each of `per_seal`. Each sends the text within `length` seconds, or at once."""
    hosts = len(per_seal)
    with plan.scratch() as folder, plan.scratch(in_memory=True) as studio:
        mirror = ListeningMirror(folder, "https", "--grace", "1h")
        with ThreadPoolExecutor(4) as pool:
            folders = (studio / f"host{number}" for number in range(hosts))
            recordings = list(
                pool.map(lambda each, most: record(plan, each, mirror.keys, text, most), folders, per_seal)
            )
        with mirror:
            result = asyncio.run(play(mirror, recordings, length, hosts * text.count(b"\n")))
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
    # Long enough for each store to be closed and checked more than once.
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
