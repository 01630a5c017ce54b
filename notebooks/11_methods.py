# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Fourteen methods, one protocol
#
# The paper compares itself with a dozen other methods. What sets them apart, and which should you
# use?
#
# Its figures for these *baselines* come from several sources. Here each is a value of `--method`,
# so all can run on the same vectors with the same test. You need chapters 1 to 3 and 6. These are
# our implementations, so a failure here is not a failure of the original on its own data.

# %% tags=["parameters"]
data = "bert-en-de"  # a data set's name, or a folder of your own files
seed = 0
device = "auto"
preset = "quick"

# %%
import biospere_lib as bs
from biospere_lib.companion.course.checks import check
from biospere_lib.companion.experiments import load_example, recorded
from biospere_lib.companion.figures import (
    Points,
    bars,
    describe,
    diagram,
    library_code,
    say_recorded,
    scatter,
    table,
)
from biospere_lib.companion.figures.scores import score_table
from biospere_lib.companion.recording import begin, record
from biospere_lib.companion.report.claims import SUPERVISED, UNSUPERVISED
from biospere_lib.companion.report.departures import departures
from biospere_lib.companion.report.intervals import paired_interval
from biospere_lib.companion.report.results import Results, right_words
from biospere_lib.fitting import attempt
from biospere_lib.methods import BASELINES, METHODS
from biospere_lib.sentences import sentence_vectors

begin("11_methods", globals())

# %%
diagram("Align")

# %% [markdown]
# ## Four ways to start
#
# Every method needs a first hint and a way to improve on it, and they differ most in the hint. A
# method is *supervised* if it is given known pairs, and *unsupervised* if it is not.
#
# - **Fool a discriminator.** `muse` trains a [GAN](../book/glossary.md#adversarial-training) one
#   way, and `biospere` in a cycle. `adv-auto` trains one between learned codes of the words.
#   `sinkhorn` has a loss that estimates how far the points of one cloud must move to cover the
#   other.
# - **Compare inner distances.** `vecmap`, `gromov-wasserstein`, `wasserstein-procrustes`, `umh` and
#   `fast` start from the similarities within each language, which no rotation changes. They go on
#   by [self-learning](../book/glossary.md#self-learning), with a random or a soft matching.
# - **Try often.** `icp` matches [principal components](../book/glossary.md#principal-components)
#   with random signs, many times, and keeps the best.
# - **Be told.** Given a [seed dictionary](../book/glossary.md#seed-dictionary), `procrustes` fits a
#   rotation, `geomm` a rotation and a way to measure distance, `rcsls` CSLS itself, and `dema` a
#   likelihood.
#
# The second family has more in common than its names suggest. Gromov-Wasserstein looks for the
# matching $P$ under which the similarities within the two languages agree best. For dot products,
# that is the matching with the largest $X^\top P Y$, which is what [chapter 8](08_beyond.ipynb)
# climbs:
#
# $$\begin{gathered}
# \sum_{ijkl} P_{ij} P_{kl} \, (x_i \cdot x_k)(y_j \cdot y_l) \\
# = \lVert X^\top P Y \rVert^2
# \end{gathered}$$
#
# ## Being told
#
# The supervised methods are quick enough to run now. Each gets half of the gold words as its seeds,
# and is scored on the other half. `fast` can take seeds too.

# %%
example = load_example(data, device)
taught = set(list(dict.fromkeys(word for word, _ in example.gold.pairs))[::2])
seeds = bs.Dictionary([pair for pair in example.gold.pairs if pair[0] in taught])
options = {"seed": seed, "device": device, "preset": preset, "seed_dictionary": seeds}
scores = {
    method: example.score_of(attempt(example.source, example.target, method=method, **options))
    for method in (*SUPERVISED, "fast")
}

# %%
describe(example)

# %% tags=["hide-input"]
record(gold=example.gold.name, seed_words=len(taught), **scores)
bars(scores, {"right": scores.values()}, "Other gold words right (%)")

