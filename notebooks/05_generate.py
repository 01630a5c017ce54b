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
# A better map induces a better dictionary, which fits a better map. Generate (sections 2.4 and
# 2.5 of the paper) closes that loop over [Correspond](03_correspond.ipynb) and
# [Transform](04_transform.ipynb). How far can it climb, and how does it know when to stop?

# %% tags=["parameters"]
data = "bert-en-de"
seed = 0
device = "auto"
preset = "quick"
align_steps = 0  # 0 leaves it to the preset
rounds = 8
words = 10000  # most frequent words that may be paired

# %%
from itertools import pairwise

from biospere_lib import evaluate
from biospere_lib.companion.experiments import Story, load_example
from biospere_lib.companion.figures import bars, lines, panels, say, table
from biospere_lib.core.draws import Draws
from biospere_lib.paper.correspond import correspond, induce
from biospere_lib.paper.generate import generate, has_fallen
from biospere_lib.paper.transform import TransformSettings, transform

example = load_example(data, device)
x, y, draws = example.x, example.y, Draws(seed, example.x.device)
story = Story(example, seed, preset, align_steps, words)
corresponding, transforming = story.stages["correspond"], story.stages["transform"]

# %% [markdown]
# ## One round
#
# Chapters 3 and 4 made the first round, from the dictionary that Align's maps induce.
# A round re-weights the *original* vectors with the current dictionary, which gives $X_C$ and
# $Y_C$. CPD moves each onto the other, which gives $X_T$ and $Y_T$. The next dictionary is the
# mutual best pairs under
#
# $$\sigma = \operatorname{CSLS}(X_T, Y_C) + \operatorname{CSLS}(X_C, Y_T).$$
#
# The quick preset takes one CSLS in the side-by-side space, which is nearly that sum at half the
# cost. It hands on only the 70% of the pairs that score highest, since a map would learn the
# doubtful ones by heart.


# %%
def one_round(pairs):
    x_c, y_c = correspond(x, y, pairs, corresponding).space(x[:words], y[:words])
    return induce(x_c, y_c, [transform(x_c, y_c, transforming).side_by_side], words)


start = story.pairs
first = one_round(start)

# %% [markdown]
# Only the dictionary passes from round to round, so errors in the maps cannot pile up.
#
# ## The loop
#
# Each round is scored by the criterion $c$ of [chapter 2](02_align.ipynb), the mean cosine of
# each word to its translation. The paper stops when that has fallen twice running:
#
# $$c_t < c_{t-1} < c_{t-2}$$


# %%
def should_stop(c):
    return len(c) > 2 and c[-1] < c[-2] < c[-3]


def loop(pairs, limit=rounds, moving=transforming):
    settings = story.stages["generate"].model_copy(update={"rounds": limit})
    return generate(x, y, pairs, settings, corresponding, moving)


climb = loop(start)
criteria = [one.criterion for one in climb.history]
assert abs(first.criterion - criteria[0]) < 1e-3
assert should_stop(criteria) == has_fallen(criteria, 2)

# %%
answers = [evaluate(example.through(one.space), example.gold) for one in climb.history]
scores = [one.csls.precision_at_1 for one in answers]
panels(
    range(1, len(scores) + 1),
    {
        "Criterion": {"criterion": criteria},
        "Right (%)": {"precision at 1": scores},
        "Pairs": {"induced pairs": [len(one.pairs) for one in climb.history]},
    },
    "Round",
)

# %% tags=["hide-input"]
final, highest = example.score(climb.result.space), criteria.index(max(criteria))
say(
    f"The first dictionary had {len(start):,} pairs, about {example.share_right(start):.0f}% of "
    f"them right. Round 1 translates {scores[0]:.0f}% of “{example.gold.name}” correctly (our "
    f"score). The loop ran {len(scores)} rounds and was stopped by its {climb.stopped_by}. The "
    f"criterion is highest in round {highest + 1}, which gets {scores[highest]:.1f}%. The result "
    f"of the {preset} preset gets {final:.1f}%."
)

# %% [markdown]
# The criterion is a weak guide here, because each round has a space of its own. A noisy dictionary
# leaves few axes with any weight, and in few dimensions all cosines are high. So the criterion can
# fall while the translations improve, or creep upwards for ever. The `paper` preset keeps the
# paper's rule and the round with the best criterion. The quick preset runs a fixed number of
# rounds, unless the dictionary stops changing, and ends with Correspond on the last dictionary.
#
# ## Words gained and lost
#
# The net gain hides traffic in both directions.

# %%
right = [{one.word for one in scored.answers if one.rank == 1} for scored in answers]
changes = {
    "gained": [len(now - before) for before, now in pairwise(right)],
    "lost": [len(before - now) for before, now in pairwise(right)],
}
lines(range(2, len(right) + 1), changes, "Round", "Words")

# %%
moves = list(zip(answers[0].answers, answers[-1].answers))
gained = [
    ("gained", a.word, a.translation, b.translation) for a, b in moves if a.rank > b.rank == 1
]
lost = [("lost", a.word, a.translation, b.translation) for a, b in moves if b.rank > a.rank == 1]
table(["", "Word", "Round 1", f"Round {len(answers)}"], gained[:7] + lost[:5])

# %% [markdown]
# Read the lost words before mourning them: the new answer may be a synonym or another form of the
# same word, which the gold dictionary happens to lack.
#
# ## From chance to the final score
#
# This is the paper's whole method, as `biospere align --method biospere` runs it.

# %%
whole = story.scores(3) | {"Generate": final}
bars(whole, {"right": whole.values()}, "Words translated correctly (%)")

# %% tags=["hide-input"]
say(
    f"BioSpere took {data} from {whole['Before training']:.1f}% to {whole['Generate']:.1f}%, with "
    "no dictionary and no look at any spelling. That is our run, scored by CSLS precision at 1 "
    f"on “{example.gold.name}”."
)

# %% [markdown]
# ## Summary
#
# Self-learning turns a noisy dictionary into a large, good one in a few rounds, without
# gold data. It can only amplify what the start contained, as the
# first exercise shows. [The next chapter](06_evaluation.ipynb) looks harder at the scores that we
# have been quoting.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# Start from pairs that are all wrong. Does the criterion still rise?

# %% tags=["solution"]
wrong = start.clone()
wrong[:, 1] = draws.permutation(min(words, len(y)))[: len(wrong)]
astray = loop(wrong, 3)
table(
    ["Round", "Criterion", "Right (%)"],
    [
        (n, f"{one.criterion:.3f}", example.score(one.space))
        for n, one in enumerate(astray.history, 1)
    ],
)
say("The loop improves its fit to whatever it is given. A rising criterion is no proof of success.")

# %% [markdown] tags=["exercise"]
# How much of the climb is owed to Transform? Run the loop without it.

# %% tags=["solution"]
alone = loop(start, moving=TransformSettings(steps=0))
say(
    f"Correspond alone reaches {example.score(alone.result.space):.1f}%, against "
    f"{final:.1f}% with Transform."
)

# %% [markdown] tags=["exercise"]
# A run's criteria are 0.50, 0.55, 0.54, 0.56, 0.55, 0.53 and 0.60. After which round does the
# paper's rule stop, and which round is kept?

# %% tags=["solution"]
c = [0.50, 0.55, 0.54, 0.56, 0.55, 0.53, 0.60]
stop = next(t for t in range(1, len(c) + 1) if should_stop(c[:t]))
say(
    f"It stops after round {stop} and keeps round {c.index(max(c[:stop])) + 1}. One dip is "
    "forgiven; the later peak is never seen."
)
