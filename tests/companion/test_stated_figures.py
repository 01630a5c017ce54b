"""Every measurement that the prose states is the records', and no other has crept in.

Sentences that a notebook computes need no check. These are the ones that are typed.
"""

import re
from statistics import mean, median

import pytest
from conftest import ROOT

from biospere_lib.companion.experiments import recorded
from biospere_lib.companion.report import results
from biospere_lib.companion.report.claims import FAILS, HOLDS, UNSUPERVISED, UNTOLD, claims
from biospere_lib.companion.report.results import Results

PAGES = [ROOT / "README.md", *ROOT.glob("book/**/*.md")]
PAGES += [*ROOT.glob("notebooks/*.py"), *ROOT.glob("book/*.py"), *ROOT.glob("book/reference/*.py")]
FIGURE = re.compile(r"\d(%| (s|minutes|hours|GB|points|times)\b)|(?<!Exercise )\b\d\d\.\d\b")
COMPARISON = re.compile(r"\b(faster|quicker|slower|more accurate|better|worse|beats?|leads?)\b")
NOT_MEASURED = [
    *("95% interval", "over 1% is missing", "under 0.01%", "confident 70%", "only the 70%"),
    *("to 10% or more", "within 3 points", "One lecture of 90 minutes", "takes 3 GB"),
    *("2.5 GB for 25,000", "75.7 beats 75.5", "from 75.5 to 75.7"),
]
"""Settings, limits, arithmetic and the paper's own figures."""


def prose(path):
    text = path.read_text("utf-8")
    if path.suffix == ".py":
        cells = re.findall(r"# %% \[markdown\].*\n((?:#.*\n)*)", text)
        text = re.sub(r"(?m)^#", "", "".join(cells))
    return " ".join(text.split())


def runs(name, **wanted):
    found = [row for row in recorded(name)["rows"] if wanted.items() <= row.items()]
    assert found, f"{name} has no run with {wanted}"
    return found


def average(rows, *keys):
    return mean(row[key] for row in rows for key in keys)


def headline(pair):
    small = not pair.startswith("spacy")
    ours = runs("robustness", pair=pair) if small else runs("languages", pair=pair, spelling=False)
    cells = [
        f"{average(rows, 'forward'):.1f}% in {median(row['seconds'] for row in rows):.0f} s"
        if all(row["aligned"] for row in rows)
        else "Fails" * (not any(row["aligned"] for row in rows))
        for rows in (ours, runs("cyclegan", data=pair))
    ]
    if cells[0] == "Fails":
        (spelt,) = runs("languages", pair=pair, spelling=True)
        cells[0] += f"; {spelt['forward']:.1f}% with `--spelling`, on one seed"
    return f"| {pair} | {' | '.join(cells)} |"


def against_vecmap():
    (command,) = runs("speed-english-german", peer="VecMap, recorded")
    (own,), theirs = runs("methods", method="vecmap", data="bert-en-de"), recorded("vecmap-en-de")
    fast = average(runs("robustness", pair="bert-en-de"), "forward", "backward")
    return [
        f"| Words right | {fast:.1f}% over ten seeds | {mean(theirs['precision']):.1f}% | "
        f"{average([own], 'forward', 'backward'):.1f}% |",
        f"| Time | {command['seconds']:.0f} s, files to files | {command['peer_seconds'] / 60:.0f} "
        f"minutes, scaled from {theirs['seconds'] / 60:.0f} minutes on another machine | "
        f"{own['seconds']:.0f} s to fit, beside other work |",
        f"| Peak memory | {command['peak_mb'] / 1000:.1f} GB | {theirs['peak_mb'] / 1000:.1f} GB |",
    ]


def reproduction():
    tested = claims()
    verdicts = [claim.verdict for claim in tested.values()]
    return [
        f"Of {len(tested)} claims that compare methods, it confirms {verdicts.count(HOLDS)}, refutes "
        f"{verdicts.count(FAILS) or 'none'}, and cannot tell for {verdicts.count(UNTOLD)}.",
        *(
            f"| {claim.text} | {claim.verdict} | {claim.languages} | {claim.difference} |"
            for claim in map(tested.get, ("lead", "supervised", "cycle", "drift"))
        ),
    ]


