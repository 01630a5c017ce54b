# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does the paper hold?
#
# This is our reproduction report: the paper's four tables and its Figure 2 beside ours, and a verdict
# on each of its claims.
#
# **The data differs.** The paper has 200,000 fastText words a language, all trained on Wikipedia by
# one recipe. We have [spaCy's vectors](reference/formats.md#data-sets), in which English comes from
# another corpus and recipe than the rest, so our pairs are harder to align. We keep the 20,000 or
# 10,000 most frequent words, which leaves each test word fewer rivals, and every method has its
# [quick preset](../notebooks/11_methods.ipynb). So compare the patterns, and not the sizes.
#
# A GAN makes several runs for a seed, and keeps the best by its criterion. In Tables 1 and 2 each has
# its default, which is batches of eight until one converges or 24 have failed. In Tables 3 and 4 each
# has one batch, so it fails more often there.
#
# ## The verdicts
#
# Each claim is paraphrased as a difference in points of precision at 1, over the test words of both
# directions. It **holds** if our whole 95% interval is as it says, **does not hold** if none of the
# interval is, and otherwise **cannot be told here**. We take "nearly level", "comparable" and
# "little" to mean within 3 points, which admits the paper's own gap to its supervised methods.

# %%
from biospere_lib.companion.experiments import recorded
from biospere_lib.companion.figures import curves, say_recorded, table
from biospere_lib.companion.figures.scores import score_table
from biospere_lib.companion.recording import record
from biospere_lib.companion.report.claims import UNTESTED, UNTOLD, claims, coverage_claim, verdict
from biospere_lib.companion.report.intervals import signed
from biospere_lib.companion.report.results import Results

tested, coverage = claims(), recorded("coverage")
one, two, three, four = (Results(f"spacy-table{number}") for number in range(1, 5))
covers = coverage_claim(coverage)
table(
    ["Claim", "Verdict", "Rests on", "Our difference (95% interval)", "The paper's"],
    [
        *(
            (c.text, c.verdict, c.languages, c.difference or "no run aligned", signed(c.published))
            for c in tested.values()
        ),
        (covers.text, covers.verdict, ", ".join(covers.gaps), covers.difference, "−5 to −10"),
        *((text, UNTOLD, "", reason, "") for text, reason in UNTESTED.items()),
    ],
)

# %% [markdown]
# The intervals are paired: both methods answer the same words, and we take Student's interval of the
# difference, word by word. Where there are five seeds, the interval over the seeds is added in
# quadrature. With one seed it allows for the choice of words alone, so read those verdicts as being
# about these runs. Where a method's only run failed, luck may be the cause, so there is no interval.
# No interval is corrected for the number of claims.
#
# A failed run counts with the score that it got. A claim's difference is the mean over the pairs, and
# their disagreement widens its interval in the same way. A pair on which every run of both methods
# failed says nothing of either, so it is listed below and left out of that mean. A verdict that rests
# on one language is about that language. Where BioSpere has several rivals, it meets the best on each
# pair.
#
# ## Table 1: well-resourced languages
#
# Click a heading to sort. Our figure is in bold, with the paper's in brackets. "Failed" is our
# [verdict](../notebooks/10_failure.ipynb), made without gold. † marks a pair that had a part in choosing
# that method's settings.


# %%
def evidence(*names):
    table(
        ["Comparison", "Pair", "Difference (95% interval)", "On this pair"],
        [
            (
                f"{claim.row} − {c.rival}",
                c.pair,
                c.difference if c.telling else "both failed",
                verdict(c.difference if c.telling else None, claim.claimed),
            )
            for claim in map(tested.get, names)
            for c in claim.comparisons
        ],
    )


say_recorded(one.record)
score_table(
    one,
    "At most 20,000 words a side, and one seed. Supervised methods learn from MUSE's training split "
    "of each direction, and dema from the words spelt alike. All are scored on its test split.",
)

# %%
evidence("lead", "supervised")

# %% [markdown]
# ## Table 2: morphologically rich and low-resource languages

# %%
say_recorded(two.record)
score_table(
    two,
    "At most 20,000 words a side, and one seed. spaCy has no Hebrew vectors.",
)

# %%
evidence("hard")

# %% [markdown]
# ## Table 3: a limited vocabulary

# %%
say_recorded(three.record)
score_table(
    three,
    "10,000 words a side, as in the paper. BioSpere has the five seeds of "
    "Table 4, and the others have one.",
)

# %%
evidence("limited")

# %% [markdown]
# ## Figure 2: how much text a vocabulary covers
#
# The paper defends 10,000 words by the share of Wikipedia's text that they cover. Here is the share of
# running text that the first words of each spaCy model cover, by wordfreq's counts. The Spanish,
# French and Romanian models end early.

# %%
say_recorded(coverage)
curves(
    {row["language"]: (row["words"], row["covered"]) for row in coverage["rows"]},
    "Most frequent words kept",
    "Running text covered (%)",
    log_x=True,
)

# %% [markdown] tags=["caption"]
# The share of running text that a vocabulary covers. Each tenfold step in size adds less than the one
# before, and languages with many forms of a word lie lowest.

# %%
record(losses=", ".join(f"{language} {-gap:.0f}" for language, gap in covers.gaps.items()))

# %% [markdown]
# Going from 50,000 words to 10,000 loses these points: {{losses}}. The claim's interval is over these
# languages.

# %% [markdown]
# ## Table 4: the ablation
#
# "MUSE GAN" is a true one-way GAN: one map and one discriminator, with no cycle loss. It has the
# CycleGAN's networks, rates, steps and number of runs, which were chosen for the CycleGAN. Our cycle
# loss is the square of [Equation 2's](unclear.md), and our CPD takes one step in each round.
# [Chapter 7](../notebooks/07_ablation.ipynb) explains the rows.

# %%
say_recorded(four.record)
score_table(
    four,
    "10,000 words a side, as the mean of five seeds. No run stops early at a jump of its "
    "criterion. The paper omits its Procrustes row.",
)


# %%
def aligned(row):
    runs = [run for pair in four.pairs for run in four.cells[row, pair]]
    return f"{sum(run['aligned'] for run in runs)} of {len(runs)}"


for name in ("cycle", "drift"):
    claim = tested[name]
    inside = claim.difference.low < claim.published < claim.difference.high
    figures = {
        "with": aligned(claim.row),
        "without": aligned(claim.rivals[0]),
        "ours": str(claim.difference),
        "paper": signed(claim.published),
        "place": "inside" if inside else "outside",
    }
    record(**{f"{name}_{key}": value for key, value in figures.items()})

# %% [markdown]
# With the cycle loss, {{cycle_with}} seeds align, and without it {{cycle_without}} do. It changes the
# score by {{cycle_ours}} points. The paper's {{cycle_paper}} on the same languages is {{cycle_place}}
# that interval.
#
# With CPD, {{drift_with}} seeds align, and without it {{drift_without}} do. It changes the score by
# {{drift_ours}} points. The paper's {{drift_paper}} is {{drift_place}} that interval.

# %%
evidence("cycle", "correspond", "procrustes", "drift", "robust")

# %% [markdown]
# The paper also says, without figures, that both maps induce a better first dictionary than one, and
# that its two-way criterion picks better checkpoints than MUSE's. The same runs test these.

# %%
evidence("induction", "criterion")
