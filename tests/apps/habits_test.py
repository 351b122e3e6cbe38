"""What PyTorch programs take for granted on cuBLAS, though no manual promises it."""

import json
import tempfile
import unittest
from pathlib import Path
from typing import Any

import torch
from torch.nn.functional import linear
from torch.profiler import ProfilerActivity, profile

from checks import DEVICE, FrameworkTest, exact

needs_cuda = unittest.skipUnless(DEVICE == "cuda", "only CUDA has this")


def random(*shape: int, dtype: Any = torch.float32) -> Any:
    return torch.randn(shape, dtype=dtype, device=DEVICE)


class Habits(FrameworkTest):
    def test_one_subnormal_does_no_harm(self) -> None:
        for side in (200, 416, 640):
            left, right = random(side, side), random(side, side)
            right[side // 2 + 15, 5] = 1e-40
            with self.served():
                self.assert_close(left @ right, exact(left) @ exact(right))

    @needs_cuda
    def test_default_graphs_replay_together(self) -> None:
        lanes = []
        for _ in range(2):
            x, weight = (random(2048, 1001, dtype=torch.bfloat16) for _ in range(2))
            alone, graph = linear(x, weight), torch.cuda.CUDAGraph()
            with self.served(), torch.cuda.graph(graph):
                result = linear(x, weight)
            lanes.append((torch.cuda.Stream(), graph, result, alone, x, weight))
        for _ in range(10):
            torch.cuda.synchronize()
            for stream, graph, *_ in lanes:
                with torch.cuda.stream(stream):
                    torch.cuda._sleep(200_000)
                    graph.replay()
            torch.cuda.synchronize()
            for _, _, result, alone, *_ in lanes:
                self.assertTrue(torch.equal(result, alone))

    @needs_cuda
    def test_a_gram_matrix_is_symmetric(self) -> None:
        for dtype in (torch.float32, torch.float64, torch.bfloat16, torch.complex64):
            x = random(1500, 700, dtype=dtype)
            with self.subTest(dtype=dtype), self.served():
                gram = x @ x.T
                self.assertTrue(torch.equal(gram, gram.T))
        x = random(512, 1024)
        torch.distributions.MultivariateNormal(random(512), x @ x.clone().T)

    @needs_cuda
    def test_copies_of_a_sample_agree(self) -> None:
        with self.served():
            result = linear(random(1, 390).repeat(2926, 1), random(765, 390))
        self.assertTrue(torch.equal(result, result[:1].expand_as(result)))

    @needs_cuda
    def test_forbidding_split_k_gives_batch_invariance(self) -> None:
        backend = torch.backends.cuda
        self.addCleanup(backend.preferred_blas_library, backend.preferred_blas_library())
        self.addCleanup(setattr, backend.matmul, "allow_bf16_reduced_precision_reduction", True)
        backend.preferred_blas_library("cublaslt")
        backend.matmul.allow_bf16_reduced_precision_reduction = (False, False)
        x, weight = (random(rows, 4096, dtype=torch.bfloat16) for rows in (2048, 1024))
        with self.served(6):
            whole = linear(x, weight)
            for count in (1, 4, 16, 64, 256):
                self.assertTrue(torch.equal(linear(x[:count], weight), whole[:count]), count)

    @needs_cuda
    def test_a_carve_out_of_sms_shrinks_the_grid(self) -> None:
        x, weight = (random(8192, 2048, dtype=torch.bfloat16) for _ in range(2))
        bias = random(8192, dtype=torch.bfloat16)
        self.addCleanup(torch._C._set_sm_carveout_experimental, None)
        with self.served(2), profile(activities=[ProfilerActivity.CUDA]) as trace:
            for carved_out in (None, 66):
                torch._C._set_sm_carveout_experimental(carved_out)
                linear(x, weight, bias)
        with tempfile.NamedTemporaryFile("r") as file:
            trace.export_chrome_trace(file.name)
            events = json.loads(Path(file.name).read_text())["traceEvents"]
        whole, carved = (e["args"]["grid"][0] for e in events if e.get("cat") == "kernel")
        sms = torch.cuda.get_device_properties().multi_processor_count
        self.assertLessEqual(carved, sms - 66)
        self.assertGreater(whole, sms - 66)


if __name__ == "__main__":
    torch.manual_seed(0)
    unittest.main()
