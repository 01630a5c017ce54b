"""One contract for all fourteen methods, and the shortcuts of the baselines against long hand."""

from dataclasses import replace
from unittest import mock

import numpy as np
import ot
import pytest
import torch
from conftest import cloud, command, diagonal, least_effort, noise, precision, rotation

import biospere_lib as bs
from biospere_lib import fitting
from biospere_lib.core.draws import Draws
from biospere_lib.core.linalg import identity, polar
from biospere_lib.core.maps import Space
from biospere_lib.core.progress import silent
from biospere_lib.datasets.toy import toy_pair
from biospere_lib.formats.word2vec import write_text
from biospere_lib.methods import BASELINES, METHODS, biospere, find_method
from biospere_lib.methods.baselines import adv_auto, geomm, rcsls, sinkhorn, vecmap
from biospere_lib.methods.baselines.gromov_wasserstein import GromovSettings, coupling
from biospere_lib.methods.baselines.muse import OneWayGAN
from biospere_lib.methods.baselines.trials import TrialSettings, best_trial
from biospere_lib.methods.soft_matching import reduction
from biospere_lib.methods.task import Task
from biospere_lib.methods.verdict import Validator
from biospere_lib.paper.correspond import induce

NAMES = [*METHODS, *BASELINES]
BRIEF_GAN = {"align.steps": 500, "align.restarts": 1, "align.checkpoints": 5}
SHORT = {
    "fast": {"search.starts": 2},
    "biospere": BRIEF_GAN | {"align.dimensions": 0},
    "muse": BRIEF_GAN | {"align.dimensions": 0},
    "icp": {"icp.runs": 20, "icp.epochs": 20, "icp.components": 6},
    "wasserstein-procrustes": {"wasserstein.steps": 60, "trials.count": 6},
    "gromov-wasserstein": {"trials.count": 4},
    "umh": {"umh.matching_steps": 40, "umh.csls_steps": 10, "trials.count": 4},
    "adv-auto": BRIEF_GAN | {"auto.steps": 300, "align.steps": 1000},
    "sinkhorn": {"trials.count": 2, "sinkhorn.steps": 50},
    "dema": {"dema.steps": 30},
}


@pytest.fixture(scope="module")
def planted():
    """A turn that is too large to translate through, and small enough for brief adversarial training."""
    source = toy_pair(901, 12)[0]
    turned = source.vectors @ polar(torch.eye(12) + 0.4 * noise(12, 12)) + 0.02 * noise(901, 12)
    target = bs.Embeddings([f"t{word}" for word in source.words], turned).head(850)
    return source, target, bs.Dictionary([(word, f"t{word}") for word in source.words])


@pytest.fixture
def no_random_turn(monkeypatch):
    """Trained autoencoders begin at a random turn, and converge by luck. Here both begin alike."""
    autoencoder = adv_auto.autoencoder
    monkeypatch.setattr(
        adv_auto,
        "autoencoder",
        lambda task, x: autoencoder(replace(task, draws=Draws(0, x.device)), x),
    )


def attempt(name, source, target, seeds, settings, **options):
    given = seeds if find_method(name).seeds == "required" else None
    return fitting.attempt(
        source, target, method=name, seed_dictionary=given, settings=settings, **options
    )


def test_the_planted_map_is_not_the_identity(planted):
    assert precision(bs.Alignment.of(Space(), *planted[:2]), planted[2]) < 35


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.usefixtures("no_random_turn")
@pytest.mark.slow
def test_each_method_recovers_a_planted_map_and_its_result_can_be_stored(name, planted, tmp_path):
    source, target, gold = planted
    before = source.vectors.clone(), torch.get_rng_state()
    alignment = attempt(name, source, target, bs.Dictionary(gold.pairs[:200]), SHORT.get(name))
    assert precision(alignment, gold) > 85
    assert (alignment.report["aligned"], alignment.report["method"]) == (True, name)
    assert all(map(torch.equal, before, (source.vectors, torch.get_rng_state())))
    alignment.save(tmp_path)
    assert bs.load_alignment(tmp_path).dictionary()[0][:2] == alignment.dictionary()[0][:2]


