#!/usr/bin/env python3
"""Runs unchanged programs with and without switchblas, and compares their times and results.

Three processes hold the same program, and take turns on the GPU so that drift meets all alike.
One has switchblas. The other two do not, so the ratio of their times is the noise. With --control,
the third has another build, and the column for noise gives that build's speed-up.
"""

import argparse
import math
import os
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

from programs import PROGRAMS
from report import Row, as_json, as_markdown, table_head, table_line
from side import ProgramError, Side

ROOT = Path(__file__).resolve().parents[2]
TURN_SECONDS = 0.03
# Over these rounds, each side takes every place, and follows each other side, equally often.
TURN_ORDERS = ((0, 1, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0), (1, 0, 2), (0, 2, 1))
STEP_LIMIT_SECONDS = 10
START_LIMIT_SECONDS = 120  # for requests that may import a framework or load its kernels

Samples = dict[str, list[float]]


def difference_of(ours: Samples, theirs: Samples) -> float:
    """The largest root-mean-square difference of a result, over that result's own."""
    differences = []
    for name, expected in theirs.items():
        size, distance = math.hypot(*expected), math.dist(ours[name], expected)
        if size == 0 or not math.isfinite(size + distance):
            raise ProgramError(f"'{name}' is not finite, or is all zeros")
        differences.append(distance / size)
    return max(differences)


