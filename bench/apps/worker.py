"""One side of the comparison: a process that builds and runs programs when compare.py says so."""

import contextlib
import gc
import os
import sys
import time
import traceback
from importlib import metadata
from multiprocessing.connection import Connection
from typing import Any

import torch

import library
from graph import Graph
from programs import PROGRAMS, Step

SAMPLES = 1 << 14


def sample(result: Any) -> list[float]:
    """The same elements of a tensor in every process."""
    tensor = result.detach() if torch.is_tensor(result) else torch.from_dlpack(result)
    flat = tensor.reshape(-1)
    places = torch.randint(len(flat), (SAMPLES,), generator=torch.Generator().manual_seed(0))
    return list(flat[places.to(flat.device)].cpu().double().tolist())


class Requests:
    """Each public method answers the request of that name."""

    def __init__(self, device: str, tiny: bool) -> None:
        self._device = device
        self._tiny = tiny
        self._step: Step = dict

    def describe(self) -> dict[str, Any]:
        on_gpu = self._device == "cuda"
        return {
            "device": torch.cuda.get_device_name() if on_gpu else "CPU",
            "torch": str(torch.__version__),
            "transformers": metadata.version("transformers"),
            "preloaded": library.is_loaded(),
        }

    def import_models(self) -> None:
        """Ahead of build(), so that processes can wait for it side by side."""
        from transformers import BertModel, GPT2LMHeadModel, LlamaModel  # noqa: F401

    def build(self, name: str) -> None:
        self._step = dict
        gc.collect()
        torch.cuda.empty_cache()
        torch.manual_seed(0)
        program = PROGRAMS[name]
        step = program.build(self._device, self._tiny)
        self._step = Graph(step) if program.in_graph and self._device == "cuda" else step

    def results(self) -> tuple[dict[str, list[float]], dict[str, int]]:
        """Samples of one step's results, and its calls by their fate."""
        torch.manual_seed(1)  # for dropout
        with library.counting_calls() as calls:
            if isinstance(self._step, Graph):
                self._step.capture()  # a replay makes no calls, and would not see a new setting
            results = self._step()
        self._synchronize()
        return {name: sample(result) for name, result in results.items()}, calls

    def results_without_fallback(self) -> tuple[dict[str, list[float]], dict[str, int]]:
        with library.own_kernels_only():
            return self.results()

    def seconds_per_step(self, steps: int) -> float:
        # The GPU's change from another process is not timed. Short steps feel it for longer.
        torch.zeros(1, device=self._device)
        if steps > 1:
            self._step()
        self._synchronize()
        start = time.perf_counter()
        for _ in range(steps):
            self._step()
        self._synchronize()
        return (time.perf_counter() - start) / steps

    def check_health(self) -> None:
        """Fails after a fault on the GPU or a broken capture, which a process cannot undo."""
        if isinstance(self._step, Graph) and self._step.is_capturing:
            raise RuntimeError("a capture did not end")
        self._synchronize()

    def _synchronize(self) -> None:
        if self._device == "cuda":
            torch.cuda.synchronize()


def serve(driver: Connection, requests: Requests) -> None:
    while True:
        name, arguments = driver.recv()
        try:
            reply: tuple[Any, str | None] = getattr(requests, name)(*arguments), None
        except Exception:  # noqa: BLE001 - the driver reports it, and goes on to the next program
            reply = None, traceback.format_exc()
        driver.send(reply)


if __name__ == "__main__":
    os.environ.setdefault("HF_HUB_OFFLINE", "1")
    with contextlib.suppress(EOFError, ConnectionError):  # the driver has hung up
        serve(Connection(int(sys.argv[1])), Requests(sys.argv[2], sys.argv[3] == "tiny"))
