"""Seals a log with a real daemon, edits a copy, and shows what the verifier makes of both. Then it destroys a
host, and recovers its log from a mirror.
"""

import argparse
import base64
import codecs
import contextlib
import io
import itertools
import json
import os
import shlex
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / os.environ.get("RATCHETLOG_BUILD", "build")
MOST_LINES = 1_000_000
LONGEST_LINE = 64 * 1024
KEY = ("--key", "log/public.key")
INTACT, TAMPERED, EXPOSED = 0, 1, 3


class DemoError(Exception):
    pass


def heading(text: str) -> None:
    print(f"\n\033[1m{text}\033[0m" if sys.stdout.isatty() and "NO_COLOR" not in os.environ else f"\n{text}")


def run(*command: str, exits: int | None = 0, shown: bool = True) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if shown:
        print(f"  $ {shlex.join(command)}")
        for line in done.stdout.splitlines():
            print(f"    {line if len(line) <= 400 else line[:397] + '...'}")
    if exits not in (None, done.returncode):
        raise DemoError(done.stderr.strip() or f"{command[0]} exited {done.returncode}, not {exits}")
    return done


def ctl(*command: str, exits: int | None = 0) -> subprocess.CompletedProcess[str]:
    return run("ratchetlogctl", *command, "--dir", "log", exits=exits, shown=False)


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise DemoError(f"gave up waiting for {what}")
        time.sleep(0.1)


def stored_lines(store: str) -> Iterator[tuple[int, bytes]]:
    """Each sender's record, as its seq and its bytes, read by SQLite alone."""
    with contextlib.closing(sqlite3.connect(store)) as database:
        yield from database.execute(
            "SELECT seq, records.raw FROM records JOIN entries USING (seq)"
            " WHERE entries.transport != 'self' ORDER BY seq"
        )


def is_plain_text(start: bytes) -> bool:
    has_control_bytes = any(byte < 32 and byte not in b"\t\n\r\x1b" for byte in start)
    return not has_control_bytes and (b"\n" in start or b"\r" not in start)


def lines_in(file: Path) -> Iterator[bytes]:
    """Without their endings. What is not plain text (gzip, zstd, UTF-16) is left to `import` to decode."""
    with file.open("rb") as stream:
        start = stream.read(4096)
        if is_plain_text(start):
            start = start.removeprefix(codecs.BOM_UTF8)
            for line in itertools.chain(io.BytesIO(start + stream.readline()), stream):
                yield line.removesuffix(b"\r\n").removesuffix(b"\n")
            return
        copy = Path("input", file.name)
        copy.parent.mkdir()
        with copy.open("wb") as whole:
            whole.write(start)
            shutil.copyfileobj(stream, whole)
    run("ratchetlogctl", "init", "--dir", "decoded", shown=False)
    done = run("ratchetlogctl", "import", "--dir", "decoded", str(copy), exits=None, shown=False)
    if done.returncode != 0:
        cause = done.stderr.strip().removeprefix("ratchetlogctl: input/").partition("; --force")[0]
        raise DemoError(cause.replace("ratchetlogctl import", "./dev demo"))
    yield from (line for _, line in stored_lines("decoded/log.db"))


def read_lines(file: Path) -> list[bytes]:
    lines = list(itertools.islice(filter(None, lines_in(file)), MOST_LINES + 1))
    if not lines:
        raise DemoError(f"{file} has no lines")
    if len(lines) > MOST_LINES:
        print(f"The demo takes the first {MOST_LINES:,} lines; `ratchetlogctl import` takes any number.")
    if too_long := sum(len(line) > LONGEST_LINE for line in lines):
        print(f"Lines over {LONGEST_LINE:,} bytes are sent only up to there; this file has {too_long:,}.")
    return [line[:LONGEST_LINE] for line in lines[:MOST_LINES]]


@contextlib.contextmanager
def running_daemon() -> Iterator[None]:
    command = [
        "ratchetlogd",
        "--dir",
        "log",
        "--listen",
        f"unix://{Path.cwd()}/in",
        "--set",
        "key.interval=1s",
    ]
    print(f"  $ {shlex.join(command)} &")
    with open("daemon.txt", "wb") as output, subprocess.Popen(command, stderr=output) as daemon:
        try:
            wait_until(
                lambda: daemon.poll() is not None or ctl("status", exits=None).returncode == 0, "the daemon"
            )
            if daemon.poll() is None:
                yield
        finally:
            daemon.terminate()
            if daemon.wait() != 0:
                raise DemoError(f"the daemon failed: {Path('daemon.txt').read_text().strip()}")


