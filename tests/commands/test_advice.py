"""Whatever a message advises runs, and text is read alike by every command."""

import re
import shutil
import subprocess
from dataclasses import replace

import pytest
import torch
from conftest import STORED, command, noise, precision, rotation
from wordfreq import top_n_list

import biospere_lib as bs
from biospere_lib import many
from biospere_lib.core.maps import Space
from biospere_lib.formats import texts
from biospere_lib.formats.word2vec import write_text

TRANSLATOR = STORED / "0.2.0/translator"
LINES = ["adjd nounc verbf nounh .", "", "café"]
TRANSLATED = "xnounc xadjd xnounh xverbf .\n\ncafé\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_mt_translate_takes_every_line_ending(cli, ending):
    assert (
        cli("mt", "translate", TRANSLATOR, stdin=ending.join(LINES).encode()).stdout == TRANSLATED
    )


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_on_standard_input_is_named_and_then_read(cli, saved, encoding):
    for line, text, expected in (
        (("mt", "translate", TRANSLATOR), "\n".join(LINES), TRANSLATED),
        (("translate", saved, "-k", 1), "s8\ncafé", "s8\tt8"),
    ):
        refused = cli(*line, stdin=text.encode(encoding))
        assert (refused.returncode, refused.stdout, "--encoding" in refused.stderr) == (2, "", True)
        done = cli(*line, "--encoding", encoding, stdin=text.encode(encoding))
        assert done.stdout.startswith(expected)


def test_mt_evaluate_refuses_swapped_texts(cli, tmp_path):
    (tmp_path / "a").write_text(LINES[0])
    (tmp_path / "b").write_text(TRANSLATED.splitlines()[0])
    line = ("mt", "evaluate", TRANSLATOR, tmp_path / "b", tmp_path / "a")
    assert "swapped" in cli(*line).stderr
    assert cli(*line, "--reverse").stdout.endswith("lample\t100.0\n")


def test_seeds_that_need_their_columns_and_encoding_named(cli, toy, toy_files, tmp_path):
    rows = "".join(f"{b};é;{a}\n" for a, b in toy[2].pairs[:300])
    (tmp_path / "seeds.csv").write_text(rows, "utf-16")
    line = ["align", *toy_files[:2], "--method", "procrustes", "--out", tmp_path / "out"]
    line += ["--seed-dictionary", tmp_path / "seeds.csv"]
    for option, value in (
        ("--seed-encoding", "utf-16"),
        ("--columns", "1,3"),
        ("--columns", "3,1"),
    ):
        refused = cli(*line)
        assert (refused.returncode, option in refused.stderr) == (2, True)
        line += [option, value]
    assert cli(*line).returncode == 0
    assert precision(bs.load_alignment(tmp_path / "out"), toy[2]) > 95
    scored = cli("evaluate", tmp_path / "out", toy_files[2], "--reverse", "--columns", "2,1")
    assert "words scored" in scored.stdout


@pytest.mark.slow
def test_alphabetical_files_are_aligned_once_their_languages_are_named(cli, toy, tmp_path):
    for side, code in zip(toy, ("en", "de")):
        words = [word for word in top_n_list(code, 2000) if word.isalpha()][: len(side)]
        named = bs.Embeddings(words, side.vectors)
        write_text(named.select(map(named.row, sorted(words))), tmp_path / f"{code}.vec")
    files = (tmp_path / "en.vec", tmp_path / "de.vec", "--max-vocab", 900, "--out", tmp_path)
    for name, languages in (
        ("align", ["--source-language", "en", "--target-language", "de"]),
        ("align-many", ["--languages", "en,de"]),
    ):
        refused = cli(name, *files)
        assert (refused.returncode, languages[0] in refused.stderr) == (2, True)
        assert cli(name, *files, *languages).returncode == 0
    assert bs.load_alignment(tmp_path / "en-de").source.words[0] == "the"


def test_a_cut_off_file_is_read_as_advised_even_if_its_language_is_named(tmp_path):
    (tmp_path / "v.vec").write_text("9 2\ndog 1 2\nthe 3 4\n")
    with pytest.raises(bs.InputError, match="--max-vocab 2"):
        bs.load_embeddings(tmp_path / "v.vec", language="en")
    with pytest.warns(bs.InputWarning):
        assert bs.load_embeddings(tmp_path / "v.vec", 2, language="en").words == ["the", "dog"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["align", "align-many"])
