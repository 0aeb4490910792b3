"""Lines go over one loopback TCP connection. The clock runs from the first byte sent until the last line is
written, which for ratchetlogd means sealed and synced. Ratios are to R, the rate at which rsyslog writes a
plain file without syncing it. The slower peers get fewer lines.
"""

from collections.abc import Iterator
from statistics import median

from intake import MOST_MEMORY_MB, Entrant, compare, our_entrants, over_tcp
from plan import Plan
from receivers.rsyslog import Rsyslog
from receivers.syslog_ng import SecureLogging, ToSqlite
from tables import Target, print_targets

LEAST_INTAKE = {"rows": 1.2, "packed": 3}
AIM_OF_INTAKE = {"rows": 1.5, "packed": 4}
LEAST_CHECKING = {"rows": 4, "packed": 8}
MOST_BYTES = {"rows": 250, "packed": 40}


def targets(layout: str, ours: Entrant, r: float | None) -> Iterator[Target]:
    if r:
        intake = ours.intake.rate() / r
        yield Target(f"{ours.name}: intake, in R", intake, "at least", LEAST_INTAKE[layout])
        yield Target(f"{ours.name}: intake, in R (the aim)", intake, "at least", AIM_OF_INTAKE[layout])
        checking = ours.checks["verify"].rate() / r
        yield Target(f"{ours.name}: `verify`, in R", checking, "at least", LEAST_CHECKING[layout])
    yield Target(f"{ours.name}: bytes a record", median(ours.bytes_each), "at most", MOST_BYTES[layout])
    yield ours.memory_target()
    peak = max(costs.peak_mb() for costs in ours.checks.values())
    yield Target(f"{ours.name}: verifier's peak MB", peak, "under", MOST_MEMORY_MB)


def run(plan: Plan) -> None:
    workload = plan.workload
    quarter = workload.count // 4
    whole_batches = quarter - quarter % ToSqlite.BATCH  # Or the last would wait for its timeout.
    ours = our_entrants(plan, "tcp", workload)
    entrants = [
        Entrant(Rsyslog.NAME, Rsyslog, workload),
        *ours.values(),
        Entrant(ToSqlite.NAME, ToSqlite, workload.part(whole_batches or quarter)),
        Entrant(SecureLogging.NAME, SecureLogging, workload.part(workload.count // 50)),
    ]
    r = compare(plan, entrants, over_tcp, Rsyslog.NAME)
    print_targets([target for layout, entrant in ours.items() for target in targets(layout, entrant, r)])
