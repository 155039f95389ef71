"""Each leak is caught, its twin is left alone, its cure runs, and its cost is true."""

import ast
import random
import sys
import textwrap
from pathlib import Path

import pytest
from leaky_twins import SCORE, SETUP, SOUND, TWINS, WRITERS, WRITING

import matchlab as ml
from matchlab.checking import rules
from matchlab.checking.checker import result_of
from matchlab.checking.code import Cell
from matchlab.checking.interpreter import Reader
from matchlab.checking.replays import Probed
from matchlab.checking.sessions import Session

pytestmark = pytest.mark.filterwarnings("ignore")
BY_VALUES = {"people", "a dated walk"}


def read(code):
    return result_of("", [Cell.of(code)])


def ran(code):
    session = Session(variables := {"__name__": "__main__"})
    session.begin(1, Cell.of(code))
    exec(compile(Probed().visit(ast.parse(code)), "", "exec"), variables)
    session.end()
    return session.result()


class Inlined(ast.NodeTransformer):
    """Writes `train_test_split` out, as most people do, where the twins have a helper."""

    def visit_Call(self, node):
        self.generic_visit(node)
        if getattr(node.func, "id", "") == "split":
            node.func.id, node.keywords = (
                "train_test_split",
                [ast.keyword("random_state", ast.Constant(0))],
            )
        return node


def inlined(code):
    return ast.unparse(Inlined().visit(ast.parse(SETUP + code)))


def paste(code, finding):
    lines = code.split("\n")
    for edit in sorted(finding["edits"], key=lambda edit: -edit["line"]):
        first = lines[edit["line"] - 1]
        indent = first[: len(first) - len(first.lstrip())]
        lines[edit["line"] - 1 : edit["last_line"]] = [
            textwrap.indent(edit["code"] or "pass", indent)
        ]
    return "\n".join(lines)


@pytest.mark.parametrize("name", TWINS)
def test_a_leak_is_found_priced_and_cured_and_its_twin_is_clean(name):
    check, leaky, sound, priced = TWINS[name]
    assert read(SETUP + sound).verdict == "no mistake found"
    assert set(read(SETUP + leaky).findings.check) == ({check} if name not in BY_VALUES else set())
    found, mended = ran(code := inlined(leaky)), ran(inlined(sound))
    assert set(found.findings.check) == {check} and mended.verdict == "no mistake found"
    if priced and name not in IN_WORDS | OTHER_CURES:
        gap = {"as_written": found.scores.value.iloc[-1], "sound": mended.scores.value.iloc[-1]}
        assert found.findings.evidence[0] == pytest.approx(gap, rel=5e-4)
    for _ in range(4):
        if not (findings := found.listed("findings")):
            break
        ast.parse(findings[0]["cure"])
        if not findings[0]["edits"]:
            assert name in IN_WORDS
            return
        found = ran(code := paste(code, findings[0]))
    assert found.verdict == "no mistake found"


@pytest.mark.parametrize("name", sorted(BY_VALUES))
def test_values_are_examined_behind_a_split_in_a_function(name):
    check, leaky, sound, _ = TWINS[name]
    assert set(ran(SETUP + leaky).findings.check) == {check} and ran(SETUP + sound).findings.empty


OTHER_CURES = {"three parts", "training rows"}  # than the sound twin's
IN_WORDS = {  # their cures have no edits
    "tuning that keeps the fitted winner",
    *["slices", "search", "folds by hand", "filling in folds by hand", "a class drawn again"],
    *["a threshold", "the target itself", "xgboost's own stops early", "statsmodels' formulas"],
    *["a formula that names the target", "statsmodels' own rows", "a function of one's own"],
    *["a classifier of one's own", "the label inside a PCA", "all rows undersampled"],
}


@pytest.mark.parametrize("name", SOUND)
def test_sound_code_gets_no_finding(name):
    result = ran(SETUP + textwrap.dedent(SOUND[name]).replace("SCORE", SCORE))
    assert result.verdict == "no mistake found", result


def test_a_gap_within_luck_is_not_called_a_cost_and_a_large_one_is_an_error():
    small, large = (ran(SETUP + TWINS[name][1]).findings.iloc[0] for name in ["scaler", "lags"])
    assert "no more than luck" in small.message and small.severity == "warning"
    assert "with the cure" in large.message and large.severity == "error"


