# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Correspond: a dictionary from a rough map
#
# A rough map gets some words right. If we could tell which, they would be a dictionary, and
# [chapter 1](01_shape.ipynb) turned a dictionary into a better map. Correspond (section 2.2 of
# the paper) does both halves: it *induces* a dictionary, and then fits something better than a
# rotation to it.

# %% tags=["parameters"]
data = "bert-en-de"
seed = 0
device = "auto"
preset = "quick"
align_steps = 0  # 0 leaves it to the preset
words = 10000  # most frequent words that may be paired

# %%
import torch

from biospere_lib.companion.experiments import Story, load_example
from biospere_lib.companion.figures import Points, bars, lines, movie, say, table
from biospere_lib.core.linalg import unit
from biospere_lib.core.maps import Space, procrustes
from biospere_lib.paper.correspond import CorrespondSettings, correspond, induce

example = load_example(data, device)
x, y = example.x, example.y

# %% [markdown]
# ## Two rough maps
#
# We start from the $F$ and $G$ that the CycleGAN of [chapter 2](02_align.ipynb) found. If that
# chapter has not been run, they are trained now. Each gives a *direction*, a space in which one
# language has been mapped onto the other: $(XF, Y)$ and $(X, YG)$.

# %%
story = Story(example, seed, preset, align_steps, words)
directions = story.directions

# %%
say(
    f"F translates {example.score(directions[0]):.0f}% of the words of “{example.gold.name}” "
    f"correctly, and G {example.score(directions[1]):.0f}%. All scores in this chapter are ours, "
    "and the gold dictionary only ever scores."
)

# %% [markdown]
# ## Inducing a dictionary
#
# MUSE pairs every source word with its best target under $F$. The paper changes two things. It
# adds up the opinions of both maps,
#
# $$\sigma(x, y) = \operatorname{CSLS}(xF, y) + \operatorname{CSLS}(x, yG),$$
#
# and it keeps a pair only if each word is the other's best choice.


# %%
def csls(u, v):
    cosines = unit(u) @ unit(v).T
    r_u, r_v = cosines.topk(10, dim=1).values.mean(1), cosines.topk(10, dim=0).values.mean(0)
    return 2 * cosines - r_u[:, None] - r_v


def mutual(scores):
    best = scores.argmax(1)
    sources = torch.arange(len(scores), device=scores.device)
    return torch.stack([sources, best], 1)[scores.argmax(0)[best] == sources]


# These tables grow with the square of the words, so the library works through them in tiles.
few = min(words, 3000)
by_hand = mutual(sum(csls(*direction(x[:few], y[:few])) for direction in directions))
assert abs(len(by_hand) - len(induce(x, y, directions, few).mutual)) <= 2  # ties fall either way
pairs = story.pairs  # induce(x, y, directions, words).mutual

# %%
with_f = induce(x, y, directions[:1], words)
dictionaries = {"one way, F": with_f.one_way, "mutual, F": with_f.mutual, "mutual, F and G": pairs}
bars(
    [f"{name} ({len(found):,})" for name, found in dictionaries.items()],
    {"right": [example.share_right(found) for found in dictionaries.values()]},
    "Pairs that are right (%)",
)

# %% [markdown]
# The sizes are in brackets. Asking for agreement shrinks the dictionary and cleans it: a word
# with no translation in the other vocabulary has a best choice too, but is seldom chosen back.
#
# ## Whiten, rotate, re-weight, de-whiten
#
# A rotation treats all directions alike. But some directions mean the same in both languages, and
# others, such as German grammatical gender, exist in only one. *Symmetric re-weighting* (Artetxe
# et al., 2018) finds out which are which, in four steps. $X_d$ and $Y_d$ are the paired rows.
#
# First **whiten** each side, so that every direction has the same variance and none is favoured
# for being large:
#
# $$W_x = (X_d^\top X_d)^{-1/2}, \qquad W_y = (Y_d^\top Y_d)^{-1/2}$$


# %%
def power(rows, exponent):
    variances, axes = torch.linalg.eigh(rows.double().T @ rows.double())
    return (axes * variances.clamp_min(1e-5 * variances[-1]) ** exponent @ axes.T).float()


x_d, y_d = x[pairs[:, 0]], y[pairs[:, 1]]
w_x, w_y = power(x_d, -0.5), power(y_d, -0.5)

# %% [markdown]
# Then **rotate** both sides onto shared axes. After whitening, each singular value is the
# correlation between the languages along its axis:
#
# $$U S V^\top = (X_d W_x)^\top (Y_d W_y)$$

