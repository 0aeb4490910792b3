"""The saots:// listener and `ratchetlogctl device`, over real sockets."""

import os
import random
import shutil
import socket

import pytest

from devices import LISTENER, Device, Model, arbitrate, ask, listed, read_reply, sha
from harness import PATIENCE, raw, run, wait_for


@pytest.fixture
def server(log):
    return log.start(LISTENER)


@pytest.fixture
def address(server):
    return server.address("saots")


def test_a_request_is_sealed_readably_and_its_receipt_checks_offline(log, address):
    device = Device(log)
    device.send(address, "-p", "local0.err", "-t", "valve", "opened", "to 40%")

    (entry,) = log.messages()
    fields = [entry[key] for key in ("transport", "host", "app", "facility", "severity", "message")]
    assert fields == ["saots", "meter", "valve", 16, 3, "opened to 40%"]
    assert entry["peer"].endswith(" device=meter request=0")
    assert "opened to 40%" in run("ratchetlog", "check", device.receipt(0), "--key", log.public_key).stdout
    assert log.status()["devices_active"] == 1


def test_a_device_cannot_pose_as_another_host(log, address):
    device = Model(log, "meter").enrol()
    messages = [b'<13>1 - bank app 1 id [a@1 b="c"] paid', b"", b"\x00\xff\x1b[2J", b"x" * 65536]
    for counter, message in enumerate(messages):
        device.send(address, counter, message)
    entries = log.messages()
    assert {entry["host"] for entry in entries} == {"meter"}
    assert (entries[0]["sd"], entries[0]["message"]) == ({"a@1": {"b": "c"}}, "paid")
    assert [raw(entry) for entry in entries] == [device.request(*pair) for pair in enumerate(messages)]


def test_a_replay_gets_the_same_receipt_and_stores_nothing(log, server, address):
    device = Model(log, "meter").enrol()
    first, second = device.request(0, b"one"), device.request(1, b"two")
    assert ask(address, second)[:2] == ("future", 0)

    # All are in flight together.
    connections = [socket.create_connection(address, timeout=PATIENCE) for _ in range(8)]
    for connection in connections:
        connection.sendall(first)
    (reply,) = {read_reply(connection) for connection in connections}
    for connection in connections:
        connection.close()
    assert reply.status == "receipt"

    server.kill()
    address = log.start(LISTENER).address("saots")
    assert ask(address, first) == reply
    assert ask(address, second).status == "receipt"
    assert ask(address, first)[:2] == ("stale", 2)
    assert [entry["message"] for entry in log.messages()] == ["one", "two"]


def test_a_receipt_waits_until_the_request_is_stored(log):
    device = Model(log, "meter").enrol()
    server = log.start(LISTENER, settings={"store.max_size": "1MiB"})
    receipts = 0
    with socket.create_connection(server.address("saots"), timeout=0.05) as connection:

        def answered_or_paused():
            try:
                return len(connection.recv(1, socket.MSG_PEEK)) > 0
            except TimeoutError:
                return "paused" if "intake paused" in server.output() else None

        while True:
            connection.settimeout(PATIENCE)
            connection.sendall(device.request(receipts, b"x" * 65536))
            connection.settimeout(0.05)
            if wait_for(answered_or_paused, "a reply") == "paused":
                break
            connection.settimeout(PATIENCE)
            assert read_reply(connection).status == "receipt"
            receipts += 1
        # Even now a device can be revoked.
        log.ctl("device", "revoke", "meter")
        server.kill()
    assert len(log.messages()) == receipts > 0
    assert listed(log)["meter"]["requests"] == receipts


def test_junk_stores_nothing_and_is_not_signed_for(log, address):
    device = Model(log, "meter").enrol()
    good = device.request(0, b"hello")
    junk = {
        b"<13>a syslog line\n": "malformed",
        good[:8] + b"\xff" * 5: "malformed",
        Model(log, "meter").request(0, b"a stranger"): "unknown",
        good.replace(b"meter", b"motor"): "unknown",
        good.replace(b"hello", b"jello"): "forged",
        good[:-1] + bytes([good[-1] ^ 1]): "forged",
    }
    seals = log.sql("SELECT count(*) FROM seals")[0][0]
    for _ in range(50):
        for request, status in junk.items():
            assert ask(address, request).status == status
    with socket.create_connection(address) as connection:
        connection.sendall(good[:-1])
    log.flush()
    # A few events name the causes and count the refusals.
    assert log.sql("SELECT count(*) FROM seals")[0][0] - seals < 30
    assert log.messages() == []
    assert any("signature is false" in event["message"] for event in log.events("sender-refused"))
    assert ask(address, good).status == "receipt"


def test_a_revocation_holds_from_the_next_request_on(log, server, address):
    device = Model(log, "meter").enrol()
    with socket.create_connection(address, timeout=PATIENCE) as connection:
        connection.sendall(device.request(0, b"before"))
        receipt = read_reply(connection)
        log.ctl("device", "revoke", "meter", "--reason", "stolen;\nstatus=active")
        connection.sendall(device.request(1, b"after"))
        assert read_reply(connection).status == "revoked"

    server.kill()
    address = log.start(LISTENER).address("saots")
    assert ask(address, device.request(1, b"after")).status == "revoked"
    assert ask(address, device.request(0, b"before")) == receipt
    assert "revoked for good" in log.ctl("device", "enrol", device.enrolment(), exits=1).stderr
    assert "already" in log.ctl("device", "revoke", "meter").stdout

    Model(log, "meter").enrol().send(address, 0, b"its replacement")
    assert [entry["message"] for entry in log.messages()] == ["before", "its replacement"]


