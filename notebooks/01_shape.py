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
# Two models read two different libraries, one English and one German. Neither ever saw a
# translation. Why should their word vectors have anything in common, and how would we use it?
#
# You need dot products and the singular value decomposition. By the end you will have translated
# words with a rotation, and met the two tools that every later chapter uses: normalisation and
# CSLS.

# %% tags=["parameters"]
data = "bert-en-de"
seed = 0
device = "auto"
words = 10000  # most frequent words in the dense computations

# %%
import torch

import biospere_lib as bs
from biospere_lib.companion.experiments import load_example
from biospere_lib.companion.figures import (
    Points,
    bars,
    heatmaps,
    lines,
    say,
    say_recorded,
    scatter,
    table,
)
from biospere_lib.companion.report.results import Results
from biospere_lib.core import maps
from biospere_lib.core.draws import Draws
from biospere_lib.core.linalg import unit
from biospere_lib.core.neighbours import match, top_k

example = load_example(data, device)
source, target = example.source.head(words), example.target.head(words)
x, y, draws = source.vectors, target.vectors, Draws(seed, example.x.device)

# %%
say(
    f"Our data is {data}: {len(source):,} and {len(target):,} words of {x.shape[1]} dimensions, "
    "most frequent first. Scores in this chapter are ours, on the dictionary "
    f"“{example.dataset.widest_gold().name}”."
)

# %% [markdown]
# ## Neighbourhoods
#
# A word vector means nothing alone. What it records is company: words used in the same way point
# in the same direction. Here are some words with their nearest neighbours, and beside them their
# translations with theirs.


# %%
def neighbours(language, word):
    rows = top_k(language.vectors[[language.row(word)]], language.vectors, 4).rows[0, 1:]
    return ", ".join(language.words[row] for row in rows)


table(
    ["Word", "Its neighbours", "Translation", "Its neighbours"],
    [
        (a, neighbours(example.source, a), b, neighbours(example.target, b))
        for a, b in example.familiar(20)[::3]
    ],
)

# %% [markdown]
# The two columns of neighbours were computed apart, yet they largely translate each other. The
# same holds for whole tables of cosines. Move the slider from one language to the other.

# %%
frames = {}
sides = {"source": example.source, "target": example.target}
for (name, language), chosen in zip(sides.items(), zip(*example.familiar(14))):
    vectors = language.vectors[[language.row(word) for word in chosen]]
    frames[name] = (vectors @ vectors.T).fill_diagonal_(torch.nan).nan_to_num(), chosen, chosen
heatmaps(frames, "Cosines within the ")

# %% [markdown]
# The labels change and the pattern stays: this is the *shape* that the languages share. (The
# diagonal is left blank.) The coordinates share nothing, because training fixes the angles
# between words and leaves the whole cloud free to turn. Aligning two languages means undoing that
# turn.
#
# ## Normalisation
#
# Raw vectors differ in length, mostly by frequency, and lean in a common direction. Neither says
# what a word means. So we scale each row to length one, subtract the mean row, and scale again:
#
# $$\operatorname{normalise}(X) = \operatorname{unit}\big(\operatorname{unit}(X) - \operatorname{mean}(\operatorname{unit}(X))\big)$$


# %%
def normalise(vectors):
    return unit(unit(vectors) - unit(vectors).mean(0))


leaning = (x + 2 * unit(draws.normal(x.shape[1]))) * draws.normal(len(x), 1).exp()
assert torch.allclose(normalise(leaning), maps.normalise(leaning), atol=1e-5)


# %% tags=["hide-input"]
def typical_cosine(vectors):
    return float(unit(vectors).mean(0).square().sum())


say(
    "We spoiled our vectors on purpose, with a common direction and random lengths. Two random "
    f"words then have a mean cosine of {typical_cosine(leaning):.2f}, so everything looks alike. "
    f"After normalising it is {typical_cosine(normalise(leaning)):.2f}."
)

# %% [markdown]
# ## A rotation from a dictionary
#
# Suppose that we knew some pairs. Put their vectors in matching rows of $X_d$ and $Y_d$. The
# rotation that brings the pairs closest solves the *Procrustes problem*, and one SVD gives it
# (Schönemann, 1966):
#
# $$W = \arg\min_{W^\top W = I} \lVert X_d W - Y_d \rVert^2 = U V^\top, \qquad U S V^\top = X_d^\top Y_d$$


# %%
def procrustes(pairs):
    u, _, vt = torch.linalg.svd(x[pairs[:, 0]].T @ y[pairs[:, 1]], full_matrices=False)
    return u @ vt


