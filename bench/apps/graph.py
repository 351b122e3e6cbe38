"""A program's step as a CUDA graph."""

from typing import Any

import torch

from programs import Step


class Graph:
    def __init__(self, step: Step) -> None:
        self._step = step
        self._stream = torch.cuda.Stream()
        self._graph: Any = None
        self._results: dict[str, Any] = {}
        self.is_capturing = False  # stays true after a failure
        # PyTorch must make its handles, and this stream's workspace, outside the capture.
        torch.cuda.synchronize()
        with torch.cuda.stream(self._stream):
            step()
        torch.cuda.synchronize()

    def capture(self) -> None:
        """Makes the step's calls anew, in place of any earlier capture."""
        self._results = {}
        self._graph = torch.cuda.CUDAGraph()
        self.is_capturing = True
        with torch.cuda.graph(self._graph, stream=self._stream):
            self._results = self._step()
        self.is_capturing = False

    def __call__(self) -> dict[str, Any]:
        self._graph.replay()
        return self._results
