"""Tensors and JSON facts in one safetensors file with a format version. Nothing is pickled."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file
from torch import Tensor

from ..core.errors import InputError


def write_bundle(path: Path, tensors: Mapping[str, Tensor], facts: Any, version: int) -> None:
    arrays = {name: tensor.detach().cpu().contiguous().numpy() for name, tensor in tensors.items()}
    # As a tensor, since the format's own metadata is limited in size.
    arrays["facts"] = np.frombuffer(json.dumps(facts).encode(), np.uint8)
    path.touch()
    usual_mode = path.stat().st_mode
    try:
        save_file(arrays, path, {"format_version": str(version)})
    except SafetensorError as error:
        raise OSError(str(error)) from error
    path.chmod(usual_mode)  # safetensors leaves its file readable by the owner alone


@contextmanager
def opened_bundle(
    path: Path, kind: str, newest: int, device: object = "cpu"
) -> Iterator[tuple[dict[str, Tensor], Any]]:
    """Yield the tensors and facts. A part that the block finds missing is reported as damage."""
    try:
        # Windows cannot replace a file while tensors are mapped from it, so they are read.
        with safe_open(path, "pt", device=str(device), backend="pread") as file:
            version = int((file.metadata() or {})["format_version"])
            if version > newest:
                raise InputError(
                    f"{path} has format version {version}, and this release reads up to "
                    f"{newest}; upgrade biospere."
                )
            tensors = file.get_tensors()
        yield tensors, json.loads(tensors["facts"].cpu().numpy().tobytes())
    except InputError:
        raise
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged, or is not {kind}: {error}.") from error
