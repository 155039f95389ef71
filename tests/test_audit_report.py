"""The audit's advice is in the user's own words, and does what it says when it is pasted."""

import json
import os
import pickle
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from typer.testing import CliRunner

import matchlab as ml
from matchlab.cli import app
from matchlab.rendering.assets import Resources
from matchlab.rendering.markup import from_markdown

ODD_NAMES = ['it\'s "paid"', "town, county", "$HOME `pwd` $(pwd)!", "-x <b>\\", "paid,\nlate"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("UV_RUN_RECURSION_DEPTH", raising=False)


def sales(leak):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 2)).round(3), columns=["town", "county"])
    table["sold"] = np.where(table.town + rng.normal(size=200) > 0, "yes", "no")
    return table.assign(**{leak: table.sold})


def trees(age="age"):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({age: rng.uniform(3, 25, 200), "rain": rng.normal(size=200)}).round(3)
    return table.assign(height=(2 * table[age] + rng.normal(0, 2, 200)).round(3))


def patients():
    """Forty people who can be recognised, and whose illness can only be remembered."""
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.normal(size=(40, 3)), columns=list("abc"))
    people = people.assign(patient=[f"P{n}" for n in rng.permutation(40)], ill=[0, 1] * 20)
    table = people.loc[rng.permutation(people.index.repeat(10))].reset_index(drop=True)
    table[list("abc")] += rng.normal(0, 0.2, (400, 3))
    return table.assign(noise=rng.normal(size=400))


def code_in(html):
    return [pre.text for pre in BeautifulSoup(html, "html5lib").find_all("pre")]


def commands_in(text):
    return re.findall(r"(?m)^ *matchlab audit .*", text)


def paste(command):
    """What `matchlab` does with the arguments that a real shell gives it."""
    script = f"matchlab() {{ printf '%s\\0' \"$@\"; }}\n{command}"
    words = subprocess.check_output(["bash", "-c", script], text=True).split("\0")[:-1]
    return CliRunner().invoke(app, words)


posix = pytest.mark.skipif(os.name == "nt", reason="it pastes into bash")


@posix
@pytest.mark.parametrize("name", ODD_NAMES)
def test_the_command_runs_when_pasted_and_settles_the_leak(name):
    sales(name).to_csv("my $ales.csv", sep=";", decimal=",", index=False)
    given = ["audit", "my $ales.csv", "--target", "sold", "--decimal", ",", "--monthfirst"]
    first = CliRunner().invoke(app, [*given, "--out", "page.html"])
    (command,) = commands_in(first.stdout)
    assert first.exit_code == 1 and shlex.split(command)[1:-2] == given
    assert command.strip() in code_in(Path("page.html").read_text("utf-8"))
    second = paste(f"{command} --json")
    assert second.exit_code == 0 and json.loads(second.stdout)["ignored"] == [name]


@pytest.mark.parametrize("name", ODD_NAMES)
def test_the_arguments_and_the_settings_run_when_pasted(name):
    result = ml.audit(table := sales(name), "sold", ignore="county")
    (arguments,) = code_in(result._repr_html_())
    again = eval(f"ml.audit(table, 'sold', {arguments})", {"ml": ml, "table": table})
    assert again.ok and again.ignored == ["county", name] and arguments in repr(result)
    exec(*code_in(result.for_settings()._repr_html_()), {}, settings := {})
    assert settings == {"IGNORE": ["county", name]}


@posix
def test_a_question_gives_both_scores_and_each_answer_gets_its_score():
    trees(age := "age, in `years`").to_csv("trees.csv", index=False)
    first = CliRunner().invoke(app, "audit trees.csv --target height")
    assert first.exit_code == 0 and "It depends on your answer." in first.stdout
    asked = json.loads(CliRunner().invoke(app, "audit trees.csv --target height --json").stdout)
    (question,) = asked["findings"]  # and so no `no_skill`
    assert asked["questions"] == [age] and "no_skill" not in asked["passed"]
    assert asked["sound"]["estimate"] == question["evidence"]["if_not"] < 0.1
    assert "lower score" in first.stdout and "matchlab lesson question" in first.stdout

    yes, no = (json.loads(paste(f"{line} --json").stdout) for line in commands_in(first.stdout))
    assert yes["known"] == no["ignored"] == [age] and yes["questions"] == no["questions"] == []
    assert yes["sound"]["estimate"] == pytest.approx(question["evidence"]["if_known"])
    assert no["sound"]["estimate"] == pytest.approx(question["evidence"]["if_not"])
    assert [found["check"] for found in no["findings"]] == ["no_skill"]


def test_no_command_is_offered_that_would_leave_no_column():
    result = ml.audit(trees().drop(columns="rain"), "height")
    assert code_in(result._repr_html_()) == ['known=["age"]']


