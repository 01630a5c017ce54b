"""Section 2.3, Transform: Coherent Point Drift (Myronenko and Song, 2010)."""

import math
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from ..core.linalg import cross, dots, identity, ridge
from ..core.maps import Affine, Chain, Directions, Space
from ..core.neighbours import score_blocks
from ..core.progress import Progress, counted, silent
from ..core.settings import Settings, setting

# Weights below 2^-60 change no sum, and the denormal numbers beyond them are slow.
_SMALLEST_EXPONENT = -60
_BITS = math.log2(math.e)


class TransformSettings(Settings):
    kind: Literal["affine", "similarity"] = setting("affine", "Family of the motion")
    outliers: float = setting(0.1, "Weight of the uniform component", ge=0, lt=1)
    steps: int = setting(1, "Most EM steps in each direction; 0 skips Transform", ge=0)
    tolerance: float = setting(0, "EM ends once its loss moves by less than this share", ge=0)
    words: int = setting(25_000, "Most frequent words in each cloud", ge=10)


class DriftStep(NamedTuple):
    motion: Affine
    variance: float
    inliers: float
    """The share of the data that the centroids explained in this step."""
    loss: float
    """The mean negative log-likelihood before this step's update (equation 4)."""


class Drift(NamedTuple):
    motion: Affine
    history: tuple[DriftStep, ...]


class Registration(NamedTuple):
    forward: Drift
    """Moves X_C onto Y_C."""
    backward: Drift
    """Moves Y_C onto X_C."""
    space: Space
    """One space of the same width, from the sum of the motions' matrices. It has no shifts."""
    side_by_side: Space
    """(X_T, X_C) and (Y_C, Y_T), whose cosine is nearly the mean of those in the directions."""

    @property
    def directions(self) -> Directions:
        """The spaces of (X_T, Y_C) and of (X_C, Y_T)."""
        forward, backward = (Chain((one.motion,)) for one in (self.forward, self.backward))
        return Space(source=forward), Space(target=backward)


def transform(
    x: Tensor,
    y: Tensor,
    settings: TransformSettings = TransformSettings(),
    progress: Progress = silent,
) -> Registration:
    """Run Coherent Point Drift in both directions on X_C and Y_C."""
    x, y = x[: settings.words], y[: settings.words]
    forward, backward = drift(x, y, settings, progress), drift(y, x, settings, progress)
    form = forward.motion.linear_part(x) + backward.motion.linear_part(y).T
    sides = _beside_itself(forward.motion, x, 1), _beside_itself(backward.motion, y, -1)
    return Registration(forward, backward, Space.factored(form), Space(*sides))


def _beside_itself(motion: Affine, x: Tensor, order: int) -> Chain:
    """Each row once moved and once as it is, with the halves equally long on average."""
    length, shift = motion(x).norm(dim=1).mean().clamp_min(1e-20), motion(0 * x[:1])[0]
    matrices, shifts = [motion.linear_part(x) / length, identity(x)], [shift / length, 0 * shift]
    return Chain((Affine(torch.cat(matrices[::order], 1), torch.cat(shifts[::order])),))


def drift(
    centroids: Tensor,
    data: Tensor,
    settings: TransformSettings = TransformSettings(),
    progress: Progress = silent,
) -> Drift:
    """Move a mixture of equal Gaussians at `centroids`, as one body, to explain `data`."""
    gap = (centroids.mean(0) - data.mean(0)).square().mean()
    spread = sum((cloud - cloud.mean(0)).square().mean() for cloud in (centroids, data))
    variance = max(float(gap + spread), 1e-20)
    # Identical clouds would drive the variance to zero, and the posterior to 0/0.
    floor = variance * 1e-5
    motion = Affine()
    history: list[DriftStep] = []
    for _ in counted("Transform", settings.steps, progress):
        posterior = expectation(centroids, motion(centroids), data, variance, settings.outliers)
        inliers = float(posterior.of_data.mean())
        if inliers < 1e-9:
            break
        motion, variance = maximisation(centroids, data, posterior, settings.kind)
        variance = max(variance, floor)
        gain = abs(history[-1].loss - posterior.loss) if history else math.inf
        history.append(DriftStep(motion, variance, inliers, posterior.loss))
        if gain < settings.tolerance * abs(posterior.loss):
            break
    return Drift(motion, tuple(history))


class Posterior(NamedTuple):
    """All that the M-step needs of P, the (data, centroids) matrix that is never formed."""

    of_data: Tensor
    """Row sums."""
    of_centroids: Tensor
    """Column sums."""
    weighted_centroids: Tensor
    """P times the centroids."""
    loss: float


def expectation(
    centroids: Tensor, moved: Tensor, data: Tensor, variance: float, outliers: float
) -> Posterior:
    """The E-step: P[n, m] ∝ exp(-‖data_n - moved_m‖² / 2σ²), with a share left for outliers."""
    (m, d), n = centroids.shape, len(data)
    log_gaussian = d / 2 * math.log(2 * math.pi * variance) + math.log(m / (1 - outliers))
    log_uniform = log_gaussian + math.log(outliers / n) if outliers else -math.inf
    of_data, of_centroids = data.new_empty(n), data.new_zeros(m)
    weighted, log_density = torch.empty_like(data), data.new_empty(n)
    own_terms, columns = data.square().sum(1) / (2 * variance), centroids.T.contiguous()
    bias = moved.square().sum(1) * (-_BITS / (2 * variance))
    for rows, exponents in score_blocks(data * (_BITS / variance), moved, bias):
        peaks = exponents.amax(1)
        weights = exponents.sub_(peaks[:, None]).clamp_(min=_SMALLEST_EXPONENT).exp2_()
        totals = weights.sum(1)
        log_mixture = peaks / _BITS + totals.log() - own_terms[rows]
        log_density[rows] = log_mixture.logaddexp(data.new_tensor(log_uniform))
        of_data[rows] = (log_mixture - log_density[rows]).exp()
        shares = of_data[rows] / totals
        of_centroids += shares @ weights
        weighted[rows] = dots(weights, columns) * shares[:, None]
    return Posterior(of_data, of_centroids, weighted, log_gaussian - float(log_density.mean()))


def maximisation(
    centroids: Tensor, data: Tensor, posterior: Posterior, kind: str
) -> tuple[Affine, float]:
    """The M-step: the motion and variance that best explain the posterior, in closed form."""
    total = posterior.of_data.sum()
    centroid_mean = posterior.of_centroids @ centroids / total
    data_mean = posterior.of_data @ data / total
    centroids, data = centroids - centroid_mean, data - data_mean
    covariance = cross(posterior.weighted_centroids, data)
    scatter = cross(centroids * posterior.of_centroids[:, None], centroids)
    if kind == "affine":
        # Directions in which the centroids do not vary are left as they are.
        matrix = identity(data) + ridge(scatter, covariance - scatter, 1e-6)
    else:
        u, s, vt = torch.linalg.svd(covariance)
        signs = torch.ones_like(s)
        signs[-1] = torch.linalg.det(u @ vt).sign()
        matrix = (u * signs) @ vt * (s @ signs) / scatter.trace().clamp_min(1e-20)
    residual = posterior.of_data @ data.square().sum(1) - (covariance * matrix).sum()
    variance = float(residual / (total * data.shape[1]))
    return Affine(matrix, data_mean - centroid_mean @ matrix), variance
