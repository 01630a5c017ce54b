"""The `biospere` command: its subcommands, and its exit statuses."""

import gc
import re
import sys
import warnings
from io import TextIOWrapper

import typer

from ..core.errors import InputError, NotAlignedError, NotebookError
from . import aligning, data, mt, running, teaching, using
from .options import BAD_INPUT, NOT_ALIGNED
from .terminal import note

OUT_OF_MEMORY = "allocate memory|out of memory|bad_alloc|ALLOC_FAILED|create a primitive"
"""torch reports it as a RuntimeError, in the words of whichever library asked for it."""

app = typer.Typer(
    help="Find which words translate each other, with no dictionary.\n\nExample: biospere demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
fitting_commands = aligning.demo, aligning.align, aligning.align_many
for command in (*fitting_commands, using.translate, using.evaluate, using.retrieve):
    app.command()(command)
for parametrized in (running.run, running.book, teaching.pack):
    app.command(context_settings=running.WITH_PARAMETERS)(parametrized)
for plain in (running.collect, running.sweep, teaching.lab, teaching.grade):
    app.command()(plain)

data_app = typer.Typer(
    help="List the data sets, or download them ahead of a class.\n\nExample: biospere data list",
    no_args_is_help=True,
)
data_app.command("list")(data.list_data)
data_app.command()(data.fetch)
app.add_typer(data_app, name="data")

mt_app = typer.Typer(
    help="Translate sentences, with no parallel text.\n\nExample: biospere mt train --help",
    no_args_is_help=True,
)
mt_app.command()(mt.train)
mt_app.command()(mt.translate)
mt_app.command()(mt.evaluate)
app.add_typer(mt_app, name="mt")


def main() -> None:
    """Run the command, and turn each expected failure into one sentence and an exit status."""
    # Importing torch makes objects that live to the end, and collecting among them takes a second.
    gc.set_threshold(50_000)
    # Windows would write words to a file or pipe in its legacy code page.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    warnings.showwarning = lambda message, *_, **__: note(f"Note: {message}")
    try:
        app()
    except (InputError, NotAlignedError, NotebookError) as error:
        note(error)
        sys.exit({NotebookError: 1, NotAlignedError: NOT_ALIGNED}.get(type(error), BAD_INPUT))
    except (OSError, MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not re.search(OUT_OF_MEMORY, str(error)):
            raise
        cause = error if isinstance(error, OSError) else "out of memory, so use fewer words"
        note(f"Stopped, with earlier results left whole: {cause}.")
        sys.exit(BAD_INPUT)
