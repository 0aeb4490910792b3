"""Exports and proofs: handing part of a log to someone else."""

import itertools
import json
import subprocess
import sys

import pytest

from harness import PROGRAMS, run


@pytest.fixture
def history(log):
    """Six batches of two messages, over several periods and two keys."""
    daemon = log.start("tcp")
    for batch in range(6):
        daemon.send_lines(f"<13>Mar  4 10:15:02 web1 app: message {2 * batch + n}" for n in range(2))
        log.flush()
        if batch % 2:
            log.ctl("rekey" if batch == 1 else "evolve")
    daemon.stop()
    return log


def export(out, *arguments, exits=0):
    done = run("ratchetlog", "export", *arguments, "--out", out, exits=exits)
    return done.stderr if exits else out


def verdict(log, stores, *arguments):
    done = run("ratchetlog", "verify", *stores, "--key", log.public_key, "--json", *arguments, exits=None)
    return json.loads(done.stdout)


def test_converting_both_ways_changes_nothing(history, tmp_path):
    packed = export(tmp_path / "packed.db", history.store, "--layout", "packed")
    rows = export(tmp_path / "rows.db", packed, "--layout", "rows")
    assert history.show("--partial", store=packed) == history.show()
    for table in ("records", "seals", "keys"):
        assert history.sql(f"SELECT * FROM {table}", store=rows) == history.sql(f"SELECT * FROM {table}")
    assert history.sql("SELECT * FROM tail", store=rows) == []
    assert [finding["kind"] for finding in history.verify(store=packed)["findings"]] == ["truncated"]


@pytest.mark.parametrize("cut", ["time", "seq"])
def test_adjacent_slices_join_in_any_order_and_a_hole_is_reported(history, tmp_path, cut):
    entries = history.messages()
    a, b = (entries[index]["received_at" if cut == "time" else "seq"] for index in (3, 9))
    ranges = (
        [["--until", a], ["--since", a, "--until", b], ["--since", b]]
        if cut == "time"
        else [["--seq", f"0..{a}"], ["--seq", f"{a + 1}..{b}"], ["--seq", f"{b + 1}.."]]
    )
    slices = [
        export(tmp_path / f"{n}.db", history.store, *each, "--layout", "packed")
        for n, each in enumerate(ranges)
    ]
    for alone in slices:
        assert verdict(history, [alone], "--partial")["verdict"] == "intact"
    for stores in itertools.permutations(slices):
        report = verdict(history, stores, "--partial")
        assert (report["verdict"], report["records"]) == ("intact", len(history.show()))
    assert verdict(history, [slices[1], history.store])["complete"]
    assert "missing" in {
        finding["kind"] for finding in verdict(history, slices[::2], "--partial")["findings"]
    }

    joined = export(tmp_path / "joined.db", *reversed(slices))
    assert history.show("--partial", store=joined) == history.show()
    assert "in none of the stores" in export(tmp_path / "holed.db", *slices[::2], exits=1)


def test_export_never_overwrites_hides_damage_or_leaves_half_a_file(history, new_log, tmp_path):
    out = tmp_path / "out" / "slice.db"
    assert "No such file" in export(out, history.store, exits=2)
    out.parent.mkdir()
    assert "already exists" in export(history.public_key, history.store, exits=2)
    assert "nothing in the stores" in export(out, history.store, "--since", "tomorrow", exits=2)
    assert "different logs" in export(out, history.store, new_log("other").store, exits=2)
    limited = ["--fsize=50000", PROGRAMS["ratchetlog"], "export", history.store, "--out", out]
    assert "slice.db" in run("prlimit", *limited, exits=2).stderr

    seq = history.messages()[4]["seq"]
    history.sql("UPDATE records SET priority = 0 WHERE seq = ?", seq)
    assert "ratchetlog verify" in export(out, history.store, exits=1)
    assert list(out.parent.iterdir()) == []
    assert (
        history.verify("--partial", store=export(out, history.store, "--seq", f"{seq + 2}.."))["verdict"]
        == "intact"
    )


def test_a_batch_that_is_gone_from_the_edge_of_the_range_is_not_passed_over(history, tmp_path):
    entry = history.messages()[6]
    history.sql("DELETE FROM seals WHERE first_seq = ? AND count > 0", entry["seq"])
    for edge in (["--seq", f"{entry['seq']}.."], ["--since", entry["received_at"]], ["--seq", entry["seq"]]):
        assert "in none of the stores" in export(tmp_path / "slice.db", history.store, *edge, exits=1)


def test_the_benchmarks_lines_take_at_most_40_bytes_packed(new_log, shared):
    count = 40_000
    log = new_log("log", "--layout", "packed")
    daemon = log.start("tcp", settings={"batch.max_delay": "10s"})
    daemon.send_stream(subprocess.check_output([sys.executable, shared("bench/workload.py"), str(count)]))
    daemon.stop()
    assert log.verify()["records"] > count
    assert log.store.stat().st_size <= 40 * count


def test_a_proof_needs_only_the_public_key(history, new_log, tmp_path):
    entry = history.messages()[7]
    early = export(tmp_path / "early.db", history.store, "--seq", "0..2")
    proof = tmp_path / "proof"
    proof.write_text(run("ratchetlog", "prove", early, history.store, "--seq", entry["seq"]).stdout)
    check = ["ratchetlog", "check", proof, "--key", history.public_key]
    assert json.loads(run(*check, "--output", "json").stdout) == entry
    assert f"period {entry['period']}" in run(*check).stdout
    run(*check, "--compromised-period", entry["period"] + 1)
    assert "cannot judge a proof" in run(*check, "--compromised-at", "1h", exits=2).stderr
    assert run(*check, "--compromised-period", entry["period"], exits=3).stdout.startswith(
        "[post-compromise]"
    )
    assert (
        "another log"
        in run("ratchetlog", "check", proof, "--key", new_log("other").public_key, exits=1).stderr
    )
    assert "not in the store" in run("ratchetlog", "prove", early, "--seq", entry["seq"], exits=2).stderr

    text = proof.read_text()
    proof.write_text(text.replace("\n", "\r\n"), encoding="utf-16")
    run(*check)
    proof.write_text(text[:-100])
    assert run(*check, exits=1).stdout == ""
    proof.write_text("a letter")
    assert "not a proof" in run(*check, exits=2).stderr
