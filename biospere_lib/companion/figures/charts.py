"""Plotly figures that fit a phone. The book's pages give them the colours of their theme."""

import html
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, cycle, repeat
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots
from torch import Tensor

COLOURS = ("#1E82D2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8F7FD4", "#999999")
"""After Okabe and Ito's palette for colour-blind readers, to suit dark pages too. The source is first."""
SYMBOLS = ("circle", "diamond", "square", "x", "triangle-up", "cross", "star", "triangle-down")
MOST_NAMES = 6
type Series = Mapping[str, Any]


class Points(NamedTuple):
    positions: Any
    """An (n, 2) tensor, array or list."""
    labels: Sequence[str] = ()
    named: Sequence[int] = ()
    """The rows whose labels are written out. The others show on hover."""


def numbers(values: Any) -> np.ndarray:
    values = values.detach().cpu() if isinstance(values, Tensor) else values
    return np.asarray(values if hasattr(values, "shape") else list(values), np.float32)


def as_text(labels: Iterable[object]) -> list[str]:
    """Plotly reads tags and TeX in labels, so both are escaped."""
    return [html.escape(str(label), quote=False).replace("$", "&#36;") for label in labels]


def _wrapped(labels: Iterable[object]) -> list[str]:
    """Labels in short lines, which leave room for the marks on a narrow screen."""
    rows = (
        textwrap.wrap(str(label), 20, break_long_words=False, break_on_hyphens=False)
        for label in labels
    )
    return [" <br>".join(as_text(lines)) for lines in rows]


def _marks(size: int = 7, **look: Any) -> Iterable[dict[str, Any]]:
    return cycle([{"color": c, "symbol": s, "size": size} | look for c, s in zip(COLOURS, SYMBOLS)])


def styled(figure: go.Figure, x_title: str, y_title: str, height: int = 380) -> go.Figure:
    figure.update_layout(
        template="none",
        height=height,
        paper_bgcolor="white",
        plot_bgcolor="white",
        font={"size": 13, "color": "#222"},
        margin={"l": 10, "r": 16, "t": 16, "b": 10},
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0},
        hovermode="closest",
        dragmode=False,  # so that a finger scrolls the page
        xaxis_title=x_title,
        yaxis_title=y_title,
    )
    axis = {"automargin": True, "zeroline": False, "gridcolor": "#eee", "title_standoff": 8}
    return figure.update_xaxes(**axis).update_yaxes(**axis, ticklabelstandoff=5)


def _trace(name: str, x: Any, y: Any, hover: str, kind: Any = go.Scatter, **look: Any) -> Any:
    return kind(x=x, y=y, name=as_text([name])[0], hovertemplate=hover, **look)


def _line(x: Any, y: Any, name: str, mark: dict[str, Any], **options: Any) -> go.Scatter:
    x, y = numbers(x), numbers(y)
    options |= {"mode": "lines+markers" if len(x) <= 40 else "lines", "line_color": mark["color"]}
    return _trace(name, x, y, "%{x:.6~g}: %{y:.4~g}", marker=mark, **options)


def lines(x: Any, series: Series, x_title: str, y_title: str, log_x: bool = False) -> go.Figure:
    """A line for each series, over the same `x`."""
    return curves({name: (x, y) for name, y in series.items()}, x_title, y_title, log_x)


def curves(series: Series, x_title: str, y_title: str, log_x: bool = False) -> go.Figure:
    """A line for each series, which is a pair of its own x and y."""
    traces = [_line(x, y, name, mark) for (name, (x, y)), mark in zip(series.items(), _marks())]
    figure = styled(go.Figure(traces), x_title, y_title)
    return figure.update_xaxes(type="log", tickformat="~s", nticks=6) if log_x else figure


def panels(x: Any, quantities: Mapping[str, Series], x_title: str) -> go.Figure:
    """A panel for each quantity, on a shared axis. A series keeps its colour in all of them."""
    figure = make_subplots(len(quantities), 1, shared_xaxes=True, vertical_spacing=0.05)
    names = list(dict.fromkeys(name for series in quantities.values() for name in series))
    marks, listed = dict(zip(names, _marks(6))), set()
    styled(figure, "", "", 90 + 170 * len(quantities))
    for row, (title, series) in enumerate(quantities.items(), 1):
        for name, y in series.items():
            in_legend = len(names) > 1 and name not in listed
            line = _line(x, y, name, marks[name], legendgroup=name, showlegend=in_legend)
            figure.add_trace(line, row, 1)
            listed.add(name)
        figure.update_yaxes(title_text=title, row=row)
    return figure.update_xaxes(title_text=x_title, row=len(quantities))


