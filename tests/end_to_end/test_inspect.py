"""`ratchetlog seals` and `ratchetlog key`: what an operator needs from a store without SQL."""

import json
import shutil

from harness import Log, run


def seals(log, *arguments, exits=0):
    done = run("ratchetlog", "seals", log.store, "--key", log.public_key, "--json", *arguments, exits=exits)
    return [json.loads(line) for line in done.stdout.splitlines()]


def run_one_period(log):
    daemon = log.start("tcp")
    daemon.send_stream(b"<13>a line\n")
    log.evolve()
    daemon.stop()


def test_each_closing_seal_is_listed_with_the_hash_that_the_next_seal_links_to(log):
    run_one_period(log)
    listed = seals(log)
    assert [(seal["seal"], seal["period"]) for seal in listed] == log.sql(
        "SELECT number, period FROM seals WHERE kind = 'closing'"
    )
    links = dict(log.sql("SELECT number - 1, lower(hex(previous)) FROM seals"))
    assert [seal["hash"] for seal in listed[:-1]] == [links[seal["seal"]] for seal in listed[:-1]]
    assert listed[-1]["stops"]

    chosen = listed[-2]
    assert seals(log, "--period", chosen["period"]) == [chosen]
    assert seals(log, "--since", chosen["sealed_at"]) == listed[-2:]
    assert seals(log, "--until", chosen["sealed_at"]) == listed[:-1]
    text = run("ratchetlog", "seals", log.store, "--key", log.public_key).stdout.splitlines()
    assert text[-1].endswith(listed[-1]["hash"] + "  the daemon stops")
    none = run("ratchetlog", "seals", log.store, "--key", log.public_key, "--period", 999)
    assert (none.stdout, none.stderr) == ("", "ratchetlog: no authentic closing seal matches\n")


def test_the_hash_of_a_discontinuity_is_the_one_to_accept(log, tmp_path):
    run_one_period(log)
    shutil.copy(log.store, tmp_path / "old.db")
    run_one_period(log)
    shutil.copy(tmp_path / "old.db", log.store)
    run_one_period(log)
    assert log.verify()["verdict"] == "tampered"
    (seal,) = (seal for seal in seals(log) if seal["discontinuity"])
    assert log.verify("--accept", seal["hash"])["verdict"] == "intact"


def test_a_forged_seal_is_reported_and_not_listed(log):
    run_one_period(log)
    honest = seals(log)
    forged = honest.pop(-2)
    log.sql("UPDATE seals SET sealed_at = sealed_at + 1 WHERE number = ?", forged["seal"])
    assert seals(log, exits=1) == honest


def test_the_key_is_the_public_key_file_and_comes_with_a_warning(log):
    done = run("ratchetlog", "key", log.store)
    assert done.stdout == log.public_key.read_text()
    assert log.verify()["fingerprint"] in done.stderr
    assert "could have replaced it too" in done.stderr
    log.sql("DELETE FROM keys")
    assert "missing or damaged" in run("ratchetlog", "key", log.store, exits=2).stderr


def test_the_printed_keys_verify_a_log_that_has_a_fresh_one(tmp_path):
    with Log(tmp_path / "log").init() as log:
        run_one_period(log)
        log.secret_key.unlink()
        log.ctl("rekey", "--fresh")
        first = run("ratchetlog", "key", log.store)
        fresh = run("ratchetlog", "key", log.store, "--period", first.stderr.split()[-1])
        (tmp_path / "first.key").write_text(first.stdout)
        (tmp_path / "fresh.key").write_text(fresh.stdout)
        keys = ["--key", tmp_path / "first.key", "--key", tmp_path / "fresh.key"]
        run("ratchetlog", "verify", log.store, *keys)
        run("ratchetlog", "verify", log.store, *keys[:2], exits=1)
