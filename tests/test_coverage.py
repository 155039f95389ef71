"""A quick part of the benchmark of how often intervals hold the truth."""

import numpy as np
import pytest
import run as benchmarks
from interval_coverage import QUICK, TARGET, WITH_MODELS, large_samples, lowest_coverage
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
        assert lowest_coverage(sample, 200, seed=0) >= least_of(200)


def test_a_model_on_noise_is_covered():
    _, samples = WITH_MODELS["`compare_models`"][0]
    assert lowest_coverage(samples[400], 40, seed=0) >= least_of(40)


@pytest.mark.parametrize(("task", "row"), [("a number", 4), ("many classes", 2)])
def test_models_of_other_targets_are_covered(task, row):
    _, samples = WITH_MODELS[f"`compare_models`, {task}"][row]
    assert lowest_coverage(samples[400], 40, seed=0) >= least_of(40)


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
