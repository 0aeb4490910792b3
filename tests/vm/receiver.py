"""Keeps the last checkpoint that came over the virtual machine's own network. A line with a dot ends each."""

import itertools
import socketserver
from pathlib import Path


class Receiver(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        lines = itertools.takewhile(lambda line: line != b".\n", self.rfile)
        Path("/test/received").write_bytes(b"".join(lines))


if __name__ == "__main__":
    socketserver.TCPServer(("192.0.2.1", 9000), Receiver).serve_forever()
