# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The paper's claims, tested
#
# Each claim is paraphrased, with what our runs say about it. We did not have the paper's fastText
# vectors, so our evidence is from other, smaller tables, with quick presets and few seeds. "Supported"
# and "not supported" mean on that data.

# %%
from statistics import mean

from biospere_lib.companion.experiments import method_runs, recorded
from biospere_lib.companion.figures import say_recorded, table

runs, ablation = method_runs(), recorded("ablation")["rows"]


def scores(name):
    return [row["forward"] for row in ablation if row["variant"] == name]


def variant(name):
    return mean(scores(name))


def outcome(pair):
    tried = runs["biospere", pair]
    return f"{pair} {sum(run['aligned'] for run in tried)} of {len(tried)}"


def easy(method):
    return mean(run["forward"] for run in runs[method, "word2vec-es-en"])


def judged(margin):
    """A margin of under half a point is a tie."""
    return (
        "Supported" if margin > 0.5 else "Contradicted" if margin < -0.5 else "Not supported: a tie"
    )


def within(gap, points):
    return "Supported" if abs(gap) <= points else "Contradicted"


rival = max(("muse", "vecmap", "adv-auto", "umh", "icp"), key=easy)
taught = max(("procrustes", "rcsls", "geomm", "dema"), key=easy)
pairs = sorted(pair for method, pair in runs if method == "biospere")
small = {row["method"]: row["forward"] for row in recorded("methods")["rows"] if row["max_vocab"]}
small_rival = max(("muse", "vecmap", "adv-auto"), key=small.get)
whole, reweighted, cyclegan = map(variant, ("BioSpere", "CycleGAN + Sym-Wh.", "CycleGAN"))
table(
    ["Claim", "Our finding", "Our evidence (P@1 on word2vec-es-en, unless named)"],
    [
        (
            "It beats the other unsupervised methods (3.2)",
            judged(easy("biospere") - easy(rival)),
            f"{easy('biospere'):.1f}, against {easy(rival):.1f} for {rival}",
        ),
        (
            "It is nearly level with supervised methods (1)",
            "Supported" if easy("biospere") > easy(taught) - 2 else "Contradicted",
            f"{easy('biospere'):.1f}, against {easy(taught):.1f} for {taught} on the words outside its seeds",
        ),
        (
            "The cycle loss beats MUSE's GAN (Table 4)",
            f"{judged(cyclegan - variant('MUSE GAN'))}, on very few runs",
            f"{cyclegan:.1f} with it and {variant('MUSE GAN'):.1f} without, over "
            f"{len(scores('CycleGAN'))} seeds. Ours is the squared loss",
        ),
        (
            "Re-weighting and Procrustes are comparable (3.2)",
            within(reweighted - variant("CycleGAN + Procrustes"), 2),
            f"{reweighted:.1f} and {variant('CycleGAN + Procrustes'):.1f}",
        ),
        (
            "CPD improves on re-weighting (Table 4)",
            judged(whole - reweighted),
            f"{whole:.1f} with it and {reweighted:.1f} without. Chapter 5 repeats this on bert-en-de",
        ),
        (
            "A poor GAN checkpoint costs about a point (Table 4)",
            within(whole - variant("BioSpere with Bad-GAN"), 2),
            f"From {variant('Bad-GAN'):.0f}, it ends at {variant('BioSpere with Bad-GAN'):.1f}",
        ),
        (
            "It is robust to a GAN that does not converge (1)",
            "Only if the GAN finds something",
            f"Refinement cannot rescue a run at chance. Seeds aligned: {', '.join(map(outcome, pairs))}",
        ),
        (
            "The criterion picks a good model (2.5)",
            "Tested in chapters 2 and 5",
            "It tells Align's good checkpoints from the bad, but is a weak guide among Generate's rounds",
        ),
        (
            "It leads on a limited vocabulary (Table 3)",
            judged(small["biospere"] - small[small_rival]),
            f"At 2,000 words {small['biospere']:.1f}, against {small[small_rival]:.1f} for {small_rival}",
        ),
        (
            "Two-way induction is much better than one-way (2.2)",
            "Tested in chapter 3",
            "That chapter compares the dictionaries",
        ),
        ("A two-way criterion is better than MUSE's (2.5)", "Not tested", ""),
        (
            "It leads on Finnish, Hebrew and Romanian (Table 2)",
            "Not tested",
            "We have no Hebrew vectors, and no baseline has been run on the others. The paper's own table has it behind two methods on English to Finnish",
        ),
        (
            "The figures in Tables 1 to 4",
            "Not reproduced",
            "The grids table1 to table4 have not been run on the fastText vectors",
        ),
    ],
)
say_recorded(*map(recorded, ("methods", "cyclegan", "ablation")))

# %% [markdown]
# ## The paper's figures for BioSpere
#
# These are the paper's, CSLS precision at 1 from English and back. **None has been reproduced.**
# With the vectors and a GPU, [`biospere sweep`](reference/running.md#a-sweep) produces each table
# in full.
#
# | Grid | Pair | The paper's | Ours |
# | --- | --- | --- | --- |
# | `table1` | en-es; en-de; en-fr; en-ru | 83.1, 85.0; 75.7, 75.2; 82.4, 83.8; 49.5, 66.1 | Not reproduced |
# | `table2` | en-fi; en-he; en-ro | 49.7, 67.3; 46.3, 59.1; 65.4, 74.3 | Not reproduced |
# | `table3` | en-de; en-fi; en-ro | 72.8, 79.4; 60.0, 73.3; 76.3, 80.7 | Not reproduced |
# | `table4`, with Bad-GAN | en-de; en-fi; en-ro | 75.1, 75.3; 50.9, 66.3; 64.3, 73.7 | Not reproduced |
