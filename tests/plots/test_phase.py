import io
from pathlib import Path

import matplotlib as mpl
import pytest
import xarray as xr
from matplotlib.figure import Figure

from csreplica import l1, plots
from csreplica.sweeps.storage import load_result, save_result


def test_panels_have_rho_across_alpha_up_and_the_boundary():
    diagram = l1.phase_diagram(alpha=[0.4, 0.1, 0.2], rho=[0.3, 0.9], gamma=[0, 2, 10])
    *panels, _colour_bar = plots.phase_panels(diagram["mse"]).axes
    for axes, gamma in zip(panels, [0, 2, 10], strict=True):
        expected = l1.saddle_point([[0.1], [0.2], [0.4]], [0.3, 0.9], gamma).mse
        assert axes.collections[0].get_array().data == pytest.approx(expected)
        rho, alpha = axes.lines[0].get_data()
        assert alpha == pytest.approx(l1.critical_alpha(rho, gamma))


@pytest.fixture(scope="module")
def error():
    return l1.phase_diagram(alpha=[0.1, 0.4], rho=[0.3, 0.9], gamma=[0, 2])["mse"]


def test_one_gamma_in_the_callers_axes_labels_and_colours(error):
    figure = Figure()
    other, mine = figure.subplots(1, 2)
    words = dict(xlabel="Dichte", ylabel="Rate", titles=["Zwei"])
    assert plots.phase_panels(error.sel(gamma=2), "F", axes=mine, cmap="gray", **words) is figure
    assert (mine.get_xlabel(), mine.get_ylabel(), mine.get_title()) == ("Dichte", "Rate", "Zwei")
    assert (mine.collections[0].cmap.name, figure.axes[-1].get_ylabel()) == ("gray", "F")
    rho, alpha = mine.lines[0].get_data()
    assert alpha == pytest.approx(l1.critical_alpha(rho, 2))
    assert not other.has_data()
    with pytest.raises(ValueError, match="one entry for each of 2 gammas"):
        plots.phase_panels(error, axes=mine)
    for values in (error.sel(gamma=2, drop=True), error.expand_dims(penalty=2)):
        with pytest.raises(ValueError, match="must be over rho and alpha"):
            plots.phase_panels(values)


def test_rcparams_are_followed_and_left_alone(error):
    with mpl.rc_context({"font.family": "serif", "axes.labelsize": 7, "image.cmap": "cividis"}):
        before = dict(mpl.rcParams)
        panel = plots.phase_panels(error).axes[0]
        assert dict(mpl.rcParams) == before
    assert (panel.xaxis.label.get_family(), panel.xaxis.label.get_size()) == (["serif"], 7)
    assert panel.collections[0].cmap.name == "cividis"


def test_a_pdf_embeds_truetype_fonts(error):
    with mpl.rc_context({"pdf.fonttype": 3}):
        plots.phase_panels(error).savefig(pdf := io.BytesIO(), format="pdf")
    assert b"/FontFile2" in pdf.getvalue()
    assert b"/Type3" not in pdf.getvalue()


def test_a_pooled_run_keeps_its_own_boundary(tmp_path):
    grid = dict(alpha=[0.2, 0.7], rho=[0.3, 0.8], gamma=0, trials=1, workers=1)
    runs = l1.simulate(n=60, ensemble="pooling:0.0625", **grid)
    save_result(runs, tmp_path / "run.nc")
    released = Path(__file__).parents[1] / "data" / "format1_pooling.nc"
    for values, options in [
        (xr.load_dataset(tmp_path / "run.nc")["mse"].mean("trial").sel(gamma=0), {}),
        (l1.compare_with_theory(runs)["residual"], {}),
        (load_result(released)["mse"], {}),
        (xr.load_dataset(released), {}),
        (runs["mse"], {"added_bias": 2}),
    ]:
        rho, alpha = plots.phase_panels(values, **options).axes[0].lines[0].get_data()
        assert alpha == pytest.approx(l1.critical_alpha(rho, 2))  # sqrt(60 P / (1 - P))
