"""Figures: data in, figure out.
Phase diagrams, figures with a slider, and the book's style."""

from csreplica.plots.interactive import curve_explorer, phase_explorer
from csreplica.plots.phase import phase_panels
from csreplica.plots.style import COLOURS, use_style

__all__ = ["COLOURS", "curve_explorer", "phase_explorer", "phase_panels", "use_style"]
