"""Run the other tools. Their checkouts live outside this repository."""

import re
import sys
import tempfile
from pathlib import Path

from measure import best_of, run_process
from torch import Tensor

import biospere_lib as bs
from biospere_lib.core.maps import Space, normalise

type Outcome = tuple[dict, bs.Alignment]
"""What a run cost, and the vectors that it wrote."""

MUSE_STEPS = """
import argparse, inspect, sys, timeit
inspect.getargspec = lambda function: inspect.getfullargspec(function)[:4]  # gone in Python 3.11
sys.path.insert(0, sys.argv[1])
from src.models import build_model
from src.trainer import Trainer
defaults = argparse.Namespace(
    src_emb=sys.argv[2], tgt_emb=sys.argv[3], src_lang="en", tgt_lang="de", emb_dim=300, cuda=False,
    max_vocab=200000, normalize_embeddings="", map_id_init=True, map_beta=0.001, batch_size=32,
    dis_layers=2, dis_hid_dim=2048, dis_dropout=0, dis_input_dropout=0.1, dis_lambda=1,
    dis_most_frequent=0, dis_smooth=0.1, dis_clip_weights=0,
    map_optimizer="sgd,lr=0.1", dis_optimizer="sgd,lr=0.1",
)
trainer, stats = Trainer(*build_model(defaults, True), defaults), {"DIS_COSTS": []}
def step():
    for _ in range(5):
        trainer.dis_step(stats)
    trainer.mapping_step(stats)
print(min(timeit.repeat(step, number=25, repeat=5)) / 25)
"""
MUSE_SCRIPT = """
import inspect, runpy, sys, numpy, torch
inspect.getargspec = lambda function: inspect.getfullargspec(function)[:4]
# It pickles its best map, which torch now refuses to load.
torch.save, torch.load = lambda matrix, path: numpy.save(open(path, "wb"), matrix), numpy.load
sys.path.insert(0, sys.argv.pop(1))
runpy.run_path(sys.path[0] + "/unsupervised.py", run_name="__main__")
"""
OTALIGN = """
import sys, numpy as np
checkout, source, target, words, steps, *outs = sys.argv[1:]
sys.path.insert(0, checkout)
from src import bilind, embeddings
(a, x), (b, y) = (embeddings.read(open(path), dtype="float64") for path in (source, target))
n, options = int(words), {"metric": "cosine", "normalize_dists": "mean"}
model = bilind.gromov_bilind(x[:n].copy(), y[:n].copy(), "a", "b", a[:n], b[:n],
    *({word: row for row, word in enumerate(side[:n])} for side in (a, b)), **options)
model.init_optimizer(entreg=5e-4, tol=1e-8, **options)
model.fit(maxiter=int(steps) - 1, print_every=10)
x, y = x - x[:n].mean(0), y - y[:n].mean(0)
for side, vectors, path in zip((a, b), (x @ model.mapping, y), outs):
    with open(path, "w") as file:
        embeddings.write(side, vectors, file)
"""
READERS = {
    "biospere": "from biospere_lib import load_embeddings as load",
    "gensim": "from gensim.models import KeyedVectors as K; load = K.load_word2vec_format",
}


def vecmap_score(vecmap: Path, source: Path, target: Path, gold: Path) -> tuple[dict, float]:
    """Run VecMap's evaluation script; return its cost and its CSLS precision@1."""
    script = vecmap / "eval_translation.py"
    arguments = (source, target, "-d", gold, "--retrieval", "csls")
    cost, output = run_process(sys.executable, script, *arguments, threads=1)
    return cost, float(re.search(r"Accuracy:\s*([\d.]+)", output)[1])


