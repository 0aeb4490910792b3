"""What pruning and redaction leave of a device's chain, for the daemon and for the arbiter."""

import pytest

from devices import LISTENER, Model, arbitrate, ask, edit_roster, impostor_of, listed
from harness import wait_for


@pytest.fixture
def log(new_log, officer):
    return new_log("log", "--min-retention", "0s", "--officer-key", officer.public)


def restart(log, settings=None):
    for daemon in log.daemons[-1:]:
        daemon.stop()
    return log.start(LISTENER, settings=settings).address("saots")


def restated(log):
    return [row[0] for row in log.sql("SELECT message FROM entries WHERE msgid = 'device-restated'")]


def prune_all(log, devices):
    """Leaves the daemon running, with nothing more to prune. Returns its address and the archives."""
    archive = log.folder.parent / "archive"
    archive.mkdir(exist_ok=True)
    restart(log, {"store.retention": "0s", "store.archive": archive, "key.interval": "1h"})
    log.ctl("prune")
    wait_for(lambda: len(restated(log)) == devices, "the devices to be restated")
    assert log.messages() == []
    return restart(log), sorted(archive.rglob("*.db"))


def forget_roster(log):
    log.daemons[-1].stop()
    (log.folder / "devices").unlink()
    return log.start(LISTENER).address("saots")


def test_after_a_prune_devices_go_on_and_disputes_are_decided(log):
    meter, pump, address = Model(log, "meter").enrol(), Model(log, "pump").enrol(), restart(log)
    early = [meter.send(address, counter, b"early") for counter in range(2)]
    log.ctl("device", "revoke", "pump")
    _, archives = prune_all(log, devices=2)

    address = forget_roster(log)
    assert ask(address, pump.request(0, b"still revoked")).status == "revoked"
    assert ask(address, meter.request(1, b"early")).status == "no-receipt"
    late = meter.send(address, 2, b"late")

    enrolment = ("--enrolment", meter.enrolment())
    alone = arbitrate(log, late, *enrolment)
    assert alone["verdict"] == "device-bound"
    assert (alone["chain"]["rests_on"], alone["chain"]["since_request"]) == ("sealed-key", 2)
    assert arbitrate(log, late, "--compromised-period", "1")["verdict"] == "undecided"
    assert arbitrate(log, early[1])["verdict"] == "undecided"
    for receipt in (early[1], late):
        for evidence in (archives, ["--evidence", log.folder.parent]):
            assert arbitrate(log, receipt, *evidence, *enrolment)["chain"]["rests_on"] == "enrolment"


def test_a_prune_does_not_let_the_server_invent(log):
    meter = Model(log, "meter").enrol()
    meter.send(restart(log), 0, b"early")
    prune_all(log, devices=1)
    log.daemons[-1].stop()

    impostor = impostor_of(meter)
    edit_roster(log, meter.key(1).hex(), impostor.key(1).hex())
    invented = impostor.send(log.start(LISTENER).address("saots"), 1, b"I confess")
    assert "the server had sealed" in arbitrate(log, invented)["reason"]


def test_a_key_restated_falsely_is_exposed_by_the_archives_or_one_receipt(log):
    meter = Model(log, "meter").enrol()
    last = meter.send(restart(log), 0, b"early")
    log.daemons[-1].stop()
    impostor = impostor_of(meter)
    edit_roster(log, meter.key(1).hex(), impostor.key(1).hex())
    address, archives = prune_all(log, devices=1)

    invented = impostor.send(address, 1, b"I confess")
    assert arbitrate(log, invented)["chain"]["rests_on"] == "sealed-key"
    for evidence in (archives, ["--evidence", last]):
        assert arbitrate(log, invented, *evidence)["verdict"] == "server-cheated"


def test_a_redaction_cuts_one_link_and_blames_no_one(log, officer):
    meter, address = Model(log, "meter").enrol(), restart(log)
    receipts = [meter.send(address, counter, b"reading") for counter in range(4)]
    log.ctl("redact", officer.order(log, receipts[1]))
    log.ctl("redact", officer.order(log, receipts[3]))
    assert "requests=4" in wait_for(lambda: restated(log), "the device to be restated")[0]

    address = forget_roster(log)
    assert listed(log)["meter"]["requests"] == 4
    receipts.append(meter.send(address, 4, b"reading"))
    rulings = [arbitrate(log, receipt) for receipt in receipts]
    assert [ruling["chain"]["rests_on"] if ruling["chain"] else ruling["verdict"] for ruling in rulings] == [
        "sealed-enrolment",
        "sealed-enrolment",
        "undecided",
        "sealed-key",
        "sealed-key",
    ]
    mended = arbitrate(log, receipts[4], "--evidence", receipts[1], "--evidence", receipts[3])
    assert (mended["verdict"], mended["chain"]["since_request"]) == ("device-bound", 0)


def test_the_redaction_of_another_record_is_no_cover_for_a_skipped_request(log, officer):
    meter, pump, address = Model(log, "meter").enrol(), Model(log, "pump").enrol(), restart(log)
    meter.send(address, 0, b"the last one")
    log.ctl("redact", officer.order(log, pump.send(address, 0, b"private")))
    log.daemons[-1].stop()
    impostor = impostor_of(meter)
    edit_roster(
        log, f"requests=1 next-key={meter.key(1).hex()}", f"requests=2 next-key={impostor.key(2).hex()}"
    )
    for _ in range(2):
        log.evolve()
    address = log.start(LISTENER).address("saots")
    invented = [impostor.send(address, counter, b"I confess") for counter in (2, 3)][-1]

    for options, why in (([], "too long after"), (["--enrolment", meter.enrolment()], "ever made request 1")):
        ruling = arbitrate(log, invented, *options)
        assert ruling["verdict"] == "undecided"
        assert why in ruling["reason"]
