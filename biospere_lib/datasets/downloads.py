"""Find a file in BIOSPERE_DATA or the cache, and otherwise download it."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ..errors import InputError
from ..formats.cache import cache_folder, cached

PATIENCE = 30
"""Seconds that a server may stay silent."""
ATTEMPTS = 3
_OFFLINE = ContextVar("offline", default=False)


@contextmanager
def offline() -> Iterator[None]:
    """Within this block a file that would need a download is an `InputError`."""
    token = _OFFLINE.set(True)
    try:
        yield
    finally:
        _OFFLINE.reset(token)


def locate(name: str, address: str, make: Callable[[Path], object]) -> Path:
    """The file `name` of the data folder. If there is none, `make` writes it from `address`."""
    if found := local(name):
        return found
    if _OFFLINE.get() and not (cache_folder() / name).exists():
        raise InputError(f"{name} has not been downloaded.")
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
    return path if folder and path.is_file() else None


def fetch(name: str, url: str, sha256: str | None = None, lines: int | None = None) -> Path:
    return locate(name, url, lambda path: download(url, path, sha256, lines))


def download(url: str, path: Path, sha256: str | None = None, lines: int | None = None) -> None:
    """Write `url` to `path`, or just its first `lines` lines. Passing faults are tried again."""
    import requests

    for _ in range(ATTEMPTS):
        try:
            with requests.get(url, stream=True, timeout=PATIENCE) as response:
                if not response.ok:
                    fault = f"the server answered {response.status_code}"
                    if response.status_code < 500:
                        break
                    continue
                if response.headers.get("Content-Type", "").startswith("text/html"):
                    fault = "a web page came back in place of the data"
                    break
                checksum = _write(response.iter_content(2**20), path, lines)
            if sha256 in (None, checksum):
                return
            fault = "the checksum is wrong"
        except requests.RequestException as error:
            fault = f"the connection failed, stalled or was cut off ({type(error).__name__})"
    raise InputError(f"The download failed: {fault}.")


def _write(chunks: Iterator[bytes], path: Path, lines: int | None) -> str:
    checksum = hashlib.sha256()
    with path.open("wb") as file:
        for chunk in chunks:
            if lines is not None:
                if chunk.count(b"\n") >= lines:
                    chunk = chunk.removesuffix(chunk.split(b"\n", lines)[-1])
                lines -= chunk.count(b"\n")
            checksum.update(chunk)
            file.write(chunk)
            if lines == 0:
                break
    return checksum.hexdigest()
