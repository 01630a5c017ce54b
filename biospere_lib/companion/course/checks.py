"""Judge an answer to an exercise, and name the mistake if it is a usual one."""

import json
from collections.abc import Callable
from typing import Any

import torch

from ..figures.prose import say
from .answers import answer, encode
from .cases import EXERCISES, Case

STUDENTS_SEED = 0
"""It draws the inputs that students see. Marking uses any other."""


def check(number: str, function: Callable) -> None:
    """Say whether the function is right. It raises nothing, so that a whole notebook still runs."""
    cases = EXERCISES[number].cases(STUDENTS_SEED)
    fault = judge(number, cases, answer(function, encode([case.arguments for case in cases])))
    say(f"✗ Exercise {number}. {fault}" if fault else f"✓ Exercise {number} is right.")


def judge(number: str, cases: list[Case], reply: str) -> str:
    """What is wrong with a reply of `answer`. It is empty if nothing is."""
    found, hint = json.loads(reply), EXERCISES[number].hint
    if "fault" in found:
        return str(found["fault"]) or hint
    results = [_tensor(result) for result in found["results"]]
    wrong = [(r, case) for r, case in zip(results, cases, strict=True) if not _same(r, case.right)]
    for result, case in wrong:
        for mistake, value in case.mistakes.items():
            if _same(result, value):
                return mistake
        if result.shape != (shape := _tensor(case.right).shape):
            return f"The result has shape {tuple(result.shape)}, and should have {tuple(shape)}. {hint}"
        if not result.isfinite().all():
            return f"The result is not finite. {hint}"
    return f"The values are not right. {hint}" if wrong else ""


def _tensor(value: Any) -> torch.Tensor:
    return torch.as_tensor(value, dtype=torch.float64)


def _same(result: torch.Tensor, value: Any) -> bool:
    wanted = _tensor(value)
    return result.shape == wanted.shape and torch.allclose(result, wanted, rtol=1e-3, atol=2e-4)
