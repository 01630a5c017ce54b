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
# Everything in this chapter is ours, not the paper's. `fit` keeps Correspond, but it does not start
# with a GAN. It starts with *soft matching*, which takes seconds where the CycleGAN takes minutes.
# You need chapters 1, 3 and 4.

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
from biospere_lib.methods.signatures import signatures
from biospere_lib.methods.soft_matching import MatchSettings, expected_cross, soft_match
from biospere_lib.paper.correspond import induce

example = load_example(data, device)
x, y = example.x, example.y

# %% [markdown]
# ## A faint first hint
#
# Frequent words tend to translate to frequent words, so a word's own rank is one clue. Its
# *neighbourhood* gives more: months, surnames and function words each keep company of their own
# kind, in any real language. (In the toy languages, frequency has nothing to do with meaning.) And a
# word's neighbours stay the same when the space is turned.
#
# So we describe each word's 30 nearest neighbours by four numbers: how frequent they are, how mixed
# in frequency, how close, and how often they count the word as a neighbour in return. We average each
# number over the neighbours twice more, and put it on a common scale. That is the word's *signature*
# $s$. Here is the first of the four:


# %%
def company(vectors, rounds=3):
    around = top_k(vectors, vectors, 31).rows
    value = (torch.arange(len(vectors), device=vectors.device) + 5).log()
    for _ in range(rounds):
        value = value[around].mean(1)
    return value


start = MatchSettings()
words = min(start.words, len(x), len(y))
signed = signatures(x[:words]), signatures(y[:words])
known = example.gold.rows(example.source, example.target)
i, j = known[(known < words).all(1)].T
clues = {
    "own rank": (company(x[:words], 0), company(y[:words], 0)),
    "neighbours' rank": (company(x[:words], 1), company(y[:words], 1)),
    "averaged twice more": (company(x[:words]), company(y[:words])),
}
agreement = [float(torch.stack([a[i], b[j]]).corrcoef()[0, 1]) for a, b in clues.values()]
bars(clues, {"correlation": agreement}, "Correlation of a word with its translation")

# %%
hint = top_k(*(unit(side.traits) for side in signed), 1).rows[:, 0]
hint = torch.stack([torch.arange(words, device=x.device), hint], 1)
say(
    "Which clue agrees best depends on the pair and on the dictionary, and fast uses both kinds. "
    f"Pairing words by signature alone gets {example.share_right(hint):.1f}% right by "
    f"“{example.gold.name}”. But even the wrong pairs tend to join words of a similar kind, and "
    "that is enough to begin with."
)

# %% [markdown]
# ## Soft matching
#
# All that we keep is one small matrix, the cross-covariance $C = X^\top P Y$ of the languages
# under a matching $P$, on their leading principal components. A step has two halves. With $C = U
# S V^\top$, compare fresh samples of words through $C$, reward like signatures, and penalise a gap
# in frequency rank $r$:
#
# $$K_{ij} = \exp\Big( b \cdot \cos\big(x_i U S^{a/2},\; y_j V S^{a/2}\big) + g \, s_i \cdot s_j - f \, \lvert \log r_i - \log r_j \rvert \Big)$$
#
# Then scale the rows and columns of $K$ in turn until each sums to about one (Sinkhorn, 1964), so
# that no hub can claim every word. That is the next $P$, which gives the next $C$:
#
# $$P = \operatorname{diag}(u) \, K \operatorname{diag}(v), \qquad C \leftarrow X^\top P Y / n$$


# %%
def kernel(c, xs, ys, likeness, a=1.0, b=2.5, g=0.35, f=0.6):
    u, s, vt = torch.linalg.svd(c, full_matrices=False)
    cosines = unit(xs @ u * s ** (a / 2)) @ unit(ys @ vt.T * s ** (a / 2)).T
    log_ranks = (torch.arange(len(xs), device=xs.device) + 5).log()
    gaps = (log_ranks[:, None] - log_ranks).abs()
    return (b * cosines / cosines.std() + g * likeness - f * gaps).exp()


def next_covariance(p, xs, ys):
    for _ in range(3):
        p = p / p.sum(1, keepdim=True)
        p = p / p.sum(0, keepdim=True)
    return xs.T @ p @ ys / len(xs)


xs, ys = x[:1000], y[:1000]
k = kernel(
    x[hint[:, 0]].T @ y[hint[:, 1]], xs, ys, signed[0].traits[:1000] @ signed[1].traits[:1000].T
)
assert torch.allclose(next_covariance(k, xs, ys), expected_cross(k, xs, ys), atol=1e-5)

