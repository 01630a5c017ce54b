"""Work that the notebooks share: the running example, cached fits, and recorded runs."""

from .example import Example, load_example, recorded_or_live
from .records import recorded
from .story import Story
