import numpy as np
import pandas as pd
import pytest

from csreplica.model.problem import checked_problem


def test_pandas_labels_that_match_nothing_must_be_in_order():
    A = pd.DataFrame(np.eye(3))
    assert checked_problem(A, pd.Series({2: 20, 1: 10, 3: 30}))[1].tolist() == [10, 20, 30]
    assert checked_problem(A, pd.Series({5: 20, 8: 10, 9: 30}))[1].tolist() == [20, 10, 30]
    with pytest.raises(ValueError, match="match none of the matrix's rows"):
        checked_problem(A, pd.Series({8: 20, 5: 10, 9: 30}))
