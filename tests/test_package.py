"""The public names, the cost of importing them, and the direction of imports."""

import ast
import re
import subprocess
import sys
from collections import Counter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import matchlab

PACKAGE = Path(matchlab.__file__).parent
CONTRIBUTING = (Path(__file__).parents[1] / "CONTRIBUTING.md").read_text(encoding="utf-8")
LAYERS = re.findall(r"^\| `(\w+)` \|", CONTRIBUTING.partition("## The layers")[2], re.MULTILINE)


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


def modules():
    return [path for path in PACKAGE.glob("*/**/*.py") if path.stat().st_size]


def test_the_folders_are_those_that_contributors_are_shown():
    assert {path.relative_to(PACKAGE).parts[0] for path in modules()} == set(LAYERS)


def test_no_two_modules_have_nearly_the_same_name():
    """A simulator is named after its study."""
    own = [path for path in modules() if path.parent.name != "simulators" and path.stem[0] != "_"]
    names = Counter(re.sub("(s|ing)$", "", path.stem) for path in own)
    assert [name for name in names if names[name] > 1] == []


def test_the_version_is_that_of_the_settings():
    assert f"version = {matchlab.__version__}" in (PACKAGE.parent / "settings.ini").read_text()


def test_imports_run_one_way():
    for path in modules():
        layer = path.relative_to(PACKAGE).parts[0]
        for top, *rest in imported_modules(path):
            assert top not in {"nbdev", "fastcore"}, path
            if top == "matchlab" and rest:
                assert LAYERS.index(rest[0]) <= LAYERS.index(layer), f"{path} imports {rest}"
                assert not rest[0] == layer == "studies", f"{path} imports another study"
