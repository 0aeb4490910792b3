"""The real OpenTelemetry Collector on loopback, as a receiver or a sender of OTLP and Splunk HEC."""

import contextlib
import json
import os
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, Json, wait_for

PROGRAM = ROOT / "build-tools/collector/otel_collector"
MISSING = "the OpenTelemetry Collector is missing; ./dev test builds it, given Go 1.21 or later"

# With no queue, the Collector answers its own sender only once the next receiver has answered.
UNQUEUED = {"sending_queue": {"enabled": False}, "retry_on_failure": {"initial_interval": "100ms"}}


def otlp_exporter(url: str, **options: object) -> Json:
    """Posts to URL/v1/logs. Options are the Collector's, such as encoding, compression, headers and tls."""
    return {"otlp_http": {"endpoint": url, **UNQUEUED, **options}}


def hec_exporter(url: str, token: str, **options: object) -> Json:
    """Posts to URL/services/collector."""
    return {"splunk_hec": {"endpoint": f"{url}/services/collector", "token": token, **UNQUEUED, **options}}


@contextlib.contextmanager
def collector(folder: Path, receives: str, exporter: Json, **options: object) -> Iterator[int]:
    """Passes on what it gets by "otlp" or "hec", and gives its port. The options are the receiver's."""
    folder.mkdir(exist_ok=True)
    # Bound here while the Collector runs, so that no other test is given the port.
    with socket.socket() as reserved, (folder / "output.txt").open("wb") as output:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        address = reserved.getsockname()
        server = {"endpoint": f"127.0.0.1:{address[1]}", **options}
        receiver = {"otlp": {"protocols": {"http": server}}} if receives == "otlp" else {"splunk_hec": server}
        service = {
            "telemetry": {"metrics": {"level": "none"}},
            "pipelines": {"logs": {"receivers": list(receiver), "exporters": list(exporter)}},
        }
        configuration = folder / "collector.yaml"
        configuration.write_text(
            json.dumps({"receivers": receiver, "exporters": exporter, "service": service})
        )
        with subprocess.Popen(
            [PROGRAM, "--config", configuration],
            env={**os.environ, "no_proxy": "*"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        ) as process:

            def listens() -> bool:
                assert process.poll() is None, Path(output.name).read_text()
                with socket.socket() as probe:
                    return probe.connect_ex(address) == 0

            try:
                wait_for(listens, "the Collector to listen")
                yield address[1]
            finally:
                process.kill()
