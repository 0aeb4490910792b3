"""ratchetlog-sign: files, periods, passphrases, and one-time keys under several processes."""

import concurrent.futures
import hashlib
import json
import shutil
from pathlib import Path

import pytest

from harness import BUILD, ROOT, SIGNING_TOOL, run

GOLDEN = ROOT / "tests/golden/signing"
ONE_TIME = "fmtseq(6,2,3,1)"  # Eight periods of eight signatures.


def tool(command, *arguments, key="k", **more):
    return run(str(SIGNING_TOOL), command, "--key", key, *arguments, **more)


def verify(*arguments, **more):
    return tool("verify", *arguments, key="k.pub", **more)


def status(*arguments):
    return json.loads(tool("status", "--json", *arguments).stdout)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a").write_bytes(b"first\n")
    Path("b").write_bytes(bytes(range(256)) * 3000)  # Several blocks.
    Path("pass").write_text("grüne Tür\n", encoding="utf-8")


def test_a_verifier_chooses_the_periods_that_it_accepts():
    tool("generate")
    tool("sign", "a")
    tool("update", "--to", 5)
    tool("update", "--to", 5)
    tool("sign", "b")
    assert "cannot go back" in tool("update", "--to", 4, exits=2).stderr
    assert "b: valid, signed in period 5" in verify("a", "b").stdout
    for periods, exits in {"5": 0, "..5": 0, "5..": 0, "1..9": 0, "4": 1, "..4": 1, "6..": 1}.items():
        verify("--periods", periods, "b", exits=exits)
    assert "only periods 0 to 4" in verify("--periods", "..4", "b", "a", exits=1).stdout
    for periods in ("", "x", "5..4", "1-5", "1...5"):
        assert "--periods" in verify("--periods", periods, "b", exits=2).stderr


def test_a_change_to_the_file_the_signature_or_the_key_is_refused():
    tool("generate")
    tool("generate", key="other")
    tool("update")
    tool("sign", "b")
    tool("verify", "b", key="other.pub", exits=1)
    signature = Path("b.sig").read_text()
    for changed in (
        *(signature.replace("period 1", f"period {claim}") for claim in ("2", "01", "-1", "9" * 30)),
        signature[:-30],
        "",
    ):
        Path("changed").write_text(changed)
        assert "REFUSED" in verify("b", "--signature", "changed", exits=1).stdout
    Path("changed").write_text(signature.replace("signature 1", "signature 2"))
    assert "upgrade" in verify("b", "--signature", "changed", exits=2).stderr
    assert "k: not a verifying key" in tool("verify", "b", exits=2).stderr
    Path("b").write_bytes(Path("b").read_bytes()[:-1] + b"x")
    verify("b", exits=1)


def test_pipes_and_files_as_people_save_them():
    tool("generate")
    signature = tool("sign", "-", stdin=b"first\n").stdout
    verify("a", "--signature", "-", stdin=signature.encode())
    public_key = tool("public-key").stdout
    assert public_key == Path("k.pub").read_text()
    for encoding in ("utf-8-sig", "utf-16"):
        Path("k.pub").write_text(public_key.replace(" ", "\u00a0"), encoding=encoding, newline="\r\n")
        Path("a.sig").write_text(f"Here it is:\n\n{signature}\n", encoding=encoding, newline="\r\n")
        verify("-", "--signature", "a.sig", stdin=b"first\n")


def test_nothing_is_overwritten_or_spent_by_a_mistake():
    tool("generate", "--scheme", ONE_TIME)
    tool("sign", "a")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for mistake in (
        ["generate"],
        ["sign", "b", "a"],
        ["sign", "b", "absent"],
        ["sign", "b", "--out", "no/x"],
    ):
        tool(*mistake, exits=2)
    assert "--allow-weak" in tool("generate", "--scheme", "rsa-1024", key="weak", exits=2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert Path("k").stat().st_mode & 0o777 == 0o600


def test_processes_that_sign_at_once_never_share_a_one_time_key():
    tool("generate", "--scheme", ONE_TIME)
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        # The same one-time key would give the same signature.
        assert len(set(pool.map(lambda _: tool("sign", "a", "--out", "-").stdout, range(8)))) == 8
    assert "no signature left" in tool("sign", "a", exits=2).stderr
    tool("update", "--to", 7)
    assert status() == {
        "scheme": ONE_TIME,
        "period": 7,
        "periods": 8,
        "signatures_left": 8,
        "encrypted": False,
    }
    assert "exhausted" in tool("update").stdout
    assert "exhausted" in tool("sign", "a", exits=2).stderr


def test_a_passphrase_is_added_changed_and_removed():
    tool("generate", "--scheme", "ed25519")
    seed = Path("k").read_bytes()[-96:-64]
    tool("encrypt-key", "--new-passphrase-file", "pass")
    assert seed not in Path("k").read_bytes() + Path("k.next").read_bytes()
    assert "--passphrase-file" in tool("sign", "a", exits=2).stderr
    assert "k: wrong passphrase" in tool("sign", "a", "--passphrase-file", "a", exits=2).stderr
    Path("windows").write_text("grüne Tür\n", encoding="utf-16", newline="\r\n")
    tool("encrypt-key", "--passphrase-file", "windows", "--new-passphrase-file", "/dev/stdin", stdin=b"first")
    tool("decrypt-key", "--passphrase-file", "a")
    assert seed in Path("k").read_bytes()
    assert "not encrypted" in tool("sign", "a", "--passphrase-file", "a", exits=2).stderr


def test_a_plugins_scheme():
    plugin = ["--plugin", BUILD / "libsign/ed448.so"]
    tool("generate", "--scheme", "mmm(ed448)", *plugin)
    tool("sign", "a", *plugin)
    verify("a", *plugin)
    assert "no loaded plugin" in verify("a", exits=2).stderr


def test_the_released_files_open():
    whole = b"".join(path.read_bytes() for path in sorted(GOLDEN.iterdir()))
    assert (
        hashlib.sha256(whole).hexdigest()
        == "2e96b148047091b77e59270b0a7fd881a71bd23bfab13d258f3748d3a2b54a82"
    )
    shutil.copytree(GOLDEN, ".", dirs_exist_ok=True)
    for key, secret in {"plain.key": [], "encrypted.key": ["--passphrase-file", "passphrase"]}.items():
        tool("verify", "document", "--signature", f"{key}.sig", "--periods", 2, key=f"{key}.pub")
        tool("sign", "a", "--out", f"{key}.new", *secret, key=key)
        tool("verify", "a", "--signature", f"{key}.new", "--periods", 3, key=f"{key}.pub")
