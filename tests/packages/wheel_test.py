"""The installed Python package. tools/check-packages runs this in a fresh environment."""

import subprocess
import sys
import unittest
from importlib.metadata import version

import switchblas


class WheelTest(unittest.TestCase):
    def test_explain_has_the_declared_keys(self) -> None:
        answer = switchblas.explain(4096, 16, 512, type="bf16", layout="TN", batch=3, device="h100")
        self.assertIn("bf16 TN 4096x16x512", answer["problem"])
        self.assertLessEqual(switchblas.Explanation.__required_keys__, answer.keys())
        self.assertLessEqual(answer.keys(), switchblas.Explanation.__annotations__.keys())
        self.assertEqual(answer["candidates"][0].keys(), switchblas.Candidate.__required_keys__)

    def test_explain_names_a_bad_argument(self) -> None:
        with self.assertRaisesRegex(ValueError, "unknown device 'abacus'"):
            switchblas.explain(8, 8, 8, device="abacus")
        with self.assertRaisesRegex(ValueError, "n is '-8'"):
            switchblas.explain(8, -8, 8, device="h100")

    def test_the_module_is_the_command(self) -> None:
        words = [sys.executable, "-m", "switchblas", "--version"]
        self.assertEqual(subprocess.check_output(words, text=True).strip(), version("switchblas"))


if __name__ == "__main__":
    unittest.main()
