"""`compare_models` against scikit-learn, and its p-values on pure noise."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import KFold, RepeatedStratifiedKFold, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

import matchlab as ml
from matchlab.evaluation.permutations import permutation_p_values

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(80, 30)), np.arange(80) % 2
SELECTING = make_pipeline(StandardScaler(), SelectKBest(k=3), GaussianNB())


def compare(models, *data, **options):
    return ml.compare_models(models, *data, **{"progress": False, "n_permutations": 19} | options)


def test_scores_are_scikit_learns_and_selection_is_redone_on_each_shuffle():
    cv = StratifiedKFold(4)
    found = compare({"model": SELECTING}, X, Y, cv=cv)
    np.testing.assert_allclose(
        found.folds.model, cross_val_score(SELECTING, X, Y, cv=cv, scoring="roc_auc")
    )
    assert found.shuffles.model[1:].mean() == pytest.approx(0.5, abs=0.05)


def test_a_constant_model_ties_with_every_shuffle():
    assert compare({"constant": DummyClassifier()}, X, Y, cv=3).table.p_value["constant"] == 1


def test_adjusted_p_values_hold_their_level_on_ten_useless_models():
    rng = np.random.default_rng(1)
    runs = np.array(
        [permutation_p_values(rng.normal(size=(100, 10)) * range(1, 11)) for _ in range(1000)]
    )
    plain, adjusted = (runs.min(axis=2) <= 0.05).mean(axis=0)
    assert plain > 0.3 and 0.03 < adjusted < 0.07


def test_groups_stay_whole_in_folds_and_in_shuffles():
    person = np.repeat(np.arange(40), 4)
    data = X[person], Y[person]
    models = {"memory": KNeighborsClassifier(1)}
    assert compare(models, *data, n_permutations=0).table.estimate["memory"] > 0.95
    grouped = compare(models, *data, groups=person)
    assert grouped.table.estimate["memory"] < 0.65 and grouped.shuffles.memory.std() > 0.04
    with pytest.raises(ValueError, match="both sides"):
        compare(models, *data, groups=person, cv=KFold(3, shuffle=True))


def signal(n, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n, 2)), columns=["a", "b"])
    return table, table.a + rng.normal(size=n) > 1


@pytest.mark.parametrize("scoring", ["roc_auc", "neg_log_loss", "f1", "average_precision"])
def test_a_stable_models_interval_is_as_wide_as_a_bootstraps(scoring):
    table, y = signal(2000)
    found = compare({"model": GaussianNB()}, table, y, scoring=scoring, cv=5, n_permutations=0)
    table, y = table.to_numpy(), y.to_numpy()
    model, scorer = GaussianNB().fit(table, y), get_scorer(scoring)
    samples = np.random.default_rng(0).integers(2000, size=(150, 2000))
    spread = np.std([scorer(model, table[rows], y[rows]) for rows in samples])
    widest = 1.5 if scoring == "average_precision" else 1.25  # a jackknife of blocks is rougher
    assert 0.85 < (found.table.high - found.table.low)["model"] / (2 * 1.96 * spread) < widest


def test_the_baselines_accuracy_is_as_uncertain_as_the_share_of_positives():
    table, y = signal(1000)
    row = compare({"model": GaussianNB()}, table, y, scoring="accuracy", n_permutations=0).table
    expected = binomtest((~y).sum(), 1000).proportion_ci(method="wilson")
    np.testing.assert_allclose(row.loc["baseline", ["low", "high"]], expected, atol=1e-3)


@pytest.mark.parametrize("scoring", ["roc_auc", "f1", "matthews_corrcoef", "neg_brier_score"])
def test_perfect_and_identical_models_still_have_intervals(scoring):
    twins = {"one": GaussianNB(), "two": GaussianNB()}
    found = compare(twins, X[:, :1] + 99 * Y[:, None], Y, scoring=scoring, n_permutations=0)
    best = 0 if scoring.startswith("neg") else 1
    assert (found.table.low < found.table.high).all() and found.table.high.max() == best
    assert found.lead("one", "two").low < 0 < found.lead("one", "two").high


@pytest.mark.parametrize("scoring", ["f1", "precision", "recall", "average_precision"])
def test_yes_and_no_score_as_one_and_zero(scoring):
    table, y = signal(200)
    models, options = {"model": LogisticRegression()}, {"scoring": scoring, "cv": 3}
    expected = cross_val_score(models["model"], table, y, **options)
    for words, pos_label in [(["yes", "no"], None), (["left", "stayed"], "left")]:
        found = compare(
            models, table, np.where(y, *words), pos_label=pos_label, n_permutations=1, **options
        )
        np.testing.assert_allclose(found.folds.model, expected)


@pytest.mark.parametrize("form", [pd.Series, lambda days: days.astype(str).tolist()])
def test_dates_as_groups_reach_the_splitter(form):
    (table, y), days = signal(300), pd.date_range("2024-01-01", periods=300, freq="h")
    cv = ml.DateSplit(n_splits=3, test_days=2)
    expected = cross_val_score(GaussianNB(), table, y, cv=cv, groups=days, scoring="roc_auc")
    for data, groups in [(table, form(days)), (table.assign(day=form(days)), "day")]:
        found = compare({"model": GaussianNB()}, data, y, cv=cv, groups=groups)
        np.testing.assert_allclose(found.folds.model, expected)
        assert found.table.p_value["model"] == 0.05


@pytest.mark.parametrize(
    "form", [pd.Series, lambda days: days.strftime("%Y%m%d").astype(int)], ids=["dates", "digits"]
)
def test_the_models_do_not_get_the_column_that_a_date_split_names(form):
    (table, y), days = signal(300), pd.date_range("2024-01-25", periods=300, freq="h")
    model, cv = LogisticRegression(), ml.DateSplit(n_splits=3, test_days=2)
    expected = cross_val_score(model, table, y, cv=cv, groups=days, scoring="roc_auc")
    named = ml.DateSplit("day", n_splits=3, test_days=2)
    found = compare({"model": model}, table.assign(Day=form(days)), y, cv=named, n_permutations=0)
    np.testing.assert_allclose(found.folds.model, expected)


def test_dates_given_as_values_stay_with_the_models():
    (table, y), days = signal(300), pd.date_range("2024-01-25", periods=300, freq="h")
    weekday = FunctionTransformer(lambda rows: rows.assign(day=rows.day.dt.day_of_week))
    models, cv = (
        {"model": make_pipeline(weekday, GaussianNB())},
        ml.DateSplit(n_splits=3, test_days=2),
    )
    found = compare(models, table.assign(day=days), y, cv=cv, groups=days, n_permutations=0)
    assert found.table.estimate["model"] > 0.7


@pytest.mark.parametrize("scoring", ["accuracy", "roc_auc"])
def test_the_short_cuts_give_the_shuffles_of_a_plain_refit(scoring):
    svc, y = make_pipeline(StandardScaler(), SVC(kernel="poly", C=2)), np.where(Y, "yes", "no")
    models = {"svc": svc, "tied scores": KNeighborsClassifier(3)}
    quick = compare(models, X, y, cv=3, scoring=scoring)
    plain = compare(models, X, y, cv=3, scoring=lambda *given: get_scorer(scoring)(*given))
    pd.testing.assert_frame_equal(quick.shuffles, plain.shuffles)
    assert quick.shuffles.svc.nunique() > 5


@pytest.mark.parametrize("n_groups", [3, 20])
def test_groups_may_name_a_column_which_the_models_do_not_get(n_groups):
    (table, y), models = signal(300), {"model": GaussianNB()}
    town = [f"town {i % n_groups}" for i in range(300)]
    named = compare(models, table.assign(Town=town), y, groups="town", n_permutations=0)
    assert named.table.equals(compare(models, table, y, groups=town, n_permutations=0).table)
    with pytest.raises(ValueError, match="no named columns"):
        compare(models, table.to_numpy(), y, groups="town")


@pytest.mark.parametrize("failing", [range(999), [0], [5 * 4]], ids=["all", "first", "sixth"])
def test_a_missing_score_gives_no_p_value_and_spares_the_other_models(failing):
    calls = iter(range(9999))

    def scoring(model, X, y):
        if isinstance(model, KNeighborsClassifier) and len(y) == 20 and next(calls) in failing:
            return np.nan
        return model.score(X, y)

    table, y = X[:20].repeat(5, axis=0), Y[:20].repeat(5)
    models = {"sound": GaussianNB(), "broken": KNeighborsClassifier()}
    six = list(RepeatedStratifiedKFold(random_state=0).split(table, y))[:6]
    options = {"scoring": scoring, "cv": six, "n_permutations": 3}
    found = compare(models, table, y, **options)
    alone = compare({"sound": GaussianNB()}, table, y, **options)
    assert found.table.loc["broken"].isna().all()
    assert found.table.loc["sound"].equals(alone.table.loc["sound"])
    with pytest.raises(ValueError, match="no score on some folds"):
        found.lead("broken")


@pytest.mark.parametrize("odd", ["north", np.nan])
def test_words_and_gaps_get_a_cure_that_works(odd):
    X, y = pd.DataFrame({"x": range(60), "odd": [odd, 1, 2] * 20}), np.arange(60) >= 30
    options = {"cv": StratifiedKFold(3), "n_permutations": 0, "progress": False}
    with pytest.raises(ValueError, match="TableEncoder"):
        ml.compare_models({"m": LogisticRegression()}, X, y, **options)
    cured = make_pipeline(ml.TableEncoder(), LogisticRegression())
    assert ml.compare_models({"m": cured}, X, y, **options).table.estimate["m"] > 0.9
