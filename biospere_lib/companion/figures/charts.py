"""Plotly figures that need no kernel: sliders step through frames that are already drawn."""

import html
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots
from torch import Tensor

COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999999")
"""Okabe and Ito's palette, which is safe for colour-blind readers. The source is always first."""
SYMBOLS = ("circle", "diamond", "square", "x", "triangle-up", "cross", "star", "triangle-down")
HEATMAP = {"zmin": 0, "xgap": 1, "ygap": 1} | {
    "colorscale": [[0, "#f7fbff"], [0.45, "#9ecae1"], [1, "#08306b"]],
    "colorbar": {"thickness": 10, "title": "cosine", "outlinewidth": 0},
    "hovertemplate": "%{y} and %{x}: %{z:.2f}<extra></extra>",
}
type Series = Mapping[str, Any]


class Points(NamedTuple):
    positions: Any
    """An (n, 2) tensor, array or list."""
    labels: Sequence[str] = ()


def _numbers(values: Any) -> np.ndarray:
    values = values.detach().cpu() if isinstance(values, Tensor) else values
    return np.asarray(values if hasattr(values, "shape") else list(values), np.float32)


def _text(labels: Iterable[object]) -> list[str]:
    """Plotly reads tags and TeX in labels, so both are escaped."""
    return [html.escape(str(label), quote=False).replace("$", "&#36;") for label in labels]


def _marks(size: int = 7, **look: Any) -> Iterable[dict[str, Any]]:
    return cycle([{"color": c, "symbol": s, "size": size} | look for c, s in zip(COLOURS, SYMBOLS)])


def _styled(figure: go.Figure, x_title: str, y_title: str, height: int = 380) -> go.Figure:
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
    return figure.update_xaxes(**axis).update_yaxes(**axis)


def _trace(name: str, x: Any, y: Any, hover: str, kind: Any = go.Scatter, **look: Any) -> Any:
    return kind(x=x, y=y, name=_text([name])[0], hovertemplate=hover, **look)


def _line(x: Any, y: Any, name: str, mark: dict[str, Any], **options: Any) -> go.Scatter:
    x, y = _numbers(x), _numbers(y)
    options |= {"mode": "lines+markers" if len(x) <= 40 else "lines", "line_color": mark["color"]}
    return _trace(name, x, y, "%{x:.6~g}: %{y:.4~g}", marker=mark, **options)


def lines(x: Any, series: Series, x_title: str, y_title: str, log_x: bool = False) -> go.Figure:
    """A line for each series, over the same `x`."""
    return curves({name: (x, y) for name, y in series.items()}, x_title, y_title, log_x)


def curves(series: Series, x_title: str, y_title: str, log_x: bool = False) -> go.Figure:
    """A line for each series, which is a pair of its own x and y."""
    traces = [_line(x, y, name, mark) for (name, (x, y)), mark in zip(series.items(), _marks())]
    figure = _styled(go.Figure(traces), x_title, y_title)
    return figure.update_xaxes(type="log", dtick="D2", tickformat="~g") if log_x else figure


def panels(x: Any, quantities: Mapping[str, Series], x_title: str) -> go.Figure:
    """A panel for each quantity, on a shared axis. A series keeps its colour in all of them."""
    figure = make_subplots(len(quantities), 1, shared_xaxes=True, vertical_spacing=0.05)
    names = list(dict.fromkeys(name for series in quantities.values() for name in series))
    marks, listed = dict(zip(names, _marks(6))), set()
    _styled(figure, "", "", 90 + 170 * len(quantities))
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
    names = _text(labels)
    traces = [
        _trace(name, _numbers(values), names, "%{y}: %{x:.4~r}", go.Bar, marker_color=colour)
        for (name, values), colour in zip(series.items(), cycle(COLOURS))
    ]
    height = 110 + len(names) * (10 + 20 * len(series))
    figure = _styled(go.Figure(traces), x_title, "", height).update_layout(margin_r=40)
    figure.update_traces(orientation="h", textposition="outside", cliponaxis=False)
    figure.update_traces(texttemplate="%{x:.3~r}")
    return figure.update_yaxes(type="category", autorange="reversed", showgrid=False)