def vecmap_align(vecmap: Path, source: Path, target: Path, golds: list[Path]) -> dict:
    """Run VecMap without supervision on one thread; score it forwards, then backwards."""
    with tempfile.TemporaryDirectory() as folder:
        mapped = [Path(folder, "source.vec"), Path(folder, "target.vec")]
        script = vecmap / "map_embeddings.py"
        cost, _ = run_process(
            sys.executable, script, "--unsupervised", source, target, *mapped, threads=1
        )
        directions = zip((mapped, mapped[::-1]), golds, strict=False)
        scores = [vecmap_score(vecmap, *sides, gold)[1] for sides, gold in directions]
    return cost | {"precision": scores}


def rcsls(fasttext: Path, source: Path, target: Path, gold: Path, seeds: Path) -> dict:
    """Run the released RCSLS on one thread, and score the vectors that it writes by our protocol."""
    with tempfile.TemporaryDirectory() as folder:
        cost, alignment = run_rcsls(fasttext, source, target, seeds, Path(folder))
    result = bs.evaluate(alignment, bs.load_dictionary(gold))
    return cost | {"precision": round(result.csls.precision_at_1, 2)}


def _shared(source: Path, target: Path) -> bs.Alignment:
    return bs.Alignment.of(Space(), bs.load_embeddings(source), bs.load_embeddings(target))


def run_rcsls(checkout: Path, source: Path, target: Path, seeds: Path, scratch: Path) -> Outcome:
    mapped, script = scratch / "mapped.vec", checkout / "alignment/align.py"
    files = "--src_emb", source, "--tgt_emb", target, "--dico_train", seeds, "--dico_test", seeds
    options = "--center", "--lr", 25, "--niter", 10, "--output", mapped
    cost, _ = run_process(sys.executable, script, *files, *options, threads=1)
    x, y = bs.load_embeddings(mapped), bs.load_embeddings(target)
    return cost, bs.Alignment.of(Space(), x, bs.Embeddings(y.words, normalise(y.vectors)))


def run_muse(
    checkout: Path, source: Path, target: Path, scratch: Path, *options: object
) -> Outcome:
    files = "--src_emb", source, "--tgt_emb", target, "--src_lang", "x", "--tgt_lang", "y"
    run = "--exp_path", scratch, "--exp_name", "muse", "--exp_id", "run", "--cuda", "false"
    cost, _ = run_process(
        sys.executable, "-c", MUSE_SCRIPT, checkout, *files, *run, *options, threads=1
    )
    return cost, _shared(*(scratch / f"muse/run/vectors-{side}.txt" for side in "xy"))


def run_otalign(checkout: Path, source: Path, target: Path, scratch: Path, *sizes: int) -> Outcome:
    """`sizes` are the words and the iterations. Its script can only score, so its class is called."""
    mapped = scratch / "x.vec", scratch / "y.vec"
    arguments = "-c", OTALIGN, checkout, source, target, *sizes, *mapped
    return run_process(sys.executable, *arguments, threads=1)[0], _shared(*mapped)


def muse_step(muse: Path, source: Path, target: Path) -> float:
    """Seconds for one map step of MUSE with its five discriminator steps, on two threads."""
    output = run_process(sys.executable, "-c", MUSE_STEPS, muse, source, target, threads=2)[1]
    return round(float(output), 4)


def pycpd_step(x: Tensor, y: Tensor) -> float:
    from pycpd import AffineRegistration

    # In float32 its Gaussians underflow at 300 dimensions, and it would be timed on NaN.
    registration = AffineRegistration(X=y.double().numpy(), Y=x.double().numpy(), w=0.1)
    seconds = best_of(registration.iterate)
    assert registration.sigma2 > 0
    return seconds


def faiss_search(x: Tensor, y: Tensor) -> None:
    import faiss

    faiss.knn(x.numpy(), y.numpy(), 10, faiss.METRIC_INNER_PRODUCT)


def loading(path: Path, reader: str) -> dict:
    """The time of the call that reads a file, on one thread, and the memory of its process."""
    script = f"{READERS[reader]}; import sys, timeit; print(timeit.timeit(lambda: load(sys.argv[1]), number=1))"
    cost, output = run_process(sys.executable, "-c", script, path, threads=1)
    return cost | {"seconds": round(float(output), 2)}
