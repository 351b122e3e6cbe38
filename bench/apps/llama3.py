"""Decoding, prefill and training on a stack of Llama-3-8B layers in bf16."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

from programs import Step

HEADS, KV_HEADS = 32, 8
LAYERS = 4  # each alone is several times the size of L2
ROTARY_BASE = 500_000
MAX_LENGTH = 2048

Cache = tuple[Tensor, Tensor]  # keys and values of a layer, as batch x head x position x feature


@dataclass(frozen=True)
class Sizes:
    hidden: int
    mlp: int

    @property
    def head(self) -> int:
        return self.hidden // HEADS


def sizes_for(tiny: bool) -> Sizes:
    return Sizes(hidden=256, mlp=96) if tiny else Sizes(hidden=4096, mlp=14336)


def random(*shape: int, deviation: float = 0.01) -> Tensor:
    """Larger weights would amplify roundings until gradients neared the tolerance."""
    return torch.empty(shape, dtype=torch.bfloat16).normal_(std=deviation)


def layer_matrices(sizes: Sizes) -> dict[str, Tensor]:
    return {
        "query": random(sizes.hidden, sizes.hidden),
        "key": random(KV_HEADS * sizes.head, sizes.hidden),
        "value": random(KV_HEADS * sizes.head, sizes.hidden),
        "output": random(sizes.hidden, sizes.hidden),
        "gate": random(sizes.mlp, sizes.hidden),
        "up": random(sizes.mlp, sizes.hidden),
        "down": random(sizes.hidden, sizes.mlp),
    }


def rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.chunk(2, dim=-1)
    return x * cos + torch.cat((-second, first), dim=-1) * sin


class Model:
    def __init__(self, tiny: bool) -> None:
        self.sizes = sizes = sizes_for(tiny)
        self.layers = [layer_matrices(sizes) for _ in range(LAYERS)]
        for layer in self.layers:
            for name in ("attention norm", "mlp norm"):
                layer[name] = torch.ones(sizes.hidden, dtype=torch.bfloat16)
        frequencies = ROTARY_BASE ** (-torch.arange(0, sizes.head, 2) / sizes.head)
        angles = torch.outer(torch.arange(MAX_LENGTH), frequencies).repeat(1, 2)
        self._cos, self._sin = angles.cos().bfloat16(), angles.sin().bfloat16()

    def random_embeddings(self, batch: int, length: int) -> Tensor:
        return random(batch, length, self.sizes.hidden)

    def random_caches(self, batch: int, length: int) -> list[Cache]:
        shape = (batch, KV_HEADS, length, self.sizes.head)
        return [(random(*shape, deviation=1), random(*shape, deviation=1)) for _ in self.layers]

    def __call__(self, x: Tensor, caches: list[Cache] | None = None, start: int = 0) -> Tensor:
        """`x` is a whole prompt, or one token at position `start`."""
        # cuDNN's attention would first compile a kernel for every length.
        with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
            for index, layer in enumerate(self.layers):
                normed = F.rms_norm(x, x.shape[-1:], layer["attention norm"], eps=1e-5)
                x = x + self._attend(layer, normed, caches[index] if caches else None, start)
                normed = F.rms_norm(x, x.shape[-1:], layer["mlp norm"], eps=1e-5)
                gated = F.silu(F.linear(normed, layer["gate"])) * F.linear(normed, layer["up"])
                x = x + F.linear(gated, layer["down"])
        return x

    def _attend(
        self, layer: dict[str, Tensor], x: Tensor, cache: Cache | None, start: int
    ) -> Tensor:
        batch, length, _ = x.shape
        end = start + length
        query, key, value = (
            F.linear(x, layer[name]).view(batch, length, -1, self.sizes.head).transpose(1, 2)
            for name in ("query", "key", "value")
        )
        cos, sin = self._cos[start:end], self._sin[start:end]
        query, key = rotate(query, cos, sin), rotate(key, cos, sin)
        if cache:
            keys, values = cache
            keys[:, :, start:end], values[:, :, start:end] = key, value
            key, value = keys[:, :, :end], values[:, :, :end]
        heads = F.scaled_dot_product_attention(
            query, key, value, is_causal=length > 1, enable_gqa=True
        )
        return F.linear(heads.transpose(1, 2).reshape(batch, length, -1), layer["output"])


def decode(device: str, tiny: bool, *, batch: int) -> Step:
    context = 16 if tiny else 512
    with torch.device(device):
        model = Model(tiny)
        caches = model.random_caches(batch, context)
        x = model.random_embeddings(batch, 1)
    return lambda: {"hidden states": model(x, caches, start=context - 1)}


def prefill(device: str, tiny: bool) -> Step:
    # Long prompts come before short ones, so that the host stays ahead of the GPU.
    lengths = (13, 5) if tiny else (1931, 198, 1187, 333, 668, 531)
    with torch.device(device):
        model = Model(tiny)
        caches = model.random_caches(1, max(lengths))
        prompts = [model.random_embeddings(1, length) for length in lengths]
    return lambda: {f"hidden states of {x.shape[1]} tokens": model(x, caches) for x in prompts}


def training(device: str, tiny: bool) -> Step:
    length = 16 if tiny else MAX_LENGTH
    with torch.device(device):
        model = Model(tiny)
        micro_batches = [
            (model.random_embeddings(1, length), torch.randn(1, length, model.sizes.hidden))
            for _ in range(2)
        ]
    weights = [weight.requires_grad_() for layer in model.layers for weight in layer.values()]

    def step() -> dict[str, Any]:
        for weight in weights:
            weight.grad = None
        for x, target in micro_batches:
            loss = F.mse_loss(model(x).float(), target) / len(micro_batches)
            loss.backward()
        return {
            "loss": loss,
            "first gradient": model.layers[0]["query"].grad,
            "last gradient": model.layers[-1]["down"].grad,
        }

    return step
