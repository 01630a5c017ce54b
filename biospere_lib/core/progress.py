"""The callback through which long work reports its steps."""

from collections.abc import Callable, Iterator

type Progress = Callable[[str, int, int], None]
"""Called with a label, the steps done, and the steps planned."""


def silent(label: str, done: int, total: int) -> None:
    """The progress callback that shows nothing."""


def counted(label: str, total: int, progress: Progress) -> Iterator[int]:
    """Count from 1 to `total`, reporting each step once it is done."""
    progress(label, 0, total)
    for step in range(1, total + 1):
        yield step
        progress(label, step, total)
