"""The programs that compare.py measures. None of them knows about switchblas.

Frameworks are imported only when a program is built, so that the driver can read this list.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

# Runs once, and returns by name the tensors that must agree with and without the library.
# Every run must give the same results.
Step = Callable[[], dict[str, Any]]


@dataclass(frozen=True)
class Program:
    title: str
    build: Callable[[str, bool], Step]  # from the device, and whether sizes are tiny
    tolerance: float  # on the root-mean-square difference over the root-mean-square result
    needs_no_fallback: bool = True
    in_graph: bool = False  # the step is captured in a CUDA graph, and replays are timed


def from_module(module: str, function: str, **options: int) -> Callable[[str, bool], Step]:
    """A builder whose module imports PyTorch, and so must not be imported before it is needed."""
    return lambda device, tiny: getattr(import_module(module), function)(device, tiny, **options)


def gpt2_training(device: str, tiny: bool, *, autocast: bool, vocabulary: int = 50257) -> Step:
    import torch
    from transformers import GPT2Config, GPT2LMHeadModel

    sizes = {"n_layer": 1, "n_embd": 48} if tiny else {}
    config = GPT2Config(vocab_size=vocabulary, **sizes)
    with torch.device(device):
        model = GPT2LMHeadModel(config).train()
        tokens = torch.randint(config.vocab_size, (2, 16) if tiny else (8, 1024))

    def step() -> dict[str, Any]:
        model.zero_grad()
        with torch.autocast(device, torch.bfloat16, enabled=autocast):
            loss = model(tokens, labels=tokens, use_cache=False).loss
        loss.backward()
        return {
            "loss": loss,
            "first gradient": model.transformer.h[0].attn.c_attn.weight.grad,
            "last gradient": model.lm_head.weight.grad,
        }

    return step


def inference(model: Any, tokens: Any, **options: bool) -> Step:
    import torch

    model.eval()

    def step() -> dict[str, Any]:
        with torch.no_grad():
            return {"hidden states": model(tokens, **options).last_hidden_state}

    return step


def bert(device: str, tiny: bool) -> Step:
    import torch
    from transformers import BertConfig, BertModel

    config = BertConfig(num_hidden_layers=1, hidden_size=48) if tiny else BertConfig()
    with torch.device(device):
        tokens = torch.randint(config.vocab_size, (2, 16) if tiny else (32, 256))
        return inference(BertModel(config), tokens)


def llama(device: str, tiny: bool, *, batch: int, length: int) -> Step:
    import torch
    from transformers import LlamaConfig, LlamaModel

    # The default sizes are those of Llama-7B.
    sizes = {"hidden_size": 64, "intermediate_size": 96, "num_attention_heads": 2} if tiny else {}
    config = LlamaConfig(num_hidden_layers=1 if tiny else 8, **sizes)
    with torch.device(device):
        tokens = torch.randint(config.vocab_size, (batch, min(length, 16) if tiny else length))
        return inference(LlamaModel(config).to(torch.bfloat16), tokens, use_cache=False)


def solve(device: str, tiny: bool) -> Step:
    import torch

    size, sides = (64, 16) if tiny else (8192, 2048)
    with torch.device(device):
        # Well conditioned, so that solutions can be compared, and shuffled, so that it pivots.
        matrix = (torch.randn(size, size) + 3 * size**0.5 * torch.eye(size))[torch.randperm(size)]
        right = torch.randn(size, sides)
    return lambda: {"solution": torch.linalg.solve(matrix, right)}


def factorise(device: str, tiny: bool, routine: str) -> Step:
    import torch

    size = 64 if tiny else 8192
    with torch.device(device):
        noise = torch.randn(size, size)
        # Symmetric and positive definite.
        matrix = noise + noise.T + 4 * size**0.5 * torch.eye(size)
    return lambda: {routine: getattr(torch.linalg, routine)(matrix)}


def gram(device: str, tiny: bool) -> Step:
    import torch

    if device == "cuda":
        from cupy import from_dlpack
    else:
        from numpy import from_dlpack

    # PyTorch draws the data, because CuPy would first have to compile its generator.
    x = from_dlpack(torch.randn((64, 16) if tiny else (20000, 1000), device=device))
    return lambda: {"product": x @ x.T}


FP32_TOLERANCE = 1e-4  # TF32 in place of FP32 would exceed it
BF16_TOLERANCE = 5e-2  # roundings that fall the other way add up through the layers

PROGRAMS = {
    "gpt2_fp32": Program(
        "GPT-2 training step, FP32", partial(gpt2_training, autocast=False), FP32_TOLERANCE
    ),
    "gpt2_bf16": Program(
        "GPT-2 training step, bf16 autocast", partial(gpt2_training, autocast=True), BF16_TOLERANCE
    ),
    "gpt2_padded": Program(
        "GPT-2 training step, bf16 autocast, vocabulary of 50304",
        partial(gpt2_training, autocast=True, vocabulary=50304),
        BF16_TOLERANCE,
    ),
    "bert": Program("BERT-base inference, FP32", bert, FP32_TOLERANCE),
    "llama_prefill": Program(
        "8 Llama-7B layers, bf16, prefill", partial(llama, batch=2, length=1024), BF16_TOLERANCE
    ),
    "llama_decode": Program(
        "8 Llama-7B layers, bf16, decode", partial(llama, batch=8, length=1), BF16_TOLERANCE
    ),
    "solve": Program("torch.linalg.solve, FP32", solve, FP32_TOLERANCE, needs_no_fallback=False),
    **{
        routine: Program(
            f"torch.linalg.{routine}, FP32",
            partial(factorise, routine=routine),
            FP32_TOLERANCE,
            needs_no_fallback=False,
        )
        for routine in ("cholesky", "inv")
    },
    "cupy": Program("CuPy X Xᵀ, FP32", gram, FP32_TOLERANCE, needs_no_fallback=False),
    **{
        f"llama3_decode_{batch}": Program(
            f"4 Llama-3-8B layers, bf16, decode in a graph, batch {batch}",
            from_module("llama3", "decode", batch=batch),
            BF16_TOLERANCE,
            in_graph=True,
        )
        for batch in (1, 16, 64)
    },
    "llama3_prefill": Program(
        "4 Llama-3-8B layers, bf16, ragged prefill",
        from_module("llama3", "prefill"),
        BF16_TOLERANCE,
    ),
    "llama3_prefill_graph": Program(
        "4 Llama-3-8B layers, bf16, ragged prefill in a graph",
        from_module("llama3", "prefill"),
        BF16_TOLERANCE,
        in_graph=True,
    ),
    "llama3_training": Program(
        "4 Llama-3-8B layers, bf16, training step with accumulation",
        from_module("llama3", "training"),
        BF16_TOLERANCE,
    ),
    "muon": Program(
        "Muon's Newton-Schulz steps, bf16", from_module("muon", "newton_schulz"), BF16_TOLERANCE
    ),
    "moe": Program(
        "Loop over MoE experts in a graph, bf16",
        from_module("moe", "expert_loop"),
        BF16_TOLERANCE,
        in_graph=True,
    ),
}
