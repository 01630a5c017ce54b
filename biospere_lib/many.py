"""Three or more languages in the space of the first, which is the pivot."""

import time
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import torch

from .alignment import Alignment
from .core.devices import resolve_device
from .core.embeddings import Embeddings
from .core.errors import InputError
from .core.maps import Space
from .core.progress import Progress, silent
from .fitting import FITTED_WORDS, checked_draws, into_target, preparation, raise_if_failed, usable
from .methods import find_method
from .methods.reports import report
from .methods.task import Task
from .methods.verdict import Validator, Verdict


@torch.no_grad()
def fit_many(
    languages: Mapping[str, Embeddings],
    seed: int = 0,
    device: str | torch.device = "auto",
    *,
    method: str | None = None,
    preset: str = "quick",
    settings: Mapping[str, Any] | None = None,
    progress: Progress = silent,
) -> dict[tuple[str, str], Alignment]:
    """An alignment for each pair of names. `umh` fits all at once, and other methods one by one.

    The method is `fast`, unless the settings are UMH's. Raises `NotAlignedError` for the first
    language that cannot be aligned with the pivot.
    """
    started, place, names = time.perf_counter(), resolve_device(device), list(languages)
    of_umh = any(name.startswith(("umh.", "gromov.")) for name in settings or {})
    chosen = find_method(method := method or ("umh" if of_umh else "fast"))
    if len(names) < 2 or chosen.seeds == "required":
        raise InputError("This needs two or more languages, and a method that needs no seeds.")
    stages: Any = chosen.configure(preset, settings or {})
    draws = checked_draws(seed, place)
    raw = [usable(side, name).vectors[:FITTED_WORDS].to(place) for name, side in languages.items()]
    chains = preparation(raw, chosen.equal_widths)
    sides = [chain(side) for chain, side in zip(chains, raw, strict=True)]
    if method == "umh":
        from .methods.baselines.umh import hyperalign

        turns = hyperalign(sides, stages["umh"], stages["gromov"], draws, progress)
    asked = {"method": method, "preset": preset, "seed": seed, "languages": names}
    pivot, alignments = sides[0], {}
    # The pairs with the pivot come first, and give every language its map.
    for (i, a), (j, b) in combinations(enumerate(names), 2):
        validator = Validator(sides[i], sides[j], draws.seed())
        task = Task(sides[i], sides[j], None, stages, draws, validator, progress)
        if i:
            verdict = Verdict(True, f"both were aligned with {names[0]}", {})
        elif method == "umh":
            verdict = validator.by_regrowth(found := Space.linear(target=turns[j]))
            chains[j] += found.target
        else:
            verdict = validator.by_regrowth(found := chosen.refine(task, chosen.start(task)))
            back = Space(found.target, found.source)
            chains[j] += into_target(back, sides[j], pivot, draws.seed()).source
        inputs = languages[a], languages[b]
        alignment = alignments[a, b] = Alignment.of(Space(chains[i], chains[j]), *inputs, place)
        alignment.report = report(task, verdict, inputs, asked, started)
        raise_if_failed(alignment, f"{a} and {b}")
    return alignments