def readme():
    pairs = (
        "word2vec-es-en",
        "bert-en-de",
        *(f"spacy-en-{c}" for c in ["de", "es", "fr", "ro", "ru", "fi"]),
    )
    hopeless, (hybrid,) = runs("verdict", hopeless=True), runs("mt-hybrid")
    exact, approximate = recorded("speed-full-size")["rows"][1:]
    return [
        *map(headline, pairs),
        *against_vecmap(),
        *reproduction(),
        f"{sum(row['aligned'] for row in hopeless) or 'None'} of {len(hopeless)} runs on noise",
        f"in {hybrid['minutes']:.0f} minutes of one thread",
        "a BLEU of {} into German and {} into English, where word by word has {} and {}".format(
            *hybrid["beam"], *hybrid["word_by_word"]
        ),
        f"takes {exact['seconds']:.0f} s on two cores, or {approximate['seconds']:.0f} s with "
        f"`--approximate`, which finds {approximate['recall']:.0f}% of it",
    ]


def fast_is_quicker():
    table = Results("spacy-table1")
    seconds = {key: cell[0]["seconds"] for key, cell in table.cells.items()}
    return all(seconds["fast", pair] < seconds["biospere", pair] for pair in table.pairs)


def few_seeds_add_little():
    return all(
        average(runs("help", pair=pair, help="25 pairs"), "forward")
        < average(runs("robustness", pair=pair), "forward") + 1
        for pair in ("bert-en-de", "mixed-en-fr")
    )


def few_seeds_cure_finnish():
    (alone,), helped = runs("cure", help="none"), runs("cure", help="25 pairs")
    return not alone["aligned"] and [(r["aligned"], r["starts"]) for r in helped] == [(True, 1)] * 3


def arriving_matters_most():
    table, pair = Results("spacy-table1"), "spacy-en-de"
    failures, arrivals = (
        [table.score(name, pair) for name in UNSUPERVISED if table.aligned(name, pair) == aligned]
        for aligned in (0, 1)
    )
    return max(arrivals) - min(arrivals) < mean(arrivals) - mean(failures)


def refinement_forgives():
    whole, poor, rescued = (
        average(runs("ablation", variant=name), "forward")
        for name in ("BioSpere", "Bad-GAN", "BioSpere with Bad-GAN")
    )
    return poor + 20 < whole < rescued + 2


COMPARISONS = [
    ("book/intro.py", "adds a quicker method called `fast`", fast_is_quicker),
    ("notebooks/07_ablation.py", "and forgives a poor start", refinement_forgives),
    ("notebooks/10_failure.py", "25 pairs add little", few_seeds_add_little),
    ("notebooks/10_failure.py", "25 known pairs, the first start aligns", few_seeds_cure_finnish),
    ("notebooks/11_methods.py", "more in whether they arrive than in where", arriving_matters_most),
]


def missing_from_the_readme():
    return [one for one in readme() if one not in prose(ROOT / "README.md")]


def test_the_readme_states_the_records_figures():
    assert missing_from_the_readme() == []


def test_a_changed_record_is_noticed(monkeypatch):
    def with_two_rows_swapped(name):
        record, names = recorded(name), {"BioSpere": "CycleGAN", "CycleGAN": "BioSpere"}
        for row in record["rows"]:
            row["name"] = names.get(row["name"], row["name"])
        return record

    monkeypatch.setattr(results, "recorded", with_two_rows_swapped)
    assert any("CPD" in sentence for sentence in missing_from_the_readme())


@pytest.mark.parametrize(("page", "words", "is_true"), COMPARISONS)
def test_a_typed_comparison_is_true_of_the_records(page, words, is_true):
    assert words in prose(ROOT / page)
    assert is_true()


def test_no_page_states_a_figure_that_is_not_checked():
    checked, found = [*readme(), *NOT_MEASURED], []
    for path in PAGES:
        text = prose(path)
        for sentence in checked:
            text = text.replace(sentence, "")
        for pattern in (FIGURE, COMPARISON) if path.name == "README.md" else (FIGURE,):
            places = (match.start() for match in pattern.finditer(text))
            found += [f"{path.name}: {text[max(0, at - 30) : at + 30]}" for at in places]
    assert found == []
