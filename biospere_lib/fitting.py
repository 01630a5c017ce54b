"""From two sets of word vectors to a judged alignment."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from .alignment import Alignment
from .core.devices import resolve_device
from .core.dictionary import Dictionary
from .core.draws import Draws
from .core.embeddings import Embeddings, is_distinct
from .core.errors import InputError, NotAlignedError, notice
from .core.linalg import cross, ridge, unit
from .core.maps import Affine, Chain, Space, normalisation, projection
from .core.progress import Progress, silent
from .methods import find_method
from .methods.fast.tune import TuneSettings, tune
from .methods.reports import report
from .methods.task import Method, Task
from .methods.verdict import Validator, Verdict, held_back_ranks
from .paper.correspond import induce

FEWEST_WORDS = 30
FITTED_WORDS = 50_000
"""Fitting sees this many of the most frequent words, or more if a stage asks, and any seeds."""
WIDEST = 1024
FEWEST_PER_DIMENSION = 8
FEWEST_GUESSES = 10
MOST_HELD_BACK = 200
SUGGESTIVE = 0.3
"""Below this p-value, held-back seeds that settle nothing are joined by another fifth."""


def fit(
    source: Embeddings,
    target: Embeddings,
    method: str = "fast",
    seed: int = 0,
    device: str | torch.device = "auto",
    *,
    seed_dictionary: Dictionary | None = None,
    identical: bool = False,
    spelling: bool = False,
    fixed_target: bool = False,
    preset: str = "quick",
    settings: Mapping[str, Any] | None = None,
    progress: Progress = silent,
    _trainings: dict[object, Any] | None = None,
) -> Alignment:
    """Map two languages into one space. Rows must be in order of frequency.

    `seed_dictionary` starts from known pairs, and `identical` from the words that are spelt
    alike. `spelling` tries a start from words that look alike, and also ranks translations by how
    they are written. `fixed_target` leaves the target vectors as they are. `settings` changes the
    preset, as in {"search.starts": 200}.

    Raises `InputError` for input that cannot be used, and `NotAlignedError`, which carries the
    attempt, when the verdict is that the run failed.
    """
    started = time.perf_counter()
    chosen, place = find_method(method), resolve_device(device)
    configured, draws = chosen.configure(preset, settings or {}), checked_draws(seed, place)
    known = _seed_words(source.without_zeros(), target.without_zeros(), seed_dictionary, identical)
    if chosen.seeds == ("refused" if known else "required"):
        need = "takes no" if known else "needs"
        raise InputError(f"The method {method} {need} --seed-dictionary or --identical.")
    words = max(FITTED_WORDS, *(getattr(stage, "words", 0) for stage in configured.values()))
    sides = usable(source, "source"), usable(target, "target")
    raw_x, raw_y, seeds = _fitted_rows(*sides, known, words, place)
    guesses = _guesses(*sides, place) if spelling and not known else None
    del sides
    prepared = Space(*preparation([raw_x, raw_y], chosen.equal_widths))
    x, y = prepared(raw_x, raw_y)
    task = Task(x, y, seeds, configured, draws, Validator(x, y, draws.seed()), progress)
    task = replace(task, guesses=guesses, trainings={} if _trainings is None else _trainings)
    with torch.no_grad():
        found, verdict = _run(chosen, task)
        space = prepared + found
        if fixed_target:
            space = into_target(space, raw_x, raw_y, draws.seed())
        progress("Mapping every word", 0, 1)
        used: dict[str, Any] = {"identical": identical, "spelling": spelling}
        alignment = Alignment.of(space, source, target, place, seeds=known, **used)
        progress("Mapping every word", 1, 1)
    asked = {"method": method, "preset": preset, "seed": seed, "seed_pairs": len(known)}
    asked |= used | {"fixed_target": fixed_target}
    alignment.report = report(task, verdict, (source, target), asked, started)
    raise_if_failed(alignment)
    return alignment


def attempt(source: Embeddings, target: Embeddings, **options: Any) -> Alignment:
    """`fit` for a study, in which a failed run is a result too. Its report has the verdict."""
    try:
        return fit(source, target, **options)
    except NotAlignedError as failure:
        return failure.attempt


def raise_if_failed(alignment: Alignment, what: str = "The spaces") -> None:
    if not alignment.report["aligned"]:
        reason, advice = alignment.report["verdict"]["reason"], alignment.report["advice"]
        raise NotAlignedError(f"{what} could not be aligned: {reason}. {advice}", alignment)


def checked_draws(seed: int, device: torch.device) -> Draws:
    if not 0 <= seed < 2**63:
        raise InputError(f"The seed must be between 0 and 2^63 - 1, not {seed}.")
    return Draws(seed, device)


def usable(side: Embeddings, name: str) -> Embeddings:
    """Each word once and each vector once, so that other forms and copies do not weigh on a fit."""
    side.check_finite(f"The {name}")
    side = side.without_zeros()
    side = side.where(is_distinct(side.word_rows))
    if len(side) < FEWEST_WORDS or side.dimensions < 2:
        raise InputError(
            f"The {name} has {len(side)} usable words of {side.dimensions} dimensions, and a map "
            f"needs at least {FEWEST_WORDS} words of 2."
        )
    return side


def _seed_words(
    source: Embeddings, target: Embeddings, dictionary: Dictionary | None, identical: bool
) -> list[tuple[str, str]]:
    if identical and dictionary is not None:
        raise InputError("Give either a seed dictionary or --identical, not both.")
    if identical:
        frequent = target.head(FITTED_WORDS)
        alike = [w for w in source.words[:FITTED_WORDS] if frequent.find(w) is not None]
        if not alike:
            raise InputError("--identical has no seeds: no frequent word is spelt alike in both.")
        return [(word, word) for word in alike]
    if dictionary is None:
        return []
    dictionary.check(source, target)
    known = dictionary.known(source, target)
    if missing := len(dictionary) - len(known):
        notice(f"{dictionary.name}: {missing:,} pairs with an unknown word were left out.")
    return known


def _guesses(source: Embeddings, target: Embeddings, device: torch.device) -> Tensor | None:
    from .core.spelling import look_alikes

    pairs = look_alikes(source.words, target.words).to(device)
    return pairs if len(pairs) >= FEWEST_GUESSES else None


def _fitted_rows(
    source: Embeddings,
    target: Embeddings,
    known: list[tuple[str, str]],
    words: int,
    device: torch.device,
) -> tuple[Tensor, Tensor, Tensor | None]:
    """The vectors that fitting touches, and the seeds as rows of those."""
    pairs = Dictionary(known).rows(source, target).to(device)
    if known and not len(pairs):
        raise InputError("Every seed pair has a word whose vector is a copy of another word's.")
    vectors, columns = [], []
    for side, rows in zip((source, target), pairs.T, strict=True):
        frequent = torch.arange(min(len(side), words), device=device)
        kept, places = torch.cat([frequent, rows]).unique(return_inverse=True)
        vectors.append(side.vectors[kept.to(side.vectors.device)].to(device))
        columns.append(places[len(frequent) :])
    return vectors[0], vectors[1], torch.stack(columns, 1) if known else None


def preparation(sides: Sequence[Tensor], equal_widths: bool) -> list[Chain]:
    """Normalise each side, and narrow it if there are too few words for its dimensions."""
    width = min(WIDEST, max(2, min(map(len, sides)) // FEWEST_PER_DIMENSION))
    if equal_widths:
        width = min(width, *(side.shape[1] for side in sides))
    chains = []
    for side in sides:
        chain = normalisation(side)
        chains.append(chain + projection(chain(side), width) if side.shape[1] > width else chain)
    return chains


def _run(method: Method, task: Task) -> tuple[Space, Verdict]:
    """Run a method and judge it. A fifth of any seed words wait outside until the verdict."""
    seeds = task.seeds
    words = task.x.new_empty(0) if seeds is None else seeds[:, 0].unique()
    count = min(len(words) // 5, MOST_HELD_BACK)
    if seeds is None or not count:
        space = method.refine(task, method.start(task))
        return space, task.validator.by_regrowth(space)
    folds = []
    for fold in words[task.draws.permutation(len(words))].split(count)[:5]:
        held = torch.isin(seeds[:, 0], fold)
        trial = replace(task, seeds=seeds[~held])
        space = method.refine(trial, method.start(trial))
        folds.append(held_back_ranks(*space(task.x, task.y), seeds[held]))
        verdict = task.validator.by_seeds(space, folds)
        if verdict.aligned or verdict.evidence["p_value"] > SUGGESTIVE or count == MOST_HELD_BACK:
            break
    return method.refine(task, [space]) if verdict.aligned else space, verdict


def into_target(space: Space, x: Tensor, y: Tensor, seed: int) -> Space:
    """Carry the source on from the shared space into the target's own, which stays untouched."""
    (u, v), y = space(x, y), unit(y)
    pairs = induce(u, v, [Space()]).most_confident(0.8)
    # Undo the target's map by least squares, then tune the source alone.
    centred = v - v.mean(0)
    matrix = ridge(cross(centred, centred), cross(centred, y), 1e-3)
    back = Chain((Affine(matrix, y.mean(0) - v.mean(0) @ matrix),))
    settings = TuneSettings(steps=60)
    tuned = tune(back(u[pairs[:, 0]]), y[pairs[:, 1]], settings, seed, fixed_target=True)
    return Space(space.source + back + tuned.space.source)
