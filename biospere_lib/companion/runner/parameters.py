"""A notebook's parameters, whose names and types are those of its `parameters` cell."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ...core.devices import resolve_device
from ...core.errors import InputError
from ...fitting import checked_draws

KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
PRESETS = "quick", "paper"


def assignments(source: str) -> dict[str, Any]:
    """The names that some code assigns, with their values where those are literal."""
    found: dict[str, Any] = {}
    for line in ast.parse(source).body:
        if isinstance(line, ast.Assign | ast.AnnAssign) and line.value:
            name = ast.unparse(line.targets[0] if isinstance(line, ast.Assign) else line.target)
            found[name] = None
            with suppress(ValueError):
                found[name] = ast.literal_eval(line.value)
    return found


def typed(
    given: Mapping[str, Any], known: Mapping[str, Any], as_text: bool = True
) -> dict[str, Any]:
    """Each value as the type of its default. Unless it is given `as_text`, it must have that type."""
    values = {}
    for name, value in given.items():
        if name not in known:
            raise InputError(f"There is no parameter {name!r}; choose from {', '.join(known)}.")
        default = known[name]
        kind: Any = str if default is None else type(default)
        whole: Any = kind[type(default[0])] if kind is list and default else kind
        adapter = TypeAdapter(whole)
        try:
            if as_text and kind not in KINDS:
                values[name] = adapter.validate_json(value)
            else:
                values[name] = adapter.validate_python(value, strict=not as_text)
        except ValidationError:
            wanted = KINDS.get(kind, f"{'JSON' if as_text else 'a value'} such as {default}")
            raise InputError(f"The parameter {name} takes {wanted}, and not {value!r}.") from None
    return values


def check_common(values: Mapping[str, Any]) -> None:
    """Check the values of the parameters that every chapter takes."""
    if (preset := values.get("preset", PRESETS[0])) not in PRESETS:
        raise InputError(f"There is no preset {preset!r}; choose {' or '.join(PRESETS)}.")
    checked_draws(values.get("seed", 0), resolve_device(values.get("device", "cpu")))


def assigned(source: str, values: Mapping[str, Any]) -> str:
    """Change one-line assignments and keep their comments. A longer one is overridden below."""
    for name, value in values.items():
        line, new = rf"(?m)^{name} = [^#\n]*[^#\s(\[{{](?=(  #.*)?$)", f"{name} = {value!r}"
        changed, count = re.subn(line, new.replace("\\", r"\\"), source)
        source = changed if count else f"{source}\n{new}"
    return source
