"""The page that checks bundles and proofs, in a real Chromium, against `ratchetlog check`."""

import base64
import hashlib
import itertools
import json
import random

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from bundles import GOLDEN_BUNDLES, check, content_of, save
from golden import GOLDEN, json_lines
from harness import ROOT, run, wait_for

STATES = {0: "holds", 1: "refused", 2: "unchecked"}
HOSTILE = '<img src=x onerror="window.pwned=1"></script><script>window.pwned=1</script>\u202e\x1b[2J'


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    file = tmp_path_factory.mktemp("page") / "checker.html"
    file.write_text(run("ratchetlog", "checker").stdout)
    return file


class Checker:
    def __init__(self, browser):
        self.browser = browser

    def give(self, *files):
        """Starts again, drops the files, and returns the verdict's state."""
        self.browser.value("document.getElementById('reset').click()")
        wait_for(lambda: not self.state(), "an empty page", pause=0.002)
        return self.add(*files)

    def add(self, *files):
        self.browser.value("document.querySelector('.verdict')?.remove()")
        self.browser.drop(*files)
        return wait_for(self.state, "a verdict", pause=0.002)

    def state(self):
        return self.browser.value("document.querySelector('[aria-busy=false] .verdict')?.dataset.state")

    def texts(self, selector):
        return self.browser.value(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)"
        )

    def agrees_with_check(self, file, keys):
        done = check(file, keys, "--output", "json", exits=None)
        state = self.give(file, *keys)
        assert state == STATES[done.returncode], (done.stderr, self.texts(".verdict"))
        assert self.texts("article h3") == [f"Record {each['seq']}" for each in json_lines(done.stdout)]
        return state


@pytest.fixture
def checker(browser, page):
    browser.open(page)
    yield Checker(browser)
    assert browser.complaints() == []
    assert {url for url in browser.requests() if not url.startswith("data:")} == {page.as_uri()}


def keys_of(case):
    return sorted((GOLDEN / case / "log").glob("public*.key"))


def test_it_agrees_on_the_golden_files(checker):
    for case in ("rows", "attested"):
        assert checker.agrees_with_check(GOLDEN_BUNDLES / f"{case}.bundle", keys_of(case)) == "holds"
        recorded = json_lines((GOLDEN_BUNDLES / f"{case}.jsonl").read_text())
        for shown, message in zip(
            checker.texts(".message"), (each["message"] for each in recorded), strict=True
        ):
            assert shown == message or not message.isprintable() or "\ufffd" in message
    assert "Not checked here" in checker.texts("#result")[0]
    for proof in sorted(GOLDEN.glob("*/*.proof")):
        assert checker.agrees_with_check(proof, keys_of(proof.parent.name)) == "holds"
    assert (
        checker.agrees_with_check(GOLDEN_BUNDLES / "rows.bundle", [GOLDEN / "rows/log/public.key"])
        == "refused"
    )
    assert checker.agrees_with_check(GOLDEN_BUNDLES / "rows.bundle", keys_of("packed")) == "refused"


@pytest.mark.repetitive
@pytest.mark.parametrize(
    ("file", "case"),
    [
        (GOLDEN_BUNDLES / "rows.bundle", "rows"),
        (GOLDEN_BUNDLES / "attested.bundle", "attested"),
        (GOLDEN / "rows/successor.proof", "rows"),
    ],
    ids=["rekeyed", "attested", "proof"],
)
def test_it_agrees_on_changed_files(checker, tmp_path, file, case):
    content, chance = content_of(file), random.Random(case)
    honest = check(file, keys_of(case), "--output", "json").stdout
    states = []
    for round_ in range(50):
        at, other = chance.randrange(len(content)), chance.randrange(len(content))
        changed = chance.choice(
            [content[:at] + bytes([content[at] ^ 1 << chance.randrange(8)]) + content[at + 1 :]] * 5
            + [
                content[:at] + content[at + 32 :],
                content[:at] + content[other : other + 32] + content[at + 32 :],
            ]
        )
        saved = save(tmp_path / f"changed-{round_}", file.suffix[1:], changed)
        states.append(checker.agrees_with_check(saved, keys_of(case)))
        # A note or an unchecked attestation may change, but never a record.
        assert states[-1] != "holds" or check(saved, keys_of(case), "--output", "json").stdout == honest
    assert states.count("refused") > 15


