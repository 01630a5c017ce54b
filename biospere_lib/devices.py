"""Choosing where the tensors live."""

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
