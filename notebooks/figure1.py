# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   csreplica:
#     quick:
#       coarse_step: 0.2
# ---

# %% [markdown]
# # Figure 1: the theory
#
# Figure 1 of paper 1 colours the plane of $\rho$ and $\alpha$ by the predicted error, for three values
# of the bias. We draw it from the program itself, stated in cvxpy. Then we check it twice: against the
# paper's [saddle-point equations](saddle_point.ipynb), and against [Gordon's program](gordon.ipynb) solved by cvxpy.

# %% tags=["parameters"]
step = 0.01  # the spacing of alpha and rho
coarse_step = 0.05  # the same, for the grid that goes through cvxpy
gammas = [0, 2, 10]

# %% tags=["hide-input"]
import cvxpy as cp
import numpy as np
import xarray as xr

from csreplica import convex, l1, plots
from csreplica.l1 import equations
from csreplica.publish import check, claim, say, show_figure, show_table

plots.use_style()

# %% [markdown]
# ## From the program
#
# This is Eq. (3), less its measurements: a penalty and some constraints. `convex.predict` reads the
# statement, and solves the saddle point that belongs to it.


# %%
def program(x):
    return cp.norm1(x), [x >= 0, x <= 1]


grid = l1.unit_grid(step)
gamma, rho, alpha = np.meshgrid(gammas, grid, grid, indexing="ij")
mse = convex.predict(program, convex.Prior.bernoulli, alpha, rho=rho, gamma=gamma).mse
theory = xr.DataArray(mse, {"gamma": gammas, "rho": grid, "alpha": grid})

# %% tags=["hide-input"]
show_figure(
    plots.phase_panels(theory),
    caption="Figure 1 of paper 1, recomputed: the error of Eq. (28), and the boundary of Eq. (27).",
    alt="""Three heat maps of error over rho and alpha. The error is zero above a dotted boundary, which
        is flat at one half on the right of the first panel and bends down in the other two.""",
)

# %% [markdown]
# Above the dotted line the error is exactly zero. On the left of each panel the signal is sparse, and
# a few measurements are enough. Without bias the line levels off at $\alpha = 1/2$. With bias it
# comes down again on the right, where the signal is mostly ones.
#
# ## Against the paper's equations
#
# `l1.saddle_point` solves Eqs. (19)–(26) for this one program, with code of its own. It must give the
# same figure. It works with a reduced form of the equations, so we also put its answer at every cell below the
# boundary back into them as they are printed.

# %%
paper = l1.saddle_point(alpha, rho, gamma)
check("The general theory gives the paper's error in every cell", mse, paper.mse, tolerance=1e-9)

below = ~paper.recovered
alpha, rho, gamma = alpha[below], rho[below], gamma[below]
mismatch = equations.mismatch(l1.saddle_point(alpha, rho, gamma), alpha, rho, gamma)
claim(
    "Eqs. (19)–(26), as printed, have a solution at every cell of Figure 1 below the boundary.",
    paper=1,
    quantity=f"largest mismatch of their two sides over {below.sum():,} cells",
    measured=np.max(list(mismatch.values())),
    at_most=1e-7,
)

# %% [markdown]
# ## What bias does
#
# The next figure has more values of the bias. Move the slider, and point at a cell to read its error.

# %% tags=["hide-input"]
biases = [0, 0.5, 1, 1.5, 2, 3, 5, 10, 30]
family = l1.phase_diagram(alpha=grid, rho=grid, gamma=biases)
show_figure(
    plots.phase_panels(family["mse"].sel(gamma=[0, 1, 5])),
    interactive=plots.phase_explorer(family, start=biases.index(2)),
    name="phase_explorer",
    caption=r"""The predicted error of L1 recovery. Above the dotted line it is zero. The bias $\gamma$ is
        the mean of the matrix's entries, times $N$.""",
    alt="A heat map of error over rho and alpha. As the bias grows, the right half of the boundary sinks.",
)

# %% [markdown]
# The paper reads its figure as saying that more bias widens the success region. That is so on the
# right half. On the left half the three boundaries are one curve, and below it the error can even grow
# with the bias.

# %% tags=["remove-input"]
show_table(
    ["", *(rf"$\gamma = {g}$" for g in gammas)],
    [
        *(
            [rf"$\alpha_c$ at $\rho = {r}$", *l1.critical_alpha(r, gammas)]
            for r in (0.1, 0.3, 0.5, 0.7, 0.9)
        ),
        [r"MSE at $\rho = 0.3$, $\alpha = 0.2$", *l1.saddle_point(0.2, 0.3, gammas).mse],
    ],
)

