"""Makes report.png: plays the demo's sample to a real daemon for two minutes, with a stop, a crash, a
break-in and an edit, and photographs the top of the report. Run it after `./dev test`."""

import itertools
import math
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent / "tests/end_to_end"))

from browser import Browser, find_chromium  # noqa: E402
from harness import Daemon, Log, run  # noqa: E402

SAMPLE = (DOCS.parent / "packaging/demo/sample.log").read_bytes().splitlines()
ROUTINE, ATTACK = itertools.cycle(SAMPLE[:10]), SAMPLE[10:]


def play_routine(daemon: Daemon, seconds: int) -> None:
    """The rate swells and falls, so that the bars have a shape."""
    for _ in range(4 * seconds):
        now = time.monotonic()
        daemon.send_lines(itertools.islice(ROUTINE, round(24 + 12 * math.sin(now / 7) + 5 * math.sin(now))))
        time.sleep(0.25 - time.monotonic() % 0.25)


def play_incident(log: Log) -> str:
    """Returns the time of the break-in."""
    settings = {"key.interval": "15s"}
    daemon = log.start("tcp", settings=settings)
    play_routine(daemon, 20)
    daemon.stop()
    time.sleep(7)
    daemon = log.start("tcp", settings=settings)
    play_routine(daemon, 43)
    daemon.send_lines(ATTACK[:-5])
    log.flush()
    break_in = datetime.now(UTC).isoformat()
    daemon.send_lines(ATTACK[-5:])
    play_routine(daemon, 14)
    daemon.kill()
    time.sleep(8)
    daemon = log.start("tcp", settings=settings)
    play_routine(daemon, 12)
    daemon.stop()
    return break_in


def make_incident(folder: Path) -> tuple[Log, str]:
    """A log with one record edited, and the time of its break-in."""
    with Log(folder) as log:
        break_in = play_incident(log.init("--name", "logs.example.org"))
    accepted = "SELECT seq, raw FROM records WHERE instr(raw, CAST('Accepted' AS BLOB))"
    [(seq, line)] = log.sql(accepted)
    log.sql("UPDATE records SET raw = ? WHERE seq = ?", line.replace(b"Accepted", b"Rejected"), seq)
    return log, break_in


def write_report(folder: Path) -> Path:
    log, break_in = make_incident(folder / "log")
    page = folder / "report.html"
    options = ("--key", log.public_key, "--compromised-at", break_in, "--out", page)
    run("ratchetlog", "report", log.store, *options, exits=1)
    return page


def main() -> None:
    chromium = find_chromium() or sys.exit("chromium is missing; ./dev test gets it")
    with tempfile.TemporaryDirectory() as scratch:
        page = write_report(Path(scratch))
        with Browser(chromium, Path(scratch, "profile")) as browser:
            browser.open(page)
            (DOCS / "report.png").write_bytes(browser.picture(down_to="#findings"))


if __name__ == "__main__":
    main()
