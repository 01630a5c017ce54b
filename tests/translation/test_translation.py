"""The translators, on an invented language whose adjectives follow their nouns."""

import random
import shutil
import signal
import subprocess
import sys
import time
from unittest import mock

import pytest
import torch
from conftest import STORED, command, noise
from hypothesis import given
from hypothesis import strategies as st

import biospere_lib as bs
from biospere_lib import translation
from biospere_lib.core.maps import Space
from biospere_lib.core.tokens import tokenise
from biospere_lib.translation import decoding, training
from biospere_lib.translation.decoding import decode, decode_all
from biospere_lib.translation.learner import Learner
from biospere_lib.translation.lexicon import END, START
from biospere_lib.translation.loss import smoothed_cross_entropy
from biospere_lib.translation.network import padded
from biospere_lib.translation.noise import commonness, dropped, shuffled, swapped
from biospere_lib.translation.settings import SYSTEMS

KINDS = {kind: [f"{kind}{letter}" for letter in "abcdefgh"] for kind in ("adj", "noun", "verb")}
WORDS = [word for words in KINDS.values() for word in words]
SMALL = {"network.hidden": 64, "network.dropout": 0, "train.iterations": 4, "train.rate": 0.01}
SMALL |= {"train.steps": 384, "train.batch": 16}


def sentences(count, seed):
    """Each as "adjective noun verb noun ." and as "noun adjective noun verb ." in other words."""
    draw, pairs = random.Random(seed), []
    for _ in range(count):
        a, n, v, o = (draw.choice(KINDS[kind]) for kind in ("adj", "noun", "verb", "noun"))
        pairs.append((f"{a} {n} {v} {o} .", f"x{n} x{a} x{o} x{v} ."))
    return map(list, zip(*pairs, strict=True))


@pytest.fixture(scope="module")
def corpus():
    vectors = torch.nn.functional.normalize(noise(24, 24))
    sides = bs.Embeddings(WORDS, vectors), bs.Embeddings([f"x{w}" for w in WORDS], vectors)
    (source, _), (_, target) = sentences(600, 1), sentences(600, 2)
    return source, target, bs.Alignment.of(Space(), *sides)


@pytest.fixture(scope="module")
def models(corpus, tmp_path_factory):
    folders = {system: tmp_path_factory.mktemp(system) for system in SYSTEMS}
    for system, folder in folders.items():
        translation.train(*corpus, folder, system, settings=SMALL)
    return folders


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("beam", [1, 4])
@pytest.mark.slow
def test_the_word_order_is_learnt_in_both_directions(models, system, beam):
    translator, texts = translation.load_translator(models[system]), list(sentences(100, 3))
    for reverse in (False, True):
        queries, references = texts[reverse], texts[not reverse]
        literal = translator.word_by_word(queries, reverse)
        assert [sorted(line.split()) for line in literal] == [sorted(r.split()) for r in references]
        assert translation.bleu(literal, references) < 30
        assert translation.bleu(translator.translate(queries, reverse, beam), references) > 65


@pytest.mark.slow
def test_a_wide_beam_finds_a_likelier_output_than_greedy_search(corpus, tmp_path):
    network = translation.train(*corpus, tmp_path, settings=SMALL | {"train.steps": 24}).network
    inputs = [[5 + n, 9, 11 + n] for n in range(12)]

    def likelihood(source, words):
        memory = network.encode(padded([source], network.device), [0])
        outputs = network.decode(padded([[START, *words]], network.device)[:, :-1], 1, memory)[0]
        logs = network.logits(outputs[0], 1).log_softmax(1)
        reward = network.settings.word_reward * min(
            len(words), int(decoding.REWARDED_LENGTH * len(source))
        )
        return logs[range(len(words) + 1), [*words, END]].sum().item() + reward

    greedy, wide = (
        [likelihood(s, one.words) for s, one in zip(inputs, decode(network, inputs, 1, beam))]
        for beam in (1, 12)
    )
    assert sum(wide) > sum(greedy)
    assert decode_all(network, inputs, 1, 3) == [decode(network, [one], 1, 3)[0] for one in inputs]


