"""Maps of vectors: one affine step, a pair of them into one space, and a whole chain."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from .linalg import cross, dots, identity, polar, principal_axes, unit

ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Affine:
    """x ↦ x·matrix + offset. Either part may be absent."""

    matrix: Tensor | None = None
    offset: Tensor | None = None

    def __call__(self, x: Tensor) -> Tensor:
        if self.matrix is not None:
            return dots(x, self.matrix.T, self.offset)
        return x if self.offset is None else x + self.offset

    def linear_part(self, x: Tensor) -> Tensor:
        """The matrix, spelt out for the rows of `x` even when it is the identity."""
        return identity(x) if self.matrix is None else self.matrix

    def to(self, device: torch.device) -> Affine:
        parts = (self.matrix, self.offset)
        return Affine(*(None if part is None else part.to(device) for part in parts))


@dataclass(frozen=True)
class Chain:
    """Affine steps, with the rows scaled to length one before and after each."""

    steps: tuple[Affine, ...] = ()

    def __call__(self, x: Tensor) -> Tensor:
        if not self.steps:
            return x
        if len(x) > ROWS_AT_ONCE:
            return self._in_blocks(x)
        # Dividing by the largest entry first keeps huge and tiny rows within float32.
        largest = x.abs().amax(1, keepdim=True)
        x = unit(x / largest.where(largest > 0, 1))
        for step in self.steps:
            x = unit(step(x))
        return x * (largest > 0)

    def _in_blocks(self, x: Tensor) -> Tensor:
        mapped = x.new_empty(len(x), self(x[:1]).shape[1])
        for rows, out in zip(x.split(ROWS_AT_ONCE), mapped.split(ROWS_AT_ONCE), strict=True):
            out.copy_(self(rows))
        return mapped

    @property
    def input_width(self) -> int | None:
        parts = (part for step in self.steps for part in (step.matrix, step.offset))
        return next((len(part) for part in parts if part is not None), None)

    def __add__(self, later: Chain) -> Chain:
        return Chain(self.steps + later.steps)

    def to(self, device: torch.device) -> Chain:
        return Chain(tuple(step.to(device) for step in self.steps))


@dataclass(frozen=True)
class Space:
    """A map for each language into one space, where cosines compare their words."""

    source: Chain = Chain()
    target: Chain = Chain()

    @staticmethod
    def linear(source: Tensor | None = None, target: Tensor | None = None) -> Space:
        """The space of x·source and y·target. A side without a matrix stays where it is."""
        return Space(Chain((Affine(source),)), Chain((Affine(target),)))

    @staticmethod
    def factored(form: Tensor, power: float = 1) -> Space:
        """Split the bilinear form x·form·yᵀ evenly: U S^(power/2) and V S^(power/2)."""
        u, s, vt = torch.linalg.svd(form, full_matrices=False)
        weights = (s / s[0].clamp_min(1e-30)) ** (power / 2)
        return Space.linear(u * weights, vt.T * weights)

    def __call__(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        return self.source(x), self.target(y)

    def __add__(self, later: Space) -> Space:
        return Space(self.source + later.source, self.target + later.target)

    def to(self, device: torch.device) -> Space:
        return Space(self.source.to(device), self.target.to(device))


type Directions = Sequence[Space]
"""A space for each direction of translation, as in (F(X), Y) and (X, G(Y)), or one for both."""


def normalisation(x: Tensor) -> Chain:
    """The chain that scales rows to length one, centres them, and scales them again."""
    unit_length = Chain((Affine(),))
    return Chain((Affine(offset=-unit_length(x).mean(0)),))


def normalise(x: Tensor) -> Tensor:
    """Unit length, centre, unit length."""
    return normalisation(x)(x)


def projection(x: Tensor, dimensions: int, whitening: float = 0) -> Chain:
    """Keep the leading principal components, each divided by its variance^(whitening/2)."""
    variances, axes = principal_axes(x)
    return Chain((Affine((axes * (variances / variances[0]) ** (-whitening / 2))[:, :dimensions]),))


def procrustes(x: Tensor, y: Tensor, pairs: Tensor) -> Space:
    """Rotate the source by the orthogonal W that minimises Σ ‖x_i W - y_j‖² over `pairs`."""
    return Space.linear(polar(cross(x[pairs[:, 0]], y[pairs[:, 1]])))