FIELD_SIZE = 2**255 - 19
GROUP_ORDER = 2**252 + 27742317777372353535851937790883648493
Y_OF_ORDER_8 = 2707385501144840649318225287225658788936804267575313519463743609750303402022


def tagged(tag, *fields):
    parts = (
        field.to_bytes(8) if isinstance(field, int) else len(field).to_bytes(8) + field for field in fields
    )
    return hashlib.sha256(bytes([len(tag)]) + tag.encode() + b"".join(parts)).digest()


def counted(value):
    return len(value).to_bytes(4) + value


def proof_signed_anew(folder, proof, point, sign):
    """The proof of a record in period 0, under a new public key whose Ed25519 keys are all `point`."""
    epoch_key = tagged("leaf", point)
    root = epoch_key
    for height in range(1, 6):
        root = tagged("node", height, root, bytes(32))
    key = folder / "forger.key"
    key.write_text(
        f"ratchetlog public key 1\nname: forger\nscheme: mmm(ed25519)\nmin-retention: 0s\n"
        f"key: {base64.b64encode(root).decode()}\n"
    )
    body_end = 8 + int.from_bytes(proof[4:8])
    body = proof[8:26] + hashlib.sha256(key.read_bytes()).digest() * 2 + proof[90:body_end]
    message = tagged(
        "message", tagged("ratchetlog-sign/1", b"mmm(ed25519)", root), 0, hashlib.sha256(body).digest()
    )
    signature = bytes(160) + point + sign(tagged("epoch", 0, epoch_key)) + epoch_key + point + sign(message)
    rest = proof[body_end + 4 + len(signature) :]
    return save(folder / "forged.proof", "proof", bytes(4) + counted(body) + counted(signature) + rest), [key]


def public_half(key):
    return key.public_key().public_bytes(Encoding.Raw, PublicFormat.Raw)


def signed_with_no_secret(point, message):
    """For a key of small order, S = r holds whenever the challenge is a multiple of 8."""
    for seed in (count.to_bytes(32) for count in itertools.count()):
        nonce_point = public_half(Ed25519PrivateKey.from_private_bytes(seed))
        if (
            int.from_bytes(hashlib.sha512(nonce_point + point + message).digest(), "little") % GROUP_ORDER % 8
            == 0
        ):
            nonce = int.from_bytes(hashlib.sha512(seed).digest()[:32], "little") & (2**254 - 8) | 2**254
            return nonce_point + (nonce % GROUP_ORDER).to_bytes(32, "little")
    raise AssertionError


def test_it_refuses_the_keys_and_signatures_that_libsodium_does(checker, log, tmp_path):
    (honest := tmp_path / "honest.proof").write_text(run("ratchetlog", "prove", log.store, "--seq", 0).stdout)
    proof, secret = content_of(honest), Ed25519PrivateKey.generate()
    assert (
        checker.agrees_with_check(*proof_signed_anew(tmp_path, proof, public_half(secret), secret.sign))
        == "holds"
    )

    def with_large_scalar(message):
        signature = secret.sign(message)
        return signature[:32] + (int.from_bytes(signature[32:], "little") + GROUP_ORDER).to_bytes(
            32, "little"
        )

    assert (
        checker.agrees_with_check(*proof_signed_anew(tmp_path, proof, public_half(secret), with_large_scalar))
        == "refused"
    )

    small = (0, 1, FIELD_SIZE - 1, Y_OF_ORDER_8, FIELD_SIZE - Y_OF_ORDER_8, FIELD_SIZE, FIELD_SIZE + 1)
    for point in ((y | sign << 255).to_bytes(32, "little") for y in small for sign in (0, 1)):
        forged = proof_signed_anew(
            tmp_path, proof, point, lambda message, point=point: signed_with_no_secret(point, message)
        )
        assert checker.agrees_with_check(*forged) == "refused"


