# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Align: adversarial training in place of a dictionary
#
# With no known pairs, how can we tell a good rotation from a bad one? The paper's answer (section
# 2.1) is that after a good rotation nobody can tell the two clouds apart. So it trains a network
# to try, and turns the clouds until the network fails.
#
# This chapter builds on [the first](01_shape.ipynb) and assumes that you have seen gradient
# descent. It uses a small Spanish and English pair on which training converges, and then a pair on
# which it does not.

# %% tags=["parameters"]
data = "word2vec-es-en"
hard_data = "bert-en-de"
seeds = [0, 1, 2]
steps = 0  # 0 leaves it to the preset
hard_steps = 1000
cycle_weight = 5.0
preset = "quick"
device = "auto"

# %%
import torch

from biospere_lib.companion.experiments import cyclegan, recorded_or_live
from biospere_lib.companion.figures import (
    Points,
    lines,
    movie,
    panels,
    say,
    say_recorded,
    scatter,
    table,
)
from biospere_lib.core.draws import Draws
from biospere_lib.core.linalg import polar
from biospere_lib.paper import align

draws = Draws(0, torch.device("cpu"))

# %% [markdown]
# ## Generators and discriminators
#
# Two matrices are the *generators*: $F$ maps source vectors into the target's space, and $G$ maps
# back. Two small networks are the *discriminators*. $D_Y$ sees a vector and says how likely it is
# to be a real target word, and $D_X$ does the same for the source. $D_Y$ tries to raise this
# quantity, and $F$ to lower it (the paper's equation 1):
#
# $$L_\text{adv}(F, D_Y) = \mathbb{E}_y \log D_Y(y) + \mathbb{E}_x \log\big(1 - D_Y(xF)\big)$$


# %%
def adversarial(discriminator, real, mapped):
    return discriminator(real).log().mean() + (1 - discriminator(mapped)).log().mean()


def guessing(vectors):
    return torch.full([len(vectors)], 0.5)


x, y = draws.normal(2, 500, 8)
chance = -float(adversarial(guessing, y, x))

# %%
say(
    f"A discriminator that can only guess has a loss of {chance:.2f}, which is 2 log 2. That is "
    "where the generators want to hold it."
)

# %% [markdown]
# Matching the clouds is not enough: $F$ could send *dog* to *Katze* while $G$ sends *Katze* to
# *horse*. The *cycle loss* asks that a round trip end where it began (equation 2):
#
# $$L_\text{cyc}(F, G) = \mathbb{E}_x \lVert xFG - x \rVert + \mathbb{E}_y \lVert yGF - y \rVert$$


# %%
def cycle(f, g):
    return (x @ f @ g - x).norm(dim=1).mean() + (y @ g @ f - y).norm(dim=1).mean()


f, g = polar(draws.normal(8, 8)), polar(draws.normal(8, 8))
cycled = torch.stack([x @ f @ g, y @ g @ f])
assert torch.isclose(cycle(f, g), align.cycle_loss(torch.stack([x, y]), cycled, "norm"))

# %% [markdown]
# Our quick preset squares these norms; [the ablation](07_ablation.ipynb) measures both. Finally,
# after each step the maps are nudged back towards rotations, so that they cannot win by crushing
# the cloud:
#
# $$F \leftarrow (1 + \beta) F - \beta F F^\top F$$


# %%
def orthogonalise(matrix, beta=0.5):
    return (1 + beta) * matrix - beta * matrix @ matrix.T @ matrix


bent = f + 0.1 * draws.normal(8, 8)
assert torch.allclose(orthogonalise(bent), align.orthogonalise(bent[None], 0.5)[0], atol=1e-6)

# %% [markdown]
# ## A run that converges
#
# `align.train` alternates these steps. We train it with several seeds, and at 20 checkpoints note
# where some words are and how many translate correctly. The training never sees that score.

# %%
study = recorded_or_live(
    cyclegan.training,
    device,
    data=data,
    seeds=seeds,
    steps=steps,
    cycle_weight=cycle_weight,
    preset=preset,
)
runs = study["rows"]
best = max(runs, key=lambda run: max(run["criterion"]))
say_recorded(study)


# %%
def clouds(run):
    targets = Points(run["targets"], run["translations"])
    frames = {
        f"{step}, {right:.0f}% right": {
            "mapped source": Points(at, run["words"]),
            "target": targets,
        }
        for step, right, at in zip(run["step"], run["precision"], run["frames"])
    }
    return movie(frames, "Step ", "First principal axis of the target", "Second")


clouds(best)

# %% [markdown]
# Press Play, then hover over neighbouring marks. The outlines of the clouds agree long before the
# words do. At which step do the blue words stop jumping about?


