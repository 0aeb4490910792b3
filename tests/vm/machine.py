"""The virtual machine from the inside: commands, senders, a tally of what they sent, and common steps."""

import contextlib
import json
import socket
import subprocess
import syslog
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

PACKAGE = "/test/ratchetlog_*.deb"
SOCKETS = "ratchetlogd-udp.socket ratchetlogd-tcp.socket ratchetlogd-unix.socket"
CONF_D = Path("/etc/ratchetlog/conf.d")
LOG = Path("/var/lib/ratchetlog")
KEPT_KEY = Path("/test/public.key")  # Stands for the copy off the host.
SENT = Path("/test/sent")  # A line for each message: its transport and its text.
SENDERS = {
    "logger": ("journal", "logger"),
    "systemd-cat": ("journal", "systemd-cat"),
    "udp": ("udp", "logger --server 127.0.0.1 --port 514 --udp"),
    "tcp": ("tcp", "logger --server 127.0.0.1 --port 514 --tcp"),
    "unix": ("unix", "logger --socket /run/ratchetlog/syslog"),
}


def say(text: str) -> None:
    for line in text.splitlines():
        print("guest:", line)


def sh(command: str, fails: bool = False) -> str:
    done = subprocess.run(command, shell=True, capture_output=True, text=True, timeout=900, check=False)
    output = done.stdout + done.stderr
    assert (done.returncode != 0) == fails, f"`{command}` exited {done.returncode}: {output[-1500:]}"
    return output.strip()


def wait_for(probe: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 400
    while not probe():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(2)


def unit(what: str, name: str = "ratchetlogd") -> str:
    return sh(f"systemctl show --value --property {what} {name}")


def await_successor(pid: str, name: str = "ratchetlogd") -> None:
    wait_for(
        lambda: unit("MainPID", name) not in (pid, "0") and unit("SubState", name) == "running",
        f"a new {name}",
    )


def new_message(transport: str, label: str) -> str:
    text = f"probe-{label}-{uuid.uuid4().hex}"
    with SENT.open("a") as tally:
        print(transport, text, file=tally)
    return text


def send(*senders: str) -> None:
    for sender in senders or SENDERS:
        transport, command = SENDERS[sender]
        lines = "\n".join(new_message(transport, sender) for _ in range(20))
        sh(f"echo '{lines}' | {command}")


@contextlib.contextmanager
def steady_datagrams() -> Iterator[None]:
    """Four a second by UDP, which nothing sends again, and as many to the journal."""
    done = threading.Event()

    def stream() -> None:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
            while not done.wait(0.25):
                sender.sendto(f"<13>steady: {new_message('udp', 'steady')}".encode(), ("127.0.0.1", 514))
                syslog.syslog(new_message("journal", "steady"))

    thread = threading.Thread(target=stream)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def entries() -> list[dict[str, Any]]:
    """Fails unless they verify."""
    sh("journalctl --sync && ratchetlogctl flush")
    shown = sh(f"ratchetlog show {LOG}/log.db --key {KEPT_KEY} --output json 2>/dev/null")
    return [json.loads(line) for line in shown.split("\n")]


def socket_units_bring_the_ports() -> None:
    (CONF_D / "ports.toml").write_text(
        'listen = ["udp://*:514", "tcp://*:514", "unix:///run/ratchetlog/syslog"]'
    )
    sh(f"systemctl enable {SOCKETS} && systemctl restart ratchetlogd")
    assert "CapEff:\t0000000000000000" in Path(f"/proc/{unit('MainPID')}/status").read_text()
    send()


def the_log_verifies_with_every_message_once() -> None:
    sent = Counter(SENT.read_text().splitlines())
    log = entries()
    stored = Counter(f"{entry['transport']} {entry['message']}" for entry in log)
    wrong = {message: stored[message] for message in sent if stored[message] != 1}
    assert not wrong, f"{len(wrong)} of {len(sent)}: {list(wrong.items())[:5]}"
    losses = [
        entry["message"] for entry in log if entry["msgid"] in ("dropped", "journal-gap", "memory-unlocked")
    ]
    assert not losses, losses
    report = json.loads(sh(f"ratchetlog verify {LOG}/log.db --key {KEPT_KEY} --json"))
    assert (report["verdict"], report["complete"]) == ("intact", True)
    say(f"     {len(sent)} messages sent, {report['records']} records in {report['periods']} periods")
