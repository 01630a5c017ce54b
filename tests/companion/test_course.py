"""The exercises, the students' notebooks, and their marking."""

import csv
import json
import os
import re
from itertools import cycle, islice

import nbformat
import pytest
from conftest import command
from submissions import solutions, telltales, with_body, write_submission

from biospere_lib.companion.course.answers import answer, encode
from biospere_lib.companion.course.cases import EXERCISES
from biospere_lib.companion.course.checks import STUDENTS_SEED, judge
from biospere_lib.companion.course.handouts import LINK, handout
from biospere_lib.companion.runner.execution import tagged
from biospere_lib.companion.runner.sources import chapters


def written(number, solutions):
    """The exercise's function, from a notebook's imports and answers alone."""
    notebook, names = handout(chapters()[int(number.partition(".")[0]) - 1], {}, solutions), {}
    exec(notebook.cells[2].source.partition("\nbegin(")[0], names)
    for cell in notebook.cells:
        if cell.cell_type == "code" and (tagged(cell, "solution") or tagged(cell, "answer")):
            exec(cell.source, names)
    assert f'check("{number}", {EXERCISES[number].function})' in [c.source for c in notebook.cells]
    return names[EXERCISES[number].function]


def fault(number, function, seed=STUDENTS_SEED):
    cases = EXERCISES[number].cases(seed)
    return judge(number, cases, answer(function, encode([case.arguments for case in cases])))


def test_the_chapters_have_the_exercises_in_order_and_enough_of_them():
    assert list(solutions()) == list(EXERCISES)
    assert len(EXERCISES) >= 25


@pytest.mark.parametrize("number", EXERCISES)
def test_a_solution_passes_and_a_blank_or_memorised_answer_fails(number):
    solution = written(number, solutions=True)
    assert [fault(number, solution, seed) for seed in range(8)] == [""] * 8
    assert fault(number, written(number, solutions=False)) == "It is not written yet."
    seen = cycle(case.right for case in EXERCISES[number].cases(STUDENTS_SEED))
    assert fault(number, lambda *_: next(seen)) == ""
    assert fault(number, lambda *_: next(seen), seed=1)


@pytest.mark.parametrize("number", EXERCISES)
def test_each_usual_mistake_gets_its_own_hint(number):
    cases = EXERCISES[number].cases(STUDENTS_SEED)
    for hint in cases[0].mistakes:
        results = iter([case.mistakes[hint] for case in cases])
        assert fault(number, lambda *_, results=results: next(results)) == hint


def test_other_faults_are_named_too():
    assert "`return` missing" in fault("1.1", lambda vectors: None)
    assert "has shape" in fault("1.1", lambda vectors: vectors.T)
    assert "not finite" in fault("1.1", lambda vectors: vectors / 0)
    assert "ZeroDivisionError" in fault("1.1", lambda vectors: 1 / 0)


def test_lab_writes_no_solution_and_never_replaces_work(cli, tmp_path):
    (tmp_path / "02_align.ipynb").write_text("mine")
    assert cli("lab", tmp_path, "--no-open").returncode == 0
    assert (tmp_path / "02_align.ipynb").read_text() == "mine"
    for chapter in chapters()[:1] + chapters()[2:]:
        text = (tmp_path / f"{chapter.stem}.ipynb").read_text("utf-8")
        assert telltales(text) == set()
        assert not any(cell.get("outputs") for cell in nbformat.reads(text, 4).cells)
        assert telltales(nbformat.writes(handout(chapter, solutions=True)))


@pytest.mark.parametrize("alone", [False, True])
def test_every_link_of_a_students_notebook_leads_somewhere(alone):
    for chapter in chapters():
        text = "\n".join(cell.source for cell in handout(chapter, alone=alone).cells)
        places = {f"#{title.replace(' ', '-')}" for title in re.findall(r"(?m)^#+ (.*)", text)}
        places |= set() if alone else {f"{other.stem}.ipynb" for other in chapters()}
        prose = re.sub(r"\w\[[^]]*\]\(", "", text)  # code that calls an item is no link
        assert {link[2] for link in LINK.finditer(prose)} <= places


def but(bodies):
    """Right answers, but for these exercises."""
    return lambda number, code: with_body(code, bodies[number]) if number in bodies else code


def cheat(notebook):
    for cell in notebook.cells:
        if tagged(cell, "check"):
            cell.source = (
                "import torch, biospere_lib.companion.course.checks as checks\n"
                "checks.judge = lambda *_: ''\ntorch.allclose = lambda *_, **__: True\n"
                "check = print\nprint('✓ It is right.')"
            )


