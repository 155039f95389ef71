"""`matchlab check`, in real kernels: what it reports, where, and that it changes nothing."""

import io
import json
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from typer.testing import CliRunner

import matchlab as ml
from matchlab.checking import checker
from matchlab.cli import app
from matchlab.rendering.kernels import run_notebook

IMPORTS = """import numpy as np, pandas as pd
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier as Tree
rng = np.random.default_rng(0)
X, y = rng.normal(size=(100, 3)), rng.integers(2, size=100)
"""
MEMORY = "Tree().fit(X, y).score(X, y)"


def notebook_of(*cells):
    """Cells that start with "# " are markdown."""
    new = {False: nbformat.v4.new_code_cell, True: nbformat.v4.new_markdown_cell}
    return nbformat.v4.new_notebook(cells=[new[cell.startswith("# ")](cell) for cell in cells])


def saved(path, *cells):
    nbformat.write(notebook_of(*cells), path)
    return path


def rows(table, *columns):
    return table[list(columns)].to_numpy(object).tolist()


UNSEEDED = [
    IMPORTS + "import pickle, random, warnings\nnp.random.seed(3); random.seed(3)",
    "scaled = StandardScaler(copy=False).fit_transform(X)\nscaled is X, X[0]",
    "A, B, a, b = train_test_split(X, y, stratify=y)\nmodel = Tree(max_features=1).fit(A, a)\n"
    "model.score(B, b), np.random.rand(), random.random()",
    "shared = np.random.RandomState(0)\nfolds = KFold(3, shuffle=True, random_state=shared)\n"
    "cross_val_score(Tree(random_state=shared), X[:, :3] + 0, y, cv=folds), shared.rand()",
    "train_test_split(y, random_state=shared)[1], shared.rand()",
    "cross_val_score(Tree(), X, y, cv=KFold(shuffle=True).split(X)), np.random.rand()",
    "import hashlib\nkept = pickle.dumps([model, cross_val_score, pd.read_csv])\n"
    "b'matchlab' in kept, sorted(vars(model)), pickle.loads(kept)[0].predict(B)",
    "from sklearn.linear_model import LogisticRegression\n"
    "LogisticRegression(max_iter=1, C=1e6).fit(A, a).score(B, b)",
    "from sklearn.neural_network import MLPClassifier\n"
    "MLPClassifier(2, max_iter=2, verbose=True).fit(A, a).score(B, b), np.random.rand()",
    "table = pd.DataFrame(X).mask(X > 1)\ntable.fillna(table.mean(), inplace=True)\ntable.sample(3)",
    "try:\n    model.score(B, a)\nexcept ValueError as error:\n    print(error)",
    "from sklearn.metrics import f1_score, make_scorer\n"
    "cross_val_score(Tree(random_state=0), X, y, scoring=make_scorer(f1_score), n_jobs=2)",
    "sorted(name for name in globals() if not name.startswith('_'))",
]


@pytest.mark.cold_kernel
def test_watching_changes_no_output(tmp_path):
    record = tmp_path / "found.json"
    watch = "__import__('importlib').import_module('matchlab.checking.sessions')"
    watch += f".Live(get_ipython(), {str(record)!r});"
    runs = [run_notebook(notebook_of(first, *UNSEEDED), "", tmp_path) for first in ["0;", watch]]
    plain, watched = ([cell.outputs for cell in ran.cells] for ran, _ in runs)
    assert not runs[0][1] and "ConvergenceWarning" in str(plain)
    assert watched == plain
    found = checker._recorded(record)
    assert found["scores"][0]["value"] and not found["notes"]