# %% [markdown] tags=["caption"]
# Five methods with the same seeds. A loss can only fit the pairs that it is given, while
# self-learning goes on to find more. The fewer the seeds are for the dimensions, the more that
# matters.

# %% [markdown]
# ## An easy pair
#
# The unsupervised baselines take minutes each, so the rest of this chapter reads recorded runs,
# with the quick presets. They are on the vectors that come with spaCy, a library for processing
# text. Its German and French vectors were made by one recipe, so they are easier to align with each
# other than with its English.
#
# Every method is scored on the same words, none of which is among the supervised methods' seeds. †
# marks a method whose settings this pair had a part in. The three that train long GANs are in the
# [reproduction report](../book/claims.ipynb), on harder pairs.

# %% tags=["hide-input"]
easy, hard, pair = Results("methods"), Results("spacy-table1"), "spacy-de-fr"
names = [name for name in (*SUPERVISED, *UNSUPERVISED, *METHODS) if (name, pair) in easy.cells]
say_recorded(easy.record)
score_table(
    easy, "Ours, on 10,000 words a side, with one seed. Gold is by way of English.", names, [pair]
)

# %% tags=["remove-input"]
tried = [name for name in UNSUPERVISED if name in names]
arrived = [easy.score(name, pair) for name in tried if easy.aligned(name, pair)]
counts = [sum(hard.aligned(name, one) for name in tried) for one in hard.pairs]
record(
    recorded_easy=f"{len(arrived)} of these {len(tried)}",
    recorded_scores=f"{min(arrived):.0f} and {max(arrived):.0f}",
    recorded_hard=f"{min(counts)} to {max(counts)}",
)

# %% [markdown]
# Here {{recorded_easy}} unsupervised baselines align the pair, with scores between
# {{recorded_scores}} as the mean of both directions. On each of the report's four pairs with
# English, {{recorded_hard}} of them do.


# %% tags=["hide-input"]
def marks(results, pair, notable):
    own = {name: runs[0] for (name, one), runs in results.cells.items() if one == pair}
    places = [(run["seconds"], results.score(name, pair)) for name, run in own.items()]
    return Points(places, list(own), [n for n, name in enumerate(own) if name in notable])


both = {
    pair: marks(easy, pair, ["procrustes", "fast", "sinkhorn"]),
    "spacy-en-de": marks(hard, "spacy-en-de", ["biospere", "icp"]),
}
scatter(both, "Seconds on one thread", "Right (%), mean of both ways").update_xaxes(
    type="log", nticks=6, tickformat="~g"
)

# %% [markdown] tags=["caption"]
# Score against time, on the easy pair and on a harder one, for supervised and unsupervised methods.
# Hover for the other names. Up and to the left is best, and a mark on the floor spent its time and
# found nothing. The times were taken beside other work.

# %% [markdown]
# ## Are these the authors' methods?
#
# A win over a broken baseline says nothing. So we ran the released code of three of them beside our
# `paper` presets, on the same files of 10,000 words. Where the published schedule takes hours, both
# sides got the same shorter one. A short GAN converges only by luck, so both start `muse` from a
# rough map. The [interval](../book/glossary.md#interval) is over the test words, for one seed each.

# %% tags=["hide-input"]
checks = [recorded(f"authors-{name}") for name in ("muse", "rcsls", "gromov-wasserstein")]
table(
    ["Method", "Pair", "Schedule", "Theirs", "Ours", "Difference (95% interval)"],
    [
        (
            *(ours[key] for key in ("method", "data", "schedule")),
            *(100 * right_words([run]).mean() for run in (theirs, ours)),
            paired_interval(right_words([ours]), right_words([theirs])),
        )
        for theirs, ours in (one["rows"] for one in checks)
    ],
)
say_recorded(checks[0] | {"command": "python benchmarks/record_authors.py METHOD CHECKOUT"})