# %% [markdown]
# This is CPD's loop with four changes, each of which guards against locking onto a wrong answer.
#
# - **The temperature is held.** $b$ keeps the logits at a fixed spread, so the matching stays
#   soft at any dimension.
# - **The words change at every step.** A chance match cannot vote for itself, and only structure
#   that holds for all words survives.
# - **The focus $a$ falls.** At first only the strongest directions of $C$ count, so topics are
#   matched before words. The weight $g$ of the signatures falls too, to nothing.
# - **A crowd counts for less.** French has dozens of forms of a verb where English has four. So a
#   word's row or column is scaled to less than one where its neighbours are very close.

# %%
history = soft_match(x, y, seed=seed, signed=signed).history


def nearest_is_right(space):
    """Quicker than CSLS, and so a little lower."""
    asked = known[:, 0].unique()
    best = top_k(*space(x[asked], y), 1).rows[:, 0]
    return example.share_right(torch.stack([asked, best], 1))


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
# starts, with varied settings, until one passes. Some leave the signatures out, since they can
# mislead when the two sets of vectors were trained in very different ways.
#
# Then **Grow** takes the place of Generate. A map has so many parameters that it learns a wrong
# pair by heart, and then finds it again. So each word shares its belief among its ten nearest
# candidates and one more answer, “none”:
#
# $$p(j \mid i) = \frac{e^{\beta \, \text{CSLS}(i, j)}}{e^{\beta \tau} + \sum_k e^{\beta \, \text{CSLS}(i, k)}}$$
#
# Correspond is fitted to the pairs, each weighted by the beliefs of its two words. At first the
# threshold $\tau$ is so high that only one word in sixteen has a candidate above it, and the others
# can choose afresh. Then it falls, while rarer words are let in. The candidates are found three
# times, and each list serves for four fits.

# %%
stages = {
    "the start": {"grow.rounds": 0},
    "Grow, one fit a list": {"grow.fits": 1},
    "Grow, trusting 70% at once": {"grow.first_share": 0.7},
    "Grow": None,
}
fits = {name: example.fitted(seed, preset, changes) for name, changes in stages.items()}
fitted = fits["Grow"]
bars(
    fits,
    {"right": [example.score_of(one) for one in fits.values()]},
    "Words translated correctly (%)",
)

# %%
say(
    f"The whole fit took {fitted.report['seconds']:.0f} s on the machine that built this page, "
    f"verdict included, and gets {example.score_of(fitted):.1f}% right. One seed cannot rank "
    "variants that differ by a point. With over 25,000 words, Grow also spends its weakest axis on "
    "how rare each word seems, so that rare compounds do not crowd out common translations."
)

# %% [markdown]
# ## Why it is fast
#
# Nearly all the work in any aligner is comparing words with words, at $2 n m d$ operations for $n
# \times m$ words in $d$ dimensions. VecMap makes that comparison for the full vocabulary in each
# of hundreds of rounds. Soft matching makes it for a small sample in few dimensions, and the full
# vocabulary is compared only twice: in the last round of Grow, and for the exported dictionary.

# %%
n, d = min(len(x), 20_000), x.shape[1]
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
u, v = (side.vectors[:6000] for side in fitted.sides())
product = min(timeit.repeat(lambda: float(dots(u, v)[0, 0]), number=1, repeat=3))
search = min(timeit.repeat(lambda: match((u, v)), number=1, repeat=3))

# %%
say(f"Here the exact search took {search / product:.1f} times as long as one bare matrix product.")

# %% [markdown]
# ## Summary
#
# Begin from neighbourhoods, keep the matching soft, resample the words, and go from coarse to fine.
# The [measured figures](../book/figures.ipynb) have the times and scores beside other tools. Next, [try it on
# your own vectors](09_your_vectors.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# Run a start without the signatures, and one with a much sharper matching. Do they converge sooner
# or later, and do they end higher or lower?

# %% tags=["solution"]
variants = {"as it is": {}, "no signatures": {"signature": 0}, "sharpness 8": {"sharpness": 8}}
curves = {
    name: soft_match(x, y, MatchSettings(**changes), seed, signed=signed).history[::3]
    for name, changes in variants.items()
}
right = {name: [nearest_is_right(one.space) for one in run] for name, run in curves.items()}
say("An easy pair may forgive either. The defaults were chosen on English with Romanian.")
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
    f"The score goes from {example.score_of(fitted):.1f} to "
    f"{example.score_of(replace(fitted, spelling=True)):.1f}. Spelling "
    "helps with names and cognates, which MUSE's dictionaries are full of, and misleads where one "
    "vocabulary holds words of the other language. So we report it apart."
)