known = example.dataset.widest_gold().rows(source, target)
shuffled = known[:, 0].unique()[draws.permutation(len(known[:, 0].unique()))]
test_words, training_words = shuffled.tensor_split([len(shuffled) // 4])
training = known[torch.isin(known[:, 0], training_words)]
rotated = unit(x @ procrustes(training))
assert torch.allclose(rotated, maps.procrustes(x, y, training).source(x), atol=1e-2)

# %% [markdown]
# A quarter of the words are held back for testing. To translate one, we rotate it and take the
# nearest target.
#
# ## Hubs
#
# In many dimensions that rule misfires. A few targets sit in crowded places and are the nearest
# neighbour of a great many words. They are called *hubs*. Cross-domain similarity local scaling
# (CSLS; Conneau et al., 2018) charges each word for its crowd. With $r(y)$ the mean cosine of $y$
# to its 10 nearest words in the other language,
#
# $$\operatorname{CSLS}(x, y) = 2 \cos(x, y) - r(x) - r(y)$$


# %%
def csls(cosines, k=10):
    r_x, r_y = cosines.topk(k, dim=1).values.mean(1), cosines.topk(k, dim=0).values.mean(0)
    return (2 * cosines).sub_(r_x[:, None]).sub_(r_y)  # in place, to save memory


cosines = rotated @ y.T
choices = {"cosine": cosines.argmax(1), "CSLS": csls(cosines).argmax(1)}
assert (choices["CSLS"] == match((rotated, y)).forward).float().mean() > 0.99  # ties differ

chosen_by = {name: best.bincount(minlength=len(y)) for name, best in choices.items()}
hubs = chosen_by["cosine"].topk(10).indices
bars(
    [target.words[row] for row in hubs],
    {name: counts[hubs] for name, counts in chosen_by.items()},
    "Source words that choose this target",
)


# %% tags=["hide-input"]
def precision(best):
    right = known[best[known[:, 0]] == known[:, 1], 0]
    return 100 * float(torch.isin(test_words, right).float().mean())


say(
    f"By cosine, {int(chosen_by['cosine'].max())} words all choose “{target.words[hubs[0]]}”. By "
    f"CSLS, {int(chosen_by['CSLS'][hubs[0]])} do. Of the {len(test_words)} test words, cosine "
    f"translates {precision(choices['cosine']):.0f}% correctly and CSLS "
    f"{precision(choices['CSLS']):.0f}%."
)

# %% [markdown]
# ## The ceiling
#
# How far does a rotation get as the dictionary grows?


# %%
def csls_precision(pairs):
    return precision(match((unit(x @ procrustes(pairs)), y)).forward)


sizes = [len(training_words) // part for part in (16, 8, 4, 2, 1)]
curve = [csls_precision(known[torch.isin(known[:, 0], training_words[:n])]) for n in sizes]
lines(sizes, {"Procrustes": curve}, "Words in the dictionary", "Test words right (%)", log_x=True)

# %% tags=["hide-input"]
larger = Results("methods")
(ceiling,) = larger.cells["procrustes", "bert-en-de"]
say(
    f"A rotation of {x.shape[1]} dimensions has {x.shape[1] * (x.shape[1] - 1) // 2:,} free "
    f"parameters, so it needs many pairs: {sizes[0]} words give {curve[0]:.0f}% and {sizes[-1]} "
    f"give {curve[-1]:.0f}%. With the whole of MUSE's training dictionary, Procrustes reaches "
    f"{ceiling['forward']:.0f}% on MUSE's test words for bert-en-de. That is the mark to aim at "
    "with no dictionary at all."
)
say_recorded(larger.record)

# %% [markdown]
# ## Summary
#
# Languages share a shape but not coordinates. Given pairs, one SVD finds the rotation between
# them, and CSLS reads translations off it without falling for hubs. The shapes are only similar,
# so even thousands of pairs leave errors. The next chapter takes the dictionary away.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# Put a number on the shared shape. For 100 gold pairs, plot the cosine of two words against the
# cosine of their translations, and compute the correlation. Predict it first.

# %% tags=["solution"]
sample = known[draws.permutation(len(known))[:100]]
i, j = torch.triu_indices(len(sample), len(sample), 1)
both = torch.stack([(v @ v.T)[i, j] for v in (x[sample[:, 0]], y[sample[:, 1]])], 1)
names = [f"{source.words[a]}, {source.words[b]}" for a, b in zip(sample[i, 0], sample[j, 0])]
say(f"The correlation is {both.T.corrcoef()[0, 1]:.2f}: similar shapes, but far from equal.")
scatter({"pairs of words": Points(both, names)}, "Cosine in the source", "Cosine in the target")

# %% [markdown] tags=["exercise"]
# Show that $r(x)$ does not affect which target a source word chooses. Why keep it in the formula?

# %% [markdown] tags=["solution"]
# It is the same for every target in a row, so the row's best entry stays where it is. It matters
# when we compare rows, to ask which pairs score highest or which source a target chooses.

# %% tags=["solution"]
without_r_x = (2 * cosines).sub_(cosines.topk(10, dim=0).values.mean(0))
say(f"{(without_r_x.argmax(1) == choices['CSLS']).float().mean():.0%} of the choices are the same.")

# %% [markdown] tags=["exercise"]
# Drop the constraint that $W$ is a rotation, and fit it by least squares. Is the freer map
# better?

# %% tags=["solution"]
free = torch.linalg.pinv(x[training[:, 0]]) @ y[training[:, 1]]
score = bs.Alignment.of(maps.Space.linear(free), source, target).search(range(len(x)), 1)
say(
    f"Least squares gets {precision(score.rows[:, 0]):.0f}% and the rotation {curve[-1]:.0f}%. "
    "The free map has twice the parameters. They can fit real differences of shape, but "
    "with few pairs they fit noise just as readily."
)
