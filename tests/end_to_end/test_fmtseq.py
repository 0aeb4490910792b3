"""Logs sealed with one-time keys, through the real programs."""

import random
import time

import pytest

from harness import raw, run
from load import background_load

ONE_TIME_SIGNATURE = 265 * 32


def slots(log):
    """The period of each seal, and the key of that period's run that signed it."""
    rows = log.sql("SELECT period, signature FROM seals ORDER BY number")
    return [(period, int.from_bytes(bytes_[:-ONE_TIME_SIGNATURE][-4:], "big")) for period, bytes_ in rows]


@pytest.mark.repetitive
def test_kills_under_load_skip_keys_and_repeat_none(new_log):
    log = new_log("log", "--scheme", "fmtseq(7,2,5,2)")
    moments = random.Random(1)
    for kill in range(8):
        daemon = log.start("tcp", settings={"batch.max_delay": "1ms"})
        with background_load(daemon):
            daemon.send_lines([f"flushed before kill {kill}"])
            log.flush()
            time.sleep(moments.uniform(0, 0.2))
            daemon.kill()
        assert log.verify()["verdict"] == "intact"
    log.evolve()

    assert {f"flushed before kill {kill}" for kill in range(8)} <= {e["message"] for e in log.messages()}
    assert log.events("rekeyed")
    used = slots(log)
    assert used == sorted(set(used))
    assert any(slot > 0 and (period, slot - 1) not in used for period, slot in used)


def test_a_long_chain_is_stored_once_and_its_checkpoint_is_accepted(new_log, tmp_path):
    log = new_log("log", "--scheme", "fmtseq(4,1,3,24)")
    daemon = log.start("tcp", settings={"key.threshold": 1})
    lines = [f"line {n}".encode() for n in range(20)]
    daemon.send_lines(lines)
    daemon.stop()

    assert [raw(entry) for entry in log.messages()] == lines
    assert log.store.stat().st_size < 2 << 20  # Whole signatures would take over 4 MB.
    checkpoint = tmp_path / "checkpoint"
    checkpoint.write_text(run("ratchetlog", "checkpoint", log.store).stdout)
    assert checkpoint.stat().st_size > 20 * ONE_TIME_SIGNATURE
    assert log.verify("--checkpoint", checkpoint)["verdict"] == "intact"


def test_the_tcr_variant_needs_a_flag_and_a_short_run_is_refused(new_log, tmp_path):
    for spec, cause in (("fmtseq-tcr(6)", "--allow-weak"), ("fmtseq(6,1,2)", "needs 8 signatures")):
        refusal = run("ratchetlogctl", "init", "--dir", tmp_path / "refused", "--scheme", spec, exits=1)
        assert cause in refusal.stderr
    log = new_log("log", "--scheme", "fmtseq-tcr(6)", "--allow-weak")
    log.ctl("import", "-", stdin=b"a line\n")
    assert "needs 8 signatures" in log.ctl("rekey", "--scheme", "fmtseq(6,1,2)", exits=1).stderr
    log.ctl("rekey", "--scheme", "product(fmtseq(3,1,0,1),fmtseq(4,1,3,1))")
    log.ctl("import", "-", stdin=b"another\n")
    assert [raw(entry) for entry in log.messages()] == [b"a line", b"another"]
