"""CPU milliseconds of a search, with a warm cache. For ratchetlog and ripgrep that is the whole command, and
for VictoriaLogs what its running server spends. Only ratchetlog checks what it prints. ripgrep reads the
plain text. Beyond 5 million, the lines repeat. Logs of small batches are written at full speed, with
`batch.max_records`.
"""

import collections
import contextlib
import itertools
import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import harness
import workload
from harness import Argument, Log, find_peer, send_stream
from plan import Plan, progress
from receivers import victoria_logs
from receivers.ratchetlogd import Ratchetlogd
from receivers.receiver import LOOPBACK, peer
from receivers.victoria_logs import VictoriaLogs
from tables import MB, Target, figure, print_table, print_targets, print_text
from usage import Cost, timed

MOST_DISTINCT_LINES = 5_000_000
RARE, COMMON, ADDRESS_MATCHES = "Xylophone", "session", 35
RARE_LINE = f"<14>Jan  1 00:00:00 bench1 bench: a {RARE} was heard\n".encode()
THEIRS = "VictoriaLogs"

# For each kind of log: its layout, the most records in a batch, and the share of the lines that it gets.
LOGS = {
    "packed": ("packed", 4096, 1),
    "rows": ("rows", 4096, 1),
    "segment": ("packed", 4096, 1),
    "100 to a seal": ("packed", 100, 5),
    "1 to a seal": ("packed", 1, 500),
}


@dataclass
class Question:
    ours: list[str]
    theirs: str
    ripgrep: list[str] | None
    most_of_theirs: float | None = None
    lists_matches: bool = True


def questions(address: str) -> dict[str, Question]:
    by_minute = ["--time", "event", "--count-by", "minute"]
    return {
        "a rare word": Question(["--word", RARE], RARE, ["-w", RARE], 2),
        "the same in any letter case": Question(
            ["--word", RARE.upper()], f"i({RARE.upper()})", ["-wi", RARE], 0.5
        ),
        "a part of it": Question(["--grep", RARE[1:-1]], f'~"{RARE[1:-1]}"', [RARE[1:-1]]),
        "an IP address": Question(["--word", address], f'"{address}"', ["-wF", address], 0.5),
        "count a common word": Question(
            ["--word", COMMON, "--count"], f"{COMMON} | count()", ["-cw", COMMON], lists_matches=False
        ),
        "count by host": Question(
            ["--count-by", "host"], "* | stats by (hostname) count()", None, 1, lists_matches=False
        ),
        "count by minute": Question(
            by_minute, "* | stats by (_time:1m) count()", None, 1, lists_matches=False
        ),
    }


@contextlib.contextmanager
def made_once(folder: Path) -> Iterator[bool]:
    """Says whether the folder is yet to be filled. What an interrupted run left in it is removed."""
    is_new = not (folder / "complete").exists()
    if is_new:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    yield is_new
    (folder / "complete").touch()


