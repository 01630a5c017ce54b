# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Align: a start with no dictionary
#
# With no known pairs, how can we tell a good rotation from a bad one?
#
# The paper's answer, in its section 2.1, is that after a good rotation nobody can tell the two
# clouds apart. So it trains a network to try, and turns the clouds until the network fails. You
# need [chapter 1](01_shape.ipynb) and gradient descent. From here to chapter 5 we follow one run
# through the paper's four stages.

# %% tags=["parameters"]
data = "bert-en-de"  # a data set's name, or a folder of your own files
seed = 0
device = "auto"
preset = "quick"
align_steps = 0  # 0 leaves it to the preset
words = 10000  # the criterion scores at most this many words

# %%

from biospere_lib.companion.course.checks import check
from biospere_lib.companion.experiments import Story, load_example
from biospere_lib.companion.figures import (
    Points,
    bars,
    curves,
    describe,
    diagram,
    library_code,
    pair_film,
    panels,
    scatter,
)
from biospere_lib.companion.recording import begin, record
from biospere_lib.core import neighbours
from biospere_lib.paper import cyclegan

begin("02_align", globals())

# %%
diagram("Align")

# %% [markdown]
# ## Two maps, two discriminators
#
# Two matrices do the turning. $F$ maps source vectors into the target's space, and $G$ maps back.
# Two small networks, the [discriminators](../book/glossary.md#discriminator), try to catch them
# out. $D_Y$ sees one vector, and gives the probability that it is a real target word and not a
# mapped source word. $D_X$ does the same on the source's side.
#
# Training the two kinds against each other is called
# [adversarial training](../book/glossary.md#adversarial-training). The whole is a generative
# adversarial network, or GAN, and the maps are its *generators*. $D_Y$ tries to raise this quantity
# and $F$ tries to lower it, where $\mathbb{E}$ is a mean over words (the paper's equation 1):
#
# $$\begin{aligned}
# L_\text{adv}(F, D_Y) = {} & \mathbb{E}_y \log D_Y(y) \\
# & + \mathbb{E}_x \log\big(1 - D_Y(xF)\big)
# \end{aligned}$$

# %%
library_code(cyclegan.CycleGAN.adversarial)

# %% [markdown]
# The code has its negative, a cross-entropy, so that each side has a loss to lower. The
# discriminators get the true labels, and the maps get the label "real" for their fakes. A
# discriminator that can only guess says $\tfrac12$ to everything, and has a cross-entropy of
# $\log 2$, or 0.69. The code adds the two directions, which makes 1.39.
#
# ## There and back
#
# Making the clouds overlap is not enough: $F$ could send *dog* to *Katze* while $G$ sends *Katze*
# to *horse*. The [cycle loss](../book/glossary.md#cycle-loss) asks that a round trip end where it
# began (equation 2, [corrected](../book/unclear.md)), and a GAN that has it is a CycleGAN.
#
# $$\begin{aligned}
# L_\text{cyc}(F, G) = {} & \mathbb{E}_x \lVert xFG - x \rVert \\
# & + \mathbb{E}_y \lVert yGF - y \rVert
# \end{aligned}$$

# %%
library_code(cyclegan.cycle_loss)

# %% [markdown]
# The cycle loss cannot find the answer alone, since it is zero for any rotation and its inverse. It
# only ties $G$ to $F$. The maps lower the total of all three losses, in which $\lambda$ is the
# cycle's weight:
#
# $$\begin{aligned}
# L = {} & L_\text{adv}(F, D_Y) + L_\text{adv}(G, D_X) \\
# & + \lambda \, L_\text{cyc}(F, G)
# \end{aligned}$$

# %%
library_code(cyclegan.CycleGAN.train_maps, "words = ", "descend(")

# %% [markdown]
# A gradient step bends a rotation a little. So after each one, the maps are nudged back towards
# rotations by a small share $\beta$, and cannot win by crushing the cloud:
#
# $$F \leftarrow (1 + \beta) F - \beta F F^\top F$$

# %%
library_code(cyclegan.orthogonalise)

