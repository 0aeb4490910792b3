"""Shipping segments to a real MinIO with Object Lock, and fetching them after an intruder has been there."""

import base64
import datetime
import hashlib
import http.server
import json
import os
import shutil
import threading
import uuid

import pytest
import zstandard

from conftest import unavailable
from golden import GOLDEN, unpack
from harness import Log, run, wait_for
from s3_rig import ADMIN, MINIO, REGION, Keys, minio
from shipped import (
    assert_recovered,
    destroy_in_mid_stream,
    kinds_of,
    settings_for,
    ship_lines,
    texts_in,
    wait_for_error,
)
from surface import assert_subject_kept


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if not MINIO.exists():
        if not shutil.which("micromamba"):
            pytest.skip("MinIO is missing, and so is micromamba, with which ./dev test gets it")
        unavailable("MinIO is missing; ./dev test gets it")
    with minio(tmp_path_factory.mktemp("minio")) as started:
        yield started


@pytest.fixture
def use_keys(monkeypatch):
    def use(keys):
        for name, value in keys.as_variables().items():
            monkeypatch.setenv(name, value)

    return use


@pytest.fixture
def bucket(server, monkeypatch, use_keys):
    """The environment leads to its server, with every right."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
    monkeypatch.setenv("AWS_REGION", REGION)
    use_keys(ADMIN)
    return server.make_bucket(f"b-{uuid.uuid4().hex}")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "fetched"


@pytest.fixture
def listener():
    """A server that keeps each PUT, and answers with the next of `refusals`, or else with success."""

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_PUT(self):
            server.puts.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            body = server.refusals.pop(0).encode() if server.refusals else b""
            self.send_response(400 if body else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.puts, server.refusals = [], []
        server.url = f"s3://logs?endpoint=http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()


def fetch(bucket, out, *arguments, exits=0):
    """The findings and the summary."""
    url = f"s3://{bucket.name}/logs"
    done = run("ratchetlogctl", "fetch", url, "--out", out, "--json", *arguments, exits=exits)
    *findings, summary = map(json.loads, done.stdout.splitlines())
    for finding in findings:
        assert_subject_kept("json", "fetch", finding)
    assert_subject_kept("json", "fetch summary", summary)
    return findings, summary


def ship_some(log, bucket, *lines):
    daemon = log.start("tcp", settings=settings_for(f"s3://{bucket.name}/logs"))
    for line in lines:
        ship_lines(daemon, line)
    daemon.stop()


def with_wrong_signature(segment):
    """Flips a bit of the first seal's signature, in a segment of one chunk."""
    start = segment.index(b"\n") + 1
    frame = zstandard.ZstdDecompressor().decompressobj()
    seals = bytearray(frame.decompress(segment[start:]))
    size = len(segment) - start - len(frame.unused_data)
    seals[300] ^= 1
    packed = zstandard.ZstdCompressor(write_checksum=True).compress(seals)
    index_at = len(segment) - 4 - int.from_bytes(segment[-4:], "big")
    index = zstandard.decompress(segment[index_at:-4])
    before, _, after = index.rpartition(varint(size))
    index = zstandard.ZstdCompressor(write_checksum=True).compress(before + varint(len(packed)) + after)
    return segment[:start] + packed + segment[start + size : index_at] + index + len(index).to_bytes(4, "big")


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def test_a_host_that_may_only_put_is_destroyed_in_mid_stream_and_recovered(
    log, bucket, out, use_keys, tmp_path
):
    host = bucket.keys_for("s3:PutObject", "s3:PutObjectRetention")
    file = tmp_path / "credentials"
    file.write_text(
        ("# [host]\n" + Keys("wrong", "wrong").as_file() + host.as_file("host")).replace("\n", "\r\n"),
        "utf-16",
    )
    url = f"s3://{bucket.name}/a%20b+c/d:e/?lock=compliance&lock_for=2d&credentials={file}&profile=host"
    daemon = log.start("tcp", settings=settings_for(url))
    survivor, shipped = destroy_in_mid_stream(daemon, lambda: len(bucket.names()) >= 5)

    name = bucket.names()[0]
    headers = bucket.get(name).headers
    until = datetime.datetime.fromisoformat(headers["x-amz-object-lock-retain-until-date"])
    assert headers["x-amz-object-lock-mode"] == "COMPLIANCE"
    assert round((until - datetime.datetime.now(datetime.UTC)) / datetime.timedelta(days=1)) == 2
    version = {"versionId": headers["x-amz-version-id"]}
    assert bucket.server.request("DELETE", f"{bucket.name}/{name}", version).status == 400

    command = ["ratchetlogctl", "fetch", url.split("?")[0], "--out", out]
    assert "AccessDenied" in run(*command, "--credentials", file, "--profile", "host", exits=1).stderr
    use_keys(bucket.keys_for("s3:ListBucketVersions", "s3:GetObject", "s3:GetObjectVersion"))
    run(*command)
    assert_recovered(survivor, out, shipped)


