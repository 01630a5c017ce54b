"""How far a measured share can be trusted."""

import math


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """The 95% interval, in percent, of a share that was seen `right` times in `total`."""
    z = 1.959964
    centre = (right + z**2 / 2) / (total + z**2)
    half = z * math.sqrt(right * (total - right) / total + z**2 / 4) / (total + z**2)
    return 100 * max(centre - half, 0), 100 * min(centre + half, 1)


def binomial_tail(hits: int, total: int, rate: float) -> float:
    """The probability of `hits` or more in `total` trials that each succeed at that rate."""
    return sum(
        math.comb(total, n) * rate**n * (1 - rate) ** (total - n) for n in range(hits, total + 1)
    )
