# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   csreplica:
#     quick:
#       samples: 3000
#       largest_states: 70000
# ---

# %% [markdown]
# # The formula against exact enumeration
#
# Paper 2 has no numerical figure to redraw. So we replicate it by testing its formulas against numbers
# that were computed without them.
#
# The most direct test is brute force. A signal of $L$ sections, each one of $K$ atoms, has $K^L$
# possible values. For small $L$ we can sum over them all, and get the posterior with no approximation.
# We do so for many random instances, let $L$ grow, and see whether the mutual information heads for the
# minimum of [the RS potential](rs_potential.ipynb). We also test Eqs. (3) and (4) and the Nishimori
# identity, and then show where sizes this small mislead.

# %% tags=["parameters"]
samples = 40000  # instances at each small L; the largest L get fewer
largest_states = 1100000  # no L has more possible signals than this
seed = 0

# %% tags=["hide-input"]
import itertools

import matplotlib.pyplot as plt
import numpy as np
from scipy.special import logsumexp

from csreplica import bayes, plots
from csreplica.bayes.finite import posterior_sums
from csreplica.publish import check, claim, say, show_figure, show_source, show_table

plots.use_style()

# %% [markdown]
# ## One instance, by hand
#
# Recall [the model](gaussian_channel.ipynb). The signal $\boldsymbol{s}$ has $L$ sections of $B$ entries,
# drawn from the prior $P_0$. We see $M = \alpha L B$ measurements
# $\boldsymbol{y} = \boldsymbol\phi\boldsymbol{s} + \sqrt\Delta\,\boldsymbol{z}$, where the entries of
# $\boldsymbol\phi$ have variance $1/L$. By Bayes' rule, a candidate $\boldsymbol{x}$ has probability
#
# $$P(\boldsymbol{x} \mid \boldsymbol{y}) = \frac{1}{\mathcal{Z}}\,
# e^{-\|\boldsymbol{y} - \boldsymbol\phi\boldsymbol{x}\|^2 / 2\Delta} \prod_{l=1}^{L} P_0(\boldsymbol{x}_l).$$
#
# The **partition function** $\mathcal{Z}$ makes these add up to 1. We write $\langle \cdot \rangle$ for
# an average over this posterior, and $\mathbb{E}$ for an average over instances. Here is the whole
# posterior for twelve entries that are each $\pm 1$.

# %%
binary = bayes.Prior.binary()
instance = bayes.draw_instance(binary, L=12, alpha=1, delta=1, seed=seed)

candidates = np.array(list(itertools.product([-1, 1], repeat=12)))
misfit = np.sum((instance.y - candidates @ instance.phi.T) ** 2, axis=1)
log_weight = -misfit / (2 * instance.delta) - 12 * np.log(2)
log_Z = logsumexp(log_weight)
posterior_mean = np.exp(log_weight - log_Z) @ candidates

# %% [markdown]
# ## The same sum, as a matrix product
#
# We need this sum about a million times, so its speed matters. The exponent is quadratic in
# $\boldsymbol{x}$. Cut the sections into three groups, and let $a$, $b$ and $c$ number the states of
# each. No term of a quadratic involves all three groups, so the weight of a candidate is a product
# $F_{ab}\,G_{bc}\,H_{ac}$, and
#
# $$\mathcal{Z} = \sum_{a,b} F_{ab} \sum_c H_{ac} G_{bc} = \sum_{a,b} F_{ab}\,(H G^\top)_{ab}.$$
#
# Every candidate is still counted. But only about $K^{2L/3}$ exponentials are needed, and the rest is a
# matrix product, which is what computers do best.

# %% tags=["remove-input"]
show_source(posterior_sums.sum_by_products)

# %% [markdown]
# At very low noise the products can underflow. The package detects that, and sums those instances one
# state at a time.

# %%
exact = bayes.exact_posterior(binary, instance.phi, instance.y, instance.delta)
check(
    r"The matrix product gives the same $\ln \mathcal{Z}$ and $\langle \boldsymbol{X} \rangle$",
    [exact.log_partition, *exact.mean],
    [log_Z, *posterior_mean],
    tolerance=1e-11,
)

