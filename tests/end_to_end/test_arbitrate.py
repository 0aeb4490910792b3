"""Disputes: a client that denies, and a server that invents."""

import shutil

import pytest

from devices import LISTENER, Model, arbitrate, ask, edit_roster, impostor_of, listed
from harness import Log, run


def serve(log):
    return log.start(LISTENER).address("saots")


@pytest.fixture
def history(log):
    """A device and the receipts of its three requests, in a log that is stopped."""
    device, address = Model(log, "meter").enrol(), serve(log)
    receipts = [device.send(address, counter, b"reading %d" % counter) for counter in range(3)]
    log.daemons[-1].stop()
    return device, receipts


def test_a_device_that_denies_is_bound(log, history):
    device, receipts = history
    log.ctl("device", "revoke", "meter")
    ruling = arbitrate(log, receipts[2])
    assert (ruling["verdict"], ruling["message"], ruling["request"]) == ("device-bound", "reading 2", 2)
    assert ruling["chain"]["rests_on"] == "sealed-enrolment"
    assert arbitrate(log, receipts[0], "--enrolment", device.enrolment())["chain"]["rests_on"] == "enrolment"
    told = run("ratchetlog", "arbitrate", log.store, "--key", log.public_key, "--receipt", receipts[1]).stdout
    assert told.startswith("device-bound: An unbroken chain")
    assert "reading 1" in told


@pytest.mark.parametrize(("counter", "why"), [(3, "that request 2 named"), (9, "requests 3-8")])
def test_a_server_that_invents_is_convicted(log, history, counter, why):
    device, receipts = history
    impostor = impostor_of(device)
    edit_roster(
        log,
        f"requests=3 next-key={device.key(3).hex()}",
        f"requests={counter} next-key={impostor.key(counter).hex()}",
    )
    address = serve(log)
    invented = [impostor.send(address, counter + i, b"I confess") for i in range(2)]

    assert log.verify()["verdict"] == "intact"
    for receipt in invented:
        ruling = arbitrate(log, receipt)
        assert (ruling["verdict"], ruling["chain"]) == ("server-cheated", None)
        assert why in ruling["reason"]
    assert arbitrate(log, receipts[2])["verdict"] == "device-bound"


def test_a_server_that_enrols_a_key_of_its_own_is_convicted_by_the_enrolment(log, history):
    device, _ = history
    log.ctl("device", "revoke", "meter")
    invented = Model(log, "meter").enrol().send(serve(log), 0, b"I confess")
    assert arbitrate(log, invented, "--enrolment", device.enrolment())["verdict"] == "server-cheated"
    assert arbitrate(log, invented, "--compromised-period", "3")["verdict"] == "undecided"
    assert "is the log's word" in arbitrate(log, invented)["notes"][0]


def test_a_server_that_invents_a_device_or_ignores_a_revocation_is_convicted(log, history):
    device, _ = history
    Model(log, "pump").enrol()
    log.ctl("device", "revoke", "meter")
    ghost = Model(log, "pump")
    edit_roster(log, listed(log)["pump"]["id"], ghost.id.hex())
    edit_roster(log, "status=revoked", "status=active")
    address = serve(log)

    assert "never enrolled" in arbitrate(log, ghost.send(address, 0, b"boo"))["reason"]
    ruling = arbitrate(log, device.send(address, 3, b"late"))
    assert (ruling["verdict"], ruling["chain"]["since_request"]) == ("server-cheated", 0)
    assert "after it had revoked" in ruling["reason"]


def test_a_device_that_uses_a_key_twice_is_convicted(log, history):
    device, receipts = history
    address = serve(log)
    for message in (b"another reading", b"a third"):
        assert ask(address, device.request(2, message)).status == "conflict"
    assert [entry["peer"].split()[-1] for entry in log.messages()[2:]] == ["request=2", "reused-key"]
    assert listed(log)["meter"]["reused_key"] == 2
    assert arbitrate(log, receipts[1])["verdict"] == "device-bound"
    assert arbitrate(log, receipts[2])["verdict"] == "device-cheated"
    assert arbitrate(log, device.send(address, 3, b"on"))["verdict"] == "device-cheated"


@pytest.mark.parametrize("removed", [1, 2])
def test_a_server_answers_for_what_it_cannot_produce(log, history, removed):
    _, receipts = history
    log.sql("DELETE FROM records WHERE seq = ?", log.messages()[removed]["seq"])
    ruling = arbitrate(log, receipts[2])
    assert (ruling["verdict"], ruling["log_verdict"]) == ("server-cheated", "tampered")
    assert arbitrate(log, receipts[0])["verdict"] == "device-bound"


def test_an_old_copy_accuses_no_one_but_a_fork_convicts_the_server(log, tmp_path):
    before_enrolment = log.snapshot("early.db")
    device = Model(log, "meter").enrol()
    shutil.copytree(log.folder, tmp_path / "twin")
    with Log(tmp_path / "twin") as twin:
        address = serve(twin)
        receipt = [device.send(address, counter, b"hello") for counter in range(2)][-1]
    run("ratchetlog", "export", log.store, "--out", tmp_path / "export.db")
    for store in (log.store, before_enrolment, tmp_path / "export.db"):
        assert arbitrate(log, receipt, store=store)["verdict"] == "undecided"
    for _ in range(3):
        log.evolve()
    assert "two seals" in arbitrate(log, receipt)["reason"]


def test_a_false_receipt_binds_no_one(log, new_log, history, tmp_path):
    _, receipts = history
    lines = receipts[0].read_text().splitlines()
    lines[40] = lines[40].swapcase()
    altered = tmp_path / "altered"
    altered.write_text("\n".join(lines))
    assert arbitrate(log, altered)["verdict"] == "bad-receipt"
    assert arbitrate(new_log("other"), receipts[0])["verdict"] == "bad-receipt"

    altered.write_bytes(receipts[0].read_text().replace("\n", "\r\n").encode("utf-16"))
    assert arbitrate(log, altered)["verdict"] == "device-bound"
    altered.write_text("hello")
    command = ("ratchetlog", "arbitrate", log.store, "--key", log.public_key, "--receipt")
    assert "not a proof" in run(*command, altered, exits=2).stderr
    assert (
        "none given"
        in run(*command, receipts[0], "--enrolment", Model(log, "pump").enrolment(), exits=2).stderr
    )
