"""Traffic for a daemon to be busy with."""

import contextlib
import socket
import threading
from collections.abc import Iterator

from harness import Daemon


@contextlib.contextmanager
def background_load(daemon: Daemon) -> Iterator[None]:
    done = threading.Event()

    def send() -> None:
        with (
            contextlib.suppress(OSError),
            socket.create_connection(daemon.address("tcp"), timeout=60) as connection,
        ):
            for _ in range(2000):
                connection.sendall(b"<13>Mar  4 10:15:02 web1 load: noise\n" * 20)
                if done.wait(0.005):
                    return

    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield
    finally:
        done.set()
        sender.join()
