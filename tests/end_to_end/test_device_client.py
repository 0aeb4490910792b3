"""ratchetlog-device under lost packets and kills, and the client library by itself."""

import random
import shutil
import subprocess
import time

import pytest

from conftest import unavailable
from devices import CLIENT, LISTENER, Device, Model, Relay, Reply, arbitrate, ask, sha
from harness import PATIENCE, ROOT, run, wait_for


@pytest.fixture
def address(log):
    return log.start(LISTENER).address("saots")


def texts(log):
    return [entry["message"] for entry in log.messages()]


def digest_of(request):
    return sha(b"\x84", request[: -261 * 32])


def test_lost_requests_and_replies_are_made_good_with_identical_bytes(log, address):
    device = Device(log)
    fates = iter(["lose the request", "lose the reply", "change the request", "change the receipt", "busy"])

    def act(request):
        fate = next(fates, None)
        if fate == "lose the request":
            return None
        if fate == "busy":
            return Reply("busy", 0, digest_of(request), b"")
        reply = ask(address, request.replace(b"hello", b"jello") if fate == "change the request" else request)
        if fate == "change the receipt":
            return reply._replace(receipt=reply.receipt[:-200])
        return None if fate == "lose the reply" else reply

    with Relay(act) as relay:
        device.send(relay.address, "hello")
    assert relay.requests == [relay.requests[0]] * 6
    assert texts(log) == ["hello"]


def test_a_request_without_a_receipt_goes_first_and_blocks_the_next(log, address):
    device = Device(log)
    with Relay(lambda _: None) as relay:
        assert "is kept" in device.send(relay.address, "--timeout", "100ms", "one", exits=75).stderr
        assert (
            "nothing new was taken"
            in device.send(relay.address, "--timeout", "100ms", "lost", exits=1).stderr
        )
    assert (device.status()["requests"], device.status()["pending"]) == (1, True)
    device.send(address, "two")
    assert texts(log) == ["one", "two"]
    assert not device.status()["pending"]


@pytest.mark.parametrize(
    ("first", "second"), [("torn", "old"), ("new", "old"), ("new", "torn"), ("old", "new"), ("new", None)]
)
def test_a_crash_while_saving_never_signs_twice_with_a_key_that_was_sent(log, address, first, second):
    device = Device(log)
    states = {"old": (device.folder / "state").read_bytes()}
    with Relay(lambda _: None) as relay:
        device.send(relay.address, "--timeout", "50ms", "one", exits=75)
    states["new"] = (device.folder / "state").read_bytes()
    states["torn"] = states["new"][:4096]
    for name, state in (("state.next", first), ("state", second)):
        (device.folder / name).unlink()
        if state:
            (device.folder / name).write_bytes(states[state])

    device.send(address, "two")
    assert texts(log) == (["two"] if first == "torn" else ["one", "two"])
    used_seed = states["old"].removeprefix(b"ratchetlog device state 1\n")[32:64]
    assert not any(used_seed in file.read_bytes() for file in device.folder.glob("state*"))


def test_kills_on_both_sides_lose_nothing_that_was_signed_and_store_nothing_twice(log):
    device, dice = Device(log), random.Random(6)
    server = log.start(LISTENER)

    def act(request):
        try:
            return ask(server.address("saots"), request)
        except (OSError, EOFError):
            return None

    with Relay(act) as relay:
        for turn in range(10):
            with subprocess.Popen(device.command("send", relay.address), stdin=subprocess.PIPE) as client:
                client.stdin.write("".join(f"{turn}.{i}\n" for i in range(200)).encode())
                client.stdin.flush()
                goal = len(relay.requests) + 3
                wait_for(lambda goal=goal: len(relay.requests) >= goal, "some requests", pause=0.001)
                time.sleep(dice.random() / 100)
                if turn % 2:
                    server.kill()
                    server = log.start(LISTENER)
                client.kill()
        run(*device.command("flush", relay.address))

    signed = device.status()["requests"]
    assert len(set(relay.requests)) == len(set(texts(log))) == len(texts(log)) == signed
    assert len(list(device.folder.glob("receipts/*.receipt"))) == signed
    assert (
        arbitrate(log, device.receipt(signed - 1), "--enrolment", device.enrolment)["verdict"]
        == "device-bound"
    )


def test_a_receipt_from_the_wrong_key_does_not_count(log, address):
    device = Device(log)
    log.ctl("rekey")
    device.send(address, "a successor's receipt is good")
    log.daemons[-1].stop()
    log.ctl("rekey", "--fresh")
    address = log.start(LISTENER).address("saots")
    device.send(address, "--timeout", "200ms", "two", exits=75)
    flush = (*device.command("flush", address), "--timeout", "200ms")
    wait_for(lambda: "no key given vouches" in run(*flush, exits=75).stderr, "the receipt to be refused")
    (fresh,) = log.folder.glob("public-*.key")
    shutil.copy(fresh, device.folder)
    run(*device.command("flush", address))
    assert arbitrate(log, device.receipt(1), "--key", fresh)["verdict"] == "device-bound"


