# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Transform: let one cloud drift onto the other
#
# A dictionary says that this word goes with that one. What if we said only that it probably does?
#
# That is the idea of [Coherent Point Drift](../book/glossary.md#cpd), or CPD (Myronenko and Song,
# 2010). It was made for matching shapes in images, and section 2.3 of the paper applies it to
# words. We watch it in two dimensions, and then ask what is left of it in many. You need
# [chapter 3](03_correspond.ipynb) and the formula of a Gaussian.

# %% tags=["parameters"]
data = "bert-en-de"  # a data set's name, or a folder of your own files
seed = 0
device = "auto"
preset = "quick"
align_steps = 0  # 0 leaves it to the preset
outliers = 0.2  # the weight w of the uniform component, in our experiments
steps = 150  # most EM steps in two dimensions
words = 10000  # most frequent words in the real clouds

# %%
import math

import torch

from biospere_lib.companion.course.checks import check
from biospere_lib.companion.experiments import Story, load_example
from biospere_lib.companion.figures import (
    Points,
    bars,
    describe,
    diagram,
    heatmap_film,
    library_code,
    lines,
    pair_film,
)
from biospere_lib.companion.recording import begin, record
from biospere_lib.core.draws import Draws
from biospere_lib.core.linalg import principal_axes, unit
from biospere_lib.paper.transform import TransformSettings, drift, expectation, maximisation

begin("04_transform", globals())

# %%
diagram("Transform")

# %% [markdown]
# ## A problem with a known answer
#
# We flatten 120 source words onto a plane. These are the points that will move, and CPD calls them
# *centroids*. The *data* is a copy of them that we turn, stretch, shift and shake. We also add 30
# strays, which have no partner. CPD is not told which point is which.

# %%
example = load_example(data, device)
draws = Draws(seed, example.x.device)
first = min(200, len(example.x) - 120)  # the most frequent words are dull ones
names, chosen = example.source.words[first : first + 120], example.x[first : first + 120]
centroids = chosen @ principal_axes(chosen)[1][:, :2]
centroids = (centroids - centroids.mean(0)) / centroids.std()


def planted(degrees):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return 1.2 * centroids @ centroids.new_tensor([[cos, sin], [-sin, cos]]) + 0.5


truth = planted(25)
points = torch.cat([truth + 0.02 * draws.normal(120, 2), 9 * draws.uniform(30, 2) - 4])

# %% [markdown]
# ## The model
#
# Put a Gaussian of variance $\sigma^2$ on each of the $M$ centroids $c_m$. Suppose that each of the
# $N$ data points came from one of these or, with probability $w$, from nowhere in particular. Such
# a point is an *outlier*. In $d$ dimensions, the density at a point $z$ is then (the paper's
# equation 3, [corrected](../book/unclear.md))
#
# $$\begin{aligned}
# p(z) &= \frac{w}{N} + \frac{1 - w}{M} \sum_m g_m(z) \\
# g_m(z) &= \frac{\exp\big(-\lVert z - c_m \rVert^2 / 2\sigma^2\big)}{(2\pi\sigma^2)^{d/2}}
# \end{aligned}$$

# %%
library_code(expectation, "log_gaussian =", "log_uniform =")
library_code(expectation, "for rows, exponents", "log_density[rows] =")

# %% [markdown]
# The code works with logarithms (some in base 2, which is what `_BITS` is for), because in hundreds
# of dimensions $(2\pi\sigma^2)^{d/2}$ does not fit in a float. It also takes a block of points at a
# time, to save memory.
#
# All the centroids move by one shared map, which is what *coherent* means. We want the map under
# which the data is likeliest, so we lower this loss (equation 4), of which the code reports the
# mean:
#
# $$L = -\sum_n \log p(z_n)$$

# %%
library_code(expectation, "return Posterior")

# %% [markdown]
# ## Two steps in turn
#
# If we knew which centroid each point came from, finding the map would be least squares. If we knew
# the map, we could tell where each point came from.
# [Expectation-maximisation](../book/glossary.md#em), or EM, does each in turn, and never raises the
# loss.
#
# The **E-step** shares each point among the centroids. $P_{nm}$ is the probability that point $n$
# came from centroid $m$, and the table $P$ is a [soft matching](../book/glossary.md#soft-matching):
#
# $$P_{nm} = \frac{1 - w}{M} \cdot \frac{g_m(z_n)}{p(z_n)}$$

# %%
library_code(expectation, "of_data[rows] =", "weighted[rows] =")

