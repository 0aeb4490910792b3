"""rsyslog, with the settings under which it is fastest."""

from pathlib import Path

from harness import run
from receivers.receiver import (
    LOOPBACK,
    Receiver,
    free_port,
    has_mark,
    is_listening,
    peer,
    start_peer,
    wait_for_last_line,
)

# Its own messages must reach neither the host's log nor the count of lines.
CONFIGURATION = """
global(processInternalMessages="on" internalmsg.severity="emerg")
main_queue(queue.type="FixedArray" queue.size="100000" queue.dequeueBatchSize="4096" queue.workerThreads="1")
module(load="im{transport}")
input(type="im{transport}" address="{address}" port="{port}")
{action}
"""


def version() -> str:
    return run(peer("rsyslogd"), "-v").stdout.split()[1]


class Rsyslog(Receiver):
    """Writes a plain file and does not sync it, unless it is given another action."""

    NAME = "rsyslog, plain file"

    def __init__(self, folder: Path, transport: str = "tcp", action: str | None = None) -> None:
        self.port, self._out = free_port(), folder / "out.log"
        action = action or f'action(type="omfile" file="{self._out}" ioBufferSize="1m")'
        (folder / "rsyslog.conf").write_text(
            CONFIGURATION.format(transport=transport, address=LOOPBACK, port=self.port, action=action)
        )
        self.process = start_peer(
            [peer("rsyslogd"), "-n", "-i", folder / "pid", "-f", folder / "rsyslog.conf"],
            folder,
            lambda: is_listening(self.port),
        )

    def wait_until_stored(self, count: int) -> None:
        wait_for_last_line(lambda: has_mark(self._out, within=4096))

    def stored_lines(self) -> int:
        return self._out.read_bytes().count(b"\n")

    def stored_bytes(self) -> int:
        return self._out.stat().st_size
