"""Under SWITCHBLAS_BATCH_INVARIANT, a token gets the same bits from PyTorch in any batch."""

import itertools
import os
import unittest

import torch
from torch.nn.functional import linear

from checks import DEVICE, FrameworkTest

# The library reads its settings at the first call.
os.environ["SWITCHBLAS_BATCH_INVARIANT"] = "1"

TOKENS, INPUTS, OUTPUTS = 8192, 4096, 1024


class Invariance(FrameworkTest):
    @unittest.skipUnless(DEVICE == "cuda", "the CPU makes no such promise")
    def test_linear(self) -> None:
        types = (torch.bfloat16, torch.float16, torch.float32)
        for dtype, has_bias in itertools.product(types, (False, True)):
            x = torch.randn(TOKENS, INPUTS, dtype=dtype, device=DEVICE)
            weight = torch.randn(OUTPUTS, INPUTS, dtype=dtype, device=DEVICE)
            bias = torch.randn(OUTPUTS, dtype=dtype, device=DEVICE) if has_bias else None
            with self.subTest(dtype=dtype, bias=has_bias), self.served():
                whole = linear(x, weight, bias)
                for count in (1, 2, 3, 8, 17, 64, 129, 600, 2048, 8191):
                    run = slice((TOKENS - count) // 3, (TOKENS - count) // 3 + count)
                    self.assertTrue(torch.equal(linear(x[run], weight, bias), whole[run]), count)
                sequences = x[:96].view(4, 24, INPUTS)
                folded = linear(sequences, weight, bias)
                self.assertTrue(torch.equal(folded.flatten(0, 1), whole[:96]), "sequences")
                if not has_bias:
                    batched = torch.bmm(sequences, weight.T.expand(4, -1, -1))
                    self.assertTrue(torch.equal(batched.flatten(0, 1), whole[:96]), "bmm")
                    self.assertTrue(torch.equal(weight @ x[5], whole[5]), "mv")


if __name__ == "__main__":
    unittest.main()
