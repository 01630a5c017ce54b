"""The CycleGAN, and how its runs are batched, dropped, stopped and chosen."""

from itertools import chain
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from conftest import cloud, dense_csls, noise, rotation, share_found

import biospere_lib as bs
from biospere_lib.core.draws import Draws
from biospere_lib.core.linalg import polar, unit
from biospere_lib.core.maps import Space, normalise
from biospere_lib.methods import biospere
from biospere_lib.paper.align import (
    AlignSettings,
    Checkpoint,
    Run,
    align,
    has_jumped,
    leader,
    train,
)
from biospere_lib.paper.cyclegan import CycleGAN, GanSettings, cycle_loss, orthogonalise

EVERY_STEP = {"averaged": False, "jump": 0, "halving": 0}


def test_the_cycle_loss_is_equation_2():
    words = noise(20, 5).view(2, 10, 5)
    torch.testing.assert_close(cycle_loss(words, -words), 4 * words.square().sum() / 10)
    doubled = cycle_loss(words, 2 * words, "norm")
    torch.testing.assert_close(doubled, words[0].norm(dim=1).mean() + words[1].norm(dim=1).mean())


def test_the_round_trip_goes_through_both_maps():
    x, y, seen = cloud(60, 6), cloud(60, 6, 1), []

    class Watched(CycleGAN):
        def cycle(self, words, cycled):
            seen.append((words.detach().float(), cycled.detach().float()))
            return super().cycle(words, cycled)

    settings = AlignSettings(steps=3, checkpoints=3, map_rate=0.2, **EVERY_STEP)
    runs = train(x, y, [1, 1], settings, model=Watched)
    (f, g), words, cycled = runs[1].history[1].maps, seen[2][0][:, 1], seen[2][1][:, 1]
    expected = torch.stack([words[0] @ f @ g, words[1] @ g @ f])
    torch.testing.assert_close(cycled, expected, atol=0.02, rtol=0)
    assert (cycled - words).abs().max() > 0.1


def test_mixed_precision_does_not_round_the_maps():
    maps = rotation(64)[None]
    with torch.autocast("cpu", torch.bfloat16):
        torch.testing.assert_close(orthogonalise(maps, 0.01), maps, atol=5e-5, rtol=0)


@pytest.mark.parametrize("share", [0, 0.1, 0.7])
def test_dropout_drops_its_share(share):
    kept = Draws(0, torch.device("cpu")).kept(share, 3, 33_333)
    assert kept.float().mean(1).tolist() == pytest.approx([1 - share] * 3, abs=share / 10)


def test_orthogonalising_converges_to_the_nearest_rotation():
    start = maps = (rotation(6) + 0.05 * noise(6, 6, 1))[None]
    for _ in range(10):
        maps = orthogonalise(maps, 0.5)
    torch.testing.assert_close(maps[0], polar(start[0]))


@pytest.mark.slow
def test_the_cyclegan_recovers_a_planted_rotation(toy):
    x = normalise(toy[0].vectors[:, :8])
    y = x @ polar(torch.eye(8) + 0.35 * noise(8, 8))
    (run,) = train(x, y, [0.3], AlignSettings(steps=600, dimensions=0))
    assert share_found(x, y, [Space()]) < 0.3
    assert share_found(x, y, run.best.directions) > 0.8


def test_each_seed_and_cycle_weight_is_run_and_scored_by_the_criterion(twins):
    planned = {"cycle_weights": (5, 10), "restarts": 2, "together": 3, "dimensions": 0, "jump": 0}
    runs = list(chain(*align(*twins, AlignSettings(steps=20, checkpoints=2, **planned))))
    assert [run.cycle_weight for run in runs] == [5, 10, 5, 10]
    checkpoints = [one for run in runs for one in run.history]
    criteria = [dense_criterion(*twins, one.maps) for one in checkpoints]
    assert len(set(criteria)) == 8
    assert [one.criterion for one in checkpoints] == pytest.approx(criteria, abs=1e-4)
    assert [run.best.criterion for run in runs] == pytest.approx(
        np.reshape(criteria, (4, 2)).max(1), abs=1e-4
    )


def dense_criterion(x, y, maps):
    directions = (unit(x @ maps[0]), y), (x, unit(y @ maps[1]))
    scores, cosines = sum(dense_csls(*d) for d in directions), sum(u @ v.T for u, v in directions)
    chosen = (cosines.gather(dim, scores.argmax(dim, True)).mean() for dim in (0, 1))
    return float(sum(chosen)) / 4


