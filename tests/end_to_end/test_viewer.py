"""The viewer's page in a real Chromium, against `show`, `verify` and `check`."""

import contextlib
import csv
import json
import shutil
from collections import Counter

import pytest

from bundles import check
from golden import json_lines
from harness import PROGRAMS, Log, run, wait_for
from viewers import ViewerPage, serving

LINES = [
    "<38>Mar  4 10:15:02 web1 sshd[311]: Accepted publickey for deploy",
    "<35>Mar  4 10:15:03 web2 sshd[312]: error: maximum attempts exceeded user=root",
    "<85>Mar  4 10:15:04 web1 sudo: deploy : COMMAND=/bin/sh user=deploy",
    "<2>Mar  4 10:15:05 db1 kernel: Out of memory",
]
MARKUP = "<img/src=x/onerror=window.pwned=1></script>"
HOSTILE = f"{MARKUP}<script>window.pwned=1</script> \u202e\x1b[2J $(touch pwned) '"


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """A stopped log of two runs, with more than a page of entries."""
    with Log(tmp_path_factory.mktemp("story") / "log") as log:
        log.init("--name", "story")
        for lines in ([f"<14>Mar  4 10:00:00 web3 cron: tick n={n}" for n in range(230)], LINES):
            daemon = log.start("tcp")
            daemon.send_lines(lines)
            daemon.stop()
    return log


@pytest.fixture
def view(browser):
    """view(STORE, "--key", KEY) is a new server's page. It must load nothing else, and break no policy."""
    servers = []
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            servers.append(stack.enter_context(serving(*arguments)))
            return ViewerPage(browser, servers[-1])

        yield start
        assert browser.complaints() == []
        own = ("data:", *(f"http://{server.host}/" for server in servers))
        assert [url for url in browser.requests() if not url.startswith(own)] == []
        browser.open("about:blank")


@pytest.fixture
def page(view, story):
    return view(story.store, "--key", story.public_key)


def entries_of_command(page):
    command = page.text("#command").replace("ratchetlog", str(PROGRAMS["ratchetlog"]), 1)
    return json_lines(run("bash", "-c", f"{command} --output json", exits=None).stdout)


def hold_back(page, path):
    """From now on that question gets no answer, as if the log were huge."""
    held = f"url.startsWith('{path}') ? new Promise(() => {{}}) : send(url, how)"
    page.browser.value(f"send = fetch; fetch = (url, how) => {held}")


def assert_agrees_with_its_command(page):
    entries = entries_of_command(page)
    assert page.seqs() == [entry["seq"] for entry in entries[:200]]
    assert page.texts("#rows .trust") == [entry["trust"] for entry in entries[:200]]
    assert page.text("#count").split()[0] == str(len(entries))
    for trust, count in Counter(entry["trust"] for entry in entries).items():
        assert f"{count} {trust}" in page.texts("#legend .key")
    return entries


def test_it_lists_counts_and_pages_through_a_log(page, story):
    page.open()
    assert page.text("#verdict-word") == "Intact"
    assert page.each("[hidden]", "e.checkVisibility()").count(True) == 0
    entries = assert_agrees_with_its_command(page)
    assert len(entries) == len(story.show())
    assert page.texts("[data-group=Hosts] .include") == ["web3230", "web12", "db11", "web21"]
    assert len(page.texts("#plot .mark.restart")) == 2
    page.click("#list-end button")
    assert page.seqs() == [entry["seq"] for entry in entries]

    page.open(order="oldest")
    page.click("#list-end button")
    assert page.seqs() == [entry["seq"] for entry in story.show()]


