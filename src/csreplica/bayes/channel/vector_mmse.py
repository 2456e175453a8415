"""The mmse of a general vector prior, as a sum over pairs of atoms.

With w_k(y) the joint density of atom k and the output y,

    mmse = sum over i < j of |a_i - a_j|^2 * integral of w_i w_j / (w_1 + ... + w_K) dy.

Each integral gets nodes where its own two atoms are confused, so the relative error stays small at
high snr, where sampling y from the channel would never see a mistake. The nodes are a product
rule in the plane, and scrambled Sobol points with a fixed seed in more dimensions.

At low snr mistakes are common, and plain sampling of the channel is a hundred times more accurate
for the same work. So in more dimensions the two rules are joined, each on its own side.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import combinations

import numpy as np
import scipy

from csreplica.arguments import Array

REPLICATES = 4  # rules whose spread gives the error
WORK = 2**21  # terms for one snr, which sets the number of Sobol points
JOIN_WIDTH = 0.25  # in ln snr


def pairwise_log_mmse(atoms: Array, weights: Array, snr: Array) -> Array:
    """ln mmse by each replicate, of shape (snr.size, REPLICATES). `atoms` has full column rank."""
    count, rank = atoms.shape
    if not snr.size:
        return np.empty((0, REPLICATES))
    pairs = list(combinations(range(count), 2))
    along, across, rule = _plane_rule() if rank == 2 else _sobol_rule(rank, len(pairs) * count)
    rule = rule / (rule * np.exp(-(along**2) / 2)).sum(axis=1, keepdims=True)  # exact at snr 0
    log_weights = np.log(weights)
    squares = np.array([np.sum((atoms[i] - atoms[j]) ** 2) for i, j in pairs])
    log_products = log_weights[np.array(pairs)].sum(axis=1)
    bounds = np.log(squares) + log_products / 2 - snr[:, None] * squares / 8
    matters = bounds > (bounds + log_products / 2).max(axis=1, keepdims=True) - 30
    total = np.full((snr.size, REPLICATES), -np.inf)
    for index, (i, j) in enumerate(pairs):
        frame = np.linalg.qr((atoms[j] - atoms[i])[:, None], mode="complete").Q
        local = (atoms - (atoms[i] + atoms[j]) / 2) @ frame  # the pair lies on the first axis
        local *= np.sign(local[j, 0])
        sideways = np.einsum("kd,rnd->krn", local[:, 1:], across)
        for row in np.flatnonzero(matters[:, index]):
            root = np.sqrt(snr[row])
            distance = root * np.sqrt(squares[index])
            # The peak is where the posterior odds are even, or else on the rarer atom.
            peak = distance / 2 * np.tanh(2 * (log_weights[i] - log_weights[j]) / distance**2)
            width = 1 / np.sqrt(1 + distance**2 / 4)
            t = peak + width * along
            level = log_weights - snr[row] * (local**2).sum(axis=1) / 2
            joint = root * (sideways + local[:, :1, None] * t) + level[:, None, None]
            top = joint.max(axis=0)
            exponent = joint[i] + joint[j] - top - t**2 / 2
            largest = exponent.max(axis=1, keepdims=True)
            terms = rule * np.exp(exponent - largest) / np.exp(joint - top).sum(axis=0)
            integral = np.log(width * squares[index] * terms.sum(axis=1)) + largest[:, 0]
            total[row] = np.logaddexp(total[row], integral)
    return total


def sampled_log_mmse(atoms: Array, weights: Array, snr: Array) -> Array:
    """The same from noise added to each atom: half the mean squared distance to a posterior draw.

    Given atom k and the noise z, atom j's posterior weight is its prior's times two factors,
    exp(-snr |a_j - a_k|^2 / 2) and exp(sqrt(snr) a_j . z). So the sums over j are matrix products.
    """
    from scipy.special import ndtri

    power = int(np.log2(WORK / (4 * REPLICATES * len(atoms))))
    along = (atoms - weights @ atoms) @ ndtri(_sobol_points(atoms.shape[1], power)).mT
    along -= along.max(axis=1, keepdims=True)
    squares, mmse = ((atoms[:, None] - atoms) ** 2).sum(axis=2), np.empty((snr.size, REPLICATES))
    with np.errstate(all="ignore"):  # at high snr the factors underflow, and the answer is NaN
        for row, value in enumerate(snr):
            near, noise = weights * np.exp(-value * squares / 2), np.exp(value**0.5 * along)
            mmse[row] = ((near * squares) @ noise / (near @ noise)).mean(axis=2) @ weights / 2
        return np.log(mmse)


def joined_rule(atoms: Array, weights: Array, probes: Array) -> Callable[[Array], Array]:
    """ln mmse by each replicate. Sampling serves up to the probe from which the pairs do better."""
    pairwise, sampled = (partial(f, atoms, weights) for f in (pairwise_log_mmse, sampled_log_mmse))
    if atoms.shape[1] == 2:
        return pairwise
    by_pairs, by_samples = pairwise(probes), sampled(probes)
    spread, gap = by_pairs.std(axis=1), abs((by_samples - by_pairs).mean(axis=1))
    # Where sampling misses a rare mistake its replicates agree, but it strays from the other rule.
    better = (by_samples.std(axis=1) < spread) & (gap < 5 * spread + 1e-4)
    if not better[0]:
        return pairwise
    middle = np.sqrt(probes[better.argmin() - 1] * probes[better.argmin()])

    def joined(snr: Array) -> Array:
        share = scipy.special.ndtr(np.log(snr / middle) / JOIN_WIDTH)
        result = np.zeros((snr.size, REPLICATES))
        for rule, weight in ((sampled, 1 - share), (pairwise, share)):
            used = weight > 1e-9
            result[used] += weight[used, None] * rule(snr[used])
        lost = ~np.isfinite(result).all(axis=1)
        result[lost] = pairwise(snr[lost])
        return result

    return joined


@lru_cache(maxsize=4)
def _sobol_points(rank: int, power: int) -> Array:
    """For each replicate, 2^power points of the unit cube and their mirror images."""
    from scipy.stats import qmc

    streams = np.random.default_rng(0).spawn(REPLICATES)
    points = np.stack([qmc.Sobol(rank, bits=52, rng=rng).random_base2(power) for rng in streams])
    return np.concatenate([points, 1 - points], axis=1)


def _plane_rule() -> tuple[Array, Array, Array]:
    """Nodes along and across the pair's axis, and weights: four interleaved trapezoid rules."""
    shifts = [(0, 0), (0, 0.5), (0.5, 0), (0.5, 0.5)]  # no two are mirror images, which would agree
    grid = np.mgrid[-17:18, -11:12].reshape(2, -1)
    v, z = np.stack([(grid.T + shift) * [0.2, 0.6] for shift in shifts]).transpose(2, 0, 1)
    return 1.5 * np.sinh(v), z[..., None], np.cosh(v) * np.exp(-(z**2) / 2)


def _sobol_rule(rank: int, terms_per_node: int) -> tuple[Array, Array, Array]:
    """The same from Sobol points and their mirror images: logistic along, normal across."""
    from scipy.special import logit, ndtri

    power = int(np.clip(np.log2(WORK / (2 * REPLICATES * terms_per_node)), 5, 11))
    points = _sobol_points(rank, power)
    first = points[..., 0]
    return 1.2 * logit(first), ndtri(points[..., 1:]), 1 / (first * (1 - first))
