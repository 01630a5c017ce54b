"""Find a file in BIOSPERE_DATA or the cache, and otherwise download it."""

import os
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..formats.cache import cache_folder, cached

PATIENCE = 30
"""Seconds that a server may stay silent."""
RETRIES, LONGEST_WAIT, CHUNK = 2, 300, 2**20


def locate(name: str, address: str, make: Callable[[Path], object]) -> Path:
    """The file `name` of the data folder. If there is none, `make` writes it from `address`."""
    if found := local(name):
        return found
    try:
        return cached(name, make)
    except InputError as error:
        raise InputError(
            f"{error} {name} comes from {address}; put a copy at {cache_folder() / name}, or in "
            "a folder of the same layout that BIOSPERE_DATA names."
        ) from error


def local(name: str) -> Path | None:
    folder = os.environ.get("BIOSPERE_DATA")
    path = Path(folder or "", name).expanduser()
    return path if folder and path.exists() else None


def fetch(name: str, url: str, sha256: str | None = None, lines: int | None = None) -> Path:
    return locate(name, url, lambda path: download(url, path, sha256, lines))


def download(url: str, path: Path, sha256: str | None = None, lines: int | None = None) -> None:
    """Write `url` to `path`, or just its first `lines` lines. pooch checks it, and retries."""
    import pooch
    import requests

    def first_lines(url: str, out: str, _: object) -> None:
        with requests.get(url, stream=True, **options) as response, open(out, "wb") as file:
            rows = filter(None, response.iter_lines(CHUNK, delimiter=b"\n"))
            file.writelines(row + b"\n" for row in islice(rows, lines))

    options: dict[str, Any] = {"timeout": PATIENCE, "hooks": {"response": _check_answer}}
    downloader: Any = first_lines if lines else pooch.HTTPDownloader(chunk_size=CHUNK, **options)
    store = pooch.Pooch(path.parent, "", {path.name: sha256}, {path.name: url}, RETRIES)
    pooch.get_logger().setLevel("WARNING")
    try:
        store.fetch(path.name, downloader=downloader)
    except (ValueError, requests.RequestException) as error:
        raise InputError(f"The download failed: {str(error).rstrip('.')}.") from error


def _check_answer(response: Any, **_: object) -> None:
    """Wait as long as a busy server asks before pooch's next try, and refuse a login page."""
    if not response.ok and (wait := response.headers.get("Retry-After")):
        from urllib3 import Retry

        time.sleep(Retry(retry_after_max=LONGEST_WAIT).parse_retry_after(wait))
    response.raise_for_status()
    if not response.is_redirect and "text/html" in response.headers.get("Content-Type", ""):
        raise ValueError("a web page came back in place of the data")
