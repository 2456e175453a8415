# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   csreplica:
#     quick:
#       n: 200
#       step: 0.02
#       trials: 10
#       slice_trials: 12
#       audited_cells: 20
#       wendel_trials: 100
# ---

# %% [markdown]
# # Figure 2: the experiment
#
# Figure 1 is a prediction for $N \to \infty$, and it rests on the replica method's assumptions.
# Figure 2 tests it. At every cell, the paper draws 20 instances with $N = 500$, solves Eq. (3) for
# each, and averages the error. That is 600,000 linear programs.
#
# We state the program in cvxpy and run all of them. Then we repeat one slice in a plain loop, explain
# how the whole can be done in a minute, check the solver, and compare the result with the theory.

# %% tags=["parameters"]
n = 500  # the signal's length N
step = 0.01  # the spacing of alpha and rho
trials = 20  # instances per cell
gammas = [0, 2, 10]
seed = 0
solver = "auto"  # or any solver of cvxpy's, such as "HIGHS" or a licensed "GUROBI"; then take a larger step
slice_trials = 16  # instances per cell in the plain loop
audited_cells = 120  # cells of the large run that cvxpy solves again
wendel_trials = 300

# %% tags=["hide-input"]
import cvxpy as cp
import matplotlib.pyplot as plt
import numpy as np
import xarray as xr
from scipy import stats

from csreplica import convex, l1, plots
from csreplica.publish import check, claim, say, show_figure, show_source, show_table
from csreplica.solvers import certificate

plots.use_style()

# %% [markdown]
# ## The figure
#
# The function `program` is Eq. (3), less the constraint $A\boldsymbol{x} = \boldsymbol{y}$, which `simulate`
# adds for each instance. Change the penalty or the constraints, and the figure and its dotted line follow.
# (The checks further down are for Eq. (3) itself.)


# %%
def program(x):
    return cp.norm1(x), [x >= 0, x <= 1]


signal, grid = convex.Prior.bernoulli, l1.unit_grid(step)
cells = dict(alpha=grid, rho=grid, gamma=gammas, trials=trials, seed=seed)
full = convex.simulate(program, signal, n=n, **cells, solver=solver, progress=True)


def boundary(rho, gamma):
    return convex.critical_alpha(program, signal, rho=rho, gamma=gamma)


# %% tags=["hide-input"]
show_figure(
    plots.phase_panels(full["mse"], boundary=boundary),
    caption=f"""Figure 2 of paper 1, recomputed with $N = {n}$ and {trials} instances in each of
        {grid.size} × {grid.size} cells. The dotted line is the theory's, and is not fitted.""",
    alt="Three heat maps of measured error. They look like Figure 1, with a slightly blurred boundary.",
)

# %% [markdown]
# The measured error vanishes where [Figure 1](figure1.ipynb) said that it would, and the bias lowers the
# boundary on the right just as predicted.
#
# ## One slice, with nothing but cvxpy
#
# Nothing in that figure needs this book's solver. Here is one column of its middle panel, in a loop that
# uses only NumPy, cvxpy and the solver HiGHS, which comes with cvxpy.

# %%
rng = np.random.default_rng(seed)
rho, gamma, alphas = 0.8, 2, [0.1, 0.2, 0.3, 0.6]
errors = np.empty((len(alphas), slice_trials))
for row, alpha in enumerate(alphas):
    for trial in range(slice_trials):
        x0 = rng.random(n) < rho  # Eq. (4)
        A = rng.normal(gamma / n, n**-0.5, (round(alpha * n), n))  # Eq. (5)
        y = A @ x0  # Eq. (1)
        x = cp.Variable(n)
        problem = cp.Problem(cp.Minimize(cp.norm1(x)), [A @ x == y, x >= 0, x <= 1])  # Eq. (3)
        problem.solve(solver=cp.HIGHS)
        errors[row, trial] = np.mean((x.value - x0) ** 2)

# %% tags=["hide-input"]
measured, error = errors.mean(axis=1), stats.sem(errors, axis=1)
predicted, unbiased = (l1.saddle_point(alphas, rho, bias).mse for bias in (gamma, 0))
show_table(
    [r"$\alpha$", "Measured", "Eq. (28)", "Eq. (28) without the bias"],
    [
        (alpha, f"{mean:.3f} ± {spread:.3f}", f"{right:.3f}", f"{wrong:.3f}")
        for alpha, mean, spread, right, wrong in zip(
            alphas, measured, error, predicted, unbiased, strict=True
        )
    ],
)
claim(
    "A plain cvxpy loop with a stock solver gives the errors of Eq. (28).",
    paper=1,
    quantity=f"largest gap at {len(alphas)} points with $N = {n}$, in standard errors",
    measured=(abs(measured - predicted) / (error + 1e-9)).max(),
    at_most=stats.t(slice_trials - 1).isf(1e-4),
)

