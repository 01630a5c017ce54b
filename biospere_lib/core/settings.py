"""The settings of a stage, and how a preset and the user change them."""

import difflib
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from .errors import InputError


class Settings(BaseModel):
    """A stage's settings. A misspelt name or a value out of range is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


type Stages = dict[str, type[Settings]]
"""The settings that something takes, by the name before the dot in `stage.setting`."""


def setting(default: Any, description: str, **bounds: Any) -> Any:
    """A field of `Settings`. The book's settings page shows its description."""
    return Field(default, description=description, **bounds)


def configure(
    stages: Stages,
    presets: Mapping[str, Mapping[str, Any]],
    preset: str,
    changes: Mapping[str, Any],
) -> dict[str, Settings]:
    """Each stage's settings under a preset, with `changes` such as {"search.starts": 9} on top."""
    if preset not in presets:
        raise InputError(f"There is no preset {preset!r}; choose {' or '.join(presets)}.")
    known = [f"{name}.{key}" for name, kind in stages.items() for key in kind.model_fields]
    values: dict[str, dict[str, Any]] = {name: {} for name in stages}
    for name, value in {**presets[preset], **changes}.items():
        if name not in known:
            near = [k for k in known if k.endswith(f".{name}")]
            near = near or difflib.get_close_matches(name, known)
            choices = f"choose from {', '.join(known) or 'none'}."
            hint = f"did you mean {' or '.join(near)}?" if near else choices
            raise InputError(f"There is no setting {name!r}; {hint}")
        stage, key = name.split(".")
        values[stage][key] = value
    return {name: _validated(name, kind, values[name]) for name, kind in stages.items()}


def _validated(stage: str, kind: type[Settings], values: dict[str, Any]) -> Settings:
    try:
        return kind(**values)
    except ValidationError as error:
        fault = error.errors()[0]
        name = f"{stage}.{fault['loc'][0]}"
        raise InputError(f"{name} cannot be {fault['input']!r}: {fault['msg'].lower()}.") from None
