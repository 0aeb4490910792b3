"""What is searched: the bounds, the situations that must come up, and what each mechanism is needed for."""

from typing import NamedTuple


class Bounds(NamedTuple):
    """The most of each thing in one history. Every order of them is tried."""

    seals: int  # By the daemon, with the one that `init` leaves.
    faults: int = 0  # Kills, power cuts and failed commits.
    stops: int = 0
    downgrades: int = 0  # Runs of release 1.0.0.
    fresh_keys: int = 0
    prunes: int = 0
    checkpoints: int = 0
    ticks: int = 0
    forgeries: int = 0  # Seals that the thief signs; 0 for no theft.
    fakes_prunes: bool = False  # The thief also drops batches, skips seal numbers and announces a prune.
    ignores_findings: bool = False  # The thief goes on after a finding that he cannot undo.


# With every mechanism on, no history within these may break a promise.
SEARCHES = {
    "faults": Bounds(seals=9, faults=2, stops=1, downgrades=1, fresh_keys=1),
    "theft": Bounds(seals=8, faults=1, stops=1, forgeries=2),
    "two faults": Bounds(seals=7, faults=2, stops=1, forgeries=1),
    "deadlines": Bounds(seals=6, faults=1, ticks=1, forgeries=1),
    "releases": Bounds(seals=8, stops=2, downgrades=1, forgeries=2),
    "fresh key": Bounds(seals=8, faults=1, fresh_keys=1, forgeries=2),
    "pruning": Bounds(seals=7, faults=1, stops=1, downgrades=1, prunes=1, ticks=2),
    "false prunes": Bounds(seals=4, checkpoints=1, ticks=2, forgeries=2, fakes_prunes=True),
    "checkpoints": Bounds(seals=7, checkpoints=1, forgeries=3),
    "trust": Bounds(seals=5, stops=1, ticks=2, forgeries=2, ignores_findings=True),
}

# Each must come up in one of those searches, or a promise might hold only because nothing tests it.
SITUATIONS = [
    "STEP_FILE_BEHIND",
    "FAILED_COMMIT_COMES_BACK",
    "HONEST_PRUNE",
    "HANDED_BACK_BY_OLD_RELEASE",
    "FRESH_KEY_TAKES_MESSAGES",
    "TWO_EMPTY_PERIODS",
    "CUT_WITHOUT_FINDING",
    "CUT_IS_OVERDUE",
    "THIEF_GOES_ON_WITHOUT_CUTTING",
    "THIEF_PRUNES_OPEN_PERIOD",
    "UNCOMMITTED_SEAL_REPLAYED",
    "FORGERY_BESIDE_TRUSTED_MESSAGES",
    "FORGERY_TRUSTED_AFTER_OUTAGE",
]

# For each promise, the mechanisms without which it breaks, and the search that must show that.
NEEDS = {
    "HONEST_LOG_PASSES": {
        "SAVE_SECRET_BEFORE_COMMIT": "faults",
        "COMMIT_BEFORE_KEY_UPDATE": "faults",
        "COMMIT_BEFORE_RATCHET": "faults",
        "SYNC_NEW_SEED": "faults",
        "RATCHET_AT_START": "faults",
        "SETTLE_AT_START": "faults",
        "KEEP_SECRET_FOR_RETRY": "faults",
        "SETTLE_BEFORE_ERASING_SECRET": "faults",
        "STOP_NAMES_NO_KEY": "faults",
        "EXEMPT_EMPTY_PERIOD": "faults",
        "EXEMPT_FRESH_KEY": "faults",
        "EXEMPT_AFTER_PRUNE": "pruning",
    },
    "BATCH_STAYS": {
        "ERASE_STEP_KEY": "theft",
        "SYNC_STEP_FILE": "theft",
        "CLOSE_AT_START": "theft",
        "CLOSE_TWICE_AFTER_CRASH": "theft",
        "DERIVE_KEY_FROM_TAIL": "theft",
        "REQUIRE_STEP_EXTENSION": "theft",
        "CHECK_STEP_SIGNATURE": "theft",
        "KEEP_KEY_IN_FORCE": "theft",
        "REPORT_DISCONTINUITY": "theft",
        "CHECK_FRESH_KEY_FOLLOWS": "fresh key",
        "DATE_BY_LATEST_SEAL": "false prunes",
    },
    "CUT_FALLS_OVERDUE": {
        "CHECK_TAIL_SIGNATURE": "trust",
        "ERASE_UNUSED_SECRET": "deadlines",
    },
    "CLOSED_PERIODS_STAY": {
        "ERASE_PERIOD_KEY": "theft",
        "ERASE_PERIOD_SECRET": "theft",
        "ERASE_COPIED_SECRET": "theft",
        "RANDOMISE_TAIL_SIGNATURE": "theft",
        "CHECK_TAIL": "theft",
        "CHECK_PERIODS": "theft",
    },
    "CHECKPOINT_EXPOSES": {
        "CHECK_ROLLBACK": "checkpoints",
        "CHECK_FORK": "checkpoints",
        "DATE_BY_CHECKPOINT": "false prunes",
    },
    "PRUNE_KEEPS_RETENTION": {
        "CHECK_RETENTION": "false prunes",
        "CHECK_ABSENT_SEALS": "false prunes",
    },
    "FORGERY_IS_NOT_TRUSTED": {
        "TRUST_BY_DEADLINE": "trust",
        "TRUST_IN_ORDER": "trust",
    },
}
