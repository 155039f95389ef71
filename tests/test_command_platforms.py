"""The command, where output has an old encoding or a library is not built."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from typer.testing import CliRunner

from matchlab.cli import app

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="4"/></svg>'


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, empty_data):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    left = random.integers(2, size=200)
    table = {"x": random.normal(size=200), "płatność": left * random.uniform(5, 9, 200), "y": left}
    pd.DataFrame(table).to_csv("table.csv", index=False)
    pictures = [new_output("display_data", {"image/svg+xml": svg}) for svg in [SVG, SVG[:-3]]]
    cells = [new_markdown_cell("It grows as $x^2$."), new_code_cell("draw()", outputs=pictures)]
    Path("work.ipynb").write_text(json.dumps(new_notebook(cells=cells)))


def python(script, *arguments, without=(), encoding="utf-8"):
    script = f"import sys; sys.modules.update(dict.fromkeys({list(without)})); {script}"
    return subprocess.run(
        [sys.executable, "-c", script, *arguments],
        env=os.environ | {"PYTHONIOENCODING": encoding},
        encoding=encoding,
        capture_output=True,
    )


def matchlab(command, **options):
    return python("from matchlab.cli import app; app()", *command.split(), **options)


def test_a_letter_that_the_encoding_lacks_is_escaped():
    escaped = r"p\u0142atno\u015b\u0107"
    done = CliRunner("cp1252").invoke(app, "audit table.csv --target y")
    assert (done.exit_code, done.stderr) == (1, "") and escaped in done.stdout
    done = CliRunner("cp1252").invoke(app, "audit table.csv --target y --json")
    assert json.loads(done.stdout)["drop"] == ["płatność"]
    done = matchlab("copy charity płatność", encoding="cp1252")
    assert done.returncode == 0 and escaped in done.stdout


@pytest.mark.parametrize("command", ["--help", "copy charity", "data list"])
def test_a_command_works_without_the_libraries_that_it_does_not_need(command):
    done = matchlab(command, without=["pyarrow", "typst"])
    assert (done.returncode, done.stderr) == (0, "") and done.stdout


def test_data_can_be_simulated_without_pyarrow():
    script = "import matchlab as ml; print(ml.simulate('charity', scale=0.1).attrs['source'])"
    assert python(script, without=["pyarrow"]).stdout == "simulated\n"


def test_a_pdf_is_made_without_the_slow_imports_that_it_does_not_need():
    script = "from matchlab.cli import app; app(standalone_mode=False); print(*sys.modules)"
    loaded = python(script, "render", "work.ipynb", "--out", "work.pdf").stdout.split()
    assert "typst" in loaded and not {"pandas", "scipy", "lark"} & {*loaded}
    script = "import matchlab as ml; ml.Document('Gifts').to_pdf()"
    assert python(script, without=["nbformat", "pandas"]).returncode == 0


def test_a_page_without_typst_keeps_its_pictures_and_marks_its_formulas():
    done = matchlab("render work.ipynb", without=["pyarrow", "typst"])
    assert done.returncode == 0 and "Drawing a formula needs typst" in done.stderr
    page = BeautifulSoup(Path("work.html").read_bytes(), "html5lib")
    marks = ["[Not shown: the formula x^2]", "[Not shown: a picture]"]
    assert [mark.text for mark in page("mark")] == marks and len(page("img")) == 1


@pytest.mark.parametrize(
    ("command", "library", "step"),
    [
        ("audit table.csv --target y", "pyarrow", "This command"),
        ("reproduce charity", "pyarrow", "This command"),
        ("data verify charity", "pyarrow", "This command"),
        ("render work.ipynb --run --out work.pdf", "typst", "A PDF"),
    ],
)
def test_a_command_says_which_library_it_lacks(command, library, step, empty_data):
    (empty_data / "charity.csv").write_text("ID\n1\n")
    done = matchlab(command, without=[library])
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1
    assert done.stderr.startswith(f"Error: {step} needs {library}, which is not built for Windows")
