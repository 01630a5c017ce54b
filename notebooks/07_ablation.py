# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Ablation: which parts matter?
#
# BioSpere has four stages and several tricks. Which of them earn their place?
#
# An [ablation](../book/glossary.md#ablation) finds out by running a method with some parts taken
# away. The paper's is its Table 4. We repeat it with several [seeds](../book/glossary.md#seed), and
# then measure the places where the paper [can be read in two ways](../book/unclear.md). You need
# chapters 2 to 6.

# %% tags=["parameters"]
data = "word2vec-es-en"  # a small pair that trains quickly, or a folder of your own files
seed = 0  # added to each of the seeds below
seeds = [0, 1, 2]
device = "auto"
preset = "quick"
align_steps = 0  # 0 leaves it to the preset
words = 10000  # most frequent words that may be paired
live = False  # train even if the book has a record of this very study

# %%
from statistics import mean

from biospere_lib.companion.course.checks import check
from biospere_lib.companion.experiments import load_example, recorded_or_live
from biospere_lib.companion.experiments.ablation import READINGS, ablation
from biospere_lib.companion.figures import (
    bars,
    describe,
    diagram,
    library_code,
    say_recorded,
    strips,
    table,
)
from biospere_lib.companion.recording import begin, record
from biospere_lib.companion.report.intervals import interval_of_mean
from biospere_lib.companion.report.published import PUBLISHED

begin("07_ablation", globals())

# %%
diagram("Align", "Correspond", "Transform", "Generate")

# %% [markdown]
# ## The rows of Table 4
#
# | Row | What runs |
# | --- | --- |
# | MUSE GAN | Adversarial training of one map alone, with no cycle loss, as in MUSE |
# | CycleGAN | Align, at the checkpoint that the criterion picks |
# | CycleGAN + Procrustes | Then five rounds of induction and rotation. The paper discusses this row but omits it |
# | CycleGAN + Sym-Wh. | Then Generate with symmetric re-weighting alone, and no CPD |
# | BioSpere | The whole method |
# | Bad-GAN | A poor checkpoint, on purpose. We take the one whose criterion is halfway from worst to best |
# | BioSpere with Bad-GAN | All of Generate, from that checkpoint |
#
# Each seed trains one batch of runs to the end, and keeps the best by the criterion. That takes
# long, so with the default parameters the book reads a recorded study. It is on `word2vec-es-en`,
# which has a few thousand Spanish and English nouns in 50 dimensions.

# %%
options = {"data": data, "align_steps": align_steps, "words": words, "preset": preset}
study = recorded_or_live(ablation, device, live, seeds=[seed + n for n in seeds], **options)


def scores(variant):
    return [row["forward"] for row in study["rows"] if row["variant"] == variant]


# %% tags=["remove-input"]
if "command" in study:
    say_recorded(study)
else:
    describe(load_example(data, device))

# %% tags=["hide-input"]
rows = [row for row in study["rows"] if not row["reading"]]
ways = {way: [(row["variant"], row[way]) for row in rows] for way in ("forward", "backward")}
strips(ways, "Words right (%)")

# %% [markdown] tags=["caption"]
# Our scores, with a mark for each seed and each direction of translation. Compare the gaps between
# rows with the spread inside a row.

# %% [markdown]
# ## Differences, seed by seed
#
# A lucky seed lifts every row that builds on it. So we subtract two rows $a$ and $b$ seed by seed,
# which cancels the luck that they share. Over $n$ seeds, these differences $\Delta$ have a
# [95% interval](../book/glossary.md#interval) of
#
# $$\operatorname{mean}(\Delta) \pm t \cdot \frac{\operatorname{sd}(\Delta)}{\sqrt n}$$

# %%
library_code(interval_of_mean)

# %% [markdown]
# Student's factor $t$ is about 2 for many seeds, and over 4 for three. A run that finds nothing
# counts like any other. We say that a run *converged* if it got to 10% or more.


# %%
def gain(a, b):
    return interval_of_mean([after - before for before, after in zip(scores(a), scores(b))])


def converged(variant):
    return sum(score >= 10 for score in scores(variant))


