import io
import os
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
import torch
from hypothesis import settings
from local_server import server  # noqa: F401  (a fixture)

import biospere_lib as bs
from biospere_lib.commands.cli import main
from biospere_lib.core.devices import usable_gpus
from biospere_lib.core.linalg import polar
from biospere_lib.core.maps import normalise
from biospere_lib.datasets.toy import toy_pair
from biospere_lib.formats.word2vec import write_text
from biospere_lib.methods import find_method
from biospere_lib.paper.correspond import induce

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests/stored"
SHARED_DATA = Path(os.environ.get("BIOSPERE_DATA") or ROOT.parent / "shared/data")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test sees the user's cache, nor their data folder unless it asks for `real_data`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BIOSPERE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("BIOSPERE_DATA", raising=False)
        yield


@pytest.fixture
def real_data(monkeypatch):
    if not (SHARED_DATA / "bert").is_dir():
        pytest.skip("the real vectors are absent: name their folder with BIOSPERE_DATA")
    monkeypatch.setenv("BIOSPERE_DATA", str(SHARED_DATA))
    return SHARED_DATA


@pytest.fixture(scope="session")
def hub():
    import requests

    try:
        requests.head("https://huggingface.co/google-bert/bert-base-uncased", timeout=10)
    except requests.RequestException:
        pytest.skip("the model hub cannot be reached")


@pytest.fixture(scope="session")
def toy():
    """Odd, unequal sizes, which expose transpositions."""
    source, target, gold = toy_pair(words=1203)
    return source, target.head(1101), gold


@pytest.fixture(scope="session")
def aligned(toy):
    return bs.fit(*toy[:2], device="cpu")


@pytest.fixture(scope="session")
def toy_files(toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    write_text(toy[0], folder / "s.vec")
    write_text(toy[1], folder / "t.vec")
    (folder / "gold.txt").write_text("".join(f"{a} {b}\n" for a, b in toy[2].pairs))
    return folder / "s.vec", folder / "t.vec", folder / "gold.txt"


@pytest.fixture(scope="session")
def saved(aligned, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    aligned.save(folder)
    return folder


def noise(rows, dimensions, seed=0):
    return torch.randn(rows, dimensions, generator=torch.Generator().manual_seed(seed))


def cloud(rows, dimensions, seed=0):
    return normalise(noise(rows, dimensions, seed))


def rotation(dimensions, seed=0):
    return polar(noise(dimensions, dimensions, seed))


def diagonal(count):
    return torch.arange(count)[:, None].repeat(1, 2)


def dense_csls(x, y):
    cosines = x @ y.T
    r_x = cosines.topk(min(10, len(y)), 1).values.mean(1)
    r_y = cosines.topk(min(10, len(x)), 0).values.mean(0)
    return 2 * cosines - r_x[:, None] - r_y


def precision(alignment, gold, reverse=False):
    return bs.evaluate(alignment, gold, reverse).csls.precision_at_1


def command(*arguments, **options):
    """Run `biospere` as a process."""
    line = [sys.executable, "-m", "biospere_lib", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, encoding="utf-8", check=False, **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name[0] != "."}


def least_effort(name):
    stages = find_method(name).stages.items()
    counts = ("steps", "starts", "runs", "epochs", "restarts", "patience", "count")
    return {
        f"{s}.{key}": 1 for s, kind in stages for key in kind.model_fields if key.endswith(counts)
    }


def share_found(x, y, directions):
    """Row i of x translates to row i of y."""
    return float((induce(x, y, directions).forward == torch.arange(len(x))).float().mean())


@pytest.fixture(scope="session")
def twins(toy):
    x = normalise(toy[0].vectors)
    return x, normalise(x @ rotation(32) + 0.04 * noise(*x.shape))


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not usable_gpus():
        pytest.skip("needs a CUDA device")


@pytest.fixture(scope="session")
def gensim():
    return pytest.importorskip("gensim.models")


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run `biospere` in this process, which saves importing torch again."""

    monkeypatch.setattr("gc.freeze", lambda: None)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["biospere", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        with warnings.catch_warnings(action="always"), pytest.raises(SystemExit) as ended:
            main()
        return subprocess.CompletedProcess(arguments, ended.value.code, *capsys.readouterr())

    return run
