"""The one visual style: seaborn's colour-blind palette on white."""

from typing import Any

import matplotlib as mpl
import seaborn as sns
from cycler import cycler

COLOURS = sns.color_palette("colorblind")
BOUNDARY_COLOUR = "#e8000b"
# Errors run from light to dark, so that the red boundary lies on the lightest ground.
ERROR_COLOURS = "mako_r"
DIFFERENCE_COLOURS = "PuOr_r"

# Type 42 is TrueType. Many journals refuse the default, Type 3.
REAL_FONTS: dict[Any, Any] = {"pdf.fonttype": 42, "ps.fonttype": 42}

STYLE: dict[Any, Any] = {
    **sns.axes_style("ticks"),
    **sns.plotting_context("notebook", font_scale=0.92),
    **REAL_FONTS,
    "image.cmap": ERROR_COLOURS,
    "font.sans-serif": ["DejaVu Sans"],  # ships with matplotlib, so every machine draws alike
    "axes.prop_cycle": cycler("color", COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.figsize": (7.0, 3.8),
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
}


def use_style() -> None:
    """Make this the style of every figure drawn from now on."""
    mpl.rcParams.update(STYLE)