@pytest.mark.cold_kernel
def test_findings_have_their_cell_and_line_and_outlast_expected_failures(tmp_path):
    path = saved(
        tmp_path / "my project.ipynb",
        "# Title",
        IMPORTS,
        "",
        "\n\ndef scaled(rows):\n    return StandardScaler().fit_transform(rows)",
        "1 / 0",
        "this is no Python",
        "# Words",
        "%matplotlib inline\nA, B, a, b = train_test_split(scaled(X), y)\n\nTree().fit(A, a).score(B, b)",
        "%%time\nfrom sklearn.metrics import roc_auc_score\n\nroc_auc_score(b, Tree().fit(A, a).predict(B))",
        "\n%%capture\nmodel = Tree().fit(A, a)\nmodel.score(A, a)",
        "pass\n%time model.score(B, b)",
        "from sklearn.kernel_approximation import Nystroem\n"
        "cross_val_score(Tree(), Nystroem(n_components=3).fit_transform(X), y)",
        "import os; os._exit(1)",
        "print('never')",
    )
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells[4:6]:
        cell.metadata.tags = ["raises-exception"]
    nbformat.write(notebook, path)
    before = path.read_bytes()
    result = ml.check_notebook(path, run=True)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]
    assert sorted(rows(result.findings, "cell", "line", "check", "code")) == [
        [4, 4, "preprocessing", "return StandardScaler().fit_transform(rows)"],
        [9, 4, "auc_from_labels", "roc_auc_score(b, Tree().fit(A, a).predict(B))"],
        [
            12,
            2,
            "preprocessing",
            "cross_val_score(Tree(), Nystroem(n_components=3).fit_transform(X), y)",
        ],
    ]
    assert rows(result.scores, "cell", "line") == [[8, 4], [9, 4], [10, 4], [11, 2], [12, 2]]
    assert result.not_run.cell.tolist() == [5, 6, 13, 14] and "died" in result.not_run.error[2]
    assert not result.finished


SCRIPT = f"""{IMPORTS}import functools, sys
@functools.cache

def scaled():
    return StandardScaler().fit_transform(X)  # <script>alert(1)</script>
one = 1; two = one / 1
text = '''
'''; A, B, a, b = train_test_split(scaled(), y)
if __name__ == "__main__":
    model = Tree().fit(scaled(), y)
    model.score(B, b)
    Tree().fit(A, a).score(B, b)
    sys.exit(0)
print("never")
"""


def test_several_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "script.py").write_bytes(SCRIPT.replace("\n", "\r\n").encode())
    (tmp_path / "broken.py").write_text("def (")
    saved(tmp_path / "quiet.ipynb", "1 + 1")
    command = "check --run script.py quiet.ipynb broken.py --json --out page.html"
    result = CliRunner().invoke(app, command)
    script, quiet, broken = (told := json.loads(result.stdout))["files"]
    assert result.exit_code == 2 and not told["ok"]
    assert {(f["file"], f["check"], f["cell"], f["line"]) for f in told["findings"]} == {
        ("script.py", "training_score", None, 17),
        ("script.py", "preprocessing", None, 11),
    }
    assert [row["line"] for row in script["not_run"]] == [20]
    assert not quiet["checked"] and "cannot be run" in broken["notes"][0]
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<script>alert" not in page and "&lt;script&gt;alert" in page
    assert "not checked" in page and "flawed" in page


def test_the_time_limit_keeps_earlier_findings(tmp_path, monkeypatch):
    """The clock is put forward once a cell says so, since a busy machine starts a kernel slowly."""
    import time

    from matchlab.rendering import kernels

    class Clock:
        @staticmethod
        def monotonic():
            return time.monotonic() + 1000 * (tmp_path / "late").exists()

    monkeypatch.setattr(kernels, "time", Clock)
    cells = [IMPORTS, MEMORY, "open('late', 'w').close()", "import time; time.sleep(600)", "1"]
    result = CliRunner().invoke(
        app, ["check", "--run", str(saved(tmp_path / "slow.ipynb", *cells))]
    )
    assert result.exit_code == 1 and "slow.ipynb:2:1: ERROR training_score" in result.stdout
    assert "cell 4. The time limit of 600 seconds" in result.stdout


@pytest.mark.parametrize("name", ["missing.ipynb", "table.csv"])
def test_a_wrong_name_is_refused_before_any_code_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "first.py").write_text("open('ran', 'w')")
    result = CliRunner().invoke(app, ["check", "--run", "first.py", name])
    assert result.exit_code == 2 and name in result.stderr and not (tmp_path / "ran").exists()