class Comparison:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._is_smoke_test = options.tiny or options.device == "cpu"
        launcher = [str(options.switchblas), "run"]
        for flag in ("table", "record"):
            if path := getattr(options, flag):
                launcher.append(f"--{flag}={path}")
        worker_options = [options.device, "tiny" if options.tiny else "full"]
        self._deadline = time.monotonic() + options.timeout
        self._cublas = Side("without switchblas", [], worker_options, self._deadline)
        self._ours = Side("with switchblas", [*launcher, "--"], worker_options, self._deadline)
        other = [str(options.control), "run", "--"] if options.control else []
        self._control = Side("control", other, worker_options, self._deadline)
        self._sides = (self._cublas, self._ours, self._control)

    def setup(self) -> dict[str, Any]:
        theirs, ours, _ = self._ask_all("describe")
        if theirs.pop("preloaded") or not ours["preloaded"]:
            raise ProgramError("only one side may have switchblas; is it in LD_PRELOAD already?")
        settings = {k: v for k, v in os.environ.items() if k.startswith("SWITCHBLAS_")}
        return {**theirs, "smoke_test": self._is_smoke_test, "settings": settings, "argv": sys.argv}

    def run(self, name: str) -> Row:
        row = Row(name)
        start = time.monotonic()
        if start >= self._deadline:
            row.failure = "not run, because --timeout had passed"
            return row
        try:
            self._measure(row)
        except ProgramError as error:
            row.failure = str(error)
            for side in self._sides:
                side.recover(STEP_LIMIT_SECONDS)
        row.wall_seconds = round(time.monotonic() - start, 2)
        return row

    def close(self) -> None:
        for side in self._sides:
            side.hang_up()
        for side in self._sides:
            side.wait()

    def _ask_all(self, request: str, *arguments: Any) -> list[Any]:
        for side in self._sides:
            side.send(request, *arguments)
        return [side.receive(START_LIMIT_SECONDS) for side in self._sides]

    def _measure(self, row: Row) -> None:
        program = PROGRAMS[row.program]
        self._ask_all("build", row.program)
        # The first step loads kernels, and the second shows what every later one does.
        self._cublas.send("results")
        self._control.send("results")
        self._ours.ask("results", seconds=2 * STEP_LIMIT_SECONDS)
        expected, _ = self._cublas.receive(START_LIMIT_SECONDS)
        of_control, _ = self._control.receive(START_LIMIT_SECONDS)
        results, row.calls = self._ours.ask("results", seconds=STEP_LIMIT_SECONDS)

        def check(samples: Samples, label: str) -> None:
            difference = difference_of(samples, expected)
            row.difference = max(difference, row.difference or 0)
            if difference > program.tolerance:
                raise ProgramError(f"{label} differ by {difference:.1e} > {program.tolerance:.0e}")

        check(results, "results")
        if self._options.control:
            check(of_control, "the other build's results")
        if self._options.device == "cuda" and not any(row.calls.values()):
            raise ProgramError("the library saw no call")
        self._race(row)
        if program.needs_no_fallback:
            row.passes_without_fallback = False
            results, _ = self._ours.ask("results_without_fallback", seconds=STEP_LIMIT_SECONDS)
            check(results, "results without fallback")
            row.passes_without_fallback = True

    def _race(self, row: Row) -> None:
        def turn(side: Side, steps: int) -> float:
            return float(side.ask("seconds_per_step", steps, seconds=STEP_LIMIT_SECONDS))

        steps = max(1, round(TURN_SECONDS / turn(self._cublas, 1)))
        turn(self._control, 1)  # so that every side has run twice
        times: dict[Side, list[float]] = {side: [] for side in self._sides}
        for order in islice(cycle(TURN_ORDERS), self._options.rounds):
            for side in (self._sides[index] for index in order):
                times[side].append(round(1000 * turn(side, steps), 4))
        if not self._is_smoke_test:
            row.cublas_ms, row.switchblas_ms, row.control_ms = times.values()
            row.speedup = median(row.cublas_ms) / median(row.switchblas_ms)
            row.noise = median(row.cublas_ms) / median(row.control_ms)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("programs", nargs="*", metavar="PROGRAM", help=f"of {', '.join(PROGRAMS)}; default: all")
    add("--json", type=Path, metavar="FILE", help="write the results, with every round, here")
    add("--markdown", type=Path, metavar="FILE", help="write the table here too")
    add("--record", type=Path, metavar="FILE", help="append the shapes, for `switchblas tune`")
    add("--table", type=Path, metavar="FILE", help="a table from `switchblas tune`")
    add("--rounds", type=int, default=7, help="turns that each side takes; default: 7")
    add("--timeout", type=float, default=300, help="seconds for the whole run; default: 300")
    add("--switchblas", type=Path, default=ROOT / "build/bin/switchblas", help="the command")
    add("--control", type=Path, metavar="COMMAND", help="of another build, for the third process")
    add("--device", choices=("cuda", "cpu"), default="cuda", help="cpu is for smoke tests")
    add("--tiny", action="store_true", help="a smoke test on tiny sizes, which reports no times")
    options = parser.parse_args()
    if unknown := [name for name in options.programs if name not in PROGRAMS]:
        parser.error(f"no program is called '{unknown[0]}'; there are: {', '.join(PROGRAMS)}")
    if options.rounds < 1 or not options.timeout > 0:
        parser.error("--rounds and --timeout must be positive")
    for command in (options.switchblas, options.control):
        if command and not command.is_file():
            parser.error(f"{command} is missing; build it with tools/quickstart")
    outputs = [path for path in (options.json, options.markdown, options.record) if path]
    for path in outputs:
        if path.is_dir() or not path.parent.is_dir():
            parser.error(f"cannot write {path}: it must be a file in a folder that exists")
    files = [path.resolve() for path in (*outputs, options.table) if path]
    if len(set(files)) < len(files):
        parser.error("two options name the same file")
    return options


def main() -> int:
    options = parse_options()
    comparison = Comparison(options)
    rows: list[Row] = []
    try:
        setup = comparison.setup()
        print(table_head(setup), flush=True)
        for name in options.programs or PROGRAMS:
            rows.append(row := comparison.run(name))
            print(table_line(row), flush=True)
            if row.failure:
                print(f"{name} failed: {row.failure}", file=sys.stderr, flush=True)
            # After every program, so that a run that is cut short keeps what it has.
            for path, render in ((options.json, as_json), (options.markdown, as_markdown)):
                if path:
                    path.write_text(render(setup, rows), encoding="utf-8")
    except (ProgramError, OSError) as error:
        print(f"compare.py: {error}", file=sys.stderr)
        return 1
    finally:
        comparison.close()
    return int(any(row.failure for row in rows))


if __name__ == "__main__":
    sys.exit(main())
