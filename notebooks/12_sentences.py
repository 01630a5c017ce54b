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
# Two systems of 2018, by Artetxe et al. and by Lample et al., learn all of that with no parallel
# text. They start from aligned word vectors, and teach themselves the rest.
#
# You need [chapter 1](01_shape.ipynb) and a rough idea of an encoder and a decoder with
# attention. We train a tiny model here, and read recorded runs on real captions.

# %% tags=["parameters"]
seed = 0
device = "auto"
system = "hybrid"
tiny_steps = 384

# %%
import random
import tempfile

import torch

import biospere_lib as bs
from biospere_lib import translation
from biospere_lib.companion.experiments import recorded
from biospere_lib.companion.figures import bars, lines, panels, say, say_recorded, table
from biospere_lib.core.maps import Space
from biospere_lib.translation import noise

draw = random.Random(seed)

# %% [markdown]
# ## Word by word
#
# Start with two invented languages. One says *red dog sees cat*, and the other would say *dog red
# cat sees*, in words of its own. Their vectors are aligned already. The two training texts are
# drawn apart, so no sentence comes with its translation.

# %%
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
# One encoder reads both languages through the shared vectors. If it is trained to rebuild a
# sentence $s$ in the sentence's own language, it learns only to copy. So the input is corrupted
# first, and the decoder must learn what a proper sentence looks like:
#
# $$L_\text{denoise} = -\log p\big(s \mid \operatorname{noise}(s)\big)$$
#
# Artetxe et al. swap neighbouring words. Lample et al. drop some words, and sort the rest by
# their place plus a random number below 4.


# %%
def shuffle(tokens, draw):
    keys = [place + 4 * draw.random() for place in range(len(tokens))]
    return [token for _, token in sorted(zip(keys, tokens))]


example = ["a", "man", "in", "a", "red", "hat", "sits", "on", "a", "bench"]
assert shuffle(example, random.Random(1)) == noise.shuffled(example, random.Random(1))
table(
    ["Noise", "Result"],
    [
        ("swaps", " ".join(noise.swapped(example, draw))),
        ("drop and shuffle", " ".join(shuffle(noise.dropped(example, 0.2, draw), draw))),
    ],
)

# %% [markdown]
# To the decoder, a foreign sentence now looks like a noisy sentence of its own language.
#
# ## Back-translation
#
# Next, translate $s$ with the model $M$ that we have, however badly, and learn to get $s$ back.
# The input is flawed but the goal is real text, so the model improves, and then so do its inputs:
#
# $$L_\text{back} = -\log p\big(s \mid \operatorname{noise}(M(s))\big)$$
#
# | | Artetxe et al. | Lample et al. |
# | --- | --- | --- |
# | Network | GRUs; fixed input vectors; a decoder for each language | LSTMs; one decoder for both |
# | $M$ | The model as it is now | Word by word, and then the last iteration's model |
# | Also | | A discriminator on the encoder's states, as in [chapter 2](02_align.ipynb) |
# | Model kept | The last | The best at translating there and back |
#
# They are the systems `artetxe` and `lample`, and their authors trained them for hours or days.
# Our default, `hybrid`, has minutes. It takes the network and the $M$ of the first, and the second's
# word-by-word start. It lets an attended word's vector vote for its translation, denoises only
# early on, and later drops only very common words from $M(s)$. A decoder that must guess a missing
# *is* learns grammar, but one that must guess a missing *umbrella* learns to ignore its input.


# %%
def tiny_run(**changes):
    settings = {"network.hidden": 64, "network.dropout": 0, "train.rate": 0.01, "train.batch": 16}
    settings |= {"train.steps": tiny_steps, "train.iterations": 6} | changes

    def watch(model):
        found = model.translate(queries, beam=1)
        return {"bleu": translation.bleu(found, references), "sample": found[0]}

    with tempfile.TemporaryDirectory() as folder:
        options = {"seed": seed, "device": device, "settings": settings, "watch": watch}
        return translation.train(*texts, alignment, folder, system, **options)


tiny = tiny_run()
table(
    ["After step", queries[0], "BLEU"],
    [
        (
            "word by word",
            tiny.word_by_word(queries)[0],
            translation.bleu(tiny.word_by_word(queries), references),
        ),
        *((one["steps"], one["sample"], one["bleu"]) for one in tiny.report["history"]),
        ("reference", references[0], ""),
    ],
)

# %% [markdown]
# BLEU counts the runs of one to four words that an output shares with a reference, out of 100.
# Nobody showed the model the other word order beside its own.
#
# ## Real captions
#
# Multi30k has 29,000 image captions in English and German. We train on the English of one half
# and the German of the other, and assert that no caption is kept with its translation. The halves
# are drawn at random, because short and long captions take turns in the file, and a decoder that
# has read only short ones cuts its translations short.
#
# The BERT tables lack over a quarter of the captions' tokens: marks, the English *a*, and German
# compounds. A mark that both texts use shares one vector. The hybrid also places any other missing
# word by its longest known beginning and ending, and by the words around it, with no bilingual
# data. Its word-by-word baseline gets the same vocabulary, and copies what it does not know.
#
# Our `artetxe` and `lample` are unmeasured on these captions, so here is the hybrid beside Lample et
# al.'s own figures. They decode *greedily*, taking the likeliest word at each step, so that is how ours is
# decoded for this comparison.

