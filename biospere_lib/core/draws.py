"""Random numbers that a seed repeats."""

import math

import torch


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
