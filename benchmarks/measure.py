"""Time a whole process, and say what machine it ran on."""

import json
import os
import platform
import subprocess
import sys
import timeit
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from unittest import mock

RESULTS = Path(__file__).parents[1] / "book/results"
# A process inherits the peak memory of its parent, so a small one stands between.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
print("", seconds, usage.ru_maxrss, sep="\\n", end="")
"""
YARDSTICK = """
import timeit, numpy as np
a = np.random.default_rng(0).standard_normal((4000, 300), dtype=np.float32)
b = a[::-1].copy()
print(2 * 4000 * 4000 * 300 / min(timeit.repeat(lambda: a @ b.T, number=1, repeat=10)) / 1e9)
"""
PRODUCT = """
import timeit, numpy as np
a, b = np.random.default_rng(0).standard_normal((2, 10_000, 300), dtype=np.float32)
print(min(timeit.repeat(lambda: a @ b.T, number=1, repeat=5)))
"""


def run_process(*command: object, threads: int) -> tuple[dict[str, float], str]:
    """Run a command; return its wall time and peak memory, and what it printed."""
    limits = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS")
    environment = os.environ | dict.fromkeys(limits, str(threads))
    arguments = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
    done = subprocess.run(arguments, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    output, seconds, kilobytes = done.stdout.rsplit("\n", 2)
    return {"seconds": round(float(seconds), 3), "peak_mb": round(int(kilobytes) / 1024)}, output


def best_of(work: Callable[[], object], repeats: int = 3) -> float:
    return round(min(timeit.repeat(work, number=1, repeat=repeats)), 4)


def yardstick() -> float:
    """GFLOP/s of numpy's matrix product on one thread, which carries a time to another machine."""
    return round(float(run_process(sys.executable, "-c", YARDSTICK, threads=1)[1]), 1)


def product_seconds() -> float:
    """The time of one product of 10,000 x 10,000 x 300, by numpy on one thread."""
    return float(run_process(sys.executable, "-c", PRODUCT, threads=1)[1])


def without_bfloat16() -> AbstractContextManager:
    """Run as on a processor that has no instructions for it."""
    return mock.patch("biospere_lib.core.devices._has_bfloat16", return_value=False)


def machine() -> dict[str, object]:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.split(": ")[1] for line in lines if line.startswith("model name")]
    return {
        "cpu": names[0] if names else platform.machine(),
        "cores": os.cpu_count(),
        "yardstick_gflops": yardstick(),
    }


def record(name: str, command: str, rows: Iterable[dict], **facts: object) -> None:
    """Print rows as they come, then store them for the book with the command that repeats them."""
    lines = []
    for row in rows:
        lines.append(json.dumps(row, separators=(",", ":")))
        print(lines[-1], flush=True)
    head = json.dumps({"command": command, "machine": machine(), **facts})[:-1]
    body = ",\n".join(lines)
    (RESULTS / f"{name}.json").write_text(f'{head}, "rows": [\n{body}\n]}}\n')