# %% [markdown]
# ## Averaging over instances
#
# The paper writes the mutual information per section as
#
# \begin{equation*}
# i^{\rm cs} = -\frac{\alpha B}{2} - \frac{1}{L}\,\mathbb{E}\ln\mathcal{Z}.
# \tag{2}
# \end{equation*}
#
# Averaged as it stands, this is noisy, because $\ln\mathcal{Z}$ swings with the size of the noise that
# was drawn. We use two standard remedies, and neither knows anything of the replica formula.
#
# 1. Mutual information is also the prior's entropy minus the posterior's. The posterior's entropy
#    varies far less between instances.
# 2. We subtract **control variates**: quantities whose mean is exactly zero, such as
#    $\|\boldsymbol{z}\|^2 - M$, and which move with the answer. Their coefficients are fitted on one half
#    of the instances and used on the other, so they add no bias.

# %%
small = bayes.enumerate_model(binary, L=12, alpha=1, delta=1, samples=samples, seed=seed)
printed, controlled = small.free_energy_information, small.mutual_information

# %% tags=["hide-input"]
say(f"""
    From {samples:,} instances, Eq. (2) gives {printed} and the remedies give {controlled}. Each ± is one
    standard error. Eq. (2) would need {(printed.error / controlled.error) ** 2:.0f} times as many
    instances to be as precise.
""")
check(
    "The two agree within four standard errors",
    printed.value,
    controlled.value,
    tolerance=4 * np.hypot(printed.error, controlled.error),
)

# %% [markdown]
# ## Letting $L$ grow
#
# The paper proves that for $B = 1$, and a potential with at most three stationary points,
#
# \begin{equation*}
# \lim_{L \to \infty} i^{\rm cs} = \min_{E \in [0, v]} i^{\rm RS}(E; \Delta),
# \tag{8}
# \end{equation*}
#
# where $v$ is the prior's power $\mathbb{E}\|\boldsymbol{s}_l\|^2$. For $B \ge 2$ it proves "$\le$" and
# conjectures equality. We take four priors: the binary one, a skewed one whose mean is not zero, a sparse
# one, and three points in the plane, which has $B = 2$.

# %%
cases = {  # prior, alpha, delta
    "binary": (binary, 1, 1),
    "skewed": (bayes.Prior([0, 2], [0.75, 0.25]), 0.5, 1),
    "sparse": (bayes.Prior([-1, 0, 1], [0.2, 0.6, 0.2]), 1, 1),
    "plane": (bayes.Prior([[0, 0], [1, 0.5], [-0.5, 1]], [0.5, 0.3, 0.2]), 0.5, 1),
}


def series(prior, alpha, delta, samples, smallest=6):
    """Enumerate at every L that is small enough and gives a whole number of measurements."""
    K = prior.weights.size
    step = 2 if K == 2 else 1
    return [
        bayes.enumerate_model(
            prior, L, alpha, delta, samples=round(samples / np.sqrt(1 + K**L / 2**16)), seed=seed
        )
        for L in range(smallest, 31, step)
        if largest_states >= K**L and (alpha * L * prior.B) % 1 == 0
    ]


runs = {name: series(*case, samples) for name, case in cases.items()}
theory = {name: bayes.rs_solution(*case) for name, case in cases.items()}

# %% [markdown]
# Away from a phase transition we expect the leading correction to be of order $1/L$. That is an
# assumption, which the figure lets us judge. We fit a straight line in $1/L$ and read it at $1/L = 0$.


# %%
def limit(run, quantity, degree=1):
    return bayes.extrapolate(
        [one.L for one in run], [getattr(one, quantity) for one in run], degree
    )


# %% tags=["hide-input"]
def draw_series(axes, run, quantity, target, colour):
    inverse = np.array([1 / one.L for one in run])
    values, errors = np.transpose([getattr(one, quantity) for one in run])
    span = np.array([0, inverse.max()])
    axes.plot(span, np.polyval(np.polyfit(inverse, values, 1, w=1 / errors), span), c=colour, lw=1)
    axes.errorbar(inverse, values, errors, fmt="o", ms=4, c=colour, label="enumeration")
    axes.plot(0, target, "k*", ms=11, label="RS formula", zorder=3)
    axes.set_xlabel("$1/L$")


