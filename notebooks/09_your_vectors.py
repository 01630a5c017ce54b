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
# This chapter is a template. Give it two files, and it aligns them, shows what it found, and
# saves the result. It needs none of the earlier chapters.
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
data = "bert-en-de"
seed = 0
device = "auto"

# %%
import tempfile
from pathlib import Path

import torch

import biospere_lib as bs
from biospere_lib.companion.figures import Points, lines, say, scatter, table
from biospere_lib.formats.results import check_destination

# %% [markdown]
# ## Load
#
# `load_embeddings` reads word2vec, GloVe and fastText files and [several other
# forms](../book/reference/formats.md). Three things matter more than the format.
#
# - **The rows are in order of frequency**, most frequent first, as those tools write them.
# - **The corpora are about similar things.** Wikipedia aligns with Wikipedia more easily than
#   with recipes.
# - **There are thousands of words a side.** The dimensions may differ.

# %%
if out:
    check_destination(Path(out), overwrite=False)  # before the long work
if source or target:
    first, second = (bs.load_embeddings(path, max_vocab) for path in (source, target))
    answers = bs.load_dictionary(gold) if gold else None
else:
    pair = bs.load_dataset(data, max_vocab)
    first, second, answers = pair.source, pair.target, pair.gold()
table(
    ["Words", "Dimensions", "The first, which should be the commonest"],
    [(len(side), side.dimensions, " ".join(side.words[:8])) for side in (first, second)],
)

# %% [markdown]
# ## Fit
#
# `fit` returns an alignment only if it passes the verdict. Otherwise it raises `NotAlignedError`,
# which says [what to try next](10_failure.ipynb).

# %%
alignment = bs.fit(first, second, seed=seed, device=device)
say(f"Aligned: {alignment.report['verdict']['reason']}.")

# %% [markdown]
# ## Look at it
#
# The dictionary holds the pairs that choose each other, each with a confidence. Hover along the
# cloud to find where the pairs stop being translations; that is your threshold.

# %%
pairs = alignment.dictionary()
sample = pairs[:: max(1, len(pairs) // 800)]
positions = [(first.row(one.source) + 1, one.confidence) for one in sample]
labels = [f"{one.source} → {one.target}" for one in sample]
scatter({"pairs": Points(positions, labels)}, "Frequency rank of the source word", "Confidence")

# %%
found = alignment.translate([one.source for one in sample[:: max(1, len(sample) // 8)]], k=3)
table(
    ["Word", "Best", "Second", "Third"],
    [(w, *(f"{t.word} ({t.confidence:.2f})" for t in best)) for w, best in found.items()],
)

# %%
if answers:
    result = bs.evaluate(alignment, answers)
    say(f"Our precision at 1 on “{answers.name}” is {result.csls.precision_at_1:.1f}%.")

# %% [markdown]
# ## Keep it
#
# The folder holds both vocabularies in the shared space, as text that gensim reads, with the
# dictionary, a report and the maps. Each side's map is a short chain of steps,
#
# $$x \leftarrow \operatorname{unit}(x A + b),$$
#
# so it also serves vectors that fitting never saw.

# %%
with tempfile.TemporaryDirectory() as scratch:
    alignment.save(out or scratch)
    files = [(p.name, p.stat().st_size / 1e6) for p in sorted(Path(out or scratch).glob("[!.]*"))]
table(["File", "MB"], files)

vector = torch.nn.functional.normalize(first.vectors[-1:].to(alignment.source.vectors.device))
for step in alignment.space.source.steps:
    vector = torch.nn.functional.normalize(step(vector))
assert torch.allclose(vector, alignment.map(first.vectors[-1:]), atol=1e-4)

# %% [markdown]
# ## Summary
#
# Load, fit, look, save. [The command](../book/reference/command.md) does the same in one line,
# `biospere align en.vec de.vec --out en-de`.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# Translate a vector that is no word: the mean of two source words.

# %% tags=["solution"]
a, b = list(found)[1:3]
between = alignment.map((first.vectors[first.row(a)] + first.vectors[first.row(b)]) / 2)
nearest = (alignment.target.vectors @ between).topk(4).indices
say(f"Between “{a}” and “{b}” lie: {', '.join(second.words[row] for row in nearest)}.")

# %% [markdown] tags=["exercise"]
# How many pairs remain as you raise the threshold on confidence?

# %% tags=["solution"]
thresholds = [n / 10 for n in range(10)]
counts = [sum(one.confidence >= threshold for one in pairs) for threshold in thresholds]
lines(thresholds, {"pairs": counts}, "Lowest confidence kept", "Pairs")

# %% [markdown] tags=["exercise"]
# Translate each of the 1,000 most frequent words there and back. How many come home?

# %% tags=["solution"]
there = {
    word: best[0].word
    for word, best in alignment.translate(alignment.sides()[0].words[:1000], 1).items()
}
back = alignment.translate(set(there.values()), 1, reverse=True)
home = sum(back[translation][0].word == word for word, translation in there.items())
say(
    f"{home:,} of {len(there):,}. A round trip flags doubtful words, but it is no verdict on the "
    "whole: a wrong map has mutual pairs too."
)
