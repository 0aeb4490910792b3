"""An investigator's questions, each answered by one command, on every layout and on several logs at once."""

import csv
import io
import json
import random
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

import manual
from harness import PROGRAMS, Log, run

AUDIT = "node=web1 type={} msg=audit(1772632980.000:7): {}"
WEB = [
    "<38>1 2026-03-04T13:10:00Z web1 sshd 1 - - Failed password for root from 198.51.100.9 port 1",
    "<38>1 2026-03-04T13:20:00Z web1 sshd-session 2 - - Failed password for josé from 198.51.100.9 port 2",
    "<78>1 2026-03-04T13:30:00Z web2 CRON 3 - - session opened for user bobby",
    "<38>1 2026-03-04T13:40:00Z web1 sshd-session 4 - - Failed password for bob from 198.51.100.90 port 3",
    '<14>1 2026-03-04T14:02:00Z web2 shop 5 - [login@1 user="bob"] signed in',
    AUDIT.format("USER_CMD", "pid=7 msg='acct=\"bob\" cmd=636174202F6574632F736861646F77 res=success'"),
    "<38>1 2026-03-04T14:50:00Z web1 sshd-session 6 - - Failed password for root from 203.0.113.5 port 4",
    "<30>dnsmasq[77]: lease renewed",
]
DB = [
    '<14>1 2026-03-04T14:01:00Z db1 api 8 - - {"user":{"name":"\\u0042ob"},"action":"export"}',
    "<38>1 2026-03-04T14:10:00Z db1 sshd 9 - - Failed password for root from 203.0.113.5 port 5",
    "<14>1 2026-03-04T18:00:00Z db1 api 10 - - bob left",
]


@dataclass
class Evidence:
    stores: Path
    keys: Path

    def ask(self, command, *arguments, exits=0):
        return run("ratchetlog", command, self.stores, "--key", self.keys, *arguments, exits=exits)

    def rows(self, command, *arguments):
        return [json.loads(line) for line in self.ask(command, "-o", "json", *arguments).stdout.splitlines()]

    def values(self, command, *arguments):
        return [tuple(row.values()) for row in self.rows(command, *arguments)]

    def pids(self, *arguments):
        entries = self.rows("show", "--transport", "tcp", *arguments)
        return [int(entry["procid"] or entry["fields"]["pid"]) for entry in entries]


def gather(folder, layout):
    """Two logs that took turns. The first is in two stores that overlap."""
    evidence = Evidence(folder / "stores", folder / "keys")
    evidence.stores.mkdir()
    evidence.keys.mkdir()
    kept_as = ["--layout", "rows" if layout == "rows" else "packed"]
    with Log(folder / "web") as web, Log(folder / "db") as db:
        daemons = {log: log.init("--name", log.folder.name, *kept_as).start("tcp") for log in (web, db)}
        for log, lines in ((web, WEB[:4]), (db, DB[:2]), (web, WEB[4:]), (db, DB[2:])):
            daemons[log].send_lines(lines)
            log.flush()
        for log, daemon in daemons.items():
            daemon.stop()
            shutil.copy(log.public_key, evidence.keys / f"{log.folder.name}.key")
            log.ctl("snapshot", evidence.stores / f"{log.folder.name}.db")
        part = evidence.stores / ("part.seg" if layout == "segment" else "part.db")
        run("ratchetlog", "export", evidence.stores / "web.db", "--layout", layout, "--out", part)
    return evidence


@pytest.fixture(scope="module", params=["rows", "packed", "segment"])
def any_layout(tmp_path_factory, request):
    return gather(tmp_path_factory.mktemp(request.param), request.param)


@pytest.fixture(scope="module")
def evidence(tmp_path_factory):
    return gather(tmp_path_factory.mktemp("evidence"), "rows")


