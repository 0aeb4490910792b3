"""syslog-ng, writing to SQLite or with its secure logging."""

import contextlib
import shutil
import sqlite3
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
from senders import syslog_ng_command
from usage import Cost, timed

CONFIGURATION = """
log {{
  source {{
    network(ip("{address}") port({port}) transport(tcp) max-connections(1) use-dns(no) dns-cache(no)
            flags(syslog-protocol, store-raw-message) log-iw-size(20000) log-fetch-limit(1000));
  }};
  destination {{ {destination}; }};
  flags(flow-control);
}};
"""


def version() -> str:
    return run(peer("syslog-ng"), "--version").stdout.partition("(")[2].partition(")")[0]


class SyslogNg(Receiver):
    def __init__(self, folder: Path, out: Path, destination: str) -> None:
        self.port, self._out = free_port(), out
        configuration = CONFIGURATION.format(address=LOOPBACK, port=self.port, destination=destination)
        command = syslog_ng_command(peer("syslog-ng"), folder, configuration)
        self.process = start_peer(command, folder, lambda: is_listening(self.port))

    def stored_bytes(self) -> int:
        return self._out.stat().st_size


class ToSqlite(SyslogNg):
    """One column without an index, which is its fastest."""

    NAME = "syslog-ng, SQLite"
    BATCH = 4096

    def __init__(self, folder: Path) -> None:
        out = folder / "out.db"
        super().__init__(
            folder,
            out,
            f"""sql(type(sqlite3) database("{out}") table("logs") columns("line") values("$RAWMSG")
                    flags(explicit-commits) batch-lines({self.BATCH}) batch-timeout(100))""",
        )

    def wait_until_stored(self, count: int) -> None:
        # A query would take a lock, and make its commits fail.
        journal = Path(f"{self._out}-journal")
        wait_for_last_line(lambda: has_mark(self._out, within=16384) and not journal.exists())

    def stored_lines(self) -> int:
        with contextlib.closing(sqlite3.connect(self._out)) as database:
            return int(database.execute("SELECT count(*) FROM logs").fetchone()[0])


class SecureLogging(SyslogNg):
    NAME = "syslog-ng, secure logging"

    def __init__(self, folder: Path) -> None:
        self._first_key, self._mac = folder / "first.key", folder / "mac.dat"
        master, key, out = folder / "master.key", folder / "host.key", folder / "out.slog"
        run(peer("slogkey"), "-m", master)
        run(peer("slogkey"), "-d", master, "00:00:5e:00:53:01", "1", key)
        shutil.copy(key, self._first_key)
        out.touch()
        super().__init__(folder, out, f'file("{out}" template("$(slog -k {key} -m {self._mac} $RAWMSG)\\n"))')

    def wait_until_stored(self, count: int) -> None:
        with self._out.open("rb") as stream:

            def has_all() -> bool:
                nonlocal count
                count -= stream.read().count(b"\n")
                return count <= 0

            wait_for_last_line(has_all)

    def stored_lines(self) -> int:
        return self._out.read_bytes().count(b"\n")

    def checks(self) -> dict[str, Cost]:
        clear = self._out.with_suffix(".txt")
        cost, _ = timed(peer("slogverify"), "-k", self._first_key, "-m", self._mac, self._out, clear)
        assert clear.read_bytes().count(b"\n") == self.stored_lines(), "slogverify passed over lines"
        return {"slogverify": cost}
