"""A log that has run out of room prunes its way out, on real full file systems."""

import contextlib
import fcntl
import random
import socket
import threading
import time

import pytest

from disks import ask
from harness import wait_for

EAGER = {"store.retention": "0s", "key.interval": "300ms"}


@contextlib.contextmanager
def endless_sender(daemon, length):
    """Takes all the room that it is given, with lines that hardly compress."""

    def send():
        noise = random.Random(1)
        with contextlib.suppress(OSError):
            while True:
                lines = (noise.randbytes(length // 2).hex() for _ in range(65536 // length))
                connection.sendall("".join(f"<13>{line}\n" for line in lines).encode())

    with socket.create_connection(daemon.address("tcp")) as connection:
        sender = threading.Thread(target=send)
        sender.start()
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            sender.join()


def wait_for_pause(log):
    return wait_for(lambda: (status := log.status())["paused"] and status, "intake to pause")


@pytest.mark.parametrize(
    ("kind", "layout", "length"),
    [("tmpfs", "rows", 100), ("tmpfs", "rows", 4200), ("ext4", "rows", 16_000), ("tmpfs", "packed", 16_000)],
)
def test_a_log_that_has_filled_its_disk_prunes_its_way_out(new_disk, new_log, kind, layout, length):
    disk = new_disk("disk", 16, kind)
    log = new_log("disk/log", "--min-retention", "0s", "--layout", layout)
    log.ctl("hold", "until the disk is full")
    daemon = log.start("tcp", settings=EAGER)
    with endless_sender(daemon, length):
        wait_for_pause(log)
        disk.fill()
        for _ in range(100):  # The reserve can never be whole again, as the store does not shrink.
            assert ask(log, "evolve").startswith("ok")
        full = log.status()["records"]
        log.ctl("release")
        wait_for(lambda: log.status()["records"] > 2 * full, "another disk's worth of messages")
    daemon.stop()
    assert log.verify()["verdict"] == "intact"


@pytest.mark.parametrize("length", [100, 4200, 16_000])
def test_the_store_and_its_wal_stay_within_max_size_while_pruned(new_log, length):
    limit = 4 << 20
    log = new_log("log", "--min-retention", "0s")
    log.ctl("hold", "until the store is full")
    daemon = log.start("tcp", settings={**EAGER, "key.interval": "1s", "store.max_size": "4MiB"})
    sizes, enough = [], threading.Event()

    def measure():
        while not enough.wait(0.001):
            # The main file first: it grows only while the WAL is at its largest.
            sizes.append(log.store.stat().st_size + (log.folder / "log.db-wal").stat().st_size)

    watcher = threading.Thread(target=measure)
    watcher.start()
    try:
        with endless_sender(daemon, length):
            full = wait_for_pause(log)["records"]
            log.ctl("release")
            wait_for(lambda: log.status()["records"] > 2 * full, "another store's worth of messages")
    finally:
        enough.set()
        watcher.join()
    closing_seals = 96 << 10  # They are never refused, even if a reader keeps the WAL from being emptied.
    assert limit / 2 < max(sizes) <= limit + closing_seals


def test_room_that_is_added_goes_to_the_archive_before_a_sender(new_disk, new_log):
    disk = new_disk("disk", 16)
    log = new_log("disk/log", "--min-retention", "0s")
    log.ctl("hold", "until the disk is full")
    daemon = log.start("tcp", settings={**EAGER, "store.archive": disk.folder / "archive"})
    disk.fill()
    disk.free(4 << 20)
    with endless_sender(daemon, 16_000):
        wait_for_pause(log)
        log.evolve()
        log.ctl("release")
        assert "full" in log.ctl("prune", exits=1).stderr
        disk.free(3 << 20)
        wait_for(lambda: log.status()["pruned_before_period"] > 0, "a prune")
    daemon.stop()
    assert log.verify(*disk.folder.glob("archive/*"))["verdict"] == "intact"


@pytest.mark.parametrize("running", [True, False])
def test_holds_and_redactions_work_on_a_full_disk(new_disk, new_log, officer, running):
    disk = new_disk("disk", 16)
    log = new_log("disk/log", "--officer-key", officer.public)
    log.ctl("import", "-", stdin=b"before\npassword Zq8#vK2p\n" + b"after\n" * 5000)
    order = officer.order(log, log.messages()[1]["seq"])
    if running:
        log.start()
    for command in (["hold", "case 17"], ["release"], ["redact", order]):
        disk.fill()
        log.ctl(*command)
    assert [len(log.events(kind)) for kind in ("hold-placed", "hold-released", "redacted")] == [1, 1, 1]
    assert not any(b"Zq8#vK2p" in file.read_bytes() for file in log.folder.glob("log.db*"))


def test_prune_says_why_it_pruned_nothing(new_log):
    log = new_log("log", "--min-retention", "0s")
    daemon = log.start(settings={"store.retention": "30d"})
    due = time.strftime("%Y-", time.gmtime(time.time() + 30 * 86400))
    assert f"due at {due}" in log.ctl("prune").stdout
    daemon.stop()

    log.start(settings={"store.retention": "0s"})
    wait_for(lambda: "still open" in log.ctl("prune").stdout, "all closed periods to be pruned")


def test_the_draft_of_a_killed_archive_goes_at_the_next_start(new_log, tmp_path):
    log = new_log("log", "--name", "web1", "--min-retention", "0s")
    archive = tmp_path / "archive"
    archive.mkdir()
    in_use = archive / "web1-0000000007-0000000009.db.0123abcd.partial"
    others = [
        in_use,
        archive / "web2-0000000000-0000000003.db.0123abcd.partial",
        archive / "web1-notes.partial",
    ]
    for file in others:
        file.touch()

    def drafts():
        return set(archive.glob("*.partial*")) - set(others)

    with in_use.open("w") as another_writer:
        fcntl.lockf(another_writer, fcntl.LOCK_EX, 1)
        while not drafts():  # The kill may come too late.
            log.ctl("import", "-", stdin=b"a line that is to be archived\n" * 50_000)
            before = set(archive.iterdir())
            daemon = log.start(settings={**EAGER, "store.archive": archive})
            wait_for(lambda old=before: set(archive.iterdir()) != old, "an archive to begin", pause=0.001)
            daemon.kill()
        log.start(settings={"store.archive": archive})
    assert sorted(archive.glob("*.partial*")) == sorted(others)
