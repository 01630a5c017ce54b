# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # From words to sentences
#
# A dictionary does not make a translator: words must be inflected, reordered, added and dropped.
# Can a model learn all of that without seeing one translated sentence?
#
# Two systems of 2018, by Artetxe et al. and by Lample et al., do. They start where our diagram
# ends, from aligned word vectors. You need [chapter 1](01_shape.ipynb) and a rough idea of a neural
# translator: an *encoder* reads a sentence, and a *decoder* writes one word by word, while it
# *attends* to the words that were read.

# %% tags=["parameters"]
seed = 0
device = "auto"
preset = "quick"
system = ""  # hybrid, artetxe or lample; with none, the preset's own
tiny_steps = 96

# %%
import random
import tempfile
from collections import Counter

import torch

import biospere_lib as bs
from biospere_lib import translation
from biospere_lib.companion.course.checks import check
from biospere_lib.companion.experiments import recorded
from biospere_lib.companion.figures import (
    bars,
    diagram,
    library_code,
    lines,
    panels,
    say_recorded,
    table,
)
from biospere_lib.companion.recording import begin, record
from biospere_lib.core.maps import Space
from biospere_lib.translation import noise

begin("12_sentences", globals())

# %%
diagram("Translations")

# %% [markdown]
# ## Two tiny languages
#
# We invent two languages. One says *red dog sees cat*, and the other says *dogo redo cato seeso*,
# in another order. Their word vectors are aligned already. The two training texts are drawn apart,
# so no sentence comes with its translation.

# %%
draw = random.Random(seed)
kinds = {
    "adjective": ["red", "big", "old", "shy", "wet", "sad", "odd", "new"],
    "noun": ["dog", "cat", "owl", "fox", "hen", "cow", "pig", "bee"],
    "verb": ["sees", "bites", "finds", "feeds", "hears", "likes", "meets", "calls"],
}
words = [word for kind in kinds.values() for word in kind]


def sentence_pair():
    a, n, v, o = (draw.choice(kinds[kind]) for kind in ("adjective", "noun", "verb", "noun"))
    return f"{a} {n} {v} {o} .", f"{n}o {a}o {o}o {v}o ."


vectors = torch.eye(len(words))
sides = bs.Embeddings(words, vectors), bs.Embeddings([f"{word}o" for word in words], vectors)
alignment = bs.Alignment.of(Space(), *sides)
texts = [[sentence_pair()[side] for _ in range(600)] for side in (0, 1)]
queries, references = zip(*(sentence_pair() for _ in range(100)))

# %% [markdown]
# ## Denoising
#
# One encoder reads both languages through the shared vectors. If we trained it to rebuild a
# sentence $s$ in the sentence's own language, it would learn only to copy. So we corrupt the input
# first, and the decoder must learn what a proper sentence looks like. This is
# [denoising](../book/glossary.md#denoising).
#
# Artetxe et al. corrupt by swapping neighbouring words. Lample et al. drop some words, and shuffle
# the rest a little, as the code below does. Both then lower
#
# $$L_\text{denoise} = -\log p\big(s \mid \operatorname{noise}(s)\big)$$

# %%
library_code(noise.shuffled)

# %% tags=["hide-input"]
sentence = ["a", "man", "in", "a", "red", "hat", "sits", "on", "a", "bench"]
table(
    ["Noise", "Result"],
    [
        ("none", " ".join(sentence)),
        ("swaps", " ".join(noise.swapped(sentence, draw))),
        ("drop and shuffle", " ".join(noise.shuffled(noise.dropped(sentence, 0.2, draw), draw))),
    ],
)

