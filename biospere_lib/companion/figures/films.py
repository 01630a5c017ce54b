"""Figures to play with. They need no kernel: a slider steps through frames that are already drawn."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import plotly.graph_objects as go

from .charts import Points, as_text, bars, clouds, extent, far_apart, numbers, styled

NAMED_AMONG = 60
"""The first rows hold the words that a reader is likeliest to know."""
# The scale fades to nothing, so that it suits a light page and a dark one.
SHADES = [[0, "rgba(30,130,210,0.04)"], [0.45, "rgba(30,130,210,0.4)"], [1, "rgba(10,105,200,1)"]]


def cloud_film(
    frames: Mapping[Any, Mapping[str, Points]], prefix: str, x_title: str = "", y_title: str = ""
) -> go.Figure:
    """Clouds on axes that stay put."""
    return _cloud_film(frames, clouds, prefix, x_title, y_title)


def pair_film(
    frames: Mapping[Any, Mapping[str, Points]], prefix: str, x_title: str = "", y_title: str = ""
) -> go.Figure:
    """Two clouds whose rows are partners, as far as both go. Some pairs are named, and joined."""
    stills = list(frames.values())
    places = [numbers(p.positions) for groups in (stills[0], stills[-1]) for p in groups.values()]
    count, span = min(map(len, places)), np.ptp(np.concatenate(places), axis=0)
    named = far_apart(*(one[:count] for one in places), among=NAMED_AMONG, span=span)
    figure = _cloud_film(frames, partial(_joined, named), prefix, x_title, y_title)
    return figure.update_layout(meta={"glides": True})


def _cloud_film(
    frames: Mapping[Any, Mapping[str, Points]],
    draw: Callable,
    prefix: str,
    x_title: str,
    y_title: str,
) -> go.Figure:
    across, up = extent(points for groups in frames.values() for points in groups.values())
    drawn = {label: draw(groups, across.mean()) for label, groups in frames.items()}
    figure = styled(_with_slider(drawn, prefix), x_title, y_title, 540)
    return figure.update_layout(xaxis_range=across, yaxis_range=up)


def _joined(named: list[int], groups: Mapping[str, Points], middle: float) -> list[go.Scatter]:
    sides = [numbers(points.positions) for points in groups.values()]
    ends = [side[named] for side in sides]
    x, y = np.stack([*ends, np.full_like(ends[0], np.nan)], 1).reshape(-1, 2).T
    look = {"line": {"color": "#888", "width": 1.5}, "showlegend": False, "hoverinfo": "skip"}
    # Of two partners, the lower is named below, so that their names keep apart.
    below = [np.zeros(len(side), bool) for side in sides]
    below[0][named] = ends[0][:, 1] < ends[1][:, 1]
    below[1][named] = ~below[0][named]
    marked = {name: points._replace(named=named) for name, points in groups.items()}
    return [
        *clouds(marked, middle, below),
        go.Scatter(x=x, y=y, mode="lines", meta="links", **look),
    ]


def bar_film(
    labels: Iterable[object], frames: Mapping[Any, Any], prefix: str, x_title: str
) -> go.Figure:
    """The same bars at several lengths."""
    names = list(labels)
    stills = {label: bars(names, {"": values}, x_title) for label, values in frames.items()}
    layout = next(iter(stills.values())).layout
    longest = max(numbers(values).max() for values in frames.values())
    figure = _with_slider({label: list(still.data) for label, still in stills.items()}, prefix)
    return figure.update_layout(layout, height=layout.height + 90, xaxis_range=(0, longest))


def heatmap_film(
    frames: Mapping[Any, tuple[Any, Sequence[str], Sequence[str]]],
    prefix: str,
    quantity: str = "cosine",
    first: int = 0,
) -> go.Figure:
    """Each frame is a matrix with the labels of its rows and of its columns."""
    look = {
        "zmin": 0,
        "zmax": max(float(numbers(matrix).max()) for matrix, _, _ in frames.values()),
        "xgap": 1,
        "ygap": 1,
        "colorscale": SHADES,
        "colorbar": {
            "thickness": 8,
            "outlinewidth": 0,
            "title": {"text": quantity, "side": "right"},
        },
        "hovertemplate": "%{y} and %{x}: %{z:.2f}<extra></extra>",
    }
    drawn = {
        label: [go.Heatmap(look, z=numbers(matrix), y=as_text(rows), x=as_text(columns))]
        for label, (matrix, rows, columns) in frames.items()
    }
    figure = styled(_with_slider(drawn, prefix, first), "", "", 540)
    figure.update_xaxes(type="category", side="top", tickangle=-90, showgrid=False, dtick=1)
    return figure.update_yaxes(type="category", autorange="reversed", showgrid=False, dtick=1)


def _with_slider(drawn: Mapping[Any, list], prefix: str, first: int = 0) -> go.Figure:
    """These controls are for JupyterLab. The book replaces them with ones that take a keyboard."""
    frames = [go.Frame(data=traces, name=str(n)) for n, traces in enumerate(drawn.values())]
    jump = {"mode": "immediate", "frame": {"duration": 0}, "transition": {"duration": 0}}
    steps = [
        {"label": label, "method": "animate", "args": [[frame.name], jump]}
        for label, frame in zip(as_text(drawn), frames, strict=True)
    ]
    slider = {
        "steps": steps,
        "active": first,
        "currentvalue": {"prefix": prefix, "font": {"color": "#222"}},
        "font": {"color": "rgba(0,0,0,0)"},  # the labels would collide; the current one is shown
        "pad": {"t": 45, "l": 130},
    }
    buttons = [
        {"label": "Play", "method": "animate", "args": [None, {"frame": {"duration": 600}}]},
        {"label": "Pause", "method": "animate", "args": [[None], jump]},
    ]
    menu = {"type": "buttons", "buttons": buttons, "direction": "left", "pad": {"t": 62}}
    place = {"x": 0, "xanchor": "left", "y": 0, "yanchor": "top"}
    return go.Figure(
        frames[first].data, {"sliders": [slider], "updatemenus": [menu | place]}, frames
    )