figure, panels = plt.subplots(2, 2, figsize=(8, 5.6), sharex=True)
for axes, colour, (name, (_, alpha, delta)) in zip(
    panels.flat, plots.COLOURS, cases.items(), strict=False
):
    draw_series(axes, runs[name], "mutual_information", theory[name].mutual_information, colour)
    axes.set(
        title=rf"{name}, $\alpha = {alpha}$, $\Delta = {delta}$", ylabel=r"$i^{\rm cs}$ (nats)"
    )
panels[0, 0].legend()
show_figure(
    figure,
    caption=f"""The mutual information at $L$ from 6 to {runs["binary"][-1].L}, with one standard error.
        The lines are fitted to the points alone. The stars are the RS formula.""",
    alt="In four panels, points rise along a straight line that ends at a star on the vertical axis.",
)

# %% [markdown]
# Each line ends close to its star. The points also all lie *below* the star. That is what we would see if
# $L\,i^{\rm cs}$ were **superadditive**, so that one large system holds at least the information of two smaller
# ones of the same total size. The paper invokes superadditivity to show that the limit exists, but it states no
# bound at finite $L$.
#
# The same instances give two errors. The **mmse** is that of the signal, and the **ymmse** that of the
# noiseless measurements:
#
# $${\rm mmse} = \frac{\mathbb{E}\|\boldsymbol{s} - \langle\boldsymbol{X}\rangle\|^2}{L}, \qquad
# {\rm ymmse} = \frac{\mathbb{E}\|\boldsymbol\phi(\boldsymbol{s} - \langle\boldsymbol{X}\rangle)\|^2}{M}.$$
#
# Let $\tilde E$ be the minimiser in Eq. (8). For $B = 1$, Corollary I.6 says that the ymmse tends to
# $\tilde E / (1 + \tilde E/\Delta)$. The paper expects the mmse to tend to $\tilde E$, but leaves that
# unproved.

# %% tags=["hide-input"]
labels = {"mutual_information": r"$i^{\rm cs}$", "mmse": "mmse", "ymmse": "ymmse"}
limits = {(name, key): limit(runs[name], key) for name in cases for key in labels}
gaps = {
    (name, key): abs(found.value - getattr(theory[name], key))
    for (name, key), found in limits.items()
}
show_table(
    ["Prior", "Quantity", "Extrapolated", "RS formula", "Gap"],
    [
        (name, labels[key], found, f"{getattr(theory[name], key):.5f}", f"{gaps[name, key]:.5f}")
        for (name, key), found in limits.items()
    ],
)


def claim_limit(statement, names, key):
    # The target is 0.001. A smaller sample is allowed its four standard errors.
    claim(
        statement,
        paper=2,
        quantity=f"largest gap between extrapolated {labels[key]} and the formula ({', '.join(names)})",
        measured=max(gaps[name, key] for name in names),
        at_most=max(1e-3, *(4 * limits[name, key].error for name in names)),
    )


claim_limit(
    r"For scalar sections at $\Delta = 1$, the mutual information extrapolates to the RS formula (Theorem I.4).",
    ["binary", "skewed", "sparse"],
    "mutual_information",
)
claim_limit(
    "Enumeration also meets the RS formula for a prior with $B = 2$, where equality is only conjectured.",
    ["plane"],
    "mutual_information",
)
claim_limit(
    r"At $\Delta = 1$ the ymmse extrapolates to $\tilde E/(1 + \tilde E/\Delta)$: Corollary I.6 for $B = 1$, and a conjecture for $B = 2$.",
    cases,
    "ymmse",
)
claim_limit(
    r"At $\Delta = 1$ the mmse extrapolates to $\tilde E$, as the paper expects without proof.",
    cases,
    "mmse",
)
claim(
    "At every finite $L$ that we tried, the mutual information is below the RS formula. Theorem I.3 bounds only its limit.",
    paper=2,
    quantity=f"largest excess over the formula in standard errors, at {sum(map(len, runs.values()))} points",
    measured=max(
        (one.mutual_information.value - theory[name].mutual_information)
        / one.mutual_information.error
        for name in cases
        for one in runs[name]
    ),
    at_most=0,
    verdict="our finding",
)