# %% [markdown]
# ## Three ideas that make it fast
#
# At that pace the whole figure would take about a day (the guide has [the timings](../guide/speed.md)). With
# `solver="auto"`, `simulate` reads the statement, sees a linear program on a box, and uses a solver made
# for that.
#
# **Nested rows.** For each $\gamma$, $\rho$ and trial we draw one signal and one tall matrix. The
# instance at $\alpha$ is the matrix's first $M = \alpha N$ rows. Those rows have exactly the
# distribution of Eq. (5), and the trials are independent, so every cell is still an average over
# independent instances of the paper's model. What changes is that cells *in one column* share their
# instances, so their errors are correlated.
#
# **A warm start.** Moving up one cell adds a few equations to a program that is already solved. The
# *dual simplex method* suits this. It holds a point that is the cheapest for the constraints met so
# far, and mends one violated constraint at each step. So it can carry on from the old solution.
#
# **Stopping by proof.** Suppose the signal is the only minimiser with $M$ rows. More rows only remove
# competitors, and never remove the signal. So it is the only minimiser in every cell above, and those
# cells need no solving.
#
# ## Why the answers can be trusted
#
# Thousands of simplex steps pile up rounding errors, so we do not take the solver's word. Pick any
# vector $\boldsymbol\lambda$ with one entry per row, and put
# $\boldsymbol{d} = \boldsymbol{1} - A^\top \boldsymbol\lambda$. Every $\boldsymbol{x}$ in the box with
# $A\boldsymbol{x} = \boldsymbol{y}$ has
#
# $$\|\boldsymbol{x}\|_1 = \boldsymbol\lambda \cdot \boldsymbol{y} + \boldsymbol{d} \cdot \boldsymbol{x}
# \;\ge\; \boldsymbol\lambda \cdot \boldsymbol{y} + \sum_i \min(d_i, 0).$$
#
# A feasible $\boldsymbol{x}$ that meets this bound is a minimiser, however it was found. The solver
# must supply such a $\boldsymbol\lambda$, a **certificate**, and we test it against the original $A$
# and $\boldsymbol{y}$. (The `cost` is all ones.)

# %% tags=["remove-input"]
show_source(certificate.is_minimiser)
say(f"""
    The tolerance is $10^{{{np.log10(certificate.TOLERANCE):g}}}$. An answer that fails is solved again from scratch, and
    if that fails too, through cvxpy. Stopping a column needs a stronger certificate:
""")
show_source(certificate.is_only_minimiser)

# %% tags=["remove-input"]
say(
    f"Here is how each of the {full['mse'].size:,} programs got its answer. None is dropped or guessed."
)
routes = {
    "Solved from a warm start, and certified": "cells_simplex",
    "Settled by proof from a cell below": "cells_proof",
    "Failed a check, solved afresh, and certified": "cells_repaired",
    "Solved through cvxpy": "cells_cvxpy",
}
show_table(
    ["Route", "Programs", "Share"],
    [
        (text, f"{full.attrs[key]:,}", f"{full.attrs[key] / full['mse'].size:.1%}")
        for text, key in routes.items()
    ],
)

# %% [markdown]
# ## Two checks on the solver
#
# **An audit.** We pick cells at random, draw their instances again, and solve them
# through cvxpy. Two thirds come from the cells that were solved and one third from those settled by
# proof, so both routes are tested.

