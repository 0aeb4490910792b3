"""Checking on several threads: the same output as on one, also beside a daemon that writes and prunes."""

import threading

import pytest

from harness import run, wait_for

LAYOUTS = ["rows", "packed"]


def lines_from(first, count):
    return [f"<13>Mar  4 10:15:02 web1 app: line {number}" for number in range(first, first + count)]


def with_any_jobs(log, verb, *arguments, exits=0):
    command = [verb, log.store, "--key", log.public_key, *arguments]
    alone, *others = (run("ratchetlog", *command, "--jobs", jobs, exits=exits) for jobs in (1, 2, 64))
    for other in others:
        assert (other.stdout, other.stderr) == (alone.stdout, alone.stderr)
    return alone.stdout


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_output_does_not_depend_on_the_jobs(new_log, layout):
    log = new_log("log", "--layout", layout)
    daemon = log.start("tcp", settings={"batch.max_records": 200})
    daemon.send_lines(lines_from(0, 20_000))
    daemon.stop()
    assert "intact" in with_any_jobs(log, "verify")
    assert with_any_jobs(log, "show", "--transport", "tcp", "-o", "raw").splitlines() == lines_from(0, 20_000)
    assert with_any_jobs(log, "show", "--grep", "line .*777$").count("\n") == 20

    table, column = ("records", "seq") if layout == "rows" else ("blocks", "first_seq")
    log.sql(f"DELETE FROM {table} WHERE {column} BETWEEN 15000 AND 15400")
    log.sql("UPDATE seals SET sealed_at = 5 WHERE number = 40")
    assert "missing" in with_any_jobs(log, "verify", "--json", exits=1)
    assert "[tampered]" in with_any_jobs(log, "show", "--grep", "7$", exits=1)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_threads_accuse_no_log_that_is_written_and_pruned_meanwhile(new_log, layout):
    log = new_log("log", "--min-retention", "0s", "--layout", layout)
    settings = {"store.retention": "500ms", "key.interval": "200ms", "batch.max_records": 50}
    daemon = log.start("tcp", settings=settings)
    enough = threading.Event()

    def send():
        while not enough.wait(0.02):
            daemon.send_lines(lines_from(0, 500))

    prunes = set()

    def pruned_often():
        report = log.verify("--jobs", 4)
        assert report["verdict"] == "intact", report
        prunes.update(prune["before_period"] for prune in report["prunes"])
        return len(prunes) >= 3

    sender = threading.Thread(target=send)
    sender.start()
    try:
        wait_for(pruned_often, "three prunes")
    finally:
        enough.set()
        sender.join()


def test_a_bad_number_of_jobs_is_refused(log):
    done = run("ratchetlog", "verify", log.store, "--key", log.public_key, "--jobs", 0, exits=2)
    assert "--jobs" in done.stderr
