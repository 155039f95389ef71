"""Each quick command as it is typed, start-up included, on a small input and a large one."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import nbformat
from measuring import markdown_table, timed

import matchlab as ml
from matchlab.course.catalogue import STUDIES
from matchlab.rendering.kernels import read_notebook

MATCHLAB = [sys.executable, "-c", "from matchlab.cli import app; app()"]
COMMANDS = [
    "--help",
    "data list",
    "copy charity",
    "assign charity course",
    "audit {size}.csv --target donr --ignore damt",
    "check {size}.ipynb",
    "render {size}.ipynb --out page.html",
    "render {size}.ipynb --out page.pdf",
]


def write_inputs(folder):
    cells = [cell for study in STUDIES for cell in read_notebook(study.notebooks[1]).cells]
    for size, scale, n_cells in [("small", 0.1, 20), ("large", 10, 600)]:
        people = ml.simulate("charity", scale=scale).dropna(subset="donr")
        people.to_csv(folder / f"{size}.csv", index=False)
        nbformat.write(nbformat.v4.new_notebook(cells=cells[:n_cells]), folder / f"{size}.ipynb")


def run(command):
    with tempfile.TemporaryDirectory() as outputs:
        done = subprocess.run([*MATCHLAB, *command], cwd=outputs, capture_output=True, text=True)
    if done.returncode == 2 or "Traceback" in done.stderr:  # 1 and 3 are findings
        raise RuntimeError(f"{command} failed:\n{done.stderr}")


def commands():
    rows = []
    with tempfile.TemporaryDirectory() as inputs:
        write_inputs(Path(inputs))
        for command in COMMANDS:
            times = ["", ""]
            for at, size in enumerate(["small", "large"][: 1 + ("{" in command)]):
                words = [word.format(size=Path(inputs, size)) for word in command.split()]
                times[at] = f"{timed(partial(run, words), 2)[0]:.2f} s"
            rows.append([f"`matchlab {command.format(size='mine')}`", *times])
    return markdown_table(["Command", "600 rows, or 20 cells", "60,000 rows, or 600 cells"], rows)
