"""Seconds from opening the viewer in Chromium until each part of its page is there, with a warm cache.
The log is that of the `search` suite, in the `packed` layout.
"""

import collections
import contextlib
import json
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from browser import Browser, find_chromium
from harness import Argument, wait_for
from plan import Plan, progress
from suites.search import COMMON, RARE, IndexedLog, text_file
from tables import Target, middle, print_table, print_targets, print_text
from viewers import serving

SEARCHES = {"everything": "", "a rare word": RARE, "a common word": COMMON}
PARTS = {
    "first entries": "#rows li",
    "first bars": "#plot rect:not(.band)",
    "verdict": "#banner:not([data-verdict=checking])",
    "all of it": "body[aria-busy=false]:not(.stale)",
}
# The page's clock starts when the browser is given the address. What is there already counts as of now.
WATCH = f"""{{
  window.seen = {{}};
  const look = () => {{
    for (const [part, selector] of Object.entries({json.dumps(PARTS)}))
      if (document.querySelector(selector)) seen[part] ??= performance.now() / 1000;
  }};
  new MutationObserver(look).observe(document, {{subtree: true, childList: true, attributes: true}});
  look();
}}"""


def time_page(browser: Browser, address: str) -> dict[str, float]:
    browser.open("about:blank")
    browser.open(address)
    browser.value(WATCH)
    wait_for(lambda: len(browser.value("seen")) == len(PARTS), "the whole page", pause=0.2)
    return dict(browser.value("seen"))


def run_in(plan: Plan, folder: Path, browser: Browser) -> None:
    progress("writing and indexing the log")
    log = IndexedLog(plan, folder, "packed", text_file(folder, plan.search_lines))
    log.run("index")
    indexes: dict[str, list[Argument]] = {"indexed": ["--index", log.index], "no index": []}
    rows, targets = [], []
    for kind, index in indexes.items():
        if not plan.wants(kind):
            continue
        with serving(*log.stores, *index) as server:
            for title, typed in SEARCHES.items():
                progress(name := f"{kind}: {title}")
                times = collections.defaultdict(list)
                for _ in range(plan.slow_runs):
                    for part, seconds in time_page(
                        browser, f"{server.address}#{urlencode({'q': typed})}"
                    ).items():
                        times[part].append(seconds)
                rows.append([name, *(middle(times[part]) for part in PARTS)])
                if index:
                    targets.append(
                        Target(f"{name}, first entries", median(times["first entries"]), "under", 1)
                    )
    print_table([f"viewer on {log.lines:,} lines, s", *PARTS], rows)
    print_targets(targets)


def run(plan: Plan) -> None:
    chromium = find_chromium()
    if not chromium:
        print_text("The viewer is skipped: no `chromium` is on the PATH.")
        return
    with (
        contextlib.nullcontext(plan.keep) if plan.keep else plan.scratch() as folder,
        plan.scratch() as profile,
        Browser(chromium, profile) as browser,
    ):
        run_in(plan, folder.resolve() / str(plan.search_lines), browser)