@pytest.mark.parametrize("name", WRITING)
def test_a_replay_leaves_files_as_the_code_left_them(name, tmp_path, monkeypatch):
    left = []
    for folder in [tmp_path / "plain", tmp_path / "watched"]:
        folder.mkdir()
        monkeypatch.chdir(folder)
        code = f"{SETUP}LOG = {str(folder / 'log.txt')!r}{WRITERS}{WRITING[name]}"
        exec(code, {"__name__": "__main__"}) if folder.name == "plain" else ran(code)
        files = [file for file in folder.rglob("*") if file.suffix in {".txt", ".pkl", ".ubj"}]
        left.append(sorted(file.read_bytes() for file in files))
    assert left[0] and left[0] == left[1]


SPLIT = """table = pd.read_csv("a.csv")
X, y = table.drop(columns="t"), table.t
A, B, a, b = train_test_split(X, y)
A, V, a, v = train_test_split(A, a)
"""
LIBRARIES = {
    "lightgbm": "m = lgb.train({}, lgb.Dataset(A, a), valid_sets=[lgb.Dataset(ROWS)],"
    " callbacks=[lgb.early_stopping(5)])\nroc_auc_score(b, m.predict(B))",
    "catboost": "CatBoostClassifier().fit(Pool(A, a), eval_set=(ROWS)).score(B, b)",
    "keras": "net = keras.Sequential([])\nstop = EarlyStopping()\n"
    "net.fit(A, a, validation_data=(ROWS), callbacks=[stop])\nnet.evaluate(B, b)",
    "torch": """
class Net(nn.Module):
    def forward(self, rows): ...
net, criterion, best = Net().to(device), nn.CrossEntropyLoss(), 0
def accuracy(*parts):
    for rows, labels in DataLoader(TensorDataset(*parts)):
        right = (net(rows).argmax(1) == labels).sum().item()
    return right
for epoch in range(9):
    for rows, labels in DataLoader(TensorDataset(torch.tensor(A), torch.tensor(a))):
        criterion(net(rows), labels).backward()
    if (now := accuracy(ROWS)) > best:
        best = now
accuracy(B, b)""",
}


@pytest.mark.parametrize("library", LIBRARIES)
def test_stopping_by_the_test_rows_is_found_without_importing_the_library(library):
    loaded = library in sys.modules
    code = f"import {library}\n{SPLIT}{LIBRARIES[library]}"
    assert read(code.replace("ROWS", "B, b")).findings.check.tolist() == ["test_reuse"]
    assert read(code.replace("ROWS", "V, v")).verdict == "no mistake found"
    assert (library in sys.modules) == loaded


def test_pycaret_is_sound_unless_a_step_comes_before_it():
    code = "table = pd.read_csv('a.csv')\n{}\nsetup(table, target='t')\npredict_model(compare_models())"
    assert read(code.format("")).verdict == "no mistake found"
    assert (
        read(code.format("table = table.fillna(table.mean())")).findings.check[0] == "preprocessing"
    )


def test_a_comment_allows_the_mistake_that_it_names():
    code = SPLIT + "cross_val_score(SVC(), PCA().fit_transform(X), y)  # matchlab: allow "
    assert read(code + "preprocessing").verdict == "no mistake found"
    assert read(code + "selection").verdict == "flawed"


def mutated(code, rng, donors):
    """A program with some expressions and statements traded for those of others."""
    tree = ast.parse(code)
    for node in list(ast.walk(tree)):
        for field, value in ast.iter_fields(node):
            if isinstance(value, list) and value and rng.random() < 0.1:
                value.pop(rng.randrange(len(value))) if field in {
                    "args",
                    "keywords",
                    "elts",
                } else None
            elif isinstance(getattr(value, "ctx", ast.Load()), ast.Load) and isinstance(
                value, ast.expr
            ):
                setattr(node, field, rng.choice(donors) if rng.random() < 0.06 else value)
    return ast.unparse(tree)


def test_the_reader_answers_on_generated_programs():
    rng = random.Random(0)
    programs = [twin[1] for twin in TWINS.values()] + [SPLIT + code for code in LIBRARIES.values()]
    pool = "\n".join(programs + [textwrap.dedent(code) for code in SOUND.values()]) + ODD
    donors = [
        n
        for n in ast.walk(ast.parse(pool))
        if isinstance(n, ast.expr) and not isinstance(getattr(n, "ctx", None), ast.Store)
    ]
    verdicts = set()
    for _ in range(300):
        code = "\n".join(mutated(one, rng, donors) for one in rng.sample(programs, 2))
        result = read(SETUP[SETUP.index("rng =") :] + code)
        assert not [note for note in result.notes if "valid Python" not in note], code
        verdicts.add(result.verdict)
    assert len(verdicts) == 3


