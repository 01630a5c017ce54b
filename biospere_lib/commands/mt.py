"""The commands under `biospere mt`."""

import sys
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

import biospere_lib as bs

from ..formats.texts import read_lines
from . import options, terminal
from .options import Changes, Device, Encoding, Overwrite, Preset, Reverse, Seed

Text = Annotated[Path, Argument(help="Sentences of that language, one a line, raw or tokenised.")]
Model = Annotated[Path, Argument(metavar="MODEL", help="A folder that `mt train` wrote.")]
Beam = Annotated[int, Option(help="The width of the search; 1 is greedy.")]
LINES_AT_ONCE = 5000


def train(
    source: Text,
    target: Text,
    alignment: Annotated[Path, Option(metavar="DIR", help="A folder that `align` wrote.")],
    out: Annotated[Path, Option(metavar="MODEL", help="The folder for the translator.")],
    system: Annotated[
        str | None, Option(help="hybrid, artetxe or lample. [default: hybrid]")
    ] = None,
    minutes: Annotated[float | None, Option(help="Train this long, whatever the steps.")] = None,
    seed: Seed = 0,
    device: Device = "auto",
    preset: Preset = "quick",
    changes: Changes = None,
    overwrite: Overwrite = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Learn to translate sentences from two unrelated texts. Run it again to resume.

    Example: biospere mt train en.txt de.txt --alignment en-de --out model --minutes 10
    """
    from .. import translation

    texts = read_lines(source, encoding), read_lines(target, encoding)
    run = *texts, bs.load_alignment(alignment, device), out, system, minutes, seed, device
    asked = options.settings(preset, changes)
    with terminal.progress_bars() as progress:
        report = translation.train(*run, overwrite=overwrite, progress=progress, **asked).report
    kept = [entry for entry in report["history"] if entry["kept"]][-1]
    echo(
        f"Trained {report['steps']:,} steps in {report['seconds'] / 60:.1f} minutes. The model in "
        f"{out} has a round-trip BLEU of {kept['round_trip']:.1f}."
    )


def translate(
    model: Model,
    reverse: Reverse = False,
    beam: Beam = 4,
    word_by_word: Annotated[bool, Option("--word-by-word", help="Use the baseline.")] = False,
    device: Device = "auto",
    encoding: Encoding = "utf-8",
) -> None:
    """Translate standard input to standard output, line for line.

    Example: biospere mt translate model < english.txt > german.txt
    """
    from ..translation import load_translator

    translator = load_translator(model, device)
    work = translator.word_by_word if word_by_word else partial(translator.translate, beam=beam)
    if sys.stdin.isatty():
        batches: Iterable[Sequence[str]] = ([typed] for typed in sys.stdin)
    else:
        batches = batched(read_lines(sys.stdin.buffer, encoding), LINES_AT_ONCE, strict=False)
    for lines in batches:
        echo("\n".join(map(terminal.printable, work(lines, reverse))))


def evaluate(
    model: Model,
    queries: Annotated[Path, Argument(help="Sentences to translate.")],
    references: Annotated[Path, Argument(help="Their translations, line for line.")],
    reverse: Reverse = False,
    beam: Beam = 4,
    device: Device = "auto",
    encoding: Encoding = "utf-8",
) -> None:
    """Print the BLEU of the translator and of word-by-word translation.

    Example: biospere mt evaluate model test.en test.de
    """
    from ..translation import bleu, load_translator

    lines, gold = read_lines(queries, encoding), read_lines(references, encoding)
    translator = load_translator(model, device)
    translator.check_order(lines, gold, reverse)
    learnt = translator.translate(lines, reverse, beam)
    echo(f"word by word\t{bleu(translator.word_by_word(lines, reverse), gold):.1f}")
    echo(f"{translator.report['system']}\t{bleu(learnt, gold):.1f}")