def test_a_project_stops_on_a_question_and_names_both_settings():
    result = ml.audit(trees(), "height")
    with pytest.raises(ValueError, match=r'(?s)known=\["age"\].*ignore=\["age"\]'):
        ml.Project(result)
    with pytest.raises(ValueError, match=r'(?sm)^KNOWN = \["age"\]$.*^IGNORE = \["age"\]$'):
        ml.Project(result.for_settings())
    assert list(ml.Project(ml.audit(trees(), "height", known="age")).X) == ["age", "rain"]


@posix
def test_either_answer_about_groups_settles_them():
    patients().to_csv("voices.csv", index=False)
    start = "matchlab audit voices.csv --target ill"
    first = paste(start).stdout
    assert [line.strip() for line in commands_in(first)] == [f"{start} --groups patient"]
    assert "--no-groups" in first
    for answer in ["--groups patient", "--no-groups --no-time", "--groups False"]:
        again = paste(f"{start} {answer}")
        assert again.exit_code == 0 and "Change the split" not in again.stdout
        assert ("'patient' kept together" in again.stdout) == ("patient" in answer)
    assert "disagree" in paste(f"{start} --groups patient --no-groups").stderr


def test_the_schema_is_shown_and_can_be_overridden():
    trees().assign(zip=[10115, 80331] * 100).to_csv("trees.csv", index=False)
    command = "audit trees.csv --target height --known age"
    assert "Read as number: 'age', 'rain' and 'zip'." in CliRunner().invoke(app, command).stdout
    declared = CliRunner().invoke(app, f"{command} --schema ZIP=category --schema rain=id --json")
    schema = {column["column"]: column for column in json.loads(declared.stdout)["schema"]}
    assert (schema["zip"]["kind"], schema["rain"]["role"]) == ("category", "id")
    for wrong, cause in {"zip=factor": "one of number", "pin=id": "no column 'pin'"}.items():
        refused = CliRunner().invoke(app, f"{command} --schema {wrong}")
        assert refused.exit_code == 2 and cause in refused.stderr


def test_a_project_uses_the_declared_kinds():
    table = trees().assign(zip=[10115, 80331] * 100)
    schema = ml.Schema(table, kinds={"zip": "category"})
    project = ml.Project(ml.audit(table, "height", known="age", schema=schema))
    assert "zip = 10115" in ml.TableEncoder().fit(project.X).get_feature_names_out()


def test_a_wild_row_is_named_by_its_place_in_the_file():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=400)})
    table["y"] = 10 * table.x + 3 * rng.normal(size=400)
    table.loc[:4, "y"], table.loc[76, "y"] = np.nan, 140
    result = ml.audit(table, "y", known="x")
    assert result.influential_rows == [76] and "row 77 (target 140.0)" in " ".join(
        repr(result).split()
    )


def test_the_page_leads_with_the_verdict_and_holds_its_lessons():
    result = ml.audit(sales("paid"), "sold")
    page = BeautifulSoup(result.save("page.html").read_text("utf-8"), "html5lib")
    assert page.main.b.text == "No." and page.h2.text == "What to do"
    (link,) = page.find_all("a")
    assert page.select_one(link["href"]).text == "Lesson: A column that gives the answer away"
    assert "exit survey" in result._repr_html_()
    assert "exit survey" not in from_markdown(result._repr_html_(), Resources()).text


def test_a_question_quotes_the_scores_of_the_sound_split():
    table = patients()
    table["dose"] = np.random.default_rng(1).normal(size=400)
    table["level"] = 10 * table.dose + 2 * table.pop("ill") + table.noise.round()
    table = table.drop(columns="noise")
    asked = ml.audit(table, "level", test=table[:50].assign(patient=lambda t: "New " + t.patient))
    (scores,) = asked.findings.query("question").evidence
    assert "'patient' kept together" in asked.splitter.description
    assert f"and {asked.sound.estimate:z.3f} if not." in asked.findings.message.sum()
    assert asked.questions == ["dose"] and scores["if_not"] == asked.sound.estimate
    answered = ml.audit(table, "level", known="dose", groups="patient")
    assert scores["if_known"] == pytest.approx(answered.sound.estimate, abs=0.01)


def test_a_column_that_the_test_file_lacks_is_not_asked_about():
    table = trees()
    result = ml.audit(table[:150], "height", test=table[["rain"]][150:])
    assert result.drop == ["age"] and result.questions == []


def test_reliance_is_of_the_users_model_as_it_was_when_audited():
    rng, used = np.random.default_rng(0), ["a", "b", "c"]
    table = pd.DataFrame(rng.normal(size=(600, 3)), columns=used)
    table["y"] = table.a + table.b + rng.normal(size=600) > 0
    picked = FunctionTransformer(lambda X: X.filter(used))
    result = ml.audit(table, "y", model=make_pipeline(picked, LogisticRegression()))
    used[:] = ["c"]
    assert set(pickle.loads(pickle.dumps(result)).reliance.feature) == {"a", "b"}
