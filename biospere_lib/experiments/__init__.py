"""Work that the notebooks share: the running example, cached fits, and recorded runs."""

from .example import Example, load_example
from .records import method_runs, recorded, recorded_or_live

__all__ = ["Example", "load_example", "method_runs", "recorded", "recorded_or_live"]
