"""The commands that repeat experiments: run, collect, book and sweep."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option, echo

from ..core.errors import InputError
from . import options, terminal
from .options import Device, Overwrite
from .terminal import note

# typer cannot declare a repeated option of two values, so the pairs are read from what is left.
WITH_PARAMETERS = {"allow_extra_args": True, "ignore_unknown_options": True}


def run(
    context: typer.Context,
    notebook: Annotated[str, Argument(help="A chapter's number or name, or a file.")],
    out: Annotated[Path | None, Option(help="The executed .ipynb. [default: _build/runs/]")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Run one chapter through papermill. Each -p NAME VALUE changes a parameter.

    Example: biospere run transform -p data toy -p outliers 0.3
    """
    with options.needs("book"):
        from ..companion.runner.execution import run_notebook
        from ..companion.runner.sources import find_notebook

    source = find_notebook(notebook)
    numbered = (Path("_build/runs", f"{source.stem}-{n}.ipynb") for n in count(1))
    out = out or next(path for path in numbered if not path.exists())
    run_notebook(source, parameters(context.args), out, overwrite)
    echo(out)


def collect(
    notebooks: Annotated[
        list[Path], Argument(exists=True, dir_okay=False, help="Executed chapters.")
    ],
    out: options.Table,
    overwrite: Overwrite = False,
) -> None:
    """Gather the parameters and main figures of executed notebooks, a row for each.

    Exits with 1 if a notebook did not finish, which its row then says.

    Example: biospere collect runs/*.ipynb --out runs.csv
    """
    with options.needs("book"):
        from ..companion.runner import collecting

    with options.new_table(out, overwrite) as partial:
        rows = collecting.collect(notebooks, partial)
    errors = [row for row in rows if row["error"]]
    for row in errors:
        note(f"{row['notebook']}: {row['error']}")
    echo(out)
    raise typer.Exit(bool(errors))


def book(
    context: typer.Context,
    profile: Annotated[str, Option(help="quick, or paper for a GPU and the internet.")] = "quick",
    out: Annotated[Path, Option(metavar="DIR", help="The site's folder.")] = Path("_build/html"),
) -> None:
    """Run every chapter and build the book. Each -p NAME VALUE goes to all that take it.

    Example: biospere book --out site
    """
    with options.needs("book"):
        from ..companion.site.book import build_book

    with terminal.progress_bars() as progress:
        front = build_book(out, profile, parameters(context.args), progress)
    echo(f"Open {front.resolve().as_uri()}")


def parameters(words: list[str]) -> dict[str, str]:
    if len(words) % 3 or set(words[::3]) - {"-p", "--parameter"}:
        raise InputError(f"Parameters are given as -p NAME VALUE, and not as {' '.join(words)!r}.")
    return dict(zip(words[1::3], words[2::3], strict=True))


def sweep(
    grid: Annotated[
        str, Argument(help="A YAML file, or a grid of the book, such as spacy-table1.")
    ],
    out: Annotated[Path | None, Option(help="The results. [default: _build/sweeps/GRID]")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
    workers: Annotated[
        int | None, Option(min=1, help="Local workers. [default: GPUs or cores]")
    ] = None,
    device: Device = "auto",
) -> None:
    """Fit and score every cell of a grid, on Dask. Run it again to resume.

    Exits with 1 if a cell raised an error, once the others are done.

    Example: biospere sweep spacy-table3
    """
    with options.needs("sweep"):
        from ..companion.sweep import cluster, summary
        from ..companion.sweep.grid import find_grid, read_grid

    path = find_grid(grid)
    out = out or Path("_build/sweeps", path.stem)
    with terminal.progress_bars() as progress:
        rows = cluster.sweep(read_grid(path), out, scheduler, workers, progress, device)
    echo(summary.markdown_table(rows))
    errors = [row for row in rows if "error" in row]
    for row in errors[:5]:
        note(f"{row['method']} on {row['data']}: {row['error']}")
    note(f"{len(rows)} cells, {len(errors)} with an error. The results are in {out}.")
    raise typer.Exit(bool(errors))