def test_filters_come_from_the_box_and_from_clicks_and_back_undoes_them(page):
    page.open()
    page.enter("#q", "deploy -t 'ss*' --since=-1h")
    assert [entry["message"] for entry in assert_agrees_with_its_command(page)] == [LINES[0].split(": ")[1]]
    assert page.texts("#rows mark") == ["deploy"]
    assert page.each("#since", "e.value") == ["-1h"]

    page.enter("#q", "--transport tcp")
    page.click("[data-key='-Hosts=web3']")
    assert len(assert_agrees_with_its_command(page)) == 4
    page.click("[data-key='field:user']")
    wait_for(lambda: page.texts("[data-key='+field:user=root']"), "the field's values")
    page.click("[data-key='+field:user=root']")
    assert [entry["host"] for entry in assert_agrees_with_its_command(page)] == ["web2"]

    address = page.browser.value("location.href")
    page.browser.value("history.back()")
    wait_for(lambda: len(page.seqs()) == 4, "the view before")
    page.browser.open("about:blank")
    page.browser.open(address)
    page.settle()
    assert page.texts("#rows .host") == ["web2"]
    page.click("#chips .excludes")
    assert page.each("#q", "e.value") == ["--transport tcp --field user=root"]


def test_dragging_zooms_and_sets_a_break_in(page, story):
    page.open()
    page.drag(page.place("#plot", 0.5), page.place("#plot", 0.999))
    assert page.each("#since", "e.value") != [""]
    assert 0 < len(assert_agrees_with_its_command(page)) < len(story.show())

    page.open()
    page.drag(page.place("#flag", 0.99), page.place("#plot", 0.5))
    [break_in] = page.each("#breakin", "e.value")
    counts = story.verify("--compromised-at", break_in)["counts"]
    assert counts["post-compromise"] > 0
    assert page.text("#verdict-word") == "Exposed"
    assert f"{counts['post-compromise']} post-compromise" in page.text("#verdict-line")
    assert_agrees_with_its_command(page)

    page.press("ArrowLeft")
    assert page.each("#breakin", "e.value") != [break_in]
    page.enter("#breakin", "")
    assert page.text("#verdict-word") == "Intact"


def test_the_keyboard_opens_a_record_and_ticked_ones_are_downloaded(page, story, tmp_path):
    page.open()
    page.press("/")
    page.browser.type("--host web1 --host db1")
    page.press("Enter")
    kernel, _, sshd = page.seqs()
    page.press("Escape", " ", "j", "ArrowDown", " ", "Enter")
    assert page.text("#record-title") == f"Record {sshd}"
    assert "311" in page.texts("#record-body dd")
    seal = dict(zip(page.texts("#record-seal dt"), page.texts("#record-seal dd"), strict=True))
    first, last = map(int, seal["records"].split(" to "))
    assert first <= sshd <= last
    assert page.texts("#neighbours .app") == ["sshd", "sudo"]
    page.click("#any-sender")
    assert "kernel" in page.texts("#neighbours .app")
    page.press("Escape")
    assert page.each("#record", "e.hidden") == [True]

    page.enter("#q", "tick")
    page.browser.save_downloads_in(tmp_path)
    page.click("#download-open")
    page.enter("#note", "Case 7")
    files = []
    for form, suffix in (("bundle", "bundle"), ("csv", "csv"), ("json", "jsonl")):
        page.click(f"[data-form={form}]")
        files += wait_for(lambda suffix=suffix: list(tmp_path.glob(f"*.{suffix}")), "the download")
    bundle, table, lines = files
    proved = json_lines(check(bundle, [story.public_key], "--output", "json").stdout)
    assert [entry["seq"] for entry in proved] == [sshd, kernel]
    assert [int(row["seq"]) for row in csv.DictReader(table.read_text().splitlines())] == [sshd, kernel]
    assert json_lines(lines.read_text()) == [each for each in story.show() if each["seq"] in (sshd, kernel)]


def test_empty_and_failed_searches_say_what_to_do_in_a_narrow_dark_window(page):
    page.open(width=380, dark=True)
    assert page.browser.value("document.documentElement.scrollWidth") == 380
    assert (
        page.browser.value("getComputedStyle(document.documentElement).backgroundColor")
        != "rgb(255, 255, 255)"
    )
    page.browser.value("scrollTo(0, 2000)")
    assert page.each("#banner", "e.getBoundingClientRect().top") == [0]
    for typed, cause in (("--grep '('", "--grep"), ("--hots a", "not a filter"), ("--host", "needs a value")):
        page.enter("#q", typed)
        assert cause in page.text("#problem")
        assert page.seqs() == []
    page.enter("#q", "--host WEB1")
    assert "web1" in page.text(".empty")
    page.click(".empty button")
    assert len(page.seqs()) == 200


