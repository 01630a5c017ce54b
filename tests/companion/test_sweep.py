"""Sweeps on real Dask clusters, on this machine's loopback."""

import csv
import os
import signal
from types import SimpleNamespace
from unittest import mock

import pytest
import torch
from conftest import command, least_effort
from distributed import Client, LocalCluster

import biospere_lib as bs
from biospere_lib.companion.sweep import cluster as clusters
from biospere_lib.companion.sweep.cell import run_cell
from biospere_lib.companion.sweep.cluster import sweep
from biospere_lib.companion.sweep.grid import Cell, find_grid, read_grid
from biospere_lib.companion.sweep.summary import markdown_table
from biospere_lib.datasets import fetch_dataset
from biospere_lib.datasets.toy import toy_pair
from biospere_lib.formats.word2vec import write_text
from biospere_lib.paper import align


def scores(rows):
    return [(row["forward"], row["backward"], row["reason"]) for row in rows]


@pytest.mark.slow
def test_a_sweep_survives_a_lost_worker_resumes_and_equals_a_local_run(tmp_path):
    cells = [Cell(data="toy", seed=seed, max_vocab=900) for seed in range(6)]
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))

        def sabotage(label, done, total):
            if done == 1:
                os.kill(victim, signal.SIGKILL)
            if done == 4:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            sweep(cells, tmp_path, cluster.scheduler_address, progress=sabotage)
        counts = []
        rows = sweep(
            cells, tmp_path, cluster.scheduler_address, progress=lambda _, n, __: counts.append(n)
        )
    assert counts == [4, 5, 6]
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    local = [run_cell(cell) for cell in cells]
    torch.set_num_threads(threads)
    assert scores(rows) == scores(local)


def test_cells_that_share_a_training_train_once_and_equal_cells_that_do_not():
    brief = {"align.steps": 4, "align.restarts": 2, "align.hidden": 8, "generate.rounds": 1}
    later = [{}, {"align.choice": "halfway"}, {"align.choice": "one-way", "refine.two_way": False}]
    cells = [
        Cell(data="toy", method="biospere", max_vocab=300, settings=brief | changes)
        for changes in [*later, {"align.steps": 5}]
    ]
    assert [cell.training == cells[0].training for cell in cells] == [True, True, True, False]
    trainings = {}
    with mock.patch.object(align, "train", wraps=align.train) as train:
        shared = [run_cell(cell, "cpu", trainings) for cell in cells]
    assert train.call_count == 2
    assert scores(shared) == scores([run_cell(cell, "cpu") for cell in cells])


def test_cells_with_and_without_seeds_score_the_same_words():
    cells = [Cell(data="toy", max_vocab=300, seeds=seeds) for seeds in ("none", "train")]
    unseeded, seeded = (run_cell(cell, "cpu")["words"] for cell in cells)
    assert unseeded == seeded


def test_a_table_averages_over_failed_runs_too():
    outcomes = {"aligned": True, "forward": 80}, {"aligned": False, "forward": 1}
    rows = [Cell(data="toy").model_dump() | {"backward": 0} | outcome for outcome in outcomes]
    assert "| 40.5, 0.0 (1 of 2) |" in markdown_table(rows)


def test_only_the_workers_of_our_own_cluster_are_dealt_a_gpu(monkeypatch):
    monkeypatch.setattr(clusters, "run_cell", lambda _, device, __: device)
    monkeypatch.setattr(clusters, "get_worker", lambda: SimpleNamespace(name=5))
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)
    assert [clusters._on_worker([None], "auto", gpus) for gpus in (4, 0)] == [["cuda:1"], ["auto"]]


def test_a_missing_device_stops_a_sweep_before_it_starts(cli, tmp_path):
    done = cli("sweep", "table4", "--out", tmp_path / "out", "--device", "cuda:99")
    assert (done.returncode, "is missing" in done.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_failed_cell_becomes_a_row_that_says_why(tmp_path):
    (tmp_path / "grid.yml").write_text(
        "data: toy\nrows:\n- {method: rcsls, seeds: [none, train], name: =1+1}\n"
    )
    done = command("sweep", tmp_path / "grid.yml", "--out", tmp_path / "out")
    assert done.returncode == 1, done.stderr
    with (tmp_path / "out/results.csv").open() as file:
        failed, fine = csv.DictReader(file)
    assert "needs --seed-dictionary" in failed["error"]
    assert (float(fine["forward"]) > 95, fine["name"]) == (True, "'=1+1")
    assert "seeds none | error |" in done.stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("data: toy\nmetod: fast", "metod"),
        ("data: toy\nmethod: fats", "no method"),
        ("data: toy\nsettings: {search.strats: 3}", "search.starts"),
        ("data: [toy", "not YAML"),
        ("- toy", "names with values"),
        ("data: []", "no cells"),
    ],
)
def test_a_bad_grid_is_refused_before_any_work(tmp_path, text, cause):
    (tmp_path / "grid.yml").write_text(text)
    with pytest.raises(bs.InputError, match=cause):
        read_grid(tmp_path / "grid.yml")


@pytest.mark.slow
def test_the_papers_tables_from_small_files_on_a_local_server(server, tmp_path):
    source, target, gold = toy_pair(300, 8, noise=0.05)
    write_text(source, tmp_path / "en")
    write_text(target, tmp_path / "other")
    server.files["/wiki.en.vec"] = (tmp_path / "en").read_bytes()
    # `dema` starts from the words that are spelt alike.
    other = (tmp_path / "other").read_bytes().replace(b"\nt1", b"\ns1")
    pairs = [(a, "s" + b[1:] if b.startswith("t1") else b) for a, b in gold.pairs]
    cells = {n: read_grid(find_grid(f"table{n}")) for n in range(1, 5)}
    for data, words in {(cell.data, cell.max_vocab) for table in cells.values() for cell in table}:
        code = data[-2:]
        server.files[f"/wiki.{code}.vec"] = other
        for split, part in (("0-5000", pairs[::2]), ("5000-6500", pairs[1::2])):
            server.files[f"/en-{code}.{split}.txt"] = "".join(
                f"{a} {b}\n" for a, b in part
            ).encode()
            server.files[f"/{code}-en.{split}.txt"] = "".join(
                f"{b} {a}\n" for a, b in part
            ).encode()
        fetch_dataset(f"muse-en-{code}")
        bs.load_dataset(data, words)
    small = {"align.hidden": 16}
    for number, table in cells.items():
        brief = [
            cell.model_copy(
                update={
                    "settings": least_effort(cell.method)
                    | cell.settings
                    | (small if "align.steps" in least_effort(cell.method) else {})
                }
            )
            for cell in table
        ]
        rows = sweep(brief, tmp_path / "out", workers=1)
        assert [row.get("error") for row in rows] == [None] * len(table)
        lines = (tmp_path / "out/table.md").read_text().splitlines()
        assert len(lines) - 2 == {1: 14, 2: 5, 3: 5, 4: 7}[number]
        if number == 1:
            assert all(
                row["aligned"] and row["forward"] > 90 for row in rows if row["seeds"] == "train"
            )
