"""The command that checks a GPU, as far as a CPU can take it."""

import runpy

import pytest
import torch
from conftest import ROOT

check = runpy.run_path(str(ROOT / "benchmarks/gpu.py"))


def test_without_a_gpu_it_says_so(monkeypatch, capsys):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert check["main"]() == 2
    assert "no GPU" in capsys.readouterr().out


def test_a_result_that_differs_or_is_not_a_number_fails_it():
    for wrong in (1.0, torch.nan):
        results = {"cpu": torch.zeros(1), "other": torch.tensor(wrong)}
        assert not check["compare"]("other", {"work": (results.get, 0.5)})


@pytest.mark.slow
def test_each_piece_of_work_runs_and_is_timed(capsys):
    assert check["compare"]("cpu", check["works"](600, 16))
    assert len(capsys.readouterr().out.splitlines()) == 6
