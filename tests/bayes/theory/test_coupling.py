import json
import math
from pathlib import Path

import numpy as np
import pytest

from csreplica.bayes import Prior, channel_mmse
from csreplica.bayes.algorithms.message_passing import amp, coupled_amp
from csreplica.bayes.instances import draw_coupled_instance
from csreplica.bayes.theory.coupled_evolution import coupled_state_evolution
from csreplica.bayes.theory.coupled_threshold import coupled_threshold
from csreplica.model.coupling import Coupling

BINARY = Prior.binary()
DELTA_AMP, DELTA_RS = 0.0132467765, 0.0492818640  # at alpha = 0.5
PROFILES = json.loads((Path(__file__).parents[2] / "data/bayes_coupled.json").read_text())[
    "profiles"
]


@pytest.mark.parametrize("case", PROFILES)
def test_eqs_14_and_15_match_the_reference(case):
    build = Coupling.periodic if case["periodic"] else Coupling.seeded
    coupling = build(case["blocks"], case["w"], case["pinned"])
    run = coupled_state_evolution(
        BINARY, coupling, case["alpha"], case["delta"], seeding="pinned", max_steps=case["steps"]
    )
    np.testing.assert_allclose(run.E[-1], case["E"], rtol=1e-9)


def test_a_ring_without_a_seed_follows_eq_7_from_the_power():
    prior = Prior.bernoulli(0.5)
    run = coupled_state_evolution(prior, Coupling.periodic(9, 2), 0.5, 0.03)
    assert run.converged
    np.testing.assert_allclose(run.E[1], 0.20140, atol=1e-5)  # 0.16945 from the variance
    np.testing.assert_allclose(run.E[1:], channel_mmse(prior, 0.5 / (0.03 + run.E[:-1])))


def test_revealing_k_blocks_zeroes_only_k_minus_w_rows():
    chain = Coupling.seeded(24, 2, seed_blocks=5)
    for seeding, zeros in [("revealed", 3), ("pinned", 5)]:
        run = coupled_state_evolution(BINARY, chain, 0.5, 0.04, seeding=seeding, max_steps=3)
        assert np.sum(run.E[-1] == 0) == 2 * zeros


@pytest.mark.parametrize("seeding", ["pinned", "revealed"])
def test_the_threshold_saturates(seeding):
    low, high = coupled_threshold(BINARY, Coupling.seeded(64, 2), 0.5, seeding=seeding)
    assert 0.998 * DELTA_RS < low < high <= 1.001 * low < 1.002 * DELTA_RS


def test_a_run_cut_at_200_steps_says_that_it_has_not_converged():
    settings = BINARY, Coupling.seeded(64, 2), 0.5, 0.96 * DELTA_RS
    cut, whole = (
        coupled_state_evolution(*settings, max_steps=200),
        coupled_state_evolution(*settings),
    )
    assert (cut.converged, whole.converged) == (False, True)
    assert whole.E[-1].max() < 0.01 < 0.4 < cut.E[-1].max()


def test_thresholds_of_other_chains():
    short = coupled_threshold(BINARY, Coupling.seeded(32, 3), 0.5, seeding="pinned")
    assert short.low / DELTA_RS == pytest.approx(1.15, abs=0.005)
    unseeded = coupled_threshold(BINARY, Coupling.periodic(5, 1), 0.5)
    assert unseeded.low == pytest.approx(DELTA_AMP, rel=2e-3)
    assert coupled_threshold(BINARY, Coupling.periodic(5, 1), 0.4).low == 0
    assert coupled_threshold(BINARY, Coupling.seeded(64, 2), 0.7) == (math.inf, math.inf)
    scaled = coupled_threshold(Prior([5e-6, 7e-6], [0.5, 0.5]), Coupling.seeded(64, 2), 0.5)
    assert scaled.low == pytest.approx(1e-12 * DELTA_RS, rel=2e-3, abs=0)


def test_noiseless_state_evolution_reaches_zero():
    run = coupled_state_evolution(BINARY, Coupling.seeded(32, 2), 0.4, 0)
    assert run.converged
    assert run.mse[-1] == 0


