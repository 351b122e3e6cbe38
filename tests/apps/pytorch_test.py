"""PyTorch's ways into cuBLAS and cuBLASLt, and the settings in which programs use them."""

import itertools
import unittest
from typing import Any

import torch
from torch.nn.functional import linear
from torch.utils.data import DataLoader, TensorDataset

from checks import DEVICE, FrameworkTest, exact

E4M3, E5M2 = torch.float8_e4m3fn, torch.float8_e5m2
needs_cuda = unittest.skipUnless(DEVICE == "cuda", "only CUDA has this")


def random(*shape: int, dtype: Any = torch.float32) -> Any:
    return torch.randn(shape).to(dtype).to(DEVICE)


class Operations(FrameworkTest):
    def test_linear_with_bias_and_its_gradients(self) -> None:
        for dtype in (torch.float32, torch.bfloat16, torch.float16, torch.float64):
            with self.subTest(dtype=dtype):
                x = random(200, 384, dtype=dtype).requires_grad_()
                weight = random(520, 384, dtype=dtype).requires_grad_()
                bias, gradient = 20 * random(520, dtype=dtype), random(200, 520, dtype=dtype)
                with self.served(3):
                    y = linear(x, weight, bias)
                    y.backward(gradient)
                self.assert_close(y, exact(x) @ exact(weight).T + exact(bias))
                self.assert_close(x.grad, exact(gradient) @ exact(weight))
                self.assert_close(weight.grad, exact(gradient).T @ exact(x))

    def test_batched_and_odd_products(self) -> None:
        a, b = random(12, 67, 131), random(12, 131, 45)
        with self.served():
            product = a @ b
        self.assert_close(product, exact(a) @ exact(b))

    def test_int_mm(self) -> None:
        a, b = (torch.randint(-128, 128, (n, 512), dtype=torch.int8).to(DEVICE) for n in (200, 136))
        with self.served():
            product = torch._int_mm(a, b.T)
        self.assert_close(product, exact(a) @ exact(b).T)

    def check_scaled_mm(self, types: tuple[Any, Any], scales: list[Any], **options: Any) -> None:
        a, b = random(208, 1024, dtype=types[0]), random(272, 1024, dtype=types[1]).T
        bias = options.get("bias")
        with self.subTest(types=types, fast=options.get("use_fast_accum"), bias=bias is not None):
            with self.served():
                product = torch._scaled_mm(a, b, *scales, out_dtype=torch.bfloat16, **options)
            expected = exact(a) @ exact(b) * exact(scales[0]) * exact(scales[1])
            self.assert_close(product, expected + (0 if bias is None else exact(bias)))

    def check_scaled_mm_options(self, scales: list[Any]) -> None:
        for fast, bias in itertools.product((False, True), (None, random(272).bfloat16() * 9)):
            self.check_scaled_mm((E4M3, E4M3), scales, bias=bias, use_fast_accum=fast)

    def test_scaled_mm_per_tensor(self) -> None:
        scales = [torch.tensor(scale, device=DEVICE) for scale in (0.3, 1.7)]
        self.check_scaled_mm_options(scales)
        self.check_scaled_mm((E5M2, E4M3), scales)
        self.check_scaled_mm((E4M3, E5M2), scales)

    @needs_cuda
    def test_scaled_mm_row_wise(self) -> None:
        self.check_scaled_mm_options([random(208, 1).abs(), random(1, 272).abs()])


class Settings(FrameworkTest):
    """A deep k with a small result, which needs scratch memory for its split."""

    DEPTH = 1 << 15
    SLACK = 3

    @needs_cuda
    def test_a_graph_replays_on_new_inputs(self) -> None:
        x, weight, bias = random(48, self.DEPTH), random(64, self.DEPTH), random(64)
        linear(x, weight, bias) @ weight  # PyTorch makes its handles outside the capture
        graph = torch.cuda.CUDAGraph()
        with self.served(2), torch.cuda.graph(graph):
            result = linear(x, weight, bias) @ weight
        for _ in range(3):
            x.copy_(random(48, self.DEPTH))
            graph.replay()
            expected = (exact(x) @ exact(weight).T + exact(bias)) @ exact(weight)
            self.assert_close(result, expected, self.SLACK)

    @needs_cuda
    def test_streams_do_not_disturb_each_other(self) -> None:
        lanes = [(torch.cuda.Stream(), random(48, self.DEPTH)) for _ in range(4)]
        right = random(self.DEPTH, 64)
        torch.cuda.synchronize()
        products = []
        with self.served(40):
            for stream, left in lanes * 10:
                with torch.cuda.stream(stream):
                    products.append(left @ right)
        torch.cuda.synchronize()
        expected = [exact(left) @ exact(right) for _, left in lanes]
        for product, wanted in zip(products, expected * 10, strict=True):
            self.assert_close(product, wanted, self.SLACK)

    def test_a_data_loader_forks_after_the_first_call(self) -> None:
        data, weight = torch.randn(256, 96), random(80, 96)
        loader = DataLoader(
            TensorDataset(data), 32, num_workers=2, multiprocessing_context="fork", timeout=15
        )
        with self.served(9):
            linear(weight, weight)
            result = torch.cat([linear(batch.to(DEVICE), weight) for (batch,) in loader])
        self.assert_close(result, exact(data) @ exact(weight).T)


if __name__ == "__main__":
    torch.manual_seed(0)
    unittest.main()