# %% [markdown]
# ## Watch it turn
#
# Training alternates between the discriminators and the maps. Whether a run *converges*, that is,
# finds the right turn, depends on where it happens to start. So several runs train side by side,
# and a [seed](../book/glossary.md#seed) decides their luck.
#
# A [preset](../book/glossary.md#preset) is a named choice of all the settings. `paper` follows the
# paper, and needs a GPU. `quick` suits a laptop: it has smaller networks, squares the norms of
# equation 2, and works on the leading
# [principal components](../book/glossary.md#principal-components). We list
# [every difference](../book/unclear.md).
#
# Now and then we save the maps, as a [checkpoint](../book/glossary.md#checkpoint), and count how
# many gold words they translate correctly. The training never sees that score.

# %%
story = Story(load_example(data, device), seed, preset, align_steps, words)
runs = story.training["runs"]  # trained on first use, and then kept for the next chapters
kept = runs[story.training["chosen"]]

# %%
describe(story.example, story)

# %% tags=["hide-input"]
drawn = story.training["movie"]
sources, translations = drawn["words"]
moments = ["0, with no map"]
moments += [f"{step:,}: {right:.0f}% right" for step, right in zip(kept["step"], kept["precision"])]
targets = Points(drawn["targets"], translations)
frames = {
    moment: {"mapped source": Points(places, sources), "target": targets}
    for moment, places in zip(moments, drawn["frames"])
}
pair_film(frames, "Step ", "The target's first principal axis", "Its second")

# %% [markdown] tags=["caption"]
# The run that was kept, seen in two of its dimensions. Press Play. The orange target words stand
# still while $F$ turns the blue source words, and grey lines join some words to their translations.
# The clouds can overlap while the lines are still long: overlapping is not yet translating.

# %% tags=["hide-input"]
panels(
    kept["step"],
    {
        "Adversarial loss": {"discriminators": kept["discriminator"], "maps": kept["adversarial"]},
        "Cycle loss": {"cycle": kept["cycle"]},
        "Right (%)": {"gold words": kept["precision"]},
    },
    "Step",
)

# %% [markdown] tags=["caption"]
# The same run's losses and its score. The adversarial losses are summed over both directions, so
# 1.39 is guessing. Try to tell the bottom panel from the top one: each loss measures one network
# against another that is also changing, which makes it a poor guide.

# %% [markdown]
# ## Choosing without an answer key
#
# We must still pick a run and a checkpoint, and may not use gold to do it. The paper's
# [criterion](../book/glossary.md#criterion) (section 2.5) translates each frequent word by CSLS,
# and takes the mean cosine between a word and its translation $t$, from both sides:
#
# $$\begin{aligned}
# c = {} & \tfrac12 \, \mathbb{E}_x \cos\big(x, t(x)\big) \\
# & + \tfrac12 \, \mathbb{E}_y \cos\big(y, t(y)\big)
# \end{aligned}$$

# %%
library_code(neighbours.match, "cosines, back_cosines", "criterion =")

# %% [markdown]
# The two maps give two places in which to compare words, $(XF, Y)$ and $(X, YG)$, and each cosine
# here is the mean over both.


# %% tags=["hide-input"]
def checkpoints(runs):
    return [point for run in runs for point in zip(run["criterion"], run["precision"])]


others = [run for run in runs if run is not kept]
labels = [f"step {step:,}" for step in kept["step"]]
chosen = [kept["criterion"].index(max(kept["criterion"]))]
groups = {
    "the kept run": Points(checkpoints([kept]), labels, chosen),
    "the others": Points(checkpoints(others)),
}
scatter(groups, "Criterion, which needs no gold", "Right (%)")

# %% [markdown] tags=["caption"]
# Every checkpoint of every run. The criterion picks the mark that is furthest to the right. It is a
# good guide if that mark is also near the top.

# %% tags=["remove-input"]
record(
    gold=story.example.gold.name,
    converged=story.training["converged"],
    precision=kept["precision"][chosen[0]],
    best_precision=max(right for _, right in checkpoints(runs)),
    runs=len(runs),
    failed_runs=sum(max(run["precision"]) < 5 for run in runs),
    last_step=max(run["step"][-1] for run in runs),
)

