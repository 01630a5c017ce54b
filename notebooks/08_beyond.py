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
# Refinement needs only a rough start. Is there a cheaper way to get one than training a GAN?
#
# Everything in this chapter is ours, and not the paper's. `fast` keeps Correspond. In place of
# Align it has a search that takes seconds, and in place of Transform and Generate a stage called
# Grow. You need chapters 1, 3 and 4.

# %% tags=["parameters"]
data = "bert-en-de"  # a data set's name, or a folder of your own files
seed = 0
device = "auto"
preset = "quick"

# %%
import torch

from biospere_lib.companion.course.checks import check
from biospere_lib.companion.experiments import load_example
from biospere_lib.companion.figures import (
    Points,
    bars,
    describe,
    diagram,
    library_code,
    pair_film,
    panels,
    table,
)
from biospere_lib.companion.recording import begin, record
from biospere_lib.core.linalg import principal_axes
from biospere_lib.core.neighbours import top_k
from biospere_lib.methods.fast.grow import weigh
from biospere_lib.methods.signatures import signatures
from biospere_lib.methods.soft_matching import MatchSettings, expected_cross, soft_match

begin("08_beyond", globals())

# %%
diagram("Align", "Transform", "Generate")

# %%
example = load_example(data, device)
x, y, fitted = example.x, example.y, example.fitted(seed, preset)

# %%
describe(example, fitted)

# %% [markdown]
# ## A faint first hint
#
# Some things about a word stay the same when its space is turned. One is its *rank*, its place in
# order of frequency: frequent words tend to translate to frequent words. Another is who its
# neighbours are. In a real language months, surnames and prepositions each keep company of their
# own kind.
#
# So we describe each word's 30 nearest neighbours by four numbers: how frequent they are, how mixed
# in frequency, how close, and how often they count the word as a neighbour in return. We average
# each number over the neighbours twice more, and put it on a common scale. That is the word's
# *signature*.

# %%
start = MatchSettings()
words = min(start.words, len(x), len(y))
signed = signatures(x[:words]), signatures(y[:words])

# %% tags=["hide-input"]
i, j = example.known[(example.known < words).all(1)].T
clues = {"its own rank": torch.stack([i, j]).log1p()}
traits = "how frequent", "how mixed", "how close", "how mutual"
for n, trait in enumerate(traits):
    clues[f"neighbours: {trait}"] = torch.stack([signed[0].traits[i, n], signed[1].traits[j, n]])
bars(
    clues, {"correlation": [float(both.corrcoef()[0, 1]) for both in clues.values()]}, "Correlation"
)

# %% [markdown] tags=["caption"]
# How well each clue agrees between a word and its gold translation. None comes near naming the
# translation, but each is known before any map is. Which is best depends on the data, so `fast`
# uses all five.

# %% [markdown]
# ## Soft matching
#
# As in CPD, we keep a [soft matching](../book/glossary.md#soft-matching) $P$ of the words. All that
# we remember of it is one small matrix, $C = X^\top P Y$, which says how each direction of the
# source goes with each direction of the target.
#
# A step has two halves. First we draw a fresh sample of words from each language, and score every
# pair. With $C = U S V^\top$, the score compares the words through $C$, rewards like signatures
# $s$, and penalises a gap in rank $r$:
#
# $$\begin{aligned}
# \log K_{ij} = {} & b \cos\big(x_i U S^{a/2},\; y_j V S^{a/2}\big) \\
# & + g \, s_i \cdot s_j - f \, \lvert \log r_i - \log r_j \rvert
# \end{aligned}$$

# %%
library_code(soft_match, "halves =", "kernel =")

# %% [markdown]
# Then we scale the rows and the columns of $K$ in turn, until each sums to about one. This is
# [Sinkhorn's algorithm](../book/glossary.md#sinkhorn-scaling), and it stops any hub from claiming
# every word. The result is the next $P$, which gives the next $C$:
#
# $$\begin{aligned}
# P &= \operatorname{diag}(u) \, K \operatorname{diag}(v) \\
# C &\leftarrow X^\top P Y / n
# \end{aligned}$$

# %%
library_code(expected_cross, "of_rows, of_columns", "return")

# %% [markdown]
# This is CPD's loop with four changes, each of which guards against locking onto a wrong answer.
#
# - **The matching stays soft.** The factor $b$ holds the scores at a fixed spread, in any number of
#   dimensions.
# - **The words change at every step.** A chance match cannot vote for itself, so only structure
#   that holds for all words survives.
# - **The power $a$ falls.** At first only the strongest directions of $C$ count, so topics are
#   matched before words. The weight $g$ of the signatures falls too, to nothing.
# - **A crowd counts for less.** French has dozens of forms of a verb where English has four. So a
#   word whose neighbours are very close gets a smaller row or column.

# %%
history = soft_match(x, y, start, seed, signed=signed).history

# %% tags=["hide-input"]
right = [example.nearest_right(one.space) for one in history]
panels(
    [one.step for one in history],
    {
        "Sum of S": {"strength": [one.strength for one in history]},
        "Right by cosine (%)": {"gold words": right},
    },
    "Step",
)

# %% [markdown] tags=["caption"]
# One start. The upper curve is the strength of $C$, which needs no gold. In a start that converges
# it climbs together with the lower one.

# %% tags=["hide-input"]
shown, plane = example.familiar(150), principal_axes(y)[1][:, :2]
sources, targets = example.spelt(shown)
goals = y[shown[:, 1]] @ plane
frames = {
    f"{one.step}: {score:.0f}% right": {
        "source": Points(
            (y[top_k(*one.space(x[shown[:, 0]], y), 5).rows] @ plane).mean(1), sources
        ),
        "target": Points(goals, targets),
    }
    for one, score in zip(history, right)
}
pair_film(frames, "Step ", "The target's first principal axis", "Its second")