# %% [markdown]
# To the decoder, a foreign sentence now looks like a noisy sentence of its own language.
#
# ## Back-translation
#
# Next we translate $s$ with the model $M$ that we have, however badly, and learn to get $s$ back.
# This is [back-translation](../book/glossary.md#back-translation). The input is flawed but the goal
# is real text, so the model improves, and then so do its inputs:
#
# $$L_\text{back} = -\log p\big(s \mid \operatorname{noise}(M(s))\big)$$
#
# | Part | Artetxe et al. | Lample et al. |
# | --- | --- | --- |
# | Network | Recurrent (GRU), with fixed input vectors and a decoder for each language | Recurrent (LSTM), with one decoder for both |
# | $M$ | The model as it is now | Word by word, and then the last iteration's model |
# | Also | | A [discriminator](../book/glossary.md#discriminator) on the encoder's states |
# | Model kept | The last | The best at translating there and back |
#
# They are the systems `artetxe` and `lample`, and their authors trained them for hours or days. Our
# default, `hybrid`, has minutes. It takes the network and the $M$ of the first, and the second's
# word-by-word start. It lets an attended word's vector vote for its translation, denoises only
# early on, and later drops only very common words from $M(s)$. A decoder that must guess a missing
# *is* learns grammar, but one that must guess a missing *umbrella* learns to ignore its input.
#
# We score by [BLEU](../book/glossary.md#bleu), which counts the runs of one to four words that an
# output shares with a right translation, out of 100.


# %%
def tiny_run(changes):
    def watch(model):
        found = model.translate(queries, beam=1)
        return {"bleu": translation.bleu(found, references), "sample": found[0]}

    settings = {"network.hidden": 64, "network.dropout": 0, "train.rate": 0.01, "train.batch": 16}
    settings |= {"train.steps": tiny_steps, "train.iterations": 6} | changes
    options = {"seed": seed, "device": device, "preset": preset, "settings": settings}
    with tempfile.TemporaryDirectory() as folder:
        return translation.train(*texts, alignment, folder, system or None, watch=watch, **options)


tiny, denoiser = tiny_run({}), tiny_run({"train.back_translation": "none"})

# %% tags=["hide-input"]
history, literal = tiny.report["history"], tiny.word_by_word(queries)
table(
    ["After step", queries[0], "BLEU"],
    [
        ("word by word", literal[0], translation.bleu(literal, references)),
        *((one["steps"], one["sample"], one["bleu"]) for one in history),
        ("the right answer", references[0], ""),
    ],
)

# %% tags=["hide-input"]
curves = {"both losses": history, "denoising alone": denoiser.report["history"]}
bleus = {name: [one["bleu"] for one in run] for name, run in curves.items()}
record(
    word_by_word=translation.bleu(literal, references),
    bleu=bleus["both losses"][-1],
    denoising_bleu=bleus["denoising alone"][-1],
)
lines([one["steps"] for one in history], bleus, "Step", "BLEU")

# %% [markdown] tags=["caption"]
# The tiny model as it learns, with and without back-translation. Word by word has every word right
# and the order wrong. So whatever these lines gain over it is word order, which nobody showed the
# model.

# %% [markdown]
# Word by word scores {{word_by_word}}. Denoising alone ends at {{denoising_bleu}}, and both losses
# together at {{bleu}}.

# %% [markdown]
# ## Real captions
#
# The rest of this chapter reads recorded runs. Multi30k has 29,000 captions of images, in English
# and in German. We train on the English of one half and the German of the other, so that no caption
# comes with its translation. The halves are drawn at random, because short and long captions take
# turns in the file.
#
# The vectors are those of `bert-en-de`, which lack over a quarter of the captions' tokens: marks,
# the English *a*, and German compounds. A mark that both texts use shares one vector. The hybrid
# places any other missing word by its longest known beginning and ending, and by the words around
# it. Its word-by-word baseline gets the same vocabulary.
#
# Our `artetxe` and `lample` are unmeasured on these captions, so here is the hybrid beside Lample
# et al.'s own figures. They decode *greedily*, taking the likeliest word at each step, so ours does
# too.

# %% tags=["hide-input"]
captions = recorded("mt-hybrid")
(run,) = captions["rows"]
scores = {
    "word by word, ours": run["word_by_word"],
    "word by word, Lample et al.'s": (5.4, 15.7),
    "hybrid, ours": run["greedy"],
    "their system, Lample et al.'s": (22.7, 26.3),
}


def by_direction(scores):
    return dict(zip(("into German", "into English"), zip(*scores)))


say_recorded(captions)
bars(scores, by_direction(scores.values()), "Greedy BLEU")

