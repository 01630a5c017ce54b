# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Evaluation: what a score means
#
# Papers in this field are compared by one number, often to a tenth of a point. What does it
# count, how sure is it, and what do its errors look like? You need only [chapter
# 1](01_shape.ipynb).

# %% tags=["parameters"]
data = "bert-en-de"
seed = 0
device = "auto"
preset = "quick"

# %%
import math
from statistics import mean

import biospere_lib as bs
from biospere_lib.companion.experiments import load_example
from biospere_lib.companion.figures import bars, lines, say, table
from biospere_lib.core.statistics import wilson_interval

example = load_example(data, device)
alignment, gold = example.fitted(seed, preset), example.dataset.gold()
result = bs.evaluate(alignment, gold)

# %% [markdown]
# ## The protocol
#
# We follow MUSE (Conneau et al., 2018), as the paper does. A *gold* dictionary lists one or more
# translations of each test word. We rank the whole target vocabulary for the word, and note the
# rank of its best gold translation. Over $n$ words,
#
# $$\text{P@}k = \frac{1}{n} \sum_i [\text{rank}_i \le k], \qquad \text{MRR} = \frac{1}{n} \sum_i \frac{1}{\text{rank}_i}$$

# %%
ranks = [answer.rank for answer in result.answers]  # infinite beyond the tenth place


def precision_at(k):
    return 100 * mean(rank <= k for rank in ranks)


assert math.isclose(precision_at(1), result.csls.precision_at_1)
assert math.isclose(100 * mean(1 / rank for rank in ranks), result.csls.mrr)
table(
    ["Ranking", "P@1", "P@5", "P@10", "MRR"],
    [
        (name, s.precision_at_1, s.precision_at_5, s.precision_at_10, s.mrr)
        for name, s in (("CSLS", result.csls), ("cosine", result.cosine))
    ],
)

# %%
say(
    f"These are our scores for fast, this book's default, on {data}, against “{gold.name}”. "
    f"{result.words:,} words were scored, a coverage of {result.coverage:.0f}%: a word is "
    "skipped if it, or every translation of it, has no vector. The ranking is over "
    f"{len(alignment.target):,} targets. The paper ranks 200,000, which is harder, and uses "
    "other vectors, so its scores cannot be compared with those on smaller tables."
)

# %% [markdown]
# The built-in English and German dictionary is model-labelled: a language model wrote it for this
# project, without seeing any aligner's output. It favours words with a clear translation, so it
# gives higher scores than MUSE's. Always say which dictionary a score is on.
#
# ## How sure is it?
#
# The test words are a sample. If a share $p$ of $n$ words is right, Wilson's 95% interval, with
# $z = 1.96$, is
#
# $$\frac{np + z^2/2 \pm z \sqrt{np(1-p) + z^2/4}}{n + z^2}$$


# %%
def interval(p, n, z=1.959964):
    half = z * math.sqrt(n * p * (1 - p) + z**2 / 4)
    return [100 * (n * p + z**2 / 2 + sign * half) / (n + z**2) for sign in (-1, 1)]


p = precision_at(1) / 100
assert math.isclose(interval(p, len(ranks))[0], result.csls.interval[0])
sizes = [50, 100, 200, 500, 1500, 5000, 20_000]
low, high = zip(*(interval(p, n) for n in sizes))
lines(sizes, {"upper end": high, "lower end": low}, "Test words", "P@1 (%)", log_x=True)

# %% tags=["hide-input"]
lowest, highest = interval(0.8, 1500)
say(
    f"Our interval is {result.csls.interval[0]:.1f} to {result.csls.interval[1]:.1f}. With the "
    f"paper's 1,500 test words a score of 80 means {lowest:.1f} to {highest:.1f}. Most gaps "
    "between the leading methods in its Table 1 are under one point."
)

# %% [markdown]
# ## Frequent words and rare ones
#
# A rare word was seen less often, so its vector is noisier. We sort the test words by frequency
# and score each fifth.

