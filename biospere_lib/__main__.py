"""`python -m biospere_lib` is the `biospere` command."""

from .commands.cli import main

if __name__ == "__main__":
    main()