def test_enrolling_listing_and_revoking_are_sealed_without_a_daemon_too(log):
    Model(log, "meter").enrol()
    assert listed(log)["meter"]["status"] == "active"
    log.ctl("device", "revoke", "meter", "--reason", "sold")
    assert "revoked" in log.ctl("device", "list").stdout
    events = [event for event in log.events() if event["msgid"].startswith("device")]
    assert [event["msgid"] for event in events] == [
        "device-enrolled",
        "devices-listed",
        "device-revoked",
        "devices-listed",
    ]
    assert events[2]["message"].endswith("; sold")


@pytest.mark.usefixtures("server")
def test_bad_enrolments_are_refused_by_name(log, new_log, tmp_path):
    device = Model(log, "meter")
    text = device.enrolment().read_text()
    saved = tmp_path / "saved.txt"
    saved.write_bytes(f"\n{text}\n".replace("\n", " \r\n").encode("utf-16"))
    assert log.ctl("device", "enrol", saved).stdout == "enrolled meter\n"
    assert "already" in log.ctl("device", "enrol", "-", stdin=text.encode()).stdout

    for content, complaint in {
        Model(log, "meter").enrolment().read_text(): "another device is named meter",
        Model(new_log("other"), "pump").enrolment().read_text(): "was set up for log",
        text.replace("meter", "motor"): "belongs to device meter",
        text.replace("meter", "two words"): "a device's name is",
        text[:-5]: "64 hex digits",
        text + text: "one enrolment",
        "": "not a device's enrolment",
    }.items():
        saved.write_text(content)
        assert complaint in log.ctl("device", "enrol", saved, exits=1).stderr
    assert "no device is named" in log.ctl("device", "revoke", "pump", exits=1).stderr
    assert len(log.events("device-enrolled")) == 1


@pytest.mark.parametrize("cache", ["missing", "old", "damaged"])
def test_the_log_alone_says_where_each_device_stands(log, server, address, cache):
    meter, pump = Model(log, "meter").enrol(), Model(log, "pump").enrol()
    meter.send(address, 0, b"one")
    server.stop()
    file = log.folder / "devices"
    old = file.read_text()

    server = log.start(LISTENER)
    receipt = meter.send(server.address("saots"), 1, b"two")
    log.ctl("device", "revoke", "pump")
    server.kill()
    file.unlink()
    if cache != "missing":
        file.write_text(old if cache == "old" else old.replace("requests=1", "requests=7"))

    address = log.start(LISTENER).address("saots")
    assert meter.send(address, 1, b"two") == receipt
    assert ask(address, pump.request(0, b"revoked")).status == "revoked"
    assert arbitrate(log, meter.send(address, 2, b"three"))["verdict"] == "device-bound"


def test_an_old_copy_of_the_store_undoes_no_revocation(log, tmp_path):
    device = Model(log, "meter").enrol()
    shutil.copy(log.store, tmp_path / "old.db")
    log.ctl("device", "revoke", "meter")
    shutil.copy(tmp_path / "old.db", log.store)

    server = log.start(LISTENER)
    assert ask(server.address("saots"), device.request(0, b"hello")).status == "revoked"
    query = "SELECT message FROM entries WHERE msgid = 'device-restated'"
    assert "status=revoked" in wait_for(lambda: log.sql(query), "the log to be told")[0][0]


def test_many_devices_do_not_make_seals_larger(log, server, address, tmp_path):
    fingerprint = sha(log.public_key.read_bytes()).hex()
    files = [tmp_path / f"d{i}" for i in range(400)]
    for file in files:
        file.write_text(
            f"ratchetlog device 1\nname: {file.name}\nlog: {fingerprint}\nid: {os.urandom(32).hex()}\n"
        )
    log.ctl("device", "enrol", *files)

    devices = [Model(log, f"m{i}") for i in range(20)]
    log.ctl("device", "enrol", *(device.enrolment() for device in devices))
    requests = [device.request(0, device.name.encode()) for device in devices]
    connections = [socket.create_connection(address, timeout=PATIENCE) for _ in devices]
    for connection, request in zip(connections, requests, strict=True):
        connection.sendall(request)
    for device, connection in random.sample(list(zip(devices, connections, strict=True)), len(devices)):
        with connection:
            (tmp_path / device.name).write_bytes(read_reply(connection).receipt)
    for device in devices[::7]:
        assert arbitrate(log, tmp_path / device.name)["message"] == device.name

    server.stop()
    assert len(listed(log)) == 420
    assert log.sql("SELECT max(length(extensions)) FROM seals")[0][0] < 64 + 102  # With a step link.


def test_a_log_of_one_time_keys_gives_receipts_as_its_periods_run_out(new_log):
    log = new_log("hashes", "--scheme", "fmtseq(4,1,3,24)")
    device = Device(log)
    device.send(log.start(LISTENER).address("saots"), stdin=b"reading\n" * 20)
    assert len({entry["period"] for entry in log.messages()}) > 1
    assert arbitrate(log, device.receipt(19))["verdict"] == "device-bound"
