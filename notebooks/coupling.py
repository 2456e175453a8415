# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   csreplica:
#     quick:
#       L: 32768
#       delta: 0.033
#       control_L: 8192
#       samples: 3000
#       tolerance: 0.004
# ---

# %% [markdown]
# # Spatial coupling
#
# In the hard phase [AMP stops short](amp.ipynb) of $\tilde E$, the error at the global minimum of
# [the RS potential](rs_potential.ipynb). **Spatial coupling** removes the gap.
# It arranges the matrix in a band and gives away a little of the signal at each end. From there, a wave of
# correct estimates runs through the rest.
#
# Engineers use this to build good codes. Paper 2 uses it to finish a proof, which needs two facts:
# coupled AMP works up to $\Delta_{\rm RS}$, and coupling does not change the mutual information. We watch
# the wave, in theory and on a real instance, and test both facts.

# %% tags=["parameters"]
L = 65536  # sections in the coupled instances
delta = 0.04  # their noise, in the hard phase
trials = 2
control_L = 16384  # the uncoupled control needs a dense matrix, so it is smaller
samples = 30000  # instances for each enumeration
tolerance = 0.001  # the relative precision of the thresholds
seed = 0

# %% tags=["hide-input"]
import itertools

import matplotlib.pyplot as plt
import numpy as np

from csreplica import bayes, plots
from csreplica.bayes.theory import coupled_evolution
from csreplica.plots.style import ERROR_COLOURS
from csreplica.publish import check, claim, say, show_figure, show_source, show_table

plots.use_style()

# %% [markdown]
# ## Two ensembles
#
# Cut the signal into $\Gamma$ blocks, and the measurements too. The entries in block $(r, c)$ of the matrix
# have variance $J_{rc}/L$. Each row of $J$ has mean 1, so a measurement has the same power as before.
#
# In the **periodic** ensemble, $J_{rc} = \Gamma/(2w + 1)$ when $r$ and $c$ are within a distance $w$ on a
# ring, and zero otherwise. The **seeded** ensemble opens the ring. We scale up the cut rows to keep their
# mean at 1. The blocks at both ends form the boundary $\mathcal{B}$, where the signal is known.
#
# The paper defines both in its Figure 1, which our copy lacks. We rebuilt them from its text, which asks for
# stronger variances at the ends and a seed of the order of $w$ blocks. The exact scaling and size are our choice.

# %%
ensembles = {"periodic": bayes.Coupling.periodic(16, w=2), "seeded": bayes.Coupling.seeded(16, w=2)}

# %% tags=["hide-input"]
figure, panels = plt.subplots(1, 2, figsize=(7.5, 3.3), sharey=True)
for axes, (name, ensemble) in zip(panels, ensembles.items(), strict=True):
    image = axes.imshow(ensemble.J, cmap=ERROR_COLOURS, vmin=0, vmax=6)
    axes.plot(np.flatnonzero(ensemble.boundary), np.full(ensemble.boundary.sum(), -1.1), "kv", ms=5)
    axes.set(title=name, xlabel="block $c$ of the signal", ylim=(15.5, -1.8))
    axes.set(xticks=range(0, 16, 5), yticks=range(0, 16, 5))
panels[0].set_ylabel("block $r$ of measurements")
figure.colorbar(image, ax=panels, label="$J_{rc}$")
show_figure(
    figure,
    caption=r"Our two ensembles, for $\Gamma = 16$ and $w = 2$. Triangles mark the seed.",
    alt="Two banded matrices. The left band wraps round at the corners. The right one is darker at its ends.",
)

# %% [markdown]
# ## Coupled state evolution
#
# The error is now a profile. Let $E_r$ be the error that block $r$ of the measurements sees: an average over
# the blocks of the signal that it touches. In turn, block $c$ of the signal gathers its snr
# $g = \Sigma_c^{-2}$ from the measurements that touch it.
#
# \begin{equation*}
# E_r^{(t+1)} = \frac{1}{\Gamma}\sum_{c=1}^{\Gamma} J_{rc}\,{\rm mmse}\big(\Sigma_c(\boldsymbol{E}^{(t)}; \Delta)^{-2}\big),
# \tag{14}
# \end{equation*}
#
# \begin{equation*}
# \Sigma_c(\boldsymbol{E}; \Delta)^{-2} = \frac{\alpha B}{\Gamma}\sum_{r=1}^{\Gamma}\frac{J_{rc}}{\Delta + E_r}.
# \tag{15}
# \end{equation*}
#
# The paper's recursion puts in the seed by **pinning** $E_r = 0$ for $r \in \mathcal{B}$. A real algorithm is
# told the signal there, as the paper's text says, so those terms drop out of the sum over $c$. We call that **revealing**. The package
# does both, and [the errata](errata_bayes.ipynb) compares them.

