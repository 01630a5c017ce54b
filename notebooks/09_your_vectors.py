# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Your own vectors
#
# You have two files of word vectors. How do you align them, and decide which translations to keep?
#
# This chapter is a template, and needs none of the earlier ones. Give it two files, and it aligns
# them with `fast`, this book's default, shows what it found, and saves the result:
#
# ```sh
# biospere run your_vectors -p source en.vec -p target de.vec -p out en-de
# ```

# %% tags=["parameters"]
source = ""  # a file of word vectors; with none, `data` stands in
target = ""
gold = ""  # a dictionary to score with, if you have one
out = ""  # a folder for the result; with none, nothing is kept
max_vocab = 200000
data = "bert-en-de"  # a data set's name, or a folder of your own files
seed = 0
device = "auto"
preset = "quick"

# %%
import tempfile
from pathlib import Path

import torch

import biospere_lib as bs
from biospere_lib.companion.course.checks import check
from biospere_lib.companion.figures import Points, diagram, far_apart, library_code, scatter, table
from biospere_lib.companion.recording import begin, record
from biospere_lib.core.maps import Chain
from biospere_lib.formats.results import check_destination

begin("09_your_vectors", globals())

# %%
diagram("Vectors", "Translations")

# %% [markdown]
# ## Load
#
# `load_embeddings` reads word2vec, GloVe and fastText files, and
# [several other forms](../book/reference/formats.md). Three things matter more than the format.
#
# - **The rows are in order of frequency**, most frequent first, as those tools write them.
# - **The texts were about similar things.** Wikipedia aligns with Wikipedia more easily than with
#   recipes.
# - **There are thousands of words a side.** The numbers of dimensions may differ.
#
# A [gold dictionary](../book/glossary.md#gold-dictionary), which lists right translations, is
# optional. It only ever scores.

# %%
if out:
    check_destination(Path(out), overwrite=False)  # before the long work
if source or target:
    first, second = (bs.load_embeddings(path, max_vocab) for path in (source, target))
    answers = None
else:
    pair = bs.load_dataset(data, max_vocab)
    first, second, answers = pair.source, pair.target, pair.dictionaries and pair.gold()
if gold:
    answers = bs.load_dictionary(gold, vocabularies=(first, second))

# %% tags=["hide-input"]
table(
    ["Words", "Dimensions", "The first, which should be the commonest"],
    [(len(side), side.dimensions, " ".join(side.words[:8])) for side in (first, second)],
)

# %% [markdown]
# ## Fit
#
# `fit` returns an [alignment](../book/glossary.md#alignment) only if it passes the
# [verdict](../book/glossary.md#verdict), our test of whether a map is real. Otherwise it raises
# `NotAlignedError`, which says [what to try next](10_failure.ipynb).

# %%
alignment = bs.fit(first, second, seed=seed, device=device, preset=preset)
pairs = alignment.dictionary()

# %%
record(
    reason=alignment.report["verdict"]["reason"],
    pairs=len(pairs),
    seconds=alignment.report["seconds"],
)

# %% [markdown]
# This pair passed: {{reason}}. Its dictionary has {{pairs}} pairs of words that choose each other.

# %% [markdown]
# ## Look at it
#
# Each pair has a [confidence](../book/glossary.md#confidence) between 0 and 1, which is good for
# sorting.

