"""The plots of scores show the user's names as they are written."""

import matplotlib.pyplot as plt
import numpy as np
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
    "intervals": lambda: ml.plot_intervals(
        {NAMES[0]: ml.Interval(1, 0, 2)}, baseline=0, baseline_label=NAMES[1]
    ),
}


@pytest.mark.parametrize("plot", PLOTS)
def test_names_stay_plain_text(plot):
    ax = PLOTS[plot]()
    ax.figure.canvas.draw()
    plt.close(ax.figure)
    texts = [*ax.get_legend().get_texts(), *ax.get_yticklabels()]
    assert set(NAMES) <= {text.get_text() for text in texts if not text.get_parse_math()}