def gan_of(runs, **changes):
    x, y = cloud(80, 6).double(), cloud(70, 6, 1).double()
    gan = CycleGAN(x, y, GanSettings(hidden=8, batch=5, **changes), Draws(0, x.device), runs)
    gan.discriminators.double()
    return gan


def stepped(gan, words, weights):
    """Two steps on given words, so that a run sees the same ones whatever its company."""
    gan.sample = lambda count: words.flatten(0, 1).clone()
    for _ in range(2):
        gan.train_discriminators()
        gan.train_maps(weights)


@pytest.mark.parametrize("optimiser", ["normalised", "adam", "sgd"])
def test_a_run_goes_on_unchanged_when_the_others_are_dropped(optimiser):
    words, weights = noise(30, 6).double().view(2, 3, 5, 6), torch.tensor([0.1, 1, 5])
    whole, cut = (gan_of(3, dropout=0, optimiser=optimiser) for _ in range(2))
    for gan in (whole, cut):
        stepped(gan, words, weights)
    cut.keep([2, 0])
    stepped(whole, words, weights)
    stepped(cut, words[:, [2, 0]], weights[[2, 0]])
    torch.testing.assert_close(cut.maps, whole.maps[[2, 0, 5, 3]])


@pytest.mark.parametrize("scale", [0.1, 10])
def test_a_normalised_step_has_one_size_whatever_the_gradient(scale):
    gan = gan_of(2, scale=scale, orthogonality=0, map_rate=0.05)
    before = gan.maps.detach().clone()
    gan.train_maps(1)
    assert (gan.maps - before).norm(dim=(1, 2)).tolist() == pytest.approx([0.05 * 6**0.5] * 4)


def test_the_runs_with_the_lowest_criterion_are_dropped(twins):
    settings = AlignSettings(steps=12, checkpoints=3, halving=1, jump=0)
    runs = train(*twins, [1] * 4, settings)
    runs.sort(key=lambda run: len(run.history))
    assert [len(run.history) for run in runs] == [1, 1, 2, 3]
    first = [run.history[0].criterion for run in runs]
    assert max(first[:2]) < min(first[2:])
    assert runs[2].history[1].criterion < runs[3].history[1].criterion


def scoring(*criteria):
    return [Run(0, 1, [Checkpoint(1, Space(), None, one, {})]) for one in criteria]


@pytest.mark.parametrize(
    ("criteria", "jumped"),
    [
        ([0.40, 0.41, 0.42, 0.45], False),
        ([0.40, 0.41, 0.42, 0.50], True),
        ([0.40, 0.41, 0.50, 0.50], True),
        ([0.80, 0.80, 0.83], True),
        ([0.90], False),
    ],
)
def test_a_jump_is_measured_from_the_other_runs(criteria, jumped):
    assert has_jumped(scoring(*criteria), 0.12) == jumped


def test_training_ends_at_a_jump(twins):
    runs = train(*twins, [1] * 4, AlignSettings(steps=12, checkpoints=3, jump=1e-9))
    assert [run.history[-1].step for run in runs] == [4] * 4


@pytest.mark.parametrize(("verdicts", "made"), [([False, True], 4), ([False] * 3, 6)])
def test_batches_go_on_until_one_passes_the_verdict(twins, verdicts, made):
    said = (SimpleNamespace(aligned=one) for one in verdicts)
    validator = SimpleNamespace(x=twins[0], y=twins[1], by_regrowth=lambda _: next(said))
    settings = AlignSettings(steps=2, checkpoints=1, together=2, restarts=6)
    chosen, runs = biospere.until_aligned(align(*twins, settings, 0), validator, settings)
    assert len(runs) == made
    assert chosen is leader(runs[-2:] if verdicts[-1] else runs)


@pytest.mark.slow
def test_the_quick_preset_finds_any_rotation_and_declines_noise(toy):
    source, target, gold = toy
    brief = {"align.steps": 3000, "align.checkpoints": 6, "align.hidden": 128}
    found = bs.fit(source, target, "biospere", settings=brief)
    assert bs.evaluate(found, gold).csls.precision_at_1 > 90
    unrelated = bs.Embeddings(target.words, noise(*target.vectors.shape))
    with pytest.raises(bs.NotAlignedError):
        bs.fit(source, unrelated, "biospere", settings={"align.steps": 100, "align.restarts": 16})
