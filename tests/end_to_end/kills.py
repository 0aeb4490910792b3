"""Kills a real command, or fails its system calls, at chosen points."""

import shutil
import subprocess
from collections.abc import Iterator

from harness import PROGRAMS, Argument, Log, run


def ctl_with_fault(
    strace: str, log: Log, call: str, fault: str, *command: Argument
) -> subprocess.CompletedProcess[str]:
    """`fault` is in strace's words, such as `signal=KILL:when=3`."""
    tracing = ["-f", "-o", "/dev/null", "-e", f"trace={call}", "-e", f"inject={call}:{fault}"]
    # LeakSanitizer cannot work under a tracer.
    no_leak_check = ["-E", "LSAN_OPTIONS=detect_leaks=0"]
    return run(
        strace, *tracing, *no_leak_check, PROGRAMS["ratchetlogctl"], *command, "--dir", log.folder, exits=None
    )


def kill_at_each_sync(strace: str, log: Log, *command: Argument, most: int = 1000) -> Iterator[None]:
    """Yields after each kill, and then puts the folder back as it was."""
    original = log.folder.with_name("before the kills")
    log.folder.mkdir(exist_ok=True)
    shutil.copytree(log.folder, original, ignore=shutil.ignore_patterns("control.sock", "reserve"))
    kills = 0
    for call in ("fsync", "fdatasync"):
        for count in range(1, most + 1):
            shutil.rmtree(log.folder)
            shutil.copytree(original, log.folder)
            done = ctl_with_fault(strace, log, call, f"signal=KILL:when={count}", *command)
            if done.returncode == 0:
                break
            assert done.returncode < 0, done.stderr
            kills += 1
            yield
    assert kills > 10
