"""`Project.sound_test` against scikit-learn's own scores on the same folds."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression

import matchlab as ml

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(400, 2)), columns=["a", "b"])
amount = X.a + rng.normal(0, 1.5, 400)
TARGETS = {"number": amount, "class": np.where(amount > 0.8, "ill", "well")}


@pytest.mark.parametrize(
    ("target", "metric", "score", "baseline"),
    [
        ("class", "Recall", lambda y, p: metrics.recall_score(y, p, pos_label="ill"), None),
        ("class", "precision", lambda y, p: metrics.precision_score(y, p, pos_label="ill"), "ill"),
        ("class", "accuracy", metrics.accuracy_score, "well"),
        ("number", "MAE", metrics.mean_absolute_error, None),
    ],
)
def test_a_sound_test_scores_the_model_as_it_is(target, metric, score, baseline):
    project = ml.Project(ml.audit(X.assign(y=TARGETS[target]), "y", known=["a"]))
    model, y = LogisticRegression() if target == "class" else LinearRegression(), project.y
    scores = [
        score(y.iloc[test], model.fit(X.iloc[train], y.iloc[train]).predict(X.iloc[test]))
        for train, test in project.folds
    ]
    sound = project.sound_test(model, metric)
    assert sound["honest"].estimate == pytest.approx(np.mean(scores), abs=0.002)
    assert sound["honest"].low < np.mean(scores) < sound["honest"].high
    if baseline:
        assert sound["baseline"] == pytest.approx((y == baseline).mean(), abs=0.002)


def test_flagging_every_row_has_no_skill_by_recall():
    project = ml.Project(ml.audit(X.assign(y=TARGETS["class"]), "y", known=["a"]))
    sound = project.sound_test(DummyClassifier(strategy="constant", constant="ill"), "recall")
    ledger = ml.Ledger("mine")
    ledger.record("r", "Recall", "recall", reported=1, reproduced=1, tolerance=0, **sound)
    assert ledger.claims["r"].verdict == "no skill"


def test_groups_that_never_repeat_hide_no_people():
    person = np.arange(400) // 8
    traits = np.random.default_rng(1).normal(size=(50, 3))
    table = X / 10 + traits[person, :2]
    table["name"] = [f"phon_S{one:02}_{row % 8}" for row, one in enumerate(person)]
    table["y"] = traits[person, 2] > 0
    told = ml.audit(table, "y", groups="name")
    assert told.sound == ml.audit(table, "y").sound and told.sound.high < told.naive.low
    table.loc[1, "name"] = table.name[0]
    told = ml.audit(table, "y", groups="name")
    assert told.sound.high < told.naive.low


@pytest.mark.parametrize("as_values", [False, True])
def test_one_repeated_id_hides_no_people_who_lift_the_score_only_a_little(as_values):
    rng, person = np.random.default_rng(0), np.arange(180) // 6
    ill = (rng.permutation(30) % 2 == 0)[person]
    table = pd.DataFrame({"x": ill + rng.normal(size=180), "y": ill})
    table["name"] = [f"phon_S{one:02}_{row % 6}" for row, one in enumerate(person)]
    table.loc[1, "name"] = table.name[0]
    told = {"groups": table.pop("name")} if as_values else {"groups": "name", "ignore": "name"}
    for train, test in ml.audit(table, "y", **told).splitter.split(table):
        assert not set(person[train]) & set(person[test])