# %% tags=["hide-input"]
record = recorded("mt-hybrid")
(run,) = record["rows"]
scores = {
    "word by word, ours": run["word_by_word"],
    "word by word, Lample et al.'s": (5.4, 15.7),
    "hybrid, ours": run["greedy"],
    "lample, Lample et al.'s": (22.7, 26.3),
}
say_recorded(record)
ways = dict(zip(("en to de", "de to en"), zip(*scores.values())))
bars(scores, ways, "Greedy BLEU on the 2016 test set")

# %% tags=["hide-input"]
say(
    f"Ours is one run with the default settings, of {run['minutes']:.0f} minutes on one thread. "
    "Lample et al.'s figures are from their paper, with larger networks and Wikipedia's vectors. "
    f"A beam of 4, which they did not use, takes ours from {run['greedy'][0]} to {run['beam'][0]} "
    f"into German, and from {run['greedy'][1]} to {run['beam'][1]} into English. Here is the hybrid "
    "as it learns, on two sentences of our own:"
)
history = run["history"]
shown = [history[n] for n in sorted({0, 1, len(history) // 2, len(history) - 1})]
table(
    ["Step", *(query for query, _ in history[0]["samples"])],
    [(one["steps"], *(answer for _, answer in one["samples"])) for one in shown],
)

# %% tags=["hide-input"]
panels(
    [one["steps"] for one in history],
    {
        "Validation BLEU": dict(
            zip(("en to de", "de to en"), zip(*(one["validation"] for one in history)))
        ),
        "Round-trip BLEU": {"there and back": [one["round_trip"] for one in history]},
    },
    "Step",
)

# %% [markdown]
# The lower curve needs no references: it translates held-out sentences there and back, and scores
# them against themselves. Lample et al. choose their model by it. It rewards a literal early model
# too, so the hybrid keeps its last.
#
# ## What each part is for

# %% tags=["hide-input"]
ablations = recorded("mt-ablations")
variants = {row["variant"]: row["beam"] for row in ablations["rows"]}
say_recorded(ablations)
bars(
    variants,
    dict(zip(("en to de", "de to en"), zip(*variants.values()))),
    "BLEU on the 2016 test set",
)

# %% tags=["hide-input"]
change = {name: sum(pair) / 2 - sum(variants["everything"]) / 2 for name, pair in variants.items()}
say(
    "These are short runs of the hybrid with Lample et al.'s network and discriminator, "
    f"{ablations['rows'][0]['steps']} steps with one seed, so a "
    "point either way means nothing. Averaged over the directions, leaving out denoising "
    f"changes BLEU by {change['no denoising']:+.1f}, back-translation by "
    f"{change['no back-translation']:+.1f}, the discriminator by "
    f"{change['no discriminator']:+.1f}, and the aligned start by "
    f"{change['no aligned start']:+.1f}. Without denoising there is still noise on the first, "
    "word-by-word translations, which teaches much the same."
)

# %% [markdown]
# ## Summary
#
# Aligned words give a first translator, denoising teaches each language's grammar, and
# back-translation turns the two into training data. Captions are short and alike, so expect far
# less on news. To train your own:
#
# ```sh
# biospere data fetch multi30k-en-de   # prints the paths of the halves and the test sets
# biospere mt train random-half.en random-half.de --alignment en-de --out model --minutes 10
# echo "A dog runs on the beach." | biospere mt translate model
# ```
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# Train the tiny model with no back-translation. Can denoising alone learn the word order?

# %% tags=["solution"]
alone = tiny_run(**{"train.back_translation": "none"}).report["history"]
curves = {"both losses": tiny.report["history"], "denoising alone": alone}
lines(
    [one["steps"] for one in alone],
    {k: [one["bleu"] for one in h] for k, h in curves.items()},
    "Step",
    "BLEU",
)

# %% [markdown] tags=["exercise"]
# Word-by-word translation has every word right in the invented language. What is its round-trip
# BLEU, and what does that say about choosing a model by it?

# %% tags=["solution"]
trip = tiny.word_by_word(tiny.word_by_word(queries), reverse=True)
say(
    f"It is {translation.bleu(trip, queries):.0f}, although its translations score "
    f"{translation.bleu(tiny.word_by_word(queries), references):.0f}. A round trip rewards "
    "keeping information, and not good grammar. It is a fair guide only among models that "
    "denoising has made fluent."
)

# %% [markdown] tags=["exercise"]
# Show that the shuffle never moves a word more than three places. How often does it move one that
# far?

# %% [markdown] tags=["solution"]
# Word $i$ has a key in $[i, i + 4)$, so it cannot pass word $i + 4$, whose key is at least $i +
# 4$.

# %% tags=["solution"]
moves = [abs(at - word) for _ in range(2000) for at, word in enumerate(shuffle(range(12), draw))]
table(["Places moved", "Words (%)"], [(n, 100 * moves.count(n) / len(moves)) for n in range(5)])