# %% tags=["remove-input"]
show_source(coupled_evolution.Recursion.step)

# %% [markdown]
# ## The wave
#
# We take the binary prior at $\alpha = 0.5$, in the hard phase, on a chain of 64 blocks. Coupled AMP is the
# loop of [the AMP chapter](amp.ipynb) with one residual power $\tau_r^2$ for each block of measurements,
# combined as in Eq. (15). Only the band of the matrix is stored.

# %%
binary, alpha = bayes.Prior.binary(), 0.5
chain = bayes.Coupling.seeded(64, w=1, seed_blocks=1)


def run_amp(coupling, L, trial=0, **options):
    instance = bayes.draw_coupled_instance(
        binary, coupling, L, alpha, delta, seed=seed, trial=trial, dtype="float32"
    )
    return bayes.coupled_amp(binary, instance, **options)


theory = bayes.coupled_state_evolution(binary, chain, alpha, delta)
runs = [run_amp(chain, L, trial, max_steps=400, tolerance=1e-4) for trial in range(trials)]

# %% tags=["hide-input"]
last = max(theory.iterations, runs[0].iterations)
figure, panels = plt.subplots(1, 2, figsize=(8, 3.8), sharey=True)
for axes, result, title in zip(
    panels, (theory, runs[0]), ("state evolution", f"AMP, $L = {L}$"), strict=True
):
    profiles = np.pad(result.block_mse, ((0, last - result.iterations), (0, 0)), "edge")
    image = axes.imshow(
        profiles,
        cmap=ERROR_COLOURS,
        vmin=0,
        vmax=0.7,
        origin="lower",
        aspect="auto",
        interpolation="nearest",
    )
    axes.set(title=title, xlabel="block $c$ of the signal")
panels[0].set_ylabel("step $t$")
figure.colorbar(image, ax=panels, label="error per section", extend="max")
show_figure(
    figure,
    caption=rf"The error of each block at each step, for $\Delta = {delta}$: predicted, and on one real instance.",
    alt="In both panels a dark triangle narrows upwards, as two fronts move in from the ends and meet.",
)

# %% tags=["hide-input"]
solution = bayes.rs_solution(binary, alpha, delta)


def meeting_step(result):
    return int(np.argmax(result.block_mse.max(axis=1) < solution.amp_mse / 4))


say(f"""
    The middle of the chain drops at once to the poor fixed point, {solution.amp_mse:.2f}, and waits. The two
    fronts then eat through it at a steady speed. In theory they meet at step {meeting_step(theory)}. The real
    fronts meet at step {np.mean([meeting_step(run) for run in runs]):.0f} on average. They are ragged because a block has only {L // chain.blocks} sections, and an
    unlucky block holds a front up.
""")

# %% [markdown]
# Move the slider to watch the fronts travel.

# %% tags=["hide-input"]
blocks = np.arange(chain.blocks)
frames = {
    str(step): {
        name: (blocks, result.block_mse[min(step, result.iterations)])
        for name, result in [("state evolution", theory), ("AMP on one instance", runs[0])]
    }
    for step in np.unique(np.linspace(1, last, 60).astype(int))
}
show_figure(
    *plots.curve_explorer(
        frames,
        slider="step t",
        x_title="block c of the signal",
        y_title="error per section",
        start=len(frames) // 3,
        points={"AMP on one instance": 0},
        y_range=(-0.02, 0.8),
    ),
    caption="The wave at one step: the error of each block, predicted and measured.",
    alt="A plateau of error with a steep front on each side. As the steps pass, the fronts close in.",
)

# %% [markdown]
# ## A fair comparison
#
# The seed is free information. Is it the seed that does the work, and not the coupling? To find out, we give
# an uncoupled matrix the same share of the signal. We do the same for a short chain with a large seed, which
# makes a tempting demonstration because it is cheap.

# %%
short = bayes.Coupling.seeded(32, w=2)
controls = {name: ensemble.uncoupled() for name, ensemble in [("long", chain), ("short", short)]}
control_runs = {name: run_amp(flat, control_L, max_steps=40) for name, flat in controls.items()}

