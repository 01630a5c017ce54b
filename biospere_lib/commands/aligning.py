"""The commands that fit: demo, align and align-many."""

import gc
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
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
    source: Annotated[str, Argument(help="A file of vectors, spacy:MODEL or hf:MODEL.")],
    target: Annotated[str, Argument(help="The same, in the other language.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the result.")],
    method: options.Method = "fast",
    seed: options.Seed = 0,
    max_vocab: options.MaxVocab = None,
    device: options.Device = "auto",
    seed_dictionary: Annotated[Path | None, Option(help="Start from these known pairs.")] = None,
    columns: options.Columns = None,
    identical: Annotated[bool, Option("--identical", help="Start from words spelt alike.")] = False,
    spelling: Annotated[
        bool, Option("--spelling", help="Start from words that look alike, and rank by spelling.")
    ] = False,
    fixed_target: Annotated[bool, Option("--fixed-target", help="Move only the source.")] = False,
    preset: options.Preset = "quick",
    changes: options.Changes = None,
    overwrite: options.Overwrite = False,
    encoding: options.Encoding = "utf-8",
    seed_encoding: Annotated[str | None, Option(help="If the seeds have another.")] = None,
    source_language: options.Language = None,
    target_language: options.Language = None,
    as_json: options.Json = False,
) -> None:
    """Map two sets of word vectors into one space.

    Exits with 0 when done, 2 on bad input, and 3 if the spaces could not be aligned.

    Example: biospere align en.vec de.vec --out en-de
    """
    from ..core.devices import resolve_device
    from ..formats.results import check_destination
    from ..methods import find_method

    gc.freeze()  # torch's objects stay to the end, so no collection need search them
    asked = options.settings(preset, changes)
    asked |= {"identical": identical, "spelling": spelling, "fixed_target": fixed_target}
    find_method(method).configure(preset, asked["settings"])
    resolve_device(device)
    if columns and not seed_dictionary:
        raise InputError("--columns chooses among those of a --seed-dictionary, and there is none.")
    inputs = (Path(source), Path(target), *([seed_dictionary] if seed_dictionary else []))
    check_destination(out, overwrite, inputs)
    with _reporting_failure(out, as_json), terminal.progress_bars() as progress:
        sides: list[bs.Embeddings] = []
        for name, language in ((source, source_language), (target, target_language)):
            progress("Reading", len(sides), 2)
            sides.append(bs.load_embeddings(name, max_vocab, encoding=encoding, language=language))
        progress("Reading", 2, 2)
        if seed_dictionary:
            asked["seed_dictionary"] = bs.load_dictionary(
                seed_dictionary, seed_encoding or encoding, columns=columns, vocabularies=sides
            )
        # They leave the list, so that the raw vectors are freed once they are mapped.
        alignment = bs.fit(
            sides.pop(0), sides.pop(), method, seed, device, progress=progress, **asked
        )
        progress("Writing", 0, 1)
        alignment.save(out, overwrite)
    summary = f"Aligned: {alignment.report['verdict']['reason']}. The result is in {out}."
    echo(json.dumps(alignment.report, indent=1) if as_json else summary)


def align_many(
    files: Annotated[list[str], Argument(help="Word vectors. The first language is the pivot.")],
    out: Annotated[Path, Option(metavar="DIR", help="Gets a result folder for each pair.")],
    method: Annotated[str | None, Option(help="Any that needs no seeds. [default: fast]")] = None,
    languages: Annotated[
        str | None, Option(help="As in en,de,fr: rank words by frequency.")
    ] = None,
    seed: options.Seed = 0,
    max_vocab: options.MaxVocab = None,
    device: options.Device = "auto",
    preset: options.Preset = "quick",
    changes: options.Changes = None,
    overwrite: options.Overwrite = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Map three or more languages into the space of the first.

    Example: biospere align-many en.vec de.vec fr.vec --out all
    """
    from ..formats.results import check_destination

    ending = r"(\.(vec|txt|bin|npz))?(\.(gz|bz2|xz|zst))?$"
    names = [re.sub(ending, "", Path(re.sub("^(hf|spacy):", "", file)).name) for file in files]
    folders = {(a, b): out / f"{a}-{b}" for a, b in combinations(names, 2)}
    if len(set(names)) < len(names) or len(set(folders.values())) < len(folders):
        raise InputError("The files need different names, which name the folders of the result.")
    codes = languages.split(",") if languages else [None] * len(files)
    if len(codes) != len(files):
        raise InputError(f"--languages needs a code for each of the {len(files)} files.")
    for folder in folders.values():
        check_destination(folder, overwrite, tuple(map(Path, files)))
    asked = options.settings(preset, changes)
    sides = {
        name: bs.load_embeddings(file, max_vocab, encoding=encoding, language=code)
        for name, file, code in zip(names, files, codes, strict=True)
    }
    with _reporting_failure(out), terminal.progress_bars() as progress:
        found = bs.fit_many(sides, seed, device, method=method, progress=progress, **asked)
    for pair, alignment in found.items():
        alignment.save(folders[pair], overwrite)
        echo(f"Aligned: {alignment.report['verdict']['reason']}. The result is in {folders[pair]}.")


@contextmanager
def _reporting_failure(out: Path, as_json: bool = False) -> Iterator[None]:
    from ..formats.results import save_failure

    try:
        yield
    except NotAlignedError as failure:
        if as_json:
            echo(json.dumps(failure.attempt.report, indent=1))
        note(f"The report is in {save_failure(failure.attempt.report, out)}.")
        raise
