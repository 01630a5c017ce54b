"""Coverage-guided fuzzing of the parsers. Anything but a result or an `InputError` is a fault.

pip install atheris
python tests/fuzz.py vectors|fasttext|dictionary -max_total_time=600 -timeout=10 -rss_limit_mb=2048
"""

import gzip
import io
import lzma
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np
import torch  # noqa: F401  (imported first, so that it is not instrumented)

with atheris.instrument_imports(include=["biospere_lib"]):
    from biospere_lib import InputError, load_dictionary, load_embeddings
from formats.test_fasttext import model


def archive():
    np.savez(file := io.BytesIO(), words=["a", "b"], vectors=np.eye(2))
    return file.getvalue()


TEXT = b"2 2\ndog 0.5 -1\ncat 1e-3 2\n"
TARGETS = {
    "vectors": (
        load_embeddings,
        [
            TEXT,
            TEXT[4:],
            gzip.compress(TEXT),
            b"1 2\ndog " + np.float32([1, 2]).tobytes(),
            archive(),
            lzma.compress(TEXT),
            b"0.5 1\nw 3:0.5\n",
        ],
    ),
    "fasttext": (load_embeddings, [model(), model(1, 2)]),
    "dictionary": (
        load_dictionary,
        [b"dog Hund\ncat Katze\n", b'Title\n,en,de\n1,"dog",Hund,0.5\n', b"a\tb, c\n#x\nd;e\n"],
    ),
}

if __name__ == "__main__":
    load, samples = TARGETS[sys.argv.pop(1)]
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        path, corpus = Path(folder, "input"), Path(folder, "corpus")
        corpus.mkdir()
        for number, sample in enumerate(samples):
            (corpus / str(number)).write_bytes(sample)

        def attempt(data):
            path.write_bytes(data)
            with suppress(InputError):
                assert len(load(path)) > 0

        atheris.Setup([*sys.argv, str(corpus)], attempt)
        atheris.Fuzz()