# %%
u, s, vt = torch.linalg.svd((x_d @ w_x).T @ (y_d @ w_y), full_matrices=False)
lines(range(1, len(s) + 1), {"correlation": s}, "Shared axis", "Correlation between the languages")

# %% [markdown]
# The first axes are common to both languages, and the last are noise. So **re-weight** each axis
# by the root of its correlation, on both sides. Last, **de-whiten**, to give each language its
# own variances back:
#
# $$X_C = X W_x U S^{1/2}\, U^\top W_x^{-1} U, \qquad Y_C = Y W_y V S^{1/2}\, V^\top W_y^{-1} V$$


# %%
def steps(rows, whiten, turn):
    rotated = whiten @ turn
    weighted = rotated * s.sqrt()
    restored = weighted @ turn.T @ power(rows, 0.5) @ turn
    return {"rotated": turn, "whitened": rotated, "re-weighted": weighted, "de-whitened": restored}


of_x, of_y = steps(x_d, w_x, u), steps(y_d, w_y, vt.T)
x_c, y_c = unit(x @ of_x["de-whitened"]), unit(y @ of_y["de-whitened"])
space = correspond(x, y, pairs).space
ours, librarys = (a[:500] @ b[:500].T for a, b in ((x_c, y_c), space(x, y)))
assert torch.allclose(ours, librarys, atol=1e-2)

# %% [markdown]
# The picture follows 150 pairs through the steps, on a well-shared axis (across) and a poorly
# shared one (up). It starts with the rotation alone, so that all four frames have the same axes.

# %%
shown, axes = pairs[:: max(1, len(pairs) // 150)], [0, len(s) * 9 // 10]


def cloud(language, rows, matrix):
    positions = (language.vectors[rows] @ matrix)[:, axes]
    return Points(positions / positions[:, 0].std(), [language.words[row] for row in rows])


frames = {
    name: {
        "source": cloud(example.source, shown[:, 0], of_x[name]),
        "target": cloud(example.target, shown[:, 1], of_y[name]),
    }
    for name in of_x
}
movie(frames, "Step: ", f"Axis 1, correlation {s[0]:.2f}", f"Axis {axes[1] + 1}, {s[axes[1]]:.2f}")

# %% [markdown]
# Whitening makes the cloud round, which inflates the noisy axis. Re-weighting flattens it again,
# this time because the languages disagree there. What does each step buy?

# %%
scores = {"the rough map F": example.score(directions[0])}
scores["Procrustes"] = example.score(procrustes(x, y, pairs))
scores |= {name: example.score(Space.linear(of_x[name], of_y[name])) for name in list(of_x)[1:]}
bars(scores, {"right": scores.values()}, "Words translated correctly (%)")

# %%
say(
    f"From the same induced dictionary, Procrustes reaches {scores['Procrustes']:.1f}% and the "
    f"full recipe {scores['de-whitened']:.1f}%."
)

# %% [markdown]
# ## The score so far

# %%
so_far = story.scores(2)
bars(so_far, {"right": so_far.values()}, "Words translated correctly (%)")

# %% [markdown]
# ## Summary
#
# Mutual neighbours under both maps make a dictionary that is better than either map. Re-weighting
# turns it into a shared space in which the directions that the languages agree on count most.
# Both steps commit to hard pairs, right or wrong. [Transform](04_transform.ipynb) lets a word
# hedge.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# The power of $S$ is $1/2$ on each side. What do you expect at 0, and at 2? Try them.

# %% tags=["solution"]
powers = [0, 0.25, 0.5, 1, 2]
curve = [
    example.score(correspond(x, y, pairs, CorrespondSettings(reweight=p)).space) for p in powers
]
lines(powers, {"right": curve}, "Power of S on each side", "Words translated correctly (%)")

# %% [markdown] tags=["exercise"]
# The paper whitens with the covariance of the whole vocabulary, and VecMap, which it cites, with
# that of the dictionary's rows. Does it matter?

# %% tags=["solution"]
other = correspond(x, y, pairs, CorrespondSettings(whiten="vocabulary")).space
table(
    ["Whitened rows", "Right (%)"],
    [("dictionary", example.score(space)), ("vocabulary", example.score(other))],
)

# %% [markdown] tags=["exercise"]
# Give half of the pairs a wrong partner. Will the accuracy halve?

# %% tags=["solution"]
spoilt = pairs.clone()
spoilt[::2, 1] = spoilt[::2, 1].roll(len(pairs) // 5)
say(
    f"It goes from {example.score(space):.0f}% to "
    f"{example.score(correspond(x, y, spoilt).space):.0f}%. Random mistakes pull in all "
    "directions and largely cancel, while the right pairs all pull one way. That is why "
    "learning from one's own noisy dictionary works."
)
