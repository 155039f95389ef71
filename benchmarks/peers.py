"""The slow ways to do a helper's job, which are too slow for the survey of public names."""

import subprocess
import sys

import numpy as np
from measuring import markdown_table, timed, verdict
from scipy.stats import bootstrap
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import TunedThresholdClassifierCV

import matchlab as ml


def scored_rows(n):
    rng = np.random.default_rng(0)
    chance = rng.beta(2, 5, n)
    return (rng.random(n) < chance).astype(int), chance


def row(work, peer, ours, theirs, target=None):
    ratio = theirs / ours
    goal = "" if target is None else f"{target:.3g}×, {verdict(ratio >= target)}"
    rounded = float(f"{ratio:.3g}")
    return [work, peer, f"{ours:.3f} s", f"{theirs:.3f} s", f"{rounded:,g}×", goal]


def thresholds():
    (y, chance), cuts = scored_rows(1_000_000), np.linspace(0, 1, 101)
    work = "`threshold_curve`, 1M rows, 101 thresholds"
    ours, curve = timed(lambda: ml.threshold_curve(y, chance, cuts), 7)
    theirs, f1 = timed(lambda: [f1_score(y, chance >= cut) for cut in cuts], 1)
    np.testing.assert_allclose(curve.f1, f1)
    yield row(work, "a loop over `f1_score`", ours, theirs, 200)

    model = LogisticRegression().fit(X := chance[:, None], y)
    tuner = TunedThresholdClassifierCV(
        FrozenEstimator(model), scoring="f1", thresholds=cuts, cv="prefit", refit=False
    )
    ours, curve = timed(lambda: ml.threshold_curve(y, model.predict_proba(X)[:, 1], cuts), 7)
    theirs, _ = timed(lambda: tuner.fit(X, y), 1)
    np.testing.assert_allclose(curve.f1.max(), tuner.best_score_)
    yield row("The same, with predicting", "`TunedThresholdClassifierCV`", ours, theirs)


def intervals():
    y, chance = scored_rows(200_000)
    options = {"paired": True, "vectorized": False, "method": "percentile", "batch": 10, "rng": 0}
    ours, interval = timed(lambda: ml.auc_interval(y, chance))
    theirs, peer = timed(
        lambda: bootstrap((y, chance), roc_auc_score, n_resamples=1000, **options), 1
    )
    np.testing.assert_allclose([interval.low, interval.high], peer.confidence_interval, atol=5e-4)
    work = "`auc_interval`, 200,000 rows"
    yield row(work, "`scipy.stats.bootstrap` of `roc_auc_score`, 1,000 times", ours, theirs, 100)


def imports():
    def seconds(code):
        return timed(lambda: subprocess.run([sys.executable, "-c", code], check=True), 5)[0]

    ours, theirs = "from matchlab import skill_scores", "import pandas, sklearn.metrics"
    yield row(f"`{ours}`", f"`{theirs}`", seconds(ours), seconds(theirs), 1 / 1.2)


def against_peers():
    header = ["Work", "Peer", "matchlab", "Peer's time", "Speed-up", "Target"]
    return markdown_table(header, [*thresholds(), *intervals(), *imports()])


def recommenders():
    messages = ml.load("messages", simulate_if_missing=True)
    weeks = ml.forward_splits(messages, ["2004-05-20", "2004-05-27", "2004-06-03", "2004-06-10"])
    rows = []
    for name, model in {"`Matchmaker`": ml.Matchmaker(), "ALS": ml.ALSRecommender(16)}.items():
        seconds, _ = timed(lambda m=model: [m.fit(past).recommend(10) for past, _ in weeks], 1)
        rows.append([name, f"{seconds / len(weeks):.2f} s", messages.attrs["source"]])
    return markdown_table(["Recommender", "Fit and recommend", "Data"], rows)
