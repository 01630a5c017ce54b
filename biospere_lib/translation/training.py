"""The training run: its checks, its iterations, its choice of a model, and resuming."""

import hashlib
import json
import math
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from ..alignment import Alignment
from ..core.devices import resolve_device
from ..core.errors import InputError
from ..core.progress import Progress, silent
from ..core.settings import configure
from ..core.tokens import tokenise
from ..formats.staging import check_writable
from . import storage
from .learner import POOL, Learner
from .lexicon import build_lexicon
from .settings import STAGES, SYSTEMS, NetworkSettings, TrainSettings
from .translator import Translator, bleu

FEWEST_SENTENCES = 100
HELD_OUT = 300
DEFAULT_SYSTEMS = {"quick": "hybrid", "paper": "lample"}
SECONDS_BETWEEN_SAVES = 60
type Watcher = Callable[[Translator], dict[str, Any]]


def train(
    source: Sequence[str],
    target: Sequence[str],
    alignment: Alignment,
    out: str | os.PathLike,
    system: str | None = None,
    minutes: float | None = None,
    seed: int = 0,
    device: str | torch.device = "auto",
    *,
    preset: str = "quick",
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
    watch: Watcher | None = None,
) -> Translator:
    """Learn to translate between two lists of sentences that are not translations of each other.

    The run lasts `minutes`, or else `train.steps`. If `out` holds the same run unfinished, it goes
    on from there. `system` is by default that run's, or else the preset's. What `watch` returns after
    each iteration is noted, and never steers the run.
    """
    folder, place = Path(out), resolve_device(device)
    check_writable(folder)
    earlier = None if overwrite else storage.saved_report(folder)
    system = system or (earlier["system"] if earlier else DEFAULT_SYSTEMS.get(preset, "hybrid"))
    stages = _configured(system, preset, settings or {}, minutes)
    longest = stages["train"].longest
    texts = _sentences(source, "source", longest), _sentences(target, "target", longest)
    inputs = json.dumps([texts, alignment.source.checksum(), alignment.target.checksum()])
    asked: dict[str, Any] = {"system": system, "preset": preset, "seed": seed, "minutes": minutes}
    asked["settings"] = {name: one.model_dump() for name, one in stages.items()}
    asked["changed"] = sorted(settings or {})
    asked["inputs"] = hashlib.sha256(inputs.encode()).hexdigest()
    if not overwrite:
        _check_same_run(folder, earlier, asked)
    report = earlier or asked | {"steps": 0, "seconds": 0.0, "history": []}
    shape = NetworkSettings(**report["settings"]["network"])
    schedule = TrainSettings(**report["settings"]["train"])
    lexicon = build_lexicon(
        alignment, *texts, schedule.words, shape.width, shape.aligned, shape.contexts
    )
    # Every so many sentences are kept out of training, to score the round trip.
    strides = [max(10, len(text) // HELD_OUT) for text in texts]
    held_out = [[" ".join(one) for one in text[::stride]] for text, stride in zip(texts, strides)]
    encoded = [
        [side.encode(one) for n, one in enumerate(text) if n % stride]
        for side, text, stride in zip(lexicon.sides, texts, strides)
    ]
    with torch.random.fork_rng([place] if place.type == "cuda" else []), torch.enable_grad():
        torch.manual_seed(seed % 2**63)
        learner = Learner(lexicon, encoded, shape, schedule, place)
        if earlier:
            storage.restore(folder, learner)
        _Run(folder, learner, report, held_out, progress, watch).finish()
    kept = storage.load_translator(folder, place)
    return Translator(kept.lexicon, kept.network, report)


def _configured(system: str, preset: str, changes: Mapping[str, Any], minutes: float | None) -> Any:
    if system not in SYSTEMS:
        raise InputError(f"There is no system {system!r}; choose from {', '.join(SYSTEMS)}.")
    if minutes is not None and not 0 < minutes < math.inf:
        raise InputError(f"--minutes must be more than 0, not {minutes}.")
    stages: Any = configure(STAGES, SYSTEMS[system], preset, changes)
    if not stages["train"].denoising and stages["train"].back_translation == "none":
        raise InputError("With neither denoising nor back-translation there is nothing to learn.")
    return stages


def _sentences(lines: Sequence[str], name: str, longest: int) -> list[list[str]]:
    usable = [tokens for tokens in map(tokenise, lines) if 0 < len(tokens) <= longest]
    if len(usable) < FEWEST_SENTENCES:
        raise InputError(
            f"The {name} text has {len(usable)} lines of 1 to {longest} tokens, and training needs "
            f"at least {FEWEST_SENTENCES}, with one sentence on each."
        )
    return usable


def _check_same_run(folder: Path, report: dict[str, Any] | None, asked: dict[str, Any]) -> None:
    differing = _differences(report, asked) if report else []
    if differing or (not report and (folder / storage.MODEL).exists()):
        what = f"a run with other {' and '.join(differing)}" if differing else "a translator"
        raise InputError(f"{folder} holds {what}; use another --out, or --overwrite.")


def _differences(report: dict[str, Any], asked: dict[str, Any]) -> list[str]:
    """A run keeps the defaults that it began with, so only the user's choices must agree."""
    names = ("system", "preset", "seed", "minutes", "inputs")
    differing = [name for name in names if report[name] != asked[name]]
    chosen = [name.split(".") for name in {*asked["changed"], *report["changed"]}]
    if any(report["settings"][s].get(key) != asked["settings"][s][key] for s, key in chosen):
        differing.append("settings")
    return differing


@dataclass
class _Run:
    folder: Path
    learner: Learner
    report: dict[str, Any]
    held_out: list[list[str]]
    progress: Progress
    watch: Watcher | None

    def __post_init__(self) -> None:
        self.translator = Translator(self.learner.lexicon, self.learner.network)
        self.settings, self.saved = self.learner.settings, time.monotonic()
        self.began = self.saved - self.report["seconds"]

    @property
    def done(self) -> float:
        """The share of the budget that is spent."""
        if self.report["minutes"]:
            return (time.monotonic() - self.began) / 60 / self.report["minutes"]
        return self.report["steps"] / self.settings.steps

    def finish(self) -> None:
        settings, history = self.settings, self.report["history"]
        while (iteration := len(history) + 1) <= settings.iterations:
            literal, losses = iteration <= settings.word_by_word, []
            while self.done < iteration / settings.iterations or not self.report["steps"]:
                step, seed = self.report["steps"], self.report["seed"]
                losses.append(self.learner.learn(step, min(self.done, 1), literal, seed))
                self.report["steps"] += POOL
                self.progress("Training", min(100, int(100 * self.done)), 100)
                if time.monotonic() - self.saved > SECONDS_BETWEEN_SAVES:
                    self._save(keep=not history)
            self._end_iteration(iteration, losses)

    def _end_iteration(self, iteration: int, losses: list[float]) -> None:
        settings, history = self.settings, self.report["history"]
        trained = not history or history[-1]["steps"] < self.report["steps"]
        entry = self._scores(losses) if trained else history[-1]
        rivals = history[math.floor((1 - settings.select) * settings.iterations) :]
        keep = all(entry["round_trip"] >= rival["round_trip"] for rival in rivals)
        history.append(entry | {"iteration": iteration, "kept": keep})
        self.learner.previous.load_state_dict(self.learner.network.state_dict())
        self._save(keep)

    def _scores(self, losses: list[float]) -> dict[str, Any]:
        """The round trip's BLEU against the sentences that it began from needs no references."""
        translate = self.translator.translate
        trips = [
            bleu(translate(translate(lines, reverse, 1), not reverse, 1), lines)
            for reverse, lines in zip((False, True), self.held_out)
        ]
        entry = {"steps": self.report["steps"], "round_trip": round(sum(trips) / 2, 2)}
        entry["loss"] = round(sum(losses) / len(losses), 3) if losses else None
        paused = time.monotonic()
        entry |= self.watch(self.translator) if self.watch else {}
        self.began += time.monotonic() - paused
        return entry

    def _save(self, keep: bool) -> None:
        self.saved = time.monotonic()
        self.report["seconds"] = round(self.saved - self.began, 1)
        storage.save(self.folder, self.learner, self.report, keep)
