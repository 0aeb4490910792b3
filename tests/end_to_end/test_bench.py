"""The benchmarks, at sizes too small to mean anything. Only the tables' shapes are checked, and no time."""

import sys

import pytest

from harness import ROOT, run

pytestmark = pytest.mark.repetitive

TINY = "--lines 300 --runs 1 --seconds 0.05 --idle 0.05 --periods 10 --pause 0"
OURS = ["ratchetlog, rows", "ratchetlog, packed"]


@pytest.fixture
def bench(peer, tmp_path_factory, monkeypatch):
    """bench("tcp") is the tables, by their first heading. Each maps the names of its rows to their cells."""
    for program in ("rsyslogd", "syslog-ng", "slogkey", "journalctl", "time"):
        peer(program)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests/end_to_end"))
    folder = tmp_path_factory.mktemp("b")  # A socket's path must be short.

    def tables(*arguments):
        script = ROOT / "tests/bench/bench.py"
        printed = run(sys.executable, script, *arguments, *TINY.split(), "--folder", folder).stdout
        assert not list(folder.iterdir())
        found = {}
        for block in (block for block in printed.split("\n\n") if block.startswith("|")):
            assert len({len(line) for line in block.splitlines()}) == 1
            heading, _, *rows = (
                [cell.strip() for cell in line.split("|")[1:-1]] for line in block.splitlines()
            )
            found[heading[0]] = {row[0]: dict(zip(heading, row, strict=True)) for row in rows}
        assert all(row["met"] in ("yes", "NO") for row in found.get("target", {}).values())
        return found

    return tables


def test_tcp(bench):
    tables = bench("tcp")
    peers = ["syslog-ng, SQLite", "syslog-ng, secure logging"]
    assert list(tables["intake"]) == ["rsyslog, plain file", *OURS, *peers]
    assert tables["intake"]["rsyslog, plain file"]["ratio"] == "1.00"
    assert "syslog-ng, secure logging: `slogverify`" in tables["checking"]
    assert len(tables["target"]) == 12
    # So few lines are dwarfed by an empty store.
    assert tables["target"]["ratchetlog, packed: bytes a record"]["met"] == "NO"


def test_unix(bench, private_mounts):
    tables = bench("unix")
    assert list(tables["intake"]) == ["journald, sealed", *OURS]
    assert "journald, sealed: `journalctl --verify`" in tables["checking"]


def test_relp(bench):
    assert list(bench("relp", "--skip", "packed")["intake"]) == ["rsyslog, plain file", OURS[0]]


def test_http(bench):
    tables = bench("http", "--skip", "packed", "--skip", "protobuf, rows")
    assert len(tables["over HTTP"]) == 4


def test_forward(bench):
    tables = bench("forward", "--skip", "live, relp")
    assert list(tables["forwarding"]) == [
        "intake alone",
        "rsyslog alone, given the same events",
        "backlog, tcp",
        "backlog, relp",
        "backlog, to a receiver that only counts",
        "live, tcp",
        "live, to a receiver that only counts",
    ]
    assert len(tables["target"]) == 2


def test_mirror(bench, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    tables = bench("mirror", "--mirror-hosts", 3)
    assert list(tables["mirror"]) == ["one host", "one busy log", "3 hosts"]
    assert len(tables["target"]) == 5


def test_latency(bench):
    tables = bench("latency", "--skip", "rows")
    assert list(tables["until durable"]) == [OURS[1]]
    assert len(tables["target"]) == 1


def test_window(bench):
    tables = bench("window", "--skip", "packed")
    assert list(tables["window"]) == [f"{OURS[0]}, quiet", f"{OURS[0]}, half load"]
    assert len(tables["target"]) == 2


def test_quiet(bench):
    tables = bench("quiet", "--skip", "packed")
    assert list(tables["quiet"]) == [OURS[0]]
    assert list(tables["idle for 0.05 s"]) == [f"{OURS[0]}, new", f"{OURS[0]}, after a burst"]
    assert len(tables["target"]) == 6


def test_segments(bench):
    tables = bench("segments")
    assert list(tables["layout"])[:2] == ["at full speed, packed", "at full speed, segment"]
    assert len(tables["target"]) == 6


def test_viewer(bench, browser):
    tables = bench("viewer", "--search-lines", 500)
    assert len(tables["viewer on 500 lines, s"]) == 6
    assert len(tables["target"]) == 3


def test_search(bench, peer):
    peer("rg")
    tables = bench("search", "--search-lines", 500, "--skip", "rows", "--skip", "seal", "--skip", "Victoria")
    assert list(tables["index"]) == ["packed", "segment"]
    rare = tables["search, CPU ms"]["a rare word"]
    assert (rare["lines printed"], rare["VictoriaLogs"]) == ("1", "")
    assert len(tables["target"]) == 10


def test_scale(bench):
    tables = bench("scale", "--skip", "rows")
    assert list(tables) == ["records, packed", "periods of 10 records, packed", "target"]
    assert {"300", "3,000", "ratio"} < set(tables["records, packed"]["one-minute `show`, ms"])
    assert len(tables["target"]) == 14
