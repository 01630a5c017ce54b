"""Results that are not computed twice: cached by their inputs, or recorded with the book."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...formats.cache import cached
from ..runner.sources import book_root, library_digest


def cached_work(key: object, suffix: str, write: Callable[[Path], object]) -> Path:
    """The file that `write` makes for `key`. Any change to the code that computes makes it afresh."""
    code = library_digest("commands", "course", "figures", "report", "runner", "site", "sweep")
    digest = hashlib.sha256(json.dumps([key, code], sort_keys=True).encode())
    return cached(f"work/{digest.hexdigest()[:32]}{suffix}", write)


def cached_json(key: object, compute: Callable[[], Any]) -> Any:
    path = cached_work(key, ".json", lambda out: out.write_text(json.dumps(compute())))
    return json.loads(path.read_text())


def recorded(name: str) -> dict[str, Any]:
    """A file of book/results: its `rows`, its `machine`, and the `command` that repeats it."""
    return json.loads((book_root() / "book/results" / f"{name}.json").read_text("utf-8"))
