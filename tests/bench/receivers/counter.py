"""A receiver of forwarded syslog that takes next to no CPU time here, as one on another machine would."""

import socket
import threading
from typing import Self

from receivers.receiver import LOOPBACK, wait_for_last_line
from workload import MARK

IN_EACH_EVENT = b' seq="'


class Counter:
    """Reads one TCP connection until the workload's last line, and only counts its events."""

    def __init__(self, copy: list[bytes] | None = None) -> None:
        self._copy = copy
        self._server = socket.create_server((LOOPBACK, 0))
        self.port = self._server.getsockname()[1]
        self._events = 0
        self._has_last_line = threading.Event()
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()

    def _read(self) -> None:
        connection, _ = self._server.accept()
        with connection:
            end = b""
            while part := connection.recv(1 << 20):
                # What is searched for can lie across two parts.
                self._events += (end[1 - len(IN_EACH_EVENT) :] + part).count(IN_EACH_EVENT)
                end = (end + part[-4096:])[-4096:]
                if self._copy is not None:
                    self._copy.append(part)
                if MARK.encode() in end:
                    self._has_last_line.set()

    def wait_until_stored(self, _count: int) -> None:
        wait_for_last_line(self._has_last_line.is_set)

    def stored_lines(self) -> int:
        return self._events
