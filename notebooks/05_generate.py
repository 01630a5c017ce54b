# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Generate: round after round
#
# A better map induces a better dictionary, which fits a better map. How far can that climb, and how
# does it know when to stop?
#
# Learning from one's own answers is called [self-learning](../book/glossary.md#self-learning).
# Generate, in sections 2.4 and 2.5 of the paper, does it with [Correspond](03_correspond.ipynb) and
# [Transform](04_transform.ipynb). It is the last of the four stages.

# %% tags=["parameters"]
data = "bert-en-de"  # a data set's name, or a folder of your own files
seed = 0
device = "auto"
preset = "quick"
align_steps = 0  # 0 leaves it to the preset
rounds = 0  # 0 leaves it to the preset
words = 10000  # most frequent words that may be paired

# %%
import torch

import biospere_lib as bs
from biospere_lib.companion.course.checks import check
from biospere_lib.companion.experiments import Story, load_example
from biospere_lib.companion.figures import (
    Points,
    bars,
    cloud_film,
    describe,
    diagram,
    far_apart,
    library_code,
    panels,
    table,
)
from biospere_lib.companion.recording import begin, record
from biospere_lib.core.draws import Draws
from biospere_lib.core.linalg import principal_axes
from biospere_lib.core.neighbours import match
from biospere_lib.paper.generate import generate, has_fallen

begin("05_generate", globals())

# %%
diagram("Generate")

# %% [markdown]
# ## One round
#
# Chapters 3 and 4 were the first round. A round re-weights the *original* vectors with the current
# dictionary, which gives $X_C$ and $Y_C$. CPD moves each onto the other, which gives $X_T$ and
# $Y_T$. The next dictionary is the mutual neighbours under
#
# $$\begin{aligned}
# \sigma = {} & \operatorname{CSLS}(X_T, Y_C) \\
# & + \operatorname{CSLS}(X_C, Y_T)
# \end{aligned}$$

# %%
library_code(generate, "space = correspond", "before, pairs")

# %% [markdown]
# Only the dictionary passes from round to round, so errors in the maps cannot pile up. The quick
# preset takes one CSLS in the side-by-side space, which is nearly that sum at half the cost. It
# also hands on only the 70% of the pairs that score highest, since a map would learn the doubtful
# ones by heart.
#
# ## When to stop
#
# Each round is scored by the [criterion](../book/glossary.md#criterion) $c$ of chapter 2, the mean
# cosine of a word to its translation. The paper stops when that has fallen twice running, and we
# keep the round in which it was highest:
#
# $$c_t < c_{t-1} < c_{t-2}$$

# %%
library_code(has_fallen)

# %% [markdown]
# That is what the `paper` preset does. But each round has a space of its own, and a noisy
# dictionary leaves few axes with any weight. In few dimensions all cosines are high, so the
# criterion can fall while the translations improve. The quick preset therefore runs a fixed number
# of rounds, and ends with Correspond on the last dictionary.

# %%
example = load_example(data, device)
story = Story(example, seed, preset, align_steps, words)
x, y, stages = example.x, example.y, story.stages


def loop(pairs, limit):
    settings = stages["generate"].model_copy(update={"rounds": limit} if limit else {})
    return generate(x, y, pairs, settings, stages["correspond"], stages["transform"])


climb = loop(story.pairs, rounds)  # from the dictionary that Align's maps induce
results = [bs.evaluate(example.through(one.space), example.gold) for one in climb.history]

# %%
describe(example, story)

# %% tags=["hide-input"]
scores = [result.csls.precision_at_1 for result in results]
panels(
    range(1, len(scores) + 1),
    {
        "Criterion": {"criterion": [one.criterion for one in climb.history]},
        "Pairs right (%)": {
            "pairs handed on": [example.share_right(one.pairs) for one in climb.history]
        },
        "Words right (%)": {"gold words": scores},
    },
    "Round",
)

