"""`python -m biospere_lib` is the `biospere` command."""

from .cli import main

main()
