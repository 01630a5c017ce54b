"""The downloaders, against a local server that misbehaves."""

import hashlib
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from conftest import noise

import biospere_lib as bs
from biospere_lib.datasets import downloads, fetch_dataset, sources

BODY = b"dog Hund\n" * 1000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        body = self.server.files.get(self.path)
        if body is None or isinstance(fault, int):
            return self.send_error(fault or 404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Type", "text/html" if fault == "portal" else "text/plain")
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body[:100])
            time.sleep(0.6 if fault in ("stall", "slow") else 0)
            if fault not in ("stall", "cut"):
                self.wfile.write(body[100:])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("BIOSPERE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(downloads, "PATIENCE", 0.4)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.files, running.faults, running.requests = {"/f": BODY}, [], []
        running.url = f"http://127.0.0.1:{running.server_port}"
        for name in ("FASTTEXT_URL", "MUSE_URL", "WORD2VEC_URL"):
            monkeypatch.setattr(sources, name, running.url)
        monkeypatch.setattr(sources, "SPACY_URL", f"{running.url}/model.whl")
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


@pytest.mark.parametrize("fault", [500, "cut", "stall"])
def test_a_passing_fault_is_tried_again(server, fault):
    server.faults = [fault]
    checksum = hashlib.sha256(BODY).hexdigest()
    assert downloads.fetch("f", f"{server.url}/f", checksum).read_bytes() == BODY


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (404, "404"),
        (500, "500"),
        ("cut", "cut off"),
        ("stall", "stalled"),
        ("portal", "web page"),
        (None, "checksum"),
    ],
)
def test_a_lasting_fault_names_the_address_and_the_place(server, tmp_path, fault, cause):
    server.faults = [fault] * 9
    with pytest.raises(bs.InputError, match=cause) as failure:
        downloads.fetch("f", f"{server.url}/f", None if fault else "0" * 64)
    assert f"{server.url}/f" in str(failure.value)
    assert str(tmp_path / "cache/f") in str(failure.value)
    assert [path.name for path in (tmp_path / "cache").iterdir()] in ([], ["f.lock"])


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


def test_the_french_table_is_read_from_spacys_wheel(server, tmp_path):
    from spacy.vocab import Vocab

    vocab = Vocab()
    for word, vector in zip(["chien", "De", "de", ",", "maison"], noise(5, 4), strict=True):
        vocab.set_vector(word, vector.numpy())
    vocab.vectors.add(vocab.strings.add("chat"), row=0)
    (tmp_path / "wheel/model").mkdir(parents=True)
    vocab.to_disk(tmp_path / "wheel/model/vocab")
    archive = shutil.make_archive(tmp_path / "model", "zip", tmp_path / "wheel")
    server.files["/model.whl"] = (tmp_path / archive).read_bytes()
    table = sources.spacy_french()
    assert table.words == ["de", "maison", "chien"]
    np.testing.assert_allclose(table.vectors.norm(dim=1), 1, atol=1e-5)
