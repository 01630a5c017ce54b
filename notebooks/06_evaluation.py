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
# Papers in this field are compared by one number, often to a tenth of a point. What does it count,
# how sure is it, and what do its errors look like?
#
# You need only [chapter 1](01_shape.ipynb). Any alignment will do as a subject, so we use one by
# `fast`, this book's default, which takes seconds. [Chapter 8](08_beyond.ipynb) explains it.

# %% tags=["parameters"]
data = "bert-en-de"  # a data set's name, or a folder of your own files
seed = 0
device = "auto"
preset = "quick"

# %%
import math
from statistics import mean

import biospere_lib as bs
from biospere_lib.alignment import confidence
from biospere_lib.companion.course.checks import check
from biospere_lib.companion.experiments import load_example
from biospere_lib.companion.figures import bars, describe, diagram, library_code, lines, table
from biospere_lib.companion.recording import begin, record
from biospere_lib.core.statistics import wilson_interval
from biospere_lib.evaluation import Scores

begin("06_evaluation", globals())

# %%
diagram("Translations")

# %%
example = load_example(data, device)
alignment = example.fitted(seed, preset)
result = bs.evaluate(alignment, example.dataset.gold())

# %%
describe(example, alignment)

# %% [markdown]
# ## The protocol
#
# The paper follows [MUSE](../book/glossary.md#muse) (Conneau et al., 2018), an earlier system whose
# test has become the standard. A [gold dictionary](../book/glossary.md#gold-dictionary) lists one
# or more translations of each test word. We rank the whole target vocabulary for the word, and note
# the rank of its best gold translation.
#
# [Precision at $k$](../book/glossary.md#precision-at-k), or P@$k$, is the share of the $n$ words
# whose rank is $k$ or better. The [mean reciprocal rank](../book/glossary.md#mrr), or MRR, gives a
# word 1 for first place, $\tfrac12$ for second, and so on down to tenth. We report both out of 100.
#
# $$\begin{aligned}
# \text{P@}k &= \frac{1}{n} \sum_i [\text{rank}_i \le k] \\
# \text{MRR} &= \frac{1}{n} \sum_i \frac{1}{\text{rank}_i}
# \end{aligned}$$

# %%
library_code(Scores.of, "at_1, at_5", "mrr =")

# %% tags=["hide-input"]
table(
    ["Ranked by", "P@1", "P@5", "P@10", "MRR"],
    [
        (name, s.precision_at_1, s.precision_at_5, s.precision_at_10, s.mrr)
        for name, s in (("CSLS", result.csls), ("cosine", result.cosine))
    ],
)

# %%
record(
    gold=example.gold.name,
    scored=result.words,
    coverage=result.coverage,
    targets=len(alignment.target),
    precision=result.csls.precision_at_1,
    low=result.csls.interval[0],
    high=result.csls.interval[1],
)

# %% [markdown]
# We scored {{scored}} words against {{targets}} targets. They are {{coverage:.0f}}% of the
# dictionary's words, which is called the *coverage*: a word is skipped if it has no vector, or if
# none of its translations has.

# %% [markdown]
# So a score depends on more than the method. The paper ranks 200,000 targets, and each extra one is
# another rival. The dictionary matters too. The one that comes with `bert-en-de` is model-labelled:
# a language model wrote it for this project, without seeing any aligner's output. It favours words
# with a clear translation, and so gives higher scores than MUSE's. Always say which dictionary a
# score is on.
#
# ## How sure is it?
#
# The test words are a sample, and another sample would give another score. A
# [95% interval](../book/glossary.md#interval) is the range of true scores that could plausibly have
# given ours. If a share $p$ of $n$ words is right, Wilson's interval, with $z = 1.96$, is
#
# $$\frac{np + z^2/2 \pm z \sqrt{np(1-p) + z^2/4}}{n + z^2}$$

# %%
library_code(wilson_interval)

# %% tags=["hide-input"]
sizes = [50, 100, 200, 500, 1500, 5000, 20_000]
lows, highs = zip(*(wilson_interval(round(0.8 * n), n) for n in sizes))
lines(sizes, {"upper end": highs, "lower end": lows}, "Test words", "P@1 (%)", log_x=True)

# %% [markdown] tags=["caption"]
# The interval around a score of 80. Four times the words make it half as wide. The paper has 1,500
# test words, which leaves about two points either way.

# %% [markdown]
# Our score is {{precision}}, with an interval from {{low}} to {{high}}.

# %% [markdown]
# Two methods that answer the same words can be told apart more finely, by counting only the words
# on which they differ. The [reproduction report](../book/claims.ipynb) does that.
#
# ## Frequent words and rare ones
#
# A rare word was seen less often, so its vector is noisier. But a very frequent word may have many
# senses, or no single counterpart. We sort the test words by frequency, and score each fifth.