ODD = 20 * (
    "\n[], {}, (), None, ..., b'x', -0.0, 1j, {**a}, [*()], lambda *a, **k: a, "
    "f'{a!r}', a[::-1, None], not [], {1: []}"
)


@pytest.mark.parametrize(
    "code",
    [
        "def f(x):\n    return f(f(x)) + f(x)\nf(X)",
        "".join(f"def f{n}(x):\n    return " + f"f{n + 1}(x) + " * 9 + "x\n" for n in range(12))
        + "f0(X)",
        "x = " + " + ".join(["X"] * 20_000),
        "a = [X]\n" + "a = [a, a] + a\na.append(a)\n" * 300 + "SVC().fit(a, a)",
        "s = 'ab'\n" + "s = s + s\n" * 100,
        "".join(f"{' ' * n}for x{n} in ['a', 'b', 'c', 'd', 'e']:\n" for n in range(19))
        + " " * 19
        + "X[x0] = 1",
    ],
    ids=["recursive", "branching", "long", "nested lists", "doubling", "nested loops"],
)
def test_a_monstrous_program_is_never_called_sound(code):
    assert read(SPLIT + code).verdict == "not checked"


def count_calls(monkeypatch, owner, name):
    calls, plain = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(1) or plain(*given))
    return calls


@pytest.mark.parametrize("table", ["table", "pd.read_csv(name)"])
def test_many_experiments_are_not_each_compared_with_all_the_others(table, monkeypatch):
    experiment = f"""A, B, a, b = train_test_split(scale({table}[["x"]]), y)
for k in range(9): SVC(C=k).fit(A, a).score(B, b)\n"""
    calls = count_calls(monkeypatch, rules, "overlap")
    assert len(read(SPLIT + experiment * 100).findings) == 200
    assert len(calls) < 10 * 100


def test_a_session_reads_each_new_cell_once(monkeypatch):
    calls, session = count_calls(monkeypatch, Reader, "start"), Session({})
    for number in range(50):
        session.begin(number, Cell.of("x = 1", number))
        session.end()
    assert len(calls) == 50


FIRST_PARTS = {
    "studies/charity/1_reproduce.ipynb": {"test_reuse"},
    "studies/shark_tank/1_reproduce.ipynb": {"auc_from_labels", "test_reuse"},
    "studies/speed_dating/1_reproduce.ipynb": {"selection", "preprocessing", "test_reuse"},
    "your_own_report.ipynb": {"preprocessing"},
}


def test_our_notebooks_hold_the_reports_mistakes_and_no_others():
    root = Path(__file__).parents[1] / "nbs"
    paths = [*root.glob("studies/*/*.ipynb"), *root.glob("your_*.ipynb"), root / "index.ipynb"]
    found = {
        path.relative_to(root).as_posix(): set(ml.check_notebook(path).findings.check)
        for path in paths
    }
    assert {name: checks for name, checks in found.items() if checks} == FIRST_PARTS


@pytest.mark.parametrize(
    ("code", "checks"),
    [
        (
            "A, V, a, v = split(A, a)\ntop = 0\nfor k in range(1, 9):\n"
            "    fitted = KNN(k).fit(A, a)\n    if (found := fitted.score(V, v)) > top:\n"
            "        top, best = found, fitted\n"
            "for measure in [f1_score, mean_absolute_error]:\n    measure(b, best.predict(B))",
            [],
        ),
        (
            "said = [KNN(k).fit(A, a).predict(B) for k in range(1, 9)]\n"
            "max(f1_score(b, one) for one in said)",
            ["test_reuse"],
        ),
        (
            "k = 0.5\nwhile k < 99:\n    KNN(p=k).fit(A, a).score(B, b)\n    k = k * 2",
            ["test_reuse"],
        ),
    ],
)
def test_a_loop_is_a_sweep_only_if_it_changes_the_model_that_is_scored(code, checks):
    assert list(read(f"{SETUP}\nA, B, a, b = split(X, y)\n{code}\n").findings.check) == checks