# %% [markdown]
# Here is why. The mean of $A$ adds $\gamma \sum_i x_i / N$ to every measurement, so it tells us about
# one number only: the sum of the entries, which is the L1 norm. That penalises a competitor whose
# norm is far below the signal's, and does nothing to one with the *same* norm. Which kind is the last
# to survive as $\alpha$ grows? A competitor can only raise the signal's zeros and lower its ones. With
# more zeros than ones, most competitors have a larger norm and lose anyway, and those that remain
# crowd at equal norm, where the bias cannot see them. [Eq. (C1)](gordon.ipynb) makes this exact.

# %% tags=["hide-input"]
boundary = l1.critical_alpha(grid[:, None], [0, 2, 10])
claim(
    r"For $\rho > 1/2$, more bias widens the success region.",
    paper=1,
    quantity=r"cells with $\rho > 1/2$ at which $\alpha_c$ fails to fall from $\gamma = 0$ to 2 to 10",
    measured=np.sum(np.diff(boundary[grid > 0.5]) >= 0),
    at_most=0,
)
claim(
    r"More bias widens the success region *only* for $\rho > 1/2$; elsewhere the boundary stays put.",
    paper=1,
    quantity=r"largest change of $\alpha_c$ with $\gamma$ for $\rho \le 1/2$",
    measured=np.ptp(boundary[grid <= 0.5], axis=1).max(),
    at_most=1e-12,
    verdict="qualified",
)

# %% [markdown]
# ## Through cvxpy
#
# Both of those solve a few equations. [The last chapter](gordon.ipynb) found that Eq. (18) is also a convex
# program, Eq. (G3). Its unknown is the estimate $x$ in $[0, 1]$, as a function of a standard normal $t$ and of
# the signal's entry $x^0$. With $e = x - x^0$,
#
# $$\text{minimise } \mathbb{E}[x] \quad \text{subject to} \quad
# \sqrt{\alpha}\,\sqrt{\mathbb{E}[e^2] + \gamma^2\, \mathbb{E}[e]^2} \;\le\; \mathbb{E}[t\,e].$$
#
# `l1.convex_optimum` is that chapter's cvxpy code, and `solver="cvxpy"` runs it over a grid. Every solve must end
# with the status "optimal", or the call raises an error.

# %%
coarse = dict(alpha=l1.unit_grid(coarse_step), rho=l1.unit_grid(coarse_step), gamma=gammas)
by_cvxpy = l1.phase_diagram(**coarse, solver="cvxpy")
difference = by_cvxpy["mse"] - l1.phase_diagram(**coarse)["mse"]

# %% tags=["hide-input"]
show_figure(
    plots.phase_panels(by_cvxpy["mse"]),
    caption="Figure 1 again on a coarser grid, each cell a convex program solved through cvxpy.",
    alt="Three coarse heat maps with the same shapes as Figure 1.",
)

# %% tags=["hide-input"]
show_figure(
    plots.phase_panels(1e5 * difference, r"cvxpy $-$ saddle point, $\times 10^{-5}$", limit=5),
    caption="The difference between the two methods, in units of $10^{-5}$.",
    alt="Three nearly blank heat maps, with faint speckle below the boundary.",
)

# %% tags=["hide-input"]
claim(
    "The errors of Figure 1 follow from Eq. (18): a convex program through cvxpy gives the same ones as the saddle point.",
    paper=1,
    quantity=f"largest difference in MSE over {difference.size:,} cells",
    measured=np.abs(difference.values).max(),
    at_most=5e-4,
)

# %% [markdown]
# What is left comes from putting $t$ on a grid, as Exercise 1 shows. Both methods evaluate the *same*
# formula, so their agreement does not yet say that the formula describes real linear programs. That is
# the job of [Figure 2](figure2.ipynb).
#
# ## Exercises
#
# **Exercise 1.** Take $\alpha = 0.01$, $\rho = 1$, $\gamma = 10$, a corner where the grid of $t$ matters. Show
# that the difference shrinks as the number of nodes grows.

# %% tags=["solution"]
exact = l1.saddle_point(0.01, 1, 10).mse
show_table(
    ["Nodes", "Difference in MSE"],
    [(nodes, abs(l1.convex_optimum(0.01, 1, 10, nodes).mse - exact)) for nodes in (101, 601, 3001)],
    digits=2,
)

# %% [markdown]
# **Exercise 2.** How does the error vanish at the boundary? Compute it at $\rho = 0.7$, $\gamma = 0$ as
# $\alpha$ approaches $\alpha_c = 1/2$.

# %% tags=["solution"]
near = {k: l1.saddle_point(0.5 - 10.0**-k, 0.7).mse for k in (1, 2, 4, 8, 12)}
show_table([r"$\alpha_c - \alpha$", "MSE"], [(f"$10^{{-{k}}}$", mse) for k, mse in near.items()])
say(rf"""
    Squaring the distance, from $10^{{-4}}$ to $10^{{-8}}$, divides the error by only
    {near[4] / near[8]:.1f}: it falls roughly like $1/\ln[1/(\alpha_c - \alpha)]$. So it is
    continuous, although on any grid it seems to jump.
""")
