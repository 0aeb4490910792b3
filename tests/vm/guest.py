"""Runs the scenario that the kernel's command line names, as root in the machine that host.sh boots.

A scenario is a module with BOOTS: a list of steps for each boot. A step that fails does not stop the others.
"""

import importlib
import os
import re
import sys
import traceback
from pathlib import Path

from machine import say, sh

FAILED = Path("/test/failed")
BOOTS_DONE = Path("/test/boots-done")


def main(scenario: str) -> None:
    done = int(BOOTS_DONE.read_text()) if BOOTS_DONE.exists() else 0
    steps, *later = importlib.import_module(scenario).BOOTS[done:]
    for step in steps:
        try:
            step()
            say("ok   " + step.__name__.replace("_", " "))
        except Exception:
            FAILED.touch()
            say(f"FAIL {step.__name__}\n{traceback.format_exc()}")
            say(sh("journalctl -o short-monotonic -n 20 -u 'ratchetlog*' || true"))
    if not later:
        say("FAILED" if FAILED.exists() else "PASSED")
    BOOTS_DONE.write_text(str(done + 1))
    os.execvp("systemctl", ["systemctl", "reboot" if later else "poweroff"])


if __name__ == "__main__":
    chosen = re.search(r"systemd.wants=guest.service scenario=(\w+)", Path("/proc/cmdline").read_text())
    if not chosen:
        sys.exit("guest.py changes the machine that it runs on; use ./dev test-vm")
    main(chosen[1])
