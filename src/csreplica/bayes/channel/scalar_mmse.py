"""The mmse of a scalar prior, by adaptive quadrature of a positive integrand.

mmse = integral of p(y) Var(S | y) dy. At high snr all of it comes from narrow peaks between the
atoms, which fixed rules such as Gauss-Hermite miss. Lengths here are in standard deviations of the
noise, measured from a nearby atom, so that neither a shift nor a cluster of atoms costs digits.
"""

import numpy as np
from numpy.polynomial import legendre

from csreplica.arguments import Array, Indices

NODES, NODE_WEIGHTS = legendre.leggauss(24)
# Values at the nodes -> the last two Legendre coefficients. Gauss's rule is exact to twice their
# degree, so its relative error on a panel is about the square of their relative size.
LAST_TERMS = np.linalg.inv(legendre.legvander(NODES, NODES.size - 1))[-2:].T
TOLERANCE = 1e-9
MAX_HALVINGS = 30
CHUNK = 2**15  # terms evaluated at once


def scalar_log_mmse(atoms: Array, weights: Array, snr: Array) -> Array:
    """ln mmse at each `snr`, for two or more increasing `atoms`."""
    gap, root = np.diff(atoms).min(), np.sqrt(snr)
    decay = snr * gap**2 / 8  # the mmse falls as exp(-decay)
    # Farther than `reach` from y, an atom adds less than exp(-40) of the result.
    reach = np.sqrt(2 * (decay + 40 - np.log(weights.min()) + 2 * np.log(np.ptp(atoms) / gap)))
    boost = np.minimum(decay, 600)  # keeps the integrand clear of underflow
    row, anchor, middle, half = _first_panels(atoms, root, reach)
    total = np.zeros(snr.size)
    for _ in range(MAX_HALVINGS):
        y = middle[:, None] + half[:, None] * NODES
        values = half[:, None] * _variance_density(
            atoms, np.log(weights), y, atoms[anchor], root[row], reach[row], boost[row]
        )
        areas = values @ NODE_WEIGHTS
        estimate = total + np.bincount(row, areas, snr.size)
        allowed = TOLERANCE * np.sqrt(estimate[row]) * np.sqrt(abs(areas))
        rough = abs(values @ LAST_TERMS).max(axis=1) > allowed
        total += np.bincount(row[~rough], areas[~rough], snr.size)
        if not rough.any():
            return np.asarray(np.log(total / np.sqrt(2 * np.pi) / snr) - boost)
        row, anchor, half = (np.repeat(part[rough], 2) for part in (row, anchor, half / 2))
        middle = np.repeat(middle[rough], 2) + half * np.tile([-1, 1], rough.sum())
    raise RuntimeError("the quadrature of the scalar channel did not converge")


def _first_panels(atoms: Array, root: Array, reach: Array) -> tuple[Indices, Indices, Array, Array]:
    """Cover the line with one panel on each side of each anchor, out to halfway to the next.

    Atoms closer than the noise share an anchor. Returns, for each panel, the index of its snr, the
    index of its anchor, its middle and its half-width.
    """
    cells = np.floor(root[:, None] * (atoms - atoms[0]))
    apart = root[:, None] * np.diff(atoms, prepend=-np.inf) > 1
    row, anchor = np.nonzero(apart | (np.diff(cells, prepend=-1) > 0))
    halfway = np.where(np.diff(row) == 0, root[row[1:]] * np.diff(atoms[anchor]) / 2, np.inf)
    left = np.minimum(np.append(np.inf, halfway), reach[row] + 1)
    right = np.minimum(np.append(halfway, np.inf), reach[row] + 1)
    middle = np.column_stack([-left, right]).ravel() / 2
    return np.repeat(row, 2), np.repeat(anchor, 2), middle, abs(middle)


def _variance_density(
    atoms: Array,
    log_weights: Array,
    y: Array,
    origin: Array,
    root: Array,
    reach: Array,
    boost: Array,
) -> Array:
    """exp(boost) sqrt(2 pi) p(y) Var(S | y), for one panel in each row of `y`."""
    first = np.searchsorted(atoms, origin + (y[:, 0] - reach) / root)
    count = np.searchsorted(atoms, origin + (y[:, -1] + reach) / root, side="right") - first
    density = np.empty_like(y)
    step = max(8, CHUNK // (NODES.size * count.max()))
    for start in range(0, len(y), step):
        part = slice(start, start + step)
        width = max(1, count[part].max())
        near = np.minimum(first[part], atoms.size - width) + np.arange(width)[:, None]
        position = (root[part] * (atoms[near] - origin[part]))[..., None]
        joint = np.exp((log_weights[near] + boost[part])[..., None] - (y[part] - position) ** 2 / 2)
        # Moments about the likeliest atom do not cancel, however sure the posterior is.
        likeliest = np.where(joint == joint.max(axis=0), position, -np.inf).max(axis=0)
        offset = position - likeliest
        moment = joint * offset
        pull = moment.sum(axis=0)
        mean = pull / np.maximum(joint.sum(axis=0), np.finfo(float).tiny)
        density[part] = (moment * offset).sum(axis=0) - pull * mean
    return density