# %% [markdown]
# The **M-step** is least squares with those weights, and needs only the sums of $P$ that the code
# above keeps. Let $\hat C$ and $\hat Z$ be the centroids and the data, each centred on its weighted
# mean. Then the map's matrix is $B$, and the new variance is the mean squared error that remains:
#
# $$\begin{aligned}
# B &= \big(\hat C^\top \operatorname{diag}(P^\top \mathbf 1)\, \hat C\big)^{-1} \hat C^\top P^\top \hat Z \\
# \sigma^2 &= \frac{\sum_{nm} P_{nm} \lVert \hat z_n - \hat c_m B \rVert^2}{d \sum_{nm} P_{nm}}
# \end{aligned}$$

# %%
library_code(maximisation, "centroids, data = ", "variance = float")

# %% [markdown]
# That formula is the *affine* kind, in which $B$ is any matrix. The other branch is the
# *similarity* kind, which allows only a rotation, a scale and a shift. The paper calls its CPD
# affine but describes that one, so that is the one we watch.


# %%
def register(target):
    settings = TransformSettings(kind="similarity", outliers=outliers, steps=steps, tolerance=1e-6)
    return drift(centroids, target, settings)


def error(motion, goal=truth):
    return float((motion(centroids) - goal).norm(dim=1).mean())


history = register(points).history

# %% tags=["hide-input"]
moments = {f"{n}: σ = {one.variance**0.5:.2f}": one for n, one in enumerate(history, 1)}
moments = dict(list(moments.items())[:: -math.ceil(len(moments) / 40)][::-1])  # at most 40 frames
poses = {"0": centroids} | {label: one.motion(centroids) for label, one in moments.items()}
data_cloud = Points(points, names + ["stray"] * 30)
pair_film(
    {n: {"centroids": Points(at, names), "data": data_cloud} for n, at in poses.items()},
    "EM step ",
)

# %% [markdown] tags=["caption"]
# CPD on the flat problem. At first σ is large and every centroid answers for every point, so the
# blue cloud shrinks towards the middle. As σ falls it unfolds again. The grey lines, which CPD
# cannot see, join centroids to their true partners.


# %% tags=["hide-input"]
def soft_matching(moved, points, variance):
    """P for the points that are not outliers."""
    return (torch.cdist(points, moved).square() / (-2 * variance)).softmax(1)


near = (truth - truth[0]).norm(dim=1).argsort()[:12]
labels = [names[row] for row in near]
frames = {
    label: (
        soft_matching(one.motion(centroids), points[near], one.variance)[:, near],
        labels,
        labels,
    )
    for label, one in moments.items()
}
visible = (n for n, (p, _, _) in enumerate(frames.values()) if p.max() > 0.3)
heatmap_film(frames, "EM step ", "probability", first=next(visible, 0))

# %% [markdown] tags=["caption"]
# The soft matches of twelve neighbouring words in the same run, with a row for each data point and
# a column for each centroid. Slide left, to where σ is large, and they spread too thinly to see.
# Slide right, and they tighten. The diagonal is the right answer.

# %%
record(
    gold=example.gold.name,
    flat_error=error(history[-1].motion),
    explained=100 * history[-1].inliers,
)

# %% [markdown]
# In the end a centroid is {{flat_error:.3f}} from its true place on average, in a cloud whose
# spread is about 1. With an outlier weight of {{outliers:g}}, the centroids explain
# {{explained:.0f}}% of the data. The true share is four fifths.

# %% [markdown]
# ## Why it needs a start
#
# If CPD finds the map by itself, why does the paper need Align at all? We turn the cloud by larger
# and larger angles.

# %%
angles = range(0, 181, 15)
errors = [error(register(planted(angle)).motion, planted(angle)) for angle in angles]

# %% tags=["hide-input"]
lines(angles, {"error": errors}, "Planted turn (degrees)", "Error at the end")

# %% [markdown] tags=["caption"]
# The error that CPD ends with. Look for the angle at which it jumps. EM only goes downhill from
# where it starts, so beyond that angle it settles on a wrong pose.

# %% [markdown]
# ## What changes in many dimensions
#
# Now the real clouds, $X_C$ and $Y_C$, exactly as chapter 3 left them. We keep their first $d$ axes
# and run three EM steps. How many centroids then share a word? We count them as $e^H$, where $H$ is
# the entropy of the word's row of $P$. An even share among ten centroids gives 10.

# %%
story = Story(example, seed, preset, align_steps, words)
x_c, y_c = story.corresponded(example.x[:2000], example.y[:2000])


def sharing(d):
    c, z = unit(x_c[:, :d]), unit(y_c[:, :d])
    last = drift(c, z, TransformSettings(outliers=outliers, steps=3)).history[-1]
    p = soft_matching(last.motion(c), z, last.variance)
    return float(torch.special.entr(p).sum(1).exp().median())


widths = [d for d in (2, 5, 10, 20, 50, 100, 200) if d < x_c.shape[1]] + [x_c.shape[1]]
shared_by = [sharing(d) for d in widths]

