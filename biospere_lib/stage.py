"""What every stage takes besides its tensors: settings, a seed and a progress callback."""

import difflib
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch
from pydantic import BaseModel, ConfigDict, ValidationError

from .errors import InputError

Progress = Callable[[str, int, int], None]
"""Called with a label, the steps done, and the steps planned."""


class Settings(BaseModel):
    """A stage's settings. A misspelt name or a value out of range is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def silent(label: str, done: int, total: int) -> None:
    """The progress callback that shows nothing."""


def counted(label: str, total: int, progress: Progress) -> Iterator[int]:
    """Count from 1 to `total`, reporting each step once it is done."""
    progress(label, 0, total)
    for step in range(1, total + 1):
        yield step
        progress(label, step, total)


class Draws:
    """Seeded random tensors on one device. The global random state is never touched."""

    def __init__(self, seed: int, device: torch.device) -> None:
        self.device = device
        self.generator = torch.Generator(device).manual_seed(seed)

    def integers(self, below: int, *shape: int) -> torch.Tensor:
        return torch.randint(below, shape, generator=self.generator, device=self.device)

    def permutation(self, size: int) -> torch.Tensor:
        return torch.randperm(size, generator=self.generator, device=self.device)

    def uniform(self, *shape: int) -> torch.Tensor:
        return torch.rand(shape, generator=self.generator, device=self.device)

    def kept(self, dropped: float, *shape: int) -> torch.Tensor:
        """Ones, with that share of zeros. Each 64-bit draw decides four places."""
        draws = torch.empty((math.prod(shape) + 3) // 4, dtype=torch.long, device=self.device)
        draws = draws.random_(-(2**63), None, generator=self.generator).view(torch.int16)
        # In place it stays an integer, and is several times faster to make and apply than a bool.
        return draws[: math.prod(shape)].ge_(int(dropped * 2**16) - 2**15).view(shape)

    def normal(self, *shape: int) -> torch.Tensor:
        return torch.randn(shape, generator=self.generator, device=self.device)

    def seed(self) -> int:
        """A seed for an independent piece of work."""
        return int(self.integers(2**31, 1))


def configure(
    stages: Mapping[str, type[Settings]],
    presets: Mapping[str, Mapping[str, Any]],
    preset: str,
    changes: Mapping[str, Any],
) -> dict[str, Settings]:
    """Each stage's settings under a preset, with `changes` such as {"search.starts": 9} on top."""
    if preset not in presets:
        raise InputError(f"There is no preset {preset!r}; choose {' or '.join(presets)}.")
    known = [f"{name}.{key}" for name, kind in stages.items() for key in kind.model_fields]
    values: dict[str, dict[str, Any]] = {name: {} for name in stages}
    for name, value in {**presets[preset], **changes}.items():
        if name not in known:
            near = [k for k in known if k.endswith(f".{name}")]
            near = near or difflib.get_close_matches(name, known)
            hint = (
                f"did you mean {' or '.join(near)}?"
                if near
                else f"choose from {', '.join(known) or 'none'}."
            )
            raise InputError(f"There is no setting {name!r}; {hint}")
        stage, key = name.split(".")
        values[stage][key] = value
    return {name: _validated(name, kind, values[name]) for name, kind in stages.items()}


def _validated(stage: str, kind: type[Settings], values: dict[str, Any]) -> Settings:
    try:
        return kind(**values)
    except ValidationError as error:
        fault = error.errors()[0]
        name = f"{stage}.{fault['loc'][0]}"
        raise InputError(f"{name} cannot be {fault['input']!r}: {fault['msg'].lower()}.") from None
