# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% tags=["parameters"]
data = "bert-en-de"
seed = 0
device = "auto"
preset = "quick"

# %% [markdown]
# # Translation without a dictionary
#
# Train a model on English, and another on German. Each gives every word a vector. With no
# dictionary, no translated text and no look at how a word is spelt, we can find which of their
# words translate each other. This book shows how, for a reader who knows linear algebra and some
# PyTorch.

# %%
from biospere_lib.companion.experiments import load_example
from biospere_lib.companion.figures import describe, diagram
from biospere_lib.companion.figures.words import before_and_after
from biospere_lib.companion.recording import begin, record

begin("intro", globals())
example = load_example(data, device)
alignment = example.fitted(seed, preset)
record(seconds=alignment.report["seconds"], precision=example.score_of(alignment))
before_and_after(example, alignment)

# %% [markdown] tags=["caption"]
# Each square is the [cosine](glossary.md#cosine) between a word and a word of the other language,
# so a strong diagonal is translation. Move the slider to see the same vectors as they were trained.
# The alignment is by `fast`, this book's default, which took {{seconds:.0f}} s and gets
# {{precision:.0f}}% of the test words right.

# %%
describe(example, alignment)

# %% [markdown]
# ## The method
#
# The book is a companion to a paper by Oprea, Dutta and Assem (2020), whose method is called
# BioSpere. It teaches that method, tests the paper's claims, and adds a quicker method called
# `fast`. Every chapter is a notebook that runs, and every number is labelled as the paper's or
# comes from a run of ours.

# %%
diagram()

# %% [markdown]
# ## In twenty minutes
#
# Read the text and play the figures, and pass over the code.
#
# 1. [Neighbours translate each other](../notebooks/01_shape.ipynb#neighbours-translate-each-other),
#    and the rotation that follows: why it is possible at all. Five minutes.
# 2. [Align](../notebooks/02_align.ipynb), as far as the film of the turning clouds: a start from
#    nothing. Five minutes.
# 3. [Inducing a dictionary](../notebooks/03_correspond.ipynb#inducing-a-dictionary), and
#    [watching one grow](../notebooks/05_generate.ipynb#watch-a-dictionary-grow). Four minutes.
# 4. [Signs that mislead](../notebooks/10_failure.ipynb#signs-that-mislead), and how we know that it
#    worked. Four minutes.
# 5. [The explorer](explorer.ipynb): try words of your own. Two minutes.
#
# ## With more time
#
# | You want to | Go to |
# | --- | --- |
# | Understand all of it | [Chapter 1](../notebooks/01_shape.ipynb), then on in order, with the [glossary](glossary.md) at hand |
# | Align your own vectors | [Chapter 9](../notebooks/09_your_vectors.ipynb), or [the command](reference/command.md) |
# | Know whether the paper holds | [The reproduction report](claims.ipynb) |
# | Compare methods | [Chapter 11](../notebooks/11_methods.ipynb) |
# | Rerun it with other parameters or data | [Running experiments](reference/running.md) |
# | Teach from it | [The teacher's guide](teaching.md) |
#
# ## How to cite
#
# This is an independent implementation, which the paper's authors have not endorsed. Cite the paper
# for the method, and the software for results that it produced. The source has both in
# `CITATION.cff`.
#
# ```bibtex
# @misc{oprea2020biospere,
#   author = {Oprea and Dutta and Assem},
#   title = {Unsupervised Word Translation Pairing using Refinement based Point Set Registration},
#   year = {2020},
#   eprint = {2011.13200},
#   archivePrefix = {arXiv}
# }
# @software{biospere,
#   author = {{The BioSpere contributors}},
#   title = {BioSpere: a library and a book on unsupervised word translation}
# }
# ```