def test_another_scheme_is_named_as_unsupported(checker, log, tmp_path):
    log.ctl("rekey", "--scheme", "mmm(ecdsa-p256)")
    log.ctl("import", "-", stdin=b"after the rekey\n")
    for name, options in (("all", []), ("first", ["--seq", 0])):
        run("ratchetlog", "bundle", log.store, "--key", log.public_key, *options, "--out", tmp_path / name)
    assert checker.give(tmp_path / "first", log.public_key) == "holds"
    assert checker.give(tmp_path / "all", log.public_key) == "unchecked"
    assert "mmm(ecdsa-p256) is not supported" in checker.texts(".verdict")[0]
    assert checker.texts("article") == []


def test_hostile_text_stays_text_and_the_page_prints(checker, browser, new_log, tmp_path, peer):
    log = new_log("log", "--name", "<i>web1</i>")
    name, value = HOSTILE.replace(" ", "/")[:30], HOSTILE.replace('"', "'").replace("]", "")
    header = f'<13>1 2026-03-04T14:00:00Z {name} {name} {name} {name} [a@1 b="{value}"] '
    log.start("udp").send_datagrams("udp", [f"{header}{HOSTILE}\nsecond line ".encode() + b"\xe9"])
    log.flush()
    out = tmp_path / "<img src=x>.bundle"
    run(
        "ratchetlog",
        "bundle",
        log.store,
        "--key",
        log.public_key,
        "--transport",
        "udp",
        "--note",
        HOSTILE,
        "--out",
        out,
    )

    assert checker.give(out, log.public_key) == "holds"
    spelled_out = HOSTILE.replace("\u202e", "\\u202e").replace("\x1b", "\\x1b")
    assert checker.texts(".message") == [f"{spelled_out}\\nsecond line \\xe9"]
    assert checker.texts(".note") == [spelled_out]
    assert checker.texts("dd").count(name) == 4
    assert browser.value("[window.pwned, document.querySelectorAll('img, i, body script').length]") == [
        None,
        1,
    ]

    (tmp_path / "page.pdf").write_bytes(browser.pdf())
    printed = " ".join(run(peer("pdftotext"), tmp_path / "page.pdf", "-").stdout.split())
    for words in (
        "1 record is as sealed",
        "What it does not prove",
        "second line",
        log.status()["fingerprint"],
    ):
        assert words in printed
    assert "Drop two files" not in printed


def test_it_says_what_is_missing_or_wrong(checker, tmp_path):
    evidence, [key] = GOLDEN_BUNDLES / "attested.bundle", keys_of("attested")
    assert (checker.give(evidence), checker.texts("h2")) == ("waiting", ["Now add the log's public key"])
    (saved_key := tmp_path / "key.txt").write_text(
        key.read_text().replace("\n", " \r\n"), encoding="utf-16", newline=""
    )
    assert checker.add(saved_key) == "holds"
    checker.add(other_key := GOLDEN / "rows/log/public.key")
    used, unused = (hashlib.sha256(each.read_bytes()).hexdigest() for each in (key, other_key))
    assert (checker.texts(".holds code"), checker.texts(".unchecked code")) == ([used], [unused])

    (mail := tmp_path / "mail.txt").write_text(f"{key.read_text()}\n{evidence.read_text()}\nThanks\n")
    assert checker.give(mail) == "waiting"
    assert checker.agrees_with_check(mail, [key]) == "holds"
    (newer := tmp_path / "newer").write_text(evidence.read_text().replace("bundle 1", "bundle 2"))
    wrong = {
        newer: "later format",
        ROOT / "LICENSE": "not a bundle",
        key.with_name("secret.key"): "a secret key",
    }
    for file, cause in wrong.items():
        assert checker.give(file, key) == "unchecked"
        assert cause in checker.texts(".verdict")[0]
