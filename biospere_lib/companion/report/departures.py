"""Where each baseline departs from its source, as its own module tells it."""

from importlib import import_module


def departures(name: str) -> list[str]:
    """What the baseline is, how both presets depart from its source, and what `quick` changes."""
    text = import_module(f"biospere_lib.methods.baselines.{name.replace('-', '_')}").__doc__ or ""
    return [" ".join(part.replace("`", "").split()) for part in text.split("\n\n")]
