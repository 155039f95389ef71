"""The table models, as scikit-learn estimators and on awkward tables."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error, roc_auc_score
from sklearn.model_selection import GroupKFold, TimeSeriesSplit
from sklearn.utils.estimator_checks import parametrize_with_checks

import matchlab as ml
from matchlab.models import learners


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@parametrize_with_checks([ml.TableClassifier(cv=2), ml.TableRegressor(cv=2)])
def test_the_checks_of_scikit_learn(estimator, check, monkeypatch):
    """They fit hundreds of times, and no convention depends on how long a path is."""
    monkeypatch.setattr(learners, "MOST_TREES", 12)
    monkeypatch.setattr(learners.Linear, "penalties", (1,))
    monkeypatch.setattr(learners.Kernel, "penalties", (1,))
    check(estimator)


def test_any_number_of_jobs_gives_the_same_chances(rng):
    X = pd.DataFrame({"x": rng.normal(size=300), "shop": rng.integers(30, size=300).astype(str)})
    y = X.x + rng.normal(size=300) > 0
    one, two = (ml.TableClassifier(n_jobs=n).fit(X, y) for n in (1, 2))
    assert np.array_equal(one.predict_proba(X), two.predict_proba(X))
    assert one.leaderboard_.weight.sum() == pytest.approx(1) and (one.leaderboard_.time > 0).all()


def test_fifty_rows_with_an_empty_column_a_lone_class_and_an_unseen_word(rng):
    X = pd.DataFrame({"x": np.arange(50.0), "none": None, "town": ["Lyon", "Oslo"] * 25})
    y = np.where(X.x < 25, "low", "high").astype(object)
    y[24] = "lone"
    model = ml.TableClassifier(scoring="f1_macro").fit(X, y)
    new = pd.DataFrame({"x": [2, 47, None], "none": [1, "a", None], "town": ["Lima", None, "Oslo"]})
    assert model.predict(new)[:2].tolist() == ["low", "high"]
    assert model.predict_proba(new).shape == (3, 3) and np.allclose(
        model.predict_proba(new).sum(1), 1
    )


def test_a_gap_where_training_had_none_stands_for_a_usual_value(rng):
    X = pd.DataFrame({"x": rng.normal(size=200)})
    model = ml.TableRegressor().fit(X, np.where(X.x > 0.7, 100, 0))
    assert model.predict(pd.DataFrame({"x": [np.nan]}))[0] < 5


def test_groups_keep_a_remembered_person_out_of_the_leaderboard(rng):
    person = np.arange(400) // 5
    X = pd.DataFrame(rng.normal(size=(80, 3))[person]).assign(person=person.astype(str))
    y = rng.normal(size=80)[person]
    fooled = ml.TableRegressor(scoring="r2").fit(X, y)
    for cv in [None, GroupKFold(3)]:
        sound = ml.TableRegressor(scoring="r2", cv=cv).fit(X, y, groups="person")
        assert fooled.leaderboard_.score.max() > 0.9 and sound.leaderboard_.score.max() < 0.15


@pytest.mark.parametrize("cv", [None, TimeSeriesSplit(2)])
def test_a_trend_with_weekends_goes_on_past_the_training_days(rng, cv):
    X = pd.DataFrame({"day": pd.date_range("2023-01-01", periods=500)})
    truth = 100 + np.arange(500) + 80 * X.day.dt.day_of_week.ge(5)
    model = ml.TableRegressor(cv=cv).fit(X[:350].astype(str), truth[:350] + rng.normal(0, 10, 350))
    assert mean_absolute_error(truth[350:], model.predict(X[350:].astype(str))) < 8


def test_the_scoring_decides_between_a_mean_and_a_typical_value(rng):
    X = pd.DataFrame({"x": rng.uniform(size=1500)})
    y = np.exp(2 + X.x + rng.normal(size=1500))
    median, mean = np.exp(2 + X.x).mean(), np.exp(2.5 + X.x).mean()
    for scoring, expected in [(None, mean), ("neg_mean_absolute_error", median)]:
        predicted = ml.TableRegressor(scoring=scoring).fit(X, y).predict(X)
        assert predicted.mean() == pytest.approx(expected, rel=0.12)


@pytest.mark.parametrize("words", [["great", "awful", "box ", " came "], [*"好差这个很"]])
def test_free_text_is_read_in_any_script(rng, words):
    y = rng.random(400) < 0.5
    filler = ["".join(rng.choice(words[2:], 8)) for _ in y]
    X = pd.DataFrame({"review": [f"{a} {words[int(b)]}" for a, b in zip(filler, y, strict=True)]})
    model = ml.TableClassifier().fit(X[:300], y[:300])
    assert roc_auc_score(y[300:], model.predict_proba(X[300:])[:, 1]) > 0.99


@pytest.mark.parametrize(
    ("model", "y", "cause"),
    [
        (ml.TableRegressor(), ["low", "high"] * 30, "numbers"),
        (ml.TableRegressor(), [*range(59), -999], "gap is coded"),
        (ml.TableRegressor(scoring="roc_auc"), range(60), "scores classes"),
        (ml.TableRegressor(scoring="rmse"), range(60), "mean 'neg_root_mean_squared_error'"),
        (ml.TableClassifier(), ["a"] * 60, "one class"),
        (ml.TableClassifier(), ["a", None, "b"] * 20, "missing"),
    ],
)
def test_a_wrong_target_names_its_cause(model, y, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(pd.DataFrame({"x": range(60)}), list(y))