# %% [markdown] tags=["caption"]
# The loop, round by round. It can see the top panel, and never the other two. Check whether the
# round with the highest criterion is also the one with the best score.

# %% tags=["remove-input"]
whole = story.scores(3) | {"Generate": example.score(climb.result.space)}
record(
    gold=example.gold.name,
    rounds_run=len(scores),
    stopped_by=climb.stopped_by,
    first_round=scores[0],
    last_round=scores[-1],
    precision_before=whole["Before training"],
    precision=whole["Generate"],
)

# %% [markdown]
# Round 1 gets {{first_round}}% right, and round {{rounds_run}} gets {{last_round}}%. The loop was
# stopped by its {{stopped_by}}. The net change can hide traffic in both directions, so here are
# some words whose fate changed, if any did.

# %% tags=["hide-input"]
moves = list(zip(results[0].answers, results[-1].answers))
gained = [
    ("gained", a.word, a.translation, b.translation) for a, b in moves if a.rank > b.rank == 1
]
lost = [("lost", a.word, a.translation, b.translation) for a, b in moves if b.rank > a.rank == 1]
table(["Change", "Word", "Round 1", f"Round {len(results)}"], gained[:6] + lost[:4])

# %% [markdown]
# A "lost" word may now have a synonym, or another form of the same word, which the gold dictionary
# happens to lack.
#
# ## Watch a dictionary grow
#
# To see the loop work harder, we starve it. It gets only the most frequent pairs of Align's
# dictionary, half as many as there are dimensions.

