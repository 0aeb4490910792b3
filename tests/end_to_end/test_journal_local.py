"""journal:// against real journald processes, in namespaces where the machine's own journal is out of sight.

Each test runs this file again in there, with the name of a scenario.
"""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

import harness
from harness import Log, find_peer, run, wait_for
from journals import dropped_from, gaps_in, numbers_in

CONFIGURATION = "[Journal]\nRateLimitBurst=0\nReadKMsg=no\nAudit=\nForwardToSyslog=no\nForwardToWall=no\n"
ON_DISK = Path("/var/log/journal")


def isolate():
    for folder in ("/run", "/var/log", "/etc/systemd"):
        run("mount", "-t", "tmpfs", "none", folder)
    for name in ("journald.conf", "journald@web.conf"):
        Path("/etc/systemd", name).write_text(CONFIGURATION)
    os.environ["SYSTEMD_LOG_TARGET"] = "console"


class Journald(contextlib.AbstractContextManager):
    def __init__(self, namespace=None):
        self.options = [f"--namespace={namespace}"] if namespace else []
        self.folder = Path("/run/systemd/journal" + (f".{namespace}" if namespace else ""))
        control = self.folder / "io.systemd.journal"
        control.unlink(missing_ok=True)
        self.process = subprocess.Popen([find_peer("systemd-journald"), *([namespace] if namespace else [])])
        wait_for(lambda: control.exists() and self.ctl("--sync", exits=None).returncode == 0, "journald")

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGTERM)
        self.process.wait()

    def ctl(self, *arguments, exits=0):
        return run(find_peer("journalctl"), *self.options, *arguments, exits=exits)

    def log(self, numbers, users=(0,)):
        """The senders take turns. Returns when journald has written it all."""
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.connect(str(self.folder / "socket"))
            for number in numbers:
                os.setresuid(users[number % len(users)], 0, 0)
                sender.send(b"MESSAGE=entry %d\n" % number)
            os.setresuid(0, 0, 0)
        self.ctl("--sync")


def assert_sealed_once(log, count):
    assert sorted(numbers_in(log)) == list(range(count))
    assert gaps_in(log) == []


def moving_to_disk_while_the_daemon_runs(log):
    with Journald() as journald:
        journald.log(range(50))
        daemon = log.start("journal://")
        assert_sealed_once(log, 50)
        ON_DISK.mkdir()
        journald.ctl("--flush")
        journald.log(range(50, 100))
        wait_for(lambda: "entry 99" in str(log.messages()), "entries to be sealed without a flush", 30)
        assert_sealed_once(log, 100)

        journald.ctl("--relinquish-var")
        journald.log(range(100, 150))
        assert_sealed_once(log, 150)
        journald.ctl("--flush")
        journald.log(range(150, 200))
        assert_sealed_once(log, 200)
        daemon.stop()
        log.start("journal://")
        assert_sealed_once(log, 200)


def moving_to_disk_while_the_daemon_is_down(log):
    with Journald() as journald:
        journald.log(range(50))
        daemon = log.start("journal://")
        assert_sealed_once(log, 50)
        daemon.kill()
        journald.log(range(50, 100))
        ON_DISK.mkdir()
        journald.ctl("--flush")
        journald.log(range(100, 150))
        log.start("journal://")
        assert_sealed_once(log, 150)


def a_namespace_that_begins_later(log):
    log.start("journal://")
    with Journald() as journald, Journald("web") as namespace:
        journald.log(range(10))
        namespace.log(range(10, 20))
        assert_sealed_once(log, 20)


def users_and_rotations(log):
    ON_DISK.mkdir()
    with Journald() as journald:
        journald.ctl("--flush")
        # Before the daemon's time, some files go, and leave holes in the numbers.
        journald.log(range(1000, 1030), users=(0, 1000))
        journald.ctl("--rotate")
        for path in ON_DISK.glob("*/user-1000@*"):
            path.unlink()
        journald.ctl("--vacuum-size=1")
        daemon = log.start("journal://")
        for first in range(0, 900, 300):
            journald.log(range(first, first + 300), users=(0, 1000, 1001))
            journald.ctl("--rotate")
            daemon.kill()
            daemon = log.start("journal://")
        assert_sealed_once(log, 900)
        journald.ctl("--vacuum-size=1")
        journald.log(range(900, 903), users=(0, 1000, 1001))
        assert_sealed_once(log, 903)


