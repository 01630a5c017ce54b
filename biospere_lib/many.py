"""Three or more languages in the space of the first, which is the pivot."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import torch

from .alignment import Alignment
from .core.devices import resolve_device
from .core.embeddings import Embeddings
from .core.errors import InputError
from .core.maps import Chain, Directions, Space
from .core.progress import Progress, silent
from .fitting import FITTED_WORDS, checked_draws, into_target, preparation, raise_if_failed, usable
from .methods import find_method
from .methods.reports import report
from .methods.task import Method, Task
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

    The method is `fast`, unless the settings are UMH's. A language that fails against the pivot is
    tried against the others. Raises `NotAlignedError` for the first that fails against all.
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
    asked = {"method": method, "preset": preset, "seed": seed, "languages": names}

    def task(i: int, j: int) -> Task:
        validator = Validator(sides[i], sides[j], draws.seed())
        return Task(sides[i], sides[j], None, stages, draws, validator, progress)

    if method == "umh":
        from .methods.baselines.umh import hyperalign

        joint = stages["umh"], stages["gromov"], stages["trials"]
        turns, links = hyperalign(sides, *joint, draws, progress), {}
        for j in range(1, len(names)):
            own, turned = task(0, j), Space.linear(target=turns[j])
            links[j] = Link(turned.target, own, own.validator.by_regrowth(turned), 0)
    else:
        links = _linked(chosen, task, len(names))
    maps = [chains[0], *(chains[j] + links[j].chain for j in range(1, len(names)))]
    alignments = {}
    for (i, a), (j, b) in combinations(enumerate(names), 2):
        _, own, verdict, partner = links[j]
        if i:
            own, verdict = task(i, j), Verdict(True, f"both were aligned with {names[0]}", {})
        elif partner:
            verdict = replace(verdict, reason=f"through {names[partner]}, {verdict.reason}")
        inputs = languages[a], languages[b]
        alignment = alignments[a, b] = Alignment.of(Space(maps[i], maps[j]), *inputs, place)
        route = {"through": names[partner]} if partner and not i else {}
        alignment.report = report(own, verdict, inputs, asked | route, started)
        raise_if_failed(alignment, f"{a} and {b}")
    return alignments


class Link(NamedTuple):
    chain: Chain
    """From a language's prepared vectors into the pivot's."""
    task: Task
    verdict: Verdict
    partner: int
    """The language against which it was found."""


def _linked(method: Method, task: Callable[[int, int], Task], count: int) -> dict[int, Link]:
    """Try each language against the pivot, then those that failed against those that did not."""
    links: dict[int, Link] = {}
    reached = [0]
    for partner in reached:  # which grows
        for j in (j for j in range(count) if j not in reached):
            own = task(partner, j)
            link = _link(method, own, method.start(own), partner)
            if link.verdict.aligned:
                reached.append(j)
            if not partner:
                links[j] = link
            elif link.verdict.aligned:
                # Two maps in a row add their errors, so they only start a fit with the pivot.
                indirect = link._replace(chain=link.chain + links[partner].chain)
                direct = _link(method, task(0, j), [Space(target=indirect.chain)], partner)
                links[j] = direct if direct.verdict.aligned else indirect
    return links


def _link(method: Method, task: Task, start: Directions, partner: int) -> Link:
    found = method.refine(task, start)
    back = into_target(Space(found.target, found.source), task.y, task.x, task.draws.seed())
    return Link(back.source, task, task.validator.by_regrowth(found), partner)
