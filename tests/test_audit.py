"""The audit on planted faults, on clean tables, on the studies' data, and from a shell."""

import json

import numpy as np
import pandas as pd
import pytest
from audit_tables import CLEAN, PLANTED, ordinary, over_time, visits
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from typer.testing import CliRunner

import matchlab as ml
from matchlab.auditing import validator
from matchlab.cli import app


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def alarms(result):
    """The columns named by each check that gave an error or a warning."""
    found = result.findings.query("severity != 'note'")
    return {check: set(rows.features.explode().dropna()) for check, rows in found.groupby("check")}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_found_and_nothing_else_is_blamed(name, rng):
    check, make = PLANTED[name]
    assert set(alarms(ml.audit(make(rng), "y"))) | {"no_skill"} == {check, "no_skill"}


@pytest.mark.parametrize("by_name", [False, True])
def test_an_ignored_column_does_not_reach_ones_own_model(by_name, rng):
    table = pd.DataFrame({"x": rng.normal(size=600)})
    table["y"] = (table.x + rng.normal(0, 1.5, 600) > 0).astype(int)
    table["later"] = table.y + rng.normal(0, 0.01, 600)
    picking = [make_column_transformer(("passthrough", ["x", "later"]))] if by_name else []
    model = make_pipeline(*picking, LogisticRegression())
    result = ml.audit(table, "y", model=model, ignore="later")
    truth = roc_auc_score(table.y, table.x)
    assert [result.naive.estimate, result.sound.estimate] == pytest.approx([truth] * 2, abs=0.02)


def test_noise_has_no_skill(rng):
    assert alarms(ml.audit(ordinary(rng, strength=0), "y")) == {"no_skill": set()}


DOMINANT = {  # honest columns that no table could tell from a leak
    "one predictor with an AUC of 0.99": "test",
    "a yes-or-no test that is 93% right": "test",
    "two strong predictors together": "a",
    "a 1.5% outcome, well predicted": "a",
    "a strong predictor of unique integers": "income",
}


@pytest.mark.parametrize("name", DOMINANT)
def test_a_dominant_honest_column_gets_a_question_and_no_error(name, rng):
    findings = ml.audit(CLEAN[name](rng), "y").findings.query("question or severity == 'error'")
    assert findings.question.tolist() == [True] and findings.features.sum() == [DOMINANT[name]]


@pytest.mark.parametrize("name", CLEAN)
def test_a_clean_table_raises_no_alarm(name, rng):
    result = ml.audit(CLEAN[name](rng), "y", known=DOMINANT.get(name))
    assert alarms(result) == {} and result.ok and result.drop == []


@pytest.mark.parametrize("load", [load_breast_cancer, load_iris])
def test_an_easy_real_problem_is_no_leak_but_a_leak_added_to_it_is(load, rng):
    table = load(as_frame=True).frame.eval("target = target == 0")
    assert ml.audit(table, "target").findings.query("severity != 'note'").question.all()
    table["later"] = table.target + rng.normal(0, 0.05, len(table))
    found = ml.audit(table, "target").findings.query("severity != 'note' and not question")
    assert found.severity.tolist() == ["error"] and found.features.sum() == ["later"]


@pytest.mark.parametrize(
    ("name", "target", "expected"),
    [
        (
            "speed_dating",
            "match",
            {"target_leak": {"dec", "dec_o"}, "mirrored_pairs": {"iid", "pid"}},
        ),
        ("shark_tank", "Deal_Status", {"target_leak": {"Deal_Shark"}}),
        ("charity", "donr", {"target_leak": {"damt"}}),
        ("apply_rate", "apply", {"duplicates": set()}),
        ("clicks", "is_attributed", {"target_leak": {"attributed_time"}}),
    ],
)
@pytest.mark.parametrize("data", [pytest.param("real", marks=pytest.mark.real_data), "simulated"])
def test_the_studies_faults_are_found_unaided(name, target, expected, data, monkeypatch):
    monkeypatch.setenv("MATCHLAB_SCALE", "0.05" if name == "apply_rate" else "1")
    found = alarms(ml.audit(ml.load(name, simulate_if_missing=True), target))
    assert {check: found.get(check) for check in expected} == expected


def test_a_few_groups_still_give_an_honest_interval():
    for rng in map(np.random.default_rng, range(5)):
        table = ordinary(rng, 800, strength=0).assign(site=rng.integers(4, size=800))
        result = ml.audit(table, "y", groups="site")
        assert "no_skill" in alarms(result) and result.sound.high - result.sound.low > 0.08


def test_an_id_may_spell_the_label_but_a_rank_is_no_id(rng):
    table = ordinary(rng)
    table["class_rank"] = (2 * table.y + rng.normal(size=1500)).rank()
    table["file"] = [f"img/{i:05}_{['cat', 'dog'][y]}.jpg" for i, y in enumerate(table.y)]
    assert alarms(ml.audit(table, "y", known="class_rank")) == {"identifier": {"file"}}
    assert ml.audit(table, "y").questions == ["class_rank"]


