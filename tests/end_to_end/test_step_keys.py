"""A batch is safe as soon as it is sealed, and release 1.0.0 still gets on with such a log."""

import contextlib
import hashlib
import shutil
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from golden import GOLDEN, contents, unpack
from harness import RELEASE_BUILDS, ROOT, programs_of, run, wait_for
from step_keys import key_named_by, public_key_of, seed_in
from test_second_verifier import keys

sys.path.append(str(ROOT / "tests"))
import second_verifier as second

GOLDEN_HASH = "0595bb827d7b93ff7f92c8bf65e50442b0401d20f2a00a9c1ea1bc8993f6b7f7"
STORE_FILES = ("log.db", "log.db-wal")


@pytest.fixture
def release():
    """`with release():` runs the programs of 1.0.0."""
    if not (RELEASE_BUILDS / "tests/built").exists():
        pytest.skip("release 1.0.0 is not built; ./dev test builds it if the checkout has its commit")
    return lambda: programs_of(RELEASE_BUILDS / "tests")


def seal(log, daemon, line):
    daemon.send_lines([line])
    log.flush()


def kinds(report):
    return [finding["kind"] for finding in report["findings"]]


def texts(log, *options):
    return [entry["message"] for entry in log.messages(*options)]


def assert_both_verifiers_pass(log):
    assert log.verify()["verdict"] == "intact"
    verdict = second.verify(log.store, keys(log))
    assert verdict.verdict == "intact", verdict.reason


def cut_off_the_break_in(log, tmp_path, **settings):
    """Leaves the folder as an intruder would who has put back the store from before his own traces."""
    daemon = log.start("tcp", settings=settings)
    seal(log, daemon, "before")
    earlier = shutil.copytree(
        log.folder, tmp_path / "earlier", ignore=shutil.ignore_patterns("*.sock", "reserve")
    )
    seal(log, daemon, "Accepted password for root")
    daemon.kill()
    (log.folder / "log.db-shm").unlink()
    for name in STORE_FILES:
        shutil.copy(earlier / name, log.folder)


@pytest.mark.parametrize("scheme", ["mmm(ed25519)", "fmtseq(6,4,3,1)"])
def test_the_daemon_does_not_go_on_from_a_cut_store_in_silence(new_log, tmp_path, scheme):
    log = new_log("log", "--scheme", scheme)
    cut_off_the_break_in(log, tmp_path)
    seal(log, log.start("tcp"), "afterwards")
    report = log.verify()
    assert kinds(report) == ["discontinuity"]
    assert "step key" in report["findings"][0]["message"]


@pytest.mark.repetitive
def test_an_intruder_gains_nothing_by_going_on_with_release_1_0_0(log, tmp_path, release):
    cut_off_the_break_in(log, tmp_path)
    [before] = log.messages()
    with release():
        daemon = log.start("tcp")
        seal(log, daemon, "afterwards")
        daemon.stop()
        assert log.verify()["verdict"] == "intact"  # What step keys are there to change.

    report = log.verify()
    assert kinds(report) == ["step-key"]
    assert report["protected"]["last_seq"] == before["seq"]
    assert [entry["trust"] for entry in log.messages(exits=1)][-1] == "suspect"
    assert "step keys" in second.verify(log.store, keys(log)).reason


def test_a_log_that_is_cut_and_left_there_is_overdue(log, tmp_path):
    cut_off_the_break_in(log, tmp_path, **{"key.interval": "4s"})
    report = wait_for(lambda: (found := log.verify())["overdue"] and found, "the deadline to pass", pause=0.5)
    assert datetime.fromisoformat(report["next_seal_due"]) < datetime.now(UTC)
    printed = run("ratchetlog", "verify", log.store, "--key", log.public_key, exits=None).stdout
    assert "unproven and overdue" in printed


def test_a_message_after_a_silence_is_sealed_at_once_and_its_key_erased(log):
    daemon = log.start("tcp", settings={"batch.max_delay": "1h", "key.interval": "2h"})
    spent = seed_in(log.folder)
    daemon.send_lines(["alone"])
    wait_for(lambda: seed_in(log.folder) != spent, "the step key to move")
    assert texts(log) == ["alone"]
    [(extensions,)] = log.sql("SELECT extensions FROM seals ORDER BY number DESC LIMIT 1")
    assert key_named_by(extensions) == public_key_of(seed_in(log.folder))
    assert (log.folder / "secret.key.step").stat().st_mode & 0o777 == 0o600