def test_the_five_questions(any_layout):
    by_hour = [
        ("2026-03-04T13:00:00.000000Z", "198.51.100.9", 2),
        ("2026-03-04T13:00:00.000000Z", "198.51.100.90", 1),
        ("2026-03-04T14:00:00.000000Z", "203.0.113.5", 2),
    ]
    failed = ["--app", "sshd*", "--grep", r"Failed \S+ for .* from (?<address>\S+)", "--time", "event"]
    counted = any_layout.rows("show", *failed, "--count-by", "hour,address")
    assert [(row["hour"], row["address"], row["count"]) for row in counted] == by_hour
    assert any_layout.values("show", *failed, "--count-by", "hour,address", "-n", "1") == [
        (count, hour, address) for hour, address, count in by_hour[::2]
    ]
    query = r"""SELECT time_bucket('hour', event_time), regexp_extract(message, 'from (\S+)'), count(*)
                FROM entries WHERE app GLOB 'sshd*' AND message LIKE 'failed%'
                GROUP BY 1, 2 ORDER BY 1, 3 DESC"""
    assert any_layout.values("sql", query) == by_hour

    window = ["--time", "event", "--since", "2026-03-04 13:30Z", "--until", "2026-03-04 15:00Z"]
    assert any_layout.pids("--word", "bob", *window, "--sort") == [4, 8, 5, 7]
    assert any_layout.pids("--word", "/etc/shadow") == any_layout.pids("--field", "cmd=cat *") == [7]

    assert any_layout.pids("--field", "pid=7", "-B", "2", "-A", "5") == [2, 4, 7, 6]

    last_heard = "SELECT sender, max(event_time) FROM entries WHERE transport != 'self' GROUP BY 1 ORDER BY 2"
    assert [(sender, time and time[11:16]) for sender, time in any_layout.values("sql", last_heard)] == [
        ("127.0.0.1", None),
        ("web2", "14:02"),
        ("web1", "14:50"),
        ("db1", "18:00"),
    ]

    assert any_layout.pids("--exclude", "^failed", "--exclude-app", "CRON", "--exclude-host", "db*") == [
        5,
        7,
        77,
    ]


def test_the_guides_examples_run(evidence, monkeypatch):
    monkeypatch.chdir(evidence.stores.parent)
    monkeypatch.setenv("PATH", str(PROGRAMS["ratchetlog"].parent), prepend=":")
    page = manual.INDEX.parent / "guides/investigating.md"
    outputs = [run("sh", "-ec", block).stdout for block in manual.blocks(page, "sh") if "--key keys" in block]
    assert all(outputs)
    assert outputs[0] in page.read_text()
    assert outputs[-1].split()[3:] == ["db1", "2026-03-04T14:10:00.000000Z", "2026-03-04T18:00:00.000000Z"]


def test_several_logs_are_merged_by_time_and_named(evidence):
    everything = [1, 2, 3, 4, 8, 9, 5, 7, 6, 77, 10]
    assert evidence.pids() == everything
    assert evidence.pids("-r") == everything[::-1]
    assert evidence.pids("-n", "6") == everything[-6:]
    assert evidence.values("show", "--transport", "tcp", "--count-by", "log") == [(8, "web"), (3, "db")]
    assert evidence.ask("show", "--word", "left").stdout.startswith("db:")

    keys = [part for key in evidence.keys.iterdir() for part in ("--key", key)]
    assert (
        "No store is of the log 'web'" in run("ratchetlog", "show", evidence.stores / "db.db", *keys).stderr
    )
    lacking = run("ratchetlog", "show", evidence.stores, "--key", evidence.keys / "db.key", exits=1)
    assert "wrong-key" in lacking.stderr
    assert "each log has periods" in evidence.ask("show", "--compromised-period", "1", exits=2).stderr


def test_tampering_with_one_log_is_in_every_answer(evidence, tmp_path):
    damaged = Evidence(shutil.copytree(evidence.stores, tmp_path / "stores"), evidence.keys)
    Log(tmp_path).sql("UPDATE records SET priority = 0 WHERE priority = 38", store=damaged.stores / "db.db")
    for question in (
        ["show", "--count-by", "host"],
        ["show", "--word", "left", "-C", "2"],
        ["sql", "SELECT count(*) FROM entries"],
        ["sql", "SELECT procid FROM entries WHERE trust != 'trusted' LIMIT 1"],
    ):
        done = damaged.ask(*question, exits=1)
        assert "altered" in done.stderr
    assert done.stdout.split() == ["procid", "9"]
    # A condition that is pushed down keeps the damage from being read.
    for condition in ("log = 'web'", "seq < 1", "received_at < '2001'"):
        damaged.ask("sql", f"SELECT count(*) FROM entries WHERE {condition}")


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["--host", "WEB1"], "the host 'web1'"),
        (["--host", "127.0.0.1"], "use --peer"),
        (["--app", "dnsmsaq"], "the app 'dnsmasq'"),
        (["--app", "audit", "-p", "err"], "no severity"),
        (["--grep", "FAILED"], "another letter case"),
        (["--grep", "/etc/shadow"], "a header or a field"),
        (["--word", "passw"], "whole word"),
        (["--field", "USER=bob"], "'login@1.user=bob'"),
        (["--peer", "203.0.113.5"], "use --word"),
        (["--host", "db1", "--app", "shop"], "all but --host"),
        (["--since", "2026-03-04Z", "--until", "2026-03-05Z"], "use --time event"),
        (["--time", "event", "--since", "2026-03-04Z", "--until", "2026-03-04Z"], "the same instant"),
        (["--time", "event", "--host", "db1", "--since", "1h"], "leave out --time event"),
    ],
)
def test_an_empty_result_names_a_likely_cause(evidence, arguments, hint):
    done = evidence.ask("show", *arguments)
    assert done.stdout == ""
    assert hint in done.stderr