@pytest.mark.parametrize("name", NAMES)
def test_each_method_clamps_to_tiny_input_repeats_itself_and_fails_on_noise(name):
    source = bs.Embeddings([f"s{n}" for n in range(60)], noise(60, 100))
    target = bs.Embeddings([f"t{n}" for n in range(40)], noise(40, 30, 1))
    seeds = bs.Dictionary([(f"s{n}", f"t{n}") for n in range(30)])
    first, second = (attempt(name, source, target, seeds, least_effort(name)) for _ in range(2))
    assert first.report["aligned"] is False
    assert torch.equal(first.source.vectors, second.source.vectors)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_each_methods_published_preset_runs(name, planted):
    seeds = bs.Dictionary(planted[2].pairs[:200])
    found = attempt(name, *planted[:2], seeds, least_effort(name), preset="paper")
    assert found.report["preset"] == "paper"
    assert found.source.vectors.isfinite().all()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_no_method_makes_a_tensor_away_from_its_device(name, planted):
    """A tensor made with no device lands on `meta` here, as it would land on the host with CUDA."""
    seeds = bs.Dictionary(planted[2].pairs[:200])
    expected = attempt(name, *planted[:2], seeds, least_effort(name))
    with torch.device("meta"):
        found = attempt(name, *planted[:2], seeds, least_effort(name))
        assert found.dictionary() == expected.dictionary()
        assert precision(found, planted[2]) == precision(expected, planted[2])


@pytest.mark.cuda
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.usefixtures("no_random_turn")
@pytest.mark.slow
def test_each_method_runs_on_cuda(name, planted, tmp_path):
    alignment = attempt(name, *planted[:2], bs.Dictionary(planted[2].pairs[:200]), SHORT.get(name))
    assert alignment.source.vectors.is_cuda
    alignment.save(tmp_path)
    on_host = precision(bs.load_alignment(tmp_path, "cpu"), planted[2])
    assert precision(alignment, planted[2]) == pytest.approx(on_host, abs=0.5)
    assert on_host > 85


def test_muses_published_preset_takes_the_step_that_muse_takes():
    """MUSE descends at 0.1 on a mean over mapped and real words, with flipped, smoothed labels."""
    x, y = cloud(1, 6).double(), cloud(1, 6, 1).double()
    settings = find_method("muse").configure("paper", {"align.hidden": 8})["align"]
    gan = OneWayGAN(x, y, settings.model_copy(update={"orthogonality": 0}), Draws(0, x.device))
    gan.discriminators.double()
    matrix = torch.eye(6, dtype=torch.float64, requires_grad=True)
    real = gan.discriminators(gan.length * torch.cat([x @ matrix, y])[None])[0].sigmoid()
    loss = torch.nn.functional.binary_cross_entropy(real, x.new_tensor([0.9, 0.1]))
    expected = matrix - 0.1 * torch.autograd.grad(loss, matrix)[0]
    gan.train_maps(0)
    torch.testing.assert_close(gan.maps[0], expected, atol=1e-9, rtol=0)


@pytest.mark.parametrize("name", ["gromov-wasserstein", "wasserstein-procrustes", "sinkhorn"])
@pytest.mark.slow
def test_the_published_start_also_recovers_the_planted_map(name, planted, monkeypatch):
    monkeypatch.setattr(sinkhorn, "polar", identity)  # its random turn converges only by luck
    longer = {"gromov.steps": 100, "gromov.sharpness": 4}
    longer |= {"wasserstein.convex_steps": 30, "sinkhorn.game_steps": 600}
    own = {
        key: value for key, value in longer.items() if key.split(".")[0] in find_method(name).stages
    }
    alignment = attempt(name, *planted, SHORT[name] | own | {"trials.count": 0})
    assert precision(alignment, planted[2]) > 85


def test_the_best_trial_is_kept_wherever_it_comes(twins):
    x, y = twins
    settings = TrialSettings(count=3, words=len(x), whitenings=[0])
    reduced = [reduction(side, 32, 0)(side) for side in twins]
    answers = iter([rotation(32, 1), polar(reduced[0].T @ reduced[1]), rotation(32, 2)])
    pairs = best_trial(x, y, lambda *_: next(answers), settings, Draws(0, x.device), silent)
    assert (pairs[:, 0] == pairs[:, 1]).sum() > 0.9 * len(x)


def test_demas_density_finds_what_its_seeds_leave_open():
    source = toy_pair(600, 24)[0]
    target = bs.Embeddings(source.words, source.vectors @ rotation(24) + 0.02 * noise(600, 24))
    gold = bs.Dictionary([(word, word) for word in source.words])
    seeds = bs.Dictionary(gold.pairs[:9])
    # Gaussians as wide as the whole cloud leave only the other terms of the loss.
    flat, sharp = (
        precision(attempt("dema", source, target, seeds, {"dema.variance": variance}), gold)
        for variance in (1, 0.01)
    )
    assert flat < 50 < 90 < sharp


@pytest.mark.slow
def test_the_sinkhorn_gan_stays_finite_in_many_dimensions():
    sides = (bs.Embeddings(list(map(str, range(2500))), noise(2500, 300, n)) for n in (0, 1))
    brief = {"trials.count": 1, "sinkhorn.game_steps": 20, "sinkhorn.steps": 1}
    with mock.patch.object(sinkhorn, "distance", wraps=sinkhorn.distance) as distance:
        attempt("sinkhorn", *sides, None, brief)
    assert all(call.args[1].isfinite().all() for call in distance.call_args_list)


