"""A mixture-of-experts layer that loops over its experts, with DeepSeek-V2-Lite's sizes."""

from typing import Any

import torch
from torch.nn import functional as F

from llama3 import random
from programs import Step


def expert_loop(device: str, tiny: bool) -> Step:
    tokens, hidden, mlp = (8, 32, 16) if tiny else (512, 2048, 1408)
    expert_count, experts_per_token = (4, 2) if tiny else (64, 6)
    experts = []
    with torch.device(device):
        x = random(tokens, hidden, deviation=1)
        # Routed once, because a graph's shapes are fixed. The bias makes the loads uneven.
        scores = torch.randn(tokens, expert_count) + 0.3 * torch.randn(expert_count)
        shares, choices = scores.softmax(dim=-1).topk(experts_per_token)
        for expert in choices.unique().tolist():
            rows, ranks = torch.where(choices == expert)
            weights = random(mlp, hidden), random(mlp, hidden), random(hidden, mlp)
            experts.append((rows, shares[rows, ranks, None].bfloat16(), *weights))

    def step() -> dict[str, Any]:
        output = torch.zeros_like(x)
        for rows, share, gate, up, down in experts:
            routed = x.index_select(0, rows)
            gated = F.silu(F.linear(routed, gate)) * F.linear(routed, up)
            output.index_add_(0, rows, F.linear(gated, down) * share)
        return {"output": output}

    return step
