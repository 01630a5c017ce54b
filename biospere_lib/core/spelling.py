"""How alike two words are written. Only `spelling=True` uses this."""

import re
import unicodedata

import numpy as np
import torch
from anyascii import anyascii
from rapidfuzz import fuzz, process
from torch import Tensor

WEIGHT = 0.3
"""What an identical spelling adds to CSLS."""
CHANCE = 0.4
"""Unrelated words are often this alike, so it earns nothing."""
COMPARED_WORDS = 5000
BY_LETTERS, BY_CONSONANTS = (80, 5), (90, 4)
"""The least likeness of a pair, in percent, and the least length of its words."""
FEWEST_VOWELS = 0.15
"""With a lower share of vowels, a script is taken to leave them out, as Hebrew and Arabic do."""


def _plain(word: str) -> str:
    """Without case or accents."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def spelling_bonus(words: list[str], vocabulary: list[str], candidates: Tensor) -> Tensor:
    """The bonus of each word with each of its candidates, which are rows of `vocabulary`."""
    rows = candidates.flatten().tolist()
    plain = {row: _plain(vocabulary[row]) for row in set(rows)}
    queries = [word for word in map(_plain, words) for _ in range(candidates.shape[1])]
    percent = process.cpdist(queries, [plain[row] for row in rows], scorer=fuzz.ratio)
    likeness = torch.from_numpy(percent).to(candidates.device).view(candidates.shape) / 100
    return WEIGHT * (likeness - CHANCE).clamp_min(0) / (1 - CHANCE)


def look_alikes(source: list[str], target: list[str]) -> Tensor:
    """Pairs of rows of frequent words that are each other's nearest in spelling, once romanised."""
    sides = [
        [re.sub("[^a-z]", "", anyascii(word).lower()) for word in words[:COMPARED_WORDS]]
        for words in (source, target)
    ]
    cutoff, shortest = BY_LETTERS
    if any(map(_lacks_vowels, sides)):
        sides, (cutoff, shortest) = [list(map(_consonants, side)) for side in sides], BY_CONSONANTS
    likeness = process.cdist(*sides, scorer=fuzz.ratio, score_cutoff=cutoff, dtype=np.uint8)
    long_source, long_target = (np.strings.str_len(words) >= shortest for words in sides)
    likeness *= long_source[:, None] & long_target
    rows, partners = np.arange(len(likeness)), likeness.argmax(1)
    mutual = (likeness.argmax(0)[partners] == rows) & (likeness[rows, partners] > 0)
    return torch.from_numpy(np.stack([rows, partners], 1)[mutual])


def _lacks_vowels(words: list[str]) -> bool:
    letters = "".join(words)
    return sum(map(letters.count, "aeiou")) < FEWEST_VOWELS * len(letters)


def _consonants(word: str) -> str:
    """Such scripts mark vowels with y, v, w and h, and may have one letter for b and v, or f and p."""
    return re.sub("[aeiouyvwhb]", "", word).translate(str.maketrans("cqfz", "kkps"))
