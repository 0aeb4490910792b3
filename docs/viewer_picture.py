"""Makes viewer.png: the viewer on the incident of report_picture.py. Run it after `./dev test`."""

import contextlib
import sys
import tempfile
from pathlib import Path

from report_picture import DOCS, make_incident

from browser import Browser, find_chromium  # isort: skip
from viewers import ViewerPage, serving  # isort: skip


def main() -> None:
    chromium = find_chromium() or sys.exit("chromium is missing; ./dev test gets it")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        log, break_in = make_incident(Path("evidence"))
        with (
            serving(log.store, "--key", log.public_key, "--compromised-at", break_in) as server,
            Browser(chromium, Path(scratch, "profile")) as browser,
        ):
            [edited] = log.messages("--word", "Rejected", exits=1)
            ViewerPage(browser, server).open(1560, 880, q="--exclude-app nginx", open=f"0:{edited['seq']}")
            (DOCS / "viewer.png").write_bytes(browser.screenshot())


if __name__ == "__main__":
    main()