# %% [markdown] tags=["caption"]
# The same start, in the target's own plane. Each source word is drawn at the mean of its five
# nearest targets, and grey lines join some to their translations. Watch whether a word finds its
# region before it finds its partner.

# %% [markdown]
# ## From a start to a result
#
# A start either converges or does not, and [a test](10_failure.ipynb) tells which. `fast` makes
# starts, with varied settings, until one passes. Some leave the signatures out, since those can
# mislead when the two sides were trained in very different ways.
#
# Then comes **Grow**. A map has so many parameters that it can learn a wrong pair by heart, and
# then find it again. So each word shares its belief among its ten nearest candidates and one more
# answer, "none", which has the score $\tau$:
#
# $$p(j \mid i) = \frac{e^{\beta \, \text{CSLS}(i, j)}}{e^{\beta \tau} + \sum_k e^{\beta \, \text{CSLS}(i, k)}}$$

# %%
library_code(weigh, "r = [", "totals =")

# %% [markdown]
# Correspond is fitted to the pairs, each weighted by the beliefs of its two words. At first $\tau$
# is so high that only one word in sixteen has a candidate above it, and the others can choose
# afresh. Then it falls, while rarer words are let in. The candidates are found three times, and
# each list serves for four fits.

# %%
variants = {
    "the start alone": {"grow.rounds": 0},
    "Grow, one fit a list": {"grow.fits": 1},
    "Grow, trusting most pairs at once": {"grow.first_share": 0.7},
    "Grow": None,
}
scores = {
    name: example.score_of(example.fitted(seed, preset, changes))
    for name, changes in variants.items()
}

# %% tags=["hide-input"]
bars(scores, {"right": scores.values()}, "Words right (%)")

# %% [markdown] tags=["caption"]
# The score without Grow, with two simpler forms of it, and with all of it. One seed cannot rank
# bars that differ by a point.

# %%
record(
    gold=example.gold.name,
    aligned=fitted.report["aligned"],
    precision=scores["Grow"],
    seconds=fitted.report["seconds"],
)

# %% [markdown]
# The whole fit got {{precision}}% right, and took {{seconds}} s on the machine that made this page.

# %% [markdown]
# With over 25,000 words, Grow also spends its weakest axis on how rare each word seems, so that
# rare compounds do not crowd out common translations.
#
# ## Why it is fast
#
# Nearly all the work in any aligner is comparing words with words. For $n$ words with $m$ in $d$
# dimensions, that is $2nmd$ operations. [VecMap](../book/glossary.md#vecmap), the best known method
# of this kind, compares its whole working vocabulary in each of hundreds of rounds. Soft matching
# compares only a small sample, in few dimensions.

# %% tags=["hide-input"]
step = 4e-9 * start.sample**2 * start.dimensions
table(
    ["For 20,000 words in 300 dimensions", "Billions of operations"],
    [
        ("One step of soft matching", step),
        ("A whole start", start.steps * step),
        ("All words with all words, once", 2e-9 * 20_000**2 * 300),
    ],
)

# %% [markdown]
# Mutual neighbours by CSLS seem to need two full comparisons: one to find each word's crowding $r$,
# and one to find the best partners. We need little more than one. If neither word of a pair is
# among the other's ten nearest, then $\cos(x, y) \le r(y)$. With $c_{10}$ for the tenth cosine on
# the list of $x$,
#
# $$2\cos(x, y) - r(y) \le \cos(x, y) \le c_{10}$$
#
# A listed pair that beats this bound is therefore the best of all, and only the few words without
# one are searched again. The [measured figures](../book/figures.ipynb) have times and scores beside
# other tools. Next, [try it on your own vectors](09_your_vectors.ipynb).
#
# ## What we learned
#
# - A word's rank and its neighbourhood give a first hint that no rotation changes.
# - A matching that stays soft, on words that keep changing, can grow that hint into a map.
# - Grow trusts few pairs at first, so that wrong ones are not learned by heart.
# - The speed comes from seldom comparing all words with all words.
#
# ## Exercises
#
# Write each function from its arguments alone. In the notebook, the cell below it checks it at
# once.

# %% [markdown] tags=["exercise"]
# **Exercise 8.1: Sinkhorn's algorithm.** In each sweep, scale the rows to sum to one, and then the
# columns.


# %% tags=["solution"]
def sinkhorn(kernel, sweeps):
    """From a positive (n, n) table K to the matching P."""
    for _ in range(sweeps):
        kernel = kernel / kernel.sum(dim=1, keepdim=True)
        kernel = kernel / kernel.sum(dim=0, keepdim=True)
    return kernel


# %% [markdown] tags=["solution"]
# A hub's column has a large sum, so dividing by it takes away the hub's advantage.

# %% tags=["check"]
check("8.1", sinkhorn)

# %% [markdown] tags=["exercise"]
# **Exercise 8.2: a signature.** For each word, find the mean logarithm of the ranks of its $k$
# nearest other words. The first row has rank 1. Then rotate the vectors, and see that nothing
# changes.


# %% tags=["solution"]
def neighbours_rank(vectors, k):
    """From (n, d) unit rows in order of frequency to n numbers."""
    others = (vectors @ vectors.T).fill_diagonal_(-2)
    return (others.topk(k, dim=1).indices + 1).log().mean(dim=1)


# %% [markdown] tags=["solution"]
# It uses only cosines within one language, and no rotation changes those.

# %% tags=["check"]
check("8.2", neighbours_rank)
