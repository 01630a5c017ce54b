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
# These are our implementations with their quick presets, on small tables. [The
# reference](../book/reference/settings.ipynb) says where each departs from its source. A failure
# here is not a failure of the original on its own data.

# %% tags=["parameters"]
data = "bert-en-de"
seed = 0
device = "auto"

# %%
from statistics import mean, median

import torch
from wordfreq import get_frequency_dict

import biospere_lib as bs
from biospere_lib.companion.experiments import load_example, method_runs, recorded
from biospere_lib.companion.figures import Points, bars, lines, say, say_recorded, scatter, table
from biospere_lib.methods import BASELINES, METHODS, find_method

example, runs = load_example(data, device), method_runs()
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
# ## The comparison
#
# Each entry is CSLS precision at 1, source to target, as the mean of the runs that passed the
# verdict, and then how many passed. Methods that need seeds get MUSE's training split, whose
# words are left out of the score.

# %% tags=["hide-input"]
pairs, names = ["word2vec-es-en", "bert-en-de", "mixed-en-fr"], [*METHODS, *BASELINES]
seeded = [name for name in names if find_method(name).seeds == "required"]


def passed(name, pair):
    return [run["forward"] for run in runs[name, pair] if run["aligned"]]


def seconds(name, pair):
    return median(run["seconds"] for run in runs[name, pair])


def entry(name, pair):
    good = passed(name, pair)
    score = f"{mean(good):.1f}" if good else "failed"
    return f"{score} ({len(good)}/{len(runs[name, pair])}), {seconds(name, pair):.0f} s"


say_recorded(*map(recorded, ("methods", "robustness", "cyclegan")))
table(
    ["Method", *pairs],
    [
        (name + " (seeds)" * (name in seeded), *(entry(name, pair) for pair in pairs))
        for name in names
    ],
)

# %% tags=["hide-input"]
unseeded = [name for name in names if name not in seeded]
counts = [sum(bool(passed(name, pair)) for name in unseeded) for pair in pairs]
easy = [mean(passed(name, pairs[0])) for name in unseeded if passed(name, pairs[0])]
say(
    f"Of the {len(unseeded)} unsupervised methods, {counts[0]} align the easy pair, and all of "
    f"those end between {min(easy):.0f} and {max(easy):.0f}. On the two BERT pairs, {counts[1]} "
    f"and {counts[2]} do. So the methods differ far more in whether they arrive than in where. "
    "The baselines have one run in each cell, so their counts are examples and not rates. Times are for "
    "one thread, beside other work, except that biospere had two on the first two pairs."
)

# %% tags=["hide-input"]
scatter(
    {
        pair: Points(
            [(seconds(n, pair), mean(r["forward"] for r in runs[n, pair])) for n in names], names
        )
        for pair in pairs
    },
    "Seconds",
    "Right (%), mean of all runs",
).update_xaxes(type="log", dtick="D2")

# %% [markdown]
# Hover for the names. Up and to the left is better; the marks along the floor spent their time
# and found nothing.
#
# ## A limited vocabulary
#
# The paper's Table 3 cuts each language to 10,000 words, and its Figure 2 argues that these still
# cover most running text. Here is that figure again, from wordfreq's lists.

# %%
sizes = [1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000]


def coverage(language):
    shares = torch.tensor(sorted(get_frequency_dict(language).values(), reverse=True)).cumsum(0)
    return [100 * float(shares[:size][-1] / shares[-1]) for size in sizes]


covered = {language: coverage(language) for language in ("en", "de", "es", "fr", "ru", "fi", "he")}
lines(sizes, covered, "Most frequent words kept", "Running text covered (%)", log_x=True)

# %% tags=["hide-input"]
say(
    f"Ten thousand words cover {covered['en'][3]:.0f}% of English and {covered['fi'][3]:.0f}% of "
    "Finnish, whose words have many more forms. Our BERT tables are of that size already. As a "
    "counterpart of Table 3, we cut the Spanish and English pair to 2,000 words a side:"
)
table(
    ["Method", "Verdict", "es to en", "en to es"],
    [
        (run["method"], "aligned" if run["aligned"] else "failed", run["forward"], run["backward"])
        for run in recorded("methods")["rows"]
        if run["max_vocab"]
    ],
)

# %% [markdown]
# A score can rise when the vocabulary is cut, since the words left are frequent and have fewer
# rivals. Our counterpart of Table 4 is [chapter 7](07_ablation.ipynb).
#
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
# On an easy pair every idea works, and they agree to within the test's interval. On a hard pair
# the start is everything. Use `fast`, give it seeds if you have them, and use the others to [test
# a claim](../book/claims.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# Run the four methods that take seeds, on this chapter's data, with half of its gold words as the
# seeds.

# %% tags=["solution"]
chosen = set(list(dict.fromkeys(word for word, _ in example.gold.pairs))[::2])
seeds = bs.Dictionary([pair for pair in example.gold.pairs if pair[0] in chosen])


def score(method, **options):
    try:
        found = bs.fit(
            example.source, example.target, method, seed, device, seed_dictionary=seeds, **options
        )
    except bs.NotAlignedError as failure:
        found = failure.attempt
    return example.score_of(found)


scores = {method: score(method) for method in seeded}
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
# How many Finnish words does it take to cover as much text as 10,000 English words do?

# %% tags=["solution"]
enough = next(size for size, share in zip(sizes, covered["fi"]) if share >= covered["en"][3])
say(f"Of the sizes in the figure, the first that does is {enough:,}.")