def test_a_result_names_what_an_exact_name_left_out(evidence):
    assert "'sshd-session' were left out" in evidence.ask("show", "--app", "sshd").stderr
    assert evidence.ask("show", "--app", "sshd*").stderr == ""


def test_two_slips_that_give_a_wrong_answer_are_named(evidence):
    assert "a field 'usr'" in evidence.ask("show", "--count-by", "usr").stderr
    query = "SELECT 1 FROM entries WHERE event_time "
    for time in ("'2026-03-04 14:00'", "'2026-03-04T14:02:00Z'", "'2026-03-04T15:00+01:00'", "1772632800"):
        assert "instant(" in evidence.ask("sql", f"{query} >= {time}").stderr
    assert evidence.ask("sql", query + "GLOB '2026-03-*' AND received_at > '2026-03-04T14'").stderr == ""


def test_a_pair_inside_a_value_does_not_pass_for_a_field(log):
    command = b"echo uid=0 ses=1 x".hex().upper()
    log.ctl("import", "-", stdin=AUDIT.format("USER_CMD", f"uid=1000 msg='cmd={command}'\n").encode())
    query = "SELECT field(fields, 'uid'), field(fields, 'ses') FROM entries WHERE transport = 'file'"
    assert Evidence(log.store, log.public_key).values("sql", query) == [("1000", None)]


def test_a_limit_does_not_hide_that_the_log_was_put_back(log, tmp_path):
    log.ctl("import", "-", stdin=(b"x" * 1000 + b"\n") * 3000)
    log.ctl("snapshot", tmp_path / "old.db")
    log.ctl("import", "-", stdin=b"later\n")
    checkpoint = tmp_path / "checkpoint"
    checkpoint.write_text(run("ratchetlog", "checkpoint", log.store).stdout)
    question = ["sql", "--checkpoint", checkpoint, "SELECT seq FROM entries LIMIT 1"]
    Evidence(log.store, log.public_key).ask(*question)
    Evidence(tmp_path / "old.db", log.public_key).ask(*question, exits=1)


def test_an_empty_result_tells_of_redacted_entries(new_log, officer):
    log = new_log("log", "--officer-key", officer.public)
    log.ctl("import", "-", stdin=b"a secret\n")
    log.ctl("redact", officer.order(log, log.messages()[0]["seq"]))
    assert "are redacted" in Evidence(log.store, log.public_key).ask("show", "--word", "secret").stderr


def test_a_report_lists_the_selected_entries(evidence):
    command = [
        "ratchetlog",
        "report",
        evidence.stores / "db.db",
        "--key",
        evidence.keys / "db.key",
        "--out",
        "-",
    ]
    page = run(*command, "--word", "bob", "--time", "event", "--since", "2026-03-04 15:00Z").stdout
    assert "select 1 entry" in page
    assert "bob left" in page
    assert "Failed password" not in page
    assert "bob left" not in run(*command).stdout


def test_fields_and_nameless_senders_are_shown(evidence):
    assert evidence.ask("show", "--app", "shop").stdout.endswith("signed in [login@1.user=bob]\n")
    assert " (127.0.0.1) dnsmasq[77]: " in evidence.ask("show", "--peer", "127.0.0.0/8").stdout
    assert "\n    cmd=cat /etc/shadow\n" in evidence.ask("show", "--app", "audit", "-o", "verbose").stdout


