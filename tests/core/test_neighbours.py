"""Blocked search against dense search, and against faiss."""

import sys

import pytest
import torch
from conftest import cloud, dense_csls, noise
from hypothesis import given
from hypothesis import strategies as st

from biospere_lib.core import neighbours, retrieval
from biospere_lib.core.linalg import unit
from biospere_lib.core.neighbours import match, top_k, top_k_both_ways
from biospere_lib.core.retrieval import Retriever

sizes = st.integers(1, 900)


@given(sizes, sizes, st.integers(1, 12), st.sampled_from([64, 700, 2048]))
def test_blocked_search_equals_dense(rows, columns, k, tile):
    x, y = unit(noise(rows, 9, 1)), unit(noise(columns, 9, 2))
    bias = noise(columns, 1, 3)[:, 0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "CPU_TILE", tile)
        found = [top_k(x, y, k, bias), *top_k_both_ways(x, y, k)]
    for one, dense in zip(found, (x @ y.T + bias, x @ y.T, y @ x.T), strict=True):
        torch.testing.assert_close(one.scores, dense.topk(min(k, dense.shape[1])).values)
        torch.testing.assert_close(dense.gather(1, one.rows), one.scores)


@pytest.mark.parametrize("order", ["random", "ever nearer", "repeated"])
def test_search_over_many_tiles_equals_dense(order, monkeypatch):
    monkeypatch.setattr(neighbours, "CPU_TILE", 256)
    x, y = unit(noise(1100, 9, 1) + 1), unit(noise(3005, 9, 2))
    if order != "random":
        y = y[y.sum(1).argsort()] if order == "ever nearer" else y[:20].repeat(150, 1)
    for one, dense in zip(top_k_both_ways(x, y, 3), (x @ y.T, y @ x.T), strict=True):
        torch.testing.assert_close(one.scores, dense.topk(3).values)
        torch.testing.assert_close(dense.gather(1, one.rows), one.scores)
        assert one.rows.sort().values.diff().all()


@pytest.mark.skipif(sys.platform == "darwin", reason="faiss and torch crash together on macOS")
def test_search_agrees_with_faiss():
    import faiss

    x, y = cloud(2500, 40), cloud(3001, 40, 1)
    scores, rows = faiss.knn(x.numpy(), y.numpy(), 10, faiss.METRIC_INNER_PRODUCT)
    found = top_k(x, y, 10)
    torch.testing.assert_close(found.scores, torch.from_numpy(scores))
    assert (found.rows.numpy() == rows).mean() > 0.999


@given(sizes, sizes, st.integers(1, 2), st.floats(0, 3), st.sampled_from([96, 2048]))
def test_matching_maximises_dense_csls(rows, columns, count, crowding, tile):
    directions = [
        (unit(noise(rows, 8, n) + crowding), unit(noise(columns, 8, n + 5))) for n in range(count)
    ]
    dense = sum(dense_csls(*view) for view in directions) / count
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "CPU_TILE", tile)
        found = match(*directions)
    torch.testing.assert_close(found.scores, dense.amax(1))
    torch.testing.assert_close(dense.gather(1, found.forward[:, None])[:, 0], dense.amax(1))
    torch.testing.assert_close(dense.gather(0, found.backward[None])[0], dense.amax(0))
    assert all(found.backward[j] == i for i, j in found.mutual)


@given(st.integers(30, 900), st.integers(1, 12), st.floats(0, 3))
def test_pruned_retrieval_is_exact(columns, k, crowding):
    x, y = unit(noise(777, 6) + crowding), unit(noise(columns, 6, 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(retrieval, "SAMPLE", 40)
        found = Retriever.both_ways(x, y)[0].search(list(range(0, 777, 13)), k)
    torch.testing.assert_close(found.scores, dense_csls(x, y)[::13].topk(k).values)