# %% tags=["remove-input"]
theirs, (ours,) = recorded("vecmap-en-de")["precision"], easy.cells["vecmap", "bert-en-de"]
record(
    recorded_vecmap=f"{theirs[0]:.1f} and {theirs[1]:.1f}",
    recorded_our_vecmap=f"{ours['forward']:.1f} and {ours['backward']:.1f}",
)

# %% [markdown]
# [VecMap](../book/glossary.md#vecmap)'s own code ran its whole schedule on `bert-en-de`, and scored
# {{recorded_vecmap}} into German and into English. On the same files our quick preset scores
# {{recorded_our_vecmap}}.

# %% [markdown]
# The quick presets go further from their sources, to finish in minutes and to work on more than one
# pair. Four of them get *our trials*. A method that climbs from one start stops at the nearest
# optimum, so we run it many times on 1,000 frequent words and 50 principal components, starting
# from the matching of words of like rank. Each result gets a few rounds of Procrustes. The one with
# the best criterion gets twenty more, and the method goes on from there.
#
# All twelve baselines get normalised vectors and our [verdict](../book/glossary.md#verdict). This
# table is for looking things up.

# %% tags=["hide-input"]
table(
    ["Method", "Where it departs from its source", "Its quick preset"],
    [(name, *departures(name)[1:]) for name in BASELINES],
)

# %% [markdown]
# ## Finding sentences
#
# The paper announces one more test, but does not report it. A sentence must find its translation
# among 1,000, which come from the Tatoeba collection. Its vector is the sum of its distinct words,
# each weighted by how few of the $N$ sentences have it:
#
# $$\sum_{w} \max\Big(1, \log_{10} \frac{N}{N_w}\Big) \, x_w$$

# %%
library_code(sentence_vectors, "bags =", "idf =")

# %% tags=["hide-input"]
retrieval = recorded("retrieval")
say_recorded(retrieval)
bars(
    [f"{r['direction']}, {r['token_coverage']:.0f}% of tokens known" for r in retrieval["rows"]],
    {
        "CSLS": [r["csls"] for r in retrieval["rows"]],
        "cosine": [r["cosine"] for r in retrieval["rows"]],
    },
    "Sentences found (%)",
)

# %% [markdown] tags=["caption"]
# Sentences that find their translation, after `fast`. Read each bar with its share of known tokens:
# the Spanish table holds only nouns, so most of a sentence is invisible to it.

# %% [markdown]
# ## What we learned
#
# - Methods start by fooling a discriminator, by comparing inner distances, by trying often, or by
#   being told.
# - On a hard pair, they differ more in whether they arrive than in where. So the start is what
#   matters.
# - A win says something only if the baseline works. We checked four against their authors' code,
#   and the rest follow descriptions of theirs.
# - Use `fast`, give it seeds if you have them, and use the others to
#   [test a claim](../book/claims.ipynb).
#
# ## Exercises
#
# Write each function from its arguments alone. In the notebook, the cell below it checks it at
# once.

# %% [markdown] tags=["exercise"]
# **Exercise 11.1: Gromov-Wasserstein.** Compute the sum over $i$, $j$, $k$ and $l$ from the first
# section, with no loop and no table of $n \times n$.


# %% tags=["solution"]
def agreement(x, y, p):
    """From (n, d) and (m, d) vectors and an (n, m) matching to one number."""
    return (x.T @ p @ y).square().sum()


# %% [markdown] tags=["solution"]
# Regrouping the sum leaves a matrix of only $d \times d$, however many words there are.

# %% tags=["check"]
check("11.1", agreement)

# %% [markdown] tags=["exercise"]
# **Exercise 11.2: a sentence's vector.** Add up the weighted vectors of its distinct words, and
# scale the sum to length one.


# %% tags=["solution"]
def sentence_vector(vectors, weights, sentence):
    """From (n, d) vectors, n weights and a list of rows to d numbers."""
    total = sum(weights[row] * vectors[row] for row in set(sentence))
    return total / total.norm()


# %% [markdown] tags=["solution"]
# The weights keep words such as *the*, which nearly every sentence has, from drowning the rest.

# %% tags=["check"]
check("11.2", sentence_vector)
