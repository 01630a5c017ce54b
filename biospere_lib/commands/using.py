"""The commands that use a result: translate, evaluate and retrieve."""

import json
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option, echo

import biospere_lib as bs

from ..core.errors import InputError
from ..formats.texts import read_lines
from . import terminal
from .options import BAD_INPUT, Columns, Device, Encoding, Json, Result, Reverse
from .terminal import note


def translate(
    folder: Result,
    words: Annotated[list[str] | None, Argument(help="Or one a line on standard input.")] = None,
    k: Annotated[int, Option("-k", help="Translations of each word.")] = 5,
    everything: Annotated[bool, Option("--all", help="Translate every word.")] = False,
    approximate: Annotated[
        bool, Option("--approximate", help="With --all: quicker, through a faiss index.")
    ] = False,
    reverse: Reverse = False,
    as_json: Json = False,
    device: Device = "auto",
    encoding: Encoding = "utf-8",
) -> None:
    """Print each word's translations: word, translation, score and confidence.

    An unknown word is reported, the others are still translated, and the exit status is 2.

    Example: biospere translate en-de dog house -k 3
    """
    if everything and words:
        raise InputError("Give either some words or --all, not both.")
    if approximate and not everything:
        raise InputError("--approximate is for --all; single words are always translated exactly.")
    if everything:
        alignment = bs.load_alignment(folder, device)
        with terminal.progress_bars() as progress:
            lexicon = alignment.lexicon(k, reverse, approximate=approximate, progress=progress)
        if lexicon.recall is not None:
            note(f"Recall: {lexicon.recall:.1f}% of the exact translations, on a sample of words.")
        terminal.print_translations(lexicon.translations, lexicon.translations, as_json)
        return
    if not words and sys.stdin.isatty():
        raise InputError("Name some words, or pipe them in, one a line.")
    if not words or words == ["-"]:
        lines = read_lines(sys.stdin.buffer, encoding)
        words = [word for line in lines if (word := line.strip(" \t"))]
    alignment = bs.load_alignment(folder, device)
    source, _ = alignment.sides(reverse)
    known = [word for word in words if source.find(word) is not None]
    found = alignment.translate(dict.fromkeys(known), k, reverse)
    terminal.print_translations(known, found, as_json)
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


def evaluate(
    folder: Result,
    gold: Annotated[Path, Argument(help="A dictionary whose first column holds the queries.")],
    columns: Columns = None,
    reverse: Reverse = False,
    as_json: Json = False,
    device: Device = "auto",
    encoding: Encoding = "utf-8",
) -> None:
    """Score an alignment against a dictionary, by MUSE's protocol.

    Example: biospere evaluate en-de en-de.5000-6500.txt
    """
    alignment = bs.load_alignment(folder, device)
    sides = alignment.sides(reverse)
    dictionary = bs.load_dictionary(gold, encoding, columns=columns, vocabularies=sides)
    result = bs.evaluate(alignment, dictionary, reverse)
    echo(terminal.evaluation_json(result) if as_json else terminal.evaluation_table(result))


def retrieve(
    folder: Result,
    source: Annotated[
        str, Argument(help="Sentences, one a line; or a name such as tatoeba-en-de.")
    ],
    target: Annotated[Path | None, Argument(help="Their translations, line for line.")] = None,
    reverse: Reverse = False,
    as_json: Json = False,
    device: Device = "auto",
    encoding: Encoding = "utf-8",
) -> None:
    """Score how often a sentence finds its translation among all the others.

    Example: biospere retrieve en-de tatoeba-en-de
    """
    from ..datasets.corpora import tatoeba

    if target:
        texts = read_lines(Path(source), encoding), read_lines(target, encoding)
    elif codes := re.fullmatch(r"tatoeba-(\w+)-(\w+)", source):
        texts = tatoeba(codes[1], codes[2])
    else:
        raise InputError("Name two parallel files, or a pair such as tatoeba-en-de.")
    result = bs.retrieve_sentences(bs.load_alignment(folder, device), *texts, reverse)
    heading = f"{result.sentences:,} sentences, token coverage {result.token_coverage:.1f}%"
    table = terminal.score_table({"CSLS": result.csls, "cosine": result.cosine})
    echo(json.dumps(asdict(result), indent=1) if as_json else f"{heading}\n{table}")
