"""Solvers whose FP64 products run as INT8 residues must reach the residuals that cuBLAS gives."""

import json
import os
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch

from checks import DEVICE, FrameworkTest

SIDE, BLOCK = (2048, 512) if DEVICE == "cuda" else (64, 16)
TYPES = {"f64": torch.float64, "c64": torch.complex128}


def norm(matrix: Any) -> float:
    return float(torch.linalg.norm(matrix))


def lu_residual(matrix: Any) -> float:
    """Of a blocked LU with partial pivoting, taken on the host, where the library has no part."""
    factors = matrix.clone()
    order = torch.arange(SIDE, device=DEVICE)
    for first in range(0, SIDE, BLOCK):
        end = first + BLOCK
        panel, pivots = torch.linalg.lu_factor(factors[first:, first:end].cpu())
        rows = list(range(first, SIDE))
        for row, pivot in enumerate(pivots.tolist()):
            rows[row], rows[pivot - 1] = rows[pivot - 1], rows[row]
        factors[first:], order[first:] = factors[rows], order[rows]
        factors[first:, first:end] = panel.to(DEVICE)
        if end == SIDE:
            break
        factors[first:end, end:] = torch.linalg.solve_triangular(
            factors[first:end, first:end], factors[first:end, end:], upper=False, unitriangular=True
        )
        factors[end:, end:] -= factors[end:, first:end] @ factors[first:end, end:]
    factors = factors.cpu()
    lower = factors.tril(-1) + torch.eye(SIDE)
    sample = slice(None, None, 16)
    wanted = matrix[order].cpu()[sample]
    return norm(lower[sample] @ factors.triu() - wanted) / norm(wanted)


def dense_hamiltonian(matrix: Any) -> Any:
    """With energies near 1 and -1, in a basis in which the guard keeps its products."""
    hadamard = torch.ones(1, 1, dtype=matrix.dtype)
    while len(hadamard) < SIDE:
        hadamard = torch.kron(torch.tensor([[1, 1], [1, -1]]), hadamard) / 2**0.5
    basis = hadamard.to(DEVICE)
    half = (basis * matrix[0].real.sign()) @ basis / 2 + matrix / (6 * SIDE**0.5)
    return half + half.mH


def purification_residuals(matrix: Any) -> tuple[float, float]:
    """McWeeny's iteration: how far the density is from a projector, and from commuting with H."""
    hamiltonian = dense_hamiltonian(matrix)
    density = (torch.eye(SIDE, device=DEVICE) - hamiltonian / 2) / 2
    for _ in range(12):
        square = density @ density
        density = 3 * square - 2 * square @ density
    density, hamiltonian = density.cpu(), hamiltonian.cpu()
    sample = slice(None, None, 16)
    rows = density[sample]
    return (
        norm(rows @ density - rows) / norm(rows),
        norm(rows @ hamiltonian - hamiltonian[sample] @ density) / norm(rows),
    )


def survey(name: str) -> dict[str, float]:
    """The residuals of whichever library serves this process."""
    torch.manual_seed(0)
    matrix = torch.randn(SIDE, SIDE, dtype=TYPES[name]).to(DEVICE)
    projector, commutator = purification_residuals(matrix)
    return {"LU": lu_residual(matrix), "projector": projector, "commutator": commutator}


def survey_under(name: str, **settings: str) -> tuple[dict[str, float], str]:
    """In a process of its own; with its log."""
    result = subprocess.run(
        [sys.executable, __file__, "--survey", name],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        raise RuntimeError(result.stderr)
    return json.loads(result.stdout), result.stderr


class Fp64(FrameworkTest):
    def test_solvers_reach_the_residuals_of_cublas(self) -> None:
        for name in TYPES:
            # Forced, so that sizes which keep the test short get residues too.
            kernel = f"sm90_residues_{name}_128x256x128_s4_c2"
            with ThreadPoolExecutor() as pool:
                on_cublas = pool.submit(survey_under, name, SWITCHBLAS_DISABLE="1")
                ours, log = survey_under(name, SWITCHBLAS_KERNEL=kernel, SWITCHBLAS_LOG="calls")
            theirs, _ = on_cublas.result()
            if DEVICE == "cuda" and torch.cuda.get_device_capability() == (9, 0):
                self.assertIn(f"{kernel} (forced", log)
            for measure, residual in theirs.items():
                print(f"{name}, {measure}: {ours[measure]:.1e}; cuBLAS {residual:.1e}")
                with self.subTest(f"{name}, {measure}"):
                    self.assertLess(residual, 1e-12)
                    self.assertLessEqual(ours[measure], 1.5 * residual)


if __name__ == "__main__":
    if "--survey" in sys.argv:
        print(json.dumps(survey(sys.argv[-1])))
    else:
        unittest.main()
