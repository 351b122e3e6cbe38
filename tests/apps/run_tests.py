#!/usr/bin/env python3
"""Runs the *_test.py files beside it side by side, without fallback.

Each is started by `switchblas run`, except `enable`, which loads the library itself.
The exit status is 1 if one fails, and 77 if all were skipped for want of a GPU or a framework.
"""

import argparse
import ctypes
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SKIPPED = 77
FRAMEWORKS = {
    "pytorch": "torch",
    "compile": "torch",
    "enable": "torch",
    "training": "torch",
    "invariance": "torch",
    "habits": "torch",
    "fp32": "torch",
    "fp64": "torch",
    "cupy": "cupy",
    "jax": "jax",
}


def has_gpu() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def run_group(group: str, options: argparse.Namespace) -> str:
    """Prints the group's verdict, with its output if it fails, and returns the verdict."""
    missing = None if find_spec(FRAMEWORKS[group]) else FRAMEWORKS[group]
    if options.device == "cuda" and not has_gpu():
        missing = "a GPU"
    if missing:
        print(f"{group}: skipped, as it needs {missing}", flush=True)
        return "skipped"
    environment = os.environ | {
        "APPS_TEST_DEVICE": options.device,
        "SWITCHBLAS_FALLBACK": "never",
        "OMP_NUM_THREADS": "2",
        "PYTHONPATH": f"{ROOT}/bench/apps:{os.environ.get('PYTHONPATH', '')}".rstrip(":"),
    }
    test = [sys.executable, "-X", "faulthandler", f"{ROOT}/tests/apps/{group}_test.py", "--verbose"]
    start = time.monotonic()
    # A file, because a pipe would be held open by the workers of a test that hangs.
    with (
        tempfile.TemporaryFile("w+", errors="replace") as output,
        tempfile.TemporaryDirectory() as packages,
    ):
        if group == "enable":
            build = options.switchblas.resolve().parents[1]
            subprocess.run([ROOT / "tests/packages/stage-package", build, packages], check=True)
            environment["PYTHONPATH"] = f"{packages}:{environment['PYTHONPATH']}"
        else:
            test = [options.switchblas, "run", "--", *test]
        try:
            status = subprocess.run(
                test,
                env=environment,
                stdout=output,
                stderr=subprocess.STDOUT,
                timeout=options.timeout,
                check=False,
            ).returncode
            verdict = "passed" if status == 0 else f"failed with status {status}"
        except subprocess.TimeoutExpired:
            verdict = "timed out"
        output.seek(0)
        details = "\n" + output.read() if options.verbose or verdict != "passed" else ""
    note = ", as a smoke test on the CPU" if options.device == "cpu" else ""
    print(f"{group}: {verdict} in {time.monotonic() - start:.0f} s{note}{details}", flush=True)
    return verdict


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(FRAMEWORKS)}; default: all")
    add("--timeout", type=float, default=300, help="seconds for each group; default: 300")
    add("--switchblas", type=Path, default=ROOT / "build/bin/switchblas", help="the command")
    add("--device", choices=("cuda", "cpu"), default="cuda", help="cpu tries only the tests' code")
    add("--verbose", action="store_true", help="show the output of groups that pass too")
    options = parser.parse_args()
    if unknown := [name for name in options.groups if name not in FRAMEWORKS]:
        parser.error(f"no group is called '{unknown[0]}'; there are: {', '.join(FRAMEWORKS)}")
    if not options.switchblas.is_file():
        parser.error(f"{options.switchblas} is missing; build it with tools/quickstart")
    with ThreadPoolExecutor(len(FRAMEWORKS)) as pool:
        verdicts = set(pool.map(lambda g: run_group(g, options), options.groups or FRAMEWORKS))
    if verdicts == {"skipped"}:
        return SKIPPED
    return 0 if verdicts <= {"passed", "skipped"} else 1


if __name__ == "__main__":
    sys.exit(main())