def test_journal_fields_are_searched_and_shown(log):
    entry = (
        b"__CURSOR=s=1\n__REALTIME_TIMESTAMP=1772632800000000\nMESSAGE=New session\nUSER_ID=bob\n_UID=0\n\n"
    )
    log.ctl("import", "-", stdin=entry)
    evidence = Evidence(log.store, log.public_key)
    assert "New session [USER_ID=bob] " in evidence.ask("show", "--word", "BOB").stdout
    assert evidence.rows("show", "--field", "_UID=0")[0]["fields"] == {"USER_ID": "bob", "_UID": "0"}


def test_sql_has_the_members_of_show(evidence):
    assert evidence.rows("sql", "SELECT * FROM entries") == evidence.rows("show")


def test_a_condition_gives_the_same_rows_whether_or_not_it_is_pushed_down(evidence):
    time = evidence.rows("show", "--word", "signed")[0]["received_at"]
    conditions = [
        *(
            f"received_at {sign} '{text}'"
            for sign in ("<", "<=", "=", ">=", ">")
            for text in (time, time[:19])
        ),
        "event_time BETWEEN '2026-03-04 14' AND '2026-03-04T14:02:00.000000Z'",
        "event_time > instant('2026-03-04 15:00 CET')",
        "event_time > 5",
        "seq IN (3, 5, '6') OR seq > 7.5",
        "seq > 5 AND seq < 3",
        "host IN ('web2', 'db1') AND app = 'api'",
        "host = 'WEB1' COLLATE NOCASE",
        "host = 'web*' OR log = 'db'",
        "app LIKE 'SSHD_%' AND message GLOB '*jos?*'",
        "message REGEXP 'for \\w+ from' AND word(message, '198.51.100.9')",
    ]
    # One query, so that the logs are opened few times. A table that is made first takes no condition.
    selects = " UNION ALL ".join(
        f"SELECT {index}, log, seq FROM {{0}} WHERE {each}" for index, each in enumerate(conditions)
    )
    pushed = evidence.values("sql", selects.format("entries"))
    kept = evidence.values(
        "sql", f"WITH kept AS MATERIALIZED (SELECT * FROM entries) {selects.format('kept')}"
    )
    assert sorted(pushed) == sorted(kept)
    assert len({row[0] for row in pushed}) >= len(conditions) - 5


