"""The commands for a class: lab, pack and grade."""

import secrets
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option, echo

from . import options, terminal
from .running import parameters
from .terminal import note


def lab(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where they go.")] = Path("_build/lab"),
    opened: Annotated[bool, Option("--open/--no-open", help="Start JupyterLab there.")] = True,
) -> None:
    """Write the students' notebooks, without solutions. Any that are there already are kept.

    Example: biospere lab notebooks-of-mine
    """
    with options.needs("lab"):
        from ..companion.course.handouts import write_lab

        if opened:
            import_module("jupyterlab")

    note(f"{len(write_lab(folder))} notebooks were written, and none was replaced.")
    echo(folder)
    if opened:
        raise typer.Exit(subprocess.call([sys.executable, "-m", "jupyterlab"], cwd=folder))


def pack(
    context: typer.Context,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder.")] = Path("_build/pack"),
) -> None:
    """Put the book, slides, notebooks and data in one folder, without solutions, for use offline.

    Each -p NAME VALUE goes to all the chapters that take it.

    Example: biospere pack --out class
    """
    with options.needs("book"):
        from ..companion.site.pack import build_pack

    with terminal.progress_bars() as progress:
        echo(build_pack(out, parameters(context.args), progress))


def grade(
    folder: Annotated[
        Path, Argument(exists=True, file_okay=False, help="It holds a folder for each student.")
    ],
    out: options.Table,
    chapter: Annotated[
        list[str] | None, Option(help="One that was set; repeat it. [default: any handed in]")
    ] = None,
    seconds: Annotated[int, Option(min=1, help="For all of a student's code.")] = 60,
    cell_seconds: Annotated[int, Option(min=1, help="For one cell or exercise.")] = 5,
    memory: Annotated[int, Option(min=1000, help="MB for a student's kernel.")] = 2000,
    seed: Annotated[
        int | None, Option(min=1, max=2**32, help="Of the inputs. [default: a new one]")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Mark handed-in notebooks, with feedback for each student.

    This runs the students' code, with your rights to files and the network. Use a container or an
    account that has nothing to lose.

    Example: biospere grade handed-in --out marks.csv
    """
    with options.needs("grade"):
        from ..companion.course.kernel import Limits
        from ..companion.course.marking import mark
        from ..companion.runner.sources import find_chapter
        from ..formats.spreadsheets import write_csv

    assigned, seed = list(map(find_chapter, chapter or [])), seed or 1 + secrets.randbelow(2**31)
    limits = Limits(cell_seconds=cell_seconds, seconds=seconds, megabytes=memory)
    with options.new_table(out, overwrite) as partial, terminal.progress_bars() as progress:
        note(f"Running the students' code, on the inputs of --seed {seed}.")
        rows = mark(folder, assigned, seed, limits, progress)
        write_csv(partial, rows[0], rows, "utf-8-sig")
    echo(out)
