import pytest
from threadpoolctl import threadpool_info

from csreplica.sweeps.workers import run_locally


@pytest.mark.parametrize("workers", [1, 2])
def test_results_come_numbered_from_one_blas_thread(workers):
    def task(number):
        import scipy.linalg  # noqa: F401

        return number, {
            pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"
        }

    assert dict(run_locally(task, [(i,) for i in range(6)], workers)) == {
        i: (i, {1}) for i in range(6)
    }
