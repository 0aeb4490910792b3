"""VictoriaLogs, a log database that checks nothing, as a peer for searches."""

import json
import time
import urllib.parse
import urllib.request
from pathlib import Path

from harness import PATIENCE, wait_for
from receivers.receiver import LOOPBACK, Receiver, free_port, is_listening, peer, start_peer
from usage import cpu_seconds

PROGRAM = "victoria-logs"


class VictoriaLogs(Receiver):
    """It carries on with what the folder holds. Its default stream fields would take far more room."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._folder, self._http_port, self.port = folder, free_port(), free_port()
        command = [
            peer(PROGRAM),
            "-storageDataPath=data",
            f"-httpListenAddr={LOOPBACK}:{self._http_port}",
            f"-syslog.listenAddr.tcp={LOOPBACK}:{self.port}",
            '-syslog.streamFields.tcp=["app_name"]',
            "-syslog.timezone=UTC",
            "-retentionPeriod=100y",
            "-futureRetention=100y",
        ]
        self.process = start_peer(
            command, folder, lambda: is_listening(self._http_port) and is_listening(self.port)
        )

    def _post(self, path: str, **form: str) -> str:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        url = f"http://{LOOPBACK}:{self._http_port}{path}"
        with opener.open(url, urllib.parse.urlencode(form).encode(), PATIENCE) as answer:
            return str(answer.read().decode())

    def query(self, text: str) -> tuple[float, str]:
        """The server's CPU seconds, and its answer."""
        before = cpu_seconds(self.process.pid)
        answer = self._post("/select/logsql/query", query=text)
        return cpu_seconds(self.process.pid) - before, answer

    def wait_until_stored(self, count: int) -> None:
        def has_all() -> bool:
            self._post("/internal/force_flush")
            return self.stored_lines() >= count

        wait_for(has_all, "VictoriaLogs to store every line", pause=0.5)

    def settle(self) -> None:
        """Merges its files, which makes it fastest, and waits until it is idle."""

        def is_idle() -> bool:
            before = cpu_seconds(self.process.pid)
            time.sleep(1)
            return cpu_seconds(self.process.pid) - before < 0.01

        self._post("/internal/force_merge")
        wait_for(is_idle, "VictoriaLogs to finish merging", 10 * PATIENCE)

    def stored_lines(self) -> int:
        return int(json.loads(self.query("* | count() lines")[1])["lines"])

    def stored_bytes(self) -> int:
        return sum(file.stat().st_size for file in (self._folder / "data").rglob("*") if file.is_file())
