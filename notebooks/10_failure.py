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
# A failed run still ends with a map and a dictionary. Why does it fail, how can we know without
# gold, and what is the cheapest cure?
#
# Failure is common: Vulić et al. (2019) saw scores near zero on 87 of 210 pairs of languages. This
# chapter follows [chapter 8](08_beyond.ipynb), and is all our own work.

# %% tags=["parameters"]
data = "bert-en-de"  # a data set's name, or a folder of your own files
seed = 0
device = "auto"
preset = "quick"
seed_pairs = 25

# %%
from statistics import mean

import torch

from biospere_lib.companion.course.checks import check
from biospere_lib.companion.experiments import load_example, recorded
from biospere_lib.companion.figures import (
    Points,
    bars,
    describe,
    diagram,
    library_code,
    lines,
    say_recorded,
    scatter,
    strips,
)
from biospere_lib.companion.recording import begin, record
from biospere_lib.core.draws import Draws
from biospere_lib.core.maps import normalise
from biospere_lib.core.neighbours import top_k
from biospere_lib.methods import find_method
from biospere_lib.methods.fast.search import lead, search
from biospere_lib.methods.soft_matching import soft_match
from biospere_lib.methods.verdict import Validator, regrowth, scrambled
from biospere_lib.paper.correspond import induce

begin("10_failure", globals())

# %%
diagram("Align", "Translations")

# %%
example = load_example(data, device)
x, y, draws = example.x, example.y, Draws(seed, example.x.device)
stages = find_method("fast").configure(preset, {"search.starts": 2})

# %%
describe(example)

# %% [markdown]
# ## Why, and a cure
#
# Every method here assumes that the two clouds have the same shape. Different texts, different ways
# of training and small vocabularies all wear that likeness away. We can imitate them by adding
# noise, and give the search two starts at each level.
#
# Beside it we try a cure. A few known pairs are called a
# [seed dictionary](../book/glossary.md#seed-dictionary). They may be far too few to fit a rotation,
# but they pull on every step of soft matching. Both are scored on the gold words that are not
# seeds.


# %%
def shaken(vectors, length):
    return normalise(vectors + length * draws.normal(*vectors.shape) / vectors.shape[1] ** 0.5)


def unaided(u, v):
    return search(u, v, stages["search"], stages["match"], seed).space


few = example.known[draws.permutation(len(example.known))[:seed_pairs]]
others = example.known[~torch.isin(example.known[:, 0], few[:, 0]), 0].unique()
lengths, alone, helped = [0, 0.5, 0.75, 1, 1.5], [], []
for length in lengths:
    u, v = shaken(x, length), shaken(y, length)
    seeded = soft_match(u, v, stages["match"], seed, pairs=few, anchored=True).space
    for curve, space in ((alone, unaided(u, v)), (helped, seeded)):
        best = top_k(*space(u[others], v), 1).rows[:, 0]
        curve.append(example.share_right(torch.stack([others, best], 1)))

# %% tags=["hide-input"]
curves = {"no dictionary": alone, f"{seed_pairs} known pairs": helped}
lines(lengths, curves, "Length of the noise on each unit vector", "Right before refinement (%)")

# %% [markdown] tags=["caption"]
# Starts on noisier and noisier vectors, scored by cosine. Where the orange line stands well above
# the blue, the answer is still there, but the search cannot find it unaided. Where both are on the
# floor, too little of the shape is left.

# %% tags=["remove-input"]
widest = max(range(len(lengths)), key=lambda n: (helped[n] + 1) / (alone[n] + 1))
record(
    gold=example.gold.name,
    noise=float(lengths[widest]),
    unaided=alone[widest],
    with_seeds=helped[widest],
)

# %% [markdown]
# The seeds compare best at a noise of {{noise:g}}. There the start gets {{unaided}}% right without
# them, and {{with_seeds}}% with them.

# %% [markdown]
# ## Signs that mislead
#
# To test a sign of success, we need a pair that cannot be aligned. We *scramble* the target, by
# shuffling each of its principal components on its own. That keeps the cloud's outline and destroys
# its words.

# %%
signs = {}
for name, v in {"as it is": y, "scrambled": (nonsense := scrambled(y, seed))}.items():
    space = unaided(x, v)
    found = induce(x, v, [space], 5000)
    signs[name] = [
        len(found.mutual) / len(found.forward),
        found.criterion,
        regrowth(x, v, space, seed),
    ]

# %% tags=["hide-input"]
bars(["share of mutual pairs", "criterion", "regrowth"], signs, "Value")

