"""Our daemon, on a new log."""

import contextlib
import json
import socket
import sqlite3
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from harness import PATIENCE, Argument, Daemon, Log, wait_for
from plan import Plan
from receivers.receiver import Receiver, wait_for_last_line
from step_keys import key_named_by, public_key_of, seed_in
from usage import POLL, Cost, timed
from workload import MARK


def name_of(layout: str) -> str:
    return f"ratchetlog, {layout}"


class DurableCount:
    """Counts sealed messages as another process sees them. SQLite shows a commit only once it is synced."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._seal, self._count = database, -1, 0

    def __call__(self) -> int:
        query = "SELECT number, count FROM seals WHERE number > ? AND kind = 'messages' ORDER BY number"
        for number, count in self._database.execute(query, (self._seal,)).fetchall():
            self._seal, self._count = number, self._count + count
        return self._count


class ProtectedCount:
    """Counts the messages whose step keys are gone from the log's folder."""

    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self._database, self._folder = database, folder
        self._seed, self._seal, self._sealed, self._protected = b"", -1, 0, 0
        self._sealed_before: dict[bytes | None, int] = {}

    def __call__(self) -> int:
        seed = seed_in(self._folder)
        if seed == self._seed:
            return self._protected
        columns = "number, count * (kind = 'messages'), extensions"
        query = f"SELECT {columns} FROM seals WHERE number > ? ORDER BY number"
        for number, count, extensions in self._database.execute(query, (self._seal,)).fetchall():
            self._seal, self._sealed = number, self._sealed + count
            self._sealed_before[key_named_by(extensions)] = self._sealed
        # A read that met the daemon's write has parts of two seeds, which no seal names.
        self._seed, self._protected = seed, self._sealed_before.get(public_key_of(seed), self._protected)
        return self._protected


class Ratchetlogd(Receiver):
    def __init__(
        self,
        folder: Path,
        plan: Plan,
        layout: str,
        transport: str = "tcp",
        settings: Mapping[str, Argument] | None = None,
    ) -> None:
        self.log, self._transport = Log(folder / layout).init(*plan.init_options(layout)), transport
        self.daemon = self.log.start(transport, settings={**(settings or {}), **plan.settings})
        self.process = self.daemon.process
        if transport == "unix":
            self.socket_path = self.daemon.socket_path()
        else:
            self.port = self.daemon.address(transport.partition(":")[0])[1]

    def ask(self, request: str) -> None:
        """As ratchetlogctl does, without the time that a program takes to start."""
        with socket.socket(socket.AF_UNIX) as control:
            control.connect(str(self.log.folder / "control.sock"))
            control.settimeout(PATIENCE)
            control.sendall(f"{request}\n".encode())
            with control.makefile("rb") as stream:
                answer = stream.read()
        assert answer.startswith(b"ok "), answer

    def _reader(self) -> contextlib.closing[sqlite3.Connection]:
        return contextlib.closing(sqlite3.connect(f"{self.log.store.as_uri()}?mode=ro", uri=True))

    @contextlib.contextmanager
    def durable_count(self) -> Iterator[DurableCount]:
        with self._reader() as database:
            yield DurableCount(database)

    @contextlib.contextmanager
    def protected_count(self) -> Iterator[ProtectedCount]:
        with self._reader() as database:
            yield ProtectedCount(database, self.log.folder)

    def wait_until_stored(self, count: int) -> None:
        if self._transport != "relp":
            self.ask("flush")
            return
        # The lines are still on their way through the relay.
        with self.durable_count() as durable:
            wait_for_last_line(lambda: durable() >= count)

    def stop(self) -> None:
        self.daemon.stop()

    def time_a_start(self) -> float:
        """Of a stopped log, until it answers a flush. It is then stopped again."""

        def answers() -> bool:
            assert daemon.process.poll() is None, daemon.output()
            with contextlib.suppress(FileNotFoundError, ConnectionRefusedError):
                self.ask("flush")
                return True
            return False

        start = time.perf_counter()
        daemon = Daemon(self.log, [])
        try:
            wait_for(answers, "the daemon to start", pause=POLL)
            return time.perf_counter() - start
        finally:
            daemon.stop()

    def stored_lines(self) -> int:
        return int(self.log.sql("SELECT total(count) FROM seals WHERE kind = 'messages'")[0][0])

    def periods(self) -> int:
        """How many have been closed."""
        return int(self.log.sql("SELECT count(*) FROM seals WHERE kind = 'closing'")[0][0])

    def stored_bytes(self) -> int:
        """With what is still in the WAL."""
        return int(
            self.log.sql("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0][0]
        )

    def read(self, command: str, *arguments: Argument) -> tuple[Cost, str]:
        return timed("ratchetlog", command, self.log.store, "--key", self.log.public_key, *arguments)

    def verify(self) -> Cost:
        cost, report = self.read("verify", "--json")
        assert json.loads(report)["verdict"] == "intact", report
        return cost

    def checks(self) -> dict[str, Cost]:
        verifying = self.verify()
        searching, found = self.read("show", "--grep", MARK)
        assert found.count("\n") == 1, found
        return {"verify": verifying, "show --grep": searching}
