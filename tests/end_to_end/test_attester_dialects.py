"""Each form of answer that RFC 3161 and tlog-witness allow is understood, and near misses are refused."""

import base64
import re
import shutil
from datetime import datetime, timedelta

import pytest

from attesters import OpensslAuthority
from test_witnesses import _no_proxy, serve, wait_for_problem, wait_until_attested, witness  # noqa: F401

# ruff: noqa: F811

SIGNER = "-signer tsa.pem -inkey tsa.key"
AS_STAMP = "-econtent_type id-smime-ct-TSTInfo"
USUAL = f"{AS_STAMP} -cades {SIGNER}"
PSS = "-keyopt rsa_padding_mode:pss"
STAMP_TYPE = bytes.fromhex("060b2a864886f70d0109100104")
RECEIPT_TYPE = bytes.fromhex("060b2a864886f70d0109100101")


def start(log, serve, authority, options, edit=bytes, tamper=bytes):
    author = OpensslAuthority(authority.folder / "author")  # `openssl ts` cannot sign with every key.
    server = serve(lambda query: (200, tamper(authority.signed_anew(author.answer(query)[1], options, edit))))
    return log.start(settings=authority.setting(server.url))


@pytest.mark.parametrize(
    ("key", "options", "key_id"),
    [
        ("rsa:2048", "", 0),
        ("rsa:2048", PSS, 0),
        ("rsa-pss", f"{PSS} -md sha384", 0),
        ("rsa:2048", "-keyid", 1),
        ("rsa:2048", f"{PSS} -keyid", 1),
        ("ec -pkeyopt ec_paramgen_curve:P-384", "-keyid -md sha512", 1),
    ],
)
def test_a_valid_stamp_vouches_for_the_log(log, serve, tmp_path, key, options, key_id):
    authority = OpensslAuthority(tmp_path / "tsa", key)
    other = OpensslAuthority(tmp_path / "other")
    start(log, serve, authority, f"{USUAL} {options}")
    wait_until_attested(log)
    report = log.verify("--tsa-root", other.root, "--tsa-root", authority.root, "--quorum", 1)
    assert (report["verdict"], report["attested"]["records"]) == ("intact", report["records"])
    assert log.verify("--tsa-root", other.root)["attested"]["records"] == 0
    # The verifier of 1.0.0 would call a stamp of id 0 that it cannot parse tampering.
    [(line,)] = log.sql("SELECT proofs FROM attestations")
    assert base64.b64decode(line.split()[2])[:4] == key_id.to_bytes(4)


def flip_last_bit(reply):
    return reply[:-1] + bytes([reply[-1] ^ 1])


@pytest.mark.parametrize(
    ("options", "tamper", "cause"),
    [
        (f"{USUAL} {PSS} -keyid", flip_last_bit, "does not verify"),
        (
            f"{USUAL} {PSS}",
            lambda reply: reply.replace(b"\x06\x03\x2a\x03\x04", b"\x06\x03\x2a\x03\x05"),
            "verify",
        ),
        (f"{AS_STAMP} -cades -signer ca.pem -inkey ca.key -keyid", bytes, "purpose"),
        (f"{AS_STAMP} {SIGNER} -keyid", bytes, "signing certificate"),
        (f"{AS_STAMP} {SIGNER} -noattr", bytes, "not signed as a time stamp"),
        (f"{USUAL} -signer ca.pem -inkey ca.key", bytes, "exactly one signer"),
        (f"-cades {SIGNER}", bytes, "malformed"),
        (
            f"-econtent_type id-smime-ct-receipt -cades {SIGNER}",
            lambda reply: reply.replace(RECEIPT_TYPE, STAMP_TYPE, 1),
            "not signed as a time stamp",
        ),
    ],
    ids=["signature", "content", "purpose", "unbound", "bare", "two signers", "plain data", "relabelled"],
)
def test_an_invalid_stamp_is_refused(log, serve, tmp_path, options, tamper, cause):
    start(log, serve, OpensslAuthority(tmp_path / "tsa", "rsa:2048"), options, tamper=tamper)
    assert cause in wait_for_problem(log, "authority")["publish_problem"]
    assert log.sql("SELECT * FROM attestations") == []


@pytest.mark.parametrize(
    ("fraction", "micros"),
    [("", 0), (".9", 900_000), (".000025", 25), (".0000251", 26), (".99999999", 1_000_000)],
)
def test_a_stamps_time_has_its_fraction_rounded_up(log, serve, tmp_path, fraction, micros):
    seconds = []

    def with_fraction(statement):
        found = re.search(rb"\x18\x0f(\d{14})Z", statement)
        seconds.append(datetime.strptime(found[1].decode() + "Z", "%Y%m%d%H%M%S%z"))
        time = found[1] + fraction.encode() + b"Z"
        members = statement[2:].replace(found[0], bytes([0x18, len(time)]) + time)
        return bytes([0x30, len(members)]) + members

    authority = OpensslAuthority(tmp_path / "tsa")
    start(log, serve, authority, USUAL, with_fraction)
    wait_until_attested(log)
    until = log.verify("--tsa-root", authority.root)["attested"]["until"]
    assert datetime.fromisoformat(until) - timedelta(microseconds=micros) in seconds


@pytest.mark.parametrize("body", ["size", "", "root mismatch\n"])
def test_a_conflict_at_the_same_size_is_a_fork(witness, serve, log, tmp_path, body):
    def answer_as_version_1_0_0(request):
        status, reply = witness.answer(request)
        old_size, size = request.split()[1], request.split(b"\n\n")[1].split(b"\n")[1]
        if status == 422 and old_size == size:
            return 409, size + b"\n" if body == "size" else body.encode()
        return status, reply

    def lose_the_first_cosignature(request):
        status, reply = witness.answer(request)
        relay.answer = answer_as_version_1_0_0
        return (502, b"") if status == 200 else (status, reply)

    witness.register(log)
    shutil.copytree(log.folder, tmp_path / "copy")
    # The honest retry also names the witness's own size.
    relay = serve(lose_the_first_cosignature)
    daemon = log.start(settings=witness.setting(relay.url))
    wait_until_attested(log)
    assert not log.status()["publish_fork"]

    daemon.kill()
    shutil.rmtree(log.folder)
    shutil.copytree(tmp_path / "copy", log.folder)
    log.start(settings=witness.setting(relay.url))
    assert wait_for_problem(log, "witness")["publish_fork"]
    log.flush()
    assert len(log.events("witness-fork")) == 1
