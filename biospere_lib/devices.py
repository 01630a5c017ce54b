"""Choosing where the tensors live, and how precisely networks multiply them."""

from contextlib import AbstractContextManager

import torch

from .errors import InputError


def resolve_device(name: str | torch.device = "auto") -> torch.device:
    """`auto` is the GPU if there is one. A device that is missing is an error."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, number = str(name).partition(":")
    if str(name) == "cpu":
        return torch.device("cpu")
    if kind != "cuda" or not (number or "0").isdecimal():
        raise InputError(f"There is no device {name!r}; choose auto, cpu, cuda or cuda:N.")
    if int(number or 0) >= torch.cuda.device_count():
        raise InputError(
            f"The device {name!r} is missing: torch {torch.__version__} sees "
            f"{torch.cuda.device_count()} GPUs here, so use --device cpu."
        )
    return torch.device("cuda", int(number) if number else torch.cuda.current_device())


def _has_bfloat16(device: torch.device) -> bool:
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device) -> AbstractContextManager:
    """bfloat16 for the products, on processors that have instructions for it."""
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device))


def product_type(x: torch.Tensor) -> torch.dtype:
    """The type in which `mixed_precision` multiplies `x`."""
    return torch.bfloat16 if x.dtype == torch.float32 and _has_bfloat16(x.device) else x.dtype
