"""Execute the book's notebooks, but for those whose code, parameters and library are unchanged."""

import hashlib
import json
import os
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from copy import deepcopy
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from ...core.progress import Progress
from ...datasets.folders import fingerprint
from ...formats.cache import cache_folder, cached
from ..runner.execution import defaults, execute, fill_prose, set_parameters
from ..runner.outputs import refuse_nan
from ..runner.sources import book_root, library_digest

WORKERS = 2
"""While one trains the CycleGAN, the other runs the chapters that do without it."""


def execute_all(
    notebooks: Mapping[Path, NotebookNode], parameters: Mapping[str, Any], progress: Progress
) -> dict[Path, NotebookNode]:
    """The notebooks with their outputs, and with the fields of their prose filled in."""
    own = {
        source: {name: parameters[name] for name in defaults(notebook) if name in parameters}
        for source, notebook in notebooks.items()
    }
    names = {source: _cache_name(notebooks[source], own[source]) for source in notebooks}
    stale = [source for source in notebooks if not (cache_folder() / names[source]).exists()]
    # The chapters that share the CycleGAN would only wait for the first of them. The last is long.
    waiting = [source for source in stale if "Story(" in _code(notebooks[source])]
    stale = waiting[:1] + [source for source in stale if source not in waiting] + waiting[:0:-1]
    threads = max(1, (os.process_cpu_count() or 1) // min(WORKERS, len(stale) or 1))
    with ProcessPoolExecutor(WORKERS, get_context("spawn")) as pool:
        jobs = {
            pool.submit(_store, notebooks[one], own[one], one.name, names[one], threads): one
            for one in stale
        }
        try:
            for job in as_completed(jobs):
                job.result()
                progress(jobs[job].stem, 1, 1)
        except BaseException:
            pool.terminate_workers()
            raise
    return {one: _with_outputs(notebooks[one], own[one], names[one]) for one in notebooks}


def _code(notebook: NotebookNode) -> str:
    return json.dumps([cell.source for cell in notebook.cells if cell.cell_type == "code"])


def _cache_name(notebook: NotebookNode, parameters: Mapping[str, Any]) -> str:
    values = defaults(notebook) | dict(parameters)
    paths = [Path(value) for value in values.values() if isinstance(value, str) and value]
    key = [
        _code(notebook),
        values,
        fingerprint(values.get("data", "")),
        [(path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.is_file()],
        # A chapter that saves its result has to run, for the folder to appear.
        values.get("out") and os.urandom(8).hex(),
        library_digest("commands", "site"),
        [path.read_text("utf-8") for path in sorted(book_root().glob("book/results/*.json"))],
        [os.environ.get("BIOSPERE_DATA"), *map(version, ("torch", "plotly"))],
    ]
    return f"work/{hashlib.sha256(json.dumps(key).encode()).hexdigest()[:32]}.ipynb"


def _store(
    notebook: NotebookNode, parameters: Mapping[str, Any], title: str, name: str, threads: int
) -> None:
    def write(path: Path) -> None:
        refuse_nan(done := execute(notebook, parameters, title), title)
        nbformat.write(done, path)

    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    cached(name, write)


def _with_outputs(source: NotebookNode, parameters: Mapping[str, Any], name: str) -> NotebookNode:
    notebook, ran = deepcopy(source), nbformat.read(cache_folder() / name, 4)
    code = ([cell for cell in one.cells if cell.cell_type == "code"] for one in (notebook, ran))
    for cell, executed in zip(*code, strict=True):
        cell.update(outputs=executed.outputs, execution_count=executed.execution_count)
    set_parameters(notebook, parameters)
    fill_prose(notebook)
    return notebook
