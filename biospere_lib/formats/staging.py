"""Replace several files in a folder as one step, whatever stops the process.

The files are written to a draft folder. Renaming that folder is the commitment: before it the
old files stand, and after it whoever next opens the folder finishes moving the new ones in.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from ..core.errors import InputError

DRAFT, READY, LOCK = ".biospere-draft", ".biospere-ready", ".biospere-lock"


def check_writable(folder: Path) -> None:
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir() or not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write to {folder}: {existing} is not a writable folder.")


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a place for a single file, which becomes `path` if the block ends without error."""
    try:
        yield (partial := path.with_name(f".partial-{path.name}"))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, whose files move into `folder` if the block ends without error."""
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / DRAFT
    with FileLock(folder / LOCK):
        finish_interrupted(folder)
        shutil.rmtree(draft, ignore_errors=True)  # left by a process that was killed
        draft.mkdir()
        try:
            yield draft
            for path in draft.iterdir():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            draft.rename(folder / READY)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            finish_interrupted(folder)


def finish_interrupted(folder: Path) -> None:
    """Move in the files of a committed draft, if there is one."""
    ready = folder / READY
    while ready.is_dir():
        try:
            for path in ready.iterdir():
                path.replace(folder / path.name)
            ready.rmdir()
        except FileNotFoundError:
            continue  # another process is doing the same
