"""JAX finds cuBLASLt with dlsym on its handle, which only `switchblas run` catches."""

import os
import unittest
from typing import Any

import jax
import numpy as np

from checks import DEVICE, FrameworkTest, exact


class Jax(FrameworkTest):
    def check(self, function: Any, *shapes: tuple[int, ...]) -> None:
        random = np.random.default_rng(0)
        device = jax.devices(DEVICE)[0]
        inputs = [jax.device_put(random.standard_normal(s, np.float32), device) for s in shapes]
        # Compiling may try cuBLAS without choosing it, so only the run's calls count.
        with jax.default_matmul_precision("highest"):
            compiled = jax.jit(function).lower(*inputs).compile()
        with self.served():
            result = compiled(*inputs).block_until_ready()
        self.assert_close(result, function(*map(exact, inputs)))

    def test_a_product(self) -> None:
        self.check(lambda a, b: a @ b, (512, 768), (768, 640))

    def test_a_layer_with_bias(self) -> None:
        self.check(lambda x, weight, bias: x @ weight + bias, (512, 768), (768, 640), (640,))


if __name__ == "__main__":
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # other tests share the GPU
    os.environ["XLA_FLAGS"] = "--xla_gpu_enable_triton_gemm=false"
    unittest.main()
