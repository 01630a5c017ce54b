"""Record the ablation that chapter 7 shows.

python benchmarks/record_ablation.py
"""

from measure import record

from biospere_lib.companion.experiments import load_example
from biospere_lib.companion.experiments.ablation import ablation

DATA = "word2vec-es-en"
# The record stands in only for the arguments that the chapter has by default.
ARGUMENTS = {"seeds": [0, 1, 2], "preset": "quick", "align_steps": 0, "words": 10_000}

if __name__ == "__main__":
    rows, arguments = ablation(load_example(DATA), **ARGUMENTS), {"data": DATA} | ARGUMENTS
    record("ablation", "python benchmarks/record_ablation.py", rows, arguments=arguments)