@pytest.mark.parametrize("method", ["fast", "gromov-wasserstein"])
def test_each_option_that_a_failed_run_advises_is_taken(cli, toy_files, tmp_path, name, method):
    write_text(bs.Embeddings(map(str, range(300)), noise(300, 32)), tmp_path / "noise.vec")
    brief = "search.starts=1" if method == "fast" else "gromov.steps=1"
    failed = cli(
        name,
        toy_files[0],
        tmp_path / "noise.vec",
        "--out",
        tmp_path,
        "--method",
        method,
        "--set",
        brief,
    )
    advised = re.findall(r"--(?:set|method) [\w.=]*\w", failed.stderr)
    assert (failed.returncode, len(advised)) == (3, 1)
    assert all(
        option in cli(name, "--help").stdout for option in re.findall(r"--[\w-]+", failed.stderr)
    )
    assert cli(name, *toy_files[:2], "--out", tmp_path, *advised[0].split()).returncode == 0


@pytest.mark.slow
def test_the_default_method_puts_three_languages_of_any_widths_in_one_space(toy):
    third = toy[1].vectors @ rotation(48)[:32] + 0.02 * noise(1101, 48)
    languages = {"a": toy[0], "b": toy[1], "c": bs.Embeddings(toy[1].words, third)}
    found = bs.fit_many(languages, device="cpu")
    assert torch.equal(found["a", "b"].target.vectors, found["b", "c"].source.vectors)
    assert precision(found["a", "c"], toy[2]) > 95
    assert precision(found["b", "c"], bs.Dictionary([(word, word) for word in toy[1].words])) > 95


@pytest.mark.slow
def test_a_language_that_fails_against_the_pivot_is_reached_through_another(toy, monkeypatch):
    third = bs.Embeddings(toy[1].words, toy[1].vectors @ rotation(32) + 0.02 * noise(1101, 32))
    real = many.find_method("fast")

    def start(task):
        """Of the two languages with 1,101 words, only the first finds the pivot."""
        calls.append(len(task.x))
        return [Space.linear(rotation(32, 9))] if len(calls) == 2 else real.start(task)

    calls = []
    monkeypatch.setattr(many, "find_method", lambda _: replace(real, start=start))
    found = bs.fit_many({"a": toy[0], "b": toy[1], "c": third}, device="cpu")
    assert calls == [1203, 1203, 1101]
    assert (found["a", "c"].report["through"], "through" in found["a", "b"].report) == ("b", False)
    assert precision(found["a", "c"], toy[2]) > 95
    assert torch.equal(found["a", "c"].target.vectors, found["b", "c"].target.vectors)


@pytest.mark.slow
def test_align_many_on_two_berts_and_fasttext(cli, real_data, tmp_path):
    files = [real_data / f"{name}.vec.gz" for name in ("bert/en", "bert/de", "fasttext/fr")]
    assert cli("align-many", *files, "--out", tmp_path).returncode == 0
    for pair in ("en-de", "en-fr"):
        gold = bs.load_dictionary(real_data / f"muse/{pair}.5000-6500.txt")
        assert precision(bs.load_alignment(tmp_path / pair), gold) > 60
    assert bs.load_alignment(tmp_path / "de-fr").translate("wasser")["wasser"][0].word == "eau"


def test_a_pipe_is_refused_at_the_limit(cli, saved, monkeypatch):
    monkeypatch.setattr(texts, "LARGEST_TEXT", 1000)
    for line in (("translate", saved), ("mt", "translate", TRANSLATOR)):
        done = cli(*line, stdin=b"s8\n" * 400)
        assert (done.returncode, done.stdout) == (2, "")
        assert done.stderr == "Standard input is larger than the limit of 1,000 bytes.\n"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("yes"), reason="needs the yes command")
@pytest.mark.parametrize("line", ["translate {saved}", "evaluate {saved} /dev/stdin"])
def test_an_endless_pipe_ends_with_one_line(saved, line):
    with subprocess.Popen(["yes", "s8 t8"], stdout=subprocess.PIPE) as endless:
        done = command(*line.format(saved=saved).split(), stdin=endless.stdout, timeout=100)
        endless.kill()
    assert (done.returncode, done.stderr.count("\n"), "limit" in done.stderr) == (2, 1, True)


def test_torch_running_out_of_memory_ends_with_one_line(cli, saved, monkeypatch):
    monkeypatch.setattr(bs.Alignment, "search", lambda *_: torch.empty(2**55))
    done = cli("translate", saved, "s8")
    assert (done.returncode, done.stderr.count("\n"), "out of memory" in done.stderr) == (
        2,
        1,
        True,
    )
    monkeypatch.setattr(bs.Alignment, "search", lambda *_: torch.ones(2) @ torch.ones(3))
    with pytest.raises(RuntimeError, match="size"):
        cli("translate", saved, "s8")
