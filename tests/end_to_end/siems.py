"""Receivers to forward to: the real rsyslog, and an HTTP server that answers as a test tells it."""

import json
import re
import signal
import subprocess
from collections.abc import Callable, Iterable
from email.message import Message
from pathlib import Path
from ssl import SSLContext

from harness import Json, Log, wait_for
from kafka_rig import lasting_port
from post_server import PostServer, Reply

PROPERTIES = ["pri", "hostname", "app-name", "procid", "msgid", "structured-data", "msg"]
INPUTS = {
    "tcp": 'module(load="imtcp") input(type="imtcp" {place})',
    "udp": 'module(load="imudp") input(type="imudp" {place} rcvbufSize="1m")',
    "relp": 'module(load="imrelp") input(type="imrelp" {place})',
    "tls": """
        global(defaultNetstreamDriverCAFile="{files}/ca.crt"
               defaultNetstreamDriverCertFile="{files}/collector.crt"
               defaultNetstreamDriverKeyFile="{files}/collector.key")
        module(load="imtcp" streamDriver.name="ossl" streamDriver.mode="1" streamDriver.authMode="x509/name"
               permittedPeer="web1.example.org")
        input(type="imtcp" {place})""",
    "relp+tls": """
        module(load="imrelp" tls.tlslib="openssl")
        input(type="imrelp" {place} tls="on" tls.authMode="name" tls.permittedPeer="web1.example.org"
              tls.caCert="{files}/ca.crt" tls.myCert="{files}/collector.crt"
              tls.myPrivKey="{files}/collector.key")""",
}


def forwarding_to(*urls: str) -> dict[str, str]:
    return {"forward.to": json.dumps(urls)}


def destination_of(log: Log) -> Json:
    """What `status` says of the only one."""
    [destination] = log.status()["destinations"]
    return dict(destination)


def wait_until_forwarded(log: Log) -> None:
    log.flush()
    wait_for(lambda: not any(each["seals_behind"] for each in log.status()["destinations"]), "all to be sent")


def wait_for_error(log: Log, words: str) -> str:
    return wait_for(lambda: words in (error := destination_of(log)["error"] or "") and error, words) or ""


def first_arrivals(numbers: Iterable[int]) -> list[int]:
    return list(dict.fromkeys(numbers))


class Rsyslog:
    """Writes each message as JSON. For TLS, the folder must hold what senders.issue_usual() makes."""

    def __init__(self, program: str, folder: Path, scheme: str) -> None:
        self._program, self._folder, self._scheme = program, folder, scheme
        self.port = lasting_port()
        self.url = f"{scheme}://127.0.0.1:{self.port}?name=siem"
        if scheme.endswith("tls"):
            self.url += f"&ca={folder}/ca.crt&cert={folder}/sender.crt&key={folder}/sender.key"
        self._process: subprocess.Popen[bytes] | None = None
        self._outputs: list[Path] = []

    def start(self) -> None:
        self._outputs.append(self._folder / f"received-{len(self._outputs)}.json")
        self._outputs[-1].touch()
        members = " ".join(f'property(name="{name}" outname="{name}" format="jsonf")' for name in PROPERTIES)
        place = f'address="127.0.0.1" port="{self.port}"'
        configuration = self._folder / "rsyslog.conf"
        configuration.write_text(f"""
            global(processInternalMessages="on" internalmsg.severity="emerg")
            main_queue(queue.workerThreads="1")
            {INPUTS[self._scheme].format(place=place, files=self._folder)}
            template(name="json" type="list" option.jsonf="on") {{
              {members} property(name="timereported" outname="time" dateFormat="rfc3339" format="jsonf")
            }}
            if $inputname != "rsyslogd" then action(type="omfile" file="{self._outputs[-1]}" template="json")
        """)
        command = [self._program, "-n", "-i", "NONE", "-f", str(configuration)]
        process = self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, cwd=self._folder)
        table, state = ("udp", "07") if self._scheme == "udp" else ("tcp", "0A")
        listening = f":{self.port:04X} 00000000:0000 {state}"
        wait_for(
            lambda: process.poll() is not None or listening in Path(f"/proc/net/{table}").read_text(),
            "rsyslog to listen",
        )
        assert process.poll() is None

    def freeze(self) -> None:
        """Its kernel goes on taking bytes."""
        assert self._process
        self._process.send_signal(signal.SIGSTOP)
        tasks = Path(f"/proc/{self._process.pid}/task")
        wait_for(lambda: all(") T " in stat.read_text() for stat in tasks.glob("*/stat")), "rsyslog to stop")

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def events(self) -> list[Json]:
        """With `log` and `seq` from the first element of the structured data."""
        lines = [line for path in self._outputs for line in path.read_bytes().split(b"\n")[:-1]]
        events = [json.loads(line.decode(errors="replace")) for line in lines]
        for event in events:
            ours = re.match(r'\[ratchetlog@32473 log="(.*?)" seq="(\d+)"', event["structured-data"])
            assert ours, event
            event |= {"log": ours[1], "seq": int(ours[2])}
        return events

    def wait_for(self, text: str) -> list[Json]:
        return wait_for(lambda: text.encode() in self._outputs[-1].read_bytes() and self.events(), text) or []


ACCEPTED: Reply = 200, {}, b""


class HttpReceiver(PostServer):
    """Keeps the bodies that `answer` accepts, and the path and headers of the last request."""

    def __init__(self, tls: SSLContext | None = None) -> None:
        self.answer: Callable[[bytes], Reply] = lambda _: ACCEPTED
        self.bodies: list[bytes] = []
        self.path, self.headers = "", Message()
        super().__init__(self._reply_to, tls)

    def _reply_to(self, path: str, headers: Message, body: bytes) -> Reply:
        self.path, self.headers = path, headers
        reply = self.answer(body)
        if reply[0] == 200:
            self.bodies.append(body)
        return reply

    def events(self) -> list[Json]:
        """Of a format that has JSON on each line, in strict UTF-8."""
        return [json.loads(line.decode()) for body in self.bodies for line in body.splitlines()]
