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
# A dictionary says that this word goes with that one. Coherent Point Drift (CPD; Myronenko and
# Song, 2010) says only that it probably does. It was made for matching shapes in images, and
# section 2.3 of the paper applies it to words. We watch it in two dimensions, and then ask what
# is left of it in 300.
#
# It helps to have met a mixture of Gaussians. The input is the shared space of
# [Correspond](03_correspond.ipynb).

# %% tags=["parameters"]
data = "bert-en-de"
seed = 0
device = "auto"
outliers = 0.2  # the weight w of the uniform component
steps = 40  # EM steps in two dimensions
preset = "quick"
align_steps = 0  # 0 leaves it to the preset
words = 10000  # most frequent words in the real clouds

# %%
import math

import torch

from biospere_lib.companion.experiments import Story, load_example
from biospere_lib.companion.figures import Points, bars, lines, movie, panels, say, table
from biospere_lib.core.draws import Draws
from biospere_lib.core.linalg import principal_axes, unit
from biospere_lib.paper.transform import TransformSettings, drift, expectation, transform

example = load_example(data, device)
draws = Draws(seed, example.x.device)

# %% [markdown]
# ## A problem with a known answer
#
# We flatten 120 real words onto a plane. The data is a copy of them that has been turned,
# stretched, moved and shaken, with 30 strays added that have no partner. CPD is not told which
# point is which.

# %%
names, chosen = example.source.words[200:320], example.x[200:320]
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
# Put a Gaussian of variance $\sigma^2$ on each of the $M$ moving points $c_m$, the *centroids*.
# Suppose that each of the $N$ data points came from one of them or, with probability $w$, from
# nowhere in particular (the paper's equation 3, [corrected](../book/unclear.md)):
#
# $$p(z) = \frac{w}{N} + \frac{1 - w}{M} \sum_m \frac{\exp\big(-\lVert z - c_m \rVert^2 / 2\sigma^2\big)}{(2\pi\sigma^2)^{d/2}}$$
#
# All the centroids move by one shared map, which is what *coherent* means. We want the map that
# makes the data likeliest, and find it by alternating two steps. The **E-step** asks how much
# centroid $m$ is responsible for point $n$:
#
# $$P_{nm} = \frac{1}{p(z_n)} \cdot \frac{1 - w}{M} \cdot \frac{\exp\big(-\lVert z_n - c_m \rVert^2 / 2\sigma^2\big)}{(2\pi\sigma^2)^{d/2}}$$


# %%
def e_step(moved, points, variance, w):
    (m, d), n = moved.shape, len(points)
    log_share = math.log((1 - w) / m) - d / 2 * math.log(2 * math.pi * variance)
    log_terms = log_share - torch.cdist(points, moved).square() / (2 * variance)
    return (
        log_terms - log_terms.logsumexp(1, True).logaddexp(points.new_tensor(w / n).log())
    ).exp()


posterior = e_step(centroids, points, 0.5, outliers)
blocked = expectation(centroids, centroids, points, 0.5, outliers)
assert torch.allclose(posterior @ centroids, blocked.weighted_centroids, atol=1e-4)

# %% [markdown]
# The **M-step** is least squares with those weights. With $\hat C$ and $\hat Z$ centred on their
# weighted means, the affine map is
#
# $$B = \big(\hat C^\top \operatorname{diag}(P^\top \mathbf 1)\, \hat C\big)^{-1} \hat C^\top P^\top \hat Z,$$
#
# and the new $\sigma^2$ is the weighted mean squared error, per dimension.


# %%
def m_step(p):
    centre, middle = p.sum(0) @ centroids / p.sum(), p.sum(1) @ points / p.sum()
    c, z = centroids - centre, points - middle
    moved = c @ torch.linalg.solve(c.T * p.sum(0) @ c, c.T @ p.T @ z) + middle
    return moved, float((p * torch.cdist(points, moved).square()).sum() / (2 * p.sum()))


first_variance = float(torch.cdist(points, centroids).square().mean() / 2)
moved, _ = m_step(e_step(centroids, points, first_variance, outliers))
one_step = drift(centroids, points, TransformSettings(outliers=outliers, steps=1))
assert torch.allclose(moved, one_step.motion(centroids), atol=1e-3)

# %% [markdown]
# The *similarity* variant allows only a rotation, a scale and a shift, and gets its rotation from
# an SVD as Procrustes does. The paper calls its CPD affine but describes this one. Here it runs.


# %%
def register(w, target=points):
    return drift(centroids, target, TransformSettings(kind="similarity", outliers=w, steps=steps))


def picture(moved):
    return {"centroids": Points(moved, names), "data": Points(points, names + ["stray"] * 30)}


history = register(outliers).history
frames = {"0": picture(centroids)} | {
    f"{n}, σ = {one.variance**0.5:.2f}": picture(one.motion(centroids))
    for n, one in enumerate(history, 1)
}
movie(frames, "EM step ")


# %% tags=["hide-input"]
def error(motion, goal=truth):
    return float((motion(centroids) - goal).norm(dim=1).mean())