# %%
ordered = sorted(result.answers, key=lambda answer: alignment.source.row(answer.word))
fifths = [ordered[len(ordered) * n // 5 : len(ordered) * (n + 1) // 5] for n in range(5)]

# %% tags=["hide-input"]
bars(
    [f"to rank {alignment.source.row(fifth[-1].word) + 1:,}" for fifth in fifths],
    {f"P@{k}": [100 * mean(one.rank <= k for one in fifth) for fifth in fifths] for k in (1, 10)},
    "Words right (%)",
)

# %% [markdown] tags=["caption"]
# Scores from the most frequent fifth of the test words, at the top, to the rarest. The gap between
# two bars is the words whose translation was close, but not first.

# %% [markdown]
# ## A gallery of errors
#
# A near miss has a gold translation among its first ten answers, and a far miss does not. Here are
# some of each kind that this run has.

# %% tags=["hide-input"]
near = [one for one in ordered if 1 < one.rank <= 10]
far = [one for one in ordered if one.rank > 10]
table(
    ["Miss", "Word", "Our answer", "Gold"],
    [
        (kind, one.word, one.translation, ", ".join(one.gold[:3]))
        for kind, misses in (("near", near), ("far", far))
        for one in misses[:: max(1, len(misses) // 6)][:6]
    ],
)

# %% [markdown]
# Real languages give four kinds of error: the right word in another inflection; a good translation
# that the gold lacks; a related word, such as an opposite; and a word whose senses the other
# language splits. Only the last two are the aligner's fault, and the score counts all four.
#
# ## Which answers to trust
#
# Without gold, the CSLS scores $s$ of a word's 20 best candidates still say something. Our
# [confidence](../book/glossary.md#confidence) is a softmax over them and one more option, with a
# fixed score $s_0$: that the word has no translation here.
#
# $$\frac{e^{15 s_j}}{e^{15 s_0} + \sum_i e^{15 s_i}}, \qquad s_0 = 0.1$$

# %%
library_code(confidence)

# %%
found = alignment.translate([one.word for one in ordered], k=1)
by_confidence = sorted(ordered, key=lambda one: -found[one.word][0].confidence)
shares = range(10, 101, 10)
tops = [by_confidence[: math.ceil(len(ordered) * share / 100)] for share in shares]
right = [100 * mean(one.rank == 1 for one in top) for top in tops]

# %% tags=["hide-input"]
lines(shares, {"right": right}, "Most confident words kept (%)", "Right (%)")

# %% [markdown] tags=["caption"]
# The score when only the most confident answers are kept. The higher the left end stands above the
# right, the more you gain by leaving doubtful words untranslated.

# %%
record(confident_half=float(right[4]))

# %% [markdown]
# The more confident half of the answers is {{confident_half}}% right, against {{precision}}% for
# all. Confidence is for sorting answers, and is not a calibrated probability. With all this in mind
# we can [take the method apart](07_ablation.ipynb).

# %% [markdown]
# ## What we learned
#
# - P@1 is the share of test words whose first answer is in the gold dictionary.
# - It depends on the dictionary, its coverage and the size of the vocabulary, as well as on the
#   method.
# - With the usual number of test words, it is uncertain by a point or two.
# - Confidence sorts the answers without gold.
#
# ## Exercises
#
# Write each function from its arguments alone. In the notebook, the cell below it checks it at
# once.

# %% [markdown] tags=["exercise"]
# **Exercise 6.1: precision.** Compute P@$k$ as a percentage.


# %% tags=["solution"]
def precision_at(ranks, k):
    """From a list of ranks, which count from 1, to one number."""
    return 100 * len([rank for rank in ranks if rank <= k]) / len(ranks)


# %% [markdown] tags=["solution"]
# Every word counts the same, however frequent it is and however many translations it has.

# %% tags=["check"]
check("6.1", precision_at)

# %% [markdown] tags=["exercise"]
# **Exercise 6.2: MRR.** Compute it out of 100. A rank beyond 10 counts as zero.


# %% tags=["solution"]
def mean_reciprocal_rank(ranks):
    """From a list of ranks, which count from 1, to one number."""
    return 100 * sum(1 / rank for rank in ranks if rank <= 10) / len(ranks)


# %% [markdown] tags=["solution"]
# A far miss adds nothing to the sum but still counts among the words.

# %% tags=["check"]
check("6.2", mean_reciprocal_rank)

# %% [markdown] tags=["exercise"]
# **Exercise 6.3: Wilson's interval.** Return its two ends as percentages. Then try it on the
# paper's step from 75.5 to 75.7, with 1,500 words.


# %% tags=["solution"]
def wilson(right, total):
    """From two counts to the lower and the upper end."""
    z, p = 1.96, right / total
    reach = z * math.sqrt(total * p * (1 - p) + z**2 / 4)
    return [100 * (right + z**2 / 2 + sign * reach) / (total + z**2) for sign in (-1, 1)]


# %% [markdown] tags=["solution"]
# It acts as if about two more words were right and two more wrong, so it has a width even when
# every word is right.

# %% tags=["check"]
check("6.3", wilson)
