"""Two generated languages with known answers."""

import torch

from ..core.dictionary import Dictionary
from ..core.draws import Draws
from ..core.embeddings import Embeddings
from ..core.linalg import polar


def toy_pair(
    words: int = 2000,
    dimensions: int = 32,
    noise: float = 0.3,
    overlap: float = 0.85,
    seed: int = 0,
) -> tuple[Embeddings, Embeddings, Dictionary]:
    """Clustered, anisotropic concepts, seen by each language with its own rotation and noise.

    A share `overlap` of each vocabulary names concepts that the other has too. A concept's
    frequency is similar in both. The word s17 translates to t17.
    """
    draws = Draws(seed, torch.device("cpu"))
    own = round(words * (1 - overlap))
    concepts = words + own
    scales = torch.arange(1, dimensions + 1, device="cpu") ** -0.3
    meanings = 0.7 * draws.normal(concepts, dimensions)
    # Topics of unequal sizes, and smaller groups within them.
    for count, spread in ((12, 1.0), (max(24, concepts // 25), 0.7)):
        cluster = (count * draws.uniform(concepts) ** 2).long()
        meanings += spread * draws.normal(count, dimensions)[cluster]
    shuffled, sides = draws.permutation(concepts), []
    for letter, named in (("s", shuffled[:words]), ("t", shuffled[own:])):
        named = named[((named + 5).log() + 0.4 * draws.normal(words)).argsort()]
        vectors = (meanings[named] + noise * draws.normal(words, dimensions)) * scales
        rotation = polar(draws.normal(dimensions, dimensions))
        sides.append(Embeddings([f"{letter}{n}" for n in named.tolist()], vectors @ rotation))
    answers = [(f"s{n}", f"t{n}") for n in sorted(shuffled[own:words].tolist())]
    return sides[0], sides[1], Dictionary(answers, "toy answers")
