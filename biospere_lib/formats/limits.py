"""How large an input may be. Anything larger is refused before it is allocated."""

from ..core.errors import InputError

MOST_WORDS = 10_000_000
MOST_DIMENSIONS = 16_384
MOST_NUMBERS = 2_000_000_000
LONGEST_LINE = 2**20
LARGEST_TEXT = 2**28
CUT = "; --max-vocab, with no language named, reads only the first ones"


def check_shape(name: object, words: int, dimensions: int, *, advice: str = CUT) -> None:
    if not 0 < dimensions <= MOST_DIMENSIONS:
        raise InputError(f"{name} has {dimensions:,} dimensions, not 1 to {MOST_DIMENSIONS:,}.")
    limit = min(MOST_WORDS, MOST_NUMBERS // dimensions)
    if words > limit:
        raise InputError(
            f"{name} has {words:,} words or more, and the limit at {dimensions:,} dimensions is "
            f"{limit:,}{advice}."
        )


def check_max_vocab(max_vocab: int | None) -> None:
    if max_vocab is not None and max_vocab < 1:
        raise InputError(f"--max-vocab must be at least 1, not {max_vocab}.")
