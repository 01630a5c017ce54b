"""Record VecMap's long run on one pair, with the yardstick that carries its time elsewhere.

python benchmarks/record_vecmap.py VECMAP SOURCE.vec TARGET.vec GOLD REVERSE_GOLD OUT.json
"""

import json
import re
import sys
import tempfile
from pathlib import Path

from measure import machine, run_process


def vecmap_score(vecmap: Path, source: Path, target: Path, gold: Path) -> tuple[dict, float]:
    """Run VecMap's evaluation script; return its cost and its CSLS precision@1."""
    script = vecmap / "eval_translation.py"
    arguments = (source, target, "-d", gold, "--retrieval", "csls")
    cost, output = run_process(sys.executable, script, *arguments, threads=1)
    return cost, float(re.search(r"Accuracy:\s*([\d.]+)", output)[1])


def vecmap_align(vecmap: Path, source: Path, target: Path, golds: list[Path]) -> dict:
    """Run VecMap without supervision on one thread; score it forwards, then backwards."""
    with tempfile.TemporaryDirectory() as folder:
        mapped = [Path(folder, "source.vec"), Path(folder, "target.vec")]
        script = vecmap / "map_embeddings.py"
        cost, _ = run_process(
            sys.executable, script, "--unsupervised", source, target, *mapped, threads=1
        )
        directions = zip((mapped, mapped[::-1]), golds, strict=False)
        scores = [vecmap_score(vecmap, *sides, gold)[1] for sides, gold in directions]
    return cost | {"precision": scores}


if __name__ == "__main__":
    vecmap, source, target, *golds, out = map(Path, sys.argv[1:])
    record = {"machine": machine()} | vecmap_align(vecmap, source, target, golds)
    out.write_text(json.dumps(record, indent=1) + "\n")
