# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Measured figures
#
# Every number here is ours, and was recorded by the command under its table. Scores are CSLS
# precision at 1 on MUSE's test splits, and on its full dictionary for word2vec-es-en. Settings
# were chosen on MUSE's training splits; for Spanish, the full dictionary contains that split.
#
# **GPU figures are unmeasured.** No GPU was available, so the CUDA path is checked only for where
# it puts its tensors. `python benchmarks/gpu.py` checks and times it.
#
# ## BioSpere, the paper's method
#
# `--method biospere` with its quick preset, on at most 20,000 words a side and two threads. Scores
# on this page are means over all the runs, failed ones included.
#
# Align was tuned on bert-en-de and spacy-en-fr alone. Generate was too, but it then fell short on
# spacy-en-de, and its quick settings were revised on that pair's training split. The other pairs
# played no part in any setting.

# %%
from statistics import mean, median

from biospere_lib.companion.experiments import recorded
from biospere_lib.companion.figures import panels, say_recorded, table
from biospere_lib.companion.recording import record

adversarial, cells = recorded("cyclegan"), {}
for run in adversarial["rows"]:
    cells.setdefault(run["data"], []).append(run)


def outcome(runs):
    return (
        f"{sum(run['aligned'] for run in runs)} of {len(runs)}",
        *(mean(run[way] for run in runs) for way in ("forward", "backward")),
        min(run["forward"] for run in runs),
        round(median(run["seconds"] for run in runs)),
    )


def outcomes(groups):
    table(
        ["Pair", "Aligned", "Forward", "Backward", "Lowest forward", "Median s"],
        [(pair, *outcome(runs)) for pair, runs in groups.items()],
    )


outcomes(dict(sorted(cells.items())))
say_recorded(adversarial)

# %% [markdown]
# ## `fast`, this book's default
#
# Its default settings. The times are for one thread, beside other work. The search and Grow were
# tuned on the training splits of spacy-en-fr, spacy-en-ro and bert-en-de, with one setting revised on
# word2vec-es-en. The axis for rare words was tuned on the training split of full-size spacy-en-de.
#
# First come spaCy's vectors, on at most 20,000 words a side. Two words count as a pair without
# English if MUSE gives them the same English word, which is a looser test.

# %%
spoken, by_language = recorded("languages"), {}
for run in spoken["rows"]:
    by_language.setdefault(run["pair"] + ", --spelling" * run["spelling"], []).append(run)
outcomes(by_language)
say_recorded(spoken)

# %% [markdown]
# With a seed dictionary, on spacy-en-de, beside two supervised baselines. The seeds come from the
# training split, and 500 words of the test split score them. A vocabulary of 1,000 has no test
# words, so there 300 words of the training split are set aside.

# %%
seeded, methods = recorded("seeded"), ("fast", "geomm", "rcsls")
table(
    ["Words a side", "Seed words", *methods],
    [
        (r["words"], r["seed_words"], *(r.get(m, "not run") for m in methods))
        for r in seeded["rows"]
    ],
)
say_recorded(seeded)

# %% [markdown]
# Then smaller pairs from other models. No setting was chosen by looking at the starred pairs.

# %%
benchmark, by_pair = recorded("robustness"), {}
for run in benchmark["rows"]:
    by_pair.setdefault(run["pair"] + "*" * run["held_out"], []).append(run)


def average(runs, *keys):
    return [mean(run[key] for run in runs) for key in keys]


outcomes(by_pair)
keys = "spelling_forward", "spelling_backward", "confident_tenth"
table(
    ["Pair", "Re-ranked by spelling, forward", "Backward", "Most confident tenth, right"],
    [(pair, *average(runs, *keys)) for pair, runs in by_pair.items() if keys[0] in runs[0]],
)
say_recorded(benchmark)

