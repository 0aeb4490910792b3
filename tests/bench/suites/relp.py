"""rsyslog forwards the lines over RELP, with a window of 4096. The clock runs from the first byte given to it
until the receiver has the last line. ratchetlogd seals and syncs before each acknowledgement, while rsyslog
acknowledges from memory. Ratios are to rsyslog's intake.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator

from intake import Entrant, compare, our_entrants, over_tcp
from plan import Plan
from receivers.receiver import LOOPBACK, Receiver
from receivers.rsyslog import Rsyslog
from workload import Workload

# At the default window, rsyslog stalls for 200 ms at a time on loopback.
FORWARD = """
module(load="omrelp")
action(type="omrelp" target="{address}" port="{port}" windowSize="4096")
"""


def run(plan: Plan) -> None:
    @contextlib.contextmanager
    def through_relay(receiver: Receiver, workload: Workload) -> Iterator[Callable[[], None]]:
        action = FORWARD.format(address=LOOPBACK, port=receiver.port)
        with (
            plan.scratch() as folder,
            Rsyslog(folder, action=action) as relay,
            over_tcp(relay, workload) as send,
        ):
            yield send

    workload = plan.workload.part(plan.workload.count // 2)
    theirs = Entrant(Rsyslog.NAME, functools.partial(Rsyslog, transport="relp"), workload)
    compare(plan, [theirs, *our_entrants(plan, "relp", workload).values()], through_relay, Rsyslog.NAME)
