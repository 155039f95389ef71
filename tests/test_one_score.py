"""One model on the same folds has one score and one interval, whoever asks."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.svm import LinearSVC

import matchlab as ml
from matchlab.auditing.plan import Plan
from matchlab.auditing.table import prepare
from matchlab.auditing.validator import Validator

QUIETLY = {"n_permutations": 0, "progress": False}
TARGETS = {
    "two classes": lambda risk: np.where(risk > 0.5, "left", "stayed"),
    "many, one rare": lambda risk: np.where(
        np.arange(len(risk)) % 100 == 7, "giant", pd.cut(risk, [-9, -1, 0.5, 9], labels=list("sml"))
    ),
    "a number": lambda risk: np.exp(risk / 2),
}
CASES = [
    (target, model, split)
    for target, model in [
        ("two classes", LogisticRegression()),
        ("many, one rare", LogisticRegression()),
        ("a number", LinearRegression()),
    ]
    for split in ["rows", "12 groups", "forward"]
]
CASES += [("many, one rare", LinearSVC(), "100 groups")]


@pytest.mark.parametrize(("target", "model", "split"), CASES)
def test_the_audit_a_comparison_and_a_project_agree(target, model, split):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 2)), columns=["a", "b"])
    y = TARGETS[target](0.7 * (X.a + X.b).to_numpy() + rng.normal(size=400))
    groups = rng.integers(int(split.split()[0]), size=400) if "groups" in split else False
    time = np.arange(400) // 4 if split == "forward" else False
    audit = ml.audit(X.assign(y=y), "y", model=model, groups=groups, time=time, known=["a", "b"])
    compared = ml.compare_models(
        {"m": model}, X, y, cv=audit.splitter, groups=audit.groups, **QUIETLY
    )
    project = ml.Project(audit)
    fitted = [
        clone(model).fit(project.X.iloc[rows], project.y.iloc[rows]) for rows, _ in project.folds
    ]
    for found in (compared, project.judge(fitted)):
        np.testing.assert_allclose(found.table.iloc[0], list(vars(audit.sound).values()), atol=1e-9)


def test_one_wild_value_is_named_and_leaves_a_useful_interval():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=1000)}, [f"sale <{i}>" for i in range(1000)])
    table["y"] = 10 * table.x + 3 * rng.normal(size=1000)
    clean = ml.compare_models({"m": LinearRegression()}, table[["x"]], table.y, **QUIETLY)
    assert not clean.influential_rows.size and "sale" not in repr(clean)
    table.iloc[17, 1] += 120
    found = ml.compare_models({"m": LinearRegression()}, table[["x"]], table.y, **QUIETLY)
    assert found.influential_rows.tolist() == [17]
    assert "sale <17>" in repr(found) and "sale &lt;17&gt;" in found._repr_html_()
    assert found.table.low["m"] > 0.4 and found.table.high["m"] > 0.9
    prepared = prepare(table, "y")
    assert Validator(prepared).score(Plan.shuffled(prepared)).influential_rows.tolist() == [17]


def test_the_default_model_ignores_a_columns_name():
    rng = np.random.default_rng(0)
    shop = rng.integers(100, size=600)
    sales, scores = rng.normal(size=100)[shop] + rng.normal(size=600), set()
    for name in ["shop_id", "tienda"]:
        table = prepare(pd.DataFrame({name: shop, "sales": sales}), "sales")
        scores.add(Validator(table).score(Plan.shuffled(table)).value)
    assert len(scores) == 1 and scores.pop() > 0.25
