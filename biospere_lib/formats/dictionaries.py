"""Dictionaries as people and spreadsheets save them."""

import csv
import os
import re
import warnings
from collections import Counter
from pathlib import Path

from ..core.embeddings import Dictionary
from ..core.errors import InputError, InputWarning
from .texts import read_lines

NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?%?|(?i:n/a|nan|-?inf|#\S+)")
ALTERNATIVES = re.compile(r"(?<=[^\W\d]) ?[,;|] ?(?=[^\W\d])")
BROKEN_CELL = re.compile(r'(?:^|[\t;,])"[^"\s;,][^"\t\n]{0,99}[\t\n][^"]{0,200}"(?=$|[\t;,])', re.M)
COLUMN_LABEL = re.compile(
    r"(source|target|src|tgt|trg|word|term|translations?|lang|language|l[12])"
    r"([ _-]?(words?|lang|language|term|[12]))?"
)
LANGUAGES = (
    "en english englisch anglais inglés",
    "de german deutsch allemand alemán",
    "fr french französisch français francés",
    "es spanish spanisch espagnol español",
    "italian italienisch italiano",
    "pt portuguese português",
    "nl dutch nederlands",
    "ru russian русский",
    "fi finnish suomi",
    "hebrew",
    "ro romanian română",
    "pl polish polski",
    "tr turkish türkçe",
    "ar arabic",
    "hindi",
    "zh chinese",
    "japanese",
    "ko korean",
)
LANGUAGE_OF = {name: names for names in LANGUAGES for name in names.split()}
type Row = tuple[int, list[str]]


def load_dictionary(path: str | os.PathLike, encoding: str = "utf-8") -> Dictionary:
    """Read pairs separated by spaces, tabs, commas or semicolons, one word to a line.

    Titles, a header, blank rows, row numbers and scores are passed over. Raises `InputError`
    where a line could be read in two ways.
    """
    path = Path(path)
    written = read_lines(path, encoding)
    _refuse_broken_cells("\n".join(written), path)
    lines = [(n, line) for n, line in enumerate(written, 1) if line.strip()]
    separator = _separator([line for _, line in lines])
    rows = [(n, cells) for n, line in lines if any(cells := _cells(line, separator, path, n))]
    untabbed = {n for n, line in lines if separator == "\t" and "\t" not in line.strip()}
    rows = _body(_without_row_numbers(rows), separator, untabbed, path)
    if not rows:
        raise InputError(f"{path} holds no word pairs.")
    # Where most rows have a score, whatever stands in its place, such as n/a, is no translation.
    scored = 2 * sum(len(c) > 2 and bool(NUMBER.fullmatch(c[2])) for _, c in rows) > len(rows)
    rows = [(n, cells[:2] if scored else _without_scores(cells)) for n, cells in rows]
    # A column that is always filled may as well be a part of speech as a second translation.
    ragged = separator is not None and len({len(cells) for _, cells in rows}) > 1
    pairs = [pair for row in rows for pair in _pairs(row, ragged, separator, path)]
    return Dictionary(list(dict.fromkeys(pairs)), path.name)


def _refuse_broken_cells(text: str, path: Path) -> None:
    if found := BROKEN_CELL.search(text):
        number = text.count("\n", 0, found.start()) + 1
        raise InputError(f"{path}, line {number}: a quoted cell holds a tab or a line break.")


def _separator(lines: list[str]) -> str | None:
    """The mark that most lines hold, or None for spaces."""
    for mark in "\t;,|":
        holding = [line for line in lines if mark in line.strip()]
        # In "dog Hund,Köter" it is the space that separates the columns.
        spaced = mark != "\t" and all(" " in line.split(mark)[0].strip() for line in holding)
        if 2 * len(holding) >= len(lines) and not spaced:
            return mark
    return None


def _cells(line: str, separator: str | None, path: Path, number: int) -> list[str]:
    if "\t" in line.strip() and separator in (None, "\t"):
        # Tabs are split as they stand, so that a word such as " stays a word.
        cells = [_unquoted(cell.strip(" ")) for cell in line.split("\t")]
    elif separator in (None, "\t"):
        cells = [_unquoted(cell) for cell in re.split("[ \t]+", line.strip(" \t"))]
    else:
        try:
            cells = next(csv.reader([line], delimiter=str(separator), skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"{path}, line {number}: {error}.") from error
    cells = [cell.strip(" \t") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _unquoted(cell: str) -> str:
    quoted = len(cell) > 2 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if quoted else cell


def _without_row_numbers(rows: list[Row]) -> list[Row]:
    """Drop leading columns that are empty or count the rows."""
    while rows and not any(cells[0] for _, cells in rows):
        rows = [(n, cells[1:]) for n, cells in rows]
    numbered = sum(len(cells) > 2 and cells[0].isdecimal() for _, cells in rows)
    if 2 * numbered > len(rows):
        return [(n, cells[1:] if len(cells) > 2 else cells) for n, cells in rows]
    return rows


def _without_scores(cells: list[str]) -> list[str]:
    return cells[:2] + [cell for cell in cells[2:] if cell and not NUMBER.fullmatch(cell)]


def _body(rows: list[Row], separator: str | None, untabbed: set[int], path: Path) -> list[Row]:
    """Drop comments, the titles and header above the first pair, and columns that it rules out."""
    rows = [(n, cells) for n, cells in rows if not _is_comment(cells)]
    if not rows:
        return rows
    usual = Counter(len(_without_scores(cells)) for _, cells in rows[::-1]).most_common(1)[0][0]
    scored = len(_without_scores(rows[-1][1])) < len(rows[-1][1])
    first, columns = 0, []
    for place, (number, cells) in enumerate(rows[: min(10, len(rows) - 1)]):
        if columns := _named_columns(cells, separator):
            first = place + 1
            break
        words = len(_without_scores(cells))
        long = words > usual and (scored or separator in (None, "\t"))
        title = words < 2 or number in untabbed or (long and not _is_list(cells, separator, scored))
        first += title and place == first
    if first:
        skipped = " / ".join(" ".join(cells) for _, cells in rows[:first])
        message = f"{path}: {skipped[:80]!r} was taken for a heading and left out."
        warnings.warn(message, InputWarning, stacklevel=3)
    if len(columns) == 2 and len(rows[first - 1][1]) > 2:
        return [(n, [cells[c] for c in columns if c < len(cells)]) for n, cells in rows[first:]]
    return rows[first:]


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and len(_without_scores(cells)) != 2


def _is_list(cells: list[str], separator: str | None, scored: bool) -> bool:
    """Whether a long first row is a word with several translations."""
    return len(cells) > 2 and not scored and (separator is not None or _has_commas(cells))


def _has_commas(cells: list[str]) -> bool:
    return all(cell.endswith((",", ";")) for cell in cells[1:-1])


def _named_columns(cells: list[str], separator: str | None) -> list[int]:
    """The columns of words that a header names, the source first. None if the row is no header."""
    # Between spaces, labels can only be told from a title's words by their place.
    labels = [cell.lower() for cell in (cells if separator else cells[:2])]
    named = [n for n, one in enumerate(labels) if COLUMN_LABEL.fullmatch(one) or one in LANGUAGE_OF]
    # "english englisch" is a pair, and "english german" a header.
    if len({LANGUAGE_OF.get(labels[n], labels[n]) for n in named}) < 2:
        return []
    return sorted(named, key=lambda n: not labels[n].startswith(("source", "src")))


def _pairs(row: Row, ragged: bool, separator: str | None, path: Path) -> list[tuple[str, str]]:
    number, cells = row
    place = f"{path}, line {number}: {' '.join(cells)[:60]!r}"
    if len(cells) < 2 or not all(cells[:2]):
        raise InputError(f"{place} is not a word followed by its translation.")
    if separator is None and _has_commas(cells):
        cells = [cells[0], " ".join(cells[1:])]
    if len(cells) > 2 and not ragged:
        raise InputError(
            f"{place} has more than two columns of text, which could be a phrase, a note or more "
            "translations. Give each pair its own line, with a tab between its two sides."
        )
    return [(cells[0], word) for cell in cells[1:] for word in ALTERNATIVES.split(cell)]
