"""The commands under `biospere data`."""

import os
from typing import Annotated

from typer import Argument, echo


def list_data() -> None:
    """Show the data sets and the cache folder.

    Example: biospere data list
    """
    from ..datasets import DESCRIPTIONS
    from ..formats.cache import cache_folder

    for name, description in DESCRIPTIONS.items():
        echo(f"{name:<16}{description}")
    echo(f"\nCache: {cache_folder()}\nBIOSPERE_DATA: {os.environ.get('BIOSPERE_DATA', 'not set')}")


def fetch(names: Annotated[list[str], Argument(help="Names from `biospere data list`.")]) -> None:
    """Download data sets and their dictionaries, so that they work offline.

    Example: biospere data fetch bert-en-de
    """
    from ..datasets import fetch_dataset

    for name in names:
        echo("\n".join([f"{name} is ready.", *map(str, fetch_dataset(name))]))
