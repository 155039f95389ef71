"""A target leak is proven, or it is asked about."""

import pickle

import numpy as np
import pandas as pd
import pytest
from audit_tables import followed_up, ordinary
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import matchlab as ml
from matchlab.auditing.table import prepare
from matchlab.auditing.target_leaks import check_leaks, find_leaks
from matchlab.auditing.validator import Validator, examine


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def checked(table, **options):
    return examine(Validator(prepare(table, "y", **options)), check_leaks)


def verdicts(table, **options):
    """What is said of each column that is named."""
    return {
        name: "question" if finding.question else finding.severity
        for finding in checked(table, **options).findings
        for name in finding.features
    }


def proven(table):
    prepared = prepare(table, "y")
    leaks = find_leaks(prepared.columns, prepared, np.random.default_rng(0))
    return {name for leak in leaks if leak.proven for name in leak.features}


def noise_by_zip(rng, task="binary", n_zips=400):
    y = {
        "binary": (rng.random(2000) < 0.3).astype(int),
        "regression": rng.normal(50, 10, 2000),
    }[task]
    zips = rng.integers(10_000, 99_999, n_zips)[rng.integers(n_zips, size=2000)]
    return pd.DataFrame({"x": rng.normal(size=2000), "zip": zips, "y": y})


ENCODINGS = {
    "mean": lambda total, n, y: total / n,
    "rounded": lambda total, n, y: (total / n).round(2),
    "percent": lambda total, n, y: 100 * total / n,
    "leave-one-out": lambda total, n, y: (total - y) / (n - 1),
    "smoothed": lambda total, n, y: (total + 10 * y.mean()) / (n + 10),
    "smoothed leave-one-out": lambda total, n, y: (total - y + 5 * y.mean()) / (n + 4),
    "sum": lambda total, n, y: total,
    "the others' sum": lambda total, n, y: total - y,
    "with gaps": lambda total, n, y: (total / n).mask(y.index % 4 == 0),
}


@pytest.mark.parametrize("n_zips", [40, 400])
@pytest.mark.parametrize("task", ["binary", "regression"])
@pytest.mark.parametrize("how", ENCODINGS)
def test_a_statistic_of_the_target_in_a_group_is_proven(how, task, n_zips, rng):
    table = noise_by_zip(rng, task, n_zips)
    by_zip = table.groupby("zip").y
    table["rate"] = ENCODINGS[how](by_zip.transform("sum"), by_zip.transform("size"), table.y)
    assert proven(table) == {"rate"}


def test_noise_with_its_group_means_scores_as_noise_even_without_the_group(rng):
    table = noise_by_zip(rng)
    table["rate"] = table.groupby("zip").y.transform("mean")
    for columns in [table, table.drop(columns="zip")]:
        result = ml.audit(columns, "y")
        assert result.drop == ["rate"] and not result.ok
        assert result.naive.estimate > 0.7 and result.sound.estimate == pytest.approx(0.5, abs=0.05)


def test_a_groups_true_rate_and_a_full_grid_are_no_group_means(rng):
    town, rates = rng.integers(100, size=2000), rng.uniform(0.1, 0.9, 100)
    assert not proven(
        pd.DataFrame({"town": town, "rate": rates[town], "y": rng.random(2000) < rates[town]})
    )
    dose, plot = np.divmod(np.arange(600), 20)
    crop = 100 + 3 * dose + rng.normal(0, 30, 20)[plot] + rng.normal(0, 1, 600)
    assert not proven(pd.DataFrame({"dose": dose, "y": crop}))


@pytest.mark.parametrize("n_copies", [1, 2, 6])
@pytest.mark.parametrize("spell", [int, str])
def test_copies_that_are_often_wrong_are_asked_about_together(n_copies, spell, rng):
    clean = ordinary(rng)
    copies = {f"c{k}": (clean.y ^ (rng.random(1500) < 0.05)).astype(spell) for k in range(n_copies)}
    found = checked(clean.assign(**copies))
    (asked,) = found.findings
    assert asked.question and asked.severity == "warning" and asked.features == tuple(copies)
    assert asked.evidence["if_known"] > 0.95
    assert asked.evidence["if_not"] == found.sound == checked(clean).sound


@pytest.mark.parametrize(("wrong", "verdict"), [(0, "error"), (0.03, "question")])
def test_gaps_hide_no_copy(wrong, verdict, rng):
    table = ordinary(rng)
    table["copy"] = (table.y ^ (rng.random(1500) < wrong)).mask(rng.random(1500) < 0.3)
    assert verdicts(table) == {"copy": verdict}


@pytest.mark.parametrize(("n_values", "verdict"), [(5, "question"), (10**6, "error")])
def test_a_copy_of_many_classes_or_of_a_number_may_be_often_wrong(n_values, verdict, rng):
    table = ordinary(rng).assign(y=rng.integers(n_values, size=1500))
    table["copy"] = table.y.mask(rng.random(1500) < 0.07, rng.integers(n_values, size=1500))
    assert verdicts(table) == {"copy": verdict}


@pytest.mark.parametrize("y", [np.arange(30) % 2, np.arange(30) % 3, np.sin(np.arange(30))])
def test_a_copy_is_proven_in_a_tiny_table(y, rng):
    assert proven(pd.DataFrame({"x": rng.normal(size=30), "copy": 2.5 * y, "y": y})) == {"copy"}


@pytest.mark.parametrize("n_rows", [300, 1500])
@pytest.mark.parametrize("n_marks", [2, 5])
def test_a_pass_mark_on_twenty_items_is_proven(n_rows, n_marks, rng):
    items = pd.DataFrame(rng.integers(n_marks, size=(n_rows, 20))).add_prefix("item ")
    table = ordinary(rng, n_rows).join(items)
    table["y"] = items.sum(axis=1) > 10 * (n_marks - 1)
    assert proven(table) == set(items)


