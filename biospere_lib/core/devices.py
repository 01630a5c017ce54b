"""Choosing where the tensors live, and how precisely networks multiply them."""

from contextlib import AbstractContextManager
from typing import Any

import torch

from .errors import InputError


def resolve_device(name: str | torch.device = "auto") -> torch.device:
    """`auto` is the GPU if one works. Any other device that cannot be used is an error."""
    if name == "auto":
        name = "cuda" if usable_gpus() else "cpu"
    if str(name) == "cpu":
        return torch.device("cpu")
    kind, _, number = str(name).partition(":")
    if kind != "cuda" or not (number or "0").isdecimal():
        raise InputError(f"There is no device {name!r}; choose auto, cpu, cuda or cuda:N.")
    if int(number or 0) >= torch.cuda.device_count() or not _runs_kernels(str(name)):
        raise InputError(
            f"The device {name!r} is missing, or torch {torch.__version__} cannot run on it; "
            "use --device cpu."
        )
    return torch.device("cuda", int(number) if number else torch.cuda.current_device())


def usable_gpus() -> int:
    """torch also counts GPUs that its build or the driver cannot run, so one of them is tried."""
    return torch.cuda.device_count() if torch.cuda.is_available() and _runs_kernels("cuda") else 0


def _runs_kernels(device: str) -> bool:
    try:
        return bool(torch.ones(1, device=device).add(1).item())
    except RuntimeError:
        return False


def _has_bfloat16(device: torch.device) -> bool:
    capabilities: Any = getattr(torch.cpu, "get_capabilities", dict)  # torch 2.10 lacks it
    return device.type == "cpu" and bool(capabilities().get("avx512_bf16"))


def mixed_precision(device: torch.device) -> AbstractContextManager:
    """bfloat16 for the products, on processors that have instructions for it."""
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device))


def product_type(x: torch.Tensor) -> torch.dtype:
    """The type in which `mixed_precision` multiplies `x`."""
    return torch.bfloat16 if x.dtype == torch.float32 and _has_bfloat16(x.device) else x.dtype
