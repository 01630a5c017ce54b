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
system = "lample"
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
# The published systems train far longer, with noise throughout. Our quick presets have minutes,
# so both start from word-by-word translation and keep their input vectors fixed. They denoise only
# early on, and later drop only very common words from $M(s)$. A decoder that must guess a missing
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
# compounds. We close that gap without bilingual data. A mark that both texts use shares one
# vector. Any other missing word is placed by its longest known beginning and ending, and by the
# words around it. The baseline gets the same vocabulary, and copies what it does not know.

# %% tags=["hide-input"]
records = [recorded(f"mt-{name}") for name in ("artetxe", "lample")]
runs = {record["rows"][0]["system"]: record["rows"][0] for record in records}
published = {"word by word": (5.4, 15.7), "lample": (22.7, 26.3)}  # Lample et al.'s own figures
scores = {"word by word, ours": runs["lample"]["word_by_word"]}
scores |= {f"{name}, ours": run["beam"] for name, run in runs.items()}
scores |= {f"{name}, published": pair for name, pair in published.items()}
say_recorded(*records)
bars(
    scores, dict(zip(("en to de", "de to en"), zip(*scores.values()))), "BLEU on the 2016 test set"
)

# %% tags=["hide-input"]
gains = [[a - b for a, b in zip(run["beam"], run["word_by_word"])] for run in runs.values()]
into_german, into_english = map(min, zip(*gains))
say(
    "Ours are single runs with the default settings, of at most "
    f"{max(run['minutes'] for run in runs.values()):.0f} minutes on one thread, decoded with a "
    f"beam of 4. Each beats word by word by at least {into_german:.1f} into German, where endings "
    f"must be learnt, and {into_english:.1f} into English. The published figures are Lample et "
    f"al.'s, with larger networks and Wikipedia's vectors. Here is {system} as it learns, on two "
    "sentences of our own:"
)
history = runs[system]["history"]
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
# them against themselves. It rewards a literal early model too, so our quick preset
# lets it choose only within the last quarter of the run.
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
    f"These are short runs of lample, {ablations['rows'][0]['steps']} steps with one seed, so a "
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
