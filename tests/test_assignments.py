"""`matchlab assign` writes what the real nbgrader releases and grades, by the documented commands."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from nbgrader.preprocessors import CheckCellMetadata, ClearSolutions
from typer.testing import CliRunner

from matchlab.cli import app
from matchlab.course.assignments import POINTS
from matchlab.course.catalogue import STUDIES
from matchlab.rendering.kernels import notebook_text, read_notebook

GUIDE = (Path(__file__).parents[1] / "docs" / "teaching.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assign(study):
    return CliRunner().invoke(app, ["assign", study, "week3"])


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
def test_the_two_versions_differ_only_in_what_nbgrader_clears(study):
    assert assign(study.name).exit_code == 0
    for path in study.notebooks:
        student, teacher = (
            read_notebook(Path("week3", r, path.name)) for r in ["student", "teacher"]
        )
        CheckCellMetadata().preprocess(teacher, {})
        released, _ = ClearSolutions().preprocess(teacher, {})
        for ours, theirs in zip(student.cells, released.cells, strict=True):
            assert ours.metadata == theirs.metadata
            if ours.metadata.get("nbgrader", {}).get("solution"):
                assert {*ours.source.split("\n"), "raise NotImplementedError()"} == {
                    *theirs.source.split("\n")
                }
            else:
                assert ours.source == theirs.source and "<summary>Solution" not in ours.source


def test_nothing_is_overwritten():
    Path("week3/teacher").mkdir(parents=True)
    Path("week3/teacher/2_improve.ipynb").write_text("my notes")
    result = assign("charity")
    assert result.exit_code == 2 and "already exists" in result.output
    assert [path.read_text() for path in Path("week3").rglob("*.*")] == ["my notes"]


def test_solutions_get_full_marks_and_a_blank_gets_none():
    """The blank has had its checks rewritten, which must not help it. Part 2 is left out for time."""
    assert assign("charity").exit_code == 0
    for path in Path("week3").glob("*/2_improve.ipynb"):
        path.unlink()
    shutil.copytree("week3/teacher", "source/week3")
    shutil.copytree("week3/teacher", "submitted/solved/week3")
    blank = shutil.copytree("week3/student", "submitted/blank/week3") + "/1_reproduce.ipynb"
    notebook = read_notebook(blank)
    for cell in notebook.cells:
        cell.source = "pass" if cell.source.endswith(".require()") else cell.source
    Path(blank).write_text(notebook_text(notebook), encoding="utf-8")

    for command in re.findall(r"^nbgrader .*", GUIDE, re.MULTILINE):
        words = shlex.split(command, comments=True)
        done = subprocess.run([sys.executable, "-m", *words], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    grades = pd.read_csv("grades.csv", index_col="student_id")
    assert grades.score.to_dict() == {"blank": 0, "solved": 3 * POINTS}
    assert set(grades.max_score) == {3 * POINTS}
