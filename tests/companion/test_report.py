"""The reproduction report: its intervals, its verdicts, and that its tables are whole."""

from math import inf

import numpy as np
import pytest
from scipy import stats

from biospere_lib.companion.report import claims as rules
from biospere_lib.companion.report.departures import departures
from biospere_lib.companion.report.intervals import Interval, paired_interval, pooled
from biospere_lib.companion.report.published import CANNOT_RUN, PUBLISHED
from biospere_lib.companion.report.results import Results, right_words
from biospere_lib.companion.sweep.grid import Cell, find_grid, read_grid
from biospere_lib.core.statistics import packed
from biospere_lib.methods import BASELINES

TABLES = [*PUBLISHED, "methods"]


def test_with_one_seed_the_interval_is_that_of_scipys_paired_test():
    first, second = np.random.default_rng(0).random((2, 1, 300)) < 0.7
    theirs = stats.ttest_rel(100.0 * first[0], 100.0 * second[0]).confidence_interval()
    ours = paired_interval(first, second)
    assert (ours.low, ours.high) == pytest.approx(theirs)


def test_the_interval_covers_a_planted_difference_when_seeds_and_words_both_vary():
    draw, covered = np.random.default_rng(0), []
    for _ in range(400):
        ease = draw.uniform(0.3, 0.7, 200)
        lift = 0.05 + draw.uniform(-0.1, 0.1, 200) + draw.normal(0, 0.05, (5, 1))
        found = paired_interval(draw.random((5, 200)) < ease + lift, draw.random((5, 200)) < ease)
        covered.append(found.low < 5 < found.high)
    assert 0.94 < np.mean(covered) < 0.995


def test_pairs_that_agree_narrow_the_interval_and_one_failure_cannot_decide_it():
    assert pooled([Interval(3, 2)] * 4) == (3, 1)
    mixed = pooled([*[Interval(3, 2)] * 3, Interval(-50, 2)])
    assert mixed.low < 0 < mixed.high


@pytest.mark.parametrize(
    ("centre", "reach", "claimed", "expected"),
    [
        (3, 2, (0, inf), rules.HOLDS),
        (3, 4, (0, inf), rules.UNTOLD),
        (-3, 2, (0, inf), rules.FAILS),
        (-1, 0.5, (-2, inf), rules.HOLDS),
        (1, 1.5, (-2, 2), rules.UNTOLD),
        (4, 1, (-2, 2), rules.FAILS),
    ],
)
def test_a_verdict_follows_from_the_interval(centre, reach, claimed, expected):
    assert rules.verdict(Interval(centre, reach), claimed) == expected


def test_a_failed_seed_counts_and_two_failures_tell_nothing(monkeypatch):
    def run(method, data, seed, right):
        scores = {"forward": right, "backward": right, "words": [100, 100], "aligned": right > 0}
        marks = packed([word < right for word in range(100)])
        return {
            "method": method,
            "name": "",
            "data": data,
            "seed": seed,
            "right": [marks] * 2,
        } | scores

    rows = [run("a", "easy", 0, 80), run("a", "easy", 1, 0), run("b", "easy", 0, 70)]
    rows += [run("c", "easy", 0, 0), run("a", "hard", 0, 0), run("b", "hard", 0, 0)]
    monkeypatch.setattr(Results, "record", {"rows": rows})
    claim = rules.Claim("a leads", Results("made up"), "a", ("c", "b"))
    assert [(one.rival, one.telling) for one in claim.comparisons] == [("b", True), ("b", False)]
    assert (claim.difference.centre, claim.verdict) == (pytest.approx(-30), rules.UNTOLD)
    lucky = rules.Claim("b leads", Results("made up"), "b", ("c",))
    assert (lucky.difference.centre, lucky.verdict) == (pytest.approx(70), rules.UNTOLD)


@pytest.mark.parametrize("name", TABLES)
def test_a_record_is_the_whole_of_its_grid_and_scored_on_the_same_words(name):
    rows = Results(name).record["rows"]
    asked = [Cell(**{key: row[key] for key in Cell.model_fields}) for row in rows]
    assert asked == read_grid(find_grid(name))
    assert len({(row["data"], row["gold"], *row["words"]) for row in rows}) == len(
        Results(name).pairs
    )
    for row in rows:
        right = np.dot(row["words"], [row["forward"], row["backward"]]) / 100
        assert right_words([row]).sum() == round(right)


@pytest.mark.parametrize("name", PUBLISHED)
def test_every_cell_of_the_papers_has_ours_or_a_reason(name):
    theirs = {(row, pair) for row, pairs in PUBLISHED[name].items() for pair in pairs}
    assert {pair for _, pair in theirs - Results(name).cells.keys()} <= CANNOT_RUN.keys()


def test_the_baselines_align_pairs_that_they_were_not_tuned_on():
    aligning = {
        row
        for table in map(Results, ("methods", "spacy-table1"))
        for row, pair in table.cells
        if table.aligned(row, pair)
        and table.score(row, pair) > 40
        and not table.is_tuned(row, pair)
    }
    assert len(aligning & set(rules.UNSUPERVISED)) >= 6
    assert aligning >= set(rules.SUPERVISED)


@pytest.mark.parametrize("name", BASELINES)
def test_each_baseline_says_what_it_is_how_it_departs_and_what_quick_changes(name):
    assert len(departures(name)) == 3
