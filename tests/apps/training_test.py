"""A 200-step training run, whose loss must follow that of a process without the library."""

import json
import os
import subprocess
import sys
import unittest
from statistics import mean

import library
from checks import DEVICE, FrameworkTest

STEPS = 200
TOLERANCES = {"float32": 1e-3, "bfloat16": 2e-2}  # on each step's loss, relative


def losses(precision: str) -> list[float]:
    """A perceptron learns a random function from fresh batches."""
    import torch
    from torch import nn

    torch.manual_seed(0)
    with torch.device(DEVICE):
        model = nn.Sequential(
            nn.Linear(96, 512), nn.GELU(), nn.Linear(512, 512), nn.GELU(), nn.Linear(512, 50)
        )
        teacher = torch.randn(96, 50) / 10
        batches = torch.randn(STEPS, 256, 96)
    optimizer = torch.optim.Adam(model.parameters(), lr=3e-4)
    curve = []
    for x in batches:
        with torch.autocast(DEVICE, torch.bfloat16, enabled=precision == "bfloat16"):
            prediction = model(x)
        loss = nn.functional.mse_loss(prediction.float(), torch.tanh(x @ teacher))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        curve.append(loss.detach())
    return list(torch.stack(curve).tolist())


class Training(FrameworkTest):
    def test_the_loss_curve_tracks_that_of_cublas(self) -> None:
        rival = subprocess.Popen(
            [sys.executable, __file__, "--print-curves"],
            env=os.environ | {"LD_PRELOAD": ""},
            stdout=subprocess.PIPE,
        )
        self.addCleanup(rival.kill)
        with self.served(len(TOLERANCES) * STEPS * 9):
            curves = {precision: losses(precision) for precision in TOLERANCES}
        expected = json.loads(rival.communicate(timeout=120)[0])
        for precision, curve in curves.items():
            with self.subTest(precision):
                self.assertLess(mean(curve[-10:]), curve[0] / 4)
                for step, (ours, theirs) in enumerate(zip(curve, expected[precision], strict=True)):
                    self.assertLess(abs(ours / theirs - 1), TOLERANCES[precision], f"step {step}")


if __name__ == "__main__":
    if "--print-curves" in sys.argv:
        assert not library.is_loaded()
        print(json.dumps({precision: losses(precision) for precision in TOLERANCES}))
    else:
        unittest.main()
