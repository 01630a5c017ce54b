"""The mathematics of each stage, on planted answers and against independent implementations."""

import numpy as np
import pycpd
import pytest
import torch
from conftest import cloud, diagonal, noise, rotation, share_found
from hypothesis import given
from hypothesis import strategies as st

from biospere_lib.core import neighbours
from biospere_lib.core.linalg import polar, unit
from biospere_lib.core.maps import Space, normalise, procrustes
from biospere_lib.paper.correspond import CorrespondSettings, correspond, induce, whitening
from biospere_lib.paper.generate import GenerateSettings, generate, has_fallen
from biospere_lib.paper.transform import TransformSettings, drift, transform

seeds = st.integers(0, 1000)


@given(seeds)
def test_procrustes_recovers_a_rotation(seed):
    x, turn = cloud(60, 7, seed), rotation(7, seed + 1)
    found = procrustes(x, x @ turn, diagonal(20)).source.steps[0].matrix
    torch.testing.assert_close(found, turn, atol=1e-4, rtol=0)


@given(seeds)
def test_whitening_decorrelates_and_is_undone(seed):
    x = noise(200, 6, seed) * torch.arange(1, 7) @ rotation(6, seed)
    whiten, restore = whitening(x.T @ x)
    torch.testing.assert_close((x @ whiten).T @ (x @ whiten), torch.eye(6), atol=1e-4, rtol=0)
    torch.testing.assert_close(whiten @ restore, torch.eye(6), atol=1e-4, rtol=0)


@pytest.mark.parametrize("rows", ["dictionary", "vocabulary"])
def test_correspond_follows_the_equations_step_by_step(twins, rows):
    def power(matrix, exponent):
        _, s, vt = np.linalg.svd(matrix, full_matrices=False)
        return vt.T * s**exponent @ vt

    x, y = (side.double().numpy() for side in twins)
    basis = slice(200 if rows == "dictionary" else None)
    white_x, white_y = x @ power(x[basis], -1), y @ power(y[basis], -1)
    u, s, vt = np.linalg.svd(white_x[:200].T @ white_y[:200])
    x_c = white_x @ u * s**0.5 @ u.T @ power(x[basis], 1) @ u
    y_c = white_y @ vt.T * s**0.5 @ vt @ power(y[basis], 1) @ vt.T
    expected = unit(torch.tensor(x_c)) @ unit(torch.tensor(y_c)).T
    ours = correspond(*twins, diagonal(200), CorrespondSettings(whiten=rows)).space(*twins)
    torch.testing.assert_close(ours[0] @ ours[1].T, expected.float(), atol=1e-3, rtol=0)


@given(seeds)
def test_correspond_ignores_how_either_side_is_turned(seed):
    x, y = cloud(90, 6, seed), cloud(80, 9, seed + 1)
    turned = x @ rotation(6, seed), y @ rotation(9, seed)
    first, second = (correspond(*xy, diagonal(70)).space(*xy) for xy in ((x, y), turned))
    torch.testing.assert_close(first[0] @ first[1].T, second[0] @ second[1].T, atol=1e-3, rtol=0)


@pytest.mark.parametrize("outliers", [0, 0.3])
@pytest.mark.parametrize(
    ("kind", "peer", "dimensions"),
    [("affine", pycpd.AffineRegistration, 12), ("similarity", pycpd.RigidRegistration, 3)],
)
def test_drift_agrees_with_pycpd(kind, peer, dimensions, outliers, monkeypatch):
    monkeypatch.setattr(neighbours, "CPU_TILE", 32)
    centroids = 0.3 * noise(83, dimensions).double()
    data = 1.2 * centroids[:71] + 0.1 + 0.05 * noise(71, dimensions, 1)
    ours = drift(centroids, data, TransformSettings(kind=kind, outliers=outliers, steps=4))
    theirs = peer(X=data.numpy(), Y=centroids.numpy(), w=outliers, max_iterations=1)
    for step in ours.history:
        theirs.iterate()
        np.testing.assert_allclose(step.motion(centroids), theirs.TY, atol=1e-4)
        assert step.variance == pytest.approx(theirs.sigma2, rel=1e-3)


@pytest.mark.parametrize("kind", ["affine", "similarity"])
def test_drift_recovers_a_planted_motion_and_never_raises_its_loss(kind):
    centroids = cloud(400, 300)[:, :40] * 3
    data = 1.1 * centroids @ polar(torch.eye(40) + 0.02 * noise(40, 40)) + 0.03
    found = drift(
        centroids, data + 0.01 * noise(400, 40, 1), TransformSettings(kind=kind, steps=25)
    )
    assert (found.motion(centroids) - data).abs().mean() < 0.01
    losses = torch.tensor([step.loss for step in found.history])
    assert (losses.diff() < 1e-2).all()


