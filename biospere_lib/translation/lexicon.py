"""The words of two texts in one space, and word-by-word translation through it.

An alignment lacks many of a text's tokens: marks, one-letter words, compounds. They get vectors
from their parts and from the company that they keep, with no bilingual data.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from ..alignment import Alignment
from ..core.dictionary import check_order
from ..core.draws import Draws
from ..core.embeddings import Embeddings
from ..core.errors import InputError
from ..core.linalg import cross, principal_axes, ridge, unit
from ..core.maps import normalise
from ..core.neighbours import match, top_k

PAD, END, UNKNOWN, START = range(4)
SYMBOLS = ("<pad>", "</s>", "<unk>", "<s>")
CONTEXT_WEIGHT = 0.8
HALF_TRUSTED = 5
"""A word seen this often has its contexts count half."""
CANDIDATES = 50
TEMPERATURE = 0.02
BALANCE = 0.85
FEWEST_KNOWN = 10
type Text = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Vocabulary:
    """One language. The first rows are `SYMBOLS`."""

    words: list[str]
    vectors: Tensor
    partners: list[int]
    """Each word's translation, as a row of the other language."""

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def encode(self, tokens: Iterable[str]) -> list[int]:
        return [self.rows.get(token, UNKNOWN) for token in tokens]


@dataclass(frozen=True)
class Lexicon:
    sides: tuple[Vocabulary, Vocabulary]

    def word_by_word(self, tokens: Iterable[str], reverse: bool = False) -> list[str]:
        """Each token's translation. One that is unknown is copied."""
        own, other = self.sides[reverse], self.sides[not reverse]
        return [other.words[own.partners[own.rows[t]]] if t in own.rows else t for t in tokens]


def build_lexicon(
    alignment: Alignment,
    source: Text,
    target: Text,
    words: int = 20_000,
    width: int = 192,
    aligned: bool = True,
    contexts: bool = True,
) -> Lexicon:
    """The tokens that occur twice or more. Without `aligned` the vectors are random.

    Without `contexts`, as in the published systems, a word has its aligned vector or is unknown,
    and its partner is the best by CSLS.
    """
    # A resumed run builds this again, and CUDA's weighted and sparse sums do not repeat exactly.
    known = [Embeddings(side.words, side.vectors.cpu()) for side in alignment.sides()]
    draws, texts = Draws(0, torch.device("cpu")), (source, target)
    counts = [_counts(text, words) for text in texts]
    _check_languages(alignment, counts)
    # Marks and numbers are written alike in both texts, and so share a vector.
    shared = sorted(t for t in counts[0].keys() & counts[1].keys() if not any(map(str.isalpha, t)))
    marks = Embeddings(shared, unit(draws.normal(len(shared), alignment.source.dimensions)))
    if contexts:
        x, y = (_described(*own, marks) for own in zip(texts, counts, known))
    else:
        (of_source, x), (of_target, y) = (_looked_up(*own, marks) for own in zip(counts, known))
        counts = [of_source, of_target]
    axes = principal_axes(torch.cat([x, y]))[1][:, :width]
    x, y = (unit(v @ axes if aligned else draws.normal(len(v), axes.shape[1])) for v in (x, y))
    if contexts:
        of_x, of_y = (_shares(own, x) for own in counts)
        best = _partners(x, y, of_x, of_y), _partners(y, x, of_y, of_x)
    else:
        best = match((x, y))[:2]
    partners = [(rows + len(SYMBOLS)).tolist() for rows in best]
    symbols = unit(draws.normal(len(SYMBOLS), x.shape[1]))
    first, second = (
        Vocabulary([*SYMBOLS, *own], torch.cat([symbols, vectors]), [*range(len(SYMBOLS)), *chosen])
        for own, vectors, chosen in zip(counts, (x, y), partners)
    )
    return Lexicon((first, second))


def _counts(text: Text, most: int) -> dict[str, int]:
    common = Counter(token for sentence in text for token in sentence).most_common(most)
    return {token: count for token, count in common if count > 1}


def _check_languages(alignment: Alignment, counts: list[dict[str, int]]) -> None:
    check_order(counts, *alignment.sides())
    for n, name in enumerate(("source", "target")):
        own, other = (sum(s.find(w) is not None for w in counts[n]) for s in alignment.sides(n > 0))
        if own < FEWEST_KNOWN or other > 2 * own:
            raise InputError(
                f"Only {own} of the {name} text's repeated words are in the alignment's "
                f"{name} language; check the language, and give it thousands of sentences."
            )


