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

# %% [markdown]
# # Translation without a dictionary
#
# Take word vectors of two languages, trained apart. With no dictionary, no parallel text and no
# look at how a word is spelt, we can find which words translate each other. BioSpere is a published
# method for that, and this book teaches it, tests it, and adds a quicker method called `fast`.

# %%
from biospere_lib.companion.experiments import load_example
from biospere_lib.companion.figures import say
from biospere_lib.companion.figures.words import before_and_after

example = load_example(data, device)
alignment = example.fitted(seed)
before_and_after(example, alignment)

# %%
say(
    "Each square is the cosine of two words, and the dark diagonal is translation. Slide left "
    f"to see the same vectors as they were trained. This book's default, fast, aligned these "
    f"{len(example.source):,} words with {len(example.target):,} ({data}) in "
    f"{alignment.report['seconds']:.0f} s when the book was built. Its first answer is right for {example.score_of(alignment):.0f}% of "
    f"the words in the dictionary “{example.gold.name}”, which it never saw."
)

# %% [markdown]
# This book is a companion to the BioSpere paper (Oprea, Dutta and Assem, 2020), and an
# independent implementation of it. Every chapter is a notebook that runs, and every number is
# labelled as the paper's or comes from a run of ours.
#
# | You want to | Go to |
# | --- | --- |
# | Try some words | [The explorer](explorer.ipynb) |
# | Understand how it works | [Chapter 1](../notebooks/01_shape.ipynb), then on in order |
# | Watch the paper's method go from chance to its final score | [Chapter 2](../notebooks/02_align.ipynb) to [chapter 5](../notebooks/05_generate.ipynb) |
# | Align your own vectors | [Chapter 9](../notebooks/09_your_vectors.ipynb), or [the command](reference/command.md) |
# | Know whether to trust a result | [When it fails](../notebooks/10_failure.ipynb) |
# | Compare methods, or check the paper | [Chapter 11](../notebooks/11_methods.ipynb) and [the paper's claims](claims.ipynb) |
# | Rerun it with other parameters | [Running experiments](reference/running.md) |
# | Teach from it | [The teacher's guide](teaching.md) |