@pytest.mark.parametrize("kind", ["affine", "similarity"])
@pytest.mark.slow
def test_identical_clouds_neither_collapse_nor_change(kind):
    x = cloud(500, 300)
    before = x.clone()
    found = transform(x, x, TransformSettings(kind=kind, steps=30))
    torch.testing.assert_close(found.forward.motion(x), x, atol=1e-2, rtol=0)
    assert torch.equal(x, before)


def test_generate_repairs_a_start_that_one_round_does_not(twins):
    pairs = diagonal(40)
    pairs[14:, 1] += 300
    rounds = generate(*twins, pairs)
    assert share_found(*twins, [rounds.history[0].space]) < 0.5
    assert share_found(*twins, [rounds.result.space]) > 0.99


def test_transform_gives_one_space_that_undoes_a_small_turn(twins):
    x = normalise(twins[0][:, :8])
    y = x @ polar(torch.eye(8) + 0.25 * noise(8, 8))
    found = transform(x, y, TransformSettings(kind="similarity", steps=40))
    assert share_found(x, y, [Space()]) < 0.6
    for directions in (
        [found.space],
        [found.side_by_side],
        found.directions[:1],
        found.directions[1:],
    ):
        assert share_found(x, y, directions) > 0.99


@pytest.mark.parametrize(
    ("criteria", "stops"),
    [([1, 2, 1], False), ([1, 3, 2, 1], True), ([3, 2, 4, 3], False), ([2, 1], False)],
)
def test_generate_stops_after_two_falls_running(criteria, stops):
    assert has_fallen(criteria, 2) == stops


def test_an_empty_induced_dictionary_keeps_the_last_good_map(twins, monkeypatch):
    wrong = torch.stack([torch.arange(500), torch.arange(500) + 300], 1)
    dictionaries = iter([wrong, diagonal(0)])
    monkeypatch.setattr(neighbours.Matching, "mutual", property(lambda _: next(dictionaries)))
    rounds = generate(*twins, diagonal(100))
    assert rounds.stopped_by == "empty dictionary"
    assert [share_found(*twins, [one.space]) > 0.9 for one in rounds.history] == [True]


def test_side_by_side_keeps_the_shifts_and_averages_the_two_directions():
    x = cloud(300, 8)
    y = unit(x + 0.15 + 0.01 * noise(300, 8, 1))
    found = transform(x, y, TransformSettings(kind="similarity", steps=30))
    mean = sum(u @ v.T for u, v in (one(x, y) for one in found.directions)) / 2
    gaps = [(u @ v.T - mean).abs().mean() for u, v in (found.side_by_side(x, y), found.space(x, y))]
    assert gaps[0] < 0.01 < gaps[1]


def test_em_ends_once_its_loss_has_settled():
    x = cloud(200, 5)
    y = x + 0.05 * noise(200, 5, 1)
    full, cut = (drift(x, y, TransformSettings(steps=80, tolerance=one)) for one in (0, 1e-4))
    assert 3 < len(cut.history) < len(full.history) == 80
    torch.testing.assert_close(cut.motion(x), full.motion(x), atol=0.01, rtol=0)


@pytest.mark.parametrize("induction", ["two-way", "side-by-side", "shared"])
def test_a_round_is_scored_in_the_space_that_it_returns(twins, induction):
    rounds = generate(*twins, diagonal(100), GenerateSettings(rounds=2, induction=induction))
    for one in rounds.history:
        assert one.criterion == pytest.approx(induce(*twins, [one.space]).criterion, abs=1e-6)


def test_a_round_hands_on_its_confident_share_and_the_refit_takes_every_pair(twins):
    settings = GenerateSettings(rounds=1, share=0.5, result="refit", induction="shared")
    rounds = generate(*twins, diagonal(100), settings)
    matching = induce(*twins, [rounds.history[0].space])
    handed = torch.isin(matching.mutual[:, 0], rounds.history[0].pairs[:, 0])
    scores = matching.scores[matching.mutual[:, 0]]
    assert handed.float().mean() == pytest.approx(0.5, abs=0.01)
    assert scores[handed].min() >= scores[~handed].max()
    expected = correspond(*twins, matching.mutual).space
    torch.testing.assert_close(rounds.result.space(*twins), expected(*twins))


def test_with_no_patience_a_falling_criterion_stops_nothing():
    assert not has_fallen([4, 3, 2, 1], 0)
