"""The few matrix operations that the stages share. Rows are words throughout."""

import torch
from torch import Tensor
from torch.nn.functional import conv2d, linear

_ONEDNN = (
    torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.backends.mkldnn.is_available()
)
_WORTH_ONEDNN = 2**22


def dots(x: Tensor, y: Tensor, bias: Tensor | None = None) -> Tensor:
    """Every row of `x` times every row of `y`: x yᵀ, plus `bias[j]` in column j."""
    large = x.numel() * len(y) >= _WORTH_ONEDNN
    if not (_ONEDNN and large and x.is_cpu and x.dtype == torch.float32):
        return linear(x, y, bias)
    # torch's BLAS leaves the wide instructions of AMD processors unused. Its convolutions run on
    # oneDNN, which is twice as fast, and a product is a 1 × 1 convolution of a line of pixels.
    # The stride skips nothing; without it, torch on one thread would go back to BLAS.
    pixels, kernels = x.contiguous()[None, None], y.contiguous()[:, None, None]
    return conv2d(pixels.movedim(3, 1), kernels.movedim(3, 1), bias, stride=(2, 1))[0, :, 0].T


def cross(x: Tensor, y: Tensor) -> Tensor:
    """xᵀ y, the sum over rows of their outer products."""
    return dots(x.T, y.T)


def unit(x: Tensor) -> Tensor:
    """Give each row length one. A zero row stays zero."""
    return torch.nn.functional.normalize(x, dim=-1)


def identity(like: Tensor) -> Tensor:
    """The identity matrix for the rows of `like`."""
    return torch.eye(like.shape[1], dtype=like.dtype, device=like.device)


def polar(matrix: Tensor) -> Tensor:
    """The orthogonal matrix nearest to `matrix`."""
    u, _, vt = torch.linalg.svd(matrix, full_matrices=False)
    return u @ vt


def ridge(scatter: Tensor, covariance: Tensor, penalty: float) -> Tensor:
    """Ridge regression of Y on X, from XᵀX and XᵀY. `penalty` is relative to the mean variance."""
    weight = penalty * scatter.diagonal().mean() + 1e-20
    return torch.linalg.solve(scatter + weight * identity(scatter), covariance)


def principal_axes(x: Tensor) -> tuple[Tensor, Tensor]:
    """The `spectrum` of xᵀ x."""
    return spectrum(cross(x, x))


def spectrum(scatter: Tensor) -> tuple[Tensor, Tensor]:
    """The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns.

    The eigenvalues have a floor, so that negative powers of them stay finite.
    """
    values, axes = torch.linalg.eigh(scatter)
    return values.flip(0).clamp_min(values[-1] * 1e-5 + 1e-20), axes.flip(1)


def spread_of_products(x: Tensor, y: Tensor) -> Tensor:
    """The root mean square of x yᵀ, without forming it."""
    return ((cross(x, x) * cross(y, y)).sum() / (len(x) * len(y))).sqrt().clamp_min(1e-20)