def reboots_after_a_users_entry(log):
    ON_DISK.mkdir()
    boot_id = log.folder.parent / "boot_id"
    boot_id.touch()
    run("mount", "--bind", boot_id, "/proc/sys/kernel/random/boot_id")
    for first in range(0, 120, 40):
        boot_id.write_text(f"{uuid.uuid4()}\n")
        run("mount", "-t", "tmpfs", "none", "/run")
        with Journald() as journald:
            journald.log(range(first, first + 10))
            journald.ctl("--flush")
            daemon = log.start("journal://")
            journald.log(range(first + 10, first + 30), users=(1000,))
            assert_sealed_once(log, first + 30)
            daemon.stop()
            journald.log(range(first + 30, first + 40), users=(0, 1000))


def a_users_file_that_goes_unread(log):
    ON_DISK.mkdir()
    with Journald() as journald:
        journald.ctl("--flush")
        journald.log(range(10), users=(1000, 0))
        daemon = log.start("journal://")
        assert_sealed_once(log, 10)
        daemon.stop()
        journald.log(range(10, 210), users=(1000, 0))
        journald.ctl("--rotate")
        for path in ON_DISK.glob("*/user-1000@*"):
            path.unlink()
        log.start("journal://")
        assert numbers_in(log) == [*range(10), *range(11, 210, 2)]
        assert dropped_from(log) == 100
        assert len(gaps_in(log)) <= 3


def folders_that_it_may_not_read(log):
    confined = log.folder.parent / "confined"
    drop = "setpriv --bounding-set=-dac_override,-dac_read_search --inh-caps=-all"
    confined.write_text(f'#!/bin/sh\nexec {drop} "{harness.PROGRAMS["ratchetlogd"]}" "$@"\n')
    confined.chmod(0o755)
    harness.PROGRAMS["ratchetlogd"] = confined
    ON_DISK.mkdir()
    for name in ("lost+found", "remote", "f" * 32):
        (ON_DISK / name).mkdir(mode=0)

    with Journald() as journald:
        journald.ctl("--flush")
        journald.log(range(5))
        daemon = log.start("journal://")
        assert_sealed_once(log, 5)
        assert log.events("input-error") == []

        [folder] = ON_DISK.glob(Path("/etc/machine-id").read_text().strip())
        for path in (folder / "system.journal", folder):
            mode = path.stat().st_mode
            path.chmod(0)
            log.flush()
            assert f"no permission to read {path};" in log.events("input-error")[-1]["message"]
            daemon.stop()
            refusal = run("ratchetlogd", "--dir", log.folder, "--listen", "journal://", exits=1)
            assert f"no permission to read {path};" in refusal.stderr
            path.chmod(mode)
            daemon = log.start("journal://")
        journald.log(range(5, 10))
        assert numbers_in(log) == list(range(10))


@pytest.mark.parametrize(
    "scenario",
    [
        moving_to_disk_while_the_daemon_runs,
        moving_to_disk_while_the_daemon_is_down,
        a_namespace_that_begins_later,
        users_and_rotations,
        reboots_after_a_users_entry,
        a_users_file_that_goes_unread,
        folders_that_it_may_not_read,
    ],
)
def test_this_machines_journal(scenario, tmp_path, private_mounts, peer):
    peer("systemd-journald")
    if not Path("/etc/machine-id").exists() or not Path("/etc/machine-id").read_text().strip():
        pytest.skip("journald needs /etc/machine-id")
    if "user" in scenario.__name__ and os.geteuid() != 0:
        pytest.skip("only root can log as other users")
    # Without a network namespace, journald would listen to the kernel's audit messages.
    run(*private_mounts, "--net", sys.executable, __file__, scenario.__name__, tmp_path)


if __name__ == "__main__":
    isolate()
    with Log(Path(sys.argv[2]) / "log").init() as new:
        try:
            globals()[sys.argv[1]](new)
        finally:
            print(*(daemon.output() for daemon in new.daemons), sep="", file=sys.stderr)