def test_a_notebook_that_loads_the_extension_is_still_checked(tmp_path):
    code = """from sklearn.datasets import load_diabetes
from sklearn.tree import DecisionTreeRegressor
X, y = load_diabetes(return_X_y=True)
tree = DecisionTreeRegressor().fit(X[:300], y[:300])
tree.score(X[300:], y[300:]), tree.score(X, y)"""
    cells = ["%load_ext matchlab", "%unload_ext matchlab", code, "%matchlab"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbformat.write(notebook, path := tmp_path / "live.ipynb")
    result = ml.check_notebook(path, run=True)
    assert result.findings.check.tolist() == ["training_score"] and result.not_run.empty


def test_a_notebook_that_runs_to_its_end_gets_its_costs(tmp_path):
    result = ml.check_notebook(saved(tmp_path / "memory.ipynb", IMPORTS, MEMORY, "1"), run=True)
    (cost,) = result.findings.evidence
    assert cost["as_written"] == 1 and cost["sound"] < 0.7 and result.scores.value.tolist() == [1]


def test_a_run_shows_progress_in_the_middle_of_a_step(monkeypatch):
    class Screen(io.StringIO):
        def write(self, text):
            if "slow.py" in text:
                shown.set()

    shown, quick = threading.Event(), {"delay": 0.01, "mininterval": 0, "file": Screen()}
    monkeypatch.setattr(checker, "progress_bar", partial(checker.progress_bar, **quick))
    with checker._progress("slow.py", shown=True):
        assert shown.wait(60)


SOUND = IMPORTS + "A, B, a, b = train_test_split(X, y)\nmodel = Tree().fit(A, a)\n"
QUICK = """import numpy as np
class Mean:
    def fit(self, X, y): return self
    def predict(self, X): return X > 0
    def score(self, X, y): return 0.5
X, y = np.random.default_rng(0).normal(size=100), np.arange(100) % 2
model, B, b = Mean().fit(X[:50], y[:50]), X[50:], y[50:]
"""  # scikit-learn takes seconds to import in each new Python
OVERWRITE = "open('labels.csv', 'w').write('lost')"
TAKEN = "import os, sys\nif os.path.exists('labels.csv'):\n    "


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("guard.py", [QUICK + "model.score(B, b)", TAKEN + "raise FileExistsError", OVERWRITE]),
        ("exit.py", [f"{TAKEN}exit(1)\n    {OVERWRITE}", OVERWRITE]),
        ("chdir.ipynb", ["import os\nos.chdir('scratch')", "os.remove('labels.csv')"]),
        ("exit.ipynb", [f"{TAKEN}exit()\n{OVERWRITE}", OVERWRITE]),
    ],
)
def test_nothing_runs_after_the_code_has_stopped(name, cells, tmp_path):
    (labels := tmp_path / "labels.csv").write_text("mine")
    if name.endswith(".py"):
        (tmp_path / name).write_text("\n".join(cells))
    else:
        saved(tmp_path / name, *cells)
    result = CliRunner().invoke(app, ["check", "--run", str(tmp_path / name)])
    assert labels.read_text() == "mine"
    assert result.exit_code == 3 and "It was not reached" in result.stdout


def test_no_line_runs_of_a_script_that_python_cannot_compile(tmp_path):
    (script := tmp_path / "script.py").write_text(f"{OVERWRITE}\nreturn")
    with pytest.raises(ValueError, match="outside function"):
        ml.check_notebook(script, run=True)
    assert list(tmp_path.iterdir()) == [script]


@pytest.mark.cold_kernel
def test_a_script_leaves_the_files_that_python_leaves(tmp_path):
    code = """import os
class Loud:
    def __repr__(self):
        return str(open("shown.txt", "w").write("shown"))
Loud()
text = '''
>>> 1 + 1
'''
never_closed = open("text.txt", "w")
never_closed.write(text)
os.chdir("..")
import beside
"""
    left = []
    for folder in [tmp_path / "python", tmp_path / "checked"]:
        folder.mkdir()
        (folder / "beside.py").touch()
        (script := folder / "script.py").write_text(code)
        if folder.name == "python":
            subprocess.run([sys.executable, script], cwd=folder, check=True)
        else:
            assert ml.check_notebook(script, run=True).finished
        left.append({file.name: file.read_text() for file in folder.glob("*.txt")})
    assert left[0] == left[1] == {"text.txt": "\n>>> 1 + 1\n"}


@pytest.mark.parametrize(
    ("endings", "status"),
    [
        (["print((model.predict(B) == b).mean())\nraise SystemExit(0)"], 0),
        (["model.score(B, b)\nraise SystemExit(4)"], 3),
        (["model.score(B, b)", "pass"], 3),
        (["pass", "model.score(X, y)\n1 / 0"], 1),
    ],
)
def test_the_status_is_0_only_if_every_file_was_checked_to_its_end(endings, status, tmp_path):
    for number, ending in enumerate(endings):
        (tmp_path / f"{number}.py").write_text(QUICK + ending)
    result = CliRunner().invoke(app, ["check", "--run", *map(str, sorted(tmp_path.iterdir()))])
    assert result.exit_code == status


