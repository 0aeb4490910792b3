"""Forwarding by syslog, to the real rsyslog and to another ratchetlogd."""

import contextlib
import re
import socket
import threading

import pytest

import senders
from harness import PATIENCE, run
from siems import Rsyslog, destination_of, first_arrivals, forwarding_to, wait_for_error, wait_until_forwarded

FORGED = '<10>1 - db1 sshd - - [ratchetlog@32473 log="other" seq="1"] forged'


@pytest.fixture
def log(new_log):
    return new_log("log", "--name", "logs.example.org")


@pytest.fixture
def rsyslog(peer, tmp_path):
    with contextlib.ExitStack() as cleanup:

        def prepare(scheme):
            if scheme.endswith("tls"):
                senders.issue_usual(tmp_path)
            receiver = Rsyslog(peer("rsyslogd"), tmp_path, scheme)
            cleanup.callback(receiver.kill)
            return receiver

        yield prepare


def counted(*messages):
    frames = (message if isinstance(message, bytes) else message.encode() for message in messages)
    return b"".join(b"%d %s" % (len(frame), frame) for frame in frames)


def numbers(events):
    return [event["seq"] for event in events]


@pytest.mark.parametrize("scheme", ["tcp", "tls", "relp", "relp+tls", "udp"])
def test_each_record_is_one_event_with_its_origin_and_a_clean_restart_repeats_none(log, rsyslog, scheme):
    siem = rsyslog(scheme)
    siem.start()
    daemon = log.start("tcp", settings=forwarding_to(siem.url + "&details=true"))
    daemon.send_stream(
        counted(
            '<38>1 2026-03-04T14:00:00.25+01:00 web1 sshd 311 ID7 [a.b@1.2 x.y="1" x.y="\\]\\""][c] Accepted',
            f"<14>1 2026-03-04T14:00:00Z web1 app - - - first\n{FORGED}",
            '<14>1 - web1 app - - [RatchetLog@32473 log="other" seq="1"] own data',
            b"no header, and not UTF-8: \xff",
            # Wherever a receiver splits it, an event would begin.
            *(f"<14>1 - web1 long - - - {'x' * pad}{FORGED * 300}" for pad in range(0, len(FORGED), 10)),
        )
    )
    daemon.stop()
    log.start("tcp", settings=forwarding_to(siem.url)).send_lines(["the end"])
    events = siem.wait_for("the end")

    assert numbers(events) == list(range(len(events)))
    assert {event["log"] for event in events} == {"logs.example.org"}
    assert (events[0]["hostname"], events[0]["msgid"]) == ("logs.example.org", "created")
    sealed = log.messages()
    full, lines, posing, bare, *long, brief = (events[entry["seq"]] for entry in sealed)
    header = [full[name] for name in ("pri", "time", "hostname", "app-name", "procid", "msgid", "msg")]
    assert header == ["38", "2026-03-04T13:00:00.250000Z", "web1", "sshd", "311", "ID7", "Accepted"]
    assert full["structured-data"].endswith(
        f' received_at="{sealed[0]["received_at"]}" transport="tcp" peer="{sealed[0]["peer"]}"]'
        '[a.b@1.2 x.y="1" x.y="\\]\\""][c]'
    )
    assert brief["structured-data"].endswith(f' seq="{brief["seq"]}" peer="{sealed[-1]["peer"]}"]')
    assert (lines["hostname"], lines["msg"]) == ("web1", f"first#012{FORGED}")
    assert lines["time"] == "2026-03-04T14:00:00Z"
    assert posing["structured-data"].endswith('][relayed@32473 log="other" seq="1"]')
    assert (bare["hostname"], bare["pri"]) == ("127.0.0.1", "13")
    assert all(('cut="true"' in each["structured-data"]) != scheme.startswith("relp") for each in long)


def test_an_odd_time_or_element_costs_an_event_neither_its_host_nor_its_message(log, rsyslog):
    siem = rsyslog("tcp")
    siem.start()
    lines = ["<14>1 2150-01-01T00:00:00Z web1 app - - - late", "<14>1 - web1 app - - [a\\] x] y", "the end"]
    log.start("tcp", settings=forwarding_to(siem.url)).send_lines(lines)
    events = siem.wait_for("the end")
    sealed = log.messages()
    assert (sealed[0]["event_time"][:4], sealed[1]["sd"]) == ("2150", {"a\\": {}})
    late, odd, _ = (events[entry["seq"]] for entry in sealed)
    assert [(each["hostname"], each["msg"]) for each in (late, odd)] == [("web1", "late"), ("web1", "x] y")]


@pytest.mark.parametrize("scheme", ["tcp", "tls", "relp", "udp"])
def test_nothing_is_missed_across_an_outage_and_kills_of_both_sides(log, rsyslog, scheme):
    siem = rsyslog(scheme)
    settings = forwarding_to(siem.url)

    def send(daemon, stage):
        daemon.send_lines(f"{stage} {number}" for number in range(100))
        log.flush()

    daemon = log.start("tcp", settings=settings)
    send(daemon, "away")
    wait_for_error(log, "Connection refused")
    siem.start()
    # rsyslog acknowledges from memory, so it is killed only once it has written all that there is.
    siem.wait_for("away 99")
    siem.wait_for("forward-error")
    siem.kill()
    send(daemon, "killed")
    daemon.kill()
    siem.start()
    send(log.start("tcp", settings=settings), "back")
    arrived = first_arrivals(numbers(siem.wait_for("back 99")))
    assert arrived == list(range(len(arrived)))
    assert "Connection refused" in log.events("forward-error")[0]["message"]


