# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Two languages, one shape
#
# Two models each learn a language, and neither is ever given a translation. Why should their word
# vectors have anything in common, and how could we use it?
#
# You need dot products, the singular value decomposition (SVD) and a little PyTorch. By the end you
# will have translated words with a rotation. The diagram shows the whole method, which is called
# BioSpere. This chapter is about its two ends.

# %% tags=["parameters"]
data = "bert-en-de"  # a data set's name, or a folder of your own files
seed = 0
device = "auto"
preset = "quick"  # only the later chapters have settings for it to choose
words = 10000  # most frequent words that are compared

# %%
import torch

from biospere_lib.companion.course.checks import check
from biospere_lib.companion.experiments import load_example
from biospere_lib.companion.figures import (
    bar_film,
    describe,
    diagram,
    heatmap_film,
    library_code,
    lines,
    table,
)
from biospere_lib.companion.recording import begin, record
from biospere_lib.core import linalg, maps, neighbours
from biospere_lib.core.draws import Draws

begin("01_shape", globals())

# %%
diagram("Vectors", "Translations")

# %% [markdown]
# ## Words as points
#
# A [word vector](../book/glossary.md#word-vector) is a list of numbers that a model learned for a
# word by reading text. Words that are used alike get vectors that point alike, which we measure by
# their [cosine](../book/glossary.md#cosine). We translate from a *source* language into a *target*
# language. Their vectors are the rows of $X$ and of $Y$, with the most frequent word first.
#
# The book's usual data is `bert-en-de`. BERT is a language model whose first layer is a table with
# a vector for each word. We take those tables from an English BERT and a German one, which
# different teams trained on different text. The data called `toy` is generated instead: its word
# `s17` translates to `t17`.
#
# To know how well we do, we need an answer key: a list of right translations, called a
# [gold dictionary](../book/glossary.md#gold-dictionary).

# %%
example = load_example(data, device)
x, y = example.x[:words], example.y[:words]
gold = example.known[(example.known < words).all(1)]  # pairs of a source row and a target row

# %%
describe(example)

# %% [markdown]
# ## Neighbours translate each other
#
# One vector alone says nothing. What it records is the company that its word keeps. Here are some
# words with their nearest neighbours, and their translations with theirs.


# %% tags=["hide-input"]
def nearest(language, word):
    vectors = language.vectors
    rows = neighbours.top_k(vectors[[language.row(word)]], vectors, 4).rows[0, 1:]
    return ", ".join(language.words[row] for row in rows)


table(
    ["Word", "Its neighbours", "Translation", "Its neighbours"],
    [
        (a, nearest(example.source, a), b, nearest(example.target, b))
        for a, b in zip(*example.spelt(example.familiar(20)[::3]))
    ],
)

# %% [markdown]
# Each list of neighbours was computed inside one language. Where the two lists translate each
# other, the languages have the same geometry. We can see more of it at once in a table of cosines.

# %% tags=["hide-input"]
chosen = example.familiar(14)
sides = zip(
    ("source", "target"), (example.x[chosen[:, 0]], example.y[chosen[:, 1]]), example.spelt(chosen)
)
heatmap_film({name: (v @ v.T, names, names) for name, v, names in sides}, "Within the ")

# %% [markdown] tags=["caption"]
# The cosines between some words of one language. A word has a cosine of 1 with itself, which makes
# the diagonal. Move the slider to their translations: the labels change, and the strong squares
# tend to stay where they are.

