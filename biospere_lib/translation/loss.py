"""Smoothed cross-entropy in three passes over the logits.

torch's own makes about ten, in float32, which on a CPU costs as much as the rest of a step.
"""

from typing import Any

import torch
from torch import Tensor


class _CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, logits: Tensor, goals: Tensor, smoothing: float) -> Tensor:
        rows, errors = torch.arange(len(goals), device=goals.device), logits.softmax(1)
        right = errors[rows, goals]
        errors[rows, goals] = right - (1 - smoothing)
        context.errors = errors.sub_(smoothing / logits.shape[1])
        return -right.float().clamp_min(1e-30).log().mean()

    @staticmethod
    def backward(context: Any, scale: Any) -> Any:
        return context.errors.mul_(scale / len(context.errors)), None, None


def smoothed_cross_entropy(logits: Tensor, goals: Tensor, smoothing: float) -> Tensor:
    """The value is the plain cross-entropy, and the gradient is that of the smoothed one."""
    return _CrossEntropy.apply(logits, goals, smoothing)