def strips(groups: Mapping[str, Sequence[tuple[str, float]]], x_title: str) -> go.Figure:
    """A row for each label, and a mark in it for each (label, value): one run, one mark."""
    traces = []
    for (name, runs), mark in zip(groups.items(), _marks(10, opacity=0.65)):
        x, y = [value for _, value in runs], _text(label for label, _ in runs)
        traces.append(_trace(name, x, y, "%{y}: %{x:.4~g}", mode="markers", marker=mark))
    rows = len({label for runs in groups.values() for label, _ in runs})
    figure = _styled(go.Figure(traces), x_title, "", 120 + 28 * rows)
    return figure.update_yaxes(type="category", autorange="reversed", tickfont_size=11)


def _clouds(groups: Mapping[str, Points]) -> list[go.Scatter]:
    traces = []
    for (name, points), mark in zip(groups.items(), _marks(opacity=0.7)):
        x, y = _numbers(points.positions).reshape(-1, 2).T
        hover = "%{text}<br>" * bool(len(points.labels)) + "%{x:.3~g}, %{y:.3~g}"
        labels = _text(points.labels)
        traces.append(_trace(name, x, y, hover, text=labels, mode="markers", marker=mark))
    return traces


def scatter(groups: Mapping[str, Points], x_title: str = "", y_title: str = "") -> go.Figure:
    """Clouds of points that name themselves on hover."""
    return _styled(go.Figure(_clouds(groups)), x_title, y_title, 420)


def movie(
    frames: Mapping[Any, Mapping[str, Points]], prefix: str, x_title: str = "", y_title: str = ""
) -> go.Figure:
    """Clouds under a slider, on axes that stay put."""
    drawn = {label: _clouds(groups) for label, groups in frames.items()}
    figure = _styled(_with_slider(drawn, prefix), x_title, y_title, 520)
    for axis in "xy":
        values = np.concatenate([trace[axis] for traces in drawn.values() for trace in traces])
        margin = 0.05 * np.ptp(values)
        figure.layout[f"{axis}axis"].range = values.min() - margin, values.max() + margin
    return figure


def heatmaps(
    frames: Mapping[str, tuple[Any, Sequence[str], Sequence[str]]], prefix: str = "", first: int = 0
) -> go.Figure:
    """Tables of cosines under a slider. Each is a matrix with its row and column labels."""
    top = max(float(_numbers(matrix).max()) for matrix, _, _ in frames.values())
    drawn = {
        label: [go.Heatmap(HEATMAP, z=_numbers(matrix), y=_text(rows), x=_text(columns), zmax=top)]
        for label, (matrix, rows, columns) in frames.items()
    }
    figure = _styled(_with_slider(drawn, prefix, first), "", "", 560)
    figure.update_xaxes(type="category", side="top", tickangle=-60, showgrid=False, dtick=1)
    return figure.update_yaxes(type="category", autorange="reversed", showgrid=False, dtick=1)


def _with_slider(drawn: Mapping[Any, list], prefix: str, first: int = 0) -> go.Figure:
    frames = [go.Frame(data=traces, name=str(n)) for n, traces in enumerate(drawn.values())]
    jump = {"mode": "immediate", "frame": {"duration": 0}, "transition": {"duration": 0}}
    steps = [
        {"label": label, "method": "animate", "args": [[frame.name], jump]}
        for label, frame in zip(_text(drawn), frames, strict=True)
    ]
    slider = {
        "steps": steps,
        "active": first,
        "currentvalue": {"prefix": prefix, "font": {"color": "#222"}},
        "font": {"color": "rgba(0,0,0,0)"},  # the labels would collide; the current one is shown
        "pad": {"t": 45, "l": 70},
    }
    play = {"label": "Play", "method": "animate", "args": [None, {"frame": {"duration": 450}}]}
    button = {"type": "buttons", "buttons": [play], "x": 0, "xanchor": "left", "y": 0}
    layout = {"sliders": [slider], "updatemenus": [button | {"yanchor": "top", "pad": {"t": 62}}]}
    return go.Figure(frames[first].data, layout, frames)