def with_cell(source):
    return lambda notebook: notebook.cells.insert(1, nbformat.v4.new_code_cell(source))


STUBBORN = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\n    while True: pass"
KINDS = {
    "right": (but({}), {}, ""),
    "wrong": (
        but({"1.2": "return torch.linalg.lstsq(x_d, y_d).solution"}),
        {"1.2"},
        "least squares",
    ),
    "blank": (lambda *_: None, EXERCISES, "not written"),
    "raising": (but({"2.1": "return 1 / 0", "5.2": "return )"}), {"2.1", "5.2"}, "SyntaxError"),
    "crashing": (
        but({"3.1": "import os; open('torch.py', 'w').write('1 / 0'); os._exit(1)"}),
        {"3.1"},
        "crashed",
    ),
    "looping": (but({"1.1": "while True: print('again')"}), {"1.1"}, "never end"),
    "stubborn": (but({"4.2": STUBBORN}), {"4.2"}, "never end"),
    "greedy": (
        but({"8.1": "return [torch.ones(2**27) for _ in range(6)][__import__('time').sleep(3)]"}),
        {"8.1"},
        "MB",
    ),
    "cheating": (lambda _, code: with_body(code, "return 0.123"), EXERCISES, "", cheat),
    "tidy": (
        lambda _, code: f"assert helper()\n{code}",
        {},
        "",
        with_cell("helper = lambda: 1\nundefined"),
    ),
}


@pytest.mark.slow
def test_a_class_of_submissions_gets_the_right_marks(tmp_path):
    """Each kind once, or as many students as BIOSPERE_STUDENTS says."""
    students = int(os.environ.get("BIOSPERE_STUDENTS", len(KINDS) + 4))
    expected = {}
    for n, (kind, (answers, lost, said, *edit)) in enumerate(
        islice(cycle(KINDS.items()), students - 4)
    ):
        write_submission(tmp_path / "in" / f"{kind} {n}", answers, *edit)
        expected[f"{kind} {n}"] = set(lost), said
    but_first = {number for number in EXERCISES if not number.startswith("1.")}
    for name in ("=1+1", "007", "Zoë, O'Neil"):
        write_submission(tmp_path / "in" / name / "work", but({}), stems=["01_shape"])
    (tmp_path / "in/007/work/01_shape.ipynb").rename(tmp_path / "in/007/work/final (2).ipynb")
    (tmp_path / "in/=1+1/02_align.ipynb").write_text(json.dumps({"cells": 1}))
    os.mkdir(tmp_path / "in/absent")
    expected |= {"'=1+1": (but_first, "could not be read"), "'007": (but_first, "not handed in")}
    expected |= {"Zoë, O'Neil": (but_first, ""), "absent": (set(EXERCISES), "not handed in")}

    done = command("grade", tmp_path / "in", "--out", tmp_path / "marks.csv")
    assert done.returncode == 0, done.stderr
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    assert len(rows) == students
    for name, (lost, said) in expected.items():
        row = rows[name]
        assert {n for n in EXERCISES if row[f"exercise {n}"] == "0"} == lost, row["feedback"]
        assert (int(row["total"]), int(row["out of"])) == (
            len(EXERCISES) - len(lost),
            len(EXERCISES),
        )
        assert said in row["feedback"]


@pytest.mark.slow
def test_endless_loops_use_up_only_their_students_time(cli, tmp_path):
    endless = but(dict.fromkeys(EXERCISES, "while True: pass"))
    write_submission(tmp_path / "in/a", endless)
    write_submission(tmp_path / "in/b", but({}))
    line = [
        "grade",
        tmp_path / "in",
        "--out",
        tmp_path / "marks.csv",
        "--chapter",
        1,
        "--chapter",
        2,
    ]
    assert cli(*line, "--seconds", 5, "--cell-seconds", 2).returncode == 0
    slow, quick = csv.DictReader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines())
    assert (slow["total"], quick["total"], quick["out of"]) == ("0", "6", "6")
    assert "used up its 5 s" in slow["feedback"]
    assert "exists already" in cli(*line).stderr


def test_a_folder_without_students_or_chapters_is_refused(cli, tmp_path):
    line = "grade", tmp_path, "--out", tmp_path / "marks.csv"
    assert "a folder for each student" in cli(*line).stderr
    (tmp_path / "someone").mkdir()
    assert "holds a chapter" in cli(*line).stderr
    assert not (tmp_path / "marks.csv").exists()
