import json
from pathlib import Path

import numpy as np
import pytest

from csreplica import bayes, l1

FROZEN = json.loads((Path(__file__).parents[1] / "data" / "seeds.json").read_text())["calls"]


@pytest.mark.parametrize(("call", "expected"), FROZEN.items(), ids=list(FROZEN))
def test_a_seed_gives_the_instance_of_the_first_release(call, expected):
    drawn = eval(call, dict(l1=l1, bayes=bayes, Prior=bayes.Prior))
    if isinstance(drawn, l1.Instance):
        A, signal = drawn.A, drawn.x0
    else:
        A, signal = drawn.dense() if "coupled" in call else drawn.phi, drawn.signal
    assert (signal.tolist(), A[-1].tolist()) == (expected["signal"], expected["last_row"])
    np.testing.assert_allclose(drawn.y, expected["y"], atol=1e-14)


@pytest.mark.parametrize(("alpha", "rows"), [(0.25, 3), (0.24, 2), (0.35, 4), (0.05, 1)])
def test_both_papers_round_halves_upwards(alpha, rows):
    assert l1.draw_instance(10, alpha, 0.5, seed=0).y.size == rows
    assert bayes.draw_instance(bayes.Prior.binary(), 10, alpha, 0, seed=0).y.size == rows
