# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Correspond: a dictionary from a rough map
#
# A rough map gets some words right. Can we tell which, and learn a better map from them?
#
# If we could, those words would be a dictionary, and [chapter 1](01_shape.ipynb) turned a
# dictionary into a map. Correspond, in section 2.2 of the paper, does both halves. It picks out
# pairs, and then fits something more flexible than a rotation to them.

# %% tags=["parameters"]
data = "bert-en-de"  # a data set's name, or a folder of your own files
seed = 0
device = "auto"
preset = "quick"
align_steps = 0  # 0 leaves it to the preset
words = 10000  # most frequent words that may be paired

# %%
import torch

from biospere_lib.companion.course.checks import check
from biospere_lib.companion.experiments import Story, load_example
from biospere_lib.companion.figures import (
    Points,
    bars,
    describe,
    diagram,
    library_code,
    lines,
    pair_film,
)
from biospere_lib.companion.recording import begin, record
from biospere_lib.core.maps import Space, procrustes
from biospere_lib.core.neighbours import Matching
from biospere_lib.paper.correspond import correspond, induce, reweighted, whitening

begin("03_correspond", globals())

# %%
diagram("Correspond")

# %% [markdown]
# ## Inducing a dictionary
#
# We start from the maps $F$ and $G$ of [chapter 2](02_align.ipynb). If that chapter has not been
# run, they are trained now. Each gives a [space](../book/glossary.md#space) in which the languages
# can be compared: $(XF, Y)$ and $(X, YG)$. The code calls these the two *directions*.

# %%
example = load_example(data, device)
story = Story(example, seed, preset, align_steps, words)
x, y, directions = example.x, example.y, story.directions

# %%
describe(example, story)

# %% [markdown]
# Reading a dictionary off a map is called [induction](../book/glossary.md#induction). The simplest
# way is to pair every source word with its best target under $F$. The paper changes two things.
# First, it adds up the opinions of both maps:
#
# $$\begin{aligned}
# \sigma(x, y) = {} & \operatorname{CSLS}(xF, y) \\
# & + \operatorname{CSLS}(x, yG)
# \end{aligned}$$

# %%
library_code(induce)

# %% [markdown]
# Second, it keeps only [mutual neighbours](../book/glossary.md#mutual-neighbours), in which each
# word is the other's best choice. With $t$ for a word's best partner, the dictionary is
#
# $$\big\{ \big(x, t(x)\big) : t\big(t(x)\big) = x \big\}$$

# %%
library_code(Matching.mutual.fget)

# %%
by_f = induce(x, y, directions[:1], words)
pairs = induce(x, y, directions, words).mutual
dictionaries = {"best by F": by_f.one_way, "mutual by F": by_f.mutual, "mutual by F and G": pairs}

# %% tags=["hide-input"]
bars(
    [f"{name}, {len(found):,} pairs" for name, found in dictionaries.items()],
    {"right": [example.share_right(found) for found in dictionaries.values()]},
    "Pairs right (%)",
)

# %% [markdown] tags=["caption"]
# Three induced dictionaries, judged on the words that gold has. Compare the sizes with the bars.
# Asking for agreement gives up pairs to gain in quality: a word with no translation in the other
# vocabulary still has a best choice, but is seldom chosen back.

# %% [markdown]
# ## Whiten, rotate, re-weight, de-whiten
#
# A rotation treats all directions of the space alike. But some directions mean the same in both
# languages, and others exist in only one, as grammatical gender does in German and not in English.
# *Symmetric re-weighting* (Artetxe et al., 2018) finds out which are which, in four steps.
#
# First we [whiten](../book/glossary.md#whitening) each side, which stretches it until every
# direction has the same variance. Then no direction is favoured just for being large. The paper
# measures the variance on all the words, and the quick preset on the paired rows $X_d$ and $Y_d$:
#
# $$W_x = (X_d^\top X_d)^{-1/2}, \quad W_y = (Y_d^\top Y_d)^{-1/2}$$

# %%
library_code(whitening)

# %% [markdown]
# Second, we **rotate** both sides onto shared axes, with the SVD that Procrustes used. After
# whitening, each singular value in $S$ is the correlation between the languages along its axis.
#
# $$U S V^\top = (X_d W_x)^\top (Y_d W_y)$$

# %%
library_code(reweighted, "whiten_x, restore_x", "u, s, vt")

# %%
x_d, y_d = x[pairs[:, 0]], y[pairs[:, 1]]
(w_x, undo_x), (w_y, undo_y) = whitening(x_d.T @ x_d), whitening(y_d.T @ y_d)
u, s, vt = torch.linalg.svd(w_x @ x_d.T @ y_d @ w_y)

# %% tags=["hide-input"]
lines(range(1, len(s) + 1), {"correlation": s}, "Shared axis", "Correlation")

# %% [markdown] tags=["caption"]
# How well the two languages agree along each shared axis. A rotation would count the axes on the
# right as much as those on the left, however far the line falls.

# %% [markdown]
# Third, we **re-weight** each axis by the root of its correlation, on both sides. Fourth, we
# **de-whiten**, to give each language its own variances back. Read each product from left to right,
# and you have the four steps:
#
# $$\begin{aligned}
# X_C &= X \, W_x \, U \, S^{1/2} \, (U^\top W_x^{-1} U) \\
# Y_C &= Y \, W_y \, V \, S^{1/2} \, (V^\top W_y^{-1} V)
# \end{aligned}$$

# %%
library_code(reweighted, "v, weights", "target =")

# %% [markdown]
# Let us take the steps one at a time. We begin with the rotation alone, so that every picture has
# the same axes.


