import pytest

from csreplica import l1


@pytest.mark.parametrize("ensemble", ["signs", "uniform"])
def test_ensembles_have_the_gaussian_mean_and_variance(ensemble):
    standard = (l1.draw_instance(400, 1, 0.3, 10, seed=0, ensemble=ensemble).A - 10 / 400) * 20
    assert (standard.mean(), standard.var()) == pytest.approx((0, 1), abs=4 / 400)
