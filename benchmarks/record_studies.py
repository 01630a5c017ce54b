"""Record the CycleGAN studies that the quick book shows where word2vec-es-en is absent.

python benchmarks/record_studies.py training|ablation
"""

import sys

import torch
from measure import record

from biospere_lib.companion.experiments import cyclegan, load_example

DATA = "word2vec-es-en"
# A record stands in only for the arguments that its notebook has by default.
ARGUMENTS = {
    "training": {"seeds": [0, 1, 2], "steps": 0, "cycle_weight": 5.0, "preset": "quick"},
    "ablation": {"seeds": [0, 1, 2], "steps": 0, "preset": "quick"},
}

if __name__ == "__main__":
    torch.set_num_threads(1)
    for name in sys.argv[1:]:
        rows = getattr(cyclegan, name)(load_example(DATA), **ARGUMENTS[name])
        command = f"python benchmarks/record_studies.py {name}"
        record(name, command, rows, arguments={"data": DATA} | ARGUMENTS[name])
