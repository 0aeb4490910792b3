"""A real MinIO on loopback, and a client that is not ours, with which tests play owner and intruder."""

import base64
import contextlib
import datetime
import hashlib
import hmac
import http.client
import json
import socket
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlencode
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from harness import PATIENCE, ROOT, wait_for

MINIO = ROOT / "build-tools/minio/bin/minio"
REGION = "eu-test-1"


class Keys(NamedTuple):
    key_id: str
    secret: str
    token: str = ""

    def as_file(self, profile: str = "default") -> str:
        lines = [f"[{profile}]", f"aws_access_key_id = {self.key_id}", f"aws_secret_access_key={self.secret}"]
        return "\n".join([*lines, f"aws_session_token = {self.token}", ""])

    def as_variables(self) -> dict[str, str]:
        names = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
        return dict(zip(names, self, strict=True))


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


ADMIN = Keys("testkey", "testsecret123")


class Minio:
    def __init__(self, port: int) -> None:
        self.host = f"127.0.0.1:{port}"
        self.url = f"http://{self.host}"

    def request(
        self,
        method: str,
        path: str,
        query: Mapping[str, str] | None = None,
        body: bytes = b"",
        headers: Mapping[str, str] | None = None,
        keys: Keys = ADMIN,
        service: str = "s3",
    ) -> Answer:
        """Signed by Signature Version 4."""
        now = datetime.datetime.now(datetime.UTC).strftime("%Y%m%dT%H%M%SZ")
        digest = hashlib.sha256(body).hexdigest()
        signed = {"host": self.host, "x-amz-date": now, "x-amz-content-sha256": digest, **(headers or {})}
        signed["content-md5"] = base64.b64encode(hashlib.md5(body).digest()).decode()
        if keys.token:
            signed["x-amz-security-token"] = keys.token
        names = sorted(signed)
        target = [quote(f"/{path}"), urlencode(sorted((query or {}).items()), quote_via=quote)]
        lines = [method, *target, *(f"{name}:{signed[name]}" for name in names), "", ";".join(names), digest]
        scope = [now[:8], REGION, service, "aws4_request"]
        canonical = hashlib.sha256("\n".join(lines).encode()).hexdigest()
        key = f"AWS4{keys.secret}".encode()
        for part in (*scope, "\n".join(["AWS4-HMAC-SHA256", now, "/".join(scope), canonical])):
            key = hmac.digest(key, part.encode(), "sha256")
        signed["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={'/'.join([keys.key_id, *scope])}, "
            f"SignedHeaders={';'.join(names)}, Signature={key.hex()}"
        )
        with contextlib.closing(http.client.HTTPConnection(self.host, timeout=PATIENCE)) as connection:
            connection.request(method, "?".join(filter(None, target)), body, signed)
            answer = connection.getresponse()
            return Answer(answer.status, answer.headers, answer.read())

    def make_bucket(self, name: str, *, locked: bool = True) -> "Bucket":
        headers = {"x-amz-bucket-object-lock-enabled": "true"} if locked else {}
        answer = self.request("PUT", name, headers=headers)
        assert answer.status == 200, answer.body
        return Bucket(self, name)


class Bucket:
    def __init__(self, server: Minio, name: str) -> None:
        self.server, self.name = server, name

    def keys_for(self, *actions: str) -> Keys:
        """Temporary credentials that allow just these actions, in this bucket."""
        resources = [f"arn:aws:s3:::{self.name}", f"arn:aws:s3:::{self.name}/*"]
        statement = {"Effect": "Allow", "Action": actions, "Resource": resources}
        policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
        form = urlencode({"Action": "AssumeRole", "Version": "2011-06-15", "Policy": policy}).encode()
        kind = {"content-type": "application/x-www-form-urlencoded"}
        answer = self.server.request("POST", "", body=form, headers=kind, service="sts")
        assert answer.status == 200, answer.body
        root = ElementTree.fromstring(answer.body)
        names = ("AccessKeyId", "SecretAccessKey", "SessionToken")
        return Keys(*(root.findtext(f".//{{*}}{name}", "") for name in names))

    def names(self) -> list[str]:
        """Of the objects that are not hidden."""
        root = ElementTree.fromstring(self.server.request("GET", self.name, {"list-type": "2"}).body)
        return [each.text or "" for each in root.findall("{*}Contents/{*}Key")]

    def get(self, name: str) -> Answer:
        return self.server.request("GET", f"{self.name}/{name}")

    def put(self, name: str, body: bytes, keys: Keys = ADMIN) -> None:
        answer = self.server.request("PUT", f"{self.name}/{name}", body=body, keys=keys)
        assert answer.status == 200, answer.body

    def delete(self, *names: str) -> None:
        listed = "".join(f"<Object><Key>{escape(name)}</Key></Object>" for name in names)
        body = f"<Delete><Quiet>true</Quiet>{listed}</Delete>".encode()
        answer = self.server.request("POST", self.name, {"delete": ""}, body)
        assert (answer.status, b"<Error>" in answer.body) == (200, False), answer.body


@contextlib.contextmanager
def minio(folder: Path) -> Iterator[Minio]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        server = Minio(probe.getsockname()[1])
    settings = {"ROOT_USER": ADMIN.key_id, "ROOT_PASSWORD": ADMIN.secret, "REGION": REGION}
    settings |= {"UPDATE": "off", "BROWSER": "off", "CALLHOME_ENABLE": "off", "CI_CD": "on"}
    environment = {"HOME": str(folder), **{f"MINIO_{name}": value for name, value in settings.items()}}
    command = [str(MINIO), "server", "--quiet", "--certs-dir", "certs", "--address", server.host, "data"]
    process = subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL)

    def is_ready() -> bool:
        assert process.poll() is None, "MinIO has exited"
        with contextlib.suppress(OSError):
            return server.request("GET", "").status == 200
        return False

    try:
        wait_for(is_ready, "MinIO to start", pause=0.1)
        yield server
    finally:
        process.kill()
        process.wait()