# %% tags=["hide-input"]
rows = [
    ("Coupled, 64 blocks", chain, L, np.mean([run.mse[-1] for run in runs])),
    ("Uncoupled, same seed", controls["long"], control_L, control_runs["long"].mse[-1]),
    ("Coupled, 32 blocks", short, control_L, run_amp(short, control_L, max_steps=200).mse[-1]),
    ("Uncoupled, same seed", controls["short"], control_L, control_runs["short"].mse[-1]),
]
predictions = [bayes.coupled_state_evolution(binary, row[1], alpha, delta).mse[-1] for row in rows]
show_table(
    ["Matrix", "Revealed", "$L$", "Final error of AMP", "State evolution"],
    [
        (name, f"{ensemble.revealed_fraction:.1%}", f"{size:,}", f"{error:.5f}", f"{predicted:.5f}")
        for (name, ensemble, size, error), predicted in zip(rows, predictions, strict=True)
    ],
)
# Each wrong section adds at most 4 / L, which bounds the variance of a small error.
claim(
    r"In the hard phase, AMP on a seeded coupled matrix reaches the error $\tilde E$ of the potential's global minimum.",
    paper=2,
    quantity=rf"gap between its final error and $\tilde E$ = {solution.mmse:.5f}, worst instance at $L = {L}$",
    measured=max(abs(run.mse[-1] - solution.mmse) for run in runs),
    at_most=4 * np.sqrt(4 * solution.mmse / L),
)
claim(
    "The gain is due to the coupling: given the same share of the signal, uncoupled AMP stays at the poor fixed point.",
    paper=2,
    quantity=f"its final error with {chain.revealed_fraction:.1%} revealed, against half the predicted one",
    measured=control_runs["long"].mse[-1],
    at_least=predictions[1] / 2,
    verdict="known result",
)
check(
    "With the short chain's seed, state evolution succeeds even without coupling",
    predictions[3],
    0,
    tolerance=solution.amp_mse / 100,
)

# %% [markdown]
# The long chain passes the test. The short one shows nothing, because with a quarter of the signal known,
# plain AMP succeeds too.
#
# ## Threshold saturation
#
# How much noise can the wave stand? Lemma II.5 says: at least $\Delta_{\rm RS}$, for long chains and wide
# windows. `coupled_threshold` finds out by bisection, running Eqs. (14) and (15) until the wave gets through
# or stops. It never evaluates the RS potential, so the comparison is a real test. Here we pin the rows, as
# the paper does.

# %%
standard = bayes.Coupling.seeded(96, w=3)
rates = np.array([0.35, 0.4, 0.45, 0.5, 0.55, 0.6])
brackets = np.array(
    [
        bayes.coupled_threshold(binary, standard, rate, seeding="pinned", tolerance=tolerance)
        for rate in rates
    ]
)
delta_rs = bayes.thresholds(binary, rates).delta_rs

# %% tags=["hide-input"]
fine = np.linspace(0.3, 0.675, 151)
lines = bayes.thresholds(binary, fine)
figure, axes = plt.subplots()
axes.fill_between(fine, lines.delta_amp, lines.delta_rs, color="0.92", label="hard phase")
axes.plot(fine, lines.delta_rs, "k", lw=1.2, label=r"$\Delta_{\rm RS}$")
axes.plot(fine, lines.delta_amp, "--", c=plots.COLOURS[0], label=r"$\Delta_{\rm AMP}$, uncoupled")
axes.plot(rates, brackets[:, 0], "o", c=plots.COLOURS[3], label="coupled threshold")
axes.set(xlabel=r"measurement rate $\alpha$", ylabel=r"noise $\Delta$")
axes.legend()
show_figure(
    figure,
    caption=r"Coupling with $\Gamma = 96$ and $w = 3$ moves the threshold of AMP from the dashed line to the solid one.",
    alt="Six points lie on the upper of two rising curves, which enclose a shaded region.",
)

# %% [markdown]
# Coupling works even where the dashed line is at zero, and uncoupled AMP fails without any noise. We check
# two other priors, one with $B = 4$. We also check the paper's exact meaning of success: that every $E_r$
# ends at or below $E_{\rm good}$, the smallest fixed point of the uncoupled recursion.

