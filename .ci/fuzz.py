"""Runs every fuzz_NAME target of a build, starting from seeds/NAME beside its source."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The same inputs in every run. Comparisons would feed addresses, which differ, into the next input.
REPEATABLE = ["-seed=1", "-use_cmp=0", "-reload=0"]


def survives(program: Path, source_folder: Path, seconds: int, *, repeatable: bool) -> bool:
    corpus = program.with_suffix(".repeated" if repeatable else ".corpus")
    if repeatable and corpus.exists():
        shutil.rmtree(corpus)
    corpus.mkdir(exist_ok=True)
    seeds = source_folder / "seeds" / program.name.removeprefix("fuzz_")
    command = [str(program), f"-max_total_time={seconds}", "-timeout=60", f"-artifact_prefix={program}-"]
    command += REPEATABLE if repeatable else []
    command += [str(folder) for folder in (corpus, seeds) if folder.is_dir()]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode == 0:
        print(f"{program.name}: {''.join(re.findall('Done (.*)', done.stderr))}", flush=True)
    else:
        print(f"{program.name} FAILED:\n{done.stderr[-8000:]}", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("seconds", nargs="?", type=int, default=5)
    parser.add_argument("name", nargs="?", default="", help="only targets whose name contains this")
    parser.add_argument("--repeatable", action="store_true", help="try the same inputs in every run")
    arguments = parser.parse_args()

    targets = json.loads((arguments.build / "meson-info/intro-targets.json").read_text())
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = {
            target["name"]: pool.submit(
                survives,
                Path(target["filename"][0]),
                Path(target["defined_in"]).parent,
                arguments.seconds,
                repeatable=arguments.repeatable,
            )
            for target in targets
            if target["type"] == "executable"
            and target["name"].startswith("fuzz_")
            and arguments.name in target["name"]
        }
    if not runs:
        parser.error(f"no fuzz target's name contains '{arguments.name}'")
    results = {name: run.result() for name, run in runs.items()}
    (arguments.build / "fuzz.json").write_text(json.dumps(results))
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
