"""The paper's claims as differences that can be measured, and the rule that judges them."""

from dataclasses import dataclass
from functools import cached_property, partial
from math import inf
from statistics import mean
from typing import Any, NamedTuple

from ...methods import BASELINES, find_method
from .intervals import Interval, interval_of_mean, paired_interval, pooled
from .results import Results

HOLDS, FAILS, UNTOLD = "Holds", "Does not hold", "Cannot be told here"
SUPERVISED = tuple(name for name in BASELINES if find_method(name).seeds == "required")
UNSUPERVISED = tuple(name for name in BASELINES if name not in SUPERVISED)
type Bounds = tuple[float, float]
BETTER, NEARLY_AS_GOOD, LEVEL = (0, inf), (-3, inf), (-3, 3)
UNTESTED = {
    "It leads on Hebrew (Table 2)": "there are no vectors",
    "It suffers less from hubs (1)": "the paper names no measure",
    "Its scores on Wikipedia's vectors are as printed": "we have other vectors",
}


def verdict(interval: Interval | None, claimed: Bounds) -> str:
    """A claim holds if the whole interval is as it says, and does not if none of it is."""
    if interval and claimed[0] < interval.low and interval.high < claimed[1]:
        return HOLDS
    if interval and (interval.high < claimed[0] or claimed[1] < interval.low):
        return FAILS
    return UNTOLD


class Comparison(NamedTuple):
    pair: str
    rival: str
    difference: Interval
    telling: bool
    """Whether any run of either aligned. Two failures say nothing of which method is the better."""


@dataclass(frozen=True)
class Claim:
    """That `row` less the best of `rivals` lies within `claimed`, in points of precision at 1."""

    text: str
    results: Results
    row: str
    rivals: tuple[str, ...]
    claimed: Bounds = BETTER

    @cached_property
    def comparisons(self) -> list[Comparison]:
        results, found = self.results, []
        for pair in results.pairs:
            rivals = [rival for rival in self.rivals if (rival, pair) in results.cells]
            if rivals and (self.row, pair) in results.cells:
                rival = max(rivals, key=partial(results.score, pair=pair))
                difference = paired_interval(*(results.right(r, pair) for r in (self.row, rival)))
                sides = [results.cells[row, pair] for row in (self.row, rival)]
                if any(len(runs) == 1 and not runs[0]["aligned"] for runs in sides):
                    # Converging is partly luck, and a lone failure does not say how often it fails.
                    difference = difference._replace(reach=inf)
                telling = any(run["aligned"] for runs in sides for run in runs)
                found.append(Comparison(pair, rival, difference, telling))
        return found

    @property
    def difference(self) -> Interval | None:
        telling = [one.difference for one in self.comparisons if one.telling]
        return pooled(telling) if telling else None

    @property
    def languages(self) -> str:
        """Those whose pairs with English the verdict rests on."""
        return ", ".join(one.pair.split("-")[-1] for one in self.comparisons if one.telling)

    @property
    def verdict(self) -> str:
        return verdict(self.difference, self.claimed)

    @property
    def published(self) -> float | None:
        """The same difference in the paper's own table, on the pairs that count in ours."""
        table, gaps = self.results.published, []
        for pair, way in ((c.pair, way) for c in self.comparisons if c.telling for way in (0, 1)):
            own, *others = (
                table[r][pair][way] if r in table else None for r in (self.row, *self.rivals)
            )
            if own is not None and any(others):
                gaps.append(own - max(filter(None, others)))
        return mean(gaps) if gaps else None


def claims() -> dict[str, Claim]:
    one, two, three, four = (Results(f"spacy-table{number}") for number in range(1, 5))
    reweighted = "CycleGAN + Sym-Wh."
    return {
        "lead": Claim(
            "It beats the other unsupervised methods (Table 1)", one, "biospere", UNSUPERVISED
        ),
        "supervised": Claim(
            "It is nearly level with supervised methods (Table 1)",
            one,
            "biospere",
            SUPERVISED,
            NEARLY_AS_GOOD,
        ),
        "hard": Claim("It leads on difficult languages (Table 2)", two, "biospere", UNSUPERVISED),
        "limited": Claim(
            "It leads on a limited vocabulary (Table 3)", three, "biospere", UNSUPERVISED
        ),
        "cycle": Claim(
            "The CycleGAN beats a one-way GAN (Table 4)", four, "CycleGAN", ("MUSE GAN",)
        ),
        "correspond": Claim(
            "Re-weighting improves on the CycleGAN (Table 4)", four, reweighted, ("CycleGAN",)
        ),
        "procrustes": Claim(
            "Re-weighting and Procrustes are comparable (3.2)",
            four,
            reweighted,
            ("CycleGAN + Procrustes",),
            LEVEL,
        ),
        "drift": Claim("CPD improves on re-weighting (Table 4)", four, "BioSpere", (reweighted,)),
        "robust": Claim(
            "A poor checkpoint costs little in the end (Table 4)",
            four,
            "BioSpere with Bad-GAN",
            ("BioSpere",),
            NEARLY_AS_GOOD,
        ),
        "induction": Claim(
            "Two maps induce a better dictionary than one (2.2)",
            four,
            reweighted,
            ("Sym-Wh. from one map",),
        ),
        "criterion": Claim(
            "Its criterion picks better than MUSE's (2.5)",
            four,
            "CycleGAN",
            ("CycleGAN by MUSE's criterion",),
        ),
    }


class Coverage(NamedTuple):
    text: str
    gaps: dict[str, float]
    difference: Interval
    verdict: str


def coverage_claim(record: dict[str, Any]) -> Coverage:
    """Figure 2's, on the languages that have the 50,000 words at which the paper sees a plateau."""
    curves = {row["language"]: dict(zip(row["words"], row["covered"])) for row in record["rows"]}
    gaps = {name: at[10_000] - at[50_000] for name, at in curves.items() if 50_000 in at}
    difference = interval_of_mean(list(gaps.values()))
    text = "10,000 words cover at most 10 points less text than 50,000 (Figure 2)"
    return Coverage(text, gaps, difference, verdict(difference, (-10, inf)))
