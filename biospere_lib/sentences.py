"""Sentence retrieval: find each sentence's translation among all those of the other language."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import torch
from torch import Tensor

from .alignment import Alignment
from .core.dictionary import check_order
from .core.embeddings import Embeddings
from .core.errors import InputError
from .core.linalg import unit
from .core.retrieval import Retrieval, Retriever
from .core.tokens import tokenise
from .evaluation import DEPTH, Scores, first_hit


@dataclass(frozen=True)
class SentenceScores:
    sentences: int
    token_coverage: float
    """The percentage of the queries' tokens that have a vector."""
    csls: Scores
    cosine: Scores


def sentence_vectors(sentences: Sequence[Sequence[str]], words: Embeddings) -> Tensor:
    """The idf-weighted mean of each sentence's distinct known words, or zero if it has none."""
    # Tokens have lost their case, so each stands for its commonest form.
    bags = [sorted({words.folded_rows[w] for w in s if w in words.folded_rows}) for s in sentences]
    rows = [row for bag in bags for row in bag]
    idf = {row: max(1, math.log10(len(bags) / count)) for row, count in Counter(rows).items()}
    new = words.vectors.new_tensor
    sizes = new([len(bag) for bag in bags], dtype=torch.long)
    sums = torch.nn.functional.embedding_bag(
        new(rows, dtype=torch.long),
        words.vectors,
        sizes.cumsum(0) - sizes,
        mode="sum",
        per_sample_weights=new([idf[row] for row in rows]),
    )
    return unit(sums)


def retrieve_sentences(
    alignment: Alignment, source: Sequence[str], target: Sequence[str], reverse: bool = False
) -> SentenceScores:
    """Score parallel sentences, where line i of `source` translates line i of `target`.

    With `reverse` the target's lines are the queries. Pairs with a blank side are left out.
    """
    if len(source) != len(target):
        raise InputError(f"The texts are not parallel: {len(source):,} and {len(target):,} lines.")
    lines = zip(target, source) if reverse else zip(source, target)
    pairs = [pair for a, b in lines if all(pair := (tokenise(a), tokenise(b)))]
    sides = alignment.sides(reverse)
    check_order(map(chain.from_iterable, zip(*pairs)), *sides)
    known = [sides[0].find(word) is not None for query, _ in pairs for word in query]
    if not any(known):
        raise InputError("No word of the queries has a vector; check their language.")
    queries, keys = (sentence_vectors(texts, side) for texts, side in zip(zip(*pairs), sides))
    retriever, usable = Retriever.both_ways(queries, keys)[0], queries.any(1).tolist()

    def scores(retrieval: Retrieval) -> Scores:
        found = retriever.search(list(range(len(pairs))), DEPTH, retrieval).rows.tolist()
        # A key that repeats the right sentence is right too.
        hits = (
            (usable[i] and pairs[j][1] == pairs[i][1] for j in row) for i, row in enumerate(found)
        )
        return Scores.of([first_hit(row) for row in hits])

    coverage = 100 * sum(known) / len(known)
    return SentenceScores(len(pairs), coverage, scores("csls"), scores("cosine"))
