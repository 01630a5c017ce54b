"""The commands that fit: demo, align and align-many."""

import json
import re
from itertools import combinations
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

import biospere_lib as bs

from ..core.errors import InputError, NotAlignedError
from . import options, terminal
from .terminal import note

DEMO_WORDS = "dog house water king mother war school red friday buy speak because"


def demo(
    data: Annotated[str, Option(help="A name from `biospere data list`.")] = "bert-en-de",
    method: options.Method = "fast",
    seed: options.Seed = 0,
    device: options.Device = "auto",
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


def align(
    source: Annotated[str, Argument(help="Word vectors, most frequent first, or hf:MODEL.")],
    target: Annotated[str, Argument(help="The same, in the other language.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the result.")],
    method: options.Method = "fast",
    seed: options.Seed = 0,
    max_vocab: options.MaxVocab = None,
    device: options.Device = "auto",
    seed_dictionary: Annotated[Path | None, Option(help="Start from these known pairs.")] = None,
    identical: Annotated[bool, Option("--identical", help="Start from words spelt alike.")] = False,
    spelling: Annotated[bool, Option("--spelling", help="Also rank by spelling.")] = False,
    fixed_target: Annotated[bool, Option("--fixed-target", help="Move only the source.")] = False,
    preset: options.Preset = "quick",
    changes: options.Changes = None,
    overwrite: options.Overwrite = False,
    encoding: options.Encoding = "utf-8",
    source_language: options.Language = None,
    target_language: options.Language = None,
    as_json: options.Json = False,
) -> None:
    """Map two sets of word vectors into one space.

    Exits with 0 when done, 2 on bad input, and 3 if the spaces could not be aligned.

    Example: biospere align en.vec de.vec --out en-de
    """
    from ..core.devices import resolve_device
    from ..formats.results import check_destination, save_failure
    from ..methods import find_method

    settings = options.settings(changes)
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


def align_many(
    files: Annotated[list[Path], Argument(help="Word vectors. The first language is the pivot.")],
    out: Annotated[Path, Option(metavar="DIR", help="Gets a result folder for each pair.")],
    seed: options.Seed = 0,
    max_vocab: options.MaxVocab = None,
    device: options.Device = "auto",
    preset: options.Preset = "quick",
    changes: options.Changes = None,
    overwrite: options.Overwrite = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Map three or more languages into one space, by UMH.

    Example: biospere align-many en.vec de.vec fr.vec --out all
    """
    from ..formats.results import check_destination, save_failure

    names = [re.sub(r"(\.(vec|txt|bin|npz))?(\.gz)?$", "", file.name) for file in files]
    folders = {(a, b): out / f"{a}-{b}" for a, b in combinations(names, 2)}
    if len(set(names)) < len(names) or len(set(folders.values())) < len(folders):
        raise InputError("The files need different names, which name the folders of the result.")
    for folder in folders.values():
        check_destination(folder, overwrite, tuple(files))
    languages = {
        name: bs.load_embeddings(file, max_vocab, encoding=encoding)
        for name, file in zip(names, files, strict=True)
    }
    try:
        with terminal.progress_bars() as progress:
            settings = options.settings(changes)
            found = bs.fit_many(
                languages, seed, device, preset=preset, settings=settings, progress=progress
            )
    except NotAlignedError as failure:
        note(f"The report is in {save_failure(failure.attempt.report, out)}.")
        raise
    for pair, alignment in found.items():
        alignment.save(folders[pair], overwrite)
        echo(f"Aligned: {alignment.report['verdict']['reason']}. The result is in {folders[pair]}.")
