"""The public names, the cost of importing them, and the direction of imports."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import matchlab

PACKAGE = Path(matchlab.__file__).parent
LAYERS = [
    "_core",
    "tables",
    "io",
    "data",
    "evaluation",
    "models",
    "recommending",
    "plots",
    "reporting",
    "auditing",
    "studies",
    "commands",
    "cli",
]


@pytest.mark.parametrize("name", matchlab.__all__)
def test_public_name_is_documented_and_not_a_module(name):
    assert callable(getattr(matchlab, name)) and getattr(matchlab, name).__doc__
    assert name not in {path.stem for path in PACKAGE.iterdir()}


def test_scoring_and_loading_import_nothing_heavy():
    script = (
        "import sys; from matchlab import skill_scores, load, Clamper;"
        "heavy = {'tensorflow', 'xgboost', 'matplotlib', 'seaborn', 'nbdev', 'fastcore'};"
        "print(sorted(heavy & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def imported_modules(path):
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield resolve_name("." * node.level + (node.module or ""), package).split(".")


def test_imports_run_one_way():
    for path in PACKAGE.rglob("[!_]*.py"):
        layer = Path(path.relative_to(PACKAGE).parts[0]).stem
        for top, *rest in imported_modules(path):
            assert top not in {"nbdev", "fastcore"}, path
            if top == "matchlab" and rest:
                assert LAYERS.index(rest[0]) <= LAYERS.index(layer), f"{path} imports {rest}"
                assert not rest[0] == layer == "studies", f"{path} imports another study"