def test_a_faulty_search_leaves_the_break_in_in_the_verdict(view, story):
    page = view(story.store, "--key", story.public_key, "--compromised-at", "2001-01-01").open(q="--hots a")
    assert page.text("#verdict-word") == "Exposed"


def test_tampering_stays_in_view_whatever_is_searched_for(view, story, tmp_path):
    [edited] = story.messages("--word", "Accepted")
    copy = shutil.copy(story.store, tmp_path)
    story.sql(
        "UPDATE records SET raw = ? WHERE seq = ?", LINES[0].upper().encode(), edited["seq"], store=copy
    )
    page = view(copy, "--key", story.public_key).open(q="--seq 0..1")
    assert page.text("#verdict-word") == "Tampered"
    assert f"ecord {edited['seq']}" in page.text("#verdict-line")
    page.click("#verdict-open")
    page.click("#findings a")
    wait_for(lambda: page.seqs() == [edited["seq"]], "the edited record")
    page.settle()
    assert page.texts("#rows .trust") == ["tampered"]
    assert page.texts("#plot rect.tampered")
    assert page.texts("#plot .mark.finding")


def test_an_index_gives_the_counts_early_and_hides_no_tampering(view, story, tmp_path):
    copy = shutil.copy(story.store, tmp_path)
    options = (copy, "--key", story.public_key, "--index", tmp_path / "index")
    run("ratchetlog", "index", *options)
    page = view(*options)
    for filters in ([], [["--host", "web1"]], [["--time", "event"], ["--word", "tick"]]):
        estimate = page.server.ask("estimate", filters=filters)["estimate"]
        summary = page.server.ask("summary", filters=filters)["summary"]
        assert sum(lanes[-1] for _, lanes in estimate["histogram"]["bins"]) == summary["entries"] > 0
        assert (estimate["hosts"], estimate["apps"]) == (summary["hosts"], summary["apps"])

    page.open(q="deploy")
    assert len(assert_agrees_with_its_command(page)) == 2
    hold_back(page, "/summary")
    page.browser.press("/", "Enter")
    wait_for(lambda: "2 unchecked" in page.texts("#legend .key"), "the index's counts")

    [first, *_] = story.messages()
    story.sql("DELETE FROM records WHERE seq = ?", first["seq"], store=copy)
    assert page.open(q="deploy").text("#verdict-word") == "Tampered"


def test_it_follows_a_live_log(view, log, daemon):
    page = view(log.store, "--key", log.public_key).open(q="--app sshd")
    page.click("#follow")
    for count, line in enumerate(LINES[:2], 1):
        daemon.send_lines([line, LINES[3]])
        wait_for(lambda count=count: len(page.seqs()) == count, "the new entry")
    assert page.texts("#rows .host") == ["web2", "web1"]
    wait_for(lambda: page.text("#count") == "2 entries", "the new count")
    assert page.text("#verdict-word") == "Intact"
    page.click("#follow")
    wait_for(lambda: not page.server.jobs(), "following to end")


def test_a_search_that_does_not_end_is_cancelled(page):
    page.open()
    hold_back(page, "/entries")
    page.browser.press("/", "x", "Enter")
    wait_for(lambda: "Searching" in page.text("#activity:not([hidden])"), "the progress")
    page.click("#cancel")
    assert "cancelled" in page.text("#list-end")


