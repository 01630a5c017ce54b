"""Word translation scores by MUSE's protocol (Conneau et al., 2018)."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from .alignment import Alignment
from .core.dictionary import Dictionary
from .core.embeddings import fold
from .core.errors import InputError
from .core.retrieval import Retrieval
from .core.statistics import wilson_interval

DEPTH = 10
"""How far down the ranking a gold translation is looked for."""


@dataclass(frozen=True)
class Scores:
    """Percentages of the scored words, under one way of ranking."""

    precision_at_1: float
    precision_at_5: float
    precision_at_10: float
    mrr: float
    """Mean reciprocal rank, also out of 100. A rank beyond 10 counts as zero."""
    interval: tuple[float, float]
    """Wilson's 95% interval of precision at 1."""

    @staticmethod
    def of(ranks: Sequence[float]) -> Scores:
        at_1, at_5, at_10 = (sum(rank <= k for rank in ranks) for k in (1, 5, 10))
        percent = 100 / len(ranks)
        mrr = percent * sum(1 / rank for rank in ranks)
        interval = wilson_interval(at_1, len(ranks))
        return Scores(percent * at_1, percent * at_5, percent * at_10, mrr, interval)


@dataclass(frozen=True)
class Answer:
    """How one word fared under CSLS."""

    word: str
    translation: str
    gold: tuple[str, ...]
    rank: float
    """The rank of the best gold translation; infinite beyond 10."""


@dataclass(frozen=True)
class Evaluation:
    dictionary: str
    words: int
    """How many distinct words were scored."""
    coverage: float
    """The percentage of the dictionary's words that have a vector, as does a translation."""
    seed_words: int
    """How many of the covered words were seeds."""
    seeds_scored: bool
    """Seed words are left out, unless they came from `identical`."""
    csls: Scores
    cosine: Scores
    unseeded: Scores | None
    """After `identical`: the CSLS scores of the words that were not seeds."""
    answers: tuple[Answer, ...] = field(repr=False)


def first_hit(ranking: Iterable[bool]) -> float:
    """The place, from 1, of the first true entry; infinite if there is none."""
    return next((place for place, hit in enumerate(ranking, 1) if hit), math.inf)


def evaluate(alignment: Alignment, gold: Dictionary, reverse: bool = False) -> Evaluation:
    """Score an alignment. The first column of `gold` is always the language of the queries.

    A word is right at k when any of its gold translations, in any case, is among the k best of the
    target vocabulary. Words that lack a vector lower the coverage and are not scored.
    """
    source, target = alignment.sides(reverse)
    gold.check(source, target)
    # A dictionary in lower case cannot say which form of a word it means, so the commonest is taken.
    cased = any(word != word.lower() for word, _ in gold.pairs)
    rows = {w: source.find(w) if cased else source.folded_rows.get(fold(w)) for w, _ in gold.pairs}
    accepted: dict[int, list[str]] = {}
    for word, translation in gold.pairs:
        if (row := rows[word]) is not None and target.find(translation) is not None:
            accepted.setdefault(row, []).append(translation)
    uncovered = [word for word, row in rows.items() if row not in accepted]
    coverage = 100 * len(accepted) / (len(accepted) + len(uncovered))

    seed_words = {fold(pair[reverse]) for pair in alignment.seeds}
    seeded = {row for row in accepted if fold(source.words[row]) in seed_words}
    queries = [row for row in accepted if alignment.identical or row not in seeded]
    if not queries:
        raise InputError(f"Every known word of {gold.name} was a seed, so none is left to score.")

    def answers(retrieval: Retrieval) -> list[Answer]:
        found = alignment.search(queries, DEPTH, reverse, retrieval)
        return [
            _answer(source.words[row], [target.words[j] for j in ranked], accepted[row])
            for row, ranked in zip(queries, found.rows.tolist(), strict=True)
        ]

    by_csls = answers("csls")
    unseeded = [one.rank for row, one in zip(queries, by_csls, strict=True) if row not in seeded]
    return Evaluation(
        dictionary=gold.name,
        words=len(queries),
        coverage=coverage,
        seed_words=len(seeded),
        seeds_scored=alignment.identical,
        csls=Scores.of([one.rank for one in by_csls]),
        cosine=Scores.of([one.rank for one in answers("cosine")]),
        unseeded=Scores.of(unseeded) if alignment.identical and unseeded else None,
        answers=tuple(by_csls),
    )


def _answer(word: str, ranked: list[str], gold: list[str]) -> Answer:
    rank = first_hit(fold(candidate) in map(fold, gold) for candidate in ranked)
    return Answer(word, ranked[0], tuple(dict.fromkeys(gold)), rank)