@pytest.mark.parametrize(("checks", "exits"), [(False, 0), (True, 76)])
def test_a_device_mends_its_chain_after_a_false_answer(log, address, checks, exits):
    device = Device(log, checks_receipts=checks)
    device.send(address, "one")
    with Relay(lambda request: Reply("no-receipt", 0, digest_of(request), b"")) as relay:
        assert (
            "has no receipt"
            in device.send(relay.address, "--keep", "1", stdin=b"two\nthree\n", exits=exits).stderr
        )
    assert "lacks requests 1 to 2" in device.send(address, "four").stderr
    assert texts(log) == ["one", "two", "three", "four"]


def test_a_revoked_or_restored_device_is_told_so(log, address, tmp_path):
    device = Device(log)
    shutil.copytree(device.folder, tmp_path / "backup")
    device.send(address, "one")
    device.folder, original = tmp_path / "backup", device.folder
    assert "copied or restored" in device.send(address, "another one", exits=77).stderr
    device.folder = original
    log.ctl("device", "revoke", "meter")
    assert "revoked" in device.send(address, "two", exits=77).stderr


def test_lines_of_input_and_clients_side_by_side(log, address):
    device = Device(log)
    device.send(address, "--keep", "2", stdin=b"one\r\n\n" + b"x" * 70000 + b"\nlast")
    assert "".join(texts(log)) == "one" + "x" * 70000 + "last"
    assert sorted(device.folder.glob("receipts/*")) == [device.receipt(2), device.receipt(3)]

    clients = [
        subprocess.Popen([*device.command("send", address), "--timeout", "2min", word]) for word in "abcd"
    ]
    assert [client.wait(PATIENCE) for client in clients] == [0] * 4
    assert sorted(texts(log)[4:]) == list("abcd")


def test_mistakes_are_named_before_anything_is_signed(log, address, tmp_path):
    device = Device(log)
    for arguments, complaint in (
        (["-p", "user.loud", "x"], "--priority"),
        (["-t", "two words", "x"], "--tag"),
        (["--timeout", "30", "x"], "--timeout"),
        (["--keep", "0", "x"], "--keep"),
        (["x" * 66000], "at most"),
    ):
        assert complaint in device.send(address, *arguments, exits=1).stderr
    assert (
        "--server"
        in run(CLIENT, "send", "--state", device.folder, "--server", "tcp://127.0.0.1:1", "x", exits=1).stderr
    )
    assert "no device here" in run(CLIENT, "status", "--state", tmp_path / "none", exits=1).stderr
    again = run(CLIENT, "init", "--state", device.folder, "--name", "x", "--key", log.public_key, exits=1)
    assert "already" in again.stderr
    assert device.status()["requests"] == 0


def test_the_client_library_builds_alone_and_needs_only_sha256(log, address, tmp_path):
    compiler = shutil.which("c++") or unavailable("c++ is missing")
    flags = ["-std=c++20", "-O1", "-fno-exceptions", "-fno-rtti", f"-I{ROOT}", f"-I{ROOT}/libsign/include"]
    unit, library, program = tmp_path / "client.cpp", tmp_path / "client.o", tmp_path / "firmware"
    unit.write_text(
        "".join(f'#include "libsign/assisted/{name}.cpp"\n' for name in ("subset", "request", "client"))
    )
    run(compiler, *flags, "-c", unit, "-o", library)
    needed = run("nm", "--undefined-only", "--demangle", "--format=just-symbols", library).stdout.splitlines()
    compilers_own = {"memcpy", "memmove", "memset", "memcmp", "__stack_chk_fail", "_GLOBAL_OFFSET_TABLE_"}
    others = {
        name.removeprefix("__").removesuffix("_chk") if name.endswith("_chk") else name for name in needed
    }
    assert {name.split("Sha256::")[0] for name in others - compilers_own} == {"ratchetlog::sign::"}

    # The example brings its own Sha256, and is linked with no part of this project but that object.
    run(compiler, *flags, ROOT / "libsign/assisted/example/firmware.cpp", library, "-lsodium", "-o", program)
    twin = Model(log, "meter").enrol()
    request = subprocess.run(
        [program, "meter", "hello"], input=twin.server + twin.seed, capture_output=True, check=True
    ).stdout
    assert request == twin.request(0, b"hello")
    assert ask(address, request).status == "receipt"
