"""A prior's mmse and information as functions of x = ln snr, tabulated once and cached.

Only the mmse is found by quadrature. The information follows from dI/dsnr = mmse/2: the area
under mmse/2 to the left of an snr is I(S; Y), and the area to its right is H(S | Y). We store the
logarithm of their ratio, which gives both to full relative accuracy however small either is.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.polynomial import legendre

from csreplica.arguments import Array
from csreplica.bayes.channel.chebyshev import Table, subdivide, tabulate
from csreplica.bayes.channel.quadrature import quadrature_for
from csreplica.model.priors import AnyPrior, GaussianPrior, Prior

LAST_DECAY = 800  # the table ends where the mmse has fallen by exp(-800)
NODES, NODE_WEIGHTS = legendre.leggauss(12)


def logistic(x: Array) -> Array:
    return np.asarray(np.exp(-np.logaddexp(0, -x)))


@dataclass(frozen=True)
class GaussianCurves:
    """The closed forms for a Gaussian prior. Variance 0 stands for a prior with a single atom."""

    log_variance: float
    error = 0.0
    variants = ()

    def log_mmse(self, x: Array) -> Array:
        share = logistic(x + self.log_variance)
        value = self.log_variance - np.logaddexp(0, x + self.log_variance)
        return np.stack([value, -share, -share * (1 - share)])

    def information(self, x: Array) -> Array:
        return np.asarray(np.logaddexp(0, x + self.log_variance) / 2)

    def equivocation(self, x: Array) -> Array:
        return np.full(x.shape, 0.0 if self.log_variance == -np.inf else np.inf)


@dataclass(frozen=True, eq=False)
class DiscreteCurves:
    """The table holds ln(mmse / variance) against ln(snr * variance), which have no units."""

    table: Table
    log_variance: float
    entropy: float
    rule_error: float
    variants: tuple[DiscreteCurves, ...] = ()  # of an approximate rule, to measure its errors by

    def log_mmse(self, x: Array) -> Array:
        """ln mmse and its first two derivatives in x, stacked."""
        values = _continued(self.table, x + self.log_variance)
        values[0] = np.minimum(values[0], 0) + self.log_variance
        return values

    def information(self, x: Array) -> Array:
        return self.entropy * logistic(self._log_ratio(x))

    def equivocation(self, x: Array) -> Array:
        return self.entropy * logistic(-self._log_ratio(x))

    @property
    def error(self) -> float:
        """The rule's own estimate, or the defect in (area under mmse/2) = H(S) if that is more."""
        area = np.exp(np.logaddexp(self._areas[1][0], self._areas[2][0])) / 2
        return max(self.rule_error, float(abs(area / self.entropy - 1)), 1e-15)

    def _log_ratio(self, x: Array) -> Array:
        x = x + self.log_variance
        below = np.minimum(x - self.table.edges[0], 0)  # there the information is linear in snr
        return np.asarray(_continued(self._ratio_table, x)[0] + below)

    def _log_area(self, left: Array, right: Array) -> Array:
        """ln of the integral of the mmse over snr, between nearby values of the table's x."""
        half = np.maximum(right - left, 1e-300) / 2
        x = left[:, None] + half[:, None] * (1 + NODES)
        heights = x + _continued(self.table, x.ravel())[0].reshape(x.shape)
        top = heights.max(axis=1)
        return np.asarray(top + np.log(half * (np.exp(heights - top[:, None]) @ NODE_WEIGHTS)))

    @cached_property
    def _areas(self) -> tuple[Array, Array, Array]:
        """Cuts close enough for one Gauss rule, and ln of the area left and right of each."""
        coarse = subdivide(self.table.edges, 4)
        change = np.diff(coarse) - np.diff(self.table(coarse)[0])
        steps = np.append(0, np.ceil(change / 5).cumsum())
        cuts = np.interp(np.arange(steps[-1] + 1), steps, coarse)
        pieces = self._log_area(cuts[:-1], cuts[1:])
        value, slope, curvature = self.table(cuts[-1:])
        rate = -slope - 1
        beyond = cuts[-1] + value - np.log(rate) + np.log1p(curvature / rate**2)
        left = np.logaddexp.accumulate(np.append(cuts[0], pieces))
        return cuts, left, np.logaddexp.accumulate(np.append(pieces, beyond)[::-1])[::-1]

    @cached_property
    def _ratio_table(self) -> Table:
        cuts, left, right = self._areas

        def log_ratio(x: Array) -> Array:
            i = np.searchsorted(cuts, x) - 1
            information = np.logaddexp(left[i], self._log_area(cuts[i], x))
            equivocation = np.logaddexp(right[i + 1], self._log_area(x, cuts[i + 1]))
            return np.asarray(information - equivocation)

        size = abs(self.table.edges).max()
        return tabulate(log_ratio, self.table.edges, 20, max(1e-15 * size, self.rule_error * 1e-4))


Curves = GaussianCurves | DiscreteCurves


def _continued(table: Table, x: Array) -> Array:
    """The table's function, continued: constant to the left, and linear in snr to the right."""
    start, end = table.edges[0], table.edges[-1]
    values = table(np.minimum(np.maximum(x, start), end))
    if x.size and x.max() > end:
        values += values[1] * np.expm1(np.clip(x - end, 0, 30))
    return values


def curves_of(prior: AnyPrior) -> Curves:
    if not isinstance(prior, Prior | GaussianPrior):
        raise ValueError(f"prior must be a Prior or a GaussianPrior, got {prior!r}")
    return build_curves(prior)


@lru_cache(maxsize=64)
def build_curves(prior: AnyPrior) -> Curves:
    if isinstance(prior, GaussianPrior):
        return GaussianCurves(np.log(prior.variance))
    if prior.weights.size == 1:
        return GaussianCurves(-np.inf)
    rule = quadrature_for(prior)
    variance, log_variance = prior.variance, np.log(prior.variance)
    # The mmse changes where the noise is between the least and the greatest distance of two atoms.
    onset = log_variance - 2 * np.log(rule.extent)
    end = log_variance + np.log(8 * LAST_DECAY / rule.gap**2)
    active = np.linspace(onset, end, int((end - onset) / 1.2) + 1)
    edges = np.append(onset - np.array([37, 21, 12, 6, 2.5]), active)

    def curves(log_mmse: Callable[[Array], Array]) -> DiscreteCurves:
        table = tabulate(
            lambda x: log_mmse(np.exp(x) / variance) - log_variance,
            edges,
            terms=12 if rule.error else 20,
            tolerance=max(1e-14 + 2e-16 * abs(log_variance), min(rule.error * 1e-3, 1e-5)),
        )
        return DiscreteCurves(table, log_variance, prior.entropy, rule.error)

    return replace(curves(rule.log_mmse), variants=tuple(map(curves, rule.variants)))
