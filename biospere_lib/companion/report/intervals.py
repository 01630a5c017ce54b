"""95% intervals for the difference between two methods that were scored on the same words."""

from collections.abc import Sequence
from math import hypot, inf
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


class Interval(NamedTuple):
    centre: float
    reach: float

    @property
    def low(self) -> float:
        return self.centre - self.reach

    @property
    def high(self) -> float:
        return self.centre + self.reach

    def __str__(self) -> str:
        low, high = (
            max(self.low, -100),
            min(self.high, 100),
        )  # no difference of percentages is larger
        ends = f"{signed(low)} to {signed(high)}" if self.reach < inf else "too few runs"
        return f"{signed(self.centre)} ({ends})"


def signed(points: float | None) -> str:
    return "none given" if points is None else f"{points:+z.1f}".replace("-", "−")


def interval_of_mean(values: ArrayLike) -> Interval:
    """Student's. One value says nothing of the spread."""
    values = np.asarray(values, float)
    reach = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values) if len(values) > 1 else inf
    return Interval(float(values.mean()), float(reach))


def paired_interval(first: np.ndarray, second: np.ndarray) -> Interval:
    """In points, from tables of right answers with a row for each seed and a column for each word.

    Words and seeds are both samples, so their errors add in quadrature. If both tables have one
    seed, the interval allows for the choice of words alone.
    """
    differences = 100 * (first.astype(float) - second)
    over_words = interval_of_mean(differences.mean(0))
    over_seeds = interval_of_mean(differences.mean(1)).reach if len(differences) > 1 else 0
    return Interval(over_words.centre, hypot(over_words.reach, over_seeds))


def pooled(intervals: Sequence[Interval]) -> Interval:
    """The mean over pairs. They are a sample too, so their disagreement widens the interval."""
    within = hypot(*(one.reach for one in intervals)) / len(intervals)
    between = interval_of_mean([one.centre for one in intervals])
    return Interval(between.centre, hypot(within, between.reach if len(intervals) > 1 else 0))
