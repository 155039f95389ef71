"""Every notebook but the studies' runs in a fresh kernel, with no data and no downloads."""

import re
from pathlib import Path

import pytest

from matchlab.rendering.kernels import read_notebook, run_notebook

NBS = Path(__file__).parents[1] / "nbs"
NOTEBOOKS = sorted(
    path
    for path in NBS.rglob("*.ipynb")
    if not {"studies", ".ipynb_checkpoints"} & {*path.parts[-3:]}
)
USES_DOWNLOADS = re.compile(r"simulate_if_missing=True|SentenceEmbedder\(").search


def name(path):
    return path.relative_to(NBS).as_posix()


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name)
def test_notebook_runs(path, tmp_path, no_model):
    _, failure = run_notebook(read_notebook(path), path.name, tmp_path)
    assert failure is None, str(failure)


@pytest.mark.real_data
@pytest.mark.parametrize(
    "path", [path for path in NOTEBOOKS if USES_DOWNLOADS(path.read_text("utf-8"))], ids=name
)
def test_notebook_runs_with_its_downloads(path, tmp_path):
    _, failure = run_notebook(read_notebook(path), path.name, tmp_path)
    assert failure is None, str(failure)


@pytest.mark.parametrize("path", [p for p in NOTEBOOKS if "api" in p.parts[-5:]], ids=name)
def test_an_api_notebook_shows_an_output_and_checks_something(path):
    cells = [cell for cell in read_notebook(path).cells if cell.cell_type == "code"]
    assert any(cell.outputs for cell in cells), "add an example, and run `make refresh`"
    assert any(re.search(r"\bassert|pytest\.raises", cell.source) for cell in cells)