def text_file(folder: Path, count: int) -> Path:
    """With the rare word in the middle."""
    file = folder / "text/lines.txt"
    with made_once(file.parent) as is_new:
        if is_new:
            lines = workload.generate(min(count - 1, MOST_DISTINCT_LINES))
            with file.open("wb") as out:
                out.writelines([*lines.stretch(0, count // 2), RARE_LINE])
                out.writelines(lines.stretch(count // 2, count - 1 - count // 2))
    return file


def pieces_of(text: Path, count: int, share: int) -> Iterator[bytes]:
    """That share of the lines, from the middle."""
    first = (count - count // share) // 2
    with text.open("rb") as file:
        lines = itertools.islice(file, first, first + count // share)
        while piece := b"".join(itertools.islice(lines, 10_000)):
            yield piece


def scattered_address(text: Path) -> str:
    with text.open("rb") as file:
        some = re.findall(r" (\d+\.\d+\.\d+\.\d+)\s", file.read(1 << 20).decode(errors="replace"))
    patterns = "\n".join(list(dict.fromkeys(some))[:60]).encode()
    counts = collections.Counter(
        harness.run(peer("rg"), "-awoF", "-f", "-", text, stdin=patterns).stdout.split()
    )
    return min(counts, key=lambda address: abs(counts[address] - ADDRESS_MATCHES))


class IndexedLog:
    def __init__(self, plan: Plan, folder: Path, name: str, text: Path) -> None:
        layout, batch, share = LOGS[name]
        self.lines, self.is_whole = plan.search_lines // share, share == 1
        folder /= f"{layout}-{batch}"
        with made_once(folder) as is_new:
            if is_new:
                with Ratchetlogd(folder, plan, layout, settings={"batch.max_records": batch}) as ours:
                    send_stream((LOOPBACK, ours.port), pieces_of(text, plan.search_lines, share))
                    ours.ask("flush")
                    ours.stop()
        log = Log(folder / layout)
        self.stores: list[Argument] = [log.store, "--key", log.public_key]
        if name == "segment":
            if not (segment := folder / "log.seg").exists():
                timed("ratchetlog", "export", log.store, "--layout", "segment", "--out", segment)
            self.stores = [segment, "--key", log.public_key, "--partial"]
        self.index = folder / f"index of {name}"

    def run(self, command: str, *arguments: Argument) -> tuple[Cost, str]:
        index: list[Argument] = ["--index", self.index] if command != "verify" else []
        return timed("ratchetlog", command, *self.stores, *index, *arguments)


def measure_building(logs: dict[str, IndexedLog]) -> tuple[dict[str, float], list[Target]]:
    rows, scans, targets = [], {}, []
    for name, log in logs.items():
        progress(f"indexing {name}")
        scans[name] = log.run("verify")[0].cpu_seconds
        building, updating = log.run("index", "--rebuild")[0], log.run("index")[0]
        size = sum(file.stat().st_size for file in log.index.rglob("*.idx")) / log.lines
        ratio, memory = building.cpu_seconds / scans[name], building.peak_memory / MB
        figures = (size, scans[name], building.cpu_seconds, ratio, memory, 1000 * updating.cpu_seconds)
        rows.append([name, f"{log.lines:,}", *map(figure, figures)])
        targets += [
            Target(f"{name}: the index's bytes a line", size, "at most", 10),
            Target(f"{name}: building it / `verify`", ratio, "at most", 4),
            Target(f"{name}: building it, peak MB", memory, "under", 256),
        ]
    heading = ["index", "lines", "bytes a line", "`verify`, CPU s", "building, CPU s", "ratio", "peak MB"]
    print_table([*heading, "nothing new, CPU ms"], rows)
    return scans, targets


def ask(
    plan: Plan, question: Question, logs: dict[str, IndexedLog], theirs: VictoriaLogs | None, text: Path
) -> tuple[dict[str, float], int]:
    """The median CPU seconds of each that can answer, and the number of lines in our answer."""
    costs, lines, records = collections.defaultdict(list), {}, {}
    for _ in range(plan.runs):
        for name, log in logs.items():
            cost, answer = log.run("show", "--output", "json", *question.ours)
            costs[name].append(cost.cpu_seconds)
            if log.is_whole:
                printed = [json.loads(line) for line in answer.splitlines()]
                lines[name] = len(printed)
                # Each daemon's own events fall into other minutes, so only the totals must agree.
                counts = (line["count"] for line in printed)
                records[name] = sum(counts) if "--count-by" in question.ours else len(printed)
        if theirs:
            seconds, answer = theirs.query(question.theirs)
            costs[THEIRS].append(seconds)
            assert answer, f"{THEIRS} found nothing for {question.theirs}"
        if question.ripgrep:
            cost, answer = timed(peer("rg"), "-a", *question.ripgrep, text)
            costs["ripgrep"].append(cost.cpu_seconds)
            if question.lists_matches:
                records["ripgrep"] = answer.count("\n")
    assert len(set(records.values())) <= 1, f"the answers differ in their records: {records}"
    return {name: median(each) for name, each in costs.items()}, max(lines.values(), default=0)


@contextlib.contextmanager
def their_server(plan: Plan, folder: Path, text: Path) -> Iterator[VictoriaLogs | None]:
    if not plan.wants(THEIRS) or not find_peer(victoria_logs.PROGRAM):
        print_text(f"{THEIRS} is skipped: it was left out, or no `{victoria_logs.PROGRAM}` is on the PATH.")
        yield None
        return
    with made_once(folder / "victoria-logs") as is_new:
        if is_new:
            with VictoriaLogs(folder / "victoria-logs") as server:
                send_stream((LOOPBACK, server.port), pieces_of(text, plan.search_lines, 1))
                server.wait_until_stored(plan.search_lines)
                server.stop()
    with VictoriaLogs(folder / "victoria-logs") as server:
        server.settle()
        yield server


def run_in(plan: Plan, folder: Path) -> None:
    progress("writing the logs")
    text = text_file(folder, plan.search_lines)
    logs = {name: IndexedLog(plan, folder, name, text) for name in filter(plan.wants, LOGS)}
    scans, targets = measure_building(logs)
    whole = [name for name, log in logs.items() if log.is_whole]
    columns, rows = [*logs, THEIRS, "ripgrep"], []
    with their_server(plan, folder, text) as theirs:
        for title, question in questions(scattered_address(text)).items():
            progress(title)
            costs, lines = ask(plan, question, logs, theirs, text)
            rows.append(
                [
                    title,
                    f"{lines:,}",
                    *(figure(1000 * costs[name]) if name in costs else "" for name in columns),
                ]
            )
            for name in whole:
                what = f"{name}: {title}"
                if theirs and question.most_of_theirs:
                    targets.append(
                        Target(
                            f"{what} / {THEIRS}",
                            costs[name] / costs[THEIRS],
                            "at most",
                            question.most_of_theirs,
                        )
                    )
                if "--count" in question.ours:
                    targets.append(Target(f"{what} / `verify`", costs[name] / scans[name], "at most", 1))
                if RARE in question.ours:
                    targets.append(Target(f"{what}, CPU s", costs[name], "under", 1))
    print_table(["search, CPU ms", "lines printed", *columns], rows)
    print_targets(targets)


def run(plan: Plan) -> None:
    with contextlib.nullcontext(plan.keep) if plan.keep else plan.scratch() as folder:
        run_in(plan, folder.resolve() / str(plan.search_lines))
