"""Every signature scheme, and the example plugin, through the daemon and the verifier."""

import re
import shutil

import pytest

from harness import BUILD, raw, run

PLUGIN = BUILD / "libsign/ed448.so"
LINES = [f"<38>Mar  4 10:15:02 web1 sshd[{n}]: attempt {n}".encode() for n in range(4)]


def listed_schemes():
    return run("signbench", "list").stdout.splitlines()


def quick(spec):
    """The same scheme with smaller numbers, if finding its primes or walking its tree takes seconds."""
    spec = re.sub(r"^((?:fast-)?(?:bm|ar)|ir|ir-opt)\(\d+\)$", r"\1(4,768,128)", spec)
    spec = spec.replace("mmm-gq", "mmm-gq(32,768,128)").replace("(gq,", "(gq(768,128),")
    return spec.replace("rsa-3072", "rsa-1024").replace("dsa-3072", "dsa-1024")


def seal_across_a_restart(log, *options):
    for lines in (LINES[:2], LINES[2:]):
        daemon = log.start("tcp", arguments=options)
        for line in lines:
            daemon.send_lines([line])
            log.flush()
            log.evolve()
        daemon.stop()


def check_verdicts(log, *options):
    entries = log.messages(*options)
    assert [raw(entry) for entry in entries] == LINES
    assert len({entry["period"] for entry in entries}) == len(LINES)
    assert log.verify(*options)["verdict"] == "intact"
    seq = entries[1]["seq"]
    log.sql("UPDATE records SET raw = ? WHERE seq = ?", b"nothing happened", seq)
    findings = log.verify(*options)["findings"]
    assert [(found["kind"], found["first_seq"]) for found in findings] == [("altered", seq)]


@pytest.mark.repetitive
@pytest.mark.parametrize("listed", listed_schemes())
def test_a_log_is_sealed_and_verified_with(new_log, listed):
    spec = quick(listed)
    log = new_log("log", "--scheme", spec, *([] if spec == listed else ["--allow-weak"]))
    seal_across_a_restart(log)
    check_verdicts(log)


def test_a_log_is_sealed_and_verified_with_short_nodes(new_log):
    log = new_log("log", "--scheme", "fmtseq-short(8,2,4)", "--allow-weak")
    seal_across_a_restart(log)
    check_verdicts(log)


def test_a_scheme_that_release_1_0_0_lacks_takes_a_fresh_key(log, daemon):
    assert "needs --fresh" in log.ctl("rekey", "--scheme", "mmm-gq", exits=1).stderr
    log.ctl("rekey", "--scheme", "mmm(ecdsa-p256)")
    daemon.stop()
    assert log.verify()["verdict"] == "intact"


@pytest.mark.parametrize(
    "spec", ["bmtree(rsa-1024,8)", "mmm(ecdsa-k163)", "fast-ar(8,2048,160)", "fmtseq-short"]
)
def test_the_papers_sizes_need_a_flag(tmp_path, spec):
    refusal = run("ratchetlogctl", "init", "--dir", tmp_path / "log", "--scheme", spec, exits=1)
    assert "--allow-weak" in refusal.stderr
    assert not (tmp_path / "log/secret.key").exists()


@pytest.mark.parametrize("spec", ["mmm(ed448)", "product(bmtree(ed448,2),isum(ed25519,2))"])
def test_a_plugin_composes_and_serves_every_program(new_log, spec):
    log = new_log("log", "--scheme", spec, "--plugin", PLUGIN)
    seal_across_a_restart(log, "--plugin", PLUGIN)
    check_verdicts(log, "--plugin", PLUGIN)


def test_evidence_never_loads_a_plugin(new_log, monkeypatch):
    log = new_log("log", "--scheme", "mmm(ed448)", "--plugin", PLUGIN)
    for name in ("ed448", "ed448.so", "libed448.so"):
        shutil.copy(PLUGIN, log.folder / name)
    monkeypatch.chdir(log.folder)
    monkeypatch.setenv("LD_DEBUG", "files")
    loading = re.compile(r"file=\S*ed448")
    verify = ("ratchetlog", "verify", log.store, "--key", log.public_key)

    for command, status in ((verify, 2), (("ratchetlogd", "--dir", log.folder), 1)):
        refusal = run(*command, exits=status).stderr
        assert "unknown scheme 'ed448'" in refusal
        assert not loading.search(refusal)
    assert loading.search(run(*verify, "--plugin", "ed448.so").stderr)