def bars(labels: Iterable[object], series: Series, x_title: str) -> go.Figure:
    """Horizontal bars: a group for each label, and a bar in it for each series."""
    names = _wrapped(labels)
    traces = [
        _trace(name, numbers(values), names, "%{y}: %{x:.4~r}", go.Bar, marker_color=colour)
        for (name, values), colour in zip(series.items(), cycle(COLOURS))
    ]
    height = 110 + len(names) * (16 + 18 * len(series))
    figure = styled(go.Figure(traces), x_title, "", height).update_layout(margin_r=40)
    figure.update_traces(orientation="h", textposition="outside", cliponaxis=False)
    lengths = np.concatenate([trace.x for trace in traces])
    decimals = 0 if (lengths % 1 == 0).all() else 1 if abs(lengths).max() > 1 else 2
    figure.update_traces(texttemplate=f"%{{x:,.{decimals}f}}")
    if lengths.min() < 0:  # its number needs room on the left
        figure.update_xaxes(
            range=(lengths.min() - 0.25 * np.ptp([0, *lengths]), max(0, lengths.max()))
        )
    return figure.update_yaxes(type="category", autorange="reversed", showgrid=False)


def strips(groups: Mapping[str, Sequence[tuple[str, float]]], x_title: str) -> go.Figure:
    """A row for each label, and a mark in it for each (label, value): one run, one mark."""
    traces = []
    for (name, runs), mark in zip(groups.items(), _marks(10, opacity=0.65)):
        x, y = [value for _, value in runs], _wrapped(label for label, _ in runs)
        traces.append(_trace(name, x, y, "%{y}: %{x:.4~g}", mode="markers", marker=mark))
    rows = len({label for runs in groups.values() for label, _ in runs})
    figure = styled(go.Figure(traces), x_title, "", 120 + 32 * rows)
    return figure.update_yaxes(type="category", autorange="reversed", tickfont_size=11)


def far_apart(*places: Any, among: int | None = None, span: Any = None) -> list[int]:
    """Rows, `among` the first, whose names would not collide in any of the `places` they stand in.

    `span` is the figure's width and height, if it shows more than these places.
    """
    stack = np.stack([numbers(one) for one in places], 1)
    # Names are wide and low, so a gap upwards is worth more than one across.
    span = np.ptp(stack, axis=(0, 1)) if span is None else span
    stack = (stack / (span + 1e-9) * [1, 4])[:among]
    chosen = [0]
    while len(chosen) < MOST_NAMES:
        others = stack[chosen].reshape(-1, 2)
        gaps = np.abs(stack[:, :, None] - others).max(3).min((1, 2))
        if gaps.max() < 0.36:
            break
        chosen.append(int(gaps.argmax()))
    return chosen


def clouds(
    groups: Mapping[str, Points], middle: float, below: Sequence[Any] = ()
) -> list[go.Scatter]:
    """Names lean towards the `middle` of the x axis, and stand above their points unless `below`."""
    traces = []
    for (name, points), mark, lower in zip(groups.items(), _marks(), chain(below, repeat(False))):
        x, y = numbers(points.positions).reshape(-1, 2).T
        labels, named = as_text(points.labels), np.isin(np.arange(len(x)), points.named)
        places = np.where(lower, "bottom ", "top ") + np.where(x > middle, "left", "right")
        look = {
            "mode": "markers+text",
            "marker": mark | {"opacity": np.where(named, 1, 0.5 if named.any() else 0.7).tolist()},
            "hovertext": labels,
            "text": [label if is_named else "" for label, is_named in zip(labels, named)],
            "textposition": places.tolist(),
            "textfont_weight": 600,
            "cliponaxis": False,
        }
        hover = "%{hovertext}<br>" * bool(labels) + "%{x:.3~g}, %{y:.3~g}"
        traces.append(_trace(name, x, y, hover, **look))
    return traces


def extent(groups: Iterable[Points]) -> np.ndarray:
    """The range of the x axis and of the y axis, with a margin."""
    places = np.concatenate([numbers(points.positions).reshape(-1, 2) for points in groups])
    margin = 0.06 * np.ptp(places, axis=0)
    return np.stack([places.min(0) - margin, places.max(0) + margin], 1)


def scatter(groups: Mapping[str, Points], x_title: str = "", y_title: str = "") -> go.Figure:
    """Clouds of points that name themselves on hover."""
    traces = clouds(groups, extent(groups.values())[0].mean())
    return styled(go.Figure(traces), x_title, y_title, 420)
