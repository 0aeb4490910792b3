"""Full disks, kills, retention and archives in a seeded order. No command ever comes to the daemon's aid.

RATCHETLOG_SOAK_SEEDS=20 runs more seeds. A seed fixes the order of the mishaps, though not their timing.
"""

import collections
import contextlib
import os
import random
import socket
import time

import pytest

from disks import ask
from harness import wait_for

pytestmark = pytest.mark.repetitive

MISHAPS = 40


class Soak:
    def __init__(self, seed, log, disk, archives):
        self.random = random.Random(seed)
        self.log, self.disk, self.archives = log, disk, archives
        self.sent = 0
        self.acknowledged = set()
        self.start()

    def start(self):
        settings = {"store.retention": "1s", "store.archive": self.archives.folder, "key.interval": "200ms"}
        self.daemon = self.log.start("tcp", settings=settings)

    def send(self, patience=0.3):
        """Up to a quarter of the disk. True if the daemon said that it is all durable."""
        length = self.random.choice([200, 4200, 16_000])
        count = self.random.randint(1, min(2000, (3 << 20) // length))
        numbers = range(self.sent, self.sent + count)
        self.sent += count
        with socket.create_connection(self.daemon.address("tcp")) as connection:
            connection.settimeout(patience)
            try:
                connection.sendall(b"".join(b"line %d. %s\n" % (each, b"x" * length) for each in numbers))
                connection.shutdown(socket.SHUT_WR)
                connection.recv(1)
            except TimeoutError:
                return False
        if not ask(self.log, "flush").startswith("ok"):
            return False
        self.acknowledged.update(numbers)
        return True

    def kill(self):
        time.sleep(self.random.uniform(0, 0.2))
        self.daemon.kill()
        self.start()

    def kill_while_archiving(self):
        with contextlib.suppress(AssertionError):  # There may be nothing to archive, or no room.
            wait_for(self.drafts, "a draft", seconds=1, pause=0.001)
        self.daemon.kill()
        self.start()

    def restart(self):
        self.daemon.stop()
        self.start()

    def drafts(self):
        return list(self.archives.folder.glob("*.partial*"))

    def recover(self):
        """Once the archives have room, the log needs no more of its own disk than it has."""
        self.archives.free()
        period = self.log.status()["period"]
        wait_for(lambda: self.log.status()["pruned_before_period"] > period, "all of it to be pruned")
        wait_for(lambda: self.send(patience=5), "intake to resume")

    def run(self):
        # The store takes its share of the disk first. Without any, no prune could make room.
        self.archives.fill()
        while not self.log.status()["paused"]:
            self.send()
        mishaps = {
            self.send: 8,
            self.disk.fill: 3,
            self.disk.free: 1,
            self.archives.fill: 1,
            self.archives.free: 3,
            self.kill: 2,
            self.kill_while_archiving: 2,
            self.restart: 1,
            self.recover: 1,
        }
        for mishap in self.random.choices(list(mishaps), list(mishaps.values()), k=MISHAPS):
            print(mishap.__qualname__, flush=True)
            mishap()
        self.disk.fill()
        self.recover()
        self.daemon.stop()


@pytest.mark.parametrize("seed", range(int(os.environ.get("RATCHETLOG_SOAK_SEEDS", "2"))))
def test_the_log_always_recovers_by_itself(new_disk, new_log, seed):
    disk, archives = new_disk("disk", 12, ["tmpfs", "ext4"][seed % 2]), new_disk("archives", 32)
    log = new_log("disk/log", "--min-retention", "0s")
    soak = Soak(seed, log, disk, archives)
    soak.run()

    assert soak.drafts() == []
    stores = sorted(archives.folder.glob("*.db"))
    report = log.verify(*stores)
    assert (report["verdict"], report["findings"]) == ("intact", [])
    # A line that a hang-up cut short may have lost its number.
    heads = (entry["message"].partition(".") for entry in log.messages(*stores))
    stored = collections.Counter(int(head.removeprefix("line ")) for head, dot, _ in heads if dot)
    assert soak.acknowledged <= set(stored)
    assert max(stored.values()) == 1
