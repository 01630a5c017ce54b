# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When it fails
#
# Unsupervised alignment often fails outright: Vulić et al. (2019) saw scores near zero on 87 of
# 210 language pairs. A failed run still ends with a map, a dictionary and a healthy criterion.
# Why does it fail, how can we know without gold data, and what is the cheapest cure? This chapter
# follows [chapter 8](08_beyond.ipynb), and is all our own work.

# %% tags=["parameters"]
data = "bert-en-de"
seed = 0
device = "auto"
seed_pairs = 25

# %%
from statistics import mean

import torch

import biospere_lib as bs
from biospere_lib.companion.experiments import load_example, recorded
from biospere_lib.companion.figures import (
    Points,
    bars,
    lines,
    say,
    say_recorded,
    scatter,
    strips,
    table,
)
from biospere_lib.core.draws import Draws
from biospere_lib.core.maps import normalise
from biospere_lib.core.neighbours import top_k
from biospere_lib.methods.fast.search import SearchSettings, lead, search
from biospere_lib.methods.soft_matching import soft_match
from biospere_lib.methods.verdict import REGROWTH, Validator, regrowth, scrambled
from biospere_lib.paper.correspond import induce

example = load_example(data, device)
x, y, draws = example.x, example.y, Draws(seed, example.x.device)

# %% [markdown]
# ## Why
#
# The method assumes that the two clouds have the same shape. Different corpora, different
# training methods and small vocabularies all wear that likeness away. We can imitate them with
# noise, and give the search two starts at each level.


# %%
def shaken(vectors, length):
    return normalise(vectors + length * draws.normal(*vectors.shape) / vectors.shape[1] ** 0.5)


lengths = [0, 0.5, 0.75, 1, 1.5]
clouds = {length: (shaken(x, length), shaken(y, length)) for length in lengths}
starts = {n: search(*pair, SearchSettings(starts=2), seed=seed).space for n, pair in clouds.items()}
known = example.gold.rows(example.source, example.target)
few = known[draws.permutation(len(known))[:seed_pairs]]
helped = {
    n: soft_match(*pair, seed=seed, pairs=few, anchored=True).space for n, pair in clouds.items()
}


def unseen_right(n, space):
    pairs = induce(*clouds[n], [space], 5000).one_way
    return example.share_right(pairs[~torch.isin(pairs[:, 0], few[:, 0])])


curves = {
    "no dictionary": [unseen_right(n, starts[n]) for n in lengths],
    f"{seed_pairs} known pairs": [unseen_right(n, helped[n]) for n in lengths],
}
lines(lengths, curves, "Length of the noise added to each vector", "Right before refinement (%)")

# %% [markdown]
# The blue line falls away until the search no longer finds the answer. Wherever the orange line is
# above it, the answer is still there to be found, and a few known pairs point the way.
#
# ## Signs that mislead
#
# Compare the real pair with a hopeless one, in which each principal component of the target is
# shuffled on its own. That keeps the cloud's outline and destroys its words.

# %%
nonsense = scrambled(y, seed)
cases = {
    "real": (x, y, starts[0]),
    "hopeless": (x, nonsense, search(x, nonsense, SearchSettings(starts=1), seed=seed).space),
}
signs = {}
for name, (u, v, space) in cases.items():
    found = induce(u, v, [space], 5000)
    signs[name] = [len(found.mutual) / len(found.forward), found.criterion, regrowth(u, v, space)]
bars(["share of mutual pairs", "criterion", "regrowth"], signs, "Value")

# %% [markdown]
# The first two signs are high for nonsense too, and their levels depend on the data. The third is
# our verdict.
#
# ## How we know
#
# A true alignment is a stable optimum: a few of its pairs lead back to all the others. A false one is
# one of countless local optima, and a search from a few of its pairs ends in another. So we
# take the more confident half of the pairs, give 50 of them to a fresh, short search, and count how many
# of the *others* it finds again:
#
# $$\text{regrowth} = \frac{\lvert \{ (i, j) \in \text{others} : \text{the fresh search sends } i \text{ to } j \} \rvert}{\lvert \text{others} \rvert}$$


# %%
def regrow(u, v, space, hints=50):
    pairs = induce(u, v, [space], REGROWTH.words).most_confident(0.5)
    given, others = pairs[draws.permutation(len(pairs))].tensor_split([hints])
    fresh = soft_match(u, v, REGROWTH, seed, pairs=given).space
    best = top_k(*fresh(u[others[:, 0]], v[: REGROWTH.words]), 1).rows[:, 0]
    return float((best == others[:, 1]).float().mean())


assert abs(regrow(*cases["real"]) - signs["real"][2]) < 0.2  # they draw different hints

# %%
say(
    "With few dimensions or few words, the outline of the clouds alone can lead every search to "
    "the same wrong answer. So the bar is not fixed. It is 0.25 plus twice the regrowth against "
    f"a scrambled target, which here makes {Validator(x, y, seed).required:.2f}. In very few "
    "dimensions that bar is out of reach, and most words must instead lie nearer to the other "
    "language than to their own. A run with seed pairs holds back a fifth of them, and passes if "
    "it ranks their translations better than shuffled ones, or by regrowth if they are too few "
    "to tell."
)

# %% [markdown]
# Does the verdict tell the truth? Each mark is a whole run, scored afterwards on MUSE's test
# words. Each had three starts.

