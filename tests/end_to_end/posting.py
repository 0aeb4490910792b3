"""Posts to a daemon's HTTP listener, and writes OTLP."""

import contextlib
import http.client
import json
import ssl
import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from harness import PATIENCE, Daemon, Json

ANY_HTTP = "http://127.0.0.1:0"
PROTOBUF = {"Content-Type": "application/x-protobuf"}
JSON = {"Content-Type": "application/json"}


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Json:
        return dict(json.loads(self.body))


def post(
    daemon: Daemon,
    path: str,
    body: bytes | Iterable[bytes],
    headers: Mapping[str, str] | None = None,
    *,
    method: str = "POST",
    tls: ssl.SSLContext | None = None,
) -> Answer:
    """A body that is not bytes goes in chunks."""
    connection = (
        http.client.HTTPSConnection(*daemon.address("https"), timeout=PATIENCE, context=tls)
        if tls
        else http.client.HTTPConnection(*daemon.address("http"), timeout=PATIENCE)
    )
    with contextlib.closing(connection):
        connection.request(method, path, body, dict(headers or {}))
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read())


def varint(number: int) -> bytes:
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, *parts: bytes) -> bytes:
    """One of protobuf's that has a length."""
    content = b"".join(parts)
    return varint(number << 3 | 2) + varint(len(content)) + content


def time_field(number: int, nanoseconds: int) -> bytes:
    return varint(number << 3 | 1) + struct.pack("<Q", nanoseconds)


def text_attribute(number: int, key: str, value: bytes) -> bytes:
    return field(number, field(1, key.encode()), field(2, field(1, value)))


def any_value(value: object) -> Json:
    """In OTLP's JSON."""
    if isinstance(value, dict):
        return {"kvlistValue": {"values": key_values(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [any_value(item) for item in value]}}
    kind = {str: "stringValue", bool: "boolValue", int: "intValue", float: "doubleValue"}[type(value)]
    return {kind: str(value) if kind == "intValue" else value}


def key_values(members: Mapping[str, Any]) -> list[Json]:
    return [{"key": key, "value": any_value(value)} for key, value in members.items()]


def otlp_json(records: list[Json], resource: Mapping[str, Any], scope: Json | None = None) -> bytes:
    """The resource and the scope come after their records, as they may."""
    logs = {
        "scopeLogs": [{"logRecords": records, "scope": scope}],
        "resource": {"attributes": key_values(resource)},
    }
    return json.dumps({"resourceLogs": [logs]}).encode()