# %% tags=["remove-input"]
sample = gold[:: max(1, len(gold) // 300)]
i, j = torch.triu_indices(len(sample), len(sample), 1)
cosines = torch.stack([(v @ v.T)[i, j] for v in (x[sample[:, 0]], y[sample[:, 1]])])
record(gold=example.gold.name, shape_correlation=cosines.corrcoef()[0, 1])

# %% [markdown]
# The cosine of two words and the cosine of their translations have a correlation of
# {{shape_correlation:.2f}} here.

# %% [markdown]
# This pattern of angles is the *shape* that the languages share. Their coordinates need share
# nothing, because training fixes the angles between words and leaves the whole cloud free to turn.
# To [align](../book/glossary.md#alignment) two languages is to undo that turn.
#
# ## Normalisation
#
# Raw vectors differ in length and lean in a common direction, and neither says much of what a word
# means. So we scale each row to length one, subtract the mean row, and scale again. After that a
# dot product is a cosine. Our `x` and `y` have had this done already.
#
# $$\begin{aligned}
# U &= \operatorname{unit}(X) \\
# \operatorname{normalise}(X) &= \operatorname{unit}\big(U - \operatorname{mean}(U)\big)
# \end{aligned}$$

# %%
library_code(maps.normalisation)

# %% [markdown]
# Code that begins with the name of its file, like that, is the library's own. A `Chain` is a list
# of linear steps, and it scales the rows to length one before and after each.
#
# ## A rotation from a dictionary
#
# Suppose that we knew some pairs, and put their vectors in matching rows of $X_d$ and $Y_d$. Which
# [rotation](../book/glossary.md#rotation) $W$ brings the pairs closest? This is the
# [Procrustes](../book/glossary.md#procrustes) problem, and one SVD solves it (Schönemann, 1966):
#
# $$\begin{gathered}
# \min_{W^\top W = I} \lVert X_d W - Y_d \rVert^2 \\
# U S V^\top = X_d^\top Y_d, \qquad W = U V^\top
# \end{gathered}$$

# %%
library_code(maps.procrustes)
library_code(linalg.polar)

# %% [markdown]
# Why does it work? A rotation keeps lengths, so bringing the pairs close is the same as making
# their dot products large. Their sum is $\operatorname{tr}(W^\top U S V^\top)$, which is largest
# when $W$ undoes $U$ and $V$ and leaves only $S$.
#
# We fit the rotation to three quarters of the gold words, and keep the rest for a test.

# %%
gold_words = gold[:, 0].unique()
gold_words = gold_words[Draws(seed, x.device).permutation(len(gold_words))]
test_words, training_words = gold_words.tensor_split([len(gold_words) // 4])


def rotated_by(known_words):
    return maps.procrustes(x, y, gold[torch.isin(gold[:, 0], known_words)]).source(x)


def percent_right(choices):
    return example.share_right(torch.stack([test_words, choices[test_words]], 1))


rotated = rotated_by(training_words)

# %% [markdown]
# ## Hubs
#
# The obvious way to translate a rotated word is to take the nearest target. In many dimensions that
# rule misfires: a few targets sit in crowded places, and are nearest to a great many words. They
# are called [hubs](../book/glossary.md#hub).
#
# [CSLS](../book/glossary.md#csls), or cross-domain similarity local scaling (Conneau et al., 2018),
# charges each word for its crowd. Let $r$ be a word's mean cosine to its $k$ nearest words in the
# other language, usually with $k = 10$. Then
#
# $$\operatorname{CSLS}(x, y) = 2 \cos(x, y) - r(x) - r(y)$$

# %%
library_code(neighbours.hubness)
library_code(neighbours.match, "cosines, back_cosines", "return")

# %% [markdown]
# For one source word $r(x)$ is the same for every target, so its best target has the largest
# $\cos(x, y) - r(y)/2$. Let us try that for several $k$.

# %%
crowds = neighbours.top_k(y, rotated, 50).scores  # each target's nearest sources
choices = {"cosine": neighbours.top_k(rotated, y, 1).rows[:, 0]}
for k in (1, 2, 5, 10, 20, 50):
    r_y = crowds[:, :k].mean(1)
    choices[f"CSLS, k = {k}"] = neighbours.top_k(rotated, y, 1, bias=-r_y / 2).rows[:, 0]

# %% tags=["hide-input"]
chosen_by = {rule: best.bincount(minlength=len(y)) for rule, best in choices.items()}
hubs = chosen_by["cosine"].topk(10).indices
bar_film(
    [example.target.words[row] for row in hubs],
    {
        f"{rule}: {percent_right(choices[rule]):.0f}% right": chosen_by[rule][hubs]
        for rule in choices
    },
    "By ",
    "Source words that choose it",
)

# %% [markdown] tags=["caption"]
# The ten largest hubs. If every target were one word's translation, each bar would have length 1.
# Press Play to go from the plain cosine to CSLS with more and more neighbours, and watch how much
# of each bar is left.

# %%
record(
    hub=example.target.words[hubs[0]],
    hub_by_cosine=chosen_by["cosine"][hubs[0]],
    hub_by_csls=chosen_by["CSLS, k = 10"][hubs[0]],
    tested=len(test_words),
    cosine_precision=percent_right(choices["cosine"]),
    precision=percent_right(choices["CSLS, k = 10"]),
)

# %% [markdown]
# By cosine, {{hub_by_cosine}} words all choose “{{hub}}”. By CSLS with ten neighbours, that count
# is {{hub_by_csls}}. Of the {{tested}} test words, cosine translates {{cosine_precision:.0f}}%
# correctly, and CSLS {{precision:.0f}}%.

# %% [markdown]
# ## How many pairs does it take?
#
# A rotation in $d$ dimensions has $d(d-1)/2$ free numbers, and a pair pins down at most $d - 1$ of
# them. So it takes about $d$ pairs to fix the rotation, and more to average out their noise.

# %%
sizes = [max(1, len(training_words) // part) for part in (64, 16, 8, 4, 2, 1)]
curve = [
    percent_right(neighbours.match((rotated_by(training_words[:n]), y)).forward) for n in sizes
]

# %% tags=["hide-input"]
lines(sizes, {"Procrustes": curve}, "Words in the dictionary", "Test words right (%)", log_x=True)

# %% [markdown] tags=["caption"]
# The score by CSLS as the dictionary grows, on a logarithmic axis. Find where the size passes the
# number of dimensions, and compare the scores on either side.

# %%
record(dimensions=x.shape[1], few_words=sizes[0], few_precision=curve[0], many_words=sizes[-1])

# %% [markdown]
# In {{dimensions}} dimensions, a dictionary of {{few_words}} words gets {{few_precision:.0f}}%
# right, and one of {{many_words}} gets {{precision:.0f}}%. [The next chapter](02_align.ipynb) takes
# the dictionary away.

# %% [markdown]
# ## What we learned
#
# - Two languages share a shape, which is the angles between their words, but not coordinates.
# - Given some pairs, one SVD finds the rotation between them.
# - CSLS reads off translations, and charges hubs for their crowds.
# - All of this needed a dictionary, and the more dimensions there are, the larger it must be.
#
# ## Exercises
#
# Write each function from its arguments alone. In the notebook, the cell below it checks it at
# once.

# %% [markdown] tags=["exercise"]
# **Exercise 1.1: normalise.** Scale the rows to length one, centre them, and scale them again.


# %% tags=["solution"]
def normalise(vectors):
    """From an (n, d) tensor to another."""
    scaled = vectors / vectors.norm(dim=1, keepdim=True)
    centred = scaled - scaled.mean(dim=0)
    return centred / centred.norm(dim=1, keepdim=True)


# %% [markdown] tags=["solution"]
# Centring changes the lengths, which is why the rows are scaled a second time.

# %% tags=["check"]
check("1.1", normalise)

# %% [markdown] tags=["exercise"]
# **Exercise 1.2: Procrustes.** Find the rotation $W$ that brings $X_d W$ closest to $Y_d$.


# %% tags=["solution"]
def procrustes(x_d, y_d):
    """From two (n, d) tensors of paired rows to the (d, d) rotation."""
    left, _, right = torch.linalg.svd(x_d.T @ y_d)
    return left @ right


# %% [markdown] tags=["solution"]
# Dropping the singular values keeps the turn in $X_d^\top Y_d$ and throws away its stretching.

# %% tags=["check"]
check("1.2", procrustes)

# %% [markdown] tags=["exercise"]
# **Exercise 1.3: CSLS.** Turn a whole table of cosines into a table of CSLS scores. `topk` will
# help.


# %% tags=["solution"]
def csls(cosines, k):
    """From an (n, m) tensor with a row for each source word to another."""
    r_source = cosines.topk(k, dim=1).values.mean(dim=1, keepdim=True)
    r_target = cosines.topk(k, dim=0).values.mean(dim=0, keepdim=True)
    return 2 * cosines - r_source - r_target


# %% [markdown] tags=["solution"]
# A source word's neighbours lie along its row and a target's down its column, and broadcasting
# subtracts both.

# %% tags=["check"]
check("1.3", csls)
