"""The built wheel works away from the checkout."""

import os
import subprocess
import sys

import pytest
from conftest import ROOT


@pytest.mark.slow
def test_the_wheel_runs_the_demo_and_a_chapter_outside_the_checkout(tmp_path):
    def run(*arguments, **options):
        line = [sys.executable, *map(str, arguments)]
        return subprocess.run(
            line, cwd=tmp_path, check=True, capture_output=True, text=True, **options
        ).stdout

    run("-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", "installed", ROOT)
    installed = {"env": os.environ | {"PYTHONPATH": str(tmp_path / "installed")}}
    script = "from biospere_lib.companion.runner.sources import book_root; print(book_root())"
    assert run("-c", script, **installed).startswith(str(tmp_path / "installed"))
    assert (tmp_path / "installed/biospere_lib/datasets/en-de.model-labelled.tsv").is_file()
    assert "Aligned 2,000" in run("-m", "biospere_lib", "demo", "--data", "toy", **installed)
    written = run("-m", "biospere_lib", "run", "6", "-p", "data", "toy", **installed)
    assert (tmp_path / written.strip()).is_file()