@pytest.mark.parametrize("scheme", ["tcp", "tls"])
def test_what_a_dead_receiver_had_not_read_is_sent_again_though_it_was_confirmed(log, rsyslog, scheme):
    siem = rsyslog(scheme)
    siem.start()
    settings = forwarding_to(siem.url + "&confirm_after=0s")
    daemon = log.start("tcp", settings=settings)
    siem.wait_for("started")
    siem.freeze()
    daemon.send_lines(["unread"])
    wait_until_forwarded(log)
    siem.kill()
    wait_for_error(log, "Connection refused")
    daemon.stop()
    siem.start()
    log.start(settings=settings)
    siem.wait_for("unread")


def test_a_receiver_that_cannot_prove_its_name_gets_nothing(log, rsyslog, tmp_path):
    siem = rsyslog("tls")
    siem.start()
    senders.issue(tmp_path, "other", "other")
    log.start(settings=forwarding_to(siem.url.replace("ca.crt", "other.crt")))
    wait_for_error(log, "its certificate is not accepted")
    assert siem.events() == []
    assert destination_of(log)["seals_shipped"] == 0


def test_lines_are_framed_for_a_receiver_that_cannot_count_and_may_close_when_idle(log):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE)
        url = f"tcp://127.0.0.1:{server.getsockname()[1]}?framing=lines&confirm_after=0s&transport=tcp"
        daemon = log.start("tcp", settings=forwarding_to(url))
        for _ in range(2):
            daemon.send_stream(counted('<14>1 - h a - - [x y="1\n2"] one\r\ntwo\0three'))
            with server.accept()[0] as connection, connection.makefile("rb") as stream:
                assert stream.readline().endswith(b'[x y="1#0122"] one#015#012two#000three\n')
                wait_until_forwarded(log)
                connection.shutdown(socket.SHUT_WR)
                assert stream.read() == b""
        assert destination_of(log)["error"] is None


def test_another_log_takes_many_records_by_relp_and_keeps_both_numbers(log, new_log):
    central = new_log("central")
    log.ctl("import", "-", stdin=b"".join(b"line %d\n" % number for number in range(20_000)))
    log.start(settings=forwarding_to(central.start("relp").url("relp") + "?transport=file"))
    wait_until_forwarded(log)
    pointers = central.sql("SELECT json_extract(sd, '$.\"ratchetlog@32473\".seq'), message FROM entries")
    sealed = log.sql("SELECT CAST(seq AS TEXT), message FROM entries WHERE transport = 'file'")
    assert [each for each in pointers if each[0]] == sealed
    assert len(sealed) == 20_000


def test_a_record_that_a_relp_receiver_keeps_refusing_gives_way_to_a_notice(log):
    taken = []

    def serve(server):
        while True:
            try:
                connection = server.accept()[0]
            except OSError:
                return
            with connection, connection.makefile("rb") as stream, contextlib.suppress(OSError):
                for line in stream:
                    if frame := re.match(rb"(\d+) (open|syslog) ", line):
                        reply = b"500 no" if b"poison" in line else b"200 OK"
                        taken.extend([line] if frame[2] == b"syslog" and b"poison" not in line else [])
                        connection.sendall(b"%s rsp 6 %s\n" % (frame[1], reply))

    log.ctl("import", "-", stdin=b"before\npoison\nafter\n")
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, args=(server,), daemon=True).start()
        log.start(settings=forwarding_to(f"relp://127.0.0.1:{server.getsockname()[1]}?transport=file"))
        wait_until_forwarded(log)
        server.shutdown(socket.SHUT_RDWR)
    seq = log.messages()[1]["seq"]
    assert taken[0].endswith(b" before\n")
    assert b"notice-refused" in taken[-2]
    assert b'seq="%d"' % seq in taken[-2]
    assert taken[-1].endswith(b" after\n")
    assert destination_of(log)["records_refused"] == 1


@pytest.mark.parametrize(
    ("urls", "complaint"),
    [
        (["tcp://:514"], "needs the receiver's host and port"),
        (["udp://a.example?max_size=1MiB"], "max_size"),
        (["tcp://a.example?ca=/dev/null"], "ca"),
        (["relp://a.example?rate=5"], "rate"),
        (["tcp://a.example?grep=("], "the filter of tcp://a.example:514"),
        (["tcp://a.example?framing=lines&newlines=keep"], "cannot keep newlines"),
        (["https://a.example"], "needs format=otlp, hec or json"),
        (["https://a.example?format=hec&token=hunter2"], "token_file"),
        (["tcp://a.example?app=a", "tcp://a.example?app=b"], "give each a `name`"),
        (["https://a.example:80800/x?format=otlp"], "does not end in HOST:PORT/PATH"),
        (["http://127.0.0.1:5514?format=otlp"], "this daemon's own listener"),
        (["tcp://localhost:5514"], "this daemon's own listener"),
    ],
)
def test_a_mistake_in_a_destination_is_named(urls, complaint):
    setting = f"forward.to={forwarding_to(*urls)['forward.to']}"
    done = run("ratchetlogd", "--check-config", "--listen", "tcp://*:5514", "--set", setting, exits=1)
    assert complaint in done.stderr
    assert "hunter2" not in done.stdout + done.stderr
