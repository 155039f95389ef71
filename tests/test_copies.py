"""A student's copy of a study: what it holds, how edits travel, and what is handed in."""

import ast
import re
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from IPython.core.inputtransformer2 import TransformerManager
from typer.testing import CliRunner

from matchlab.cli import app
from matchlab.course.catalogue import STUDIES
from matchlab.course.sharing import imports_in, names_in, shared_code
from matchlab.exercises.feedback import exercises_in
from matchlab.rendering.kernels import notebook_text, read_notebook

each_study = pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def matchlab(*arguments):
    return CliRunner().invoke(app, arguments)


def text_of(path):
    return "\n".join(cell.source for cell in read_notebook(path).cells)


@pytest.mark.parametrize(
    "name",
    [*(study.name for study in STUDIES), "nine_mistakes", "your_own_data", "your_own_report"],
)
def test_a_copy_has_no_directives_assertions_or_dead_links(name):
    assert matchlab("copy", name).exit_code == 0
    cells = [cell for path in Path(name).iterdir() for cell in read_notebook(path).cells]
    code = [cell for cell in cells if cell.cell_type == "code"]
    assert len(code) > 5 and not any("#|" in cell.source or cell.outputs for cell in code)
    python = [TransformerManager().transform_cell(cell.source) for cell in code]
    nodes = (node for source in python for node in ast.walk(ast.parse(source)))
    assert not any(isinstance(node, ast.Assert) for node in nodes)
    assert not any("](../" in cell.source for cell in cells)


def test_a_copy_never_overwrites_and_writes_all_or_nothing():
    Path("mine").mkdir()
    Path("mine/2_improve.ipynb").write_text("my work")
    result = matchlab("copy", "charity", "mine")
    assert result.exit_code == 2 and "already exists" in result.output
    assert [path.read_text() for path in Path("mine").iterdir()] == ["my work"]


@each_study
@pytest.mark.parametrize("solutions", [False, True])
def test_a_copy_has_prompts_for_findings_and_solutions_only_if_asked(study, solutions):
    result = matchlab("copy", study.name, "my work", *["--solutions"] * solutions)
    assert re.search("matchlab lab .my work.$", result.output.strip())
    for path in study.notebooks:
        mine, ours = text_of(Path("my work", path.name)), read_notebook(path)
        for cell in ours.cells:
            if finding := re.match(r"<!-- finding: (.*) -->\s*(.*)", cell.source):
                assert finding[1] in mine and finding[2] not in mine
        for exercise in exercises_in(ours):
            assert exercise.hint.source in mine and exercise.check.source in mine
            assert (exercise.attempts[0] in mine) == solutions
        assert not re.search(r"hidden (cell|test)|\bassert", mine)


@each_study
def test_part_2_of_a_copy_gets_all_that_it_borrows_from_the_copy_of_part_1(study):
    matchlab("copy", study.name, "mine")
    shared = "\n".join(shared_code(Path("mine/1_reproduce.ipynb")))
    exec(shared, names := {"__name__": "__main__"})
    code = [
        c.source for c in read_notebook(Path("mine/2_improve.ipynb")).cells if c.cell_type == "code"
    ]
    sets, uses = names_in(code := "\n".join(code))
    assert uses - sets - set(imports_in(code)) <= {*names, *names["__builtins__"], "display"}
    assert "matchlab.studies" not in code and code.count("run_shared_cells") == 1


def test_a_hand_in_holds_the_student_s_words_and_not_our_scaffolding():
    matchlab("copy", "charity", "mine", "--solutions")
    notebook = read_notebook(path := Path("mine/1_reproduce.ipynb"))
    prompts = [cell for cell in notebook.cells if cell.source.startswith("> **Your turn")]
    first, second, _ = exercises_in(notebook)
    prompts[0].source += "\nI think that donors are kind."
    first.answer.source, first.answer.execution_count = "my_own_answer = 1", 1
    second.hint.source += "\n\nA note to myself."
    path.write_text(notebook_text(notebook), encoding="utf-8")

    result = matchlab("render", str(path))
    page = BeautifulSoup(path.with_suffix(".html").read_bytes(), "html.parser").main.text
    for kept in ["donors are kind", "my_own_answer", "note to myself", "Exercise 1"]:
        assert kept in page
    for gone in ["Your turn", "copy is yours", "common slip", "Hint", "Exercise 3", "= ..."]:
        assert gone not in page
    questions = [cell.metadata.matchlab.name for cell in prompts]
    assert [each in result.output for each in questions] == [False] + [True] * (len(prompts) - 1)
    assert "Exercise 3" in result.output and "Exercise 1" not in result.output