def send(lines: Sequence[bytes]) -> None:
    """A datagram each, so that no byte can be taken for framing. None is lost: a full socket blocks."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
        sender.connect("in")
        for line in lines:
            sender.send(line)
    ctl("flush")


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def seal_around_a_break_in(lines: Sequence[bytes]) -> str:
    """Sends most lines well before the time that it returns, a few just before it, and a few after."""
    few = min(3, len(lines) // 3)
    early = len(lines) - 2 * few
    with running_daemon():
        start = time.monotonic()
        send(lines[:early])
        seconds = time.monotonic() - start
        print(f"  Sealed {early:,} in {seconds:.2f} s. The key moves on, then come the last {2 * few}.")
        ctl("evolve")
        # Trust needs that period's deadline, at most a second away, and two seconds more.
        time.sleep(3.5)
        send(lines[early : early + few])
        break_in = now()
        send(lines[early + few :])
    return break_in


def check_stored(lines: Sequence[bytes]) -> list[int]:
    stored = list(stored_lines("log/log.db"))
    if [line for _, line in stored] != lines:
        raise DemoError(f"the {len(stored):,} stored lines differ from the {len(lines):,} that were sent")
    print(f"  Read back with SQLite: all {len(lines):,} lines are stored byte for byte.")
    return [seq for seq, _ in stored]


def tamper(lines: Sequence[bytes], seqs: Sequence[int]) -> None:
    index = next((i for i, line in enumerate(lines) if b"Accepted " in line), len(lines) // 2)
    seq = seqs[index]
    run("ratchetlog", "show", "log/log.db", *KEY, "--seq", str(seq))
    edited = lines[index].replace(b"Accepted ", b"Rejected ", 1)
    if edited == lines[index]:
        edited = edited[:-1] + (b"y" if edited.endswith(b"x") else b"x")
        print(f"  Changing the last byte of record {seq} with an SQL UPDATE.")
    else:
        print(f'  Changing "Accepted" to "Rejected" in record {seq} with an SQL UPDATE.')
    ctl("snapshot", "copy.db")
    with contextlib.closing(sqlite3.connect("copy.db", isolation_level=None)) as database:
        database.execute("UPDATE records SET raw = ? WHERE seq = ?", (edited, seq))

    run("ratchetlog", "verify", "copy.db", *KEY, exits=TAMPERED)
    report = json.loads(
        run("ratchetlog", "verify", "copy.db", *KEY, "--json", exits=TAMPERED, shown=False).stdout
    )
    if [(found["first_seq"], found["last_seq"]) for found in report["findings"]] != [(seq, seq)]:
        raise DemoError(f"the verifier did not name exactly record {seq}")


@contextlib.contextmanager
def in_background(*command: str) -> Iterator[subprocess.Popen[bytes]]:
    print(f"  $ {shlex.join(command)} &")
    with (
        open("background.txt", "ab") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()


def wait_until_up(process: subprocess.Popen[bytes], *probe: str) -> None:
    def is_up() -> bool:
        if process.poll() is not None:
            raise DemoError(Path("background.txt").read_text().strip())
        return run(*probe, exits=None, shown=False).returncode == 0

    wait_until(is_up, "a program to start")


def destroy_in_mid_stream(daemon: subprocess.Popen[bytes], lines: Sequence[bytes]) -> list[bytes]:
    """Sends the lines over and over for a second, and returns what it has sent."""
    sent: list[bytes] = []
    end = time.monotonic() + 1

    def seals_shipped() -> int:
        status = run("ratchetlogctl", "status", "--dir", "web1", "--json", shown=False).stdout
        return int(json.loads(status)["destinations"][0]["seals_shipped"])

    wait_until(lambda: seals_shipped() > 0, "the first seals to reach the mirror")
    at_first = seals_shipped()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
        sender.connect("web1.sock")
        for line in itertools.cycle(lines):
            sender.send(line)
            sent.append(line)
            if time.monotonic() > end and len(sent) % 100 == 0 and seals_shipped() > at_first + 5:
                break
            time.sleep(0.001)
    daemon.kill()
    daemon.wait()
    shutil.rmtree("web1")
    print(f"  After {len(sent):,} lines, and while more were on their way: kill -9, and rm -r web1.")
    return sent


def lose_a_host(lines: Sequence[bytes]) -> None:
    os.environ["no_proxy"] = "127.0.0.1"
    Path("keys").mkdir()
    Path("web1.toml").write_text(f'dir = "web1"\nlisten = ["unix://{Path.cwd()}/web1.sock"]\n')
    run("ratchetlogctl", "init", "--dir", "web1", "--name", "web1", shown=False)
    folders = ("--keys", "keys", "--out", "mirror")
    with (
        in_background("ratchetlogctl", "mirror", "--listen", "https://127.0.0.1:0", *folders) as mirror,
        in_background("ratchetlogd", "--config", "web1.toml") as daemon,
    ):
        wait_until_up(mirror, "grep", "-q", "hosts ship to", "background.txt")
        wait_until_up(daemon, "ratchetlogctl", "status", "--dir", "web1")
        print("  $ ratchetlogctl invite --keys keys > token")
        Path("token").write_text(run("ratchetlogctl", "invite", "--keys", "keys", shown=False).stdout)
        run("ratchetlogctl", "join", "--config", "web1.toml", "--token-file", "token")
        sent = destroy_in_mid_stream(daemon, lines)

    run("ratchetlog", "fleet", "mirror", "--keys", "keys", exits=INTACT)
    [store], [key] = Path("mirror").glob("*.db"), Path("keys").glob("*.key")
    shown = run(
        "ratchetlog", "show", str(store), "--key", str(key), "--partial", "--output", "json", shown=False
    )
    entries = (json.loads(line) for line in shown.stdout.split("\n") if line)
    kept = [base64.b64decode(entry["raw_b64"]) for entry in entries if entry["transport"] != "self"]
    if not kept or kept != sent[: len(kept)]:
        raise DemoError("the mirror's lines are not the first of those that were sent")
    print(f"  The mirror has the first {len(kept):,} of them. The rest were not yet sealed and shipped.")


def open_viewer(break_in: str) -> None:
    command = ["ratchetlog", "serve", "copy.db", *KEY, "--compromised-at", break_in]
    print(f"  $ {shlex.join(command)}")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            address = viewer.stdout.readline().strip() if viewer.stdout else ""
            if not address:
                raise DemoError("the viewer did not start")
            with contextlib.suppress(KeyboardInterrupt):
                print(f"    {address}")
                # Otherwise Python would pick a text browser, which cannot run the page.
                if {"BROWSER", "DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
                    webbrowser.open(address)
                viewer.wait()
        finally:
            viewer.terminate()


def demonstrate(file: Path, with_viewer: bool) -> None:
    lines = read_lines(file)
    heading("1. Create a log. Its public key is all that an auditor needs.")
    run("ratchetlogctl", "init", "--dir", "log")

    heading(f"2. Start the daemon, and send it the {len(lines):,} lines of {file.name!a}.")
    break_in = seal_around_a_break_in(lines)
    seqs = check_stored(lines)

    heading("3. Verify the log, offline.")
    run("ratchetlog", "verify", "log/log.db", *KEY, exits=INTACT)

    heading("4. Edit one record in a copy, as an intruder would. The verifier names it.")
    tamper(lines, seqs)

    heading(f"5. Suppose the host and its key were taken at {break_in}. What can still be trusted?")
    options = ("log/log.db", *KEY, "--compromised-at", break_in)
    run("ratchetlog", "verify", *options, exits=EXPOSED)
    run("ratchetlog", "show", *options, "--seq", f"{seqs[-9:][0]}..{seqs[-1]}", exits=None)

    heading("6. An intruder can also just delete a log. So ship it to a mirror, and then destroy the host.")
    lose_a_host(lines)

    if with_viewer:
        heading("7. Look at the edited copy and the break-in in a browser. Ctrl-C ends the demo.")
        open_viewer(break_in)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev demo", description=__doc__)
    parser.add_argument(
        "file", nargs="?", default=HERE / "sample.log", help="a text log, or - for standard input"
    )
    parser.add_argument("--keep", action="store_true", help="leave the scratch folder in place")
    parser.add_argument("--viewer", action="store_true", help="end by opening the viewer on the break-in")
    arguments = parser.parse_args()
    file = Path("/dev/stdin" if arguments.file == "-" else arguments.file).absolute()

    os.environ["PATH"] = os.pathsep.join([f"{BUILD}/daemon", f"{BUILD}/verifier", os.environ["PATH"]])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A socket's path must be short, which TMPDIR may not be.
    scratch = tempfile.mkdtemp(
        prefix="ratchetlog-demo-", dir="/tmp" if len(tempfile.gettempdir()) > 50 else None
    )
    os.chdir(scratch)
    try:
        demonstrate(file, arguments.viewer)
    except (DemoError, OSError) as error:
        print(f"demo: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        if not arguments.keep:
            shutil.rmtree(scratch)
    print(
        f"\nThe files are in {scratch}."
        if arguments.keep
        else "\nDone. With --keep, the files stay to try things on."
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
