"""A low limit on open files costs connections, and never the key's updates."""

import contextlib
import socket

import pytest

import harness
from harness import PATIENCE, PROGRAMS, wait_for


@pytest.mark.parametrize(("most_files", "listeners"), [(32, 1), (64, 22), (1024, 1)])
def test_connections_leave_files_for_key_updates(log, tmp_path, monkeypatch, most_files, listeners):
    limited = tmp_path / "limited"
    limited.write_text(f'#!/bin/sh\nulimit -n {most_files} && exec "{PROGRAMS["ratchetlogd"]}" "$@"\n')
    limited.chmod(0o755)
    monkeypatch.setitem(harness.PROGRAMS, "ratchetlogd", limited)
    others = (f"udp://127.0.0.{number}:0" for number in range(1, listeners))
    daemon = log.start("tcp", *others, settings={"key.interval": "1s"})

    with contextlib.ExitStack() as cleanup:
        senders = [
            cleanup.enter_context(socket.create_connection(daemon.address("tcp"), timeout=PATIENCE))
            for _ in range(50)
        ]
        senders[0].sendall(b"<13>still heard\n")
        log.flush()
        period = log.status()["period"]
        wait_for(lambda: log.status()["period"] > period, "a key update")
        log.evolve()
        kept = log.status()["connections"]
    daemon.stop()

    assert [entry["message"] for entry in log.messages()] == (["still heard"] if kept else [])
    assert kept > 0 or most_files == 32  # The daemon's own files may leave no room there.
    assert log.events("intake-paused") == []
    reasons = [event["message"].split(": ")[-1] for event in log.events("sender-refused")]
    assert reasons == ([] if kept == 50 else ["the limit on open files is too low"])
    assert (kept == 50) == (most_files == 1024)
    assert log.verify()["verdict"] == "intact"
