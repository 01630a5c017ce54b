"""A model folder: the translator, and a checkpoint from which its training goes on."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ..core.devices import resolve_device
from ..core.errors import InputError
from ..formats.bundles import opened_bundle, write_bundle
from ..formats.staging import finish_interrupted, staged
from .learner import Learner
from .lexicon import Lexicon, Vocabulary
from .network import Network
from .settings import SYSTEMS, NetworkSettings
from .translator import Translator

FORMAT_VERSION = 1
MODEL, CHECKPOINT = "translator.safetensors", "checkpoint.safetensors"


def _named(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


def _under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    start = f"{prefix}."
    return {name.removeprefix(start): t for name, t in tensors.items() if name.startswith(start)}


def save(folder: Path, learner: Learner, report: dict[str, Any], keep: bool) -> None:
    """Write the checkpoint and, if this state is one to `keep`, the translator, as one step."""
    lexicon, weights = learner.lexicon, _named("network", learner.network.state_dict())
    state = weights | _named("discriminator", learner.discriminator.state_dict())
    state |= _named("previous", learner.previous.state_dict())
    for n, optimiser in enumerate(learner.optimisers):
        for parameter, parts in optimiser.state_dict()["state"].items():
            state |= _named(f"optimiser.{n}.{parameter}", parts)
    with staged(folder) as draft:
        write_bundle(draft / CHECKPOINT, state, report, FORMAT_VERSION)
        if keep:
            sides = [{"words": side.words, "partners": side.partners} for side in lexicon.sides]
            weights |= {f"vectors.{n}": side.vectors for n, side in enumerate(lexicon.sides)}
            write_bundle(draft / MODEL, weights, {"sides": sides, "report": report}, FORMAT_VERSION)


def saved_report(folder: Path) -> dict[str, Any] | None:
    finish_interrupted(folder)
    if not (folder / CHECKPOINT).exists():
        return None
    with opened_bundle(folder / CHECKPOINT, "a checkpoint", FORMAT_VERSION) as (_, report):
        return report if "preset" in report else _with_preset(report)


def _with_preset(report: dict[str, Any]) -> dict[str, Any]:
    """Migrate a report of 0.2.0 or before. It is `paper` if that preset gives its settings."""
    stored = {f"{s}.{key}": v for s, own in report["settings"].items() for key, v in own.items()}
    changed = report.get("changed", [])
    published = SYSTEMS[report["system"]]["paper"].items()
    is_paper = all(name in changed or stored.get(name, value) == value for name, value in published)
    return report | {"preset": "paper" if is_paper else "quick", "changed": changed}


def restore(folder: Path, learner: Learner) -> None:
    with opened_bundle(folder / CHECKPOINT, "a checkpoint", FORMAT_VERSION) as (state, _):
        learner.network.load_state_dict(_under("network", state))
        learner.previous.load_state_dict(_under("previous", state))
        learner.discriminator.load_state_dict(_under("discriminator", state))
        for n, optimiser in enumerate(learner.optimisers):
            own = _under(f"optimiser.{n}", state)
            parts = {int(key): _under(key, own) for key in {name.split(".")[0] for name in own}}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": parts})


def load_translator(folder: str | os.PathLike, device: str | torch.device = "auto") -> Translator:
    """Open what `train` or `biospere mt train` wrote."""
    folder, place = Path(folder), resolve_device(device)
    finish_interrupted(folder)
    if not (folder / MODEL).is_file():
        raise InputError(f"{folder} holds no translator: it has no {MODEL}.")
    with opened_bundle(folder / MODEL, "a translator", FORMAT_VERSION) as (tensors, facts):
        source, target = (
            Vocabulary(side["words"], tensors[f"vectors.{n}"], side["partners"])
            for n, side in enumerate(facts["sides"])
        )
        lexicon, report = Lexicon((source, target)), facts["report"]
        with torch.random.fork_rng([]):
            network = Network(lexicon, NetworkSettings(**report["settings"]["network"]))
        network.load_state_dict(_under("network", tensors))
    return Translator(lexicon, network.to(place).eval(), report)