def _looked_up(
    counts: dict[str, int], known: Embeddings, marks: Embeddings
) -> tuple[dict[str, int], Tensor]:
    """The counts of the words that have a vector, and those vectors."""
    vectors = {}
    for word in counts:
        table = marks if word in marks.rows else known
        if (row := table.find(word)) is not None:
            vectors[word] = table.vectors[row]
    return {word: counts[word] for word in vectors}, unit(torch.stack(list(vectors.values())))


def _parts(word: str, known: Embeddings) -> list[int]:
    """The rows of the longest known ending and beginning of a compound or an inflected form."""
    sizes = range(min(len(word) - 1, 30), 3, -1)
    ends = ([word[-n:] for n in sizes], [word[:n] for n in sizes])
    found = (
        next((r for part in parts if (r := known.find(part)) is not None), None) for parts in ends
    )
    return [row for row in found if row is not None]


def _described(text: Text, counts: dict[str, int], known: Embeddings, marks: Embeddings) -> Tensor:
    """For each word, its vector or a guess at it, beside a summary of its contexts."""
    vectors = known.vectors.new_zeros(len(counts), known.dimensions)
    guessed = torch.ones_like(vectors[:, 0], dtype=torch.bool)
    for row, word in enumerate(counts):
        table = marks if word in marks.rows else known
        found = table.find(word)
        vectors[row] = table.vectors[_parts(word, known) if found is None else [found]].sum(0)
        guessed[row] = found is None
    vectors, rows = unit(vectors), {word: row for row, word in enumerate(counts)}
    sentences = [[rows[token] for token in sentence if token in rows] for sentence in text]
    parts = vectors
    seen = vectors.new_tensor(list(counts.values()))[:, None]
    trust = seen / (seen + HALF_TRUSTED)
    for _ in range(2):
        contexts = _contexts(sentences, vectors)
        # Learn from the known words how contexts predict a vector (Khodak et al., 2018).
        weighted = contexts * seen.log() * ~guessed[:, None]
        predicted = contexts @ ridge(cross(weighted, contexts), cross(weighted, vectors), 1)
        vectors = torch.where(guessed[:, None], unit(parts + trust * unit(predicted)), vectors)
    return unit(torch.cat([vectors, CONTEXT_WEIGHT * trust * _contexts(sentences, vectors)], 1))


def _contexts(sentences: list[list[int]], vectors: Tensor) -> Tensor:
    """The words just before, just after and near each word, weighted by positive PMI.

    They are sums of shared vectors, so they can be compared across the languages.
    """
    size, reach = len(vectors), 6
    gap = [-1] * reach
    stream = torch.tensor([row for one in sentences for row in one + gap], device=vectors.device)
    summaries = []
    for shifts in ([1], [-1], [n for n in range(-reach, reach + 1) if n]):
        codes = []
        for shift in shifts:
            other = stream.roll(shift)
            codes.append((stream * size + other)[(stream >= 0) & (other >= 0)])
        pairs, together = torch.cat(codes).unique(return_counts=True)
        word, context, together = pairs // size, pairs % size, together.float()
        of_word, of_context = (rows.bincount(together, size) for rows in (word, context))
        pmi = (together * together.sum() / (of_word[word] * of_context[context])).log()
        weights = pmi.clamp_min(0) * together.sqrt()
        table = torch.sparse_coo_tensor(
            torch.stack([word, context]), weights, (size, size), device="cpu", check_invariants=True
        )
        summaries.append(normalise(table @ vectors))
    return unit(torch.cat(summaries, 1))


def _shares(counts: dict[str, int], like: Tensor) -> Tensor:
    return like.new_tensor(list(counts.values())) / sum(counts.values())


def _partners(x: Tensor, y: Tensor, supply: Tensor, demand: Tensor) -> Tensor:
    """Each word's best target, with prices that make each target about as common as it should be."""
    cosines, rows = top_k(x, y, CANDIDATES)
    prices = torch.zeros_like(demand)
    for _ in range(30):
        choices = (cosines / TEMPERATURE - prices[rows]).softmax(1)
        used = rows.flatten().bincount((choices * supply[:, None]).flatten(), len(y))
        # Only in part: a word may well be commoner in one language than its translation is.
        prices = BALANCE * (prices + (used / demand).clamp_min(1e-12).log())
    return rows.gather(1, choices.argmax(1, True))[:, 0]