def test_sql_joins_and_functions(evidence):
    earlier = """SELECT a.procid, (SELECT count(*) FROM entries b WHERE b.host = a.host AND b.seq < a.seq)
                 FROM entries a WHERE a.host GLOB 'web*' AND a.procid NOTNULL"""
    assert evidence.values("sql", earlier) == [("1", 0), ("2", 1), ("3", 0), ("4", 2), ("5", 1), ("6", 4)]
    following = """SELECT a.procid, b.procid FROM entries a CROSS JOIN entries b
                   WHERE a.log = 'web' AND b.log = 'web' AND b.seq = a.seq + 1 AND a.app LIKE 'sshd%'"""
    assert evidence.values("sql", following) == [("1", "2"), ("2", "3"), ("4", "5"), ("6", "77")]
    functions = r"""SELECT field(fields, 'name'), fields ->> 'action', in_network(peer, '127.0.0.0/8'),
                    seconds(event_time), regexp_replace('a1b22', '\d+', 'N'),
                    regexp_extract('a=1', '(?<k>.)=(.)', 'k'), time_bucket(event_time, 'week')
                    FROM entries WHERE procid = '8'"""
    assert evidence.values("sql", functions) == [
        ("Bob", "export", 1, 1772632860, "aNbN", "a", "2026-03-02T00:00:00.000000Z")
    ]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("ATTACH 'made.db' AS other", "only a query"),
        ("VACUUM INTO 'made.db'", "only a query"),
        ("CREATE TEMP TABLE t AS SELECT 1", "only a query"),
        ("PRAGMA writable_schema = 1", "only a query"),
        ("DELETE FROM entries", "may not be modified"),
        ("SELECT load_extension('made.db')", "not authorized"),
        ("SELECT 1; SELECT 2", "one query at a time"),
        ('SELECT 1 FROM entries WHERE host = "web1"', "single quotes"),
        ("SELECT 1 FROM entries WHERE message REGEXP '('", "missing closing parenthesis"),
        ("SELECT hex(zeroblob(2e7))", "too big"),
    ],
)
def test_sql_only_reads(evidence, query, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cause in evidence.ask("sql", query, exits=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_senders_text_stays_text_in_tables(log, daemon):
    daemon.send_datagrams("udp", [b"<13>1 - =host - - - - =1+1\n\x1b[2J\tx\xff"])
    log.flush()
    evidence = Evidence(log.store, log.public_key)
    for question in (
        ["sql", "SELECT host, message FROM entries WHERE transport = 'udp'"],
        ["show", "--transport", "udp", "--count-by", "host,message"],
    ):
        assert evidence.ask(*question).stdout.endswith("=host  =1+1\\n\\x1b[2J\\tx\\xff\n")
        _, row = csv.reader(io.StringIO(evidence.ask(*question, "-o", "csv").stdout))
        assert row[-2:] == ["'=host", "'=1+1\\n\\x1b[2J\\tx\\xff"]


def test_context_is_what_a_plain_list_gives(log, daemon):
    chance = random.Random(3)
    lines = [
        (f"h{min(chance.randrange(40), 3)}", index > 2400 and chance.random() < 0.1) for index in range(3000)
    ]
    daemon.send_lines(
        f"<13>1 - {host} app {index} - - {'hit' if hit else 'other'}"
        for index, (host, hit) in enumerate(lines)
    )
    log.flush()
    evidence = Evidence(log.store, log.public_key)

    def around(matches, before, after):
        wanted = set()
        for match in matches:
            own = [index for index, (host, _) in enumerate(lines) if host == lines[match][0]]
            place = own.index(match)
            wanted.update(own[max(place - before, 0) : place + after + 1])
        return sorted(wanted)

    hits = [index for index, (_, hit) in enumerate(lines) if hit]
    assert evidence.pids("--word", "hit", "-B", "30", "-A", "4") == around(hits, 30, 4)
    assert evidence.pids("--word", "hit", "-n", "2", "-r", "-C", "3") == around(hits[-2:], 3, 3)[::-1]
    rare = max(index for index, (host, _) in enumerate(lines) if host == "h0")
    seq = log.messages("-n", "1", "--host", "h0")[0]["seq"]
    assert evidence.pids("--seq", seq, "-C", "50") == around([rare], 50, 50)
    shown = evidence.rows("show", "--seq", seq, "-B", "2", "--any-sender")
    assert [(entry["seq"] - seq, entry["context"]) for entry in shown] == [(-2, True), (-1, True), (0, False)]


def test_patterns_and_words_find_what_grep_finds(log, daemon):
    """grep stops at a byte that is not UTF-8, so it is given the Latin-1 character in its place."""
    chance = random.Random(11)
    pieces = ["a", "B", "é", "É", "ж", "Ж", "7", "_", " ", " ", "-", "\u00fc", "\udcfc"]
    lines = ["x" + "".join(chance.choices(pieces, k=chance.randrange(9))) for _ in range(400)]
    daemon.send_lines(
        f"<13>1 - - - {index} - - {line}".encode(errors="surrogateescape") for index, line in enumerate(lines)
    )
    log.flush()
    text = "".join(line.replace("\udcfc", "ü") + "\n" for line in lines).encode()

    def by_grep(*arguments):
        found = subprocess.run(
            [shutil.which("grep"), "-n", *arguments],
            input=text,
            capture_output=True,
            env={"LC_ALL": "C.UTF-8"},
            check=False,
        )
        assert found.returncode in (0, 1)
        return [int(line.split(b":")[0]) - 1 for line in found.stdout.splitlines()]

    evidence = Evidence(log.store, log.public_key)
    atoms = ["a", "é", "ж", "ü", " ", ".", r"\S", r"\s", r"\w", r"\W", "[^a]", "[éж7]", "[[:alpha:]]"]
    matches = 0
    for _ in range(25):
        pattern = "".join(
            chance.choice(atoms) + chance.choice(["", "", "+", "*", "{2}"]) for _ in range(3)
        ) + chance.choice(["", "$"])
        ignores_case = chance.random() < 0.5
        expected = by_grep("-iE" if ignores_case else "-E", pattern)
        assert (
            evidence.pids("--grep", pattern, *([] if ignores_case else ["--case-sensitive"])) == expected
        ), pattern
        matches += len(expected)
    assert matches > 1000
    for word in ("a", "É", "ж", "Ü", "xb"):
        assert evidence.pids("--word", word) == by_grep("-iwF", word) != []
