"""How alike two words are written. Only `spelling=True` uses this."""

import unicodedata

import torch
from rapidfuzz import fuzz, process
from torch import Tensor

WEIGHT = 0.3
"""What an identical spelling adds to CSLS."""
CHANCE = 0.4
"""Unrelated words are often this alike, so it earns nothing."""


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
