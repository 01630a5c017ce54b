"""What every stage takes besides its tensors: settings, a seed and a progress callback."""

from collections.abc import Callable, Iterator

import torch
from pydantic import BaseModel, ConfigDict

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

    def normal(self, *shape: int) -> torch.Tensor:
        return torch.randn(shape, generator=self.generator, device=self.device)

    def seed(self) -> int:
        """A seed for an independent piece of work."""
        return int(self.integers(2**31, 1))