say(
    "At first σ is large and every centroid answers for every point, so the cloud shrinks to "
    f"the middle. As σ falls it unfolds. After {len(history)} steps a centroid is "
    f"{error(history[-1].motion):.3f} from its true place on average, and with w = {outliers} "
    f"the centroids explain {history[-1].inliers:.0%} of the data. The true share is 80%."
)

# %% [markdown]
# ## The outlier weight
#
# With $w = 0$ every stray must be explained by some centroid. Slide $w$ up and watch where the
# run ends.

# %%
ends = {w: register(w).motion for w in (0, 0.01, 0.1, 0.3, 0.6, 0.9)}
movie({f"{w}, error {error(end):.2f}": picture(end(centroids)) for w, end in ends.items()}, "w = ")

# %% [markdown]
# ## What changes at 300 dimensions
#
# Now the real clouds, in the shared space that Correspond gave in chapter 3. We keep their first
# $d$ axes, run three EM steps, and look at the posterior. How many centroids share a word? We
# measure that as $e^H$, where $H$ is the entropy of the word's row of $P$.

# %%
story = Story(example, seed, preset, align_steps, words)
shared = story.corresponded
x_c, y_c = shared(example.x[:words], example.y[:words])


def after_three_steps(d):
    c, z = unit(x_c[:2000, :d]), unit(y_c[:2000, :d])
    last = drift(c, z, TransformSettings(outliers=outliers, steps=3)).history[-1]
    p = e_step(last.motion(c), z, last.variance, 0)
    return float(torch.special.entr(p).sum(1).exp().median()), 100 * last.inliers


dimensions = [d for d in (2, 5, 10, 20, 50, 100, 200) if d < x_c.shape[1]] + [x_c.shape[1]]
sharing, explained = zip(*map(after_three_steps, dimensions))
lines(dimensions, {"centroids": sharing}, "Dimensions", "Centroids that share a word", log_x=True)

# %%
say(
    f"In 2 dimensions the typical word is shared among {sharing[0]:,.0f} centroids, and in "
    f"{dimensions[-1]} among {sharing[-1]:.1f}. Squared distances add up over the dimensions, so "
    "the nearest centroid wins by an ever larger factor, and the soft matching turns hard. The "
    f"Gaussians also tower over the uniform term: the centroids explain {explained[-1]:.0f}% of "
    f"the data, although w = {outliers}."
)

# %% [markdown]
# The constant $(2\pi\sigma^2)^{d/2}$ no longer fits in a float either, which is why `e_step`
# works with logarithms. The library also never forms $P$, which would take 2.5 GB for 25,000
# words: the M-step needs only its row sums, its column sums and $PC$, and those add up block by
# block.
#
# The paper runs CPD in both directions, which gives two spaces, $(X_T, Y_C)$ and $(X_C, Y_T)$.
# To have one we set them side by side: a source word becomes $[x_T, x_C]$ and a target word
# $[y_C, y_T]$, so that a cosine is the mean of the two.

# %%
scores = {"Correspond alone": example.score(shared)}
for kind in ("similarity", "affine"):
    for count in (1, 3):
        moved = transform(x_c, y_c, TransformSettings(kind=kind, outliers=outliers, steps=count))
        scores[f"{kind}, {count} EM"] = example.score(shared + moved.side_by_side)
bars(scores, {"right": scores.values()}, "Words translated correctly (%)")

# %%
say(
    f"These are our scores on “{example.gold.name}”. One affine step takes "
    f"{scores['Correspond alone']:.1f}% to {scores['affine, 1 EM']:.1f}%, and three take it to "
    f"{scores['affine, 3 EM']:.1f}%."
)

# %% [markdown]
# ## The score so far

# %%
so_far = story.scores(3)
bars(so_far, {"right": so_far.values()}, "Words translated correctly (%)")

# %% [markdown]
# ## Summary
#
# CPD fits a map to a soft matching, and the matching to the map. In two dimensions its falling
# variance searches from coarse to fine. In 300 it is nearly hard from the start, and acts as one
# more round of refinement in which every word has a vote. [Generate](05_generate.ipynb) repeats
# it in turn with Correspond.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# Why does the paper need Align at all? Turn the flat cloud by larger and larger angles, and see
# where CPD stops finding it.

# %% tags=["solution"]
angles = range(0, 181, 15)
errors = [error(register(outliers, planted(angle)).motion, planted(angle)) for angle in angles]
say("CPD is a local search. Past some angle it settles on a wrong pose, so it needs a start.")
lines(angles, {"error": errors}, "Planted rotation (degrees)", "Error at the end")

# %% [markdown] tags=["exercise"]
# EM never makes the data less likely. Check that on the flat run, and see when σ falls.

# %% tags=["solution"]
panels(
    range(1, len(history) + 1),
    {
        "-log likelihood": {"loss": [one.loss for one in history]},
        "σ": {"σ": [one.variance**0.5 for one in history]},
    },
    "EM step",
)

# %% [markdown] tags=["exercise"]
# For vectors of length one, $\sigma^2$ starts near $2/d$. At what $d$ does $(2\pi\sigma^2)^{d/2}$
# fall below the smallest float32, about $10^{-45}$?

# %% tags=["solution"]
table(
    ["d", "Power of ten"],
    [(d, d / 2 * math.log10(4 * math.pi / d)) for d in (2, 50, 100, 300)],
)
