"""Dictionaries as people and spreadsheets save them. What is ambiguous is refused."""

import csv
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import mode
from typing import Any, NamedTuple

import regex

from ..core.dictionary import Dictionary
from ..core.embeddings import Embeddings, fold
from ..core.errors import InputError, notice
from .texts import read_text

NUMBER = regex.compile(r"(?i)[-+−.,]*\d[\d.,:/ -]*+(e[-+]?\d+)?%?|n/?a|nan|-?inf|#\S+[!?a]|-")
FRACTION = regex.compile(r"[-+]?\d*[.,]\d.*")
LIST_MARK = regex.compile(r"(?<=[\p{L}\p{M}]) ?[,;|،؛，；、] ?(?=\p{L})")
ANNOTATION = regex.compile(r" (\{[^{}]{1,40}\}|\[[^\[\]]{1,40}\])")
SPACE_IN_LIST = regex.compile(r"(?<=^\S{1,99} [^\t]{1,999}[,;]) (?=\p{L}[^\t]*$)")
REMARK = regex.compile(r"(?i)\b(pos|speech|kind|type|class|category|gender|example|note)s?\b")
"""Labels of columns that describe a pair. Any other text might say that the pair is wrong."""
LABELS = """source src quelle word words wort mot palabra term,
target tgt trg ziel cible translation translations übersetzung traduction traducción, l1, l2,
english englisch anglais inglés, german deutsch allemand alemán, italian italienisch italiano,
french französisch français francés, spanish spanisch espagnol español, dutch nederlands,
portuguese português, russian русский, finnish suomi, romanian română, polish polski,
turkish türkçe, hebrew, arabic, hindi, chinese, japanese, korean"""
"""What a header may call a column of words. Two names for the same thing are a pair."""
ROLES = {name: role for role, names in enumerate(LABELS.split(",")) for name in names.split()}
SOURCE, TARGET = 0, 1
LANGUAGE_CODES = set(regex.findall(r"\w+", "en de fr es it pt nl ru fi he ro pl tr ar hi zh ja ko"))
TOP_ROWS, COMMON_WORDS = 10, 1000
CHOOSE = "Choose its two columns of words by number or name, as in --columns 1,2."


class Row(NamedTuple):
    place: str
    cells: dict[int, str]
    """Those that are not empty, by column from 1."""

    def fault(self, what: str) -> InputError:
        return InputError(f"{self.place}: {' | '.join(self.cells.values())[:80]!r} {what}")


def load_dictionary(
    path: str | os.PathLike,
    encoding: str = "utf-8",
    *,
    columns: str | Sequence[str | int] | None = None,
    vocabularies: Sequence[Embeddings] = (),
) -> Dictionary:
    """Read a word and its translation from each row. `columns` are two names, or numbers from 1.

    The `vocabularies` of the two sides tell whether a first row such as "es de" is a header.
    """
    chosen = columns.split(",") if isinstance(columns, str) else columns or ()
    names = [str(column).strip().casefold() for column in chosen]
    if names and not len(names) == len(set(names)) == 2:
        raise InputError(f"--columns takes two columns, as in 1,2 or word,gloss, not {columns!r}.")
    rows, first = _table(Path(path), encoding)
    if not all(map(str.isdecimal, names)):
        labels = [{c.casefold(): n for n, c in row.cells.items()} for row in rows[:TOP_ROWS]]
        first = next((n for n, own in enumerate(labels, 1) if set(names) <= own.keys()), 0)
        if not first:
            raise InputError(f"{path} has no header that holds {names[0]!r} and {names[1]!r}.")
        header, places = rows[first - 1].cells, [labels[first - 1][name] for name in names]
    else:
        # A doubtful row is a pair if the columns were numbered, and a header if it has a title.
        doubt = False if names else bool(first) or None
        header = rows[first].cells if rows and _is_header(rows[first:], vocabularies, doubt) else {}
        first += bool(header)
        places = list(map(int, names)) or _word_columns(header, rows[first:])
    pairs = [pair for row in rows[first:] if row.cells != header for pair in _pairs(row, places)]
    if not pairs:
        raise InputError(f"{path} holds no word pairs.")
    if skipped := " / ".join(" ".join(row.cells.values()) for row in rows[:first]):
        notice(f"{path}: {skipped[:80]!r} was taken for a heading and left out.")
    return Dictionary(list(dict.fromkeys(pairs)), Path(path).name)