# %% tags=["hide-input"]
others = [(bayes.Prior.bernoulli(0.2), 0.3), (bayes.Prior.one_hot(4), 0.18)]
ratios = [*(brackets / delta_rs[:, None])] + [
    np.array(bayes.coupled_threshold(prior, standard, rate, seeding="pinned", tolerance=tolerance))
    / bayes.thresholds(prior, rate).delta_rs
    for prior, rate in others
]
claim(
    r"The threshold of coupled state evolution saturates at $\Delta_{\rm RS}$ (Lemma II.5).",
    paper=2,
    quantity=rf"largest relative gap to $\Delta_{{\rm RS}}$, over {len(ratios)} cases and three priors",
    measured=np.abs(np.array(ratios) - 1).max(),
    at_most=0.01,
)
edge = bayes.thresholds(binary, alpha).delta_rs
close = bayes.coupled_state_evolution(binary, standard, alpha, 0.99 * edge, seeding="pinned")
claim(
    r"At $0.99\,\Delta_{\rm RS}$ the whole coupled profile ends at or below $E_{\rm good}$.",
    paper=2,
    quantity=rf"largest $E_r / E_{{\rm good}} - 1$ after {close.iterations} steps",
    measured=close.E[-1].max() / bayes.rs_solution(binary, alpha, 0.99 * edge).mmse - 1,
    at_most=1e-8,
)

# %% [markdown]
# The lemma lets $w$ grow, and it has to. The front gets sharper as $\alpha$ falls, and a front that is
# sharper than a block can stick between two blocks. Here are the thresholds at $\alpha = 0.3$.

# %% tags=["hide-input"]
few_edge = bayes.thresholds(binary, 0.3).delta_rs
widths = [1, 2, 3, 4]
lows = [
    bayes.coupled_threshold(
        binary, bayes.Coupling.seeded(32 * w, w), 0.3, seeding="pinned", tolerance=tolerance
    ).low
    for w in widths
]
show_table(
    [r"Window $w$, with $\Gamma = 32w$", *map(str, widths)],
    [(r"Threshold over $\Delta_{\rm RS}$", *(f"{low / few_edge:.3f}" for low in lows))],
)

# %% [markdown]
# ## Coupling keeps the mutual information
#
# A periodic matrix has two familiar extremes. With $2w + 1 = \Gamma$ it is the uncoupled matrix. With
# $w = 0$ it is $\Gamma$ separate uncoupled problems, each of $L/\Gamma$ sections. The paper shows that any
# other window's mutual information per section, $i^{\rm per}_{\Gamma, w}$, lies between theirs:
#
# \begin{equation*}
# \lim_{L \to \infty} i^{\rm per}_{\Gamma, (\Gamma - 1)/2} \;\ge\; \lim_{L \to \infty} i^{\rm per}_{\Gamma, w}
# \;\ge\; \lim_{L \to \infty} i^{\rm per}_{\Gamma, 0}.
# \tag{25}
# \end{equation*}
#
# The two extremes have the same limit, so all three do. That is the first part of Lemma II.6. We test it by
# [exact enumeration](enumeration.ipynb) with $\Gamma = 5$, at $\alpha = 1$ and $\Delta = 1$.

# %%
sizes, windows = [5, 10, 15, 20], [0, 1, 2]
information = {
    w: [
        bayes.enumerate_model(
            binary,
            size,
            alpha=1,
            delta=1,
            coupling=bayes.Coupling.periodic(5, w),
            samples=samples // 4 if size == 20 else samples,
            seed=seed + w,
        ).mutual_information
        for size in sizes
    ]
    for w in windows
}
limit = bayes.extrapolate(sizes[1:], information[1][1:])
formula = bayes.rs_solution(binary, 1, 1).mutual_information

# %% tags=["hide-input"]
figure, axes = plt.subplots()
for colour, marker, w, name in zip(
    plots.COLOURS, "os^", windows, ("separate", "coupled", "uncoupled"), strict=False
):
    axes.errorbar(
        1 / np.array(sizes),
        *np.transpose(information[w]),
        fmt=f"{marker}-",
        ms=4,
        lw=1,
        c=colour,
        label=f"$w = {w}$, {name}",
    )
axes.plot([0, 1 / sizes[-1]], [limit.value, information[1][-1].value], ":", c=plots.COLOURS[1])
axes.plot(0, formula, "k*", ms=11, label="RS formula")
axes.set(xlabel="$1/L$", ylabel="mutual information (nats)")
axes.legend()
show_figure(
    figure,
    caption=r"Periodic ensembles with $\Gamma = 5$. The dotted line extrapolates the coupled one from $L \ge 10$.",
    alt="Three lines rise towards one star. The coupled line lies between the other two.",
)

