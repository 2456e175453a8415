"""The finite-n and finite-beta formulas, and the posterior sampler, against independent values."""

from dataclasses import asdict, replace

import mpmath
import numpy as np
import pytest
from scipy import stats

from csreplica import l1
from csreplica.l1.posterior import sample_posterior
from csreplica.l1.replica_exponent import Phi, Phi_n
from csreplica.l1.replica_row import energetic_term, log_row_weight, residual_moments
from csreplica.l1.replica_site import ReplicaParameters, site_averages, site_coefficients
from csreplica.l1.thermal import at_temperature, thermal_saddle_point

W = ReplicaParameters(0.4, 0.25, 0.3, 0.25, p_tilde=0.5, m_tilde=3, Q_tilde=1, q_tilde=2)
ROW = dict(p=0.2, m=0.1, Q=0.2, q=0.1, rho=0.3, gamma=2.0)


@pytest.mark.parametrize("n", [1, 2, 7])
def test_the_row_weight_is_the_density_of_the_residuals_at_zero(n):
    overlaps = np.where(np.eye(n), ROW["Q"], ROW["q"])
    moments = residual_moments(np.full(n, ROW["p"]), np.full(n, ROW["m"]), overlaps, 0.3, 2.0)
    expected = stats.multivariate_normal(*moments).logpdf(np.zeros(n))
    assert log_row_weight(n, **ROW) == pytest.approx(expected, rel=1e-12)


def test_the_energetic_term_is_the_slope_at_zero():
    assert log_row_weight(1e-9, **ROW) / 1e-9 == pytest.approx(energetic_term(**ROW), rel=1e-7)


@pytest.mark.parametrize("beta", [0.1, 10, 1e6])
@pytest.mark.parametrize("t", [-8.0, 0.0, 0.8, 1.2, 8.0])
def test_the_site_averages_match_the_closed_forms_in_high_precision(beta, t):
    w = at_temperature(l1.saddle_point(0.2, 0.3, 2), beta)
    with mpmath.workdps(80):
        c, h = map(mpmath.mpf, site_coefficients(t, 0, w, beta))

        def log_zeta(h):
            low, high = -h / mpmath.sqrt(c), (c - h) / mpmath.sqrt(c)
            low, high = (-high, -low) if low > 0 else (low, high)
            mass = mpmath.ncdf(high) - mpmath.ncdf(low)
            return h**2 / (2 * c) + mpmath.log(mpmath.sqrt(2 * mpmath.pi / c) * mass)

        expected = [float(mpmath.diff(log_zeta, h, order)) for order in range(3)]
    assert np.array(site_averages(t, 0, w, beta)) == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize("point", [(0.2, 0.3, 0), (0.01, 1, 10), (0.49, 0.5, 2), (0.1, 0.05, 10)])
@pytest.mark.parametrize("beta", [0.1, 20])
def test_the_thermal_saddle_point_is_stationary(point, beta):
    w = thermal_saddle_point(*point, beta).parameters
    for name in asdict(w):
        h = 1e-4 if "tilde" in name else 1e-5 * (w.Q - w.q)
        up, down = (replace(w, **{name: getattr(w, name) + step}) for step in (h, -h))
        slope = (Phi(up, *point, beta) - Phi(down, *point, beta)) / (2 * h)
        assert abs(slope) < 1e-6 * (1 if "tilde" in name else 1 + w.q_tilde), name


@pytest.mark.parametrize("point", [(0.2, 0.3, 0), (0.3, 0.8, 2), (0.05, 0.1, 10)])
def test_the_free_energy_falls_to_equation_18_at_the_geometric_rate(point):
    f = l1.saddle_point(*point).free_energy
    warm, cold = (b * (thermal_saddle_point(*point, b).free_energy - f) for b in (1e5, 1e6))
    assert (cold - warm) / np.log(10) == pytest.approx(1 - point[0], abs=0.005)


@pytest.mark.parametrize("beta", [0, 6])
def test_the_sampler_follows_the_posterior_on_a_triangle(beta):
    A, y = np.array([[1.0, 2.0, 4.0]]), [1.0]
    draws = sample_posterior(A, y, beta, replicas=3000, sweeps=40, seed=0)
    assert abs(draws @ A[0] - 1).max() < 1e-7
    # Uniform points of the triangle, weighted by the prior.
    uniform = np.random.default_rng(0).dirichlet(np.ones(3), 600_000) / A[0]
    expected = np.average(uniform, axis=0, weights=np.exp(-beta * uniform.sum(axis=1)))
    assert (abs(draws.mean(axis=0) - expected) < 4.5 * stats.sem(draws)).all()


def test_the_sampler_leaves_a_pinned_entry_alone_and_repeats_with_its_seed():
    first, again, other = (
        sample_posterior([[1, 0, 0]], [0.25], 1, replicas=4, sweeps=5, seed=k) for k in (0, 0, 1)
    )
    assert first[:, 0] == pytest.approx(0.25)
    assert (first == again).all()
    assert (first[:, 1:] != other[:, 1:]).all()


WALK = dict(replicas=1, sweeps=1, seed=0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: log_row_weight(1, **ROW | {"q": 0.3}), "Q - q must be positive"),
        (lambda: log_row_weight(-1, **ROW), r"Q - q \+ n"),
        (lambda: log_row_weight(1, **ROW | {"p": np.nan}), "p must be finite"),
        (lambda: energetic_term(**ROW | {"gamma": np.inf}), "gamma must be finite"),
        (lambda: residual_moments(np.ones(2), np.ones(3), np.eye(2), 0.3, 0), "shapes"),
        (lambda: replace(W, q_tilde=-1), "q_tilde must be positive"),
        (lambda: replace(W, p=np.nan), "p must be finite"),
        (lambda: site_averages(0, 2, W, 1), "x0 must be an integer"),
        (lambda: Phi_n(50, W, 0.2, 0.3, 0, 1), r"n sqrt\(q_tilde\) must be in"),
        (lambda: Phi(W, 0.2, 0.3, 0, np.nan), "beta must be"),
        (lambda: thermal_saddle_point(0.6, 0.3, 0, 1), "phase boundary"),
        (lambda: thermal_saddle_point(0.2, 0.3, 0, 0), "beta must be in"),
        (lambda: thermal_saddle_point(0.2, 0.3, 50, 1), "gamma must be in"),
        (lambda: sample_posterior([[1, 1]], [2], 1, **WALK), "strictly inside"),
        (lambda: sample_posterior([[1, 1]], [1], -1, **WALK), "beta must be in"),
        (lambda: sample_posterior(np.ones((1, 20_000)), [1], 1, **WALK), "the limit is"),
        (lambda: sample_posterior([[1, 1]], [1], 1, **WALK | {"replicas": 10**12}), "the limit is"),
    ],
)
def test_bad_arguments_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