def test_the_step_file_is_synced_without_a_further_seal(log, peer, tmp_path):
    daemon = log.start("tcp", settings={"key.interval": "1h"})
    trace = tmp_path / "trace"
    command = [
        peer("strace"),
        "-f",
        "-y",
        "-e",
        "trace=fdatasync",
        "-o",
        trace,
        "-p",
        str(daemon.process.pid),
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as strace:
        try:
            if "attached" not in strace.stderr.readline():
                pytest.skip("only root can trace the daemon")
            daemon.send_lines(["alone"])
            wait_for(lambda: "secret.key.step>" in trace.read_text(), "the sync")
        finally:
            strace.terminate()


def test_an_idle_log_and_its_snapshot_prove_their_ends_without_links(log, daemon):
    seal(log, daemon, "one")
    for _ in range(4):
        log.evolve()
    assert log.sql("SELECT extensions FROM seals ORDER BY number DESC LIMIT 3") == [(None,)] * 3
    assert_both_verifiers_pass(log)
    snapshot = log.snapshot()
    report = log.verify(store=snapshot)
    assert (report["verdict"], report["complete"]) == ("intact", True)
    assert report["protected"]["last_seq"] == report["records"] - 1


@pytest.mark.repetitive
@pytest.mark.parametrize("layout", ["rows", "packed"])
def test_the_two_releases_take_turns_after_clean_stops(new_log, layout, release):
    with release():
        log = new_log("log", "--layout", layout)
    lines = []
    for turn, programs in enumerate([release, contextlib.nullcontext] * 2):
        with programs():
            daemon = log.start("tcp")
            lines.append(f"turn {turn}")
            seal(log, daemon, lines[-1])
            log.evolve()
            log.evolve()
        for verifier in (release, contextlib.nullcontext):
            with verifier():
                assert log.verify()["complete"]
                assert texts(log) == lines
        daemon.stop()
    assert_both_verifiers_pass(log)

    proof = log.folder.parent / "last.proof"
    proof.write_text(run("ratchetlog", "prove", log.store, "--seq", log.messages()[-1]["seq"]).stdout)
    with release():
        run("ratchetlog", "check", proof, "--key", log.public_key)
        assert log.verify()["verdict"] == "intact"


@pytest.mark.repetitive
def test_a_crashed_log_of_1_0_0_is_carried_on_and_protected_from_there(log, release):
    with release():
        daemon = log.start("tcp")
        seal(log, daemon, "old")
        daemon.kill()
    seal(log, log.start("tcp"), "new")
    assert_both_verifiers_pass(log)
    old, new = (entry["seq"] for entry in log.messages())
    protected = log.verify()["protected"]
    assert (protected["first_seq"], protected["last_seq"]) == (old + 1, new)
    # Whoever had the key of that period could have begun the chain himself.
    assert log.verify("--compromised-period", log.messages()[0]["period"])["protected"]["last_seq"] < old


@pytest.mark.repetitive
def test_going_back_to_1_0_0_after_a_crash_is_a_finding_that_can_be_accepted(log, daemon, release):
    seal(log, daemon, "new")
    daemon.kill()
    with release():
        log.ctl("import", "-", stdin=b"old\n")
    [finding] = log.verify()["findings"]
    accepted = finding["message"].split()[-1]
    report = log.verify("--accept", accepted)
    assert (report["verdict"], report["not_checked"]) == ("intact", [])
    assert second.verify(log.store, keys(log), accepted=[bytes.fromhex(accepted)]).verdict == "intact"

    export = ["export", log.store, "--out", log.folder.parent / "export.db"]
    assert "step key" in run("ratchetlog", *export, exits=1).stderr
    run("ratchetlog", *export, "--accept", accepted)


def test_the_golden_files_keep_their_verdicts_and_can_be_carried_on(tmp_path):
    files = sorted(contents(GOLDEN.parent / "step-keys").items())
    assert hashlib.sha256(repr(files).encode()).hexdigest() == GOLDEN_HASH
    with unpack("step-keys", tmp_path, GOLDEN.parent) as log:
        for name, findings, protected in (
            ("log/log.db", [], 11),
            ("idle.db", [], 9),
            ("cut.db", ["step-key"], 10),
        ):
            report = log.verify(store=tmp_path / name)
            assert (kinds(report), report["protected"]["last_seq"]) == (findings, protected)
            assert second.verify(tmp_path / name, keys(log)).verdict == report["verdict"]

        log.ctl("import", "-", stdin=b"six\n")
        assert texts(log) == ["one", "two", "three", "four", "five", "six"]
        assert log.verify()["protected"]["first_seq"] == 0