# %% [markdown] tags=["caption"]
# Scores on the 2016 test set. Compare each system with its own word-by-word start. Lample et al.'s
# figures are from their paper, with larger networks and Wikipedia's vectors.

# %%
record(
    recorded_minutes=run["minutes"],
    recorded_greedy="{} and {}".format(*run["greedy"]),
    recorded_beam="{} and {}".format(*run["beam"]),
)

# %% [markdown]
# Ours is one run with the default settings, of {{recorded_minutes:.0f}} minutes on one thread. A
# *beam* of 4 keeps the four likeliest beginnings at each step, and takes it from
# {{recorded_greedy}} to {{recorded_beam}}. Here it is as it learns, on two sentences of our own.

# %% tags=["hide-input"]
course = run["history"]
shown = [course[n] for n in sorted({0, 1, len(course) // 2, len(course) - 1})]
table(
    ["Step", *(query for query, _ in course[0]["samples"])],
    [(one["steps"], *(answer for _, answer in one["samples"])) for one in shown],
)

# %% tags=["hide-input"]
panels(
    [one["steps"] for one in course],
    {
        "Validation BLEU": by_direction(one["validation"] for one in course),
        "Round-trip BLEU": {"there and back": [one["round_trip"] for one in course]},
    },
    "Step",
)

# %% [markdown] tags=["caption"]
# The upper panel needs right translations. The lower one needs none: it translates sentences there
# and back, and scores them against themselves. Lample et al. choose their model by it. But a
# literal model also comes home easily, so the hybrid keeps its last.

# %% [markdown]
# ## What each part is for

# %% tags=["hide-input"]
ablations = recorded("mt-ablations")
variants = {row["variant"]: row["beam"] for row in ablations["rows"]}
say_recorded(ablations)
bars(variants, by_direction(variants.values()), "BLEU with a beam of 4")

# %% [markdown] tags=["caption"]
# Short runs of the hybrid with Lample et al.'s network and discriminator, each with one part left
# out. They have one seed, so a point either way means nothing. Without denoising there is still
# noise on the first, word-by-word translations, which teaches much the same.

# %% [markdown]
# Captions are short and alike, so expect far less on news. To train your own:
#
# ```sh
# biospere data fetch multi30k-en-de   # prints the paths of the halves and the test sets
# biospere mt train random-half.en random-half.de --alignment en-de --out model --minutes 10
# echo "A dog runs on the beach." | biospere mt translate model
# ```
#
# ## What we learned
#
# - Aligned words give a first translator, word by word.
# - Denoising teaches each language's grammar.
# - Back-translation turns the model's own output into training data, as self-learning did for
#   words.
# - A round trip needs no references, but it also rewards being literal.
#
# ## Exercises
#
# Write each function from its arguments alone. In the notebook, the cell below it checks it at
# once.

# %% [markdown] tags=["exercise"]
# **Exercise 12.1: a local shuffle.** Give each token the key of its place plus four times its
# random number, and sort by the keys. How far can a token move?


# %% tags=["solution"]
def local_shuffle(tokens, randoms):
    """From a list of tokens and a number between 0 and 1 for each to a list of tokens."""
    order = sorted(range(len(tokens)), key=lambda place: place + 4 * randoms[place])
    return [tokens[place] for place in order]


# %% [markdown] tags=["solution"]
# The key of token $i$ is under $i + 4$, so it cannot pass token $i + 4$, and moves three places at
# most.

# %% tags=["check"]
check("12.1", local_shuffle)

# %% [markdown] tags=["exercise"]
# **Exercise 12.2: the heart of BLEU.** Find the percentage of the output's runs of $n$ tokens that
# are in the reference. A run counts at most as often as the reference has it.


# %% tags=["solution"]
def ngram_precision(output, reference, n):
    """From two lists of tokens to one number."""
    made, wanted = (
        Counter(tuple(tokens[at : at + n]) for at in range(len(tokens) - n + 1))
        for tokens in (output, reference)
    )
    return 100 * (made & wanted).total() / made.total()


# %% [markdown] tags=["solution"]
# Without that limit, *the the the the* would have a perfect score for single words.

# %% tags=["check"]
check("12.2", ngram_precision)
