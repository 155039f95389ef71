"""Every resampling loop gives the same figures on one core, on two, and on a Dask cluster."""

import subprocess
import sys

import joblib
import numpy as np
import pytest
from audit_tables import visits
from distributed import Client, LocalCluster, get_task_stream
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import matchlab as ml

TABLE = visits(np.random.default_rng(0))
X, y = TABLE[["a", "b"]], TABLE.y


def permutations(n_jobs):
    models = {"logistic": LogisticRegression()}
    result = ml.compare_models(models, X, y, n_permutations=5, n_jobs=n_jobs, progress=False)
    return result.folds.round(9).to_dict(), result.shuffles.round(9).to_dict()


def audit(n_jobs):
    return repr(ml.audit(TABLE, "y", n_jobs=n_jobs))


def search(n_jobs):
    grid = GridSearchCV(ml.ApproximateSVC(20), {"C": [0.1, 1]}, cv=3, n_jobs=n_jobs)
    return grid.fit(X, y).cv_results_["mean_test_score"].tolist()


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as workers,
        Client(workers),
    ):
        yield


@pytest.mark.parametrize("work", [permutations, audit, search])
def test_the_figures_do_not_depend_on_where_the_work_runs(work, cluster):
    alone = work(None)
    assert work(2) == alone
    with joblib.parallel_config(backend="dask"), get_task_stream() as stream:
        assert work(None) == alone
    assert stream.data, "nothing ran on the cluster"


def test_a_comparison_runs_on_the_multiprocessing_backend():
    """It forks, which is safe only in a process that has no other threads."""
    script = (
        "import joblib, matchlab as ml; from sklearn.naive_bayes import GaussianNB;"
        "joblib.parallel_config(backend='multiprocessing'); y = [0, 1] * 20;"
        "X = [[label + row / 99] for row, label in enumerate(y)];"
        "result = ml.compare_models({'bayes': GaussianNB()}, X, y, n_permutations=1, n_jobs=2);"
        "assert len(result.folds) == 25"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=300)
