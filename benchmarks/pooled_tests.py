"""Simulated pooled tests: how often `determined` is wrong, and how many right answers it costs.

python benchmarks/pooled_tests.py [COUNT]
"""

import sys
from collections import Counter
from itertools import product

import numpy as np

from csreplica import l1

SEED = 20270104
NOISES = {"Exact": 0, "Within 0.3": 0.3, "Within 0.6": 0.6, "One off by 1": 1}
RIGHT, WRONG, OTHER = "Determined, right", "Determined, wrong", "A tie, or no signal"
# The only sparsest signal, though not determined:
RIVAL, UNDECIDED, CAUGHT = "Right, but a rival fits", "Right, but undecided", "Wrong, held back"
COLUMNS = [RIGHT, WRONG, CAUGHT, RIVAL, UNDECIDED, OTHER]
CERTAIN_EVERY = 10  # the search for the certain entries takes most of the time


def pooled_test(rng, regular, tolerance):
    pools = rng.integers(12, 97)
    samples, each = int(pools * rng.uniform(2, 5)), rng.integers(3, 6)
    if regular:
        A = rng.permuted(np.tile(np.arange(pools) < each, (samples, 1)), axis=1).T * 1
    else:
        A = (rng.random((pools, samples)) < each / pools) * 1
    x0 = rng.permutation(samples) < rng.integers(1, pools // 2)
    if tolerance == 1:
        noise = (rng.permutation(pools) == 0) * rng.choice([-1, 1])
    else:
        noise = rng.uniform(-tolerance, tolerance, pools)
    return A, np.maximum(A @ x0 + noise, 0), x0


def outcome(A, y, x0, tolerance, check_certain):
    result = l1.recover(A, y, tolerance=tolerance)
    if check_certain:
        known = ~np.isnan(result.certain)
        np.testing.assert_array_equal(result.certain[known], x0[known])
    if result.rival is not None:
        assert abs(A @ result.rival - y).max() <= tolerance + 1e-9
        assert (result.rival != result.signal).any()
    right = np.array_equal(result.signal, x0)
    if result.determined:
        return RIGHT if right else WRONG
    if result.signal is None or not result.unique:
        return OTHER
    return CAUGHT if not right else UNDECIDED if result.rival is None else RIVAL


if __name__ == "__main__":
    each = int(sys.argv[1] if sys.argv[1:] else 5000) // (2 * len(NOISES))
    rng = np.random.default_rng(SEED)
    print(f"| Design | Counts | {' | '.join(COLUMNS)} |\n{'|---' * (len(COLUMNS) + 2)}|")
    for design, (name, tolerance) in product(["Regular", "Irregular"], NOISES.items()):
        counts = Counter(
            outcome(
                *pooled_test(rng, design == "Regular", tolerance), tolerance, i % CERTAIN_EVERY == 0
            )
            for i in range(each)
        )
        print(f"| {design} | {name} | {' | '.join(str(counts[c]) for c in COLUMNS)} |", flush=True)
