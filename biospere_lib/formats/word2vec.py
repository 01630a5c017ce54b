"""word2vec's text and binary formats. GloVe and fastText's .vec are the same text format."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from ..core.embeddings import Embeddings
from ..core.errors import InputError, notice
from .limits import LONGEST_LINE, check_shape

CHUNK = 2**24
HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r\n|\r|\n|$)")
type Rows = tuple[list[bytes], np.ndarray]


def read(stream: IO[bytes], name: object, max_vocab: int | None, enough: int | None) -> Rows:
    """Read undecoded words and their vectors, up to `max_vocab`. `enough` rows are never too few."""
    start = stream.read(LONGEST_LINE).removeprefix(codecs.BOM_UTF8)
    header = HEADER.match(start)
    body = start[header.end() :] if header else start
    _refuse_other_rows(body, name, int(header[2]) if header else 0)
    promised, dimensions = map(int, header.groups()) if header else (0, _width(start, name))
    check_shape(name, min(promised, max_vocab or promised), dimensions)
    if header and _is_binary(body, dimensions):
        batches = _binary_batches(stream, body, name, dimensions)
    else:
        first_line = 1 + len(header[0].splitlines()) if header else 1
        batches = _text_batches(stream, body, _Parser(name, dimensions), first_line, max_vocab)
    words: list[bytes] = []
    numbers = bytearray()  # grows in place, where joining arrays would need twice the memory
    for new_words, vectors in batches:
        wanted = None if max_vocab is None else max_vocab - len(words)
        words += new_words[:wanted]
        check_shape(name, len(words), dimensions)
        numbers += np.ascontiguousarray(vectors[:wanted]).data
        if len(words) == max_vocab:
            break
    if header and words and len(words) != max_vocab:
        _compare_counts(name, promised, len(words), enough or promised)
    return words, np.frombuffer(numbers, np.float32).reshape(-1, dimensions)


def _refuse_other_rows(body: bytes, name: object, dimensions: int) -> None:
    """Rows that would be misread: sparse ones, and bare numbers. `dimensions` is the header's."""
    rows = [fields for line in body[: 2**17].splitlines()[:200] if (fields := line.split())]
    if rows and re.fullmatch(rb"\d+:[-+.\deE]+", rows[0][-1]):
        raise InputError(f"{name} has sparse rows, as INDEX:VALUE; only dense vectors can be read.")
    firsts = [fields[0] for fields in rows]
    # Items may be named by whole numbers, each by another.
    named = all(map(bytes.isdigit, firsts)) and len(set(firsts)) == len(firsts)
    if (
        rows
        and all(map(_is_number, firsts))
        and (len(rows[0]) == dimensions if dimensions else not named)
    ):
        raise InputError(f"{name} is a matrix with no words; begin each row with its word.")


def _compare_counts(name: object, promised: int, found: int, enough: int) -> None:
    counts = f"The header of {name} promises {promised:,} rows, and it has {found:,}"
    if found < min(0.99 * promised, enough):
        raise InputError(f"{counts}, so it may be cut off; --max-vocab {found} reads those.")
    if found != promised:
        notice(f"{counts}; all of them were read.")


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _width(start: bytes, name: object) -> int:
    """The dimension of a file with no header: how many numbers end its first row."""
    lines = start.strip().splitlines()
    if not lines:
        raise InputError(f"{name} is empty.")
    if len(lines[0]) >= LONGEST_LINE - 3:
        raise InputError(f"{name}, line 1: over the limit of {LONGEST_LINE:,} bytes.")
    fields = lines[0].split()[1:]
    width = next((n for n, field in enumerate(fields[::-1]) if not _is_number(field)), len(fields))
    if not width:
        raise InputError(
            f"{name} is not a file of word vectors: it begins with {_shown(lines[0])}, and not "
            "with a word and its numbers, separated by spaces and with decimal points."
        )
    return width


def _is_binary(body: bytes, dimensions: int) -> bool:
    """Whether what follows the first word is bytes that a row of text would not hold."""
    first_row = body.lstrip().partition(b"\n")[0].split()
    if len(first_row) > dimensions and all(map(_is_number, first_row[-dimensions:])):
        return False
    vector = body.partition(b" ")[2][: 4 * dimensions]
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(vector)
    return re.search("[\x00-\x08\x0e-\x1f\ufffd]", text) is not None


def _shown(text: bytes) -> str:
    return repr(text[:40].decode(errors="replace"))


