"""Check a GPU: run the CUDA tests, then compare its results and times with the CPU's.

python benchmarks/gpu.py

Exits with 0 if all is well, 1 if a test fails or a result differs, and 2 if there is no GPU.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

import biospere_lib as bs
from biospere_lib.core.devices import usable_gpus
from biospere_lib.core.maps import normalise
from biospere_lib.core.neighbours import match
from biospere_lib.datasets.toy import toy_pair
from biospere_lib.paper.align import AlignSettings, train
from biospere_lib.paper.correspond import correspond
from biospere_lib.paper.transform import drift

type Work = Callable[[str], Tensor]
"""Given a device, it returns numbers that should not depend on the device."""


def works(words: int, dimensions: int) -> dict[str, tuple[Work, float]]:
    """Each piece of work, with the largest difference that rounding or chance explains."""
    source, target, gold = toy_pair(words, dimensions, seed=7)
    x, y = normalise(source.vectors), normalise(target.vectors)
    pairs = gold.rows(source, target)

    def corresponded(device: str) -> Tensor:
        return correspond(x.to(device), y.to(device), pairs.to(device)).correlations

    def drifted(device: str) -> Tensor:
        return drift(x.to(device), y.to(device)).motion(x[:100].to(device))

    def trained(device: str) -> Tensor:
        settings = AlignSettings(steps=200, checkpoints=1)
        return torch.tensor(train(x.to(device), y.to(device), [0.3], settings)[0].best.criterion)

    def fitted(device: str) -> Tensor:
        result = bs.evaluate(bs.fit(source, target, device=device), gold)
        return torch.tensor(result.csls.precision_at_1)

    # A seed draws other numbers on each kind of device, so the last two agree only roughly.
    return {
        "CSLS scores": (lambda device: match((x.to(device), y.to(device))).scores, 1e-3),
        "Correspond's correlations": (corresponded, 1e-3),
        "A step of Transform": (drifted, 1e-3),
        "200 steps of Align, criterion": (trained, 0.1),
        "A whole fit, precision at 1": (fitted, 2),
    }


def timed(work: Callable[[], Tensor]) -> tuple[Tensor, float]:
    started = time.perf_counter()
    result = work().cpu()  # which waits for the GPU
    return result, time.perf_counter() - started


def compare(device: str, checks: dict[str, tuple[Work, float]]) -> bool:
    """Print a row for each piece of work. Says whether all of them agree."""
    print(f"{'':<32}{'cpu s':>9}{device + ' s':>9}{'difference':>12}")
    agreed = True
    for name, (work, tolerance) in checks.items():
        work(device)  # the first call loads the kernels
        (expected, slow), (found, quick) = (timed(partial(work, one)) for one in ("cpu", device))
        gap = float((expected - found).abs().max())
        agreed &= gap <= tolerance
        print(f"{name:<32}{slow:>9.2f}{quick:>9.2f}{gap:>12.1e}", "" if gap <= tolerance else "!")
    return agreed


def main() -> int:
    if not usable_gpus():
        print(f"There is no GPU that torch {torch.__version__} can use, so nothing was checked.")
        return 2
    root = Path(__file__).parents[1]
    failed = subprocess.run([sys.executable, "-m", "pytest", "-m", "cuda"], cwd=root).returncode
    print(f"\n{torch.cuda.get_device_name()}, 25,000 generated words of 300 dimensions")
    return int(not compare("cuda", works(25_000, 300)) or bool(failed))


if __name__ == "__main__":
    sys.exit(main())
