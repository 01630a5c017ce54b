"""Two displays of a finished alignment: the picture of the result, and the word explorer."""

import json
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
from IPython.display import HTML

from ...alignment import Alignment, confidence
from ...core.maps import Space
from ...core.neighbours import top_k
from ..experiments import Example
from .charts import heatmaps

EXPLORED_WORDS = 10_000


def before_and_after(example: Example, alignment: Alignment, count: int = 14) -> go.Figure:
    """The cosines between some words and their gold translations, as trained and as aligned."""
    words, translations = zip(*example.familiar(count), strict=True)
    width = min(example.source.dimensions, example.target.dimensions)
    frames = {}
    for label, one in (("as trained", example.through(Space())), ("aligned", alignment)):
        source, target = one.sides()
        x = source.vectors[[source.row(word) for word in words], :width]
        y = target.vectors[[target.row(word) for word in translations], :width]
        frames[label] = x @ y.T, words, translations
    return heatmaps(frames, "The two languages, ", first=1)


def explorer(alignment: Alignment, languages: tuple[str, str], first_word: str) -> HTML:
    """A search box over the most frequent words. Every answer is in the page."""
    sides = [_side(alignment, reverse) | {"name": languages[reverse]} for reverse in (False, True)]
    data = json.dumps({"sides": sides, "first": first_word}, separators=(",", ":"))
    page = Path(__file__).with_name("explorer.html").read_text("utf-8")
    return HTML(page.replace("DATA", data.replace("<", "\\u003c")))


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