# %% [markdown]
# The criterion picks a checkpoint that gets {{precision}}% right. The best that gold could have
# picked gets {{best_precision}}%.

# %% [markdown]
# ## Runs that fail
#
# A failed run does not look broken. Its clouds overlap, its losses settle, and its criterion
# wanders on a plateau whose height depends on the data. What marks a success is that it leaves the
# others behind. So the quick preset drops the worse half of the runs at every third checkpoint, and
# stops when one has jumped clear. If none has found anything, it starts a new batch.

# %% tags=["hide-input"]
named = {"the kept run": kept} | {f"other {n}": run for n, run in enumerate(others, 1)}
figure = curves(
    {name: (run["step"], run["criterion"]) for name, run in named.items()}, "Step", "Criterion"
)
for line in figure.data[1:]:
    line.update(line_color="#999", marker={"color": "#999", "symbol": "circle"}, showlegend=False)
figure

# %% [markdown] tags=["caption"]
# The criterion of each run as it trains. Look for a line that pulls away from the grey ones. A line
# that ends early is a run that was dropped.

# %% [markdown]
# Of these {{runs}} runs, {{failed_runs}} never got one word in twenty right. Training ended at step
# {{last_step}}.

# %% [markdown]
# ## The score so far

# %% tags=["hide-input"]
scores = story.scores(1)
bars(scores, {"right": scores.values()}, "Words right (%)")

# %% [markdown] tags=["caption"]
# Gold words translated correctly by CSLS, with the vectors as they came and after $F$.
# [Correspond](03_correspond.ipynb) starts from these very maps, and adds the next bar.

# %% [markdown]
# ## What we learned
#
# - A discriminator can stand in for a dictionary: it says whether two clouds overlap.
# - The cycle loss ties the two maps together, and an extra update keeps them near rotations.
# - The criterion stands in for a test, and chooses among runs and checkpoints.
# - A run may wander for thousands of steps and never arrive, so we train several.
#
# ## Exercises
#
# Write each function from its arguments alone. In the notebook, the cell below it checks it at
# once.

# %% [markdown] tags=["exercise"]
# **Exercise 2.1: the discriminator's loss.** Write the negative of equation 1. Check for yourself
# that guessing gives $2 \log 2$, since this form adds the two terms where the library averages
# them.


# %% tags=["solution"]
def discriminator_loss(real, mapped):
    """From D's probabilities for some real words and for some mapped words to one number."""
    return -real.log().mean() - (1 - mapped).log().mean()


# %% [markdown] tags=["solution"]
# The loss is small when real words get probabilities near 1 and mapped words near 0.

# %% tags=["check"]
check("2.1", discriminator_loss)

# %% [markdown] tags=["exercise"]
# **Exercise 2.2: the cycle loss.** Write equation 2, with its plain norms.


# %% tags=["solution"]
def cycle_loss(x, y, f, g):
    """From (n, d) words and (d, d) maps to one number."""
    there_and_back = (x @ f @ g - x).norm(dim=1).mean()
    return there_and_back + (y @ g @ f - y).norm(dim=1).mean()


# %% [markdown] tags=["solution"]
# Rows are words, so the map that acts first is written first.

# %% tags=["check"]
check("2.2", cycle_loss)

# %% [markdown] tags=["exercise"]
# **Exercise 2.3: back towards a rotation.** Apply the update for $F$ several times. Then print the
# singular values with `torch.linalg.svdvals`, and see where they are going.


# %% tags=["solution"]
def orthogonalise(f, beta, steps):
    """From a (d, d) map to the same map after that many updates."""
    for _ in range(steps):
        f = (1 + beta) * f - beta * f @ f.T @ f
    return f


# %% [markdown] tags=["solution"]
# Each singular value moves as $s \leftarrow (1 + \beta) s - \beta s^3$, which shrinks a small gap
# from 1 by the factor $1 - 2\beta$.

# %% tags=["check"]
check("2.3", orthogonalise)