@pytest.mark.parametrize(
    "spell",
    [
        lambda day: day.mask(day.index == 7),
        lambda day: day.dt.to_period("M"),
        lambda day: day.dt.strftime("%Y-%m"),
        lambda day: day.astype("int64"),
    ],
)
def test_drift_is_found_however_the_time_is_written(spell, rng):
    table = over_time(rng)
    table["timestamp"] = spell(table.pop("day"))
    assert alarms(ml.audit(table, "y")) == {"time_drift": {"timestamp"}}


def test_the_splitter_keeps_people_apart_and_runs_forward(rng):
    table = over_time(rng).assign(patient=rng.integers(100, size=1500))
    result = ml.audit(table, "Y", groups="Patient", time="day")
    assert "time_drift" in set(result.findings.check) - set(alarms(result))
    assert result.splitter.get_n_splits() == 4
    for train, test in result.splitter.split(table):
        assert table.day[train].max() < table.day[test].min()
        assert not set(table.patient[train]) & set(table.patient[test])


def test_a_pipeline_that_names_its_columns_is_scored_without_the_leak(rng):
    table = ordinary(rng).eval("leak = y * 2.5")
    columns = make_column_transformer(("passthrough", ["a", "b", "leak"]))
    result = ml.audit(table, "y", model=make_pipeline(columns, LogisticRegression()))
    truth = ml.auc_interval(table.y, table.a - 0.6 * table.b).estimate
    assert result.naive.estimate > 0.999 and result.sound.low < truth < result.sound.high
    assert alarms(result) == {"target_leak": {"leak"}}


def test_a_deep_tree_overfits(rng):
    result = ml.audit(ordinary(rng), "y", model=DecisionTreeClassifier(random_state=0))
    assert alarms(result) == {"overfit": set()} and result.findings.evidence[0]["training"] == 1


def test_a_sample_keeps_people_whole_and_says_so(rng, monkeypatch):
    monkeypatch.setattr(validator, "MAX_ROWS", 800)
    monkeypatch.setattr(validator, "MIN_SAMPLE", 800)
    result = ml.audit(visits(rng), "y")
    assert alarms(result)["repeated_entity"] == {"patient"}
    assert "sample of 800 of the 1,500 rows" in result.notes[0]


def test_the_spelling_of_cells_and_labels_changes_nothing(rng):
    table = over_time(rng)
    typed = table.astype(str).assign(y=np.where(table.y, rng.choice(["Yes", "yes "], 1500), "NO"))
    typed.loc[1500] = {"a": "0.5", "y": " "}
    clean, messy = ml.audit(table, "y"), ml.audit(typed, "y")
    assert messy.sound == clean.sound and alarms(messy) == alarms(clean) != {}
    assert "1 row" in messy.notes[0]


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda t: t.assign(y=t.plan), {"task": "binary"}, "must have two classes"),
        (lambda t: t.assign(y=t.plan), {"task": "regression"}, "holds words"),
        (lambda t: t.assign(y=1), {}, "single class"),
        (lambda t: t.assign(y=t.index < 3), {}, "only 3 rows"),
        (lambda t: t.head(0), {}, "is empty"),
        (lambda t: t[["y"]], {}, "only the target"),
        (lambda t: t.rename(columns={"a": "b"}), {}, "Two columns are called 'b'"),
        (lambda t: t.to_numpy(), {}, "must be a DataFrame"),
        (lambda t: pd.DataFrame(np.zeros((3, 2001))), {}, "up to 2,000"),
        (lambda t: t, {"groups": "nobody"}, "no column 'nobody'"),
        (lambda t: t, {"groups": [1, 2]}, "a value for each"),
        (lambda t: t[::-1], {"groups": pd.Series(range(200))}, "different orders"),
        (lambda t: t, {"time": "plan"}, "Cannot read the time"),
        (lambda t: t, {"time": "e"}, "rows have no 'e'"),
        (lambda t: t, {"model": "forest"}, "scikit-learn classifier"),
    ],
)
def test_bad_input_names_its_cause(change, options, cause, rng):
    with pytest.raises(ValueError, match=cause):
        ml.audit(change(ordinary(rng, 200)), "y", **options)


def test_the_command_prints_json_saves_a_page_and_fails_on_an_error(rng, tmp_path):
    table, file, page = ordinary(rng), tmp_path / "mine.csv", tmp_path / "audit.html"
    table.assign(**{"<script>": table.y}).to_csv(file, sep=";", decimal=",", index=False)
    command = ["audit", str(file), "--target", "Y", "--json"]
    result = CliRunner().invoke(app, [*command, "--out", str(page)])
    assert result.exit_code == 1 and json.loads(result.stdout)["drop"] == ["<script>"]
    assert "&lt;script&gt;" in (saved := page.read_text()) and "<script" not in saved

    table.to_csv(file, index=False)
    assert CliRunner().invoke(app, command).exit_code == 0
    again = CliRunner().invoke(app, [*command, "--out", str(page)])
    assert again.exit_code == 2 and "already exists" in again.output and page.read_text() == saved
