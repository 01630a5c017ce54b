"""BioSpere: find which words translate each other, from word vectors alone."""

import lazy_loader

# The names are in __init__.pyi. They load on first use, so that `biospere --help` needs no torch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
