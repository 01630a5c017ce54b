"""The downloaders, against a local server that misbehaves."""

import hashlib
import subprocess
import sys
import time

import pytest
from local_server import BODY

import biospere_lib as bs
from biospere_lib.datasets import downloads, fetch_dataset, sources


@pytest.mark.parametrize("fault", [500, "cut", "stall"])
@pytest.mark.slow
def test_a_passing_fault_is_tried_again(server, fault):
    server.faults = [fault]
    checksum = hashlib.sha256(BODY).hexdigest()
    assert downloads.fetch("f", f"{server.url}/f", checksum).read_bytes() == BODY


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (404, "404"),
        (500, "500"),
        ("cut", "IncompleteRead"),
        ("stall", "timed out"),
        ("portal", "web page"),
        (None, "SHA256"),
    ],
)
@pytest.mark.slow
def test_a_lasting_fault_names_the_address_and_the_place(server, tmp_path, fault, cause):
    server.faults = [fault] * 9
    with pytest.raises(bs.InputError, match=cause) as failure:
        downloads.fetch("f", f"{server.url}/f", None if fault else "0" * 64)
    assert f"{server.url}/f" in str(failure.value)
    assert str(tmp_path / "cache/f") in str(failure.value)
    assert [path.name for path in (tmp_path / "cache").iterdir()] in ([], ["f.lock"])


@pytest.mark.parametrize("lines", [None, 1000])
def test_a_busy_server_is_left_alone_for_as_long_as_it_asks(server, monkeypatch, lines):
    waits, server.faults = [], ["busy"]
    monkeypatch.setattr(time, "sleep", waits.append)
    assert downloads.fetch("f", f"{server.url}/f", lines=lines).read_bytes() == BODY
    assert (waits[0], server.requests) == (2, ["/f", "/f"])


def test_a_data_set_refuses_a_negative_size():
    with pytest.raises(bs.InputError, match="at least 1"):
        bs.load_dataset("toy", -5)


@pytest.mark.slow
def test_two_processes_download_once(server):
    server.faults = ["slow"]
    script = (
        "import sys; from biospere_lib.datasets.downloads import fetch;"
        f"sys.exit(len(fetch('f', '{server.url}/f').read_bytes()) != {len(BODY)})"
    )
    children = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(2)]
    assert [child.wait() for child in children] == [0, 0]
    assert server.requests == ["/f"]


def test_the_data_folder_is_looked_in_first(server, tmp_path, monkeypatch):
    (tmp_path / "f").write_text("mine")
    monkeypatch.setenv("BIOSPERE_DATA", str(tmp_path))
    assert downloads.fetch("f", f"{server.url}/f").read_text() == "mine"
    assert server.requests == []


def test_fasttext_stops_at_the_last_row_needed_and_then_works_offline(
    server, tmp_path, monkeypatch
):
    monkeypatch.setattr(sources, "FASTTEXT_WORDS", 50)
    for code in ("en", "ro"):
        rows = "".join(f"{code}{n} {n} 1 \n" for n in range(200_000))
        server.files[f"/wiki.{code}.vec"] = f"200000 2\n{rows}".encode()
    server.files |= {"/en-ro.5000-6500.txt": b"en1 ro1\n", "/ro-en.5000-6500.txt": b"ro2\ten2\n"}
    fetch_dataset("fasttext-en-ro")
    server.files.clear()
    pair = bs.load_dataset("fasttext-en-ro")
    assert pair.target.words == [f"ro{n}" for n in range(50)]
    assert (pair.gold().pairs, pair.gold(reverse=True).pairs) == (
        [("en1", "ro1")],
        [("ro2", "en2")],
    )
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.vec")) < 2000


def test_the_pinned_checksums_are_those_of_the_real_files(real_data, server, monkeypatch):
    monkeypatch.delenv("BIOSPERE_DATA")
    server.files = {f"/{p.name}": p.read_bytes() for p in (real_data / "word2vec-es-en").iterdir()}
    assert len(bs.load_dataset("word2vec-es-en").source) == 4774
