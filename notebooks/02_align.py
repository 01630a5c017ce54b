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
# descent. Here begins a story that runs to chapter 5: the paper's four stages on one pair of
# languages, each starting from the result of the last.

# %% tags=["parameters"]
data = "bert-en-de"
seed = 0
device = "auto"
preset = "quick"
align_steps = 0  # 0 leaves it to the preset
words = 10000  # the criterion scores at most this many words

# %%
import torch

from biospere_lib.companion.experiments import Story, load_example
from biospere_lib.companion.figures import Points, bars, lines, movie, panels, say, scatter, table
from biospere_lib.core.draws import Draws
from biospere_lib.core.linalg import polar
from biospere_lib.paper import cyclegan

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
assert torch.isclose(cycle(f, g), cyclegan.cycle_loss(torch.stack([x, y]), cycled, "norm"))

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
assert torch.allclose(orthogonalise(bent), cyclegan.orthogonalise(bent[None], 0.5)[0], atol=1e-6)

# %% [markdown]
# ## Training
#
# `align.train` alternates these steps. Whether a run converges depends on where it happens to
# start, so several train side by side. The quick preset works on the leading principal components,
# whose signs each run guesses afresh. At each checkpoint we note where some words are and how many
# translate correctly. The training never sees that score.

# %%
story = Story(load_example(data, device), seed, preset, align_steps, words)
runs, drawn = story.training["runs"], story.training["movie"]
best = runs[story.training["chosen"]]

# %%
targets = Points(drawn["targets"], drawn["translations"])
frames = {
    f"{step}, {right:.0f}% right": {"mapped source": Points(at, drawn["words"]), "target": targets}
    for step, right, at in zip(best["step"], best["precision"], drawn["frames"])
}
movie(frames, "Step ", "First principal axis of the target", "Second")

# %% [markdown]
# This is the run that was kept. Press Play, then hover over neighbouring marks. The outlines of the
# clouds agree long before the words do. Which blue words end beside their translations?

# %%
panels(
    best["step"],
    {
        "Loss": {"discriminators": best["discriminator"], "generators": best["adversarial"]},
        "Cycle loss": {"cycle": best["cycle"]},
        "Right (%)": {"precision at 1": best["precision"]},
    },
    "Step",
)

# %% [markdown]
# Each loss is summed over the two directions, with smoothed labels. Adversarial losses are a
# poor guide, because each measures one network against another that is also changing. The cycle
# loss begins at zero, since $F$ and $G$ start as each other's inverse, and rises as they explore.
#
# ## Choosing without an answer key
#
# We must still pick a run and a checkpoint. The paper's *criterion* (section
# 2.5) translates each frequent word by CSLS, and averages the cosine between the word and its
# translation $t(x)$, in both directions:
#
# $$c = \tfrac12 \Big( \operatorname{mean}_x \cos\big(x, t(x)\big) + \operatorname{mean}_y \cos\big(y, t(y)\big) \Big)$$
#
# Each cosine is the mean of those in the two directions, $(XF, Y)$ and $(X, YG)$.
# `match(...).criterion` computes it. Here is every checkpoint of every run.

# %%
names = [f"run {n}" + ", kept" * (run is best) for n, run in enumerate(runs, 1)]


def each_run(across, up):
    return {
        name: Points(list(zip(run[across], run[up])), [f"{name}, step {s}" for s in run["step"]])
        for name, run in zip(names, runs)
    }


scatter(each_run("criterion", "precision"), "Criterion (needs no dictionary)", "Right (%)")

# %% tags=["hide-input"]
everything = [point for run in runs for point in zip(run["criterion"], run["precision"])]
say(
    f"The criterion picks a checkpoint that gets {max(everything)[1]:.1f}% right, and the best "
    f"of all {len(everything)} gets {max(right for _, right in everything):.1f}%. These are our "
    f"figures on {data}, against “{story.example.gold.name}”."
)

# %% [markdown]
# ## Most runs fail
#
# A failed run does not look broken. Its clouds overlap, its losses settle, and its criterion
# wanders on a plateau whose height depends on the data. What marks a success is that it leaves the
# others behind. So the quick preset drops the worse half of the runs at every third checkpoint,
# and stops when one has jumped clear. If none has found anything, it starts a new batch.

# %%
scatter(each_run("step", "criterion"), "Step", "Criterion").update_traces(mode="lines+markers")

# %% tags=["hide-input"]
say(
    f"Of these {len(runs)} runs, {sum(max(run['precision']) < 5 for run in runs)} never got 5% "
    f"right. Training ended at step {max(run['step'][-1] for run in runs):,}, after "
    f"{story.training['runs_made']} runs in all."
)

# %% [markdown]
# ## The score so far

# %%
scores = story.scores(1)
bars(scores, {"right": scores.values()}, "Words translated correctly (%)")

# %% [markdown]
# ## Summary
#
# A discriminator can stand in for a dictionary, and the criterion can stand in for a test set.
# But a run may wander for thousands of steps and never arrive, and when it does arrive the map is
# rough. [Correspond](03_correspond.ipynb) takes this very map and refines it.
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
# Suppose that you had to bet everything on one run at its second checkpoint. Would the criterion
# have told you which?

# %% tags=["solution"]
early = sorted(zip(names, runs), key=lambda named: -named[1]["criterion"][:2][-1])
table(
    ["Run", "Criterion then", "Right then (%)", "Its best later (%)"],
    [
        (name, f"{run['criterion'][:2][-1]:.3f}", run["precision"][:2][-1], max(run["precision"]))
        for name, run in early
    ],
)
say("So early the criterion is only a hint, which is why the runs are dropped by halves.")
