"""`determined` and `certain` against brute force, and on matrices that hide a rival."""

from itertools import product

import numpy as np
import pytest
import scipy

from csreplica import l1
from csreplica.l1.algorithms import verdict
from csreplica.l1.algorithms.chance import chance_of_a_wrong_fit
from csreplica.l1.algorithms.rounding import Allowance
from csreplica.solvers import binary_search

N = 11
EVERYTHING = np.array(list(product([0, 1], repeat=N)))
MATRICES = {
    "pools": lambda rng, m: 1 * (rng.random((m, N)) < rng.uniform(0.2, 0.6)),
    "regular": lambda rng, m: 1 * rng.permuted(np.tile(np.arange(m) < 2, (N, 1)), axis=1).T,
    "diluted": lambda rng, m: (rng.random((m, N)) < 0.4) / rng.choice([2, 4, 5], (m, 1)),
    "signed": lambda rng, m: rng.integers(-3, 4, (m, N)),
    "real": lambda rng, m: rng.normal(size=(m, N)),
    "related": lambda rng, m: rng.normal(size=(m, 8)) @ rng.integers(-1, 2, (8, N)),
}


def random_case(rng, matrix, data):
    A = MATRICES[matrix](rng, rng.integers(3, 14))
    y, tolerance = A @ (rng.random(N) < rng.uniform(0.1, 0.6)), 0.0
    if data == "noisy":
        tolerance = rng.choice([0.03, 0.3, 0.7, 1.0])
        y = y + rng.uniform(-tolerance, tolerance, y.size)
    y = y.round(4) if data == "rounded" else y
    room = 5.01e-5 if data == "rounded" else tolerance + 1e-9
    return A, y, tolerance, EVERYTHING[abs(EVERYTHING @ A.T - y).max(axis=1) <= room]


@pytest.mark.parametrize("enumerated", [0, 18], ids=["programs", "enumeration"])
@pytest.mark.parametrize("data", ["exact", "rounded", "noisy"])
@pytest.mark.parametrize("matrix", MATRICES)
def test_against_brute_force(matrix, data, enumerated, monkeypatch):
    monkeypatch.setattr(binary_search, "ENUMERATED", enumerated)
    rng, seen = np.random.default_rng(13), set()
    for case in range(30):
        A, y, tolerance, fitting = random_case(rng, matrix, data)
        stored = scipy.sparse.csr_array(A) if case % 3 == 0 else A
        result = l1.recover(stored, y, tolerance=tolerance)
        assert result.determined == (result.signal is not None and len(fitting) == 1)
        agreed = np.where(np.ptp(fitting, axis=0) == 0, fitting[0], np.nan)
        np.testing.assert_array_equal(result.certain, agreed)
        if result.signal is not None:
            shown = [result.signal] + ([] if result.determined else [result.rival])
            assert sum((fitting == x).all(axis=1) for x in shown).sum() == len(shown)
            assert len({tuple(x) for x in shown}) == len(shown)
        if result.signal is not None and tolerance:
            assert result.unique == ((fitting.sum(axis=1) <= result.objective).sum() == 1)
        seen.add(result.determined)
    assert True in seen


@pytest.mark.parametrize("matrix", ["pools", "signed", "related"])
def test_reweighting_gives_the_same_verdict(matrix):
    rng, seen = np.random.default_rng(14), set()
    for _ in range(60):
        A, y, _, fitting = random_case(rng, matrix, "exact")
        result = l1.reweighted(A, y)
        assert result.determined == (result.binary and len(fitting) == 1)
        seen.add(result.determined)
    assert seen == {True, False}


@pytest.mark.parametrize("ensemble", ["gaussian", "signs", "pooling:0.5"])
@pytest.mark.parametrize("alpha", [0.45, 0.7])
def test_dense_random_problems_decode_at_once(ensemble, alpha, monkeypatch):
    monkeypatch.delattr(verdict, "by_search")
    data = l1.draw_instance(300, alpha, 0.1, seed=0, ensemble=ensemble)
    for result in (l1.recover(data.A, data.y), l1.reweighted(data.A, data.y)):
        assert result.determined
        assert "not a proof" in result.reason
    assert l1.amp(data.A, data.y, 0.1).determined


@pytest.mark.parametrize("parts", [0, 1, 2, 3, 6])
def test_a_column_that_is_the_sum_of_others_is_found_out(parts):
    rng = np.random.default_rng(parts)
    A, x0 = rng.normal(size=(90, 200)), 1.0 * (np.arange(200) >= 190)
    A[:, -1] = A[:, :parts].sum(axis=1)
    result = l1.recover(A, A @ x0)
    assert not result.determined
    assert A @ result.rival == pytest.approx(A @ x0)
    assert not l1.reweighted(A, A @ x0).determined


def test_amp_can_converge_to_a_signal_that_is_not_determined():
    data = l1.draw_instance(400, 0.6, 0.1, seed=0)
    A, (i, j) = data.A.copy(), np.flatnonzero(data.x0 == 0)[:2]
    A[:, i] = -A[:, j]
    result = l1.amp(A, data.y, 0.1)
    assert (result.converged, result.determined) == (True, False)


def test_hadamard_rows_hide_a_rival_with_many_ones():
    rows = 2 + np.random.default_rng(0).permutation(62)[:30]  # not the two that see the even half
    A, x0 = scipy.linalg.hadamard(64)[rows], np.isin(np.arange(64), [3, 17])
    result = l1.recover(A, A @ x0)
    assert np.array_equal(result.signal, x0)
    assert (result.unique, result.determined) == (True, False)


def test_repeated_and_dependent_rows_are_no_further_evidence():
    rng = np.random.default_rng(0)
    A, x0 = rng.integers(0, 2, (90, 150)).astype(float), 1.0 * (rng.random(150) < 0.2)
    for rows, expected in [(A, True), (rng.integers(-2, 3, (90, 8)) @ A[:8], False)]:
        band = Allowance(rows, rows @ x0).band()
        assert chance_of_a_wrong_fit(band, x0, 3).is_negligible == expected


def test_a_search_that_runs_out_of_time_determines_nothing(monkeypatch):
    monkeypatch.setattr(verdict, "SEARCH_SECONDS", 0)
    monkeypatch.setattr(verdict, "BRIEF_SECONDS", 0)
    rng = np.random.default_rng(1)
    A, x0 = 1 * (rng.random((60, 100)) < 0.1), rng.random(100) < 0.4
    result = l1.recover(A, A @ x0)
    assert np.array_equal(result.signal, x0)
    assert (result.determined, result.rival) == (False, None)


def test_changing_the_data_later_does_not_change_the_verdict():
    A, y = np.array([[1.0, 1, 0], [0, 1, 1]]), np.array([1.0, 1])
    result = l1.recover(A, y)
    A[:, 0], y[:] = 9, 0
    assert result.rival.tolist() == [1, 0, 1]


@pytest.mark.parametrize(("group", "shuffled"), [(4, False), (4, True), (10, False), (100, False)])
def test_rows_that_are_centred_in_groups_hide_a_rival(group, shuffled):
    rng = np.random.default_rng(0)
    A = rng.normal(size=(60, 100 // group, group))
    A, x0 = (A - A.mean(axis=2, keepdims=True)).reshape(60, 100), np.arange(100) < group
    order = rng.permutation(100) if shuffled else np.arange(100)
    result = l1.recover(A[:, order], A @ x0)
    assert (result.signal is not None, result.determined) == (True, False)