# %% tags=["hide-input"]
trial = recorded("verdict")
runs = trial["rows"]
groups = {
    name: Points(
        [
            (run["agreement"] - run["required"], run["forward"])
            for run in runs
            if run["aligned"] == said
        ],
        [f"{run['data']}, {run['kind']}" for run in runs if run["aligned"] == said],
    )
    for name, said in (("called aligned", True), ("called failed", False))
}
say_recorded(trial)
scatter(groups, "Regrowth above the bar", "Right (%)")

# %% tags=["hide-input"]
trusted = sum(run["aligned"] and run["forward"] < 5 for run in runs)
doubted = sum(not run["aligned"] and run["forward"] > 40 for run in runs)
say(
    f"Of {len(runs)} runs, {sum(run['hopeless'] for run in runs)} were hopeless by construction: "
    "noise, shuffled dimensions, disjoint topics, or generated languages with no concept in common. "
    f"{sum(run['hopeless'] and run['aligned'] for run in runs)} of those were called aligned. In "
    f"all, {trusted} runs under 5% were called aligned, and {doubted} over 40% were called failed. “Aligned” means that "
    "the map is real, and not that it is accurate; between those marks the verdict may go "
    "either way."
)

# %% [markdown]
# ## When to give up
#
# A hard pair may converge at the twentieth start, so a few failures prove little. But words come
# in clusters, and even a wrong matching of clusters is stronger than any matching of scrambled
# vectors. After three failed starts the search measures that *lead*. If it is under 1.04, there
# is nothing to find, and the search stops.

# %%
table(["Pair", "Lead"], [(name, f"{lead(u, v, seed):.2f}") for name, (u, v, _) in cases.items()])

# %% [markdown]
# ## How often
#
# Here is `fast` on ten pairs. No setting was chosen by looking at the three that are
# starred.

# %% tags=["hide-input"]
benchmark = recorded("robustness")
marks = {
    name: [
        (run["pair"] + "*" * run["held_out"], run["forward"])
        for run in benchmark["rows"]
        if run["aligned"] == said
    ]
    for name, said in (("called aligned", True), ("called failed", False))
}
say_recorded(benchmark)
strips(marks, "Right (%), MUSE's test words")

# %% tags=["hide-input"]
failed = sorted({run["pair"] for run in benchmark["rows"] if not run["aligned"]})
tuned, unseen = (
    [run["aligned"] for run in benchmark["rows"] if run["held_out"] == star] for star in (0, 1)
)
say(
    f"On the starred pairs, {sum(unseen)} of {len(unseen)} runs aligned. On the others, which had a "
    f"part in choosing the settings, {sum(tuned)} of {len(tuned)} did. The failures are on: "
    f"{'; '.join(failed) or 'no pair'}."
)

# %% [markdown]
# ## What 25 pairs buy
#
# Anyone can look up 25 words. They are far too few to fit a rotation, but they pull on every step
# of soft matching, and so choose the optimum.

# %% tags=["hide-input"]
seeded = recorded("help")
real = list(dict.fromkeys(run["pair"] for run in seeded["rows"]))
series = {"none": [mean(r["forward"] for r in benchmark["rows"] if r["pair"] == p) for p in real]}
for kind in ("25 pairs", "identical", "training split"):
    series[kind] = [
        mean(r["forward"] for r in seeded["rows"] if (r["pair"], r["help"]) == (p, kind))
        for p in real
    ]
say_recorded(seeded)
bars(real, series, "Right (%), MUSE's test words")

# %% [markdown]
# Where the unsupervised run works, 25 pairs add little: they buy certainty, not accuracy. Every bar
# of a pair is scored on the same words. For `identical`, those include the words spelt alike that
# it started from.
#
# ## Summary
#
# Failure is mostly total, and the usual signs miss it. Regrowth does not. When `biospere align`
# exits with 3:
#
# 1. Check that both files list their most frequent words first, or name their languages.
# 2. Try `--spelling`, which starts from words that look alike, even across scripts. That is how
#    [Finnish is aligned](../book/figures.ipynb).
# 3. Give it known pairs with `--seed-dictionary`.
# 4. Let it search longer with `--set search.starts=300`, or give `align-many` a third language
#    that is close to both.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# Call `fit` on the hopeless pair. What do you get back?

# %% tags=["solution"]
try:
    hopeless = bs.Embeddings(example.target.words, nonsense)
    bs.fit(example.source, hopeless, device=device, settings={"search.starts": 1})
except bs.NotAlignedError as failure:
    say(str(failure))
    say(
        "The attempt is in the error, for study. It scores "
        f"{example.score_of(failure.attempt):.1f}%."
    )

# %% [markdown] tags=["exercise"]
# Why only 50 hints? Try 10 and 400 on both cases.

# %% tags=["solution"]
table(
    ["Hints", *cases],
    [(n, *(f"{regrow(*case, n):.2f}" for case in cases.values())) for n in (10, 50, 400)],
)
say("Too few may not lead back to a true answer. Many would hand back part of a false one.")

# %% [markdown] tags=["exercise"]
# Shuffle the order of the target's rows, and leave its vectors alone. Does a start still
# converge?

# %% tags=["solution"]
order = draws.permutation(len(y))
attempts = search(x, y[order], SearchSettings(starts=2), seed=seed).history
say(
    f"The last start was called {'aligned' if attempts[-1].verdict.aligned else 'failed'}: "
    f"{attempts[-1].verdict.reason}. Row order decides which words are sampled and which may "
    "match, so a sorted or shuffled file is a common cause of failure."
)
