"""Spread the cells over workers, and store each as it ends, so that a rerun resumes."""

import json
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

import dask
import torch
from distributed import Client, LocalCluster, as_completed, get_worker

from ...core.devices import resolve_device, usable_gpus
from ...core.errors import InputError
from ...core.progress import Progress, silent
from ...formats.staging import finish_interrupted, staged
from .cell import run_cell
from .grid import Cell
from .summary import Row, write_summary

FORMAT_VERSION = 1
# Dask tells malloc to hand memory back at once, so every tile of scores would fault in afresh.
_WORKER_CONFIG = {
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 2**29,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 2**25,
    "distributed.worker.profile.enabled": False,
}


def sweep(
    cells: Sequence[Cell],
    out: Path,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Progress = silent,
    device: str = "auto",
) -> list[dict[str, Any]]:
    """Run the cells that `out` has no result for. One that raised an error is tried again."""
    store = out / "cells"
    if not scheduler:
        resolve_device(device)
    # The workers of another cluster have been given their GPUs by whoever started them.
    gpus = usable_gpus() if device in ("auto", "cuda") and not scheduler else 0
    if out.exists() and not store.is_dir() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} holds files that are not a sweep's; use another --out.")
    store.mkdir(parents=True, exist_ok=True)
    finish_interrupted(store)
    results = {cell.key: _stored(store / f"{cell.key}.json") for cell in cells}
    waiting = {cell.key: cell for cell in cells if "aligned" not in results[cell.key]}
    progress("Cells", done := len(results) - len(waiting), len(results))
    groups: dict[str, list[Cell]] = {}
    for cell in waiting.values():
        groups.setdefault(cell.training, []).append(cell)
    if groups:
        count = min(len(groups), workers or gpus or min(8, os.process_cpu_count() or 1))
        with _client(scheduler, count) as client:
            work = partial(_on_worker, device=device, gpus=gpus)
            futures = {client.submit(work, group, pure=False): group for group in groups.values()}
            for future in as_completed(futures):
                for cell, result in zip(futures[future], _outcomes(future), strict=False):
                    results[cell.key] = result
                    _store(store, cell, result)
                    progress("Cells", done := done + 1, len(results))
    rows = [cell.model_dump() | results[cell.key] for cell in cells]
    write_summary(rows, out)
    return rows


def _stored(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())["result"]
    except FileNotFoundError, ValueError, KeyError:
        return {}


def _store(store: Path, cell: Cell, result: Row) -> None:
    stored = {"format_version": FORMAT_VERSION, "cell": cell.model_dump(), "result": result}
    with staged(store) as draft:
        (draft / f"{cell.key}.json").write_text(json.dumps(stored))


def _outcomes(future: Any) -> Iterable[Row]:
    try:
        return future.result()
    except Exception as error:  # the loss of every worker that tried it
        return repeat(_error(error))


def _error(error: Exception) -> Row:
    return {"error": f"{type(error).__name__}: {error}"}


@contextmanager
def _client(scheduler: str | None, workers: int) -> Iterator[Client]:
    if scheduler:
        try:
            client = Client(scheduler, timeout=10)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {scheduler}: {error}.") from error
        with client:
            yield client
        return
    options: dict[str, Any] = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": 0}
    with (
        dask.config.set(_WORKER_CONFIG),
        LocalCluster(
            n_workers=workers, threads_per_worker=1, silence_logs=logging.ERROR, **options
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def _on_worker(cells: list[Cell], device: str, gpus: int) -> list[Row]:
    # The number of threads changes how sums are rounded, and a cell should not depend on its host.
    torch.set_num_threads(1)
    device = f"cuda:{int(get_worker().name) % gpus}" if gpus else device
    outcomes, trainings = [], dict[object, Any]()
    for cell in cells:
        try:
            outcomes.append(run_cell(cell, device, trainings))
        except Exception as error:  # whatever it is, it becomes the cell's row
            outcomes.append(_error(error))
            trainings.clear()
    return outcomes