def test_a_formula_with_many_slips_is_asked_about(rng):
    table = ordinary(rng).assign(his=rng.random(1500) < 0.7, hers=rng.random(1500) < 0.7)
    table["y"] = (table.his & table.hers) ^ (rng.random(1500) < 0.015)
    assert verdicts(table) == {"his": "question", "hers": "question"}


def test_a_follow_up_time_is_asked_about_under_any_name(rng):
    assert verdicts(followed_up(rng)) == {"x7": "question"}


def sales(rng):
    table = pd.DataFrame({"heat": rng.uniform(5, 35, 400), "wind": rng.normal(size=400)})
    return table.assign(y=20 * table.heat + rng.normal(0, 17, 400))


def pines(rng):
    age = np.tile([3, 5, 10, 15, 20, 25], 14)
    heights = np.tile([4.2, 10.2, 27.4, 40.5, 51.5, 60.3], 14)
    return pd.DataFrame({"age": age, "y": heights * rng.normal(1, 0.03, 84)})


@pytest.mark.parametrize(("make", "cause"), [(sales, "heat"), (pines, "age")])
def test_a_strong_cause_is_a_question_that_either_answer_settles(make, cause, rng):
    table = make(rng)
    table["noise"] = rng.normal(size=len(table))
    asked, known = ml.audit(table, "y"), ml.audit(table, "y", known=cause)
    assert verdicts(table) == {cause: "question"}
    assert f"if {cause!r} is known when you predict" in asked.findings.message[0]
    assert asked.sound.estimate < 0.05 and known.sound.estimate > 0.97
    assert known.findings.empty and cause not in set(known.reliance.feature)
    assert not verdicts(table, ignore=cause)


def test_no_answer_raises_a_new_question(rng):
    table = ordinary(rng)
    for name, gap in {"first": 5, "second": 2.1, "third": 1.4}.items():
        table[name] = gap * table.y + rng.normal(size=1500)
    asked = list(verdicts(table))
    assert "first" in asked
    for n in range(len(asked) + 1):
        assert not verdicts(table, ignore=asked[:n], known=asked[n:])
    assert set(verdicts(table, ignore="first")) <= set(asked)


def test_a_known_column_is_never_dropped(rng):
    table = sales(rng).assign(y=lambda t: t.heat * t.wind)
    assert verdicts(table, known="heat") == {"wind": "error"}
    assert not verdicts(table.assign(copy=table.y), known=["heat", "wind", "copy"])


@pytest.mark.parametrize("load", [load_breast_cancer, load_iris, load_wine])
def test_an_easy_table_gets_no_error(load):
    assert not proven(load(as_frame=True).frame.rename(columns={"target": "y"}))


def test_reliance_lists_only_what_clearly_helps(rng):
    table = ordinary(rng, strength=0).assign(name=[f"Mr A B{i}" for i in range(1500)])
    table["y"] = table.a + table.b + rng.normal(0, 1.5, 1500) > 0
    listed = ml.audit(table, "y").reliance.set_index("feature").score_without
    assert set(listed.index) == {"a", "b"}
    assert listed["a"] == pytest.approx(roc_auc_score(table.y, table.b), abs=0.06)


def test_answering_for_one_column_does_not_excuse_a_copy_of_the_label():
    rng = np.random.default_rng(0)
    y = 2.5 * (x := rng.normal(size=600)) + rng.normal(size=600) > 0
    table = pd.DataFrame({"x": x, "copy": y ^ (rng.random(600) < 0.05), "y": y})
    assert ml.audit(table, "y", known="x").questions == ["copy"]
    assert ml.audit(table, "y", known=["x", "copy"]).questions == []


def test_a_known_dose_in_rising_order_is_no_time():
    rng, dose = np.random.default_rng(0), np.arange(1, 121)
    table = pd.DataFrame({"dose": dose, "weight": rng.normal(70, 9, 120)})
    result = ml.audit(table.assign(y=0.05 * dose + rng.normal(size=120)), "y", known="dose")
    assert result.findings.empty and result.sound.estimate > 0.6


def test_a_score_below_chance_rests_on_no_column():
    rng, mouse = np.random.default_rng(0), np.arange(360) // 30
    table = pd.DataFrame(rng.normal(size=(360, 4))).add_prefix("x").assign(mouse=mouse)
    y = 2 * rng.normal(size=12)[mouse] + rng.normal(size=360)
    result = ml.audit(table.assign(y=y), "y", groups="mouse")
    assert result.sound.estimate < 0 and result.reliance.empty


def test_one_mistyped_target_is_named_before_any_talk_of_no_signal():
    rng = np.random.default_rng(0)
    y = 10 * (x := rng.normal(size=300)) + 3 * rng.normal(size=300)
    y[17] += 120
    text = " ".join(repr(ml.audit(pd.DataFrame({"x": x, "y": y}), "y")).split())
    assert "row 18" in text.partition("What to do")[0] and "no signal" not in text


def test_reliance_is_that_of_the_table_and_the_model_as_they_were_audited(rng):
    table, model = ordinary(rng, 400)[["a", "b", "y"]].copy(), LogisticRegression()
    expected, later = (ml.audit(table, "y", model=model) for _ in range(2))
    assert not expected.reliance.empty
    table.loc[:, "a"], model.C = 0.0, -1
    assert pickle.loads(pickle.dumps(later)).reliance.equals(expected.reliance)