# %% tags=["hide-input"]
claim(
    "The coupled ensemble's mutual information lies between those of the two extremes, as in Eq. (25), even at finite $L$.",
    paper=2,
    quantity="largest breach of that order in standard errors (negative if there is none)",
    measured=max(
        (narrow.value - wide.value) / np.hypot(narrow.error, wide.error)
        for w, wider in itertools.pairwise(windows)
        for narrow, wide in zip(information[w], information[wider], strict=True)
    ),
    at_most=4,
)
claim(
    "Coupling does not change the limit of the mutual information (Lemma II.6).",
    paper=2,
    quantity=f"gap between the coupled ensemble's extrapolated value, {limit}, and the uncoupled RS formula",
    measured=abs(limit.value - formula),
    at_most=4 * limit.error,
)

# %% [markdown]
# ## How this finishes the proof
#
# [The interpolation](interpolation.ipynb) gave an upper bound. The lower bound comes from AMP, and needs $B = 1$, where
# state evolution is a theorem. No algorithm beats the posterior mean, so the mmse is at most the error
# $E^{(\infty)}$ at which Eq. (7) stops. With the side channel $h$ of the interpolation, Lemma II.4 turns this into
#
# \begin{equation*}
# \limsup_{L \to \infty} \frac{\alpha B}{2}\,{\rm ymmse}_{1,h} \le \frac{\alpha B}{2}\,\frac{E^{(\infty)}}{1 + E^{(\infty)}/\Delta}.
# \tag{12}
# \end{equation*}
#
# The left side is the slope of the true information in $1/\Delta$. Below $\Delta_{\rm AMP}$ we have
# $E^{(\infty)} = \tilde E$, and the right side is the slope of the RS formula. Without noise, the information and
# the formula both equal the prior's entropy. So as the noise grows from zero, the true information falls no faster than the formula, and stays at or
# above it: that is the paper's Eq. (13). With the upper bound, the two are equal below $\Delta_{\rm AMP}$.
#
# Two analytic functions that agree on an interval go on agreeing until one of them has a transition. It remains
# to show that the true transition does not come early, and that is the job of coupling.
#
# Let $\Delta_{\rm Opt}$ be the noise at which the true mutual information has its transition, and mark the
# thresholds of the seeded ensemble with a c. Then
#
# $$\Delta_{\rm RS} \le \Delta^{\rm c}_{\rm AMP} \le \Delta^{\rm c}_{\rm Opt} = \Delta_{\rm Opt} \le \Delta_{\rm RS}.$$
#
# The first step is threshold saturation. The second holds because no algorithm beats the best estimate. The
# third is the invariance that we just tested, with the fact that a seed is a vanishing share of a long chain.
# The last comes from [the upper bound](interpolation.ipynb) and analytic continuation. So the true transition
# is where the RS formula puts it. Past it $E^{(\infty)} = \tilde E$ again, and Eq. (12) can be integrated once more.
#
# ## Exercises
#
# **Exercise 1.** Find the threshold at $\alpha = 0.5$ for shorter chains with $w = 3$. Can coupling beat
# $\Delta_{\rm RS}$?

# %% tags=["solution"]
chains = [bayes.Coupling.seeded(blocks, w=3) for blocks in (32, 48, 64, 96)]
show_table(
    [r"$\Gamma$", "Revealed", r"Threshold over $\Delta_{\rm RS}$"],
    [
        (
            one.blocks,
            f"{one.revealed_fraction:.0%}",
            f"{bayes.coupled_threshold(binary, one, alpha, tolerance=tolerance).low / edge:.3f}",
        )
        for one in chains
    ],
)
say(
    "Only while the seed is a large share of the signal. That is why the paper lets the chain grow first."
)

# %% [markdown]
# **Exercise 2.** How many steps does the wave need as the noise nears $\Delta_{\rm RS}$? What would you
# conclude from runs of at most 200 steps?

# %% tags=["solution"]
shares = [0.8, 0.9, 0.95, 0.99, 0.995]
waves = [bayes.coupled_state_evolution(binary, standard, alpha, share * edge) for share in shares]
show_table(
    [r"$\Delta / \Delta_{\rm RS}$", "Steps until the fronts meet"],
    zip(shares, map(meeting_step, waves), strict=True),
)
say("""
    The time grows as one over the distance to the threshold. A limit of 200 steps would put the threshold
    several per cent too low, and saturation would seem to fail.
""")
