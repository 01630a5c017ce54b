"""Mark the notebooks that students handed in.

A student's kernel only computes. It is given the inputs, and what it returns is judged here, so no
change to a notebook's checks can earn a mark.
"""

import ast
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from nbformat import NotebookNode

from ...core.errors import InputError
from ...core.progress import Progress, silent
from ..runner.sources import chapters
from .answers import encode
from .cases import EXERCISES, Case
from .checks import judge
from .handouts import handout
from .kernel import Kernel, Limits, StoppedError

LARGEST_NOTEBOOK = 2**27
MOST_KERNELS = 4


class Chapter(NamedTuple):
    given: set[str]
    """The code cells that students were given. They train networks, so marking passes over them."""
    imports: str
    cases: dict[str, list[Case]]
    """For each of its exercises, by number."""


def mark(
    folder: Path, assigned: Sequence[Path], seed: int, limits: Limits, progress: Progress = silent
) -> list[dict[str, Any]]:
    """A row for each folder in `folder`. If no chapters are `assigned`, any that came in count."""
    students = sorted(path for path in folder.iterdir() if path.is_dir() and _is_visible(path.name))
    if not students:
        raise InputError(f"{folder} should hold a folder for each student, and holds none.")
    handed_in = list(map(_handed_in, students))
    assigned = assigned or [one for one in chapters() if any(one.stem in own for own in handed_in)]
    if not assigned:
        raise InputError(f"No folder in {folder} holds a chapter, such as 01_shape.ipynb.")
    marked = partial(_marked, {one.stem: _chapter(one, seed) for one in sorted(assigned)}, limits)
    rows = []
    with ThreadPoolExecutor(min(MOST_KERNELS, os.process_cpu_count() or 1)) as pool:
        for student, row in zip(students, pool.map(marked, handed_in), strict=True):
            rows.append({"student": student.name} | row)
            progress("Students", len(rows), len(students))
    return rows


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "__MACOSX"))


def _handed_in(student: Path) -> dict[str, Path]:
    """A notebook for each chapter, whatever it is now called. Of several, the latest is taken."""
    paths = (p for p in student.rglob("*.ipynb", case_sensitive=False) if p.is_file())
    found: dict[str, Path] = {}
    for path in sorted(paths, key=lambda path: (path.stat().st_mtime, path)):
        if all(map(_is_visible, path.relative_to(student).parts)):
            names = path.name.lower()
            with suppress(StoppedError, AttributeError):
                names = f"{_read(path).metadata.biospere.chapter}"
            found |= {source.stem: path for source in chapters() if source.stem in names}
    return found


def _read(path: Path) -> NotebookNode:
    if path.stat().st_size > LARGEST_NOTEBOOK:
        raise StoppedError(f"{path.name} is over {LARGEST_NOTEBOOK >> 20} MiB.")
    try:
        notebook = nbformat.reads(path.read_text("utf-8-sig"), 4, capture_validation_error={})
        notebook.code = [cell.source.strip() for cell in notebook.cells if cell.cell_type == "code"]
    except Exception as error:  # however it is damaged, it costs only its student
        raise StoppedError(f"{path.name} could not be read as a notebook.") from error
    return notebook


def _chapter(source: Path, seed: int) -> Chapter:
    code = [cell.source.strip() for cell in handout(source).cells if cell.cell_type == "code"]
    lines = (line for cell in code for line in ast.parse(cell).body)
    imports = [ast.unparse(line) for line in lines if isinstance(line, ast.Import | ast.ImportFrom)]
    own = (number for number in EXERCISES if number.startswith(f"{int(source.stem[:2])}."))
    return Chapter(set(code), "\n".join(imports), {n: EXERCISES[n].cases(seed) for n in own})


def _marked(assigned: dict[str, Chapter], limits: Limits, own: dict[str, Path]) -> dict[str, Any]:
    faults: dict[str, str] = {}
    notes = []
    with Kernel(limits) as kernel:
        for stem, chapter in assigned.items():
            try:
                if stem not in own:
                    raise StoppedError(f"{stem}.ipynb was not handed in.")
                found = dict(_faults(_read(own[stem]).code, chapter, kernel))
                notes += [f"Exercise {number}. {fault}" for number, fault in found.items() if fault]
            except StoppedError as error:
                found = dict.fromkeys(chapter.cases, str(error))
                notes.append(str(error))
            faults |= found
    marks = {f"exercise {number}": int(not fault) for number, fault in faults.items()}
    feedback = "\n".join(notes) or "Every exercise is right."
    return {"total": sum(marks.values()), "out of": len(marks), **marks, "feedback": feedback}


def _faults(code: list[str], chapter: Chapter, kernel: Kernel) -> Iterator[tuple[str, str]]:
    """Run the cells that the student changed or added, and then try each exercise."""
    written, stopped = [cell for cell in code if cell and cell not in chapter.given], {}
    if written:
        kernel.begin(chapter.imports)
    for cell in written:
        try:
            kernel.run(cell)
        except StoppedError as error:
            stopped[cell] = str(error)
    for number, cases in chapter.cases.items():
        name = EXERCISES[number].function
        own = [cell for cell in written if name in cell]
        fault = _tried(number, cases, kernel) if own else "It is not written yet."
        causes = [stopped[cell] for cell in own if cell in stopped and f"def {name}" in cell]
        yield number, causes[-1] if fault and causes else fault


def _tried(number: str, cases: list[Case], kernel: Kernel) -> str:
    calls = encode([case.arguments for case in cases])
    asked = f"_answer(globals().get({EXERCISES[number].function!r}), {calls!r})"
    try:
        shown = kernel.run(f"from {__package__}.answers import answer as _answer\n{asked}", False)
        return judge(number, cases, ast.literal_eval(shown))
    except StoppedError as error:
        return str(error)
    except SyntaxError, ValueError, TypeError, LookupError, RuntimeError:
        return "Its result could not be read. Does other code change how Python shows results?"
