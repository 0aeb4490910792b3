"""One sender passes each line as a datagram to a Unix socket, with sendmmsg. The clock runs until the last is
written: by ratchetlogd sealed and synced, by journald sealed but not synced. Ratios are to journald's intake.
"""

import contextlib
import fcntl
import socket
import struct
import termios
from collections.abc import Callable, Iterator
from pathlib import Path

from datagrams import Datagrams
from harness import PATIENCE, wait_for
from intake import Entrant, compare, our_entrants
from plan import Plan
from receivers import journald
from receivers.journald import Journald
from receivers.receiver import Receiver
from tables import Target, print_targets, print_text
from usage import POLL
from workload import Workload


def all_are_read(sender: socket.socket) -> bool:
    return not any(fcntl.ioctl(sender, termios.TIOCOUTQ, bytes(4)))


@contextlib.contextmanager
def as_datagrams(receiver: Receiver, workload: Workload) -> Iterator[Callable[[], None]]:
    datagrams = Datagrams(workload)

    def send() -> None:
        datagrams.send(sender)
        wait_for(lambda: all_are_read(sender), "the last datagram to be read", pause=POLL)

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", int(PATIENCE), 0))
        sender.connect(receiver.socket_path)
        yield send


def run(plan: Plan) -> None:
    queue = Path("/proc/sys/net/unix/max_dgram_qlen").read_text().strip()
    print_text(f"A socket queues {queue} datagrams here (`net.unix.max_dgram_qlen`).")
    workload = plan.workload.part(plan.workload.count // 25)
    ours = list(our_entrants(plan, "unix", workload).values())
    peers = [Entrant(Journald.NAME, Journald, workload)]
    if obstacle := journald.obstacle():
        print_text(f"journald is SKIPPED, because {obstacle}.")
        peers = []
    theirs = compare(plan, [*peers, *ours], as_datagrams, Journald.NAME)
    rates = [
        Target(f"{each.name}: intake, in journald's", each.intake.rate() / theirs, "at least", 3)
        for each in ours
        if theirs
    ]
    print_targets([*rates, *(each.memory_target() for each in ours)])
