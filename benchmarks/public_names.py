"""Each public name as a user calls it, on a few hundred rows and on a million, beside a peer.

A survey is a function of the rows that yields, for each piece of work, its name, our call, and
then, if there is a usual way to do that job, the peer's name and its call. Where both calls give
one figure, the two must agree. Where they draw, the time includes saving the picture.
"""

import io
import sys
import tempfile
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from measuring import markdown_table, timed, verdict
from scipy.special import softmax
from scipy.stats import ttest_1samp, ttest_rel
from sklearn import (
    calibration,
    feature_selection,
    inspection,
    metrics,
    model_selection,
    preprocessing,
)
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB

import matchlab as ml

SMALL, LARGE = 300, 1_000_000
TARGET = 2  # times the peer's speed, on the large input


def made_up(n):
    """Columns of each kind. Classes, groups and distinct values grow with the rows."""
    rng = np.random.default_rng(0)
    chance, amount = rng.beta(2, 5, n), rng.lognormal(3, 1, n)
    names = np.array([f"class {k:02}" for k in range(min(n // 50, 100))], object)
    label, kind = rng.choice(names, n), rng.integers(10, size=n)
    return SimpleNamespace(
        n=n,
        y=(rng.random(n) < chance).astype(int),
        chance=chance,
        rival=(chance + rng.random(n)) / 2,
        flagged=(chance > 0.4).astype(int),
        amount=amount,
        guess=amount + rng.normal(0, 9, n),
        other_guess=amount + rng.normal(0, 10, n),
        label=pd.Series(label),
        named=pd.Series(np.where(rng.random(n) < 0.7, label, rng.permutation(label))),
        kind=kind,
        chances=softmax(rng.normal(size=(n, 10)) + np.eye(10)[kind], axis=1),
        person=rng.integers(n // 5, size=n),
        weight=rng.gamma(4, size=n),
        day=pd.Series(pd.Timestamp("2024") + pd.to_timedelta(rng.integers(365, size=n), "D")),
        X=pd.DataFrame(rng.normal(size=(n, 10)) + chance[:, None]).add_prefix("x"),
    )


def peer(function, *inputs, **options):
    return f"`{function.__qualname__.partition('.')[0]}`", partial(function, *inputs, **options)


def ours(name, *inputs, note="", figure=lambda result: result, **options):
    function = getattr(ml, name)
    return f"`{name}`{note and ', '}{note}", lambda: figure(function(*inputs, **options))


def estimate(interval):
    return interval.estimate


def intervals(d):
    """An interval's peer gives the figure alone, if no library has that interval."""
    related = {"groups": d.person, "sample_weight": d.weight, "note": "groups and weights"}
    for name, theirs, inputs in [
        ("auc_interval", metrics.roc_auc_score, (d.y, d.chance)),
        ("average_precision_interval", metrics.average_precision_score, (d.y, d.chance)),
    ]:
        yield *ours(name, *inputs, figure=estimate), *peer(theirs, *inputs)
        weighted = peer(theirs, *inputs, sample_weight=d.weight)
        yield *ours(name, *inputs, figure=estimate, **related), *weighted
    many = peer(metrics.roc_auc_score, d.kind, d.chances, multi_class="ovr")
    yield *ours("auc_interval", d.kind, d.chances, figure=estimate, note="10 classes"), *many
    yield (
        *ours("compare_auc", d.y, d.chance, d.rival, figure=estimate),
        "`roc_auc_score`, twice",
        lambda: metrics.roc_auc_score(d.y, d.chance) - metrics.roc_auc_score(d.y, d.rival),
    )
    for name, inputs, note in [
        ("skill_intervals", (d.y, d.flagged), ""),
        ("class_intervals", (d.kind, d.chances.argmax(axis=1)), "10 classes"),
    ]:
        yield *ours(name, *inputs, note=note), *peer(metrics.classification_report, *inputs)
        yield ours(name, *inputs, **related)
    yield ours("class_intervals", d.label, d.named, note="up to 100 words")
    yield ours("class_intervals", d.person // 40, d.person // 41, note="up to 5,000 classes")
    for name in ["mean_interval", "total_interval"]:
        yield *ours(name, d.amount), *peer(ttest_1samp, d.amount, 0)
        yield ours(name, d.amount, **related)
    errors = d.amount, d.guess
    yield ours("regression_intervals", *errors)
    yield ours("regression_intervals", *errors, **related)
    squared = peer(metrics.mean_squared_error, *errors)
    yield *ours("mean_prediction_error", *errors, figure=estimate), *squared
    paired = peer(ttest_rel, *((d.amount - guess) ** 2 for guess in (d.guess, d.other_guess)))
    yield *ours("compare_errors", *errors, d.other_guess), *paired


def scores(d):
    scored = d.y, d.chance
    report = peer(metrics.precision_recall_fscore_support, d.y, d.flagged)
    yield *ours("skill_scores", d.y, d.flagged), *report
    yield *ours("threshold_curve", *scored), *peer(metrics.confusion_matrix_at_thresholds, *scored)
    yield *ours("choose_threshold", *scored), *peer(metrics.precision_recall_curve, *scored)
    yield (
        *ours("profit_curve", *scored, revenue=d.amount, cost=2),
        *peer(metrics.roc_curve, *scored),
    )
    yield *ours("gain_curve", *scored), *peer(metrics.roc_curve, *scored)
    bins = peer(calibration.calibration_curve, *scored, n_bins=10, strategy="quantile")
    yield *ours("calibration_table", *scored), *bins
    losses = ours("probability_losses", *scored, figure=lambda table: table.log_loss.mean())
    yield *losses, *peer(metrics.log_loss, *scored)
    yield ours("correct_prior", d.chance, sample_rate=0.5, population_rate=0.1)
    yield ours("auc_power", 0.6, np.arange(10, d.n))
    yield "`DateSplit`", lambda: list(ml.DateSplit(n_splits=5).split(d.X, groups=d.day))


def comparisons(d):
    """The peer scores one model on the same number of folds, with no baseline and no interval."""
    rows = slice(d.n // 5 if d.n > SMALL else None)
    X, stratified = d.X[rows], model_selection.RepeatedStratifiedKFold(n_repeats=5)
    for model, y, scoring, folds in [
        (LogisticRegression(), d.y, "roc_auc", stratified),
        (LogisticRegression(), d.y, "average_precision", stratified),
        (GaussianNB(), d.kind, "f1_macro", stratified),
        (Ridge(), d.amount, "r2", model_selection.RepeatedKFold(n_repeats=5)),
    ]:
        options = {"scoring": scoring, "n_permutations": 0, "progress": False}
        note = f"{scoring}, a fifth of the rows"
        yield (
            *ours("compare_models", {"model": model}, X, y[rows], note=note, **options),
            *peer(model_selection.cross_validate, model, X, y[rows], scoring=scoring, cv=folds),
        )
    wide = pd.DataFrame(d.X.to_numpy()[: d.n // 2].reshape(max(d.n // 200, 50), -1)).add_prefix("x")
    model, y, options = Ridge(), d.amount[: len(wide)], {"n_permutations": 0, "progress": False}
    yield (
        *ours(
            "compare_models", {"model": model}, wide, y, cv=5, note="up to 1,000 columns", **options
        ),
        *peer(model_selection.cross_validate, model, wide, y, cv=5),
    )
    X, y, note = d.X[:5000], d.y[:5000], "99 shuffles, up to 5,000 rows"
    yield (
        *ours("compare_models", {"model": GaussianNB()}, X, y, progress=False, note=note),
        *peer(model_selection.permutation_test_score, GaussianNB(), X, y, scoring="roc_auc"),
    )


def plots(d):
    scored, model = (d.y, d.chance), LogisticRegression().fit(d.X[:1000], d.y[:1000])
    yield *ours("plot_roc", *scored), *peer(metrics.RocCurveDisplay.from_predictions, *scored)
    bins = peer(calibration.CalibrationDisplay.from_predictions, *scored, strategy="quantile")
    yield *ours("plot_calibration", *scored), *bins
    labels = d.kind, d.chances.argmax(axis=1)
    matrix = peer(metrics.ConfusionMatrixDisplay.from_predictions, *labels)
    yield *ours("plot_confusion", *labels), *matrix
    yield ours("plot_confusion", d.label, d.named, note="up to 100 classes")
    dots = peer(metrics.PredictionErrorDisplay.from_predictions, d.amount, d.guess, subsample=None)
    yield *ours("plot_residuals", d.amount, d.guess), *dots
    yield ours("plot_thresholds", ml.threshold_curve(*scored))
    yield ours("plot_profit", *scored, revenue=14.5, cost=2)
    yield ours("plot_gain", *scored)
    yield ours("plot_lift", *scored)
    yield *ours("plot_column", d.amount), *peer(sns.histplot, d.amount, bins=20)
    by_class = peer(sns.boxplot, x=d.amount, y=d.label)
    yield *ours("plot_column", d.label, d.amount, note="words against a number"), *by_class
    yield ours("plot_column", d.day, d.label, note="dates against words")
    yield ours(
        "plot_column", d.person.astype(str).astype(object) + " St", note="many distinct words"
    )
    effect = peer(inspection.PartialDependenceDisplay.from_estimator, model, d.X[:50_000], ["x0"])
    yield *ours("plot_effect", model, d.X, "x0"), *effect
    folds = list(model_selection.KFold(shuffle=True, random_state=0).split(d.X))
    yield ours("plot_split", folds)
    yield ours("plot_split", folds, groups=np.sort(d.person) % 2000, note="with groups")
    means = {f"model {k}": ml.Interval(k, k - 1, k + 1) for k in range(d.label.nunique())}
    yield ours("plot_intervals", means, note="up to 100 intervals")
    ranking = pd.DataFrame({"information_gain": d.chance[:50]})
    yield ours("plot_impurity", ranking, note="50 columns")
    compared = ml.compare_models(
        {"m": GaussianNB()}, d.X[:SMALL], d.y[:SMALL], cv=2, progress=False
    )
    yield ours("plot_permutations", compared, note="99 shuffles")
    gaps = pd.DataFrame({"missing_share": d.chance[:200]})
    yield ours("plot_missing", gaps, note="200 columns")
    log = pd.DataFrame({"sender": d.person, "recipient": d.person[::-1], "time": d.day})[:20_000]
    users = log[["sender", "recipient"]] % 2000
    yield ours("plot_network", ml.message_graph(log.assign(**users)), note="up to 2,000 users")


def tables(d):
    mixed = d.X.iloc[:, :3].assign(label=d.label, day=d.day, person=d.person)
    wide = pd.DataFrame(d.X.to_numpy()[: d.n // 5].reshape(max(d.n // 500, 60), -1))
    for table, y, note in [(d.X, d.y, "10 decimals"), (wide, d.y[: len(wide)], "wide")]:
        yield *ours("quality_report", table, note=note), *peer(pd.DataFrame.describe, table)
        binned = preprocessing.KBinsDiscretizer(10, encode="ordinal")
        yield (
            *ours("impurity_ranking", table, y, note=note),
            "`mutual_info_classif` on bins",
            lambda table=table, y=y, binned=binned: feature_selection.mutual_info_classif(
                binned.fit_transform(table).astype(int), y, discrete_features=True
            ),
        )
    described = peer(pd.DataFrame.describe, mixed, include="all")
    yield *ours("quality_report", mixed, note="words, dates and numbers"), *described
    yield ours("Schema", mixed)
    scaler = partial(preprocessing.RobustScaler().fit_transform, d.X)
    yield "`Clamper`", partial(ml.Clamper().fit_transform, d.X), "`RobustScaler`", scaler
    yield "`TableEncoder`", partial(ml.TableEncoder().fit_transform, mixed)
    some, note = mixed[:30_000], "up to 30,000 rows"
    yield *ours("excel_bytes", some, note=note), "`to_excel`", lambda: some.to_excel(io.BytesIO())
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "some.xlsx")).write_bytes(ml.excel_bytes(some))
        yield *ours("read_table", path, note=f"a workbook, {note}"), *peer(pd.read_excel, path)


def models(d):
    rows, note = slice(d.n // 10 if d.n > SMALL else None), "a tenth of the rows"
    X, y = d.X[rows], d.y[rows]
    for name, target in [
        ("TableClassifier", y),
        ("TableRegressor", d.amount[rows]),
        ("ApproximateSVC", y),
        ("StepwiseTerms", y),
    ]:
        yield f"`{name}`, {note}", partial(getattr(ml, name)().fit, X, target)
    texts = ("The shoes in " + d.label + " were selling for $" + d.day.dt.day.astype(str))[:20_000]
    yield "`TextCleaner`, up to 20,000 texts", partial(ml.TextCleaner().transform, texts)
    network = partial(ml.LSTMClassifier(max_length=10).fit, texts[:2000], d.y[:2000])
    yield "`LSTMClassifier`, up to 2,000 texts", network


def recommending(d):
    scale, note = max(d.n / 250_000, 0.05), "up to 240,000 messages"
    yield ours("simulate", "messages", scale=scale, note=note)
    messages = ml.simulate("messages", scale=scale)
    yield ours("message_graph", messages, note=note)
    yield ours("random_pair_split", messages, note=note)
    for name in ["Matchmaker", *(name for name in ml.__all__ if name.endswith("Recommender"))]:
        yield f"`{name}`, {note}", lambda name=name: getattr(ml, name)().fit(messages).recommend()
    past, future = ml.random_pair_split(messages)
    paths = ml.PathRecommender().fit(past)
    yield f"`PathRecommender`, with a cap, {note}", partial(paths.recommend, max_exposure=50)
    yield ours("score_lists", paths.recommend(), past, future, note=note)


SURVEYS = [intervals, scores, comparisons, plots, tables, models, recommending]


def finished(call):
    """A call's result, once any figure that it drew is saved."""
    result = call()
    for number in plt.get_fignums():
        plt.figure(number).savefig(io.BytesIO())
        plt.close(number)
    return result


def seconds_of(call):
    """The best of three runs, or one if that is slow, and the result."""
    seconds, result = timed(partial(finished, call), 1)
    return min(seconds, timed(partial(finished, call), 2)[0]) if seconds < 0.1 else seconds, result


def measured(surveys, n):
    """For each piece of work, our seconds, and any peer's name and seconds."""
    rows, found = made_up(n), {}
    for survey in surveys:
        for work, call, *usual in survey(rows):
            seconds, figure = seconds_of(call)
            theirs, expected = seconds_of(usual[1]) if usual else (None, None)
            if isinstance(figure, float) and isinstance(expected, float):
                np.testing.assert_allclose(figure, expected, err_msg=work)
            found[work] = seconds, usual[0] if usual else "", theirs
    return found


def public_names(surveys=SURVEYS):
    plt.switch_backend("agg")
    small, large = measured(surveys, SMALL), measured(surveys, LARGE)
    rows = []
    for work, (seconds, name, theirs) in sorted(large.items(), key=lambda row: -row[1][0]):
        times = [f"{time:.3f} s" if time else "" for time in [small[work][0], seconds]]
        beside = [name, *[""] * 4]
        if theirs:
            times_of_peer = [f"{time:.3f} s" for time in [small[work][2], theirs]]
            ratio = theirs / seconds
            beside = [name, *times_of_peer, f"{ratio:.2f}×", verdict(ratio >= TARGET)]
        rows.append([work, *times, *beside])
    sizes = [f"{SMALL} rows", "A million"]
    header = ["Work", *sizes, "Peer", *(f"Its time: {size.lower()}" for size in sizes)]
    return markdown_table([*header, "Speed-up", f"Target: {TARGET}×"], rows)


if __name__ == "__main__":
    print(public_names([s for s in SURVEYS if s.__name__ in sys.argv[1:]] or SURVEYS))