@pytest.mark.parametrize("coupling", [Coupling.periodic(5, 1), Coupling.seeded(5, 1, 1)])
def test_the_band_is_a_matrix_with_the_right_variances(coupling):
    case = draw_coupled_instance(Prior.one_hot(2), coupling, 250, 0.5, 0, seed=0)
    phi = case.dense()
    np.testing.assert_allclose(phi @ case.signal, case.y, atol=1e-12)
    variances = np.mean(phi.reshape(5, 50, 5, 100) ** 2, axis=(1, 3))
    np.testing.assert_allclose(variances, coupling.J / 250, rtol=4.5 * (2 / 5000) ** 0.5)
    assert sum(strip.entries.size for strip in case.strips) == np.count_nonzero(phi)


def test_a_full_window_gives_the_answer_of_plain_amp():
    # Three rows a block could not measure the noise alone, which would handicap the control.
    case = draw_coupled_instance(BINARY, Coupling.periodic(101, 50), 606, 0.5, 0.3, seed=0)
    plain = amp(BINARY, case.dense(), case.y)
    np.testing.assert_allclose(coupled_amp(BINARY, case).x, plain.x, atol=1e-9)


@pytest.mark.parametrize("prior", [BINARY, Prior([[0, 0], [1, 0.5], [-0.5, 1]], [0.5, 0.3, 0.2])])
def test_coupled_amp_follows_its_state_evolution(prior):
    chain, settings = Coupling.seeded(8, 1, seed_blocks=1), (0.5 / prior.B, 0.1)
    theory = coupled_state_evolution(prior, chain, *settings, max_steps=4).block_mse
    cases = (
        draw_coupled_instance(prior, chain, 2400, *settings, seed=0, trial=k) for k in range(24)
    )
    errors = np.array([coupled_amp(prior, case, max_steps=4).block_mse for case in cases])
    allowed = 5 * errors.std(axis=0, ddof=1) / len(errors) ** 0.5 + 1e-12
    np.testing.assert_array_less(abs(errors.mean(axis=0) - theory), allowed)


def test_a_large_seed_makes_an_unfair_demonstration():
    def final_error(coupling):
        return coupled_state_evolution(BINARY, coupling, 0.5, 0.04).mse[-1]

    large, small = Coupling.seeded(32, 2), Coupling.seeded(64, 1)
    assert large.revealed_fraction == 0.25
    assert max(map(final_error, [large, large.uncoupled(), small])) < 1e-3
    assert final_error(small.uncoupled()) > 0.25


CHAIN = Coupling.seeded(8, 1)
TWO_SCALES = Prior([-1.1, -0.9, 0.9, 1.1], [0.25] * 4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Coupling.periodic(4, 2), "w must be"),
        (lambda: Coupling.seeded(8, 2, 4), "seed_blocks must be"),
        (lambda: Coupling([[1, 0], [0, 1]]), "row's mean"),
        (lambda: Coupling([[2, 0], [2, 0]]), "column's mean"),
        (lambda: Coupling([[1]], [0]), "leave a block hidden"),
        (lambda: Coupling(np.ones((2, 2)), [2]), "boundary"),
        (lambda: coupled_state_evolution(BINARY, CHAIN, 0.5, -1), "delta"),
        (lambda: coupled_state_evolution(BINARY, CHAIN, 0.5, 1, seeding="rows"), "seeding"),
        (lambda: coupled_state_evolution(BINARY, CHAIN.J, 0.5, 1), "must be a Coupling"),
        (lambda: coupled_threshold(TWO_SCALES, CHAIN, 0.6), "one range of noise"),
        (lambda: draw_coupled_instance(BINARY, CHAIN, 100, 0.5, 1, seed=0), "multiple"),
        (lambda: draw_coupled_instance(BINARY, CHAIN, 10**6, 0.5, 1, seed=0), "the limit is"),
        (
            lambda: coupled_amp(
                Prior.one_hot(2), draw_coupled_instance(BINARY, CHAIN, 16, 1, 1, seed=0)
            ),
            "B = 1",
        ),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
