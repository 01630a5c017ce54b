# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Beyond the paper: `fast`, this book's default
#
# Everything in this chapter is ours, not the paper's. `fit` keeps Correspond, Transform and
# Generate, but it does not start with a GAN. It starts with *soft matching*, which takes seconds
# where the CycleGAN takes minutes. You need chapters 1, 3 and 4.

# %% tags=["parameters"]
data = "bert-en-de"
seed = 0
device = "auto"
preset = "quick"

# %%
import timeit

import torch

from biospere_lib.companion.experiments import load_example
from biospere_lib.companion.figures import Points, bars, lines, movie, panels, say, table
from biospere_lib.core.linalg import dots, principal_axes, unit
from biospere_lib.core.maps import Space
from biospere_lib.core.neighbours import match, top_k
from biospere_lib.methods.fast.profiles import profile_pairs
from biospere_lib.methods.soft_matching import MatchSettings, expected_cross, soft_match
from biospere_lib.paper.correspond import induce

example = load_example(data, device)
x, y = example.x, example.y

# %% [markdown]
# ## A faint first hint
#
# Sort a word's similarities to the other words of its own language. That *profile* says whether
# it lives in a crowd or alone, and does not change when the space is turned. VecMap (Artetxe et
# al., 2018) pairs words by it:
#
# $$\operatorname{profile}(x_i) = \operatorname{sort}\big((X X^\top)^{1/2}_{i\cdot}\big)$$


# %%
def profiles(vectors):
    u, s, _ = torch.linalg.svd(vectors, full_matrices=False)
    return (u * s @ u.T).sort().values


assert torch.allclose(profiles(x[:500]), profiles(-x[:500].flip(1)), atol=1e-3)
hint = profile_pairs(x, y, 2000, quantiles=250)

# %%
say(
    f"{example.share_right(hint):.1f}% of these pairs are right by “{example.gold.name}”. Even "
    "the wrong ones tend to join words of a similar kind, and that is enough. Other starts use "
    "a cruder hint still, that frequent words translate to frequent words."
)

# %% [markdown]
# ## Soft matching
#
# All that we keep is one small matrix, the cross-covariance $C = X^\top P Y$ of the languages
# under a matching $P$, on their leading principal components. A step has two halves. With $C = U
# S V^\top$, compare fresh samples of words through $C$, and penalise a gap in frequency rank $r$:
#
# $$K_{ij} = \exp\Big( b \cdot \cos\big(x_i U S^{a/2},\; y_j V S^{a/2}\big) - f \, \lvert \log r_i - \log r_j \rvert \Big)$$
#
# Then scale the rows and columns of $K$ in turn until each sums to about one (Sinkhorn, 1964), so
# that no hub can claim every word. That is the next $P$, which gives the next $C$:
#
# $$P = \operatorname{diag}(u) \, K \operatorname{diag}(v), \qquad C \leftarrow X^\top P Y / n$$


# %%
def kernel(c, xs, ys, a=1.0, sharpness=3.0, f=2.5):
    u, s, vt = torch.linalg.svd(c, full_matrices=False)
    cosines = unit(xs @ u * s ** (a / 2)) @ unit(ys @ vt.T * s ** (a / 2)).T
    log_ranks = (torch.arange(len(xs), device=xs.device) + 5).log()
    return (sharpness * cosines / cosines.std() - f * (log_ranks[:, None] - log_ranks).abs()).exp()


def next_covariance(p, xs, ys):
    for _ in range(3):
        p = p / p.sum(1, keepdim=True)
        p = p / p.sum(0, keepdim=True)
    return xs.T @ p @ ys / len(xs)


xs, ys = x[:1000], y[:1000]
k = kernel(x[hint[:, 0]].T @ y[hint[:, 1]], xs, ys)
assert torch.allclose(next_covariance(k, xs, ys), expected_cross(k, xs, ys), atol=1e-5)

# %% [markdown]
# This is CPD's loop with three changes, each of which guards against locking onto a wrong answer.
#
# - **The temperature is held.** $b$ keeps the logits at a fixed spread, so the matching stays
#   soft at any dimension.
# - **The words change at every step.** A chance match cannot vote for itself, and only structure
#   that holds for all words survives.
# - **The focus $a$ falls.** At first only the strongest directions of $C$ count, so topics are
#   matched before words.

# %%
history = soft_match(x, y, seed=seed, pairs=hint).history
known = example.gold.rows(example.source, example.target)


def nearest_is_right(space):
    """Quicker than CSLS, and so a little lower."""
    words = known[:, 0].unique()
    best = top_k(*space(x[words], y), 1).rows[:, 0]
    return example.share_right(torch.stack([words, best], 1))


panels(
    [one.step for one in history],
    {
        "Sum of S": {"strength": [one.strength for one in history]},
        "Right (%)": {"nearest neighbour": [nearest_is_right(one.space) for one in history]},
    },
    "Step",
)

# %% [markdown]
# The upper curve needs no dictionary. Below, some words are drawn in the target's own plane, each
# source word at the mean of its five nearest targets. Watch them find their region, and then
# their partner.

