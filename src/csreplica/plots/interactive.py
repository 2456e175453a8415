"""Figures with a slider. Every position's data are in the figure, so they need no kernel."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import plotly.graph_objects as go
import seaborn as sns
import xarray as xr
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from csreplica.plots.style import BOUNDARY_COLOUR, COLOURS, ERROR_COLOURS, STYLE

PALETTE = COLOURS.as_hex()


def compact(values: ArrayLike) -> Any:
    """Lists of five significant digits, which keep the page small. NaN leaves a gap."""
    rounded = np.char.mod("%.5g", np.asarray(values, dtype=float)).astype(float)
    return np.where(np.isfinite(rounded), rounded, None).tolist()  # type: ignore[call-overload]


def with_slider(
    traces: list[Any], steps: Mapping[str, dict[str, Any]], name: str, start: int, **layout: Any
) -> go.Figure:
    """`steps` maps each position's label to the traces' attributes there, one value a trace."""
    for attribute, values in list(steps.values())[start].items():
        for trace, value in zip(traces, values, strict=True):
            if value is not None:
                trace[attribute] = value
    slider = dict(
        active=start,
        currentvalue=dict(prefix=f"{name} = "),
        pad=dict(t=60),
        steps=[dict(label=label, method="restyle", args=[data]) for label, data in steps.items()],
    )
    frame = dict(showline=True, linecolor="#333", ticks="outside", showgrid=False, automargin=True)
    figure = go.Figure(traces)
    figure.update_layout(
        template="none",
        sliders=[slider],
        height=400,
        margin=dict(l=60, r=10, t=30, b=50),
        legend=dict(orientation="h", y=1.02, yanchor="bottom"),
        xaxis=frame | dict(zeroline=False),
        yaxis=frame | dict(zeroline=False),
    )
    return figure.update_layout(**layout)


def phase_explorer(diagram: xr.Dataset, start: int = 0) -> go.Figure:
    """The result of `l1.phase_diagram`, with a slider for gamma and the error on hover."""
    heat = go.Heatmap(
        x=compact(diagram["rho"]),
        y=compact(diagram["alpha"]),
        zmin=0,
        zmax=1,
        colorscale=sns.color_palette(ERROR_COLOURS, 32).as_hex(),
        colorbar=dict(title=dict(text="mean squared error", side="right"), thickness=14),
        hovertemplate="ρ = %{x}, α = %{y}<br>error %{z:.3f}<extra></extra>",
    )
    boundary = go.Scatter(
        x=compact(diagram["rho"]),
        name="phase boundary",
        mode="lines",
        line=dict(color=BOUNDARY_COLOUR, dash="dot", width=3),
        showlegend=True,
        hoverinfo="skip",
    )
    steps = {
        f"{float(gamma):g}": {
            "z": [compact(panel["mse"].transpose("alpha", "rho").round(3)), None],
            "y": [compact(diagram["alpha"]), compact(panel["critical_alpha"])],
        }
        for gamma in diagram["gamma"]
        for panel in [diagram.sel(gamma=gamma)]
    }
    return with_slider(
        [heat, boundary],
        steps,
        "bias γ",
        start,
        height=330,
        xaxis=dict(title="fraction of ones ρ", range=[0, 1]),
        yaxis=dict(title="measurements per entry α", range=[0, 1]),
    )


def lone_marker(number: int) -> dict[str, Any]:
    """Large, and by turns solid and open, so that two at one place both show."""
    return dict(size=11) if number % 2 else dict(size=17, symbol="square-open", line_width=2)


def curve_explorer(
    frames: Mapping[str, Mapping[str, Sequence[ArrayLike]]],
    *,
    slider: str,
    x_title: str,
    y_title: str,
    start: int = 0,
    points: Mapping[str, int] | None = None,
    y_range: tuple[float, float] | None = None,
) -> tuple[Figure, go.Figure]:
    """Curves that change with a slider: a still of the position `start`, and the figure itself.

    Parameters
    ----------
    frames
        For each position's label, each curve's name and its (x, y) or (x, y, error of y).
    points
        The curves to draw as points, each with the number of the line whose colour it takes.
    """
    points = points or {}
    names = list(next(iter(frames.values())))
    lines = [name for name in names if name not in points]
    colours = {
        name: PALETTE[points[name] if name in points else lines.index(name)] for name in names
    }
    with mpl.rc_context(STYLE):
        still, (label, curves) = Figure(), list(frames.items())[start]
        panel = still.add_subplot(xlabel=x_title, ylabel=y_title, title=f"{slider} = {label}")
        for name, (x, y, *error) in curves.items():
            form, bars = "o" if name in points else "-", error[0] if error else None
            panel.errorbar(x, y, bars, fmt=form, ms=4, c=colours[name], label=name)
        panel.set_ylim(y_range)
        panel.legend()
    traces = [
        go.Scatter(
            name=name,
            mode="markers" if name in points else "lines",
            line_color=colours[name],
            error_y=dict(thickness=1, width=0),
            marker=dict(size=6) if np.size(curves[name][0]) > 1 else lone_marker(names.index(name)),
        )
        for name in names
    ]
    steps = {
        label: {
            attribute: [
                compact(c[axis]) if axis < len(c) else None for c in map(curves.__getitem__, names)
            ]
            for axis, attribute in enumerate(("x", "y", "error_y.array"))
        }
        for label, curves in frames.items()
    }
    axes = dict(xaxis_title=x_title, yaxis_title=y_title, yaxis_range=y_range)
    return still, with_slider(traces, steps, slider, start, **axes)
