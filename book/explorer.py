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
# # Word explorer
#
# Type a word of either language, or click one. You see its best translations by `fast`, this
# book's default, and its nearest neighbours in its own language. The page holds the 10,000 most frequent
# words of each side, and sends nothing anywhere.

# %%
from biospere_lib.companion.experiments import load_example
from biospere_lib.companion.figures.words import explorer

example = load_example(data, device)
explorer(example.fitted(seed), example.dataset.languages, example.familiar(1)[0][0])

# %% [markdown]
# In English and German, try a word with two senses (*spring*), an opposite (*cold*), a number,
# and a name. Where the vocabulary lacks a word's translation, the confidence is usually low.