additions = {
    "the cycle loss": ("MUSE GAN", "CycleGAN"),
    "Correspond": ("CycleGAN", "CycleGAN + Sym-Wh."),
    "Transform": ("CycleGAN + Sym-Wh.", "BioSpere"),
    "refining a Bad-GAN": ("Bad-GAN", "BioSpere with Bad-GAN"),
}

# %% tags=["hide-input"]
paper = {name: row["spacy-en-de"][0] for name, row in PUBLISHED["spacy-table4"].items()}
gains = {
    "ours": [gain(a, b).centre for a, b in additions.values()],
    "the paper's": [paper[b] - paper[a] for a, b in additions.values()],
}
bars(additions, gains, "Points gained")

# %% [markdown] tags=["caption"]
# What each part adds, in the forward direction. The paper's figures are for English into German, on
# 200,000 other vectors. So compare the order of the bars, and not their sizes.

# %%
record(
    gold=study.get("gold", "MUSE's full dictionary"),
    seed_count=len(seeds),
    cycle_converged=converged("CycleGAN"),
    one_way_converged=converged("MUSE GAN"),
    cycle_gain=str(gain(*additions["the cycle loss"])),
    correspond_gain=str(gain(*additions["Correspond"])),
    transform_gain=str(gain(*additions["Transform"])),
    bad_start=mean(scores("Bad-GAN")),
    bad_refined=mean(scores("BioSpere with Bad-GAN")),
    precision=mean(scores("BioSpere")),
)

# %% [markdown]
# The CycleGAN converged on {{cycle_converged}} of {{seed_count}} seeds, and the one-way GAN on
# {{one_way_converged}}. In points, the cycle loss changes the score by {{cycle_gain}}, Correspond
# by {{correspond_gain}}, and Transform by {{transform_gain}}. A Bad-GAN that scores {{bad_start}}
# ends at {{bad_refined}}, against {{precision}} from the good checkpoint.

# %% [markdown]
# Where an interval includes zero, these runs cannot tell whether the part helps. The
# [reproduction report](../book/claims.ipynb) repeats this table on harder pairs, with five seeds.
#
# ## Where the paper can be read in two ways
#
# Each row below is the whole method with one setting changed. A row with no change at all is the
# preset's own choice. To try one on your vectors, add the setting to
# `biospere align --method biospere --set`.

# %% tags=["hide-input"]
table(
    ["Reading", "Setting", "Converged", "Change (95% interval)"],
    [
        (
            name,
            " --set ".join(f"{key}={value}" for key, value in changes.items()),
            f"{converged(name)} of {len(seeds)}",
            str(gain("BioSpere", name)),
        )
        for name, changes in READINGS.items()
    ],
)

# %% [markdown]
# ## What we learned
#
# - An ablation measures a part by taking it away.
# - Rows are compared seed by seed, and failed runs are counted.
# - A difference means little until it is larger than its interval.
# - In our recorded study, refinement polishes a good start and forgives a poor start. That suggests
#   a plan: keep the refinement, and [find a cheaper start](08_beyond.ipynb).
#
# ## Exercises
#
# Write each function from its arguments alone. In the notebook, the cell below it checks it at
# once.

# %% [markdown] tags=["exercise"]
# **Exercise 7.1: a paired difference.** Return the mean gain, and its standard error
# $\operatorname{sd}(\Delta) / \sqrt n$.


# %% tags=["solution"]
def paired_gain(before, after):
    """From two tensors with a score for each seed to two numbers."""
    gains = after - before
    return gains.mean(), gains.std() / len(gains) ** 0.5


# %% [markdown] tags=["solution"]
# Seeds may differ far more than the two rows do, and subtracting first removes what the rows share.

# %% tags=["check"]
check("7.1", paired_gain)

# %% [markdown] tags=["exercise"]
# **Exercise 7.2: a Bad-GAN.** Choose the checkpoint whose criterion is nearest to halfway between
# the worst and the best.


# %% tags=["solution"]
def bad_checkpoint(criteria):
    """From a list with each checkpoint's criterion to an index, which counts from 0."""
    goal = (min(criteria) + max(criteria)) / 2
    return min(range(len(criteria)), key=lambda n: abs(criteria[n] - goal))


# %% [markdown] tags=["solution"]
# Choosing by the criterion spoils the start without a look at gold, so the row stays unsupervised.

# %% tags=["check"]
check("7.2", bad_checkpoint)
