"""A real witness and a real time-stamp authority on loopback, and a server that can stand between."""

import contextlib
import json
import re
import socket
import subprocess
import threading
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from email.message import Message
from pathlib import Path
from ssl import SSLContext

from harness import PATIENCE, ROOT, Log, run, wait_for
from post_server import PostServer, Reply

TOOLS = ROOT / "build-tools/witness"

Answer = tuple[int, bytes]


def toml_tables(*tables: dict[str, object]) -> str:
    inline = (
        ", ".join(f"{key} = {json.dumps(str(value))}" for key, value in each.items()) for each in tables
    )
    return "[" + ", ".join(f"{{{members}}}" for members in inline) + "]"


class Server(PostServer):
    """Answers each POST with whatever `answer` makes of its body, and keeps the bodies."""

    def __init__(self, answer: Callable[[bytes], Answer], tls: SSLContext | None = None) -> None:
        self.answer = answer
        self.requests: list[bytes] = []
        self.closing = threading.Event()
        super().__init__(self._reply_to, tls)

    def _reply_to(self, _path: str, _headers: Message, body: bytes) -> Reply:
        self.requests.append(body)
        status, reply = self.answer(body)
        return status, {"Connection": "close"}, reply

    def hang(self, _: bytes) -> Answer:
        self.closing.wait()
        return 503, b""

    def close(self) -> None:
        self.closing.set()
        super().close()


class Litewitness:
    def __init__(self, folder: Path, name: str, cleanup: contextlib.ExitStack) -> None:
        self.database = folder / "witness.db"
        output = folder / "output.txt"

        def start(*command: str | Path) -> subprocess.Popen[bytes]:
            with output.open("ab") as file:
                process = subprocess.Popen(command, cwd=folder, stdout=file, stderr=file)
            cleanup.callback(process.wait)
            cleanup.callback(process.kill)
            return process

        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key")
        fingerprint = run("ssh-keygen", "-l", "-f", folder / "key").stdout.split()[1]
        start("ssh-agent", "-D", "-a", "agent")
        add = ["env", "-C", str(folder), "SSH_AUTH_SOCK=agent", "ssh-add", "key"]
        wait_for(lambda: run(*add, exits=None).returncode == 0, "the agent to take the key")

        # Bound here until the witness listens, so that no other test is given the port.
        with socket.socket() as reserved:
            reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            reserved.bind(("127.0.0.1", 0))
            address = reserved.getsockname()
            self.url = f"http://127.0.0.1:{address[1]}"
            options = ["-name", name, "-key", fingerprint, "-ssh-agent", "agent", "-db", "witness.db"]
            process = start(TOOLS / "litewitness", *options, "-listen", f"127.0.0.1:{address[1]}")

            def listens() -> bool:
                assert process.poll() is None, output.read_text()
                with socket.socket() as probe:
                    return probe.connect_ex(address) == 0

            wait_for(listens, "litewitness to listen")
        self.key = re.findall(r'vkey="?([^"\s]+)', output.read_text())[0]

    def register(self, log: Log) -> None:
        key = log.ctl("submission-key").stdout.strip()
        options = ["-db", str(self.database), "-origin", key.split("+")[0]]
        run(str(TOOLS / "witnessctl"), "add-log", *options)
        run(str(TOOLS / "witnessctl"), "add-key", *options, "-key", key)

    def answer(self, body: bytes) -> Answer:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"{self.url}/add-checkpoint", body, PATIENCE) as response:
                return response.status, response.read()
        except urllib.error.HTTPError as error:
            return error.code, error.read()

    def setting(self, url: str | None = None) -> dict[str, str]:
        return {"publish.witnesses": toml_tables({"url": url or self.url, "key": self.key})}


@contextlib.contextmanager
def litewitness(folder: Path, name: str) -> Iterator[Litewitness]:
    folder.mkdir()
    with contextlib.ExitStack() as cleanup:
        yield Litewitness(folder, name, cleanup)


class OpensslAuthority:
    def __init__(self, folder: Path, key: str = "ec -pkeyopt ec_paramgen_curve:P-256") -> None:
        self.folder = folder
        self.root = folder / "ca.pem"
        self._turn = threading.Lock()
        folder.mkdir()
        new = f"req -x509 -newkey {key} -nodes"
        self._openssl(f"{new} -keyout ca.key -out ca.pem -subj /CN=ca")
        self._openssl(
            f"{new} -keyout tsa.key -out tsa.pem -subj /CN=tsa -CA ca.pem -CAkey ca.key"
            " -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=critical,timeStamping"
        )
        (folder / "tsa.cnf").write_text(
            "[tsa]\nserial=serial\nsigner_cert=tsa.pem\nsigner_key=tsa.key\nsigner_digest=sha256\n"
            "default_policy=1.2.3.4\ndigests=sha256\n"
        )

    def _openssl(self, words: str) -> None:
        run("env", "-C", self.folder, "openssl", *words.split())

    def answer(self, query: bytes) -> Answer:
        with self._turn:
            (self.folder / "query").write_bytes(query)
            self._openssl("ts -reply -config tsa.cnf -section tsa -queryfile query -out reply")
            return 200, (self.folder / "reply").read_bytes()

    def signed_anew(self, reply: bytes, options: str, edit: Callable[[bytes], bytes] = bytes) -> bytes:
        """The reply's statement, signed by `openssl cms -sign`, which has more ways than `openssl ts`."""
        with self._turn:
            (self.folder / "reply").write_bytes(reply)
            self._openssl("ts -reply -in reply -token_out -out token")
            self._openssl("cms -verify -noverify -binary -inform DER -in token -out statement")
            (self.folder / "statement").write_bytes(edit((self.folder / "statement").read_bytes()))
            self._openssl(f"cms -sign -binary -nodetach -in statement -outform DER -out token {options}")
            granted = bytes.fromhex("3003020100") + (self.folder / "token").read_bytes()
            return b"\x30\x82" + len(granted).to_bytes(2) + granted

    def setting(self, url: str) -> dict[str, str]:
        return {"publish.authorities": toml_tables({"url": url, "roots": self.root})}
