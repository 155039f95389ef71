"""Models, recommenders and plots give the same results from Polars as from pandas."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal
from sklearn.base import clone

import matchlab as ml

RNG = np.random.default_rng(0)
LOG = ml.simulate("messages", scale=0.04).astype({"sender": str, "recipient": str})
USERS = pd.DataFrame({"user": [*LOG.sender.unique(), "newcomer"]})
USERS["gender"] = RNG.choice(["woman", "man"], len(USERS))
X = pd.DataFrame(RNG.normal(size=(120, 2)), columns=["age", "income"])
Y = pd.Series(np.where(X.age + RNG.normal(size=120) > 0, "yes", "no"), name="gave")
CHANCES = 1 / (1 + np.exp(-X))
TEXTS = pd.Series(["Selling shoes", None, "Dogs' leashes", "shoes"], name="pitch")


def as_polars(value):
    """The same arguments, with each pandas object as a Polars one."""
    if isinstance(value, dict):
        return {name: as_polars(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_polars(item) for item in value]
    if isinstance(value, pd.DataFrame) and not pd.api.types.is_numeric_dtype(value.index):
        value = value.reset_index()
    return pl.from_pandas(value) if isinstance(value, pd.Series | pd.DataFrame) else value


def both(function, *arguments, **options):
    return function(*arguments, **options), function(*as_polars(arguments), **as_polars(options))


@pytest.mark.parametrize(
    "model",
    [
        ml.Matchmaker(),
        ml.RandomRecommender(),
        ml.PopularityRecommender(),
        ml.ChatVolumeRecommender(),
        ml.PathRecommender(),
        ml.ALSRecommender(4),
        ml.GCNRecommender((4,), epochs=2),
    ],
    ids=lambda model: type(model).__name__,
)
def test_recommenders(model):
    def lists(log, users, wanted):
        return clone(model).fit(log, users).recommend(3, users=wanted)

    assert_frame_equal(*both(lists, LOG, USERS, USERS.user[-5:]))


def test_ratings_of_pairs():
    rate = ml.ChatVolumeRecommender().fit(LOG).rate
    ours, theirs = both(rate, LOG.sender, LOG.recipient)
    assert list(ours) == list(theirs)


def test_graphs_and_splits():
    zoned = LOG.assign(time=LOG.time.dt.tz_localize("Asia/Tokyo"))
    graphs = both(ml.message_graph, zoned, end="2004-06-01 12:00Z", users=USERS.user)
    assert_frame_equal(*(graph.summary() for graph in graphs))
    cuts = pd.Series(pd.to_datetime(["2004-05-20"]))
    forward = [splits[0] for splits in both(ml.forward_splits, LOG, cuts)]
    for splits in [forward, both(ml.random_pair_split, LOG)]:
        for ours, theirs in zip(*splits, strict=True):
            assert_frame_equal(ours, theirs)


def test_scores_of_lists():
    split, model = ml.random_pair_split(LOG), ml.PathRecommender()
    lists = clone(model).fit(split[0]).recommend()
    assert_frame_equal(*both(ml.score_lists, lists, *split))
    for ours, theirs in [
        both(ml.compare_lists, {"paths": [lists]}, [split]),
        both(ml.compare_recommenders, {"paths": model}, [split], users=USERS),
    ]:
        assert_frame_equal(ours.scores["paths"], theirs.scores["paths"])
        assert_frame_equal(ours.exposure, theirs.exposure)


@pytest.mark.parametrize(
    ("model", "method", "rows"),
    [
        (ml.ApproximateSVC(20), "decision_function", X),
        (ml.StepwiseTerms(), "transform", X),
        (ml.TextCleaner(), "transform", TEXTS),
        (ml.TextCleaner(), "transform", TEXTS.to_frame()),
        (ml.LSTMClassifier(max_length=2, epochs=1, units=4), "predict_proba", TEXTS),
    ],
    ids=["SVM", "terms", "a column of texts", "a table of texts", "LSTM"],
)
def test_estimators(model, method, rows):
    def result(X, y):
        return getattr(clone(model).fit(X, y), method)(X)

    np.testing.assert_array_equal(*both(result, rows, Y[: len(rows)]))


def test_a_column_of_texts_keeps_its_name_or_gets_one():
    for name, expected in [("pitch", "pitch"), (None, "text")]:
        cleaner = ml.TextCleaner().fit(pl.Series(name, ["shoes"]))
        assert cleaner.get_feature_names_out().tolist() == [expected]


def pixels(ax):
    ax.figure.canvas.draw()
    picture = np.array(ax.figure.canvas.buffer_rgba())
    plt.close(ax.figure)
    return picture


GRAPH = ml.message_graph(LOG)
PLOTS = {
    "plot_roc": lambda: (Y, CHANCES),
    "plot_gain": lambda: (Y, CHANCES.age),
    "plot_lift": lambda: (Y, {"age": CHANCES.age}),
    "plot_profit": lambda: (Y, CHANCES),
    "plot_calibration": lambda: (Y, CHANCES),
    "plot_thresholds": lambda: (ml.threshold_curve(Y, CHANCES.age),),
    "plot_intervals": lambda: (ml.interval_table({"age": ml.mean_interval(X.age)}),),
    "plot_missing": lambda: (ml.quality_report(X.mask(X > 1))[["missing_share"]],),
    "plot_impurity": lambda: (ml.impurity_ranking(X, Y),),
    "plot_network": lambda: (GRAPH, USERS.set_index("user").gender[GRAPH.users]),
}


@pytest.mark.parametrize("name", PLOTS)
def test_plots(name):
    plt.switch_backend("agg")
    options = {"revenue": 10 + CHANCES.income, "cost": 2} if name == "plot_profit" else {}
    ours, theirs = map(pixels, both(getattr(ml, name), *PLOTS[name](), **options))
    assert np.array_equal(ours, theirs)


def test_a_polars_table_of_scores_goes_by_position():
    shuffled = Y.sample(frac=1, random_state=0)
    scores = pl.from_pandas(CHANCES.loc[shuffled.index])
    assert np.array_equal(pixels(ml.plot_roc(shuffled, scores)), pixels(ml.plot_roc(Y, CHANCES)))
