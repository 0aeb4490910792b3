"""systemd-journald with sealing, in a mount namespace where it cannot see the host's journal."""

from pathlib import Path

from harness import PRIVATE_MOUNTS, run
from receivers.receiver import Receiver, peer, start_peer
from usage import Cost, timed

CONFIGURATION = """
[Journal]
Storage=persistent
Seal=yes
RateLimitBurst=0
ReadKMsg=no
Audit=
ForwardToSyslog=no
ForwardToWall=no
"""
ISOLATE = "mount -t tmpfs none /run && mount -t tmpfs none /var/log && mount -t tmpfs none /etc/systemd"
# The daemon runs in its folder, and $1 and $2 are journalctl and itself.
START = f"""
{ISOLATE} || exit
set -e
cp journald.conf /etc/systemd/journald@bench.conf
mkdir -p "/var/log/journal/$(cat /etc/machine-id)" run journal
export SYSTEMD_LOG_TARGET=console
"$1" --setup-keys >verification.key
RUNTIME_DIRECTORY=$PWD/run LOGS_DIRECTORY=$PWD/journal exec "$2" bench
"""


def version() -> str:
    return run(peer("journalctl"), "--version").stdout.split()[1]


def obstacle() -> str | None:
    """Why it cannot run here."""
    machine = Path("/etc/machine-id")
    if not machine.exists() or not machine.read_text().strip():
        return "this system has no /etc/machine-id"
    trial = run(*PRIVATE_MOUNTS, "sh", "-c", ISOLATE, exits=None)
    return f"it cannot have private mounts: {trial.stderr.strip()}" if trial.returncode else None


class Journald(Receiver):
    NAME = "journald, sealed"

    def __init__(self, folder: Path) -> None:
        self._folder, self.socket_path = folder, str(folder / "run/dev-log")
        self._read = [peer("journalctl"), "--directory", str(folder / "journal")]
        (folder / "journald.conf").write_text(CONFIGURATION)
        self.process = start_peer(
            [*PRIVATE_MOUNTS, "sh", "-c", START, "-", peer("journalctl"), peer("systemd-journald")],
            folder,
            lambda: Path(self.socket_path).exists() and bool(self._files()),
        )

    def _files(self) -> list[Path]:
        return list(self._folder.glob("journal/*.journal"))

    def wait_until_stored(self, count: int) -> None:
        """It writes each datagram before it reads the next, and syncs only minutes later."""

    def stored_lines(self) -> int:
        return run(*self._read, "--output=cat", "--output-fields=_TRANSPORT").stdout.split().count("syslog")

    def stored_bytes(self) -> int:
        return sum(file.stat().st_size for file in self._files())

    def checks(self) -> dict[str, Cost]:
        assert run(*self._read, "--header").stdout.count(" SEALED") >= len(self._files()), "it did not seal"
        key = (self._folder / "verification.key").read_text().strip()
        return {"journalctl --verify": timed(*self._read, "--verify", f"--verify-key={key}")[0]}
