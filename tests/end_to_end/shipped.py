"""What the tests of shipping to folders and to buckets share."""

import itertools
import shutil
import socket
import threading
from collections.abc import Callable
from pathlib import Path

from harness import Daemon, Json, Log, run, wait_for


def settings_for(url: str, interval: str = "50ms") -> dict[str, str]:
    return {"ship.to": url, "ship.interval": interval}


def state_of(log: Log) -> Json:
    return dict(log.status()["destinations"][0])


def wait_until_shipped(log: Log) -> None:
    log.flush()
    wait_for(lambda: state_of(log)["seals_behind"] == 0, "the log to be shipped")


def ship_lines(daemon: Daemon, *lines: str) -> None:
    daemon.send_lines(lines)
    wait_until_shipped(daemon.log)


def wait_for_error(log: Log, text: str) -> str:
    return str(wait_for(lambda: text in (error := state_of(log)["error"] or "") and error, text))


def texts_in(log: Log, copy: Path, *arguments: str | Path) -> list[str]:
    """The messages of a copy, which must be intact."""
    return [entry["message"] for entry in log.messages(*arguments, store=copy)]


def kinds_of(report: Json) -> set[str]:
    return {finding["kind"] for finding in report["findings"]}


def destroy_in_mid_stream(daemon: Daemon, has_enough: Callable[[], bool]) -> tuple[Log, int]:
    """Sends "line 0", "line 1" and so on, kills the daemon meanwhile, and deletes its folder.

    Returns a log that has only the public key, and how many seals `status` had called shipped.
    """
    log = daemon.log
    stop = threading.Event()

    def stream() -> None:
        with socket.create_connection(daemon.address("tcp")) as connection:
            for number in itertools.count():
                try:
                    connection.sendall(f"line {number}\n".encode())
                except OSError:
                    return
                if stop.wait(0.005):
                    return

    sender = threading.Thread(target=stream)
    sender.start()
    try:
        wait_for(has_enough, "some segments")
        shipped = int(state_of(log)["seals_shipped"])
        daemon.kill()
    finally:
        stop.set()
        sender.join()
    survivor = Log(log.folder.with_name("keys"))
    survivor.folder.mkdir()
    shutil.copy(log.public_key, survivor.public_key)
    shutil.rmtree(log.folder)
    return survivor, shipped


def assert_recovered(survivor: Log, copy: Path, shipped: int) -> None:
    report = survivor.verify(store=copy)
    assert (report["verdict"], report["complete"]) == ("intact", False)
    texts = texts_in(survivor, copy)
    assert texts
    assert texts == [f"line {number}" for number in range(len(texts))]
    assert max(int(path.name.split("-")[2]) for path in copy.rglob("*.seg")) >= shipped - 1
    run("ratchetlog", "fleet", copy, "--keys", survivor.folder)