def test_without_a_lock_option_the_right_to_put_is_enough(log, bucket, out, use_keys):
    use_keys(bucket.keys_for("s3:PutObject"))
    ship_some(log, bucket, "one")
    use_keys(ADMIN)
    assert fetch(bucket, out)[1]["copied"] == len(bucket.names())
    assert fetch(bucket, out)[1]["copied"] == 0
    next(out.rglob("*.seg")).unlink()
    assert fetch(bucket, out)[1]["copied"] == 1
    assert texts_in(log, out) == ["one"]
    assert (
        "nothing below"
        in run("ratchetlogctl", "fetch", f"s3://{bucket.name}/log", "--out", out, exits=1).stderr
    )


def test_the_log_is_recovered_from_behind_markers_rivals_and_junk(log, bucket, out):
    ship_some(log, bucket, "one", "two", "three")
    first, second, third, *_ = names = bucket.names()
    honest = bucket.get(second).body

    # It is well formed, and one copy gets a name that fits it.
    forged = with_wrong_signature(honest)
    fitting = second.replace(hashlib.sha256(honest).hexdigest()[:32], hashlib.sha256(forged).hexdigest()[:32])
    rivals = {first: b"", second: honest[:-9], third: forged}
    strays = {fitting: forged, "logs/\x1b[2J\n a+b&.seg": b"junk", "logs/big.seg": bytes(2 << 20)}
    for name, body in (rivals | strays).items():
        bucket.put(name, body)
    bucket.delete(*names)

    for page_size in (1, 1000):
        findings, summary = fetch(bucket, out, "--page-size", page_size, exits=3)
        found = {
            kind: {each["object"] for each in findings if each["kind"] == kind}
            for kind in ("rival", "stray", "delete-marker")
        }
        assert (found["rival"], found["stray"]) == (set(rivals), set(strays))
        assert (found["delete-marker"], summary["versions"]) == (set(names), len(names) + 6)
    assert "signature does not match" in next(
        each["message"] for each in findings if each["object"] == fitting
    )
    assert texts_in(log, out) == ["one", "two", "three"]
    assert max(path.stat().st_size for path in (out / "set-aside").iterdir()) == len(forged)
    text = run("ratchetlogctl", "fetch", f"s3://{bucket.name}/logs", "--out", out, exits=3).stdout
    assert ("\x1b" in text, f'rival: "{first}"' in text) == (False, True)


def test_a_rival_that_is_validly_signed_shows_as_a_fork(log, bucket, out, tmp_path):
    with Log(shutil.copytree(log.folder, tmp_path / "stolen")) as stolen:
        stolen.ctl("import", "-", stdin=b"forged\n")
    run("ratchetlog", "export", stolen.store, "--layout", "segment", "--out", tmp_path / "fork.seg")
    ship_some(log, bucket, "honest")
    bucket.put(bucket.names()[0], (tmp_path / "fork.seg").read_bytes())
    [rival], _ = fetch(bucket, out, exits=3)
    assert (rival["kind"], (out / rival["file"]).exists()) == ("rival", True)
    assert "fork" in kinds_of(log.verify(store=out))


def test_segments_of_later_keys_are_fetched(log, bucket, out):
    ship_some(log, bucket, "first")
    log.ctl("rekey")
    ship_some(log, bucket, "successor")
    log.secret_key.unlink()
    log.ctl("rekey", "--fresh")
    ship_some(log, bucket, "fresh", "and on")
    [note] = fetch(bucket, out)[1]["notes"]
    assert "rest on a later key" in note
    later = [word for key in log.folder.glob("public-*.key") for word in ("--key", key)]
    assert texts_in(log, out, *later) == ["first", "successor", "fresh", "and on"]


def test_without_versioning_a_later_fetch_reports_what_is_gone(log, bucket, out):
    bucket = bucket.server.make_bucket(bucket.name + "-plain", locked=False)
    ship_some(log, bucket, "one")
    assert "kept no versions" in fetch(bucket, out)[1]["notes"][0]
    bucket.delete(bucket.names()[0])
    assert [each["kind"] for each in fetch(bucket, out, exits=3)[0]] == ["gone"]
    fetch(bucket, out, "--expiry", "2d", exits=3)
    fetch(bucket, out, "--expiry", "0s")
    assert texts_in(log, out) == ["one"]


def test_a_fetch_carries_on_from_the_list_that_release_1_1_kept(server, bucket, tmp_path):
    def list_for(url):
        return tmp_path / "fetched" / f".fetched-{hashlib.sha256(url.encode()).hexdigest()[:16]}"

    unpack("release-1.1.0", tmp_path, GOLDEN.parent)
    list_for((tmp_path / "fetched-from").read_text().strip()).rename(
        list_for(f"{server.url}/{bucket.name}/logs/")
    )
    findings, _ = fetch(bucket, tmp_path / "fetched", exits=3)
    segments = {str(file.relative_to(tmp_path / "fetched")) for file in tmp_path.glob("fetched/**/*.seg")}
    assert {(each["kind"], each["file"]) for each in findings} == {("gone", name) for name in segments}