# %%
ordered = sorted(result.answers, key=lambda answer: alignment.source.row(answer.word))
fifths = [ordered[len(ordered) * n // 5 : len(ordered) * (n + 1) // 5] for n in range(5)]
bars(
    [f"to rank {alignment.source.row(fifth[-1].word) + 1:,}" for fifth in fifths],
    {f"P@{k}": [100 * mean(one.rank <= k for one in fifth) for fifth in fifths] for k in (1, 10)},
    "Words right (%)",
)

# %% [markdown]
# The most frequent words are not always the easiest: they have many senses, and function words
# often lack a single counterpart.
#
# ## A gallery of errors
#
# Near misses have a gold translation in the first ten. Far misses do not.

# %%
near = [one for one in ordered if 1 < one.rank <= 10]
far = [one for one in ordered if one.rank > 10]
table(
    ["Miss", "Word", "Our answer", "Gold"],
    [
        (kind, one.word, one.translation, ", ".join(one.gold[:3]))
        for kind, misses in (("near", near), ("far", far))
        for one in misses[:: max(1, len(misses) // 8)][:8]
    ],
)

# %% [markdown]
# Look for four kinds: the right word in another inflection; a good translation that the gold
# lacks; a word of the same family, such as an opposite; and a word whose sense the other language
# splits. Only the last two are the aligner's fault, and the score counts all four.
#
# ## Which answers to trust
#
# Without gold data, the scores of a word's 20 best candidates still say something. Our
# *confidence* is a softmax over them and over one more option, with a fixed score $s_0$, that the
# word has no translation here:
#
# $$\text{confidence}_j = \frac{e^{15 s_j}}{e^{15 s_0} + \sum_i e^{15 s_i}}, \qquad s_0 = 0.1$$

# %%
found = alignment.translate([one.word for one in ordered], k=20)
weights = [math.exp(15 * one.score) for one in found[ordered[0].word]]
expected = weights[0] / (math.exp(15 * 0.1) + sum(weights))
assert math.isclose(expected, found[ordered[0].word][0].confidence, rel_tol=1e-3)

by_confidence = sorted(ordered, key=lambda one: -found[one.word][0].confidence)
shares = range(10, 101, 10)
right = [
    100 * mean(one.rank == 1 for one in by_confidence[: len(by_confidence) * s // 100])
    for s in shares
]
lines(shares, {"right": right}, "Most confident share of the words (%)", "Right (%)")

# %%
say(
    f"The most confident tenth is {right[0]:.0f}% right, and the most confident half "
    f"{right[4]:.0f}%. The confidence is good for sorting, but it is not a calibrated "
    "probability."
)

# %% [markdown]
# ## Summary
#
# A score depends on the dictionary, the coverage and the size of the vocabulary, and is uncertain
# by a point or two. With that in mind we can [take the method apart](07_ablation.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# Keep only the first gold translation of each word. How much does the score fall?

# %% tags=["solution"]
strict = bs.Dictionary(list(dict(reversed(example.gold.pairs)).items()))
say(
    f"From {precision_at(1):.1f} to {bs.evaluate(alignment, strict).csls.precision_at_1:.1f}, "
    "for the same alignment. The dictionary's generosity is part of every score."
)

# %% [markdown] tags=["exercise"]
# Score the other direction. Why need it not be the same?

# %% tags=["solution"]
back = bs.evaluate(alignment, example.dataset.gold(reverse=True), reverse=True)
say(
    f"It is {back.csls.precision_at_1:.1f} on {back.words:,} words. The test words differ, "
    "and a dictionary that is merely turned round lacks many of their right translations."
)

# %% [markdown] tags=["exercise"]
# How many test words make the interval of a score near 80 no wider than one point?


# %% tags=["solution"]
def width(n):
    low, high = wilson_interval(round(0.8 * n), n)
    return high - low


say(
    f"About {next(n for n in range(500, 10**6, 500) if width(n) <= 1):,}. Two methods scored on "
    "the same words can be told apart with fewer, by counting only the words on which they "
    "differ."
)
