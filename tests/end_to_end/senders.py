"""Other projects' senders, run in a folder of their own, and certificates for them."""

import contextlib
import re
import socket
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness import PATIENCE, ROOT, run, wait_for


def issue(folder: Path, stem: str, name: str, *, ca: str | None = None, alternative: str = "") -> None:
    """Writes STEM.crt and STEM.key, self-signed or signed by the pair CA."""
    options = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={name}".split()
    if ca:
        options += ["-CA", str(folder / f"{ca}.crt"), "-CAkey", str(folder / f"{ca}.key")]
        options += ["-addext", "basicConstraints=CA:FALSE"]
    elif not alternative:
        options += ["-addext", "keyUsage=keyCertSign,digitalSignature"]  # Python 3.13 demands it of a CA.
    if alternative:
        options += ["-addext", f"subjectAltName={alternative}"]
    run("openssl", *options, "-keyout", folder / f"{stem}.key", "-out", folder / f"{stem}.crt")


def issue_usual(folder: Path) -> Path:
    """A CA, with pairs for the collector and a sender."""
    issue(folder, "ca", "ca")
    issue(folder, "collector", "logs.example.org", ca="ca", alternative="DNS:logs.example.org,IP:127.0.0.1")
    issue(folder, "sender", "sender", ca="ca", alternative="DNS:web1.example.org")
    return folder


def fingerprint(certificate: Path, digest: str = "sha256") -> str:
    line = run("openssl", "x509", "-in", certificate, "-noout", "-fingerprint", f"-{digest}").stdout
    return f"sha-{digest[3:]}:{line.strip().partition('=')[2]}"


def tls_url(scheme: str, folder: Path, rule: str = "") -> str:
    return f"{scheme}://127.0.0.1:0?cert={folder}/collector.crt&key={folder}/collector.key&{rule}"


def from_manual(heading: str, port: int, certificates: Path | None = None) -> str:
    """The configuration under a heading of docs/guides/senders.md, aimed at loopback."""
    text = (ROOT / "docs/guides/senders.md").read_text().split(f"## {heading}\n")[1].split("```\n")[1]
    text, targets = re.subn(r'(target=|syslog\(|network\()"logs.example.org"', r'\1"127.0.0.1"', text)
    text, ports = re.subn(r'(port="|port\()\d+', rf"\g<1>{port}", text)
    assert (targets, ports) == (1, 1)
    return text.replace("/etc/ssl/syslog", str(certificates))


class Relay:
    """A syslog daemon that forwards what it gets on a Unix socket of its own."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def log(self, messages: Iterable[str]) -> None:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.settimeout(PATIENCE)
            sender.connect(str(self.path))
            for message in messages:
                sender.send(f"<38>Mar  4 14:00:00 myapp[77]: {message}".encode())


@contextlib.contextmanager
def running(command: list[str | Path], folder: Path) -> Iterator[Relay]:
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, cwd=folder) as process:
        try:
            wait_for(lambda: process.poll() is not None or (folder / "in").exists(), "the relay's socket")
            assert process.poll() is None
            yield Relay(folder / "in")
        finally:
            process.kill()


def rsyslog(program: str, folder: Path, forwarding: str) -> contextlib.AbstractContextManager[Relay]:
    (folder / "rsyslog.conf").write_text(f"""
        global(workDirectory="{folder}" localHostname="web1" processInternalMessages="on")
        module(load="imuxsock" sysSock.use="off")
        input(type="imuxsock" socket="{folder}/in" flowControl="on")
        if $inputname != "imuxsock" then stop
        {forwarding}
    """)
    return running([program, "-n", "-i", folder / "pid", "-f", folder / "rsyslog.conf"], folder)


def syslog_ng_command(program: str, folder: Path, configuration: str) -> list[str | Path]:
    """Writes the configuration, and gives a command that keeps all its files in the folder."""
    (folder / "syslog-ng.conf").write_text(f"@version: 3.38\n{configuration}")
    files = [f"--{name}={folder}/{name}" for name in ("persist-file", "pidfile", "control")]
    return [program, "--foreground", "--stderr", "--no-caps", f"--cfgfile={folder}/syslog-ng.conf", *files]


def syslog_ng(program: str, folder: Path, forwarding: str) -> contextlib.AbstractContextManager[Relay]:
    source = f'source s_src {{ unix-dgram("{folder}/in" host-override("web1") keep-hostname(yes)); }};'
    return running(syslog_ng_command(program, folder, f"{source}\n{forwarding}"), folder)
