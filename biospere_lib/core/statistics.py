"""How far a measured share can be trusted."""

import math


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """The 95% interval, in percent, of a share that was seen `right` times in `total`."""
    z = 1.959964
    centre = (right + z**2 / 2) / (total + z**2)
    half = z * math.sqrt(right * (total - right) / total + z**2 / 4) / (total + z**2)
    return 100 * max(centre - half, 0), 100 * min(centre + half, 1)