# %% [markdown]
# A gap can be several standard errors and still be small. The standard error covers the sampling alone,
# and a straight line also leaves out a term in $1/L^2$.
#
# ## Three identities
#
# **The Nishimori identity.** Given the data, the signal is one more draw from the posterior. So inside
# $\mathbb{E}\langle\cdot\rangle$ we may swap $\boldsymbol{s}$ for a fresh draw $\boldsymbol{X}'$. In
# particular, the real error equals the posterior's own variance:
#
# $$\mathbb{E}\|\boldsymbol{s} - \langle\boldsymbol{X}\rangle\|^2
# = \mathbb{E}\big\langle\|\boldsymbol{X} - \langle\boldsymbol{X}\rangle\|^2\big\rangle.$$
#
# The table used the right side, which is the less noisy. The left side was measured too.

# %%
scores = [
    (one.squared_error.value - one.mmse.value) / np.hypot(one.squared_error.error, one.mmse.error)
    for run in runs.values()
    for one in run
]
claim(
    "The Nishimori identity (Remark II.2) holds at every $L$.",
    paper=2,
    quantity=f"largest difference of its two sides in standard errors, at {len(scores)} points",
    measured=np.abs(scores).max(),
    at_most=4.5,
)

# %% [markdown]
# **The I-MMSE relation** is also exact at every $L$:
#
# \begin{equation*}
# \frac{d\,i^{\rm cs}}{d\Delta^{-1}} = \frac{\alpha B}{2}\,{\rm ymmse}.
# \tag{3}
# \end{equation*}
#
# There is no information at $\Delta^{-1} = 0$. So $i^{\rm cs}$ must be the area under the right side,
# which we find by Gauss-Legendre quadrature. We use the $B = 2$ prior, so that the factor $B$ is tested.

# %%
plane, alpha, delta = cases["plane"]
nodes, weights = np.polynomial.legendre.leggauss(6)
precisions, weights = (nodes + 1) / (2 * delta), weights / (2 * delta)
ymmse, errors = np.transpose(
    [
        bayes.enumerate_model(
            plane, 6, alpha, 1 / precision, samples=samples // 2, seed=seed + 1 + k
        ).ymmse
        for k, precision in enumerate(precisions)
    ]
)
factors = alpha * plane.B / 2 * weights
area = bayes.Estimate(factors @ ymmse, np.linalg.norm(factors * errors))
direct = runs["plane"][0].mutual_information

# %% tags=["hide-input"]
claim(
    "The I-MMSE relation, Eq. (3), holds at finite size.",
    paper=2,
    quantity=rf"gap between the area, {area}, and $i^{{\rm cs}}$, {direct}, at $L = 6$ and $B = 2$",
    measured=abs(area.value - direct.value),
    at_most=4 * np.hypot(area.error, direct.error),
)

# %% [markdown]
# **The two errors are linked** only in the limit:
#
# \begin{equation*}
# {\rm ymmse} = \frac{{\rm mmse}}{1 + {\rm mmse}/\Delta} + o_L(1).
# \tag{4}
# \end{equation*}
#
# Both sides come from enumeration, so this test does not use the RS formula at all.


# %%
def defect(one, delta):
    """The o(1) of Eq. (4). Adding the two errors allows for any correlation between them."""
    shrink = 1 / (1 + one.mmse.value / delta)
    return bayes.Estimate(
        one.ymmse.value - one.mmse.value * shrink, one.ymmse.error + one.mmse.error * shrink**2
    )


defects = {name: [defect(one, cases[name][2]) for one in run] for name, run in runs.items()}
ends = [bayes.extrapolate([one.L for one in runs[name]], defects[name]) for name in cases]

# %% tags=["hide-input"]
figure, axes = plt.subplots()
for colour, marker, name, end in zip(plots.COLOURS, "os^D", cases, ends, strict=False):
    inverse = [1 / one.L for one in runs[name]]
    axes.errorbar(
        inverse, *np.transpose(defects[name]), fmt=marker, mfc="none", c=colour, label=name
    )
    axes.plot([0, inverse[0]], [end.value, defects[name][0].value], c=colour, lw=1)
axes.axhline(0, c="k", lw=0.6)
axes.set(xlabel="$1/L$", ylabel="left side $-$ right side")
axes.legend()
show_figure(
    figure,
    caption="The correction in Eq. (4) is negative, and vanishes like $1/L$.",
    alt="Four straight lines of negative values meet at zero where one over L is zero.",
)

