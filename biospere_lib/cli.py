"""The `biospere` command. Heavy imports wait inside each command, so that help is instant."""

import json
import os
import re
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option, echo

import biospere_lib as bs

from . import terminal
from .errors import InputError, NotAlignedError
from .terminal import note

BAD_INPUT, NOT_ALIGNED = 2, 3
DEMO_WORDS = "dog house water king mother war school red friday buy speak because"

app = typer.Typer(
    help="Find which words translate each other, with no dictionary.\n\nExample: biospere demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
data = typer.Typer(
    help="List the data sets, or download them ahead of a class.\n\nExample: biospere data list",
    no_args_is_help=True,
)
app.add_typer(data, name="data")

Result = Annotated[Path, Argument(metavar="DIR", help="A folder that `align` wrote.")]
Method = Annotated[str, Option(help="fast, or biospere for the paper's CycleGAN start.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Reverse = Annotated[bool, Option("--reverse", help="Translate from the target to the source.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Encoding = Annotated[str, Option(help="The encoding of the input files.")]
Language = Annotated[str | None, Option(help="For hf:MODEL, the language to keep, such as en.")]


@app.command()
def demo(
    data: Annotated[str, Option(help="A name from `biospere data list`.")] = "bert-en-de",
    method: Method = "fast",
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Watch English words find their German translations, with no dictionary.

    Example: biospere demo --data toy
    """
    note(f"Loading {data}. If it is not in the cache, it is downloaded once.")
    pair = bs.load_dataset(data)
    gold = pair.gold()
    with terminal.progress_bars() as progress:
        alignment = bs.fit(pair.source, pair.target, method, seed, device, progress=progress)
    echo(
        f"Aligned {len(pair.source):,} with {len(pair.target):,} words in "
        f"{alignment.report['seconds']:.0f} s, without a dictionary and without reading a word.\n"
    )
    result = bs.evaluate(alignment, gold)
    words = [word for word in DEMO_WORDS.split() if word in pair.source.rows]
    if pair.languages[0] != "en" or not words:
        words = [answer.word for answer in result.answers[:: max(1, result.words // 12)]][:12]
    for word, translations in alignment.translate(words, k=3).items():
        best, *others = (terminal.printable(one.word) for one in translations)
        echo(f"  {terminal.printable(word):>14}  ->  {best:<16} then {', '.join(others)}")
    echo(f"\n{terminal.evaluation_table(result)}")


@app.command()
def align(
    source: Annotated[str, Argument(help="Word vectors, most frequent first, or hf:MODEL.")],
    target: Annotated[str, Argument(help="The same, in the other language.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the result.")],
    method: Method = "fast",
    seed: Seed = 0,
    max_vocab: Annotated[int | None, Option(help="Read only this many words of each.")] = None,
    device: Device = "auto",
    seed_dictionary: Annotated[Path | None, Option(help="Start from these known pairs.")] = None,
    identical: Annotated[bool, Option("--identical", help="Start from words spelt alike.")] = False,
    spelling: Annotated[bool, Option("--spelling", help="Also rank by spelling.")] = False,
    fixed_target: Annotated[bool, Option("--fixed-target", help="Move only the source.")] = False,
    preset: Annotated[str, Option(help="quick, or paper for the published sizes.")] = "quick",
    changes: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a result in DIR.")] = False,
    encoding: Encoding = "utf-8",
    source_language: Language = None,
    target_language: Language = None,
    as_json: Json = False,
) -> None:
    """Map two sets of word vectors into one space.

    Exits with 0 when done, 2 on bad input, and 3 if the spaces could not be aligned.

    Example: biospere align en.vec de.vec --out en-de
    """
    from .devices import resolve_device
    from .formats.results import check_destination, save_failure
    from .methods import find_method

    settings = dict(map(_setting, changes or []))
    find_method(method).configure(preset, settings)
    resolve_device(device)
    inputs = (Path(source), Path(target), *([seed_dictionary] if seed_dictionary else []))
    check_destination(out, overwrite, inputs)
    seeds = bs.load_dictionary(seed_dictionary, encoding) if seed_dictionary else None
    try:
        with terminal.progress_bars() as progress:
            sides: list[bs.Embeddings] = []
            for name, language in ((source, source_language), (target, target_language)):
                progress("Reading", len(sides), 2)
                sides.append(
                    bs.load_embeddings(name, max_vocab, encoding=encoding, language=language)
                )
            progress("Reading", 2, 2)
            alignment = bs.fit(
                sides.pop(0),  # so that the raw vectors are freed once they are mapped
                sides.pop(),
                method,
                seed,
                device,
                seed_dictionary=seeds,
                identical=identical,
                spelling=spelling,
                fixed_target=fixed_target,
                preset=preset,
                settings=settings,
                progress=progress,
            )
            progress("Writing", 0, 1)
            alignment.save(out, overwrite)
    except NotAlignedError as failure:
        if as_json:
            echo(json.dumps(failure.attempt.report, indent=1))
        note(f"The report is in {save_failure(failure.attempt.report, out)}.")
        raise
    summary = f"Aligned: {alignment.report['verdict']['reason']}. The result is in {out}."
    echo(json.dumps(alignment.report, indent=1) if as_json else summary)


def _setting(change: str) -> tuple[str, Any]:
    name, equals, value = change.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, such as search.starts=100, and not {change!r}.")
    with suppress(ValueError):
        return name, json.loads(value)
    return name, value


@app.command()
def translate(
    folder: Result,
    words: Annotated[list[str] | None, Argument(help="Or one a line on standard input.")] = None,
    k: Annotated[int, Option("-k", help="Translations of each word.")] = 5,
    reverse: Reverse = False,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Print each word's translations: word, translation, score and confidence.

    An unknown word is reported, the others are still translated, and the exit status is 2.

    Example: biospere translate en-de dog house -k 3
    """
    if not words and sys.stdin.isatty():
        raise InputError("Name some words, or pipe them in, one a line.")
    alignment = bs.load_alignment(folder, device)
    if not words or words == ["-"]:
        text = sys.stdin.buffer.read().decode("utf-8-sig", "backslashreplace")
        words = [word for line in re.split("[\r\n]", text) if (word := line.strip(" \t"))]
    source, _ = alignment.sides(reverse)
    known = [word for word in words if source.find(word) is not None]
    found = alignment.translate(dict.fromkeys(known), k, reverse)
    if as_json:
        echo(json.dumps({w: [one._asdict() for one in found[w]] for w in found}, indent=1))
    elif known:
        echo("\n".join(terminal.translation_lines(word, found[word]) for word in known))
    unknown = [word for word in dict.fromkeys(words) if word not in found]
    for word in unknown[:10]:
        try:
            alignment.translate(word, reverse=reverse)
        except InputError as error:
            note(error)
    if len(unknown) > 10:
        note(f"{len(unknown) - 10:,} more words are unknown.")
    if unknown:
        raise typer.Exit(BAD_INPUT)


@app.command()
def evaluate(
    folder: Result,
    gold: Annotated[Path, Argument(help="A dictionary whose first column holds the queries.")],
    reverse: Reverse = False,
    as_json: Json = False,
    device: Device = "auto",
    encoding: Encoding = "utf-8",
) -> None:
    """Score an alignment against a dictionary, by MUSE's protocol.

    Example: biospere evaluate en-de en-de.5000-6500.txt
    """
    dictionary = bs.load_dictionary(gold, encoding)
    result = bs.evaluate(bs.load_alignment(folder, device), dictionary, reverse)
    echo(terminal.evaluation_json(result) if as_json else terminal.evaluation_table(result))


@data.command("list")
def list_data() -> None:
    """Show the data sets and the cache folder.

    Example: biospere data list
    """
    from .datasets import DESCRIPTIONS
    from .formats.cache import cache_folder

    for name, description in DESCRIPTIONS.items():
        echo(f"{name:<16}{description}")
    echo(f"\nCache: {cache_folder()}\nBIOSPERE_DATA: {os.environ.get('BIOSPERE_DATA', 'not set')}")


@data.command()
def fetch(names: Annotated[list[str], Argument(help="Names from `biospere data list`.")]) -> None:
    """Download data sets and their dictionaries, so that they work offline.

    Example: biospere data fetch bert-en-de
    """
    from .datasets import fetch_dataset

    for name in names:
        fetch_dataset(name)
        echo(f"{name} is ready.")


def main() -> None:
    """Run the command, and turn each expected failure into one sentence and an exit status."""
    warnings.showwarning = lambda message, *_, **__: note(f"Note: {message}")
    try:
        app()
    except (InputError, NotAlignedError) as error:
        note(error)
        sys.exit(NOT_ALIGNED if isinstance(error, NotAlignedError) else BAD_INPUT)
    except (OSError, MemoryError) as error:
        note(f"Stopped, with earlier results left whole: {str(error) or 'out of memory'}.")
        sys.exit(BAD_INPUT)