# %%
def steps(whiten, turn, undo):
    weighted = whiten @ turn * s.sqrt()
    restored = weighted @ turn.T @ undo @ turn
    return {
        "rotated": turn,
        "whitened": whiten @ turn,
        "re-weighted": weighted,
        "de-whitened": restored,
    }


of_x, of_y = steps(w_x, u, undo_x), steps(w_y, vt.T, undo_y)
spaces = {name: Space.linear(of_x[name], of_y[name]) for name in of_x}

# %% tags=["hide-input"]
shown, axes = example.familiar(150), [0, len(s) * 9 // 10]
sources, targets = example.spelt(shown)


def places(rows, matrix):
    positions = (rows @ matrix)[:, axes]
    return positions / positions[:, 0].std()


frames = {
    name: {
        "source": Points(places(x[shown[:, 0]], of_x[name]), sources),
        "target": Points(places(y[shown[:, 1]], of_y[name]), targets),
    }
    for name in spaces
}
pair_film(
    frames,
    "Now ",
    f"Axis 1, correlation {s[0]:.2f}",
    f"Axis {axes[1] + 1}, correlation {s[axes[1]]:.2f}",
)

# %% [markdown] tags=["caption"]
# Gold pairs on the best shared axis (across) and on one of the worst (up). A grey line joins a word
# to its translation, so an upright line is disagreement on the poor axis. Whitening gives both axes
# the same spread, and re-weighting shrinks each by how little the languages agree on it.

# %% tags=["hide-input"]
scores = {
    "Align's map F": example.score(directions[0]),
    "Procrustes": example.score(procrustes(x, y, pairs)),
}
scores |= {name: example.score(spaces[name]) for name in list(spaces)[1:]}
bars(scores, {"right": scores.values()}, "Words right (%)")

# %% [markdown] tags=["caption"]
# What each step buys, from the same induced dictionary. Compare the last bar, which has all four
# steps, with Procrustes.

# %% [markdown]
# ## Why wrong pairs do little harm
#
# The induced dictionary has mistakes in it. To see how much they matter, we give half of its pairs
# a wrong partner on purpose.

# %%
spoilt = pairs.clone()
spoilt[::2, 1] = spoilt[::2, 1].roll(len(pairs) // 5)
from_spoilt = example.score(correspond(x, y, spoilt).space)

# %% tags=["remove-input"]
so_far = story.scores(2)
record(
    gold=example.gold.name,
    pairs=len(pairs),
    pairs_right=example.share_right(pairs),
    whole_precision=scores["de-whitened"],
    spoilt_precision=from_spoilt,
    precision=so_far["Correspond"],
)

# %% [markdown]
# The dictionary has {{pairs}} pairs, of which about {{pairs_right:.0f}}% are right. Fitted to it,
# the four steps get {{whole_precision}}% of the gold words right. With half of it spoilt, they get
# {{spoilt_precision}}%.

# %% [markdown]
# Random mistakes pull in all directions and largely cancel, while the right pairs all pull one way.
# That is why a method can learn from its own noisy dictionary.
#
# ## The score so far

# %% tags=["hide-input"]
bars(so_far, {"right": so_far.values()}, "Words right (%)")

# %% [markdown] tags=["caption"]
# Our run after two stages. Correspond commits to hard pairs, right or wrong.
# [Transform](04_transform.ipynb) starts from the last bar, and lets a word hedge.

# %% [markdown]
# ## What we learned
#
# - Words that choose each other make a dictionary, with no gold needed.
# - Whitening turns singular values into correlations between the languages.
# - Re-weighting makes a shared space in which the directions that the languages agree on count
#   most.
# - Wrong pairs largely cancel, so a noisy dictionary is still a useful one.
#
# ## Exercises
#
# Write each function from its arguments alone. In the notebook, the cell below it checks it at
# once.

# %% [markdown] tags=["exercise"]
# **Exercise 3.1: mutual neighbours.** List the pairs that choose each other, in the order of their
# source rows.


# %% tags=["solution"]
def mutual_pairs(scores):
    """From an (n, m) table of scores to a (pairs, 2) tensor of source and target rows."""
    best_target, best_source = scores.argmax(dim=1), scores.argmax(dim=0)
    rows = torch.arange(len(scores))
    return torch.stack([rows, best_target], dim=1)[best_source[best_target] == rows]


# %% [markdown] tags=["solution"]
# Indexing one list of choices by the other makes the round trip for every word at once.

# %% tags=["check"]
check("3.1", mutual_pairs)

# %% [markdown] tags=["exercise"]
# **Exercise 3.2: whitening.** Compute $(X^\top X)^{-1/2}$, with `torch.linalg.eigh`.


# %% tags=["solution"]
def whitening_matrix(rows):
    """From an (n, d) tensor to the symmetric (d, d) matrix that whitens it."""
    values, vectors = torch.linalg.eigh(rows.T @ rows)
    return vectors @ torch.diag(values**-0.5) @ vectors.T


# %% [markdown] tags=["solution"]
# A power of a symmetric matrix keeps its eigenvectors, and raises its eigenvalues to that power.

# %% tags=["check"]
check("3.2", whitening_matrix)

# %% [markdown] tags=["exercise"]
# **Exercise 3.3: what the languages share.** Find the correlation along each shared axis, largest
# first. You may use your `whitening_matrix`.


# %% tags=["solution"]
def shared_correlations(x_d, y_d):
    """From two (n, d) tensors of paired rows to d numbers."""
    white_x, white_y = x_d @ whitening_matrix(x_d), y_d @ whitening_matrix(y_d)
    return torch.linalg.svdvals(white_x.T @ white_y)


# %% [markdown] tags=["solution"]
# Every direction of a whitened side has length one, so a dot product between two of them is a
# correlation.

# %% tags=["check"]
check("3.3", shared_correlations)
