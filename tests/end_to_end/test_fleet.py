"""`ratchetlog fleet`."""

import shutil

import pytest

from harness import run
from kafka_rig import fleet


@pytest.fixture
def hosts(new_log, tmp_path):
    """Three logs, with their keys in tmp_path/keys and a snapshot of each in tmp_path/stores."""
    logs = [new_log(name, "--name", name) for name in ("db1", "web1", "web2")]
    for folder in ("keys", "stores"):
        (tmp_path / folder).mkdir()
    for log in logs:
        log.ctl("import", "-", stdin=b"one\ntwo\n")
        log.snapshot(f"stores/{log.folder.name}.db")
        shutil.copy(log.public_key, tmp_path / "keys" / f"{log.folder.name}.key")
    return logs


def verdicts(folder, *arguments, exits):
    found = fleet(folder / "keys", folder / "stores", *arguments, exits=exits)
    return {name: line["verdict"] for name, line in found.items()}


def test_each_host_gets_a_line_and_the_worst_sets_the_exit_code(hosts, tmp_path):
    stores = tmp_path / "stores"
    done = run("ratchetlog", "fleet", stores, "--keys", tmp_path / "keys", "--complete")
    assert [line.split()[:2] for line in done.stdout.splitlines()] == [
        ["intact", log.folder.name] for log in hosts
    ]
    assert done.stderr == "ratchetlog: 3 intact\n"
    assert set(verdicts(tmp_path, "--compromised-at=-1h", exits=3).values()) == {"exposed"}
    assert set(verdicts(tmp_path, "--not-before=2999-01-01T00:00:00Z", exits=1).values()) == {"tampered"}

    (stores / "junk\x1b[2J.db").write_text("not a store" * 100)
    assert verdicts(tmp_path, "--compromised-at=-1h", exits=2)["junk\x1b[2J.db"] == "unchecked"
    assert "\x1b" not in run("ratchetlog", "fleet", stores, "--keys", tmp_path / "keys", exits=2).stdout

    hosts[1].sql(
        "UPDATE records SET raw = CAST('owt' AS BLOB) WHERE raw = ?", b"two", store=stores / "web1.db"
    )
    for jobs in (1, 4):
        found = verdicts(tmp_path, "--jobs", jobs, exits=1)
        assert [found[log.folder.name] for log in hosts] == ["intact", "tampered", "intact"]


def test_no_store_can_vanish_or_stand_in_for_another(hosts, new_log, tmp_path):
    stores = tmp_path / "stores"
    shutil.copy(stores / "web1.db", stores / "web2.db")
    assert verdicts(tmp_path, exits=1) == {"db1": "intact", "web1": "intact", "web2": "missing"}

    (stores / "web2.db").unlink()
    new_log("impostor", "--name", "web2").snapshot("stores/web2.db")
    done = run("ratchetlog", "fleet", stores, "--keys", tmp_path / "keys", exits=1)
    assert sorted(line.split()[0] for line in done.stdout.splitlines() if " web2 " in line) == [
        "missing",
        "unchecked",
    ]


def test_whole_state_folders_serve_as_keys_and_stores(hosts, tmp_path):
    assert {line["verdict"] for line in fleet(tmp_path, tmp_path, "--complete").values()} == {"intact"}


def test_a_folder_without_keys_is_an_error(tmp_path):
    assert "holds no public key" in run("ratchetlog", "fleet", tmp_path, "--keys", tmp_path, exits=2).stderr
    assert "No such file" in run("ratchetlog", "fleet", tmp_path, "--keys", tmp_path / "no", exits=2).stderr
