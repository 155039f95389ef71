"""The table models and the audit on a local Dask cluster, with one worker and with two."""

from functools import partial

import joblib
import numpy as np
import pandas as pd
from measuring import markdown_table, timed, verdict

import matchlab as ml

ROWS, TARGET = 150_000, 1.6


def fitted_chances(X, y):
    return ml.TableClassifier(n_jobs=-1).fit(X, y).predict_proba(X[:100])


def sound_score(X, y):
    return ml.audit(X.assign(y=y), "y", n_jobs=-1).sound.estimate


CASES = {"`TableClassifier.fit`": fitted_chances, "`audit`": sound_score}


def on_workers(n_workers, X, y):
    """Each case's seconds and result, once the workers have loaded their libraries."""
    from distributed import Client

    client = Client(n_workers=n_workers, threads_per_worker=1, dashboard_address=None)
    with client, joblib.parallel_config(backend="dask"):
        for case in CASES.values():
            case(X[:500], y[:500])
        return [timed(partial(case, X, y), 1) for case in CASES.values()]


def cluster():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(ROWS, 15))).add_prefix("x")
    y = X.x0 * X.x1 + np.sin(X.x2) + rng.normal(size=ROWS) > 0
    rows = []
    for name, one, two in zip(CASES, on_workers(1, X, y), on_workers(2, X, y), strict=True):
        np.testing.assert_array_equal(one[1], two[1], err_msg=name)
        ratio = one[0] / two[0]
        times = [f"{one[0]:.1f} s", f"{two[0]:.1f} s", f"{ratio:.2f}×"]
        rows.append([name, *times, verdict(ratio >= TARGET)])
    return markdown_table(["Work", "One worker", "Two", "Speed-up", f"Target: {TARGET}×"], rows)
