"""The ways in which a run can go wrong, and the notice that it can go on."""

import warnings
from pathlib import Path
from typing import Any


class InputError(ValueError):
    """A file, word, setting or device cannot be used. The message names the cause."""


class InputWarning(UserWarning):
    """An input was read, but part of it was repaired or left out."""


def notice(message: str) -> None:
    """Give an `InputWarning` at the line that called the library."""
    warnings.warn(message, InputWarning, skip_file_prefixes=(str(Path(__file__).parents[1]),))


class NotebookError(RuntimeError):
    """A cell of a notebook failed, or a page of the book had a warning."""


class NotAlignedError(RuntimeError):
    """The verdict is that the spaces were not aligned. `attempt` is the failed `Alignment`."""

    def __init__(self, message: str, attempt: Any) -> None:
        super().__init__(message, attempt)
        self.attempt = attempt

    def __str__(self) -> str:
        return str(self.args[0])