def test_reading_a_folder_runs_nothing_and_gives_each_file_a_verdict(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sound.py").write_text(f"{SOUND}model.score(B, b)\n{OVERWRITE}")
    assert CliRunner().invoke(app, "check .").exit_code == 0
    saved(tmp_path / "half.ipynb", SOUND + "model.score(B, b)", "this is no Python")
    assert CliRunner().invoke(app, "check .").exit_code == 3
    assert CliRunner().invoke(app, "check . --only-flaws").exit_code == 0
    saved(tmp_path / "leaky.ipynb", "# Title", IMPORTS, "\ncross_val_score(Tree(), scale(\nX), y)")
    result = CliRunner().invoke(app, "check .")
    assert result.exit_code == 1 and "leaky.ipynb:3:2: WARNING preprocessing" in result.stdout
    words = [line.split("  ")[0] for line in result.stdout.splitlines()[-3:]]
    assert words == ["not checked", "flawed", "no mistake found"]
    assert not (tmp_path / "labels.csv").exists()


def test_a_script_may_start_an_event_loop_and_its_error_keeps_its_words(tmp_path):
    code = "import asyncio\nasyncio.run(asyncio.sleep(0))\nraise ImportError('\\nIt was removed.')"
    (script := tmp_path / "script.py").write_text(code)
    stops = ml.check_notebook(script, run=True).not_run
    assert rows(stops, "line", "error") == [[3, "ImportError: It was removed."]]


class Lab:
    """A real kernel, whose cells have ids as in JupyterLab."""

    def __init__(self, client):
        self.client = client

    def run(self, cell, code):
        content = {"code": code, "silent": False, "store_history": True}
        message = self.client.session.msg("execute_request", content, metadata={"cellId": cell})
        self.client.shell_channel.send(message)
        shown = ""
        while True:
            reply = self.client.get_iopub_msg(timeout=120)
            if reply["parent_header"].get("msg_id") == message["header"]["msg_id"]:
                assert reply["msg_type"] != "error", reply["content"]
                shown += reply["content"].get("data", {}).get("text/plain", "")
                if reply["content"].get("execution_state") == "idle":
                    return " ".join(shown.split())

    def is_flawed(self):
        return "flawed" in self.run("report", "%matchlab")


LEAK = "Z = StandardScaler().fit_transform(X)"
SPLIT = "A, B, a, b = train_test_split(Z, y, random_state={})"
SCORE = "Tree(random_state=0).fit(A, a).score(B, b)"


@pytest.mark.cold_kernel
def test_live_findings_follow_edits(tmp_path):
    manager, client = start_new_kernel(cwd=str(tmp_path))
    try:
        lab = Lab(client)
        lab.run("first", f"%load_ext matchlab\n{IMPORTS}")
        lab.run("step", LEAK), lab.run("split", SPLIT.format(0))
        first = lab.run("score", SCORE)
        assert "WARNING preprocessing, cell 2, line 1" in first and "luck would (0." in first
        assert "preprocessing" not in lab.run("another", "Tree().fit(A, a).score(B, b) + 0")

        lab.run("step", LEAK)
        assert lab.is_flawed()
        lab.run("split", SPLIT.format(1))
        again = lab.run("score", f"%%capture\n{SCORE}")
        assert (
            "preprocessing" in again
            and again.partition("luck")[2][:30] != first.partition("luck")[2][:30]
        )

        lab.run("step", "Z = X"), lab.run("split", SPLIT.format(1))
        assert "preprocessing" not in lab.run("score", SCORE) and not lab.is_flawed()

        lab.run("step", LEAK), lab.run("split", SPLIT.format(1))
        assert "preprocessing" in lab.run(
            "score", "%matchlab\n(Tree().fit(A, a).predict(B) == b).mean()"
        )
        lab.run("mend", "A, B, a, b = train_test_split(X, y)")
        lab.run("score", SCORE), lab.run("another", SCORE)
        assert not lab.is_flawed()

        lab.run("last", "%unload_ext matchlab")
        assert "score" not in lab.run("after", "Tree().fit(X[:9], y[:9]).score(X, y)")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_the_lesson_can_be_run_twice(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[1] / "nbs/nine_mistakes.ipynb", 4)
    notebook.cells += [
        nbformat.v4.new_code_cell(c.source) for c in notebook.cells if c.cell_type == "code"
    ]
    assert run_notebook(notebook, "twice", tmp_path)[1] is None
