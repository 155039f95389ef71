"""Rendering a notebook to hand in."""

import base64
import io
from pathlib import Path

import pandas as pd
import pypdf
import pytest
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from typer.testing import CliRunner

from matchlab.cli import app
from matchlab.rendering.kernels import notebook_text


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def matchlab(*arguments):
    return CliRunner().invoke(app, arguments)


@pytest.fixture
def essay():
    Figure(figsize=(1, 1)).savefig(picture := io.BytesIO(), format="png")
    Path("a photo.png").write_bytes(picture.getvalue())
    table = pd.DataFrame({"town": ["#panic(1)", "<i>Oslo"], "sold": [3, 4]})
    outputs = [
        new_output("stream", text="forty-two\n"),
        new_output("display_data", {"text/html": table._repr_html_(), "text/plain": "unused"}),
        new_output("display_data", {"image/png": base64.b64encode(picture.getvalue()).decode()}),
    ]
    prose = new_markdown_cell("# My essay\nIt costs $5, or $x^2$.\n\n![](a%20photo.png)")
    cells = [
        prose,
        new_code_cell("secret_sum = 42", outputs=outputs),
        new_markdown_cell("The end."),
    ]
    Path("essay.ipynb").write_text(notebook_text(new_notebook(cells=cells)))
    return "essay.ipynb"


@pytest.mark.parametrize("code", ["shown", "hidden", "appendix"])
@pytest.mark.parametrize("out", ["essay.html", "essay.pdf"])
def test_the_code_goes_where_it_is_asked_to_and_text_stays_text(essay, out, code):
    author = '<b>A "B" #c'
    assert (
        matchlab("render", essay, "--out", out, "--code", code, "--author", author).exit_code == 0
    )
    if out.endswith("pdf"):
        pages = pypdf.PdfReader(out).pages
        text = "\n".join(page.extract_text() for page in pages)
        assert author in text and "<i>Oslo" in text and len(pages[0].images) >= 1
    else:
        text = Path(out).read_text(encoding="utf-8")
        assert "&lt;b&gt;A" in text and text.count('src="data:image') == text.count("<img") == 3
    assert all(part in text for part in ["My essay", "forty-two", "#panic(1)", "costs $5"])
    place = text.find("secret_sum")
    assert {"shown": 0 < place < text.find("The end."), "hidden": place < 0}.get(
        code, place > text.find("The end.")
    )


def test_rendering_can_run_a_notebook_and_changes_no_file():
    text = notebook_text(new_notebook(cells=[new_code_cell("print(1111 * 3)")]))
    Path("new.ipynb").write_text(text)
    assert "has not been run" in matchlab("render", "new.ipynb").output
    assert matchlab("render", "new.ipynb", "--run").exit_code == 0
    assert "3333" in Path("new.html").read_text() and Path("new.ipynb").read_text() == text
    assert "already exists" in matchlab("render", "new.ipynb", "--run").output


@pytest.mark.parametrize("content", ["a,b\n1,2", "[]", "{}"])
def test_a_file_that_is_no_notebook_is_explained(content):
    Path("odd.ipynb").write_text(content)
    result = matchlab("render", "odd.ipynb")
    assert result.exit_code == 2 and "not a Jupyter notebook" in result.output