# %% [markdown] tags=["caption"]
# Three signs of success, on our pair and on nonsense. A useful sign has an orange bar near zero.
# The first two stay well above it, at heights that depend on the data. The third is the subject of
# the next section.

# %% [markdown]
# ## How we know
#
# A true alignment is stable: a few of its pairs lead back to all the others. A false one is one of
# countless local optima, and a search from a few of its pairs ends in another. So we take the more
# confident half of the pairs, and give 50 of them to a fresh, short search as hints.
# [Regrowth](../book/glossary.md#regrowth) is the share of the *others* that it finds again:
#
# $$\text{regrowth} = \frac{\text{other pairs found again}}{\text{other pairs}}$$

# %%
library_code(regrowth, "pairs = pairs[", "return float")

# %% [markdown]
# With few dimensions or few words, the outline of the clouds alone can lead every search to the
# same wrong answer. So the bar is not fixed: it is 0.25 plus twice the regrowth against a scrambled
# target. A run that clears it gets the [verdict](../book/glossary.md#verdict) "aligned".
#
# A hard pair may converge at the twentieth start, so when should the search give up? Words come in
# clusters, and even a wrong matching of clusters is stronger than any matching of scrambled
# vectors. After three failed starts the search measures that ratio, which we call the *lead*. If it
# is under 1.04, there is nothing to find.

# %%
record(
    regrowth=signs["as it is"][2],
    scrambled_regrowth=signs["scrambled"][2],
    bar=Validator(x, y, seed).required,
    lead=lead(x, y, seed),
    scrambled_lead=lead(x, nonsense, seed),
)

# %% [markdown]
# Here the bar is {{bar:.2f}}. Our pair has a regrowth of {{regrowth:.2f}} and a lead of
# {{lead:.2f}}, and the scrambled one has {{scrambled_regrowth:.2f}} and {{scrambled_lead:.2f}}.

# %% [markdown]
# Two cases are judged in other ways. In very few dimensions the bar is out of reach, and most words
# must instead lie nearer to the other language than to their own. And a run with a seed dictionary
# holds back a fifth of it, and passes if it ranks those translations better than shuffled ones. If
# they are too few to tell, regrowth decides.
#
# ## Does the verdict tell the truth?
#
# The rest of this chapter reads recorded runs on other data, which gold scored afterwards. Some
# pairs were hopeless by construction: noise, shuffled dimensions, texts on different topics, or
# generated languages with no concept in common.

# %% tags=["hide-input"]
trial = recorded("verdict")
runs = trial["rows"]


def marks(verdict):
    own = [run for run in runs if run["aligned"] == verdict]
    places = [(run["agreement"] - run["required"], run["forward"]) for run in own]
    return Points(places, [f"{run['data']}, {run['kind']}" for run in own])


say_recorded(trial)
scatter(
    {"called aligned": marks(True), "called failed": marks(False)},
    "Regrowth above the bar",
    "Right (%)",
)

# %% [markdown] tags=["caption"]
# Each mark is a whole run with three starts. A false alarm would be an orange mark high up, and a
# false promise a blue mark on the floor.

# %% tags=["remove-input"]
benchmark = recorded("robustness")
tuned, unseen = (
    [run["aligned"] for run in benchmark["rows"] if run["held_out"] == star] for star in (0, 1)
)
record(
    recorded_runs=len(runs),
    recorded_hopeless=sum(run["hopeless"] for run in runs),
    recorded_fooled=sum(run["hopeless"] and run["aligned"] for run in runs),
    recorded_trusted=sum(run["aligned"] and run["forward"] < 5 for run in runs),
    recorded_doubted=sum(not run["aligned"] and run["forward"] > 40 for run in runs),
    recorded_unseen=f"{sum(unseen)} of {len(unseen)}",
    recorded_tuned=f"{sum(tuned)} of {len(tuned)}",
)

# %% [markdown]
# Of {{recorded_runs}} runs, {{recorded_hopeless}} were hopeless, and {{recorded_fooled}} of those
# were called aligned. In all, {{recorded_trusted}} runs that scored under 5 were called aligned,
# and {{recorded_doubted}} that scored over 40 were called failed. Between those scores the verdict
# may go either way: "aligned" means that the map is real, and not that it is accurate.

# %% [markdown]
# ## How often does `fast` fail?

