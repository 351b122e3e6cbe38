"""The Newton-Schulz steps with which the Muon optimiser makes gradients orthogonal."""

import torch
from torch import Tensor

from llama3 import layer_matrices, sizes_for
from programs import Step


def orthogonalize(gradient: Tensor) -> Tensor:
    """With the coefficients and the calls of torch.optim.Muon."""
    a, b, c = 3.4445, -4.7750, 2.0315
    is_tall = gradient.shape[0] > gradient.shape[1]
    x = gradient.T if is_tall else gradient
    x = x / x.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.T
        polynomial = torch.addmm(gram, gram, gram, beta=b, alpha=c)
        x = torch.addmm(x, polynomial, x, beta=a)
    return x.T if is_tall else x


def newton_schulz(device: str, tiny: bool) -> Step:
    with torch.device(device):
        gradients = layer_matrices(sizes_for(tiny))
    return lambda: {name: orthogonalize(gradient) for name, gradient in gradients.items()}
