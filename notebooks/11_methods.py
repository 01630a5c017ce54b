# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Fourteen methods, one protocol
#
# The paper compares itself with a dozen methods, using figures from several sources. Here each is
# a value of `--method`, and all run on the same vectors with the same test. What sets them apart,
# and which should you use? You need chapters 1 to 3 and 6.
#
# These are our implementations with their quick presets. A failure here is not a failure of the
# original on its own data. The [reproduction report](../book/claims.ipynb) has the paper's tables.

# %% tags=["parameters"]
data = "bert-en-de"
seed = 0
device = "auto"

# %%
import torch

import biospere_lib as bs
from biospere_lib.companion.experiments import load_example, recorded
from biospere_lib.companion.figures import Points, bars, say, say_recorded, scatter, table
from biospere_lib.companion.figures.scores import score_table
from biospere_lib.companion.report.claims import SUPERVISED, UNSUPERVISED
from biospere_lib.companion.report.departures import departures
from biospere_lib.companion.report.intervals import paired_interval
from biospere_lib.companion.report.results import Results, right_words
from biospere_lib.fitting import attempt
from biospere_lib.methods import BASELINES, METHODS

example = load_example(data, device)
x, y = example.x, example.y

# %% [markdown]
# ## Three ideas, and seeds
#
# Every method needs a first hint and a way to improve on it.
#
# - **Fool a discriminator.** `muse` trains a GAN one way, `biospere` in a cycle, `adv-auto` between
#   autoencoders, and `sinkhorn` with Wasserstein's loss. They then refine by Procrustes, by
#   re-weighting and CPD, or by a transport distance.
# - **Compare inner distances.** `vecmap`, `gromov-wasserstein`, `wasserstein-procrustes`, `umh` and
#   `fast` start from the similarities within each language, which no rotation changes. They go on
#   by self-learning, with a random or a soft matching.
# - **Try often.** `icp` matches principal axes with random signs, many times, and keeps the best.
# - **Be told.** `procrustes`, `geomm`, `rcsls` and `dema` fit a rotation, a metric, CSLS itself or a
#   likelihood to seed pairs.
#
# The second family has more in common than its names suggest. Gromov-Wasserstein looks for the
# matching $P$ under which the similarities within the two languages agree best. For dot products,
# that is the matching with the largest cross-covariance, which is what [soft
# matching](08_beyond.ipynb) climbs:
#
# $$\sum_{ijkl} P_{ij} P_{kl} \, (x_i \cdot x_k)(y_j \cdot y_l) = \lVert X^\top P Y \rVert^2$$

# %%
u, v = x[:30], y[:30]
p = (u @ u.T).softmax(1)  # any matching will do
long_way = torch.einsum("ij,kl,ik,jl", p, p, u @ u.T, v @ v.T)
assert torch.isclose(long_way, (u.T @ p @ v).square().sum(), rtol=1e-3)

# %% [markdown]
# ## An easy pair
#
# spaCy's German and French vectors were made by one recipe, so they are easier to align with
# each other than with its English. † marks a method whose settings this pair had a part in. Every method is scored on the same words, which are outside the
# training split that the supervised ones learn from. `muse`, `adv-auto` and `biospere` are measured on
# the harder pairs of the [reproduction report](../book/claims.ipynb).

# %% tags=["hide-input"]
easy, hard, pair = Results("methods"), Results("spacy-table1"), "spacy-de-fr"
names = [name for name in (*SUPERVISED, *UNSUPERVISED, *METHODS) if (name, pair) in easy.cells]
say_recorded(easy.record)
score_table(
    easy, "Ours, on 10,000 words a side, with one seed. Gold is by way of English.", names, [pair]
)

# %% tags=["hide-input"]
tried = [name for name in UNSUPERVISED if name in names]
arrived = [easy.score(name, pair) for name in tried if easy.aligned(name, pair)]
counts = [sum(hard.aligned(name, one) for name in tried) for one in hard.pairs]
say(
    f"Of these {len(tried)} unsupervised baselines, {len(arrived)} align this pair, and end between "
    f"{min(arrived):.0f} and {max(arrived):.0f}. On each of the four pairs with English in Table 1, "
    f"{min(counts)} to {max(counts)} of them do. Here are the times, on this pair and one of those."
)


# %% tags=["hide-input"]
def marks(results, pair):
    own = {name: runs[0] for (name, one), runs in results.cells.items() if one == pair}
    return Points([(run["seconds"], results.score(n, pair)) for n, run in own.items()], list(own))


scatter(
    {pair: marks(easy, pair), "spacy-en-de": marks(hard, "spacy-en-de")},
    "Seconds on one thread, beside other work",
    "Right (%), mean of both directions",
).update_xaxes(type="log", dtick="D2")

