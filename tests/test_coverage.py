"""A quick part of the benchmark of how often intervals hold the truth."""

import numpy as np
import pytest
import run as benchmarks
from interval_coverage import (
    QUICK,
    TARGET,
    WIDEST,
    WITH_MODELS,
    coverage_and_width,
    large_samples,
    lowest_coverage,
)
from scipy.stats import binom

SETTINGS = {
    f"{helper}: {name}": samples for helper, settings in QUICK.items() for name, samples in settings
}


def least_of(n_samples):
    """The coverage that a method on target fails to show one time in a hundred."""
    return binom.ppf(0.01, n_samples, TARGET) / n_samples


@pytest.mark.parametrize("setting", SETTINGS)
def test_small_samples_are_covered(setting):
    for sample in list(SETTINGS[setting].values())[:2]:
        assert lowest_coverage(sample, 120, seed=0) >= least_of(120)


WITH_FITS = {
    (task, name, folds): samples
    for task, settings in WITH_MODELS.items()
    for name, folds, samples in settings
}


@pytest.mark.parametrize(
    ("setting", "size"),
    [
        (("Two classes", "No signal; rows", "once"), 300),
        (("Two classes", "A lead between models, AUC 0.8; rows", "once"), 300),
        (("Two classes", "AUC 0.8; groups", "once"), 20),
        (("A number", "R² 0.5; rows", "once"), 300),
        (("A number", "R², lognormal target; rows", "once"), 300),
        (("Many classes", "AUC, 6 uneven classes; rows", "once"), 400),
    ],
    ids=str,
)
def test_a_cross_validated_interval_covers_and_is_not_too_wide(setting, size):
    share, width = coverage_and_width(WITH_FITS[setting][size], 100, seed=0)
    assert share >= least_of(100) and 0.8 < width < 1.1 * WIDEST


def test_an_rmse_with_a_long_tail_is_covered():
    """Its true spread, and so its width, takes far more samples to measure."""
    sample = WITH_FITS["A number", "RMSE, lognormal errors; rows", "once"][300]
    assert lowest_coverage(sample, 100, seed=0) >= least_of(100)


def test_large_samples_get_the_textbook_width():
    for name, (ours, columns, statistic) in large_samples(np.random.default_rng(0)).items():
        if len(columns) == 1:
            scale = len(columns[0]) if statistic is np.sum else 1
            textbook = 2 * 1.96 * scale * columns[0].std() / np.sqrt(len(columns[0]))
            assert 0.99 < (ours.high - ours.low) / textbook < 1.15, name


def test_a_benchmark_rewrites_its_own_section_alone(tmp_path, monkeypatch):
    for section, (page, _) in benchmarks.SECTIONS.items():
        assert f"<!-- /{section} -->" in (benchmarks.DOCS / f"{page}.md").read_text("utf-8")
    monkeypatch.setattr(benchmarks, "DOCS", tmp_path)
    (tmp_path / "page.md").write_text("a\n<!-- one -->\nold\n<!-- /one -->\nb\n")
    benchmarks.rewrite("page", "one", "new")
    assert (tmp_path / "page.md").read_text() == "a\n<!-- one -->\nnew\n<!-- /one -->\nb\n"
    with pytest.raises(SystemExit, match="Choose from"):
        benchmarks.main(["nothing"])