def test_a_bucket_that_is_not_there_yet_is_waited_for(log, bucket, out):
    name = bucket.name + "-late"
    daemon = log.start("tcp", settings=settings_for(f"s3://{name}/logs"))
    daemon.send_lines(["one"])
    wait_for_error(log, "HTTP 404 NoSuchBucket")
    bucket = bucket.server.make_bucket(name)
    ship_lines(daemon, "two")
    fetch(bucket, out)
    assert texts_in(log, out) == ["one", "two"]


def test_a_put_has_its_checksums_and_a_command_is_asked_again_when_due(log, listener, tmp_path):
    output = tmp_path / "output"

    def offer(key_id, expiration):
        members = {"Version": 1, "AccessKeyId": key_id, "SecretAccessKey": "s", "Expiration": expiration}
        output.with_suffix(".new").write_text(json.dumps(members))
        output.with_suffix(".new").rename(output)

    def key_of_next_put():
        ship_lines(daemon, "line")
        return listener.puts[-1][0]["Authorization"].split("Credential=")[1].split("/")[0]

    offer("expired", "2020-01-01T00:00:00Z")
    daemon = log.start("tcp", settings=settings_for(f"{listener.url}&credentials_command=cat,{output}"))
    assert key_of_next_put() == "expired"
    offer("lasting", "2999-01-01T00:00:00+00:00")
    assert key_of_next_put() == "lasting"
    offer("unasked", None)
    assert key_of_next_put() == "lasting"
    listener.refusals.append("<Error><Code>ExpiredToken</Code></Error>")
    assert key_of_next_put() == "unasked"
    daemon.stop()
    for headers, body in listener.puts:
        assert base64.b64decode(headers["Content-MD5"]) == hashlib.md5(body).digest()
        assert headers["x-amz-content-sha256"] == hashlib.sha256(body).hexdigest()


def test_credentials_are_read_as_people_write_them(log, bucket, tmp_path):
    file = tmp_path / "credentials"
    file.write_text(ADMIN.as_file())
    daemon = log.start("tcp", settings=settings_for(f"s3://{bucket.name}/logs?credentials={file}"))
    for form in ('{} = "{}"', "{}: {}", "{} = {}  # Of the vault", "{}='{}' ; renewed"):
        settings = map(form.format, ("aws_access_key_id", "AWS_SECRET_ACCESS_KEY"), ADMIN)
        file.with_suffix(".new").write_bytes("\r\n".join(["[default]", *settings]).encode("utf-16"))
        file.with_suffix(".new").rename(file)
        ship_lines(daemon, "line")
    assert log.status()["destinations"][0]["error"] is None


def test_no_secret_reaches_an_error_or_the_log(log, listener, tmp_path):
    output = tmp_path / "output"
    command = f"echo hush-errors >%262; cat {output} %23 hush-argument"
    daemon = log.start("tcp", settings=settings_for(f"{listener.url}&credentials_command={command}"))
    errors = [wait_for_error(log, "exited with status 1")]
    output.write_text('{"SecretAccessKey": "hush-broken')
    errors.append(wait_for_error(log, "did not print a JSON object"))
    listener.refusals.append("<Error><Code>Bad</Code><Message>hush-token</Message></Error>")
    output.write_text(
        json.dumps({"AccessKeyId": "id", "SecretAccessKey": "hush", "SessionToken": "hush-token"})
    )
    errors.append(wait_for_error(log, "HTTP 400"))
    wait_for(lambda: log.events("ship-error"), "the event")
    daemon.stop()
    assert "hush" not in "".join([*errors, daemon.output(), *(event["message"] for event in log.events())])


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("s3://127.0.0.1:9000/logs", "give a server as the option `endpoint`"),
        ("s3://logs/a/../b", "cannot have . or .."),
        ("s3://logs?lock=compliance", "give both `lock` and `lock_for`"),
        ("s3://logs?lock=legal&lock_for=1d", "must be compliance or governance"),
        ("s3://logs?endpoint=http://me:hush@127.0.0.1", "no user, password or options"),
        ("s3://logs?secret_key=hush", 'unknown key "secret_key"'),
    ],
)
def test_a_bad_url_is_named(tmp_path, url, cause):
    done = run("ratchetlogd", "--check-config", "--dir", tmp_path, "--set", f"ship.to={url}", exits=1)
    assert (cause in done.stderr, "hush" in done.stderr) == (True, False)


def test_a_log_that_was_pruned_before_shipping_began_is_fetched_and_restored(new_log, bucket, out, tmp_path):
    log = new_log("log", "--min-retention", "0s")
    for _ in range(2):
        log.ctl("import", "-", stdin=b"old\n")
    daemon = log.start(settings={"store.retention": "0s"})
    log.ctl("prune")
    daemon.stop()
    ship_some(log, bucket, "new")
    fetch(bucket, out)
    assert texts_in(log, out) == ["new"]
    run("ratchetlog", "export", out, "--layout", "packed", "--out", tmp_path / "restored.db")
    assert texts_in(log, tmp_path / "restored.db", "--partial") == ["new"]
