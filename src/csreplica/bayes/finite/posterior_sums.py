"""Exact sums over all K^L signals, as matrix products.

The log-weight of a signal is quadratic. Cut its sections into three groups a, b and c, and no term
involves all three, so its weight is F[a, b] G[b, c] H[a, c]. Summing over one group is then a
matrix product, and only the three tables, of about K^(2L/3) entries, need exponentials.

Every array here has a first axis that runs over independent instances.
"""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from csreplica.arguments import Array

PAIRS = ((0, 1), (1, 2), (0, 2))
# With every table at most 1, a total above this has lost nothing that matters to underflow.
SAFE_TOTAL = 1e-280

Tables: TypeAlias = list[Array]  # one for each of PAIRS


@dataclass(frozen=True, eq=False)
class Sums:
    """Posterior averages, where u is the sum of the chosen atoms' `shifts`."""

    log_partition: Array
    entropy: Array
    marginals: Array  # (instances, L, K)
    shift_variance: Array  # <|u|^2> - |<u>|^2


class Group(NamedTuple):
    """For each joint state of some sections: the sum of their shifts, and of their log-priors."""

    shift: Array
    log_prior: Array


def group_sizes(L: int) -> list[int]:
    return [(L + 2) // 3, (L + 1) // 3, L // 3]


def list_states(shifts: Array, log_prior: Array) -> Group:
    count, _, _, M = shifts.shape
    shift, total = np.zeros((count, 1, M)), np.zeros((count, 1))
    for section in range(shifts.shape[1]):
        shift = (shift[:, None] + shifts[:, section, :, None]).reshape(count, -1, M)
        total = (total[:, None] + log_prior[:, section, :, None]).reshape(count, -1)
    return Group(shift, total)


def log_tables(groups: list[Group], residual: Array, gamma: float) -> Tables:
    """ln F, ln G and ln H. A group's own terms are shared between its two tables."""
    left, right = [], []
    for shift, log_prior in groups:
        half = (log_prior + gamma * np.vecdot(shift, residual[:, None] - shift / 2))[..., None] / 2
        left.append(np.concatenate([-gamma * shift, half, np.ones_like(half)], axis=2))
        right.append(np.concatenate([shift, np.ones_like(half), half], axis=2))
    return [left[i] @ right[j].mT for i, j in PAIRS]


def sum_by_products(tables: Tables) -> tuple[Tables, Array]:
    """Each pair's weights with the third group summed out, and the log of the factor removed."""
    log_scale = np.zeros(len(tables[0]))
    for table in tables:
        top = table.max(axis=(1, 2), keepdims=True)
        table -= top
        np.exp(table, out=table)
        log_scale += top[:, 0, 0]
    F, G, H = tables
    return [F * (H @ G.mT), G * (F.mT @ H), H * (F @ G)], log_scale


def sum_by_states(tables: Tables) -> tuple[Tables, Array]:
    """The same from the logarithm of every state's weight: slower, but it cannot underflow."""
    log_F, log_G, log_H = tables
    weights = [np.zeros_like(table) for table in tables]

    def slab(a: int) -> Array:
        return log_G + log_F[:, a, :, None] + log_H[:, a, None, :]

    tops = np.array([slab(a).max(axis=(1, 2)) for a in range(log_F.shape[1])])
    log_scale = tops.max(axis=0)
    for a in np.flatnonzero((tops - log_scale).max(axis=1) > np.log(SAFE_TOTAL)):
        weight = np.exp(slab(int(a)) - log_scale[:, None, None])
        weights[0][:, a], weights[2][:, a] = weight.sum(axis=2), weight.sum(axis=1)
        weights[1] += weight
    return weights, log_scale


def posterior_sums(shifts: Array, log_prior: Array, residual: Array, gamma: float) -> Sums:
    """Average over the weight exp(sum of log_prior - gamma (|residual - u|^2 - |residual|^2) / 2).

    Choosing atom k for section l adds `log_prior[:, l, k]` to the first sum, and adds the vector
    `shifts[:, l, k]`, of length M, to u.
    """
    count, L, K, _ = shifts.shape
    cuts = np.cumsum(group_sizes(L))[:2]
    groups = list(map(list_states, np.split(shifts, cuts, 1), np.split(log_prior, cuts, 1)))
    with np.errstate(under="ignore"):
        weights, log_scale = sum_by_products(log_tables(groups, residual, gamma))
        total = weights[1].sum(axis=(1, 2))
        if (lost := total < SAFE_TOTAL).any():
            again = [Group(shift[lost], log_prior[lost]) for shift, log_prior in groups]
            redone, log_scale[lost] = sum_by_states(log_tables(again, residual[lost], gamma))
            for weight, better in zip(weights, redone, strict=True):
                weight[lost] = better
            total[lost] = redone[1].sum(axis=(1, 2))
        chances = [weights[0].sum(axis=2), weights[0].sum(axis=1), weights[1].sum(axis=1)]
        chances = [chance / total[:, None] for chance in chances]
        mean, square = np.zeros_like(residual), np.zeros(count)  # <u> and <|u|^2>
        for chance, (shift, _) in zip(chances, groups, strict=True):
            mean += (chance[:, None] @ shift)[:, 0]
            square += np.vecdot(chance, np.vecdot(shift, shift))
        for weight, (i, j) in zip(weights, PAIRS, strict=True):
            square += 2 * np.vecdot(weight @ groups[j].shift, groups[i].shift).sum(axis=1) / total
    marginals = np.empty((count, L, K))
    for chance, sections in zip(chances, np.split(np.arange(L), cuts), strict=True):
        for place, section in enumerate(sections):
            marginals[:, section] = chance.reshape(count, -1, K, K**place).sum(axis=(1, 3))
    log_partition = log_scale + np.log(total)
    mean_log_weight = (marginals * log_prior).sum(axis=(1, 2))
    mean_log_weight += gamma * (np.vecdot(residual, mean) - square / 2)
    return Sums(
        log_partition, log_partition - mean_log_weight, marginals, square - np.vecdot(mean, mean)
    )