def _table(path: Path, encoding: str) -> tuple[list[Row], int]:
    """The rows, without blank ones and comments, and how many of them are a title."""
    lines = read_text(path, encoding, "--encoding, or in align --seed-encoding").split("\n")
    # A title may hold any mark, and so may quotes and the decimal comma of a score.
    plain = [regex.sub(r'"[^"\t]*"| \d+,\d+$', "x", line).strip() for line in lines if line.strip()]
    lower = plain[len(plain) // 2 :]
    counts = {" ": len(lower) // 2} | {mark: sum(mark in x for x in lower) for mark in "\t;,|"}
    mark = max(counts, key=counts.__getitem__)
    quoted = mark not in "\t " or not any('"' in line.split(mark) for line in lines)
    rows = _rows(path, lines, mark, quoted)
    usual = mode([*(len(row.cells) for row in rows[len(rows) // 2 :][::-1] if row.cells), 2])
    rows = [r for r in rows if len(r.cells) == usual or r.cells.get(1, "")[:2] not in ("#", "# ")]
    kept, title = [row for row in rows if row.cells], 0
    for row, below in zip(rows, [*rows[1:], None]):
        # Between spaces, one word too many could be a phrase, unless a blank line sets it apart.
        extra = len(row.cells) - usual if mark == " " else 0
        headed = title + 1 < len(kept) and _names_two_sides(kept[title + 1].cells)
        if len(row.cells) > 1 and extra <= bool(below and below.cells) and not headed:
            break
        title += bool(row.cells)
    if mark == " " and (wide := [row for row in kept[title:] if len(row.cells) > usual]):
        raise wide[0].fault("has more than two columns. Put a tab between the sides of a phrase.")
    return kept, title if title < min(TOP_ROWS, len(kept)) else 0


def _rows(path: Path, lines: list[str], mark: str, quoted: bool) -> list[Row]:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    read = partial(csv.reader, quoting=quoting, skipinitialspace=True, strict=True)
    whole = read((f"{line}\n" for line in lines), delimiter=mark)
    # In a file with spaces, a tab sets off a phrase, and commas make a list.
    spaced = (SPACE_IN_LIST.sub("", line.strip(" \t")) for line in lines)
    by_line = (next(read([line], delimiter="\t" if "\t" in line else " ")) for line in spaced)
    rows, number = [], 1
    try:
        for cells in by_line if mark == " " else whole:
            filled = {n: text for n, cell in enumerate(cells, 1) if (text := cell.strip(" \t"))}
            rows += [Row(f"{path}, line {number}", filled)] if filled or number < TOP_ROWS else []
            number = max(number, whole.line_num) + 1
    except csv.Error as error:
        if quoted and mark in "\t ":  # quotes that do not pair up are part of the words
            return _rows(path, lines, mark, False)
        raise InputError(f"{path}, line {number}: {lines[number - 1][:80]!r}: {error}.") from error
    return rows


def _roles(cells: dict[int, str]) -> dict[int, int]:
    """What each column is called. A language or a side says more than "word" does."""
    parts = {n: ROLES.keys() & regex.split(r"[\W_]+", cell.casefold()) for n, cell in cells.items()}
    return {n: max(ROLES[part] for part in known) for n, known in parts.items() if known}


def _names_two_sides(cells: dict[int, str]) -> bool:
    return len(set(_roles(cells).values())) > 1


def _is_header(rows: list[Row], vocabularies: Sequence[Embeddings], doubt: bool | None) -> bool:
    cells, text = rows[0].cells, _text_columns(rows[1:])
    numbers = {n for n, cell in cells.items() if NUMBER.fullmatch(cell)}
    scores = {n for row in rows[1:] for n in row.cells if n not in text and len(text) > 1}
    if numbers or scores & cells.keys() or _names_two_sides(cells):
        return not numbers
    codes = [cell.lower() for cell in cells.values()]
    if not (len(codes) == len(set(codes) & LANGUAGE_CODES) == 2):
        return False
    if doubt is None and not vocabularies:
        either = f"Give --columns {','.join(codes)} for a header, and --columns 1,2 for a pair."
        raise rows[0].fault(f"could be a header or a pair. {either}")
    common = (code in map(fold, v.words[:COMMON_WORDS]) for v, code in zip(vocabularies, codes))
    return not all(common) if doubt is None else doubt


def _text_columns(rows: list[Row], number: regex.Pattern = NUMBER) -> dict[int, Row]:
    """The columns that hold anything but numbers, each with the first row that shows it."""
    return {n: r for r in rows[::-1] for n, cell in r.cells.items() if not number.fullmatch(cell)}


def _word_columns(header: dict[int, str], rows: list[Row]) -> list[int]:
    # Without two columns of text, the items are named by whole numbers.
    text = found if len(found := _text_columns(rows)) > 1 else _text_columns(rows, FRACTION)
    named = {n: role for n, role in _roles(header).items() if n in text}
    first, second, *_ = [*sorted(named if len(named) == 2 else text), 0, 0]
    # A column of just 0 and 1 is no score, but marks the pairs that are wrong.
    zeros = {n: row for row in rows for n, cell in row.cells.items() if cell == "0" and n > 1}
    flags = {n: row for n, row in zeros.items() if {r.cells.get(n) for r in rows} == {"0", "1"}}
    for n, row in sorted((flags | text).items()):
        if n not in (first, second) and not (len(named) == 2 and REMARK.search(header.get(n, ""))):
            raise row.fault(f"has more than two columns of text, as in column {n}. {CHOOSE}")
    backwards = named.get(first) == TARGET or named.get(second) == SOURCE
    return [second, first] if backwards else [first, second]


def _pairs(row: Row, places: list[int]) -> list[tuple[str, str]]:
    word, translations = (ANNOTATION.sub("", row.cells.get(n, "")) for n in places)
    if not (word and translations):
        raise row.fault("is not a word followed by its translation.")
    if {"\t", "\n"} & {*word, *translations}:
        raise row.fault("has a quoted cell that holds a tab or a line break.")
    return [(word, one) for one in LIST_MARK.split(translations)]
