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
# The paper's Table 4 adds its stages one at a time, and then spoils the first on purpose. We
# repeat it with several seeds, on a small pair that trains quickly. Then we measure the places
# where the paper [can be read in two ways](../book/unclear.md). This chapter draws on chapters 2
# to 6. The [reproduction report](../book/claims.ipynb) has the same table on harder pairs.

# %% tags=["parameters"]
data = "word2vec-es-en"
seeds = [0, 1, 2]
align_steps = 0  # 0 leaves it to the preset
words = 10000  # most frequent words that may be paired
preset = "quick"
device = "auto"

# %%
from statistics import mean

from biospere_lib.companion.experiments import recorded_or_live
from biospere_lib.companion.experiments.ablation import READINGS, ablation
from biospere_lib.companion.figures import bars, say, say_recorded, strips, table
from biospere_lib.companion.report.intervals import interval_of_mean
from biospere_lib.companion.report.published import PUBLISHED
from biospere_lib.core.statistics import wilson_interval

study = recorded_or_live(
    ablation, device, data=data, seeds=seeds, align_steps=align_steps, words=words, preset=preset
)
rows = study["rows"]
say_recorded(study)

# %% [markdown]
# ## The rows of Table 4
#
# | Row | What runs |
# | --- | --- |
# | MUSE GAN | The same training of one map alone, with no cycle loss |
# | CycleGAN | Align, at the checkpoint that the criterion picks |
# | + Procrustes | Five rounds of induction and rotation. The paper discusses this row but omits it |
# | + Sym-Wh. | Generate with Correspond alone |
# | BioSpere | Generate with Correspond and Transform |
# | Bad-GAN | A poor checkpoint: we take the one whose criterion is halfway from worst to best |
# | with Bad-GAN | All of Generate, from that checkpoint |
#
# Each mark is one seed, which trains a batch of runs to the end and keeps the best by the criterion. It is
# scored by CSLS precision at 1.


# %%
def marks(reading):
    chosen = [row for row in rows if row["reading"] == reading]
    ways = {way: [(row["variant"], row[way]) for row in chosen] for way in ("forward", "backward")}
    return strips(ways, "Words translated correctly (%)")


marks(reading=False)

# %% [markdown]
# We compare two rows seed by seed, and give the mean difference with its 95% interval over the seeds.
# A run that finds nothing counts like any other, so we also say how many converge, to 10% or more.
#
# $$\Delta(a, b) = \operatorname{mean}_s \big(\text{P@1}_{b,s} - \text{P@1}_{a,s}\big)$$


# %%
def scores(variant):
    return [row["forward"] for row in rows if row["variant"] == variant]


def converged(variant):
    return [score for score in scores(variant) if score >= 10]


def gain(a, b):
    return interval_of_mean([after - before for before, after in zip(scores(a), scores(b))])


# The paper's Table 4, English to German with 200,000 fastText words.
paper = {name: row["spacy-en-de"][0] for name, row in PUBLISHED["spacy-table4"].items()}
additions = {
    "the cycle loss": ("MUSE GAN", "CycleGAN"),
    "Correspond": ("CycleGAN", "CycleGAN + Sym-Wh."),
    "Transform": ("CycleGAN + Sym-Wh.", "BioSpere"),
    "refining a Bad-GAN": ("Bad-GAN", "BioSpere with Bad-GAN"),
}
gains = {
    f"ours, {data}": [gain(a, b).centre for a, b in additions.values()],
    "the paper's, en-de": [paper[b] - paper[a] for a, b in additions.values()],
}
bars(additions, gains, "Points gained")

# %%
say(
    f"The CycleGAN converged on {len(converged('CycleGAN'))} of {len(seeds)} seeds and the plain "
    f"GAN on {len(converged('MUSE GAN'))}. "
    f"The data differs, so compare the pattern and not the sizes. In our runs Correspond adds "
    f"{gain(*additions['Correspond'])} points and Transform then changes the score by "
    f"{gain(*additions['Transform'])}. A Bad-GAN that scores {mean(scores('Bad-GAN')):.0f} "
    f"ends at {mean(scores('BioSpere with Bad-GAN')):.1f}, against "
    f"{mean(scores('BioSpere')):.1f} from the good one."
)

# %% [markdown]
# ## Two readings
#
# Each row below is the whole method with one setting changed, and is a `--set` option of
# `biospere align --method biospere`.

# %%
marks(reading=True)

# %%
table(
    ["Reading", "Setting", "Converged", "Change (95% interval)"],
    [
        (
            name,
            " ".join(f"{k}={v}" for k, v in changes.items()),
            f"{len(converged(name))} of {len(seeds)}",
            str(gain("BioSpere", name)),
        )
        for name, changes in READINGS.items()
    ],
)

# %% [markdown]
# A reading that changes the training can decide whether a run converges in the steps that it is
# given. `preset = "paper"` takes MUSE's optimiser, far larger networks and many more steps.
#
# ## Summary
#
# Refinement does the work, and forgives a poor start as long as it holds some truth. That
# suggests a plan: keep the refinement, and [find a cheaper start](08_beyond.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# Which varies more from seed to seed, the CycleGAN or the whole method?

# %% tags=["solution"]
table(
    ["Row", "Lowest", "Highest"],
    [(name, min(scores(name)), max(scores(name))) for name in ("CycleGAN", "BioSpere")],
)

# %% [markdown] tags=["exercise"]
# The paper finds Procrustes and symmetric re-weighting comparable. Do we?

# %% tags=["solution"]
difference = gain("CycleGAN + Procrustes", "CycleGAN + Sym-Wh.")
say(
    f"Re-weighting differs from Procrustes by {difference} points on {data}. Chapter 3 "
    "makes the same comparison on vectors with more dimensions to weigh."
)

# %% [markdown] tags=["exercise"]
# In the paper, Transform takes English to German from 75.5 to 75.7, on 1,500 test words. How many
# words is that, and how does it compare with the interval?

# %% tags=["solution"]
low, high = wilson_interval(round(0.757 * 1500), 1500)
say(
    f"It is {0.002 * 1500:.0f} words, and the interval runs from {low:.1f} to {high:.1f}. The "
    "paper's gains for Finnish and Romanian, of 1.2 to 1.8 points, are better evidence."
)
