"""Two displays of a finished alignment: the picture of the result, and the word explorer."""

from typing import Any

import plotly.graph_objects as go
from IPython.display import HTML

from ...alignment import Alignment, confidence
from ...core.neighbours import top_k
from ..experiments import Example
from .films import heatmap_film
from .prose import widget

EXPLORED_WORDS = 10_000


def before_and_after(example: Example, alignment: Alignment, count: int = 14) -> go.Figure:
    """The cosines between some words and their gold translations, as trained and as aligned."""
    words, translations = example.spelt(pairs := example.familiar(count))
    source, target = alignment.sides()
    x = source.vectors[[source.row(word) for word in words]]
    y = target.vectors[[target.row(word) for word in translations]]
    cosines = {"as trained": example.x[pairs[:, 0]] @ example.y[pairs[:, 1]].T, "aligned": x @ y.T}
    frames = {label: (matrix, words, translations) for label, matrix in cosines.items()}
    return heatmap_film(frames, "The two languages, ", first=1)


def explorer(alignment: Alignment, languages: tuple[str, str], first_word: str) -> HTML:
    """A search box over the most frequent words. Every answer is in the page."""
    sides = [_side(alignment, reverse) | {"name": languages[reverse]} for reverse in (False, True)]
    return widget("explorer", {"sides": sides, "first": first_word})


def _side(alignment: Alignment, reverse: bool) -> dict[str, Any]:
    own, other = alignment.sides(reverse)
    shown = own.head(EXPLORED_WORDS)
    found = alignment.search(range(len(shown)), 20, reverse)
    rows, places = found.rows[:, :5].unique(return_inverse=True)
    return {
        "words": shown.words,
        "answers": [other.words[row] for row in rows.tolist()],
        "translations": places.tolist(),
        "percent": (100 * confidence(found.scores)[:, :5]).round().int().tolist(),
        "neighbours": top_k(shown.vectors, shown.vectors, 6).rows[:, 1:].tolist(),
    }