# %%
describe(example, story)

# %% tags=["hide-input"]
figure = lines(widths, {"centroids": shared_by}, "Dimensions", "Centroids that share a word", True)
figure.update_yaxes(type="log", tickformat=",~g", dtick=1)

# %% [markdown] tags=["caption"]
# How soft the matching is after three steps. Squared distances add up over the dimensions, so the
# more there are, the larger the factor by which the nearest centroid wins. At a height of 1 the
# matching is a hard dictionary again.

# %% tags=["remove-input"]
so_far = story.scores(3)
record(
    shared_in_two=shared_by[0],
    dimensions=widths[-1],
    shared_in_all=shared_by[-1],
    precision_before=so_far["Correspond"],
    precision=so_far["Transform"],
)

# %% [markdown]
# In 2 dimensions a typical word is shared among {{shared_in_two:,.0f}} centroids, and in
# {{dimensions}} among {{shared_in_all}}.

# %% [markdown]
# ## The score so far
#
# The paper runs CPD both ways, which moves $X_C$ to $X_T$ and $Y_C$ to $Y_T$. That gives two
# spaces, $(X_T, Y_C)$ and $(X_C, Y_T)$. To have one, we set them side by side: a source word
# becomes $[x_T, x_C]$ and a target word $[y_C, y_T]$, so that a cosine is the mean of the two. The
# quick preset takes one affine EM step each way.

# %% tags=["hide-input"]
bars(so_far, {"right": so_far.values()}, "Words right (%)")

# %% [markdown] tags=["caption"]
# Our run after three stages. Compare what Transform adds with what Correspond added.
# [Generate](05_generate.ipynb) repeats these two in turn.

# %% [markdown]
# Transform takes the score from {{precision_before}}% to {{precision}}%. One run cannot say whether
# that is luck, so [chapter 7](07_ablation.ipynb) tries several.

# %% [markdown]
# ## What we learned
#
# - CPD fits a map to a soft matching, and the matching to the map.
# - Its variance falls as it goes, so it searches from coarse to fine.
# - It is a local search, and needs a start that is roughly right.
# - The more dimensions there are, the harder its matching becomes.
#
# ## Exercises
#
# Write each function from its arguments alone. In the notebook, the cell below it checks it at
# once.

# %% [markdown] tags=["exercise"]
# **Exercise 4.1: the E-step.** Compute $P$, with outliers. It must also work in 100 dimensions, so
# use `logsumexp` and `logaddexp`.


# %% tags=["solution"]
def e_step(moved, points, variance, w):
    """From (M, d) moved centroids and (N, d) points to the (N, M) table P."""
    (m, d), n = moved.shape, len(points)
    log_share = math.log((1 - w) / m) - d / 2 * math.log(2 * math.pi * variance)
    log_terms = log_share - torch.cdist(points, moved) ** 2 / (2 * variance)
    log_p = log_terms.logsumexp(dim=1, keepdim=True).logaddexp(torch.tensor(w / n).log())
    return (log_terms - log_p).exp()


# %% [markdown] tags=["solution"]
# Each row is divided by $p(z_n)$, so what it lacks of summing to one is the chance that the point
# is an outlier.

# %% tags=["check"]
check("4.1", e_step)

# %% [markdown] tags=["exercise"]
# **Exercise 4.2: the M-step.** Find the best affine map, and return the centroids as it moves them.


# %% tags=["solution"]
def m_step(centroids, points, p):
    """From (M, d) centroids, (N, d) points and the (N, M) table P to (M, d) moved centroids."""
    centre, middle = p.sum(dim=0) @ centroids / p.sum(), p.sum(dim=1) @ points / p.sum()
    c, z = centroids - centre, points - middle
    return c @ torch.linalg.solve(c.T * p.sum(dim=0) @ c, c.T @ p.T @ z) + middle


# %% [markdown] tags=["solution"]
# The best shift takes one weighted mean to the other, which leaves plain least squares for the
# matrix.

# %% tags=["check"]
check("4.2", m_step)

# %% [markdown] tags=["exercise"]
# **Exercise 4.3: the new variance.** Compute $\sigma^2$ from the moved centroids. With these three
# functions, you can write all of CPD as one loop.


# %% tags=["solution"]
def new_variance(moved, points, p):
    """From (M, d) moved centroids, (N, d) points and the (N, M) table P to one number."""
    return (p * torch.cdist(points, moved) ** 2).sum() / (p.sum() * points.shape[1])


# %% [markdown] tags=["solution"]
# A better fit gives a smaller variance and so a sharper matching, which is what takes CPD from
# coarse to fine.

# %% tags=["check"]
check("4.3", new_variance)
