"""Plug-in defences, other rankers' runs, and exports."""

import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import das
from das import AuditOptions
from das.errors import InvalidInput
from das.spreadsheets import to_csv
from das.trec import run_lines
from tests.support import speeches

DATA = speeches.dataset(speeches.rows()[::3])
TEXT_ALONE = AuditOptions(adversaries=["text"])


def raises(text):
    raise ValueError("out of credit")


def returns_nothing(text):
    pass


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (f"{__name__}:raises", r"failed on '\d+-\w+.*out of credit"),
        (f"{__name__}:returns_nothing", r"returned NoneType for '\d+-"),
        (f"{__name__}:DATA", "is no function"),
        ("no_such_module:f", "did not load: ModuleNotFoundError"),
        ("normalize", "Built in: normalise"),
    ],
)
def test_a_defence_that_fails_is_named_with_its_row(name, words):
    with pytest.raises(InvalidInput, match=words):
        das.audit(das.InProcess(), DATA, AuditOptions(defence=name))


def test_a_run_is_scored_on_our_targets_by_its_scores_and_without_the_target_itself(tmp_path):
    path = tmp_path / "oracle.run"
    lines = [
        f"{target.id} Q0 {other.id} 1 {int(DATA.authors[target.id] != DATA.authors[other.id]) * -1} x"
        for target in DATA.documents[:20]
        for other in DATA
    ]
    path.write_text("\ufeff" + "\r\n".join(lines) + "\r\n\r\n")
    found = das.audit(das.InProcess(), DATA, TEXT_ALONE, run=path)
    run = found.variants["run"]
    assert (run.stage.targets, run.stage.rank_at[1]) == (20, 1)
    assert run.stage.precision_at[3] <= 2 / 3
    assert 0 < run.gain.rank_at[1] < run.gain.intervals.rank_at[1][1]
    assert "that the run lacks, and that its figures leave out: 7." in found.warnings[0]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("{0} {1} 0.5", "line 1: a run's line is"),
        ("{0} Q0 stray 1 0.5 x", "no document 'stray'"),
        ("{0} Q0 {1} 1 nan x", "is no number"),
        ("{0} Q0 {1} 1 1 x\n{0} Q0 {1} 2 0 x", "line 2: .* listed twice"),
        ("", "none of the audit's targets"),
    ],
)
def test_a_faulty_run_is_refused_by_its_line(tmp_path, line, words):
    (tmp_path / "run").write_text(line.format(*DATA.authors))
    with pytest.raises(InvalidInput, match=words):
        das.audit(das.InProcess(), DATA, TEXT_ALONE, run=tmp_path / "run")


@given(st.lists(st.sampled_from([1e6, 31.25, 31.25001, 0, -2.5]), max_size=30))
def test_a_run_has_the_scores_and_an_evaluator_reads_the_same_order(scores):
    scores.sort(reverse=True)
    lines = run_lines("a b", [(str(n), score) for n, score in enumerate(scores)], "x")
    written = [float(line.split()[4]) for line in lines]
    assert written == pytest.approx(scores, rel=1e-4, abs=1e-3)
    assert (np.diff(np.float32(written)) < 0).all()


@given(st.text(st.sampled_from("=+-@'\t\r\n a1\",")))
def test_no_cell_can_start_a_formula_and_each_can_be_read_back(text):
    ((cell, number),) = csv.reader(to_csv([[text, -0.5]]).splitlines(keepends=True))
    assert not cell.lstrip().startswith(tuple("=+-@"))
    assert (cell.removeprefix("'"), number) == (text, "-0.5")


@pytest.mark.slow
def test_an_export_has_each_table_in_numbers_and_each_chart(tmp_path):
    found = das.audit(
        das.InProcess(), DATA, AuditOptions(defence="examples.defence:keep_common_words")
    )
    files = das.export_audit(found, tmp_path / "out")
    page = das.render_report(found)
    charts = [ElementTree.parse(file) for file in files if file.suffix == ".svg"]
    assert len(charts) == page.count("<svg")
    assert len(files) - len(charts) == page.count("<table>")
    chance, retrieval = csv.DictReader((tmp_path / "out/rank-at-k.csv").read_text().splitlines())
    assert float(chance["at_5"]) == found.chance.rank_at[5]
    assert float(retrieval["at_5_high"]) == found.retrieval.intervals.rank_at[5][1]
