"""One sealer and one mirror work against a real broker on loopback, once. The topic is filled first, so each
reads as fast as it can. CPU time is the program's own, with librdkafka's threads and without the broker.
"""

import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import harness
import kafka_rig
from harness import Argument, Log, peak_memory, wait_for
from kafka_rig import Broker, Mirror
from plan import Plan
from tables import MB, figure, print_table, print_text
from usage import children_cpu_seconds, cpu_seconds

HEADING = ["work", "unit", "a second", "CPU µs each", "peak MB", "topic bytes each", "mirror bytes each"]


def time_children(work: Callable[[], object]) -> tuple[float, float]:
    """Gives the seconds that passed, and those of CPU."""
    start, cpu = time.perf_counter(), children_cpu_seconds()
    work()
    return time.perf_counter() - start, children_cpu_seconds() - cpu


class Fleet:
    def __init__(self, plan: Plan, broker: Broker, folder: Path) -> None:
        self.plan, self.broker, self.folder = plan, broker, folder
        self.rows: list[list[str]] = []

    def note(
        self, work: str, count: int, unit: str, times: tuple[float, float], memory: int = 0, topic: str = ""
    ) -> None:
        shipped = self.broker.folder.glob(f"data/{topic}-[0-9]*/*.log") if topic else ()
        stored = (self.folder / topic / "mirror").glob("*.db") if topic else ()
        sizes = [sum(file.stat().st_size for file in files) / count for files in (shipped, stored)]
        figures = [count / times[0], 1e6 * times[1] / count, memory / MB, *sizes]
        self.rows.append([work, unit, *(figure(each) if each else "" for each in figures)])

    def new_log(self, topic: str, name: str, layout: str = "packed") -> Log:
        log = Log(self.folder / topic / name).init("--name", name, *self.plan.init_options(layout))
        (self.folder / topic / "keys").mkdir(exist_ok=True)
        shutil.copy(log.public_key, self.folder / topic / "keys" / name)
        return log

    def mirror(self, topic: str) -> tuple[float, float]:
        keys, out = self.folder / topic / "keys", self.folder / topic / "mirror"
        with Mirror(self.broker.address, topic, keys, out, "--once") as mirror:
            return time_children(mirror.wait)

    def one_busy_log(self, layout: str) -> None:
        topic, count = f"from-{layout}", self.plan.workload.count
        self.broker.create_topic(topic)
        settings = self.broker.settings(input_topics="raw", input_group=topic, output_topic=topic)
        with self.new_log(topic, "sealer", layout) as log:
            start = time.perf_counter()
            daemon = log.start(settings={**settings, **self.plan.settings})
            wait_for(lambda: log.status()["kafka_input_messages_total"] >= count, "the input", pause=0.1)
            log.flush()
            wait_for(lambda: log.status()["kafka_output_waiting"] == 0, "the output", pause=0.05)
            times = time.perf_counter() - start, cpu_seconds(daemon.process.pid)
            self.note(f"sealer, {layout}", count, "message", times, peak_memory(daemon.process.pid), topic)
            daemon.stop()
        if layout != "packed":
            return
        self.note("mirror, one busy log", count, "message", self.mirror(topic), topic=topic)
        keys, out = self.folder / topic / "keys", self.folder / topic / "mirror"
        times = time_children(lambda: harness.run("ratchetlog", "fleet", out, "--keys", keys))
        self.note("`fleet` on that store", count, "message", times)

    def ship(self, log: Log, topic: str, lines: list[bytes], **more: Argument) -> None:
        with log:
            daemon = log.start("tcp", settings={**self.broker.settings(output_topic=topic), **more})
            daemon.send_lines(lines)
            log.flush()
            wait_for(lambda: log.status()["kafka_output_waiting"] == 0, "the output", pause=0.3)
            daemon.stop()

    def small_seals(self) -> None:
        lines = self.plan.workload.part(self.plan.workload.count // 200).lines()
        self.broker.create_topic("small")
        self.ship(self.new_log("small", "host"), "small", lines, **{"batch.max_records": 1})
        self.note("mirror, one message in each seal", len(lines), "seal", self.mirror("small"), topic="small")

    def many_hosts(self) -> None:
        """The first round makes the stores, and the second, which is measured, adds to each."""
        hosts, lines = self.plan.hosts, self.plan.workload.part(50).lines()
        self.broker.create_topic("many", 8)
        logs = [self.new_log("many", f"host{number}") for number in range(hosts)]
        for _ in range(2):
            with ThreadPoolExecutor(16) as pool:
                list(pool.map(lambda log: self.ship(log, "many", lines), logs))
            times = self.mirror("many")
        self.note(f"mirror, a few seals for each of {hosts} hosts", hosts, "store", times)


def run(plan: Plan) -> None:
    if not kafka_rig.is_installed():
        print_text("This is SKIPPED, because Kafka is missing; `./dev install peers` gets it.")
        return
    with plan.scratch() as folder:
        broker = Broker(folder / "broker")
        fleet = Fleet(plan, broker, folder)
        try:
            broker.start()
            broker.create_topic("raw", 4)
            harness.run("kcat", "-b", broker.address, "-P", "-t", "raw", stdin=plan.workload.text)
            for layout in plan.layouts():
                fleet.one_busy_log(layout)
            fleet.small_seals()
            fleet.many_hosts()
        finally:
            broker.kill()
    print_table(HEADING, fleet.rows)