# %%
def course(run):
    return panels(
        run["step"],
        {
            "Loss": {"discriminators": run["discriminator"], "generators": run["adversarial"]},
            "Cycle loss": {"cycle": run["cycle"]},
            "Right (%)": {"precision at 1": run["precision"]},
        },
        "Step",
    )


course(best)

# %% [markdown]
# Each loss is summed over the two directions, with smoothed labels. Adversarial losses are a
# poor guide, because each measures one network against another that is also changing.
#
# ## Choosing without an answer key
#
# We must still pick a checkpoint, a seed and a cycle weight. The paper's *criterion* (section
# 2.5) translates each frequent word by CSLS, and averages the cosine between the word and its
# translation $t(x)$, in both directions:
#
# $$c = \tfrac12 \Big( \operatorname{mean}_x \cos\big(x, t(x)\big) + \operatorname{mean}_y \cos\big(y, t(y)\big) \Big)$$
#
# Each cosine is the mean of those in the two directions, $(XF, Y)$ and $(X, YG)$.
# `match(...).criterion` computes it. Here is every checkpoint of every run.

# %%
checkpoints = {
    f"seed {run['seed']}": Points(
        list(zip(run["criterion"], run["precision"])), [f"step {step}" for step in run["step"]]
    )
    for run in runs
}
scatter(checkpoints, "Criterion (needs no dictionary)", "Right (%)")

# %% tags=["hide-input"]
everything = torch.tensor([point for one in checkpoints.values() for point in one.positions])
picked = everything[everything[:, 0].argmax(), 1]
say(
    f"The correlation is {everything.T.corrcoef()[0, 1]:.2f}. The criterion picks a checkpoint "
    f"that gets {picked:.1f}% right, and the best of all gets {everything[:, 1].max():.1f}%. "
    f"These are our figures on {data}."
)

# %% [markdown]
# ## A run that fails
#
# Now the same training, with the same settings, on the harder pair.

# %%
(hard,) = recorded_or_live(
    cyclegan.training,
    device,
    data=hard_data,
    seeds=seeds[:1],
    steps=hard_steps,
    cycle_weight=cycle_weight,
    preset=preset,
)["rows"]
course(hard)

# %%
say(
    f"On {hard_data} the best of {hard['step'][-1]:,} steps gets {max(hard['precision']):.1f}% "
    f"right, while the criterion goes from {hard['criterion'][0]:.2f} to "
    f"{hard['criterion'][-1]:.2f}. Nothing in the losses announces the outcome. The criterion "
    "can rank checkpoints, but its level depends on the data, so it cannot say whether any of "
    "them is good."
)

# %% [markdown]
# ## Summary
#
# A discriminator can stand in for a dictionary, and the criterion can stand in for a test set.
# But training may wander for thousands of steps, and may never arrive: on the BERT tables the
# full quick preset [fails too](10_failure.ipynb). When it does arrive, the map is rough. The next
# three chapters refine it, and [chapter 8](08_beyond.ipynb) replaces adversarial training.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# The cycle loss is zero for a correct pair of rotations. Is it enough alone? Find maps with zero
# cycle loss that translate nothing.

# %% tags=["solution"]
say(
    f"A random rotation and its transpose have a cycle loss of {cycle(f, f.T):.4f}. The loss "
    "ties G to F, and says nothing about which F is right."
)

# %% [markdown] tags=["exercise"]
# The orthogonalising update acts on each singular value as $s \leftarrow (1+\beta)s - \beta s^3$.
# Show that $s = 1$ is a fixed point, and find the $\beta$ that approaches it fastest.

# %% [markdown] tags=["solution"]
# At $s = 1$ the slope is $1 - 2\beta$, so a small error shrinks by that factor in each step. It
# vanishes at $\beta = 1/2$.

# %% tags=["solution"]
values = {beta: [1.3] for beta in (0.01, 0.1, 0.5)}
for beta, path in values.items():
    for _ in range(20):
        path.append((1 + beta) * path[-1] - beta * path[-1] ** 3)
lines(range(21), {f"β = {b}": path for b, path in values.items()}, "Update", "Singular value")

# %% [markdown] tags=["exercise"]
# Suppose that you could afford only half the steps. For each seed, what would the criterion's
# choice have scored?


# %% tags=["solution"]
def chosen(run, count):
    return max(zip(run["criterion"][:count], run["precision"]))[1]


table(
    ["Seed", "Half the steps (%)", "All of them (%)"],
    [(run["seed"], chosen(run, len(run["step"]) // 2), chosen(run, None)) for run in runs],
)
