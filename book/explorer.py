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
# # Word explorer
#
# Type a word of either language, or click one. You see its best translations by `fast`, this
# book's default, each with its [confidence](glossary.md#confidence), and its nearest neighbours in its
# own language. Case and accents are optional, and a misspelling gets suggestions. A word of both
# languages is shown for the one in which it is more frequent. The page holds up to 10,000 words of
# each side, and sends nothing anywhere.

# %%
from biospere_lib.companion.experiments import load_example
from biospere_lib.companion.figures import describe
from biospere_lib.companion.figures.words import explorer
from biospere_lib.companion.recording import begin

begin("explorer", globals())
example = load_example(data, device)
describe(example, alignment := example.fitted(seed, preset))
explorer(alignment, example.dataset.languages, example.spelt(example.familiar(1))[0][0])

# %% [markdown]
# In a real language, try a word with two senses (such as *spring*), one with an opposite (*cold*), a
# number and a name. Where the vocabulary lacks a word's translation, the confidence is usually low.
