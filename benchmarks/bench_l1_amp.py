"""A step of `l1.amp` against the two matrix-vector products that it cannot avoid."""

from itertools import islice

import numpy as np
from harness import Row, timed

from csreplica import l1
from csreplica.l1.algorithms.message_passing import single_problem, steps

N, RHO, GAMMA = 6000, 0.8, 10
STEPS = 40


def rows():
    # Just above the boundary, so that the steps timed include the tests of the rounded estimate.
    instance = l1.draw_instance(N, l1.critical_alpha(RHO, GAMMA) + 0.025, RHO, GAMMA, seed=0)
    A, y = instance.A, instance.y
    problem = single_problem(A, y, RHO)

    def products(count):
        for _ in range(count):
            A @ instance.x0, y @ A

    ours, made = timed(lambda: len(list(islice(steps(A, problem), STEPS))), repeat=4)
    theirs, _ = timed(products, made, repeat=4)
    np.testing.assert_array_equal(l1.amp(A, y, RHO).x, instance.x0)
    work = f"A step of the biased AMP, N = {N}"
    yield Row(work, "its two matrix-vector products", ours / made, theirs / made, 1 / 1.2)