def test_a_fleet_is_shown_with_a_folder_of_keys(view, new_log, story, officer, tmp_path):
    other = new_log("other", "--name", "other", "--officer-key", officer.public)
    other.ctl("import", "-", stdin=f"{LINES[0]}\npassword\n".encode())
    other.ctl("redact", officer.order(other, other.messages()[-1]["seq"]))
    for name in ("stores", "keys"):
        (tmp_path / name).mkdir()
    run("ratchetlog", "export", other.store, "--layout", "segment", "--out", tmp_path / "stores/other.seg")
    shutil.copy(story.store, tmp_path / "stores")
    for name, log in (("story", story), ("other", other)):
        shutil.copy(log.public_key, tmp_path / f"keys/{name}.key")

    page = view(tmp_path / "stores", "--key", tmp_path / "keys", "--partial").open()
    assert (page.text("#verdict-word"), page.text("#log-names")) == ("Intact", "2 logs")
    assert "not proved to hold the whole log" in page.text("#verdict-line")
    entries = assert_agrees_with_its_command(page)
    page.click("#list-end button")
    assert list(zip(page.texts("#rows .log"), page.seqs(), strict=True)) == [
        (e["log"], e["seq"]) for e in entries
    ]
    page.click("[data-key='+Logs=other']")
    assert {entry["log"] for entry in assert_agrees_with_its_command(page)} == {"other"}
    assert "redacted" in page.texts("#rows .tag")


def test_hostile_text_in_every_field_stays_text(view, new_log, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log = new_log("log", "--name", MARKUP)
    name = f"{MARKUP}*'\""
    data = f'[<b>@1 <i>="{MARKUP}"]'
    fields = json.dumps({HOSTILE: HOSTILE, "__proto__": "x", "constructor": "y"}, ensure_ascii=False)
    daemon = log.start("tcp")
    daemon.send_lines([f"<11>1 - {name} {name} {MARKUP} <u> {data} {HOSTILE} {fields}".encode() + b"\xff"])
    daemon.send_lines([f"<11>1 - {name}x other - - - bystander"])
    daemon.send_lines([b"<11>1 - - other - - - stray=a\xffb", b"<11>1 - - other - - - stray=a1b"])
    daemon.stop()
    entry, *_, honest = log.messages()
    assert entry["host"] == name
    store = shutil.copy(log.store, tmp_path / "<b onclick=x>'$(touch pwned).db")
    columns = "seq, received_at, peer, raw, transport"
    forged = f"INSERT INTO records ({columns}) SELECT ?, ?, ?, ?, transport FROM records LIMIT 1"
    log.sql(forged, 2**60 + 1, 2**62, HOSTILE, HOSTILE.encode(), store=store)

    page = view(store, "--key", log.public_key).open(open=f"0:{entry['seq']}")
    page.each("details", "e.open = true")
    wait_for(lambda: page.texts("[data-group='field:__proto__'] li"), "the fields' values")
    assert page.seqs()[0] == 2**60 + 1  # More than a JavaScript number holds.
    assert page.text("#log-names") == MARKUP
    assert name in page.texts("#rows .host")
    assert page.text("#record-body details .quote").endswith("\\xff")
    assert "\\u202e\\x1b[2J" in page.text("#rows .message")
    page.browser.point(*page.place("#plot", 0.98))

    def assert_harmless():
        assert page.browser.value("window.pwned") is None
        assert page.each("img, script, u", "e.localName") == ["script"]  # The page's own.
        assert not {"\u202e", "\x1b"} & set(page.browser.value("document.body.innerText"))

    assert_harmless()
    page.click("#record-body .include")
    assert [each["seq"] for each in assert_agrees_with_its_command(page)] == [entry["seq"]]
    page.open(q="--field stray=*")
    page.click("[data-key='field:stray']")
    wait_for(lambda: page.texts("[data-group='field:stray'] li"), "the field's values")
    page.click("[data-key^='-field:stray=a\ufffd']")
    assert page.seqs() == [honest["seq"]]
    page.open(q=f'"{HOSTILE}"', open=f"0:{2**60 + 1}")
    assert "No authentic seal covers" in page.text("#record-seal")
    assert_agrees_with_its_command(page)
    assert_harmless()
    for member in ("q", "since", "breakin", "log", "open", "time"):
        page.open(**{member: HOSTILE})
        assert_harmless()
    assert not (tmp_path / "pwned").exists()
