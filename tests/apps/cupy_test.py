"""CuPy opens cuBLAS late, long after the library was preloaded."""

import itertools
import unittest

import cupy
import numpy as np

from checks import FrameworkTest, exact


class CuPy(FrameworkTest):
    def test_plain_and_batched_products(self) -> None:
        random = np.random.default_rng(0)
        for dtype, batch in itertools.product((np.float32, np.float64), ((), (6,))):
            with self.subTest(dtype=dtype, batch=batch):
                a = cupy.asarray(random.standard_normal((*batch, 300, 200), dtype))
                b = cupy.asarray(random.standard_normal((*batch, 200, 129), dtype))
                with self.served():
                    product = a @ b
                self.assert_close(product, exact(a) @ exact(b))

    def test_a_matrix_times_its_transpose(self) -> None:
        x = cupy.asarray(np.random.default_rng(1).standard_normal((1000, 250), np.float32))
        with self.served():
            product = x @ x.T
        self.assert_close(product, exact(x) @ exact(x).T)


if __name__ == "__main__":
    unittest.main()
