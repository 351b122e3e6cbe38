#!/usr/bin/env python3
"""Holds the time that `switchblas try` says a program saves to the time that it does save.

Each program runs under `try`, in turns with a bare process. The gap is a share of the time of the
program's steps on cuBLAS, without start-up. The exit status is 1 if one is over 5%.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from programs import PROGRAMS
from side import ProgramError, Side

ROOT = Path(__file__).resolve().parents[2]
LIMIT_SECONDS = 120
TURN_SECONDS = 0.4  # long enough to reach the power limit, as a program does
ROUNDS = 7
WIDEST_GAP = 0.05
# `try` cannot count a graph's replays, and says that a program which waits for its CPU gains less.
GPU_BOUND = [
    name for name, program in PROGRAMS.items() if not program.in_graph and name != "llama_decode"
]


def race(name: str, bare: Side, tried: Side) -> tuple[float, float, int]:
    """Seconds for a step on each side, and how many steps `tried` has taken."""

    def turn(side: Side, steps: int) -> float:
        return float(side.ask("seconds_per_step", steps, seconds=LIMIT_SECONDS))

    steps = {}
    for side in (bare, tried):
        side.ask("build", name, seconds=LIMIT_SECONDS)
        turn(side, 1)
        steps[side] = max(2, round(TURN_SECONDS / turn(side, 1)))
    times = [(turn(bare, steps[bare]), turn(tried, steps[tried])) for _ in range(ROUNDS)]
    # A turn of several steps starts with one more, which is not timed.
    taken = 2 + ROUNDS * (steps[tried] + 1)
    return median(pair[0] for pair in times), median(pair[1] for pair in times), taken


def check(options: argparse.Namespace, folder: Path) -> bool:
    deadline = time.monotonic() + LIMIT_SECONDS * len(options.programs)
    bare = Side("without switchblas", [], ["cuda", "full"], deadline)
    # All start at once, since importing a framework takes longer than the steps.
    sides = {}
    for name in options.programs:
        launcher = [str(options.switchblas), "try", f"--budget={options.budget}"]
        launcher += [f"--json-file={folder / name}.json", f"--table={folder / name}.table", "--"]
        sides[name] = Side(f"{name} under try", launcher, ["cuda", "full"], deadline)
    for side in (bare, *sides.values()):
        side.send("import_models")
    for side in (bare, *sides.values()):
        side.receive(LIMIT_SECONDS)
    print("| Program | cuBLAS ms | Saved ms | Estimated ms | Gap |\n|---|--:|--:|--:|--:|")
    gaps: list[float] = []
    for name, tried in sides.items():
        before, after, steps = race(name, bare, tried)
        tried.hang_up()
        tried.wait(LIMIT_SECONDS)
        gemm = json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))["gemm"]
        estimate = ((gemm["cublas_seconds"] or 0) - (gemm["seconds"] or 0)) / steps
        gaps.append((estimate - (before - after)) / before)
        cells = [f"{1000 * seconds:.2f}" for seconds in (before, before - after, estimate)]
        print(f"| {name} | {' | '.join(cells)} | {gaps[-1]:+.1%} |", flush=True)
    bare.hang_up()
    bare.wait()
    return max(map(abs, gaps)) <= WIDEST_GAP


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("programs", nargs="*", metavar="PROGRAM", default=GPU_BOUND, help="default: all GPU-bound")
    add("--budget", type=float, default=20, help="seconds for each `try`; default: 20")
    add("--switchblas", type=Path, default=ROOT / "build/bin/switchblas", help="the command")
    options = parser.parse_args()
    if unknown := [name for name in options.programs if name not in GPU_BOUND]:
        parser.error(f"'{unknown[0]}' is not one of: {', '.join(GPU_BOUND)}")
    try:
        with tempfile.TemporaryDirectory() as folder:
            return int(not check(options, Path(folder)))
    except (ProgramError, OSError) as error:
        print(f"check_estimate.py: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
