"""torch.compile generates the kernels around a product, and leaves the product to cuBLAS."""

import os
import unittest
from typing import Any

import torch

from checks import DEVICE, FrameworkTest, exact


def perceptron(x: Any, first: Any, bias: Any, second: Any) -> Any:
    return (x @ first + bias).clip(min=0) @ second


class Compile(FrameworkTest):
    def test_a_compiled_function_is_served(self) -> None:
        shapes = ((200, 256), (256, 512), (512,), (512, 128))
        inputs = [torch.randn(shape).to(DEVICE) for shape in shapes]
        compiled = torch.compile(perceptron, fullgraph=True)
        compiled(*inputs)
        with self.served(2):
            result = compiled(*inputs)
        self.assert_close(result, perceptron(*map(exact, inputs)))


if __name__ == "__main__":
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")  # one kernel needs no pool
    torch.manual_seed(0)
    unittest.main()