# %% tags=["hide-input"]
shown, plane = known[:: max(1, len(known) // 120)], principal_axes(y)[1][:, :2]
labels = [
    [side.words[row] for row in rows]
    for side, rows in zip((example.source, example.target), shown.T)
]
frames = {
    one.step: {
        "source": Points(
            (y[top_k(*one.space(x[shown[:, 0]], y), 5).rows] @ plane).mean(1), labels[0]
        ),
        "target": Points(y[shown[:, 1]] @ plane, labels[1]),
    }
    for one in history
}
movie(frames, "Step ", "First principal axis of the target", "Second")

# %% [markdown]
# ## From a start to a result
#
# A start either converges or does not, and [a test](10_failure.ipynb) tells which. `fit` makes
# starts, with varied settings, until one passes. Then come four refinements.
#
# 1. **Widen** continues the soft matching in all the dimensions.
# 2. **Generate** runs two rounds of the paper's Correspond and Transform.
# 3. **Grow** repeats Correspond on only the most confident pairs, admitting more words in each round. A
#    map learns a wrong pair by heart and then finds it again; leaving doubtful pairs out lets
#    their words choose afresh.
# 4. **Tune** takes 20 gradient steps on a contrastive loss, which pulls each pair together and
#    pushes its rivals away.

# %%
stages = {
    "start and Generate": {"widen.steps": 0, "grow.rounds": 0, "tune.steps": 0},
    "with Widen": {"grow.rounds": 0, "tune.steps": 0},
    "with Grow": {"tune.steps": 0},
    "with Tune": None,
}
fits = {name: example.fitted(seed, preset, changes) for name, changes in stages.items()}
scores = [example.score_of(one) for one in fits.values()]
bars(fits, {"right": scores}, "Words translated correctly (%)")

# %%
say(
    f"The whole fit took {fits['with Tune'].report['seconds']:.0f} s on the machine that built "
    f"this page, verdict included, and gets {scores[-1]:.1f}% right. One seed cannot rank steps "
    "that differ by a point."
)

# %% [markdown]
# ## Why it is fast
#
# Nearly all the work in any aligner is comparing words with words, at $2 n m d$ operations for $n
# \times m$ words in $d$ dimensions. VecMap makes that comparison for the full vocabulary in each
# of hundreds of rounds. Soft matching makes it for a small sample in few dimensions, and the full
# vocabulary is compared only a handful of times, at the end.

# %%
start, n, d = MatchSettings(), min(len(x), 20_000), x.shape[1]
table(
    ["Comparison", "Billions of operations"],
    [
        ("One soft step", f"{4e-9 * start.sample**2 * min(start.dimensions, d):.2f}"),
        ("A whole start", 4e-9 * start.steps * start.sample**2 * min(start.dimensions, d)),
        ("All words with all words, once", 2e-9 * n * n * d),
    ],
)

# %% [markdown]
# Mutual CSLS neighbours seem to need two such comparisons: one to find each $r$, and one to find
# the best partners. We need little more than one. If neither word of a pair is among the other's
# ten nearest, then $\cos(x, y) \le r(y)$, and so
#
# $$2\cos(x, y) - r(y) \le \cos(x, y) \le \text{the tenth cosine on the list of } x.$$
#
# A listed pair that beats this bound is therefore the best of all, and only the few words without
# one are searched again.

# %%
u, v = (side.vectors[:6000] for side in fits["with Tune"].sides())
product = min(timeit.repeat(lambda: float(dots(u, v)[0, 0]), number=1, repeat=3))
search = min(timeit.repeat(lambda: match((u, v)), number=1, repeat=3))

# %%
say(f"Here the exact search took {search / product:.1f} times as long as one bare matrix product.")

# %% [markdown]
# ## Summary
#
# Keep the matching soft, resample the words, and go from coarse to fine. The [measured
# figures](../book/figures.ipynb) have the times and scores beside other tools. Next, [try it on
# your own vectors](09_your_vectors.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# Run a start with the focus held at its last value, and one with a much sharper matching. Do they
# converge sooner or later, and do they end higher or lower?

# %% tags=["solution"]
variants = {"as it is": {}, "focus held": {"first_focus": 0.6}, "sharpness 8": {"sharpness": 8}}
curves = {
    name: soft_match(x, y, MatchSettings(**changes), seed, pairs=hint).history[::3]
    for name, changes in variants.items()
}
right = {name: [nearest_is_right(one.space) for one in run] for name, run in curves.items()}
say("On an easy pair haste may pay. The defaults were chosen on pairs where it does not.")
lines([one.step for one in history[::3]], right, "Step", "Right (%)")

# %% [markdown] tags=["exercise"]
# Could the hint go straight to a hard dictionary, with no soft matching? Run five rounds of
# rotation and induction from it.

# %% tags=["solution"]
pairs = hint
for _ in range(5):
    rotation = Space.factored(x[pairs[:, 0]].T @ y[pairs[:, 1]], power=0)
    pairs = induce(x, y, [rotation], 4000).mutual
say(
    f"That gets {nearest_is_right(rotation):.0f}% right, and soft matching "
    f"{nearest_is_right(history[-1].space):.0f}%. A hard dictionary keeps the mistakes that it "
    "begins with. VecMap escapes them by dropping scores at random, over hundreds of rounds."
)

# %% [markdown] tags=["exercise"]
# Add the spelling of words, which the method has not looked at so far. What does it gain?

# %% tags=["solution"]
from dataclasses import replace

say(
    f"The score goes from {scores[-1]:.1f} to "
    f"{example.score_of(replace(fits['with Tune'], spelling=True)):.1f}. Spelling "
    "helps with names and cognates, which MUSE's dictionaries are full of, and misleads where one "
    "vocabulary holds words of the other language. So we report it apart."
)