# %% [markdown]
# [When it fails](../notebooks/10_failure.ipynb) has the figures for the verdict and for seeds,
# the [reproduction report](claims.ipynb) and [chapter 11](../notebooks/11_methods.ipynb) those for
# the other methods, and [chapter
# 12](../notebooks/12_sentences.ipynb) BLEU.
#
# ## Speed
#
# "Ours" aligns with `fast`, unless another method is named. Commands are timed as whole processes,
# from files to files with the verdict included. Both sides
# have the same number of threads. Work on two threads had the machine to itself, and most work on
# one had another job on the other core. VecMap's long run on bert-en-de was made once, by
# `benchmarks/record_vecmap.py` with the other core busy, and is scaled by the speed of a matrix
# product on the machine at hand. Pass the peers' checkouts with `--vecmap`, `--muse` and
# `--fasttext`. A *product* is numpy's time for one of 10,000 × 10,000 × 300, in the same run.
#
# The rows for word2vec-es-en, for other methods and for generated vectors were
# measured with slower defaults and another neighbour search than today's.

# %%
sections = (
    "english-german",
    "spanish-english",
    "rcsls",
    "kernels",
    "loading",
    "large-files",
    "growth",
    "full-size",
    "failure",
)
records = {name: recorded(f"speed-{name}") for name in sections}
rows = [row for one in records.values() for row in one["rows"]]


def cost(row, side=""):
    parts = {"seconds": "{:,.4g} s", "peak_mb": "{:,} MB", "precision": "{:.1f}%"}
    parts |= {"recall": "recall {:.1f}%", "products": "{:.1f} products"}
    return ", ".join(
        form.format(row[side + key]) for key, form in parts.items() if side + key in row
    )


table(
    ["Work", "Threads", "Ours", "Peer", "Its time over ours"],
    [
        (
            row["work"],
            row["threads"],
            cost(row),
            f"{row['peer']}: {cost(row, 'peer_')}",
            f"{row['peer_seconds'] / row['seconds']:.3g}",
        )
        for row in rows
        if "peer" in row
    ],
)
table(
    ["Work", "Threads", "Ours"],
    [(r["work"], r["threads"], cost(r)) for r in rows if "peer" not in r],
)
machine = records["english-german"]["machine"]
record(**machine, by_theirs=rows[0]["by_vecmaps_script"], by_ours=rows[0]["precision"])
say_recorded({"machine": machine, "command": f"python benchmarks/speed.py {' '.join(sections)}"})

# %% [markdown]
# On our exported vectors, VecMap's own evaluation script gives {{by_theirs}} where ours gives
# {{by_ours}}. The machine of that run had {{cores}} cores of an {{cpu}}, on each of which numpy
# multiplies matrices at {{yardstick_gflops:.0f}} GFLOP/s. We multiply through the oneDNN library inside
# torch on processors with AVX-512, and networks train in bfloat16 where the processor has instructions
# for it. Elsewhere our lead may be smaller. pycpd is given float64, since it underflows in float32.

# %% [markdown]
# ## Growth
#
# Fitting sees only the most frequent words, so beyond 50,000 the time and memory go to reading,
# mapping and writing, and grow in proportion. These vectors are generated.

# %%
growth = [row for row in records["growth"]["rows"] if "words" in row]
panels(
    [row["words"] for row in growth],
    {
        "Seconds": {"time": [row["seconds"] for row in growth]},
        "Peak MB": {"memory": [row["peak_mb"] for row in growth]},
    },
    "Words a side",
)

# %% [markdown] tags=["caption"]
# The time and the peak memory of `biospere align` as the files grow. A straight line means growth in
# proportion to the words.

# %% [markdown]
# ## Notebooks and translators
#
# The whole book on two cores, and then the chapters through `biospere run`, in order, on one thread
# beside other work. Each begins from an empty cache, so its first row includes the download.

# %%
site, chapters, throughput = map(recorded, ("speed-book", "speed-notebooks", "mt-throughput"))
table(
    ["Work", "Seconds"], [(r["work"], round(r["seconds"])) for r in site["rows"] + chapters["rows"]]
)
table(
    ["Sentences a second, one thread", "Training", "Greedy", "Beam of 4"],
    [(row["system"], row["training"], row["greedy"], row["beam"]) for row in throughput["rows"]],
)
say_recorded(site, chapters, throughput)