# %%
few = story.pairs[: max(8, x.shape[1] // 2)]
grown = [few] + [one.pairs for one in loop(few, rounds).history]

# %%
record(
    starved_from=len(few), starved_to=len(grown[-1]), starved_right=example.share_right(grown[-1])
)

# %% tags=["hide-input"]
rows = example.familiar(400)[:, 0]
places = x[rows] @ principal_axes(x)[1][:, :2]
named = far_apart(places, among=20)


def by_fate(pairs):
    judged, is_right = example.judged(pairs)
    answers = dict(zip(judged[:, 0].tolist(), zip(example.spelt(judged)[1], is_right.tolist())))
    fates = {True: ([], []), False: ([], []), None: ([], [])}
    for n, row in enumerate(rows.tolist()):
        answer, fate = answers.get(row, ("?", None))
        fates[fate][0].append(n)
        fates[fate][1].append(f"{example.source.words[row]} → {answer}")
    return {
        name: Points(places[own], labels, [at for at, n in enumerate(own) if n in named])
        for name, (own, labels) in zip(("right", "wrong", "not paired"), fates.values())
    }


frames = {
    f"{n}: {len(pairs):,} pairs, {example.share_right(pairs):.0f}% right": by_fate(pairs)
    for n, pairs in enumerate(grown)
}
film = cloud_film(frames, "Round ", "The source's first principal axis", "Its second")
for frame in (film, *film.frames):
    frame.data[2].marker.update(color="#999", symbol="circle-open")
film

# %% [markdown] tags=["caption"]
# Some source words, coloured by what the dictionary says of them in each round. Press Play, and
# watch the empty circles fill as words find partners. A wrong pair is not for ever, since each
# round induces the whole dictionary afresh.

# %% [markdown]
# The starved loop went from {{starved_from}} pairs to {{starved_to}}, of which about
# {{starved_right:.0f}}% are right.

# %% [markdown]
# ## It only amplifies
#
# What if the first dictionary holds no truth at all? We shuffle its targets.

# %%
wrong = story.pairs.clone()
wrong[:, 1] = wrong[Draws(seed, x.device).permutation(len(wrong)), 1]
astray = loop(wrong, 2).history[-1]

# %%
record(
    wrong_pairs=len(astray.pairs),
    wrong_criterion=astray.criterion,
    wrong_precision=example.score(astray.space),
    last_criterion=climb.history[-1].criterion,
)

# %% [markdown]
# The shuffled loop has {{wrong_pairs}} pairs after two rounds, and gets {{wrong_precision}}% of the
# gold words right. Its criterion is {{wrong_criterion:.2f}}, where our real run ends at
# {{last_criterion:.2f}}.

# %% [markdown]
# The loop fits whatever it is given, and always ends with a dictionary and a criterion. Neither
# proves success, and [chapter 10](10_failure.ipynb) builds a test that does better.
#
# ## From chance to the final score

# %% tags=["hide-input"]
bars(whole, {"right": whole.values()}, "Words right (%)")

# %% [markdown] tags=["caption"]
# The paper's whole method, stage by stage, as `biospere align --method biospere` runs it. The last
# bar is the preset's own result, which need not be the last round's. See which stages make the
# leap, and which only polish.

# %% [markdown]
# In our run BioSpere went from {{precision_before}}% to {{precision}}%, with no dictionary and no
# look at any spelling. [The next chapter](06_evaluation.ipynb) asks what such a score means.

# %% [markdown]
# ## What we learned
#
# - Self-learning alternates between inducing a dictionary and fitting a space to it.
# - Only the dictionary is handed on, so each round can undo the mistakes of the last.
# - The criterion is a weak guide between rounds, because each has its own space.
# - The loop amplifies whatever its start contained, which is why Align matters.
#
# ## Exercises
#
# Write each function from its arguments alone. In the notebook, the cell below it checks it at
# once.

# %% [markdown] tags=["exercise"]
# **Exercise 5.1: the criterion.** Find each word's best partner by CSLS with $k = 10$, and average
# the cosines over both directions.


# %% tags=["solution"]
def mean_cosine(x, y):
    """From (n, d) and (m, d) unit rows in one space to one number."""
    cosines = x @ y.T
    r_x, r_y = (
        cosines.topk(10, dim=1).values.mean(dim=1),
        cosines.topk(10, dim=0).values.mean(dim=0),
    )
    scores = 2 * cosines - r_x[:, None] - r_y
    forward = cosines.gather(1, scores.argmax(dim=1, keepdim=True))
    backward = cosines.gather(0, scores.argmax(dim=0, keepdim=True))
    return (forward.mean() + backward.mean()) / 2


# %% [markdown] tags=["solution"]
# CSLS chooses the partners so that a hub cannot flatter the score, and the cosine then measures how
# close they are.

# %% tags=["check"]
check("5.1", mean_cosine)

# %% [markdown] tags=["exercise"]
# **Exercise 5.2: the paper's rule.** Say after which round the loop stops, and which round it
# keeps. Rounds count from 1.


# %% tags=["solution"]
def stop_and_keep(criteria):
    """From a list with the criterion that each round would have to two whole numbers."""
    falls = (
        t
        for t in range(3, len(criteria) + 1)
        if criteria[t - 1] < criteria[t - 2] < criteria[t - 3]
    )
    seen = criteria[: next(falls, len(criteria))]
    return len(seen), 1 + seen.index(max(seen))


# %% [markdown] tags=["solution"]
# One dip is forgiven, but after two the loop never sees a later peak.

# %% tags=["check"]
check("5.2", stop_and_keep)

# %% [markdown] tags=["exercise"]
# **Exercise 5.3: a round of self-learning.** Fit a rotation to the pairs, and induce the next
# dictionary. `match((u, v)).mutual` gives the mutual neighbours of two clouds by CSLS.


# %% tags=["solution"]
def one_round(x, y, pairs):
    """From two clouds of unit rows and a (pairs, 2) tensor of rows to another such tensor."""
    left, _, right = torch.linalg.svd(x[pairs[:, 0]].T @ y[pairs[:, 1]])
    return match((x @ left @ right, y)).mutual


# %% [markdown] tags=["solution"]
# The rotation is fitted to a few words and applied to all, which is how the dictionary can grow.

# %% tags=["check"]
check("5.3", one_round)
