"""A training file against a test file, from the call and the command to the sound folds."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import matchlab as ml
from matchlab.cli import app

TARGETS = {
    "binary": lambda score: np.where(score > 0.5, "yes", "no"),
    "multiclass": lambda score: np.digitize(score, [-0.7, 0.7]),
    "regression": lambda score: 50 + 10 * score,
}


def members(n=900, task="binary", seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "id": np.arange(n) + 1,
            "age": rng.normal(40, 12, n).round(),
            "weight": rng.normal(75, 12, n).round(1),
            "spent": rng.lognormal(3, 0.6, n).round(2),
            "plan": rng.choice(["Basic", "Plus", "Family"], n),
        }
    )
    return table.assign(y=TARGETS[task]((table.age - 40) / 12 + rng.normal(size=n)))


def visits(seed=0):
    """Sixty patients for fifteen weeks. Neither who nor when says anything about the label."""
    week, patient = np.divmod(np.arange(900), 60)
    seen = pd.Timestamp("2024-01-01") + pd.to_timedelta(7 * week, "D")
    return members(seed=seed).assign(patient=patient, seen=seen), week, patient


def alarms(result, check=None):
    found = result.findings.query("severity != 'note' and check in ['overlap', 'shift']")
    return found if check is None else found[found.check == check]


@pytest.mark.parametrize("task", TARGETS)
def test_two_parts_of_a_clean_table_pass_and_change_nothing(task):
    table = members(task=task)
    train, test = table[:600], table[600:]
    result, alone = ml.audit(train, "y", test=test), ml.audit(train, "y")
    assert result.findings.empty and {"overlap", "shift"} <= set(result.passed)
    assert result.like_test == "shuffled rows" and result.sound == alone.sound
    assert alone.like_test is None and "shift" not in alone.passed


@pytest.mark.parametrize("task", TARGETS)
def test_a_target_that_moved_is_named(task):
    table = members(task=task)
    test = table[600:].assign(y=TARGETS[task](np.random.default_rng(1).normal(1.5, 1.4, 300)))
    (found,) = alarms(ml.audit(table[:600], "y", test=test)).itertuples()
    assert found.features == ["y"] and found.message.startswith("The target 'y' moved")


@pytest.mark.parametrize("labelled", [True, False])
def test_copied_rows_are_found_under_new_ids_units_and_headers(labelled):
    table = members()
    train = table[:600].assign(y=table.y.mask(table.index < 5))
    test = pd.concat([table[600:], table[10:50]]).assign(id=np.arange(340) + 1)
    test = test.assign(spent=100 * test.spent).rename(columns=str.upper).iloc[:, ::-1]
    result = ml.audit(train, "y", test=test if labelled else test.drop(columns="Y"))
    (rows,), (units,) = (alarms(result, check).itertuples() for check in ["overlap", "shift"])
    assert 40 <= rows.evidence["rows"] <= 52 and "apart from 'id' and 'spent'" in rows.message
    assert units.features == ["spent"] and units.evidence["factor"] == 100


def test_examples_count_the_rows_of_the_whole_file():
    table = members()
    train = table[:600].assign(y=table.y.mask(table.index < 5))
    result = ml.audit(train, "y", test=pd.concat([table[600:], table[10:50]]))
    assert "test row 301 is training row 11," in alarms(result, "overlap").message.iloc[0]


def test_declared_people_in_both_files_are_an_error():
    table, week, _ = visits()
    table["weight"] = table.groupby("patient").weight.transform("first")
    result = ml.audit(table[week % 3 > 0], "y", test=table[week % 3 == 0], groups="patient")
    (found,) = alarms(result, "overlap").itertuples()
    assert not result.ok and found.features == ["patient"] and found.evidence["values"] == 60
    unnamed = ml.audit(table[:600], "y", test=table[600:].drop(columns="patient"), groups="patient")
    assert "'patient'" in unnamed.not_checked["overlap"] and alarms(unnamed).empty


@pytest.mark.parametrize("ignore", [(), ["patient", "seen"]])
def test_new_people_in_the_test_file_mean_new_people_in_each_fold(ignore):
    table, _, patient = visits()
    train = table[patient < 45]
    result = ml.audit(train, "y", test=table[patient >= 45], ignore=ignore)
    assert result.like_test == "new values of 'patient'" and alarms(result).empty
    assert "patient" not in result.features
    for fit, held in result.splitter.split(train):
        assert not set(train.patient.iloc[fit]) & set(train.patient.iloc[held])


@pytest.mark.parametrize("ignore", [(), "seen"])
def test_later_dates_in_the_test_file_mean_later_dates_in_each_fold(ignore):
    table, week, _ = visits()
    train = table[week < 11]
    test = table[week >= 11].assign(seen=table.seen.dt.strftime("%Y-%m-%d"))
    result = ml.audit(train, "y", test=test, ignore=ignore)
    assert result.like_test == "forward along 'seen'" and alarms(result).empty
    for fit, held in result.splitter.split(train):
        assert train.seen.iloc[fit].max() < train.seen.iloc[held].min()


def test_a_person_inside_an_id_is_counted_in_both_files():
    table, week, patient = visits()
    voices = table.groupby("patient")[["weight", "spent", "y"]].transform("first")
    voices = voices.assign(
        age=table.age, file=[f"S{p:02}_{w}" for p, w in zip(patient, week, strict=True)]
    )
    (found,) = alarms(ml.audit(voices[week % 3 > 0], "y", test=voices[week % 3 == 0])).itertuples()
    assert found.features == ["file"] and found.evidence["values"] == 60
    apart = ml.audit(voices[patient < 45], "y", test=voices[patient >= 45])
    assert alarms(apart).empty and apart.like_test.startswith("new values of 'file")


def test_the_sound_score_does_without_a_column_that_the_test_file_lacks():
    table = members()
    result = ml.audit(table[:600], "y", test=table[600:].drop(columns=["age", "id", "y"]))
    assert alarms(result).features.tolist() == [["age"]] and result.drop == ["age"]
    assert result.naive.estimate > 0.75 and result.sound.estimate < 0.6


def test_a_test_file_with_no_useful_column_still_gets_an_answer():
    table = members()
    result = ml.audit(table[:600], "y", test=table[600:][["id"]])
    assert result.features == [] and "no_skill" in set(result.findings.check)


@pytest.mark.parametrize("n_rows", [1, 3])
def test_a_tiny_test_file_raises_no_alarm(n_rows):
    table = members()
    assert alarms(ml.audit(table[:600], "y", test=table[600 : 600 + n_rows])).empty


def test_polars_tables_give_the_same_findings():
    pl = pytest.importorskip("polars")
    table = members()
    train, test = table[:600], table[600:].assign(plan=table.plan.str.upper())
    expected = ml.audit(train, "y", test=test).findings.message.tolist()
    found = ml.audit(pl.from_pandas(train), "y", test=pl.from_pandas(test)).findings
    assert found.message.tolist() == expected and "'BASIC' for 'Basic'" in expected[0]


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ("test.csv", "read_table"),
        (members()[:0], "is empty"),
        (pd.DataFrame({"y": [1], "other": [2]}), "same header"),
        (members()[["age", "age"]], "Two test columns"),
    ],
)
def test_a_bad_test_table_is_refused(test, cause):
    with pytest.raises(ValueError, match=cause):
        ml.audit(members(), "y", test=test)


def test_the_command_reads_both_files_alike_and_shows_the_split(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = members().assign(
        day=pd.Timestamp("2024-01-03") + pd.to_timedelta(np.arange(900) // 25, "D")
    )
    later = table.day >= "2024-02-01"  # alone, these dates could be read two ways
    table[~later].to_csv("train.csv", index=False, date_format="%m/%d/%Y")
    test = table[later].drop(columns="y").assign(plan=table.plan.replace("Plus", "<b>Gold</b>"))
    test.to_csv("test.csv", index=False, date_format="%m/%d/%Y")
    command = "audit train.csv --target y --test test.csv"
    shown = CliRunner().invoke(app, f"{command} --out audit.html")
    assert shown.exit_code == 0 and "like the test file: forward along 'day'" in shown.stdout
    page = (tmp_path / "audit.html").read_text(encoding="utf-8")
    assert "like the test file" in page and "&lt;b&gt;Gold" in page and "<b>Gold" not in page
    saved = json.loads(CliRunner().invoke(app, f"{command} --json").stdout)
    assert saved["like_test"] == saved["split"] == "forward along 'day'"
    lost = CliRunner().invoke(app, "audit train.csv --target y --test lost.csv")
    assert lost.exit_code == 2 and "lost.csv" in lost.stderr


def test_overlap_does_not_pass_when_changed_units_could_hide_copies():
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"bmi": rng.normal(30, 6, 450), "sex": rng.integers(2, size=450)})
    train = people[:300].assign(y=lambda t: t.bmi + rng.normal(0, 6, 300))
    result = ml.audit(
        train, "y", test=pd.concat([people[300:], people[:20]]).eval("bmi = 10 * bmi")
    )
    assert "overlap" not in result.passed
