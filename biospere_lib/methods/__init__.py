"""A method is a start and a refinement. This is the table of them."""

from dataclasses import replace
from importlib import import_module

from ..core.errors import InputError
from . import biospere, fast
from .task import Method

METHODS = {
    "fast": fast.METHOD,
    # The paper has no use for seeds. If there are some, they start it as they start `fast`.
    "biospere": replace(
        biospere.METHOD,
        start=lambda task: biospere.start(task) if task.seeds is None else fast.start(task),
        stages=fast.START_STAGES | biospere.METHOD.stages,
    ),
}
BASELINES = (
    "muse", "vecmap", "adv-auto", "sinkhorn", "icp", "wasserstein-procrustes",
    "gromov-wasserstein", "umh", "procrustes", "rcsls", "geomm", "dema",
)  # fmt: skip
"""Each is a module of `baselines`, which is imported only when it is asked for."""


def find_method(name: str) -> Method:
    if name in BASELINES:
        return import_module(f".baselines.{name.replace('-', '_')}", __package__).METHOD
    if name not in METHODS:
        names = ", ".join([*METHODS, *BASELINES])
        raise InputError(f"There is no method {name!r}; choose from {names}.")
    return METHODS[name]
