"""Record VecMap's long run on one pair, with the yardstick that carries its time elsewhere.

python benchmarks/record_vecmap.py VECMAP SOURCE.vec TARGET.vec GOLD REVERSE_GOLD OUT.json
"""

import json
import sys
from pathlib import Path

from measure import machine
from peers import vecmap_align

if __name__ == "__main__":
    vecmap, source, target, *golds, out = map(Path, sys.argv[1:])
    record = {"machine": machine()} | vecmap_align(vecmap, source, target, golds)
    out.write_text(json.dumps(record, indent=1) + "\n")