class _Parser(NamedTuple):
    name: object
    dimensions: int

    def parse_clean(self, text: bytes) -> Rows | None:
        """Parse lines of a word and its numbers with single spaces. Anything else gives None."""
        import polars as pl

        lines = np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        # Each number takes two bytes or more, which bounds what the table can allocate.
        if not text.endswith(b"\n") or len(text) < 2 * self.dimensions * lines:
            return None
        # fastText ends each row with a space, which makes one more, empty, column.
        numbers = [f"column_{i}" for i in range(self.dimensions)]
        schema = {"word": pl.String} | dict.fromkeys(numbers, pl.Float32) | {"rest": pl.String}
        try:
            # A first row of our own fixes the width, and keeps the bytes from seeming an archive.
            text = b"w" + b" 0" * self.dimensions + b" w\n" + text
            table = pl.read_csv(
                text, has_header=False, separator=" ", quote_char=None, schema=schema
            )[1:]
        except pl.exceptions.PolarsError:
            return None
        words, vectors = table["word"], table.select(numbers).to_numpy(order="c")
        plain = words.str.contains(r"^[^\t\r\v\f]{1,1000}$").fill_null(False).all()
        whole = len(table) == table["rest"].null_count() == lines and np.isfinite(vectors).all()
        return (words.cast(pl.Binary).to_list(), vectors) if plain and whole else None

    def parse(self, lines: list[tuple[int, bytes]]) -> Rows:
        """Parse numbered lines however they are spaced, one by one if that is what it takes."""
        split = [line.split(None, 1) for _, line in lines]
        if all(len(parts) == 2 for parts in split):
            tidied = b"".join(b"w %b\n" % rest.rstrip().replace(b"\t", b" ") for _, rest in split)
            if rows := self.parse_clean(tidied):
                return [word for word, _ in split], rows[1]
        words, vectors = zip(*(self.parse_line(*line) for line in lines), strict=True)
        return list(words), np.stack(vectors)

    def parse_line(self, number: int, line: bytes) -> tuple[bytes, np.ndarray]:
        fields = line.split()
        place = f"{self.name}, line {number}, word {_shown(fields[0])}"
        word, values = fields[: -self.dimensions], fields[-self.dimensions :]
        # A word may hold spaces, as some of GloVe's do, unless it then ends in a number.
        if not word or (len(word) > 1 and _is_number(word[-1])):
            hint = "" if word else "; the file may be cut off"
            raise InputError(f"{place}: {len(fields) - 1} numbers, not {self.dimensions}{hint}.")
        with np.errstate(over="ignore"):
            vector = np.array([float(v) if _is_number(v) else np.nan for v in values], np.float32)
        if not np.isfinite(vector).all():
            bad = values[int(np.isfinite(vector).argmin())]
            raise InputError(f"{place}: {_shown(bad)} is not a finite number.")
        return b" ".join(word), vector


def _text_batches(
    stream: IO[bytes], start: bytes, parser: _Parser, line_number: int, wanted: int | None
) -> Iterator[Rows]:
    for chunk in chain([start], iter(lambda: stream.read(CHUNK), b"")):
        chunk += stream.readline(LONGEST_LINE + 1)
        if rows := parser.parse_clean(chunk):
            line_number += len(rows[0])
        else:
            lines = list(enumerate(chunk.splitlines(), line_number))
            line_number += len(lines)
            lines = [(n, line) for n, line in lines if line and not line.isspace()][:wanted]
            for number, line in lines:
                if len(line) > LONGEST_LINE:
                    place = f"{parser.name}, line {number}"
                    raise InputError(f"{place}: over the limit of {LONGEST_LINE:,} bytes.")
            if not lines and len(chunk) >= max(CHUNK, LONGEST_LINE):
                raise InputError(f"{parser.name} has over {len(chunk):,} bytes of blank lines.")
            rows = parser.parse(lines) if lines else None
        if rows:
            yield rows
            wanted = None if wanted is None else wanted - len(rows[0])


def _binary_batches(
    stream: IO[bytes], start: bytes, name: object, dimensions: int
) -> Iterator[Rows]:
    record = re.compile(rb"\n?([^ ]{0,%d}+) (.{%d})" % (LONGEST_LINE, 4 * dimensions), re.DOTALL)
    left = b""
    for chunk in chain([start], iter(lambda: stream.read(CHUNK), b"")):
        left += chunk
        words, vectors, end = [], [], 0
        while found := record.match(left, end):
            words.append(found[1])
            vectors.append(found[2])
            end = found.end()
        left = left[end:]
        yield words, np.frombuffer(b"".join(vectors), "<f4").reshape(-1, dimensions)
        if len(left) > 2 * LONGEST_LINE:
            break
    if left.strip():
        word = _shown(left.split()[0])
        raise InputError(f"{name} is cut off or damaged at the binary row of the word {word}.")


def one_field(words: Iterable[str], separators: str) -> list[str]:
    """Replace separators inside words by no-break spaces, at which no reader splits."""
    pattern = re.compile(f"[{separators}]")
    return [pattern.sub("\u00a0", word) or "\u00a0" for word in words]


def write_text(embeddings: Embeddings, path: Path, decimals: int | None = 6) -> None:
    """Write word2vec text. With `decimals=None` every value is kept exactly."""
    import polars as pl

    rows_at_once = max(1, CHUNK // 4 // embeddings.dimensions)
    layout: dict = {"include_header": False, "separator": " ", "quote_style": "never"}
    with path.open("wb") as file:
        file.write(b"%d %d\n" % (len(embeddings), embeddings.dimensions))
        for start in range(0, len(embeddings), rows_at_once):
            rows = slice(start, start + rows_at_once)
            values = embeddings.vectors[rows].cpu().numpy()
            if decimals is not None:  # polars' own rounding takes twice as long
                values = values.astype(float).round(decimals).astype(np.float32)
            table = pl.from_numpy(values, orient="row")
            words = pl.Series("word", one_field(embeddings.words[rows], " \t\n\r\v\f"))
            table.insert_column(0, words).write_csv(file, **layout)
