"""ML-DSA with an OpenSSL that has it, against an independent implementation, and with one that lacks it."""

import hashlib
import shutil

import pytest

from conftest import unavailable
from harness import BUILD, ROOT, run
from libsign_answers import MESSAGE, SEED, h, known_answer
from test_schemes import check_verdicts, seal_across_a_restart

NEWER_OPENSSL = ROOT / "build-tools/openssl/lib"
DILITHIUM = ROOT / "build-tools/dilithium/modules"
SPEC = "mmm(mldsa65)"
REFUSAL = "offers no ML-DSA-65, which takes OpenSSL 3.5 or later"


def has_mldsa():
    return SPEC in run("signbench", "list").stdout.split()


@pytest.fixture
def _with_mldsa(monkeypatch):
    if has_mldsa():
        return
    if not NEWER_OPENSSL.exists():
        if not shutil.which("micromamba"):
            pytest.skip("OpenSSL 3.5 is missing, and so is micromamba, with which ./dev test gets it")
        unavailable("OpenSSL 3.5 is missing; ./dev test gets it")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(NEWER_OPENSSL))


def lose_mldsa(monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    if has_mldsa():
        pytest.skip("the system's own OpenSSL has ML-DSA")


@pytest.fixture
def dilithium(monkeypatch):
    if not DILITHIUM.exists():
        unavailable("dilithium-py is missing; ./dev test gets it")
    monkeypatch.syspath_prepend(DILITHIUM)
    from dilithium_py import ml_dsa

    return lambda name: getattr(ml_dsa, name.replace("mldsa", "ML_DSA_"))


@pytest.mark.usefixtures("_with_mldsa")
def test_it_passes_the_tests_of_every_scheme(monkeypatch):
    monkeypatch.setenv("RATCHETLOG_ONLY_MLDSA", "1")
    run(str(BUILD / "tests/unit/libsign/libsign_tests"), "[every-scheme]")


@pytest.mark.parametrize("name", ["mldsa44", "mldsa65", "mldsa87"])
def test_an_independent_implementation_gives_the_known_answer(dilithium, name):
    public_key, secret_key = dilithium(name).key_derive(SEED)
    envelope = h("message", h("ratchetlog-sign/1", name.encode(), public_key), 0, MESSAGE)
    signature = dilithium(name).sign(secret_key, envelope, deterministic=True)
    _, _, known_key, _, _, known_signature = known_answer(name)
    assert known_key == hashlib.sha256(public_key).hexdigest()[:32]
    assert known_signature in (signature.hex(), hashlib.sha256(signature).hexdigest()[:32])


@pytest.mark.usefixtures("_with_mldsa")
@pytest.mark.parametrize(("spec", "layout"), [(SPEC, "rows"), ("mmm(mldsa87)", "packed")])
def test_a_log_is_sealed_verified_and_proved(new_log, tmp_path, spec, layout):
    log = new_log("log", "--scheme", spec, "--layout", layout)
    seal_across_a_restart(log)
    log.ctl("rekey")
    proof = tmp_path / "proof"
    proof.write_text(run("ratchetlog", "prove", log.store, "--seq", log.show()[-1]["seq"]).stdout)
    run("ratchetlog", "check", proof, "--key", log.public_key)
    assert log.verify()["verdict"] == "intact"
    if layout == "rows":
        check_verdicts(log)


@pytest.mark.usefixtures("_with_mldsa")
def test_without_it_every_program_names_what_is_missing(new_log, tmp_path, monkeypatch):
    log = new_log("log", "--scheme", SPEC)
    log.start("tcp").stop()
    secret_key = log.secret_key.read_bytes()
    lose_mldsa(monkeypatch)
    for command, status in (
        (("ratchetlog", "verify", log.store, "--key", log.public_key), 2),
        (("ratchetlog", "show", log.store, "--key", log.public_key), 2),
        (("ratchetlogd", "--dir", log.folder), 1),
        (("ratchetlogctl", "rekey", "--dir", log.folder), 1),
        (("ratchetlogctl", "init", "--dir", tmp_path / "other", "--scheme", SPEC), 1),
        (("signbench", "run", SPEC), 2),
    ):
        refusal = run(*command, exits=status)
        assert REFUSAL in refusal.stderr
        assert refusal.stdout == ""
    assert log.secret_key.read_bytes() == secret_key
    assert REFUSAL in run("signbench", "list", "--describe").stdout


@pytest.mark.usefixtures("_with_mldsa")
def test_a_log_moves_to_it_by_a_fresh_key_so_that_no_verifier_faults_a_handover(log, monkeypatch):
    assert "needs --fresh" in log.ctl("rekey", "--scheme", SPEC, exits=1).stderr
    assert log.verify()["verdict"] == "intact"
    log.ctl("rekey", "--scheme", SPEC, "--fresh")
    log.ctl("rekey", "--scheme", "isum(mldsa65,4)")
    [fresh] = log.folder.glob("public-*.key")
    verify = ("ratchetlog", "verify", log.store, "--key", log.public_key, "--key", fresh)
    assert log.verify("--key", fresh)["findings"] == []
    lose_mldsa(monkeypatch)
    assert REFUSAL in run(*verify, exits=2).stderr