@pytest.mark.slow
def test_odd_lines_never_shift_the_output(models):
    (query, *_), _ = sentences(1, 3)
    lines = [
        query,
        "",
        "zzz qqq",
        query[:-1] * 500,
        "  ",
        f"{query}\u2028\x0c",
        f"{query.upper()}\r",
    ]
    done = command("mt", "translate", models["hybrid"], input="\n".join(lines))
    found = done.stdout.split("\n")[:-1]
    assert len(found) == len(lines)
    assert (found[1], found[2], found[4]) == ("", "zzz qqq", "")
    assert found[0] == found[5] == found[6] != query


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.slow
def test_an_interrupted_run_ends_exactly_where_a_whole_one_does(
    corpus, tmp_path, monkeypatch, system
):
    def interrupt(label, done, total):
        if done > 60:
            raise KeyboardInterrupt

    options = {"settings": SMALL | {"train.steps": 64, "network.dropout": 0.1}, "device": "cpu"}
    whole = translation.train(*corpus, tmp_path / "whole", system, **options)
    monkeypatch.setattr(training, "SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(KeyboardInterrupt):
        translation.train(*corpus, tmp_path / "parts", system, progress=interrupt, **options)
    resumed = translation.train(*corpus, tmp_path / "parts", system, **options)
    torch.testing.assert_close(
        resumed.network.state_dict(), whole.network.state_dict(), rtol=0, atol=0
    )


@pytest.mark.slow
def test_the_command_resumes_after_a_kill(corpus, tmp_path):
    corpus[2].save(tmp_path / "alignment")
    for name, text in zip("ab", corpus):
        (tmp_path / name).write_text("\n".join(text))
    line = ["mt", "train", "a", "b", "--alignment", "alignment", "--out", "model"]
    line += [part for name, value in SMALL.items() for part in ("--set", f"{name}={value}")]
    with subprocess.Popen([sys.executable, "-m", "biospere_lib", *line], cwd=tmp_path) as child:
        while not (tmp_path / "model/checkpoint.safetensors").exists() and child.poll() is None:
            time.sleep(0.02)
        child.send_signal(signal.SIGKILL)
    assert 0 < translation.load_translator(tmp_path / "model").report["steps"] < 384
    assert "other seed" in command(*line, "--seed", 1, cwd=tmp_path).stderr
    resumed = command(*line, cwd=tmp_path)
    assert ("Trained 384 steps" in resumed.stdout, resumed.stderr) == (True, "Training…\n")


@pytest.mark.parametrize("system", ["artetxe", "lample"])
@pytest.mark.slow
def test_the_published_presets_run(corpus, tmp_path, system):
    brief = {"train.steps": 8, "train.iterations": 1, "train.batch": 2, "network.hidden": 16}
    translator = translation.train(*corpus, tmp_path, system, preset="paper", settings=brief)
    assert translator.report["settings"]["network"]["layers"] > 1
    assert translator.translate(corpus[0][:1])[0].startswith(("x", ".", "<unk>"))


@pytest.mark.parametrize("system", ["artetxe", "lample"])
def test_a_published_system_has_none_of_our_additions(corpus, tmp_path, system):
    source, target, alignment = corpus
    target = [line.replace("xnouna", "bigxnouna") for line in target]
    brief = {"train.steps": 8, "train.iterations": 1, "train.batch": 2, "network.hidden": 4}
    translator = translation.train(source, target, alignment, tmp_path, system, settings=brief)
    english, other = translator.lexicon.sides
    assert "bigxnouna" not in other.rows
    # With features of their contexts, the words' cosines would not be those of the alignment.
    vectors = english.vectors[english.encode(WORDS)]
    given = alignment.source.vectors
    torch.testing.assert_close(vectors @ vectors.T, given @ given.T, atol=1e-4, rtol=0)
    network, states = translator.network, noise(3, 24)
    before = network.logits(states, 1)
    network.tables[1].data.zero_()
    assert torch.equal(network.logits(states, 1), before)
    quick, paper = SYSTEMS[system].values()
    sizes = {"layers", "hidden", "width", "steps", "batch", "rate", "discriminator"}
    assert {name.split(".")[1] for name, _ in quick.items() ^ paper.items()} <= sizes
    assert network.settings.word_reward == 0


@pytest.mark.slow
def test_a_checkpoint_resumes_under_the_defaults_that_it_began_with(corpus, tmp_path):
    sides = (bs.Embeddings(side.words, torch.eye(24)) for side in corpus[2].sides())
    arguments = (*corpus[:2], bs.Alignment.of(Space(), *sides), tmp_path, "artetxe")
    settings = {"network.hidden": 4, "train.steps": 32, "train.iterations": 2}
    shutil.copy(STORED / "0.1.0/checkpoint.safetensors", tmp_path)
    for other in ({"train.steps": 40}, {"network.hidden": 6}, {"train.noisy_share": 0}):
        with pytest.raises(bs.InputError, match="other settings"):
            translation.train(*arguments, settings=settings | other)
    with pytest.raises(bs.InputError, match="other preset"):
        translation.train(*arguments, preset="paper", settings=settings)
    report = translation.train(*arguments[:-1], settings=settings).report
    assert report["system"] == "artetxe"
    assert [one["steps"] for one in report["history"]] == [16, 32]
    assert report["settings"]["train"]["noisy_share"] == 0.3


@pytest.mark.slow
def test_a_checkpoint_of_the_paper_preset_resumes_only_as_such(corpus, tmp_path):
    sides = (bs.Embeddings(side.words, torch.eye(24)) for side in corpus[2].sides())
    arguments = (*corpus[:2], bs.Alignment.of(Space(), *sides), tmp_path, "artetxe")
    settings = {"network.hidden": 4, "network.width": 8, "train.steps": 32, "train.iterations": 2}
    shutil.copy(STORED / "0.2.0/paper-run/checkpoint.safetensors", tmp_path)
    with pytest.raises(bs.InputError, match="other preset"):
        translation.train(*arguments, settings=settings)
    done = []
    resumed = translation.train(
        *arguments, preset="paper", settings=settings, progress=lambda _, n, __: done.append(n)
    )
    assert (done, resumed.report["steps"]) == ([75, 100], 32)


@pytest.mark.slow
def test_a_run_does_not_resume_without_a_setting_that_it_was_given(corpus, models):
    settings = {name: value for name, value in SMALL.items() if name != "train.steps"}
    with pytest.raises(bs.InputError, match="other settings"):
        translation.train(*corpus, models["lample"], settings=settings)


def test_bad_input_is_refused_before_training(corpus, tmp_path):
    source, target, alignment = corpus
    for texts, options, cause in [
        ((target, source), {}, "swapped"),
        ((source, source), {}, "target language"),
        ((source[:20], target), {}, "at least 100"),
        ((source, target), {"system": "moses"}, "no system"),
        ((source, target), {"minutes": 0}, "more than 0"),
    ]:
        with pytest.raises(bs.InputError, match=cause):
            translation.train(*texts, alignment, tmp_path / "model", **options)
    assert not (tmp_path / "model").exists()


def test_a_word_that_the_alignment_lacks_is_placed_by_its_parts(corpus):
    source, target, alignment = corpus
    target = [line.replace("xnouna", "bigxnouna") for line in target]
    lexicon = translation.build_lexicon(alignment, *([*map(tokenise, t)] for t in (source, target)))
    assert lexicon.word_by_word(["bigxnouna", ".", "unseen"], reverse=True) == [
        "nouna",
        ".",
        "unseen",
    ]


@given(st.integers(1, 30), st.integers(0, 99))
def test_noise_keeps_its_promises(length, seed):
    words, draw = list(range(length)), random.Random(seed)
    assert sorted(swapped(words, draw)) == words
    assert all(abs(place - word) <= 3 for place, word in enumerate(shuffled(words, draw)))
    assert dropped(words, 0, draw) == words
    assert dropped(words, 1, draw) == [0]


def test_thinning_drops_common_words_and_spares_rare_ones():
    text = [0] * 5000 + list(range(1, 5001))
    left = dropped(text, 0.4, random.Random(0), commonness(text))
    assert left.count(0) == pytest.approx(3000, rel=0.05)
    assert len(left) - left.count(0) > 4950


@pytest.mark.parametrize(("back", "pools"), [("live", 1), ("none", 4)])
@pytest.mark.slow
def test_denoising_ends_early_unless_it_is_all_there_is(corpus, tmp_path, back, pools):
    settings = SMALL | {"train.steps": 32, "train.denoised_share": 0.2}
    with mock.patch.object(Learner, "_loss", autospec=True, side_effect=Learner._loss) as loss:
        translation.train(*corpus, tmp_path, settings=settings | {"train.back_translation": back})
    denoised = [call.args[1] in call.args[2].inputs for call in loss.call_args_list]
    assert denoised == [True] * 16 * pools + [False] * 16 * (4 - pools)


def test_the_fused_loss_has_torchs_gradient():
    logits, goals = noise(9, 7).requires_grad_(), torch.arange(9) % 7
    ours = smoothed_cross_entropy(logits, goals, 0.1)
    theirs = torch.nn.functional.cross_entropy(logits, goals, label_smoothing=0.1)
    torch.testing.assert_close(ours, torch.nn.functional.cross_entropy(logits, goals))
    torch.testing.assert_close(*(torch.autograd.grad(3 * loss, logits) for loss in (ours, theirs)))


@pytest.mark.slow
def test_the_lexicon_and_decoding_make_no_tensor_away_from_their_device(corpus, models):
    translator = translation.load_translator(models["artetxe"], "cpu")
    texts, expected = (
        [[*map(tokenise, text)] for text in corpus[:2]],
        translator.translate(corpus[0][:5]),
    )
    with torch.device("meta"):
        assert translator.translate(corpus[0][:5]) == expected
        assert translation.build_lexicon(corpus[2], *texts).word_by_word(["nouna"]) == ["xnouna"]


@pytest.mark.cuda
@pytest.mark.slow
def test_training_on_cuda_gives_a_model_for_any_device(corpus, tmp_path):
    assert (
        translation.train(*corpus, tmp_path, device="cuda", settings=SMALL).network.device.type
        == "cuda"
    )
    queries, references = sentences(100, 3)
    on_host = translation.load_translator(tmp_path, "cpu")
    assert translation.bleu(on_host.translate(queries), references) > 65
