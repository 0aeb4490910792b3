"""A second verifier, which tests whether docs/format.md and docs/libsign/library.md are enough to write one.

It shares no code with the programs. Change it to follow those pages, never to follow the C++.
It holds a whole store in memory and stops at the first fault.
"""

from .encoding import Invalid, Unsupported
from .keys import Key, read_key
from .log import Verdict, verify
from .proofs import check_checkpoint, check_proof
from .records import Record

__all__ = [
    "Invalid",
    "Key",
    "Record",
    "Unsupported",
    "Verdict",
    "check_checkpoint",
    "check_proof",
    "read_key",
    "verify",
]
