"""The plots of scores show the user's names as they are written, and can be read."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import matchlab as ml

NAMES = ["spend_$_vs_$", "_first"]
Y, SCORES = [0, 1, 0, 1], dict.fromkeys(NAMES, (0.1, 0.9, 0.4, 0.6))
PLOTS = {
    "roc": lambda: ml.plot_roc(Y, SCORES),
    "gain": lambda: ml.plot_gain(Y, SCORES),
    "lift": lambda: ml.plot_lift(Y, SCORES),
    "profit": lambda: ml.plot_profit(Y, SCORES, revenue=5, cost=1),
    "calibration": lambda: ml.plot_calibration(Y, SCORES),
    "thresholds": lambda: ml.plot_thresholds(
        ml.threshold_curve(Y, SCORES["_first"]).assign(**SCORES), NAMES, chosen=np.inf
    ),
    "confusion": lambda: ml.plot_confusion(NAMES, NAMES),
    "intervals": lambda: ml.plot_intervals(
        {NAMES[0]: ml.Interval(1, 0, 2)}, baseline=0, baseline_label=NAMES[1]
    ),
}


@pytest.mark.parametrize("plot", PLOTS)
def test_names_stay_plain_text(plot):
    ax = PLOTS[plot]()
    ax.figure.canvas.draw()
    plt.close(ax.figure)
    texts = [*(ax.get_legend().get_texts() if ax.get_legend() else []), *ax.get_yticklabels()]
    assert set(NAMES) <= {text.get_text() for text in texts if not text.get_parse_math()}


@pytest.mark.parametrize(("n_classes", "n_rows"), [(2, 50), (8, 10**5), (30, 50), (30, 10**6)])
def test_a_confusion_matrix_is_legible(n_classes, n_rows):
    rng, names = np.random.default_rng(0), np.array([f"species {i}" for i in range(n_classes)])
    y = np.arange(n_rows) % n_classes
    guess = np.where(rng.random(n_rows) < 0.7, y, rng.permutation(y))
    ax = ml.plot_confusion(
        pd.Categorical.from_codes(y, names), pd.Categorical.from_codes(guess, names)
    )
    ax.figure.canvas.draw()
    plt.close(ax.figure)
    assert len(ax.texts) >= len(np.unique(y * n_classes + guess))
    for texts in [ax.texts, ax.get_yticklabels()]:
        boxes = [text.get_window_extent() for text in texts]
        assert max(box.count_overlaps(boxes) for box in boxes) == 1
        assert min(box.x0 for box in boxes) > 0 and texts[0].get_fontsize() >= 5
