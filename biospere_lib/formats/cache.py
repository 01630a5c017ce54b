"""Files that are made once and then found again, even when processes share the folder."""

import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from .staging import written_whole


def cache_folder() -> Path:
    return Path(os.environ.get("BIOSPERE_CACHE") or user_cache_path("biospere")).expanduser()


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The cached file `name`. If it is missing, `make` writes it; it appears only whole."""
    path = cache_folder() / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not path.exists():
                with written_whole(path) as partial:
                    make(partial)
    return path
