"""The stages that are ours, on planted answers."""

import torch
from conftest import cloud, diagonal, noise, share_found

from biospere_lib.core.linalg import unit
from biospere_lib.core.maps import Space, procrustes, projection
from biospere_lib.methods.fast.grow import grow
from biospere_lib.methods.fast.profiles import profile_pairs
from biospere_lib.methods.fast.tune import Adam, tune
from biospere_lib.methods.fast.widen import WidenSettings, widen
from biospere_lib.methods.soft_matching import expected_cross, soft_match
from biospere_lib.paper.generate import GenerateSettings, generate


def test_sinkhorn_leaves_a_permutation_as_it_is():
    x, y = noise(9, 3), noise(9, 4, 1)
    kernel = torch.diag(torch.arange(1.0, 10)).roll(2, 1)
    torch.testing.assert_close(expected_cross(kernel, x, y), x.T @ y.roll(-2, 0) / 9)


def test_soft_matching_finds_a_rotation_from_nothing_and_leaves_its_inputs_alone(twins):
    before, state = [side.clone() for side in twins], torch.get_rng_state()
    assert share_found(*twins, [soft_match(*twins, pairs=profile_pairs(*twins)).space]) > 0.9
    assert all(map(torch.equal, before, twins))
    assert torch.equal(state, torch.get_rng_state())


def test_growing_improves_a_rough_start(twins):
    start = generate(*twins, diagonal(8), GenerateSettings(rounds=1)).result
    assert share_found(*twins, [start.space]) < 0.9
    assert share_found(*twins, [grow(*twins, start).space]) > 0.99


def test_tuning_lowers_its_loss():
    x = cloud(300, 16)
    tuned = tune(x, unit(x @ (torch.eye(16) + 0.2 * noise(16, 16, 1))))
    assert tuned.history[-1] < tuned.history[0] - 0.02


def test_our_adam_takes_the_steps_of_torchs():
    ours, theirs = noise(5, 4), noise(5, 4).requires_grad_()
    adam, reference = Adam([ours]), torch.optim.Adam([theirs], 0.01)
    for step in range(8):
        theirs.grad = noise(5, 4, step + 1)
        adam.step([theirs.grad], 0.01)
        reference.step()
    torch.testing.assert_close(ours, theirs.detach())


def test_widening_repairs_a_start_that_saw_few_dimensions(twins):
    narrow = Space(*(projection(side, 4) for side in twins))
    start = narrow + procrustes(*narrow(*twins), diagonal(1000))
    assert share_found(*twins, [start]) < 0.8
    assert share_found(*twins, [widen(*twins, start)]) > 0.99
    assert widen(*twins, start, WidenSettings(steps=0)) is start