# %% tags=["hide-input"]
sample = pairs[:: max(1, len(pairs) // 800)]
places = [(first.row(one.source) + 1, one.confidence) for one in sample]
labels = [f"{one.source} → {one.target}" for one in sample]
scatter(
    {"pairs": Points(places, labels, far_apart(places))},
    "The source word's rank in frequency",
    "Confidence",
)

# %% [markdown] tags=["caption"]
# A sample of the dictionary. Read or hover from the top downwards, until the pairs stop being
# translations. That height is your threshold.

# %%
found = alignment.translate([one.source for one in sample[:: max(1, len(sample) // 6)]], k=3)

# %% tags=["hide-input"]
table(
    ["Word", "Best", "Second", "Third"],
    [(w, *(f"{t.word} ({t.confidence:.2f})" for t in best)) for w, best in found.items()],
)

# %% [markdown]
# If you have gold, score with it. [Precision at 1](../book/glossary.md#precision-at-k) is the share
# of its words whose first answer is right.

# %%
if answers:
    precision = bs.evaluate(alignment, answers).csls.precision_at_1
    table(["Gold", "Our precision at 1"], [(answers.name, precision)])
    record(scored_on=answers.name, precision=precision)

# %% [markdown]
# ## New vectors
#
# Each side's map is a short chain of steps, with the rows scaled to length one before and after
# each:
#
# $$x \leftarrow \operatorname{unit}(x A + b)$$

# %%
library_code(Chain.__call__, "x = unit(x /", "x = unit(step(x))")

# %% [markdown]
# So it also serves vectors that fitting never saw. `alignment.map` puts them in the shared space.
# `alignment.translate_vectors` goes on to rank the targets by [CSLS](../book/glossary.md#csls),
# just as `translate` does for words. Here it gets two words' vectors, and then their mean, which is
# no word's.

# %%
a, b = list(found)[1:3]
vectors = first.vectors[[first.row(a), first.row(b)]]
ranked = alignment.translate_vectors(torch.cat([vectors, vectors.mean(0, keepdim=True)]), k=4)
assert ranked[0][0].word == found[a][0].word

# %% tags=["hide-input"]
table(
    ["Vector", "Its best translations"],
    [
        (name, ", ".join(one.word for one in best))
        for name, best in zip((a, b, "their mean"), ranked)
    ],
)

# %% [markdown]
# ## Keep it
#
# The folder holds both vocabularies in the shared space, as text that gensim reads, with the
# dictionary, a report and the maps. `bs.load_alignment` opens it again.

# %%
with tempfile.TemporaryDirectory() as scratch:
    alignment.save(out or scratch)
    files = [(p.name, p.stat().st_size / 1e6) for p in sorted(Path(out or scratch).glob("[!.]*"))]
table(["File", "MB"], files)

# %% [markdown]
# ## What we learned
#
# - Load, fit, look and save. [The command](../book/reference/command.md) does it in one line:
#   `biospere align en.vec de.vec --out en-de`.
# - Read some pairs before you choose a threshold on confidence.
# - The maps work on any vector from the same model.
# - The earlier chapters can
#   [run on a folder of your files](../book/reference/running.md#your-own-data) too.
#
# ## Exercises
#
# Write each function from its arguments alone. In the notebook, the cell below it checks it at
# once.

# %% [markdown] tags=["exercise"]
# **Exercise 9.1: a step of the map.** Apply one step to some raw vectors.


# %% tags=["solution"]
def apply_step(vectors, matrix, offset):
    """From (n, d) vectors, a (d, e) matrix and e offsets to (n, e) unit rows."""
    moved = vectors / vectors.norm(dim=1, keepdim=True) @ matrix + offset
    return moved / moved.norm(dim=1, keepdim=True)


# %% [markdown] tags=["solution"]
# The offset was fitted to rows of length one, so it means something else to a longer row.

# %% tags=["check"]
check("9.1", apply_step)

# %% [markdown] tags=["exercise"]
# **Exercise 9.2: confidence.** Multiply each word's scores by 15 and take their softmax, with one
# more rival whose score is 0.1. [Chapter 6](06_evaluation.ipynb) has the formula.


# %% tags=["solution"]
def confidence(scores):
    """From an (n, k) tensor of CSLS scores to another of confidences."""
    with_none = torch.cat([scores, torch.full((len(scores), 1), 0.1)], dim=1)
    return (15 * with_none).softmax(dim=1)[:, :-1]


# %% [markdown] tags=["solution"]
# Without the extra rival, the best of a bad lot would look as sure as a true translation.

# %% tags=["check"]
check("9.2", confidence)
