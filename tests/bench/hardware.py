"""Says what the figures were measured on."""

import os
import platform
import re
from pathlib import Path

from harness import run
from receivers import journald, rsyslog, syslog_ng


def processor() -> str:
    about = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", about)
    hashing = "with" if re.search(r"\b(sha_ni|sha2)\b", about) else "without"
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores of {model[1] if model else platform.machine()}, {hashing} SHA instructions"


def describe(folder: Path) -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    file_system = run("df", "--output=fstype", folder).stdout.split()[-1]
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"""
        {processor()}; {memory:.0f} GiB; {file_system}; {system}, Linux {platform.release()}.
        {run("ratchetlog", "--version").stdout.strip()}, rsyslog {rsyslog.version()},
        syslog-ng {syslog_ng.version()}, journald {journald.version()}.
    """
