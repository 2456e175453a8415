"""Every function that takes a user's A and y gives them the same check."""

import numpy as np
import pandas as pd
import pytest
import scipy

from csreplica import bayes, l1

PRIOR = bayes.Prior.bernoulli(0.2)
DATA = l1.draw_instance(20, 2.5, 0.2, seed=0)
LABELS = [f"pool {row}" for row in range(len(DATA.y))]
ESTIMATORS = {
    "recover": lambda A, y: l1.recover(A, y).x,
    "reweighted": lambda A, y: l1.reweighted(A, y).x,
    "l1.amp": lambda A, y: l1.amp(A, y, rho=0.2).x,
    "bayes.amp": lambda A, y: bayes.amp(PRIOR, A, y).x,
    "exact_posterior": lambda A, y: bayes.exact_posterior(PRIOR, A, y, delta=1e-4).mean,
}
pytestmark = pytest.mark.parametrize("estimate", ESTIMATORS.values(), ids=list(ESTIMATORS))


def test_shuffled_rows_are_matched_by_label(estimate):
    A, y = pd.DataFrame(DATA.A, LABELS), pd.Series(DATA.y, LABELS).sample(frac=1, random_state=0)
    assert estimate(A, y) == pytest.approx(DATA.x0, abs=1e-6)
    with pytest.raises(ValueError, match="no measurement for the matrix's row 'pool 3'"):
        estimate(A, y.rename({"pool 3": "pool three"}))


def test_numbers_match_the_same_numbers_as_text(estimate):
    ids = np.arange(len(DATA.y)) + 1
    A, y = pd.DataFrame(DATA.A, ids), pd.Series(DATA.y, ids.astype(str))[::-1]
    assert estimate(A, y) == pytest.approx(DATA.x0, abs=1e-6)


@pytest.mark.parametrize("form", [scipy.sparse.coo_matrix, np.asfortranarray, np.ndarray.tolist])
def test_any_form_of_matrix_and_a_column_of_measurements(estimate, form):
    assert estimate(form(DATA.A), DATA.y[:, None]) == pytest.approx(DATA.x0, abs=1e-6)


@pytest.mark.parametrize(
    ("A", "y", "message"),
    [
        (np.array([[1, np.inf]], dtype="f4"), [1], r"must be finite, got inf at index \[0, 1\]"),
        (np.eye(2), [1, np.nan], "y must be finite"),
        (np.eye(2), [1, 1, 1], "y must have one entry for each"),
        (np.ones(2), [1, 1], "must be a matrix"),
        (np.broadcast_to(1.0, (10**5, 10**5)), [1], "too many entries"),
    ],
)
def test_bad_data_get_the_same_error(estimate, A, y, message):
    with pytest.raises(ValueError, match=message):
        estimate(A, y)