# %%
rng = np.random.default_rng(seed)
proved = full["route"].values == l1.Route.PROOF
by_proof = min(audited_cells // 3, proved.sum())
picks = [
    *rng.choice(np.argwhere(~proved), audited_cells - by_proof, replace=False),
    *rng.choice(np.argwhere(proved), by_proof, replace=False),
]
differences = []
for g, r, a, trial in picks:
    instance = l1.draw_instance(n, grid[a], grid[r], gammas[g], seed=seed, trial=trial)
    x = l1.recover(instance.A, instance.y, solver="cvxpy").x
    differences.append(np.mean((x - instance.x0) ** 2) - full["mse"].values[g, r, a, trial])

claim(
    "Our Figure 2 holds the minimisers of Eq. (3): cvxpy finds the same ones.",
    paper=1,
    quantity=f"largest difference in MSE over {len(picks)} random cells at $N = {n}$",
    measured=np.abs(differences).max(),
    at_most=1e-7 if solver == "auto" else 1e-4,
)

# %% [markdown]
# **An exact result.** When $\rho = 1$ the signal is all ones, so any other feasible point has a smaller
# norm. Recovery then succeeds only if there is no other: no $\boldsymbol{v} \ge 0$, apart from zero,
# with $A\boldsymbol{v} = 0$. That happens exactly when the $N$ columns of $A$ all lie on one side of a
# hyperplane through the origin of $\mathbb{R}^M$, since then no positive mixture of them can cancel. For $\gamma = 0$,
# [Wendel's theorem](https://en.wikipedia.org/wiki/Wendel%27s_theorem) gives the probability at any size:
#
# $$P(\text{recovery}) = 2^{-(N-1)} \sum_{k=0}^{M-1} \binom{N-1}{k}.$$
#
# This owes nothing to the replica method. We run that one column with more trials. Its cells share
# their instances, so neighbouring points tend to stray to the same side of the curve.

# %%
window = grid[abs(grid - 0.5) < 1.6 / np.sqrt(n)]
ones = l1.simulate(n=n, alpha=window, rho=[1], gamma=[0], trials=wendel_trials, seed=seed)
successes = ones["recovered"].sum("trial").values[0, 0]
wendel = l1.wendel_probability(n, ones["measurements"].values)

# %% tags=["hide-input"]
figure, axes = plt.subplots()
counts = np.arange(ones["measurements"].min(), ones["measurements"].max() + 1)
axes.plot(counts, l1.wendel_probability(n, counts), "k", label="Wendel's formula")
rate = successes / wendel_trials
axes.errorbar(
    ones["measurements"],
    rate,
    np.sqrt(rate * (1 - rate) / wendel_trials),
    fmt="o",
    label=f"{wendel_trials} instances",
)
axes.set(xlabel="measurements $M$", ylabel="fraction recovered")
axes.legend()
show_figure(
    figure,
    caption=rf"Recovery at $\rho = 1$, $\gamma = 0$ and $N = {n}$. Bars are one standard error.",
    alt="Measured success rates lie on an S-shaped curve that passes one half at M equal to N over 2.",
)

# %% tags=["hide-input"]
# The Dvoretzky-Kiefer-Wolfowitz inequality bounds a whole curve at once: with nested rows, the
# success rate is the distribution function of the M at which an instance is first recovered.
claim(
    r"At $\gamma = 0$, $\rho = 1$ the success rate follows Wendel's exact formula, centred on the paper's $\alpha_c = 1/2$.",
    paper=1,
    quantity="largest gap between the two curves, against its 99.9% sampling bound",
    measured=abs(rate - wendel).max(),
    at_most=np.sqrt(np.log(2 / 0.001) / (2 * wendel_trials)),
)

# %% [markdown]
# ## Experiment against theory
#
# Now we subtract Figure 1 from Figure 2.

# %%
versus = l1.compare_with_theory(full)

# %% tags=["hide-input"]
show_figure(
    plots.phase_panels(versus["residual"], "measured $-$ predicted error", limit=0.05),
    caption="The residual: Figure 2 minus Figure 1.",
    alt="""Faint vertical stripes below the boundary, a band of negative residual just under it, and a
        band of positive residual just over it.""",
)

# %% [markdown]
# Two things show. The **vertical stripes** are the nested rows: the cells of a column share their
# signals, so a column whose signals happen to have many ones is high all the way up. They are sampling
# noise. The **two bands along the boundary** are the finite size: at finite $N$ some instances succeed
# a little early and some a little late, which rounds off the theory's sharp drop. Slices at fixed
# $\rho$ show this rounding.

# %% tags=["hide-input"]
figure, panels = plt.subplots(1, len(gammas), figsize=(9, 3.5), sharey=True, squeeze=False)
fine = np.linspace(0.002, 0.62, 900)
for axes, gamma in zip(panels[0], gammas, strict=True):
    for colour, marker, wanted in zip(plots.COLOURS, "os^", (0.2, 0.5, 0.8), strict=False):
        cut = versus.sel(gamma=gamma, alpha=slice(0, 0.62, 2)).sel(rho=wanted, method="nearest")
        rho = float(cut["rho"])
        axes.plot(fine, l1.saddle_point(fine, rho, gamma).mse, color=colour, lw=1.2)
        axes.errorbar(
            cut["alpha"],
            cut["mse"],
            cut["standard_error"],
            fmt=marker,
            ms=3,
            lw=1,
            color=colour,
            label=rf"$\rho = {rho:g}$",
        )
    axes.set(title=rf"$\gamma = {gamma}$", xlabel=r"compression ratio $\alpha$")
panels[0, 0].set_ylabel("mean squared error")
panels[0, -1].legend()
show_figure(
    figure,
    caption=f"Slices of Figure 2. Lines are the theory; points are means of {trials} instances, with one standard error.",
    alt="In each of three panels, points follow three falling curves and round off their final drop.",
)

# %% [markdown]
# And here is any slice that you choose.

# %% tags=["hide-input"]
frames = {}
for rho in grid[grid.size // 25 - 1 :: max(1, grid.size // 25)]:
    cuts = {g: versus.sel(gamma=g, rho=rho, alpha=slice(0, 0.62)) for g in gammas}
    frames[f"{rho:g}"] = {
        **{f"theory, γ = {g}": (fine[::3], l1.saddle_point(fine[::3], rho, g).mse) for g in gammas},
        **{
            f"measured, γ = {g}": (c["alpha"], c["mse"], c["standard_error"])
            for g, c in cuts.items()
        },
    }
show_figure(
    *plots.curve_explorer(
        frames,
        slider="fraction of ones ρ",
        x_title="compression ratio α",
        y_title="mean squared error",
        start=3 * len(frames) // 4,
        points={f"measured, γ = {g}": index for index, g in enumerate(gammas)},
        y_range=(-0.02, 1),
    ),
    caption=r"Theory and experiment at one $\rho$. Bars are one standard error.",
    alt="Measured errors follow the three predicted curves, which fall to zero at the boundary.",
)

# %% [markdown]
# To put numbers on the agreement, we take two measures for each $\gamma$. One is the residual over the
# cells at least 0.05 below the boundary, clear of the rounding. The other is the distance between
# $\alpha_c$ and the measured **transition**, the $\alpha$ at which half of a column's instances are
# recovered.

# %%
deep = versus.where(versus["depth"] >= 0.05)
residual = abs(deep["residual"]).mean(["rho", "alpha"])
shift = abs(versus["transition"] - versus["critical_alpha"]).mean("rho", skipna=False)

# %% tags=["remove-input"]
# The mean size of a Student variable: what sampling alone would give.
expected = deep["standard_error"].mean(["rho", "alpha"]) * stats.t(trials - 1).expect(abs)
show_table(
    [
        r"$\gamma$",
        "Mean size of the residual",
        "Expected from sampling alone",
        "Mean signed residual",
        r"Mean distance of the transition from $\alpha_c$",
    ],
    zip(
        gammas,
        residual.values,
        expected.values,
        deep["residual"].mean(["rho", "alpha"]).values,
        shift.values,
        strict=True,
    ),
    digits=2,
)

# %% tags=["hide-input"]
# Columns are independent, so they give the standard error. Cells near the boundary are left out.
excess = (abs(deep["residual"]) - deep["standard_error"] * stats.t(trials - 1).expect(abs)).mean(
    "alpha"
)
check(
    "The residual is no larger than sampling explains",
    max(0, float(excess.mean())),
    0,
    tolerance=4 * float(excess.std() / np.sqrt(excess.count())),
)
# The tolerances are for the paper's size. Sampling noise grows as 1/sqrt(N trials) below it.
noise = max(1, np.sqrt(500 * 20 / (n * trials)))
claim(
    "Below the boundary, the error of real linear programs is the one that Eq. (28) predicts.",
    paper=1,
    quantity=rf"mean size of the residual at $N = {n}$, worst $\gamma$",
    measured=residual.max(skipna=False),
    at_most=0.006 * noise,
)
claim(
    "Recovery sets in at the boundary of Eq. (27).",
    paper=1,
    quantity=rf"mean distance of the transition from $\alpha_c$ at $N = {n}$, worst $\gamma$",
    measured=shift.max(skipna=False),
    at_most=0.007 * noise,
)

# %% [markdown]
# The residual is about as large as sampling alone would make it. The figure replicates.
#
# ## Exercises
#
# **Exercise 1.** The free energy $f$ predicts the L1 norm of the minimiser per entry, which `full`
# stores as `objective`. Compare the two at $\rho = 0.5$, $\alpha = 0.2$.

# %% tags=["solution"]
norms = full["objective"].sel(rho=0.5, alpha=0.2, method="nearest")
predicted = l1.saddle_point(norms["alpha"], norms["rho"], gammas).free_energy
errors = norms.std("trial", ddof=1) / np.sqrt(trials)
show_table(
    [r"$\gamma$", "Measured", "Standard error", "Eq. (18)"],
    zip(gammas, norms.mean("trial").values, errors.values, predicted, strict=True),
    digits=3,
)

# %% [markdown]
# **Exercise 2.** Are the stripes really due to the nested rows? Measure the correlation of the residual
# between neighbouring cells, first along $\alpha$ and then along $\rho$.

# %% tags=["solution"]
along = {
    axis: float(xr.corr(deep["residual"], deep["residual"].shift({axis: 1})))
    for axis in ("alpha", "rho")
}
say(rf"""
    Along $\alpha$, where neighbours share their instances, it is {along["alpha"]:.2f}. Along $\rho$,
    where they are independent, it is {along["rho"]:.2f}.
""")
