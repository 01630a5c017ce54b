"""Generated students' work, and a way to tell whether a text gives a solution away."""

import ast
import html
import re
from functools import cache

import nbformat

from biospere_lib.companion.course.handouts import handout
from biospere_lib.companion.runner.execution import read, tagged
from biospere_lib.companion.runner.sources import chapters


@cache
def solutions():
    """For each exercise's number, its function's source and the sentence that explains it."""
    found = {}
    for chapter in chapters():
        cells = read(chapter).cells
        for at, cell in enumerate(cells):
            if tagged(cell, "exercise"):
                number = re.match(r"\*\*Exercise (\d+\.\d):", cell.source)[1]
                found[number] = cells[at + 1].source, cells[at + 2].source
    return found


def _bare(text):
    return re.sub(r"\\n|[\s\",]", "", text)


def telltales(text):
    """The exercises of which the text has the last line, the longest line or the explanation."""
    shown = _bare(html.unescape(re.sub(r"</?(span|p|em|code)\b[^>]*>", "", text)))
    found = set()
    for number, (code, why) in solutions().items():
        body = code.splitlines()[ast.parse(code).body[0].body[0].end_lineno :]
        parts = ("".join(body[-2:]), max(body, key=len), max(re.split(r"[$*]", why), key=len))
        found |= {(number, part) for part in parts if _bare(part) in shown}
    return found


def write_submission(folder, answer, edit=lambda notebook: None, stems=None):
    """`answer(number, solution)` gives a cell's code, or None to leave it blank."""
    folder.mkdir(parents=True)
    for chapter in chapters():
        if stems is None or chapter.stem in stems:
            notebook = handout(chapter)
            numbers = (n for n in solutions() if n.startswith(f"{int(chapter.stem[:2])}."))
            for cell, number in zip((c for c in notebook.cells if tagged(c, "answer")), numbers):
                cell.source = answer(number, solutions()[number][0]) or cell.source
            edit(notebook)
            nbformat.write(notebook, folder / f"{chapter.stem}.ipynb")


def with_body(solution, body):
    return f"{solution.splitlines()[0]}\n    {body}"
