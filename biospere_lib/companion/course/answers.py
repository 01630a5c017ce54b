"""Call a student's function, and give back plain JSON. Whether it is right is decided elsewhere."""

import json
import traceback
from collections.abc import Callable, Sequence
from typing import Any

import torch

MOST_NUMBERS = 100_000


def encode(calls: Sequence[Sequence[Any]]) -> str:
    return json.dumps(calls, default=lambda tensor: {"tensor": tensor.tolist()})


def answer(function: Callable | None, calls: str) -> str:
    """The `results` of the encoded calls, or the `fault` that there was in place of them."""
    if function is None:
        return json.dumps({"fault": "It is not written yet."})
    try:
        arguments = json.loads(calls, object_hook=lambda one: torch.tensor(one["tensor"]))
        return json.dumps({"results": [_numbers(function(*one)) for one in arguments]})
    except NotImplementedError:
        return answer(None, calls)
    except Exception as error:  # whatever it is, the student is told
        fault = traceback.format_exception_only(error)[-1].strip()
        return json.dumps({"fault": f"It raised {fault[:300]}"})


def _numbers(result: Any) -> Any:
    if result is None:
        raise TypeError("the function returned nothing. Is `return` missing?")
    if isinstance(result, list | tuple):
        result = [_numbers(part) for part in result]
    numbers = torch.as_tensor(result, dtype=torch.float64)
    if numbers.numel() > MOST_NUMBERS:
        raise ValueError(f"the result is far too large, with shape {tuple(numbers.shape)}.")
    return numbers.tolist()
