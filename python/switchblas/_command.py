"""The `switchblas` that pip installs. It becomes the native command, which lies in this package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

COMMAND = Path(__file__).parent / "bin" / "switchblas"


def main() -> NoReturn:
    # Python ignores these signals, and the program of `switchblas run` would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(COMMAND, ["switchblas", *sys.argv[1:]])