# %% tags=["hide-input"]
say_recorded(benchmark)
strips(
    {
        name: [
            (r["pair"] + "*" * r["held_out"], r["forward"])
            for r in benchmark["rows"]
            if r["aligned"] == said
        ]
        for name, said in (("called aligned", True), ("called failed", False))
    },
    "Words right (%)",
)

# %% [markdown] tags=["caption"]
# `fast` on ten pairs, with a mark for each seed, scored on MUSE's dictionaries. No setting was
# chosen by looking at the starred pairs, so those are the fair test. The blue marks of a pair lie
# close together: the seed decides whether a run aligns, and hardly where it ends.

# %% [markdown]
# On the starred pairs, {{recorded_unseen}} runs aligned. On the others, {{recorded_tuned}} did.

# %% [markdown]
# ## What seeds buy
#
# Some real languages do defeat `fast`. One is Finnish against English, in the vectors that come
# with the spaCy library.

# %% tags=["hide-input"]
cure = recorded("cure")
say_recorded(cure)
labels = ["no seeds", *(f"25 pairs, draw {n}" for n in range(1, len(cure["rows"])))]
bars(labels, {"right": [run["forward"] for run in cure["rows"]]}, "Words right (%)")

# %% [markdown] tags=["caption"]
# English into Finnish, scored on MUSE's test words. Alone, the search uses up all its starts and
# says that it failed. With each of three random draws of 25 known pairs, the first start aligns.

# %% [markdown]
# And where the search succeeds alone?

# %% tags=["hide-input"]
seeded_runs = recorded("help")
real = list(dict.fromkeys(run["pair"] for run in seeded_runs["rows"]))
everything = [run | {"help": "none"} for run in benchmark["rows"]] + seeded_runs["rows"]
series = {
    kind: [
        mean(r["forward"] for r in everything if (r["pair"], r["help"]) == (pair, kind))
        for pair in real
    ]
    for kind in ("none", "25 pairs", "identical", "training split")
}
say_recorded(seeded_runs)
bars(real, series, "Words right (%)")

# %% [markdown] tags=["caption"]
# Whole runs with no seeds, with 25 pairs, with the words that are spelt alike in both languages,
# and with MUSE's thousands of training pairs. All are scored on the same words, which for
# "identical" include some of its seeds. Where the unaided run works, 25 pairs add little: they buy
# certainty, and not accuracy.

# %% [markdown]
# ## What to try
#
# When `biospere align` says that it failed, try these in order.
#
# 1. Check that both files list their most frequent words first, or name their languages. The order
#    of the rows decides which words are sampled, and which may match.
# 2. Add `--spelling`, which starts from words that look alike, even across scripts.
# 3. Give it known pairs with `--seed-dictionary`.
# 4. Let it search longer with `--set search.starts=300`, or give `align-many` a third language that
#    is close to both.
#
# ## What we learned
#
# - Alignment fails when the two shapes differ too much, and then it mostly fails completely.
# - Mutual pairs and the criterion are no proof, since nonsense has them too.
# - A true alignment grows back from a few of its own pairs, and that is our verdict.
# - A few known pairs can point a search to an answer that it would miss alone.
#
# ## Exercises
#
# Write each function from its arguments alone. In the notebook, the cell below it checks it at
# once.

# %% [markdown] tags=["exercise"]
# **Exercise 10.1: regrowth.** The first `hints` of the pairs were given to a fresh search. Find the
# share of the others that it found again.


# %% tags=["solution"]
def share_regrown(pairs, hints, found):
    """`pairs` is (n, 2), and `found[i]` is the target row that the search gives source row i."""
    asked, wanted = pairs[hints:].T
    return (found[asked] == wanted).float().mean()


# %% [markdown] tags=["solution"]
# A search can learn its hints by heart even on nonsense, so only the other pairs are evidence.

# %% tags=["check"]
check("10.1", share_regrown)

# %% [markdown] tags=["exercise"]
# **Exercise 10.2: closeness.** Put both languages in one cloud, and find the share of all words
# whose nearest other word is in the other language.


# %% tags=["solution"]
def closeness(x, y):
    """From two (n, d) tensors of unit rows in one space to one number."""
    together = torch.cat([x, y])
    closest = (together @ together.T).fill_diagonal_(-2).argmax(dim=1)
    is_source = torch.arange(len(together)) < len(x)
    return (is_source[closest] != is_source).float().mean()


# %% [markdown] tags=["solution"]
# Unrelated clouds of one shape give about a half, so only a share well above that shows words lying
# beside their translations.

# %% tags=["check"]
check("10.2", closeness)
