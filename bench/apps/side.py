"""The driver's end of a worker.py process. Every wait has a limit."""

import contextlib
import multiprocessing
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

WORKER = Path(__file__).with_name("worker.py")
EXIT_SECONDS = 5


class ProgramError(Exception):
    """A program raised an exception, crashed, hung or gave another result."""


class Side:
    def __init__(self, name: str, launcher: list[str], options: list[str], deadline: float) -> None:
        """`launcher` goes before Python on the command line; `deadline` is a monotonic time."""
        self._name = name
        self._launcher = launcher
        self._options = options
        self._deadline = deadline
        self._start()

    def send(self, request: str, *arguments: Any) -> None:
        self._pending = request
        with contextlib.suppress(OSError):  # receive() reports a process that has gone
            self._pipe.send((request, arguments))

    def receive(self, seconds: float) -> Any:
        seconds = max(0, min(seconds, self._deadline - time.monotonic()))
        try:
            if not self._pipe.poll(seconds):
                self._process.kill()
                self._process.wait()
                raise ProgramError(f"{self._name}: '{self._pending}' timed out in {seconds:.0f} s")
            answer, error = self._pipe.recv()
        except (EOFError, OSError):
            status = self._process.wait()
            raise ProgramError(f"{self._name}: the process ended with status {status}") from None
        self._pending = ""
        if error is not None:
            raise ProgramError(f"{self._name}: {error}")
        return answer

    def ask(self, request: str, *arguments: Any, seconds: float) -> Any:
        self.send(request, *arguments)
        return self.receive(seconds)

    def recover(self, seconds: float) -> None:
        """After a failure on any side: keeps the process if it is sound, or starts another."""
        with contextlib.suppress(ProgramError):
            if self._pending and self._process.poll() is None:
                self.receive(seconds)
        try:
            if self._process.poll() is None:
                self.ask("check_health", seconds=seconds)
                return
        except ProgramError:
            self._process.kill()
        self.hang_up()
        self.wait()
        if time.monotonic() < self._deadline:
            self._start()

    def hang_up(self) -> None:
        self._pipe.close()

    def wait(self, seconds: float = EXIT_SECONDS) -> None:
        """A process that ends by itself prints the library's summary."""
        try:
            self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _start(self) -> None:
        self._pending = ""
        self._pipe, far_end = multiprocessing.Pipe()
        with far_end:
            worker = [sys.executable, str(WORKER), str(far_end.fileno()), *self._options]
            self._process = subprocess.Popen(
                self._launcher + worker, pass_fds=[far_end.fileno()], stdout=sys.stderr
            )
