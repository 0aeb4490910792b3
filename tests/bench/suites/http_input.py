"""Four connections post the lines in batches of 500, and each waits for its answer, which comes once the
batch is on disk. The bodies are made beforehand. Each record of OTLP and HEC has a time, a severity, a host,
a service and two attributes.
"""

import contextlib
import functools
import gzip
import http.client
import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from harness import PATIENCE
from intake import Costs, Entrant
from plan import Plan, progress
from posting import (
    ANY_HTTP,
    JSON,
    PROTOBUF,
    any_value,
    field,
    key_values,
    otlp_json,
    text_attribute,
    time_field,
)
from receivers.ratchetlogd import Ratchetlogd
from receivers.receiver import LOOPBACK, Receiver
from tables import Target, middle, print_table, print_targets
from workload import Workload

BATCH = 500
CONNECTIONS = 4
NANOS = 1_772_632_800_000_000_000
RESOURCE = {"host.name": "bench1", "service.name": "bench"}
ATTRIBUTES = {"log.file.name": "bench.log", "thread.name": "main"}


def as_protobuf(lines: list[bytes]) -> bytes:
    resource = [text_attribute(1, key, value.encode()) for key, value in RESOURCE.items()]
    same = field(3, b"INFO") + b"".join(
        text_attribute(6, key, text.encode()) for key, text in ATTRIBUTES.items()
    )
    records = (
        field(2, time_field(1, NANOS + 1001 * number), field(5, field(1, line)), same)
        for number, line in enumerate(lines)
    )
    return field(1, field(1, *resource), field(2, *records))


def as_otlp_json(lines: list[bytes]) -> bytes:
    same = {"severityText": "INFO", "attributes": key_values(ATTRIBUTES)}
    records = [
        {"timeUnixNano": str(NANOS + 1001 * number), "body": any_value(line.decode()), **same}
        for number, line in enumerate(lines)
    ]
    return otlp_json(records, RESOURCE)


def as_hec(lines: list[bytes]) -> bytes:
    same = {"host": "bench1", "source": "bench", "fields": {"severity": "INFO", **ATTRIBUTES}}
    return "".join(
        json.dumps({"time": NANOS / 1e9 + number / 1000, "event": line.decode(), **same})
        for number, line in enumerate(lines)
    ).encode()


@dataclass
class Format:
    name: str
    path: str
    headers: dict[str, str]
    encode: Callable[[list[bytes]], bytes]


FORMATS = [
    Format("OTLP, protobuf", "/v1/logs", PROTOBUF, as_protobuf),
    Format(
        "OTLP, protobuf, gzip",
        "/v1/logs",
        {**PROTOBUF, "Content-Encoding": "gzip"},
        lambda lines: gzip.compress(as_protobuf(lines), 1),
    ),
    Format("OTLP, JSON", "/v1/logs", JSON, as_otlp_json),
    Format("Splunk HEC", "/services/collector", JSON, as_hec),
    Format("lines", "/v1/lines", {}, b"\n".join),
]


def measure(plan: Plan, layout: str, form: Format) -> tuple[Costs, list[float]]:
    lines = plan.workload.lines()
    bodies = [form.encode(lines[first : first + BATCH]) for first in range(0, len(lines), BATCH)]

    def post_share(port: int, share: int) -> None:
        with contextlib.closing(http.client.HTTPConnection(LOOPBACK, port, timeout=PATIENCE)) as connection:
            for body in bodies[share::CONNECTIONS]:
                connection.request("POST", form.path, body, form.headers)
                response = connection.getresponse()
                answer = response.read()
                assert response.status == http.HTTPStatus.OK, answer

    @contextlib.contextmanager
    def sender(receiver: Receiver, _: Workload) -> Iterator[Callable[[], None]]:
        def send() -> None:
            list(pool.map(functools.partial(post_share, receiver.port), range(CONNECTIONS)))

        with ThreadPoolExecutor(CONNECTIONS) as pool:
            yield send

    start = functools.partial(Ratchetlogd, plan=plan, layout=layout, transport=ANY_HTTP)
    entrant = Entrant(form.name, start, plan.workload)
    for _ in range(plan.slow_runs):
        entrant.run(plan, sender, with_checks=False)
    return entrant.intake, entrant.bytes_each


def run(plan: Plan) -> None:
    rows, targets = [], []
    for layout in plan.layouts():
        for form in FORMATS:
            if not plan.wants(name := f"{form.name}, {layout}"):
                continue
            progress(name)
            costs, sizes = measure(plan, layout, form)
            rate, spread, _, cpu, peak = costs.cells(None)
            rows.append([name, rate, spread, cpu, peak, middle(sizes)])
            targets.append(Target(f"{name}: records/s", costs.rate(), "at least", 200_000))
            targets.append(Target(f"{name}: daemon's peak MB", costs.peak_mb(), "under", 128))
    print_table(["over HTTP", "records/s", "range", "CPU µs each", "peak MB", "bytes each"], rows)
    print_targets(targets)
