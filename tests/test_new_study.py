"""`make study` turns a table into a study that passes the project's own checks."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import new_study
import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
URL = "https://example.org/loans.csv"
# What `make refresh ONLY=loans` and `make lint` run, and then the tests that a study is held to.
FORKING = """
import sys, pytest
sys.path += ["scripts", "tests"]
from forked_kernels import CAN_FORK, ForkedKernel
from jupyter_client.provisioning import local_provisioner
if CAN_FORK:
    local_provisioner.launch_kernel = ForkedKernel
"""
TESTS = [f"tests/test_{name}.py" for name in ["studies", "lessons", "data"]]
STEPS = [
    ["ruff", "check", "--select", "I", "--fix", "--quiet"],
    ["ruff", "format"],
    ["python", "scripts/fold_cells.py"],
    ["nbdev-export"],
    ["python", "-c", f"{FORKING}import refresh; sys.exit(refresh.main(['loans']))"],
    ["nbdev-clean"],
    ["ruff", "check"],
    ["python", "-c", f"{FORKING}sys.exit(pytest.main())", "-q", "-n0", "-k", "loans", *TESTS],
]


@pytest.fixture
def loans(tmp_path):
    rng = np.random.default_rng(0)
    income = rng.normal(50, 10, 300).round(1)
    table = {
        'Income "net"': income,
        "Town": rng.choice(["Umeå", "Köln"], 300),
        "Signed": np.datetime64("2024-01-01") + rng.integers(300, size=300),
        "Outcome": np.where(income + rng.normal(0, 10, 300) > 50, "repaid", "lost"),
    }
    pd.DataFrame(table).to_csv(path := tmp_path / "My loans.csv", sep=";", index=False)
    return path


def test_the_skeleton_passes(loans, tmp_path, empty_data):
    junk = shutil.ignore_patterns(".*", "__pycache__", "reports", "_docs", "*.csv")
    clone = shutil.copytree(ROOT, tmp_path / "clone", ignore=junk)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    variables = os.environ | {"PYTHONPATH": str(clone), "PATH": path}
    start = ["python", "scripts/new_study.py", "loans", loans, "--target", "outcome", "--url", URL]
    for program, *words in [[*start, "--positive", "lost"], *STEPS]:
        program = sys.executable if program == "python" else shutil.which(program, path=path)
        done = subprocess.run(
            [program, *words], cwd=clone, env=variables, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stdout + done.stderr
    results = (clone / "docs" / "results.md").read_text(encoding="utf-8").partition("## Loans")[2]
    assert "| new | real |" in results and (empty_data / "loans.csv").exists()
    assert "Umeå" not in "".join(p.read_text("utf-8") for p in clone.glob("nbs/**/*loans*.ipynb"))


@pytest.mark.parametrize(
    ("name", "target", "url", "cause"),
    [
        ("charity", "Outcome", URL, "is taken"),
        ("../up", "Outcome", URL, "lower-case words"),
        ("loans", "Outcome", "", "public https address"),
        ("loans", "Outcome", URL, "POSITIVE="),
        ("loans", "Signed", URL, "two classes"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(loans, name, target, url, cause, monkeypatch):
    monkeypatch.setattr(new_study, "write_all_new", lambda *_: pytest.fail("a file was written"))
    with pytest.raises(ValueError, match=cause):
        new_study.start_study(name, loans, target, url, None)