def test_a_stage_sees_as_many_words_as_it_asks_for(planted, monkeypatch):
    monkeypatch.setattr(fitting, "FITTED_WORDS", 100)
    settings = least_effort("muse") | {"align.words": 700, "muse.words": 50}
    with mock.patch.object(OneWayGAN, "sample", autospec=True, side_effect=OneWayGAN.sample) as spy:
        attempt("muse", *planted, settings)
    assert [len(pool) for pool in spy.call_args.args[0].pools] == [700, 700]


def test_the_papers_method_starts_from_the_checkpoint_with_the_best_criterion(twins):
    brief = {"align.steps": 10, "align.checkpoints": 2, "align.restarts": 3, "align.jump": 0}
    stages = biospere.METHOD.configure("quick", brief)
    task = Task(*twins, None, stages, Draws(0, twins[0].device), Validator(*twins), silent)
    chosen = induce(*twins, biospere.start(task)).criterion
    criteria = [c["criterion"] for run in task.history["align"] for c in run["checkpoints"]]
    assert chosen == pytest.approx(max(criteria), abs=1e-6)
    assert sorted(criteria)[-2] < max(criteria) - 1e-5


def test_seeds_are_required_or_refused_by_name(planted):
    with pytest.raises(bs.InputError, match="rcsls needs --seed-dictionary"):
        bs.fit(*planted[:2], "rcsls")
    with pytest.raises(bs.InputError, match="icp takes no --seed-dictionary"):
        bs.fit(*planted[:2], "icp", seed_dictionary=bs.Dictionary(planted[2].pairs[:9]))


def test_the_factored_gromov_wasserstein_plan_is_pots():
    x, y = cloud(70, 5), cloud(70, 5, 1)
    distances = [(1 - side @ side.T).double().numpy() for side in (x, y)]
    theirs = ot.gromov.entropic_gromov_wasserstein(
        *(d / d.mean() for d in distances), epsilon=0.05, max_iter=4, tol=0
    )
    ours = coupling(x, y, GromovSettings(regularisation=0.05, steps=4))
    np.testing.assert_allclose(ours / 70, theirs, atol=0.02 * theirs.max())


def test_the_gradient_of_rcsls_is_autograds():
    x, y, matrix = cloud(60, 6), cloud(50, 6, 1), noise(6, 6).requires_grad_()
    scores = x @ matrix @ y.T
    crowds = scores[:20].topk(10, 1).values.mean() + scores[:, :20].topk(10, 0).values.mean()
    loss = crowds - 2 * scores.diagonal()[:20].mean()
    ours, gradient = rcsls.loss_and_gradient(x[:20], y[:20], x, y, matrix.detach())
    assert ours == pytest.approx(loss.item(), abs=1e-5)
    torch.testing.assert_close(gradient, torch.autograd.grad(loss, matrix)[0])


def test_geomms_closed_form_is_the_optimum():
    x, y = cloud(30, 6), cloud(30, 4, 1)
    pairs = torch.cat([diagonal(30), torch.tensor([[0, 5]])])
    form = geomm.bilinear_form(x, y, pairs, 3).requires_grad_()
    wanted = torch.zeros(30, 30).index_put((*pairs.T,), torch.tensor(1.0))
    loss = (x @ form @ y.T - wanted).square().sum() + 3 / 2 * form.square().sum()
    assert torch.autograd.grad(loss, form)[0].abs().max() < 1e-3


def test_drawing_a_place_equals_dropping_scores():
    x, y = cloud(50, 8)[:1].repeat(20_000, 1), cloud(200, 8, 1)
    ours = vecmap.surviving_best(x, y, torch.zeros(200), 0.2, Draws(0, x.device))[:, 1]
    kept = Draws(1, x.device).uniform(20_000, 200) < 0.2
    theirs = (x @ y.T * kept).argmax(1)
    assert (ours.bincount(minlength=200) - theirs.bincount(minlength=200)).abs().max() < 250


@pytest.mark.slow
def test_three_languages_share_one_space(planted, tmp_path):
    source = planted[0]
    for n, name in enumerate("abc"):
        vectors = source.vectors @ rotation(12, n) + 0.02 * noise(901, 12, n)
        write_text(
            bs.Embeddings([name + word for word in source.words], vectors), tmp_path / f"{name}.vec"
        )
    short = [part for key, value in SHORT["umh"].items() for part in ("--set", f"{key}={value}")]
    done = command("align-many", *sorted(tmp_path.glob("*.vec")), "--out", tmp_path / "out", *short)
    assert done.returncode == 0, done.stderr
    a_b, b_c = (bs.load_alignment(tmp_path / "out" / pair) for pair in ("a-b", "b-c"))
    assert torch.equal(a_b.target.vectors, b_c.source.vectors)
    assert precision(b_c, bs.Dictionary([(f"b{word}", f"c{word}") for word in source.words])) > 95