# %% [markdown]
# Hover for the names. Up and to the left is better; the marks along the floor spent their time
# and found nothing.
#
# ## Are these the authors' methods?
#
# A win over a broken baseline says nothing. So we ran the released code of three of them beside our
# `paper` presets, on the same files of 10,000 words. Where the published schedule takes hours, both
# sides got the same shorter one. A short GAN converges only by luck, so both start `muse` from a rough
# map. The interval is over the test words, for one seed each.

# %% tags=["hide-input"]
checks = [recorded(f"authors-{name}") for name in ("muse", "rcsls", "gromov-wasserstein")]
table(
    [
        "Method",
        "Pair",
        "Schedule",
        "Theirs",
        "Ours",
        "Difference (95% interval)",
    ],
    [
        (
            *(ours[key] for key in ("method", "data", "schedule")),
            *(100 * right_words([run]).mean() for run in (theirs, ours)),
            paired_interval(right_words([ours]), right_words([theirs])),
        )
        for theirs, ours in (check["rows"] for check in checks)
    ],
)
say_recorded(checks[0] | {"command": "python benchmarks/record_authors.py METHOD CHECKOUT"})

# %% tags=["hide-input"]
theirs, (ours,) = recorded("vecmap-en-de")["precision"], easy.cells["vecmap", "bert-en-de"]
say(
    f"VecMap's code ran its whole schedule on bert-en-de, and scored {theirs[0]:.1f} into German and "
    f"{theirs[1]:.1f} into English. On the same files our quick preset scores {ours['forward']:.1f} "
    f"and {ours['backward']:.1f}."
)

# %% [markdown]
# The quick presets go further from their sources, to finish in minutes and to work on more than one
# pair. Four of them get *our trials*. A method that climbs from one start stops at the nearest
# optimum, so we run it many times on 1,000 frequent words and 50 principal components, starting from
# the matching of words of like rank. Each result gets a few rounds of Procrustes. The one with the
# best criterion gets twenty more, and the method goes on from there. All twelve get normalised vectors and our verdict.

# %% tags=["hide-input"]
table(
    ["Method", "Where it departs from its source", "Its quick preset"],
    [(name, *departures(name)[1:]) for name in BASELINES],
)

# %% [markdown]
# ## Sentence retrieval
#
# The paper announces this test but does not report it. A sentence becomes the mean of its word
# vectors, weighted by how rare each word is, and must find its translation among Tatoeba's 1,000.

# %% tags=["hide-input"]
retrieval = recorded("retrieval")
say_recorded(retrieval)
bars(
    [f"{r['direction']}, {r['token_coverage']:.0f}% of tokens known" for r in retrieval["rows"]],
    {
        "CSLS": [r["csls"] for r in retrieval["rows"]],
        "cosine": [r["cosine"] for r in retrieval["rows"]],
    },
    "Sentences found (%), with fast",
)

# %% [markdown]
# The Spanish table holds only nouns, so most of a sentence is invisible to it.
#
# ## Summary
#
# On a hard pair, the methods differ more in whether they arrive than in where, so the start is what
# matters. Use `fast`, give it seeds if you have them, and use the others to [test a
# claim](../book/claims.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# Run the four methods that take seeds, on this chapter's data, with half of its gold words as the
# seeds.

# %% tags=["solution"]
chosen = set(list(dict.fromkeys(word for word, _ in example.gold.pairs))[::2])
seeds = bs.Dictionary([pair for pair in example.gold.pairs if pair[0] in chosen])


def score(method, **options):
    options |= {"method": method, "seed": seed, "device": device, "seed_dictionary": seeds}
    return example.score_of(attempt(example.source, example.target, **options))


scores = {method: score(method) for method in SUPERVISED}
bars(scores, {"right": scores.values()}, "Other gold words right (%)")

# %% [markdown] tags=["exercise"]
# Those seeds are few. Does self-learning help Procrustes more than a better loss does?

# %% tags=["solution"]
refined = score("procrustes", settings={"procrustes.rounds": 3})
say(
    f"Three rounds take Procrustes from {scores['procrustes']:.1f} to {refined:.1f}, and RCSLS "
    f"has {scores['rcsls']:.1f}. A loss can only fit the pairs that it is given, and "
    "self-learning finds more."
)

# %% [markdown] tags=["exercise"]
# Our trials choose the start of `gromov-wasserstein`. What does it find without them, on this
# chapter's data?

# %% tags=["solution"]
helped = {"no trials": {"trials.count": 0, "gromov.words": 1500, "gromov.steps": 40}}
helped["no trials"]["gromov.sharpness"] = 4  # a softer plan, as a start from nothing needs
helped["eight trials"] = {"trials.count": 8, "gromov.words": 1500}
options = {"method": "gromov-wasserstein", "seed": seed, "device": device}
found = {
    name: example.score_of(attempt(example.source, example.target, settings=settings, **options))
    for name, settings in helped.items()
}
table(["Start", "Right (%)"], found.items())
