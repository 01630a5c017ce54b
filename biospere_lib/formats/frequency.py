"""The order of a vocabulary: ranking it by wordfreq's lists, and noticing the alphabet's."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from langcodes import Language

from ..core.embeddings import Embeddings, fold
from ..core.errors import InputError

HOW_TO_NAME = "--source-language and --target-language, or --languages for align-many"


def check_language(language: str | None, name: object) -> None:
    from wordfreq import available_languages

    if language not in available_languages():
        codes = ", ".join(sorted(available_languages()))
        raise InputError(f"The language of {name} must be one of {codes} ({HOW_TO_NAME}).")


def by_frequency(
    table: Embeddings, language: str, count: int | None = None, lowest: float = 0
) -> Embeddings:
    """The `count` most frequent words, of those whose Zipf value in `language` is `lowest` or more.

    Words that wordfreq does not list come last, in the order that they had.
    """
    zipf = _zipf(table.words, language)
    # The lists ignore case. A file in order of frequency knows which form is commonest, and in
    # any other the lower-case one is the best guess.
    capitals = np.array([word != word.lower() for word in table.words], bool)
    capitals &= capitals.any() and not is_by_frequency(table.words, language)
    rows = np.lexsort((capitals, -zipf))
    return table.select(rows[zipf[rows] > lowest - 1e-3][:count].tolist())


def is_by_frequency(words: Sequence[str], language: str) -> bool:
    """Whether most of the commonest fiftieth of the words come, in some case, in the first tenth."""
    distinct = list(dict.fromkeys(map(fold, words)))
    commonest = np.argsort(-_zipf(distinct, language), kind="stable")[: 1 + len(distinct) // 50]
    return bool(distinct) and bool(np.median(commonest) <= len(distinct) / 10)


def _zipf(words: Sequence[str], language: str) -> np.ndarray:
    from wordfreq import get_frequency_dict
    from wordfreq.preprocess import preprocess_text

    listed, code = get_frequency_dict(language), Language.get(language)
    return 9 + np.log10([listed.get(preprocess_text(word, code), 1e-9) for word in words])


def is_alphabetical(words: Sequence[str]) -> bool:
    """Up or down, with room for a locale's own rules."""

    def sortedness(keys: Sequence) -> float:
        steps = [(a < b) - (a > b) for a, b in pairwise(keys)]
        return abs(sum(steps)) / max(10, sum(map(abs, steps)))

    # Serial numbers, such as w9 and w10, are in order too, but are sorted by their length first.
    serial = sortedness([(len(word), word) for word in words])
    return max(sortedness(words), sortedness([w.casefold() for w in words])) > max(0.8, serial)
