"""A student edits both parts of the charity study, and the PDF describes the edited analysis."""

import re
import subprocess
import sys

import pypdf
import pytest
from nbformat.v4 import new_code_cell

import matchlab as ml
from matchlab.course.copies import copy_notebooks
from matchlab.rendering.kernels import notebook_text, read_notebook, run_notebook

PART_1 = {
    "COST = 2.0": "COST = 1.25",
    '"population_rate": 0.1}': '"population_rate": 0.2}',
    "PREDICTORS = list(LABELS)": 'PREDICTORS = [n for n in LABELS if n not in ["genf", "avhv"]]',
    'x["tdon"] > 24': 'x["tdon"] > 18',
    "table.hinc**2": "table.hinc**3",
    'strategy="median"': 'strategy="mean"',
}
PART_2 = {
    '"max_depth": 1, "n_estimators": 500': '"max_depth": 2, "n_estimators": 15',
    "n_estimators=500": "n_estimators=20",
    "map(boosted_donors, [1, 2])": "map(boosted_donors, [1, 3])",
    "weights=[6, 1, 1]": "weights=[1, 1, 3]",
    "KFold(10, shuffle=True, random_state=0)": "KFold(3, shuffle=True, random_state=7)",
    '    "GAM": gam_model(Ridge()),\n': "",
    '"GAM": gam_model(LogisticRegression(C=10, solver="newton-cholesky"))': (
        '"guess": on_predictors(DecisionTreeClassifier(max_depth=1))'
    ),
    '"stepwise": on_predictors': '"formula": on_predictors',
    'lowest(cv_donors["CV log loss"])': '"guess"',
    "lowest(cv_errors)": "lowest(cv_errors[:2])",
    'handed_in = "rate adjustment"': 'handed_in = "expected own gift"',
    'own_gift > cost",': 'own_gift > 2 * cost",',
    '"n_estimators": 100': '"n_estimators": 5',
    "hinted_model(Ridge(0.1))": 'hinted_model(GridSearchCV(Ridge(), {"alpha": [3, 9e9]}, cv=2))',
    "model_selection import KFold": "model_selection import GridSearchCV, KFold",
}
KEEP_THE_APPENDIX = """import pathlib
pathlib.Path("appendix.py").write_text("\\n\\n".join(analysis_code), encoding="utf-8")"""


def edit(path, edits):
    notebook = read_notebook(path)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for old, new in edits.items():
        assert any(old in cell.source for cell in code), old
        for cell in code:
            cell.source = cell.source.replace(old, new)
    path.write_text(notebook_text(notebook), encoding="utf-8")
    return notebook


def squeezed(text):
    """Text without the spaces and hyphens that depend on where a PDF breaks its lines."""
    return re.sub(r"[\s\xad-]", "", text)


def test_the_report_follows_a_student_s_edits(tmp_path, monkeypatch):
    monkeypatch.setenv("MATCHLAB_SCALE", "0.15")
    _, first, second = copy_notebooks("charity", tmp_path)
    edit(first, PART_1)
    notebook = edit(second, PART_2)
    notebook.cells.append(new_code_cell(KEEP_THE_APPENDIX))
    _, failure = run_notebook(notebook, second.name, tmp_path)
    assert failure is None, str(failure)

    (pdf,) = tmp_path.glob("hand_in/*.pdf")
    pages = [page.extract_text() for page in pypdf.PdfReader(pdf).pages]
    body = squeezed("".join(pages[: ["Appendix: code" in page for page in pages].index(True)]))
    assert not re.search(r"checks\.\w+\(|= \.\.\.", "".join(pages)), (
        "an exercise is in the appendix"
    )
    sheet = ml.read_table(next(tmp_path.glob("hand_in/*.xlsx")))
    valid = ml.load("charity", simulate_if_missing=True).query("part == 'valid'")
    everyone = 14.5 * valid.donr.sum() - 1.25 * len(valid)
    true = [
        "a letter to cost $1.25",
        "response rate to be 20%. Mailing everyone then earns $1.65 a letter",
        f"against ${everyone:,.2f} for mailing everyone",
        f"mailing {sheet.chat.sum()} of the {len(sheet)} people",
        "depth up to 2, 15 trees",
        "Fill any gaps (with the mean)",
        "Add a column hinc_squared",
        "guess. Fit one decision tree (depth up to 1)",
        "depth up to 3, 20 trees",
        "“formula” with weight 20%; “depth-1 boosting” with weight 20%; [Fit gradient boosting",
        "depth up to 2, 20 trees)] with weight 60%",
        "by 3-fold cross-validation (shuffled with seed 7)",
        "For DONR we use guess. For DAMT",
        "lowest CV mean prediction error of the 2 compared",
        "above 0.086, the cost divided by the gift",
        "own_gift > 2 * cost",
        "(chat), by the rule expected own gift",
        "tdon > 18. Standardise",
        "(alpha=3). alpha came from a search by 2-fold cross-validation",
        "We refitted guess",
    ]
    assert [said for said in true if squeezed(said) not in body] == []
    stale = ["500 trees", "100 trees", "75%", "10-fold", "$2.00", "GAM", "log(avhv)", "tuned"]
    assert [said for said in stale if squeezed(said) in body] == []
    assert body.count("camefromasearch") == 1 and "lowestCVlogloss" not in body
    for dropped in re.findall(r"Leaveout(.*?)\.", body):
        assert set(dropped.split(",")) == {"genf", "avhv", "donr", "damt", "part", "ID"}
    assert body.count("Leaveout") == 4

    # One question cannot match a formula that holds the planted shapes, and the report must say so.
    (verdict,) = re.findall(r"There,guess(.*?)Table", body)
    assert re.search(r"isclearlybehind[^.]*formula", verdict) and "ahead" not in verdict

    # The appendix runs by itself, away from the notebooks, and makes the same predictions.
    (alone := tmp_path / "alone").mkdir()
    code = (tmp_path / "appendix.py").rename(alone / "appendix.py").read_text(encoding="utf-8")
    assert "matchlab.studies" not in code and "run_shared_cells" not in code
    monkeypatch.setenv("MPLBACKEND", "agg")
    subprocess.run([sys.executable, "appendix.py"], cwd=alone, check=True)
    assert ml.read_table(next(alone.glob("hand_in/*.xlsx"))).equals(sheet)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("best_classifier = 'other'", "choice changed"),
        ("best.profit += 1", "ignores COST"),
        ("earnings = lambda gave, mailed: 14.5 * gave - 3", "ignores COST"),
    ],
)
def test_no_report_is_written_for_an_analysis_that_it_would_misdescribe(
    tmp_path, change, complaint
):
    *_, second = copy_notebooks("charity", tmp_path)
    (guard,) = [c.source for c in read_notebook(second).cells if "if compared !=" in c.source]
    run = """
import numpy as np, matchlab as ml
from matchlab.studies.charity import COST, GIFT, earnings, peak
compared = best_classifier, best_regressor = "one", "one"
answers, chance = np.array([1, 0, 1, 0]), np.array([0.9, 0.7, 0.5, 0.1])
best = peak(answers, chance).copy()
"""
    exec(run + guard, {})
    with pytest.raises(ValueError, match=complaint):
        exec(f"{run}{change}\n{guard}", {})