# %% tags=["hide-input"]
claim(
    "Eq. (4) links the ymmse to the mmse for large $L$.",
    paper=2,
    quantity="largest extrapolated difference of its two sides, over four priors",
    measured=max(abs(end.value) for end in ends),
    at_most=max(1e-3, *(4 * end.error for end in ends)),
)

# %% [markdown]
# ## Where small sizes fail
#
# So far the noise was large. Lower it, and the posterior of a small instance is no longer a small copy
# of a large one. We try the binary prior at $\Delta = 0.25$, and then in the hard phase, where the
# potential has two minima.

# %%
difficult = {"low noise": (binary, 1, 0.25), "hard phase": (binary, 0.5, 0.03)}
poor_runs = {name: series(*case, max(2000, samples // 8)) for name, case in difficult.items()}
truth = {name: bayes.rs_solution(*case).mutual_information for name, case in difficult.items()}

# %% tags=["hide-input"]
figure, panels = plt.subplots(1, 2, figsize=(8, 3.4))
for axes, (name, (_, alpha, delta)) in zip(panels, difficult.items(), strict=True):
    draw_series(axes, poor_runs[name], "mutual_information", truth[name], plots.COLOURS[0])
    axes.set(
        title=rf"{name}, $\alpha = {alpha}$, $\Delta = {delta}$", ylabel=r"$i^{\rm cs}$ (nats)"
    )
panels[1].axhline(np.log(2), c="k", ls=":", lw=1, label=r"$\ln 2$")
panels[1].legend(loc="lower left")
show_figure(
    figure,
    caption="Two cases in which a straight line through small sizes misses the limit.",
    alt="On the left the fitted line ends below the star. On the right it ends above the star and above ln 2.",
)

# %% tags=["hide-input"]
low, hard = (limit(run, "mutual_information") for run in poor_runs.values())
say(rf"""
    At low noise the line gives {low}, against {truth["low noise"]:.4f}. In the hard phase it gives {hard},
    against {truth["hard phase"]:.4f}. The points look straight, and the standard errors give no warning.

    The second miss shows which side is at fault. No measurement can reveal more than the
    $\ln 2 = {np.log(2):.4f}$ nats that a binary entry holds, so it is the line that is wrong. Enumeration
    tests the formula at high noise. For low noise we need large instances, and [an algorithm](amp.ipynb).
""")
claim(
    r"In the hard phase, a straight line in $1/L$ through sizes that can be enumerated overshoots the entropy $\ln 2$, so it cannot test the formula there.",
    paper=2,
    quantity="the overshoot in standard errors",
    measured=(hard.value - np.log(2)) / hard.error,
    at_least=4,
    verdict="our finding",
)

# %% [markdown]
# ## Exercises
#
# **Exercise 1.** If the miss at $\Delta = 0.25$ is due to a term in $1/L^2$, a parabola should do better
# than a line. Does it, and at what price?

# %% tags=["solution"]
parabola = limit(poor_runs["low noise"], "mutual_information", degree=2)
say(f"""
    The parabola gives {parabola}. It is off by {abs(parabola.value - truth["low noise"]):.4f}, where the line
    was off by {abs(low.value - truth["low noise"]):.4f}. The price is a standard error
    {parabola.error / low.error:.1f} times as large.
""")

# %% [markdown]
# **Exercise 2.** The Nishimori identity needs the right posterior. Draw instances with $\Delta = 1$, but
# compute their posteriors as if $\Delta$ were 0.25. Compare the real error with the posterior's variance.

# %% tags=["solution"]
drawn = [bayes.draw_instance(binary, 10, 1, 1, seed=seed, trial=k) for k in range(500)]
signals = np.array([one.signal for one in drawn])
rows = []
for assumed in (1.0, 0.25):
    means = np.array([bayes.exact_posterior(binary, one.phi, one.y, assumed).mean for one in drawn])
    rows.append((assumed, np.mean((means - signals) ** 2), np.mean(1 - means**2)))
show_table([r"Assumed $\Delta$", "Real error", "Posterior variance"], rows, digits=2)
say("With too small a noise, the posterior is more confident and less accurate.")
