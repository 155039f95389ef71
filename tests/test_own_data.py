"""A copy of `your_own_data`, with only its settings changed, on tables whose truth is planted."""

import re
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pypdf
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

import matchlab as ml
from matchlab.course.copies import copy_notebooks
from matchlab.rendering.kernels import notebook_text, read_notebook
from matchlab.rendering.pages import render_notebook

OF_THE_EXAMPLE = re.compile(r"gym|member|survey|visit", re.IGNORECASE)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    with plt.rc_context():
        yield
    plt.close("all")


def copy_for(table, **settings):
    """The path of a copy whose settings name this table."""
    table.to_csv("mine.csv", index=False)
    (path,) = copy_notebooks("your_own_data", Path())
    notebook = read_notebook(path)
    for name, value in {"FILE": "mine.csv", **settings}.items():
        (cell,) = (c for c in notebook.cells if re.search(rf"(?m)^{name} = ", c.source))
        cell.source = re.sub(rf"(?m)^{name} = .*", f"{name} = {value!r}", cell.source)
    path.write_text(notebook_text(notebook), encoding="utf-8")
    return path


def run(table, **settings):
    """The variables of such a copy after a run, and a way to rerun its cells from one on."""
    cells = read_notebook(copy_for(table, **settings)).cells
    code, names = [cell.source for cell in cells if cell.cell_type == "code"], {}

    def rerun(first="", count=None, **changed):
        names.update(changed)
        for source in code[next(i for i, x in enumerate(code) if first in x) :][:count]:
            exec(source, names)
        return SimpleNamespace(**names, rerun=rerun)

    return rerun()


def text_of(path):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(path).pages).split())


def loans(n, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"Loan ID": [f"{i:05}" for i in rng.permutation(n) + seed * n]})
    table["Debt ($ to $)"], table["Noise"] = rng.normal(size=(2, n)).round(3)
    table["Home"] = rng.choice(["rents", "owns", "=1+1"], n)
    chance = expit(2 * table["Debt ($ to $)"] + (table.Home == "rents") - 1.2)
    table["Outcome"] = np.where(rng.random(n) < chance, "Defaulted", "Repaid")
    return table.assign(Bailiff=np.where(table.Outcome == "Defaulted", "sent", None)), chance


def test_two_classes_from_the_file_to_new_rows_with_no_choice_made_on_test_rows():
    table, (new, chance) = loans(400, 0)[0], loans(200, 1)
    new = new.drop(columns=["Outcome", "Bailiff"]).iloc[:, ::-1]
    new.rename(columns=lambda name: name.upper().replace(" ", "_")).to_csv("new.csv", index=False)
    own = {"TITLE": "Who repays?", "QUESTION": "Banks care.", "CONCLUSION": "Lend less."}
    first = run(table, TARGET="outcome", NEW_FILE="new.csv", ID="loan id", **own)

    sheet = ml.read_table("results/predictions.xlsx")
    assert sheet.LOAN_ID.tolist() == new["Loan ID"].tolist() and "=1+1" in set(sheet.HOME)
    assert (sheet["chance of Defaulted"] - chance).abs().mean() < 0.08
    flagged = sheet["chance of Defaulted"] >= first.final.threshold
    assert sheet["predicted Outcome"].tolist() == np.where(flagged, "Defaulted", "Repaid").tolist()
    handed_in = pd.read_csv("results/submission.csv", dtype={"LOAN_ID": str})
    assert (
        list(handed_in) == ["LOAN_ID", "Outcome"]
        and handed_in.LOAN_ID.tolist() == sheet.LOAN_ID.tolist()
    )
    assert np.allclose(handed_in.Outcome, sheet["chance of Defaulted"])
    assert list(first.X) == ["Debt ($ to $)", "Noise", "Home"]
    assert first.importance.index[0] == "Debt ($ to $)"

    held_out = ml.read_table("results/held_out_predictions.xlsx")
    assert held_out["Loan ID"].tolist() == table["Loan ID"].tolist()
    each = [held_out.iloc[test] for _, test in first.project.folds]
    auc = np.mean([roc_auc_score(x.Outcome == "Defaulted", x["chance of Defaulted"]) for x in each])
    report = text_of("results/report.pdf")
    assert f"AUC is {auc:.3f}" in report and "so it is clearly better" in report
    assert "Debt ($ to $)" in report and "Bailiff" in report and not OF_THE_EXAMPLE.search(report)
    assert all(words in report for words in own.values()) and "60 trees" in report
    assert not re.search(r"\b(you|your|audit|matchlab)\b", report, re.IGNORECASE)

    Path("results/predictions.xlsx").write_text("my edits")
    first.rerun("ml.OutputFolder")
    assert Path("results/predictions.xlsx").read_text() == "my edits"
    assert len([*Path("results").glob("[!.]*")]) == 5

    project, (train, test) = first.project, first.project.folds[0]
    project.y.iloc[test] = np.where(project.y.iloc[test] == "Repaid", "Defaulted", "Repaid")
    for name, model in first.models.items():
        before, after = first.fitted[name][0], project.fit(model, train)
        assert before.threshold == after.threshold
        assert np.allclose(before.predict_proba(first.X), after.predict_proba(first.X))


def test_many_classes_with_a_rare_one_and_rows_that_await_their_class():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(-1, 1, (300, 2)), columns=["soil", "noise"])
    truth = pd.cut(table.soil, [-1, -0.3, 0.3, 1], labels=["Ash", "elm", "OAK"]).astype(str)
    table["tree"] = truth.mask(rng.random(300) < 0.2, rng.permutation(truth))
    table.loc[:1, "tree"], table.loc[270:, "tree"] = "Yew", None
    found = run(table, TARGET="tree")
    sheet = ml.read_table("results/predictions.xlsx")
    assert sheet.row.tolist() == list(range(271, 301))
    assert (sheet["predicted tree"] == truth[270:].to_numpy()).mean() > 0.85
    held_out = ml.read_table("results/held_out_predictions.xlsx")
    assert np.allclose(held_out.filter(like="chance of").sum(axis=1), 1) and len(held_out) == 270
    assert found.importance.index[0] == "soil"


def test_a_number_over_time_is_judged_on_later_rows_and_a_bend_is_found():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=400)})
    table["heat"], table["shop"] = rng.uniform(-2, 2, 400), rng.choice(["Lyon", "Oslo"], 400)
    table["sales"] = 500 + 100 * table.heat**2 + rng.normal(0, 50, 400)
    found = run(table.sample(frac=1, random_state=0), TARGET="sales", TIME="day")
    best = 1 - 50**2 / table.sales.var()
    score = found.judged.table.loc["blend"]
    assert found.judged.lead("blend", "linear").low > 0 and best - 0.15 < score.estimate < best
    held_out = ml.read_table("results/held_out_predictions.xlsx")
    assert sorted(held_out.day) == list(table.day[80:])
    assert not Path("results/predictions.xlsx").exists()
    assert "on 320 tested rows" in text_of("results/report.pdf")


def test_people_who_can_only_be_remembered_give_no_skill_and_a_hand_in_has_no_example():
    rng, person = np.random.default_rng(0), np.repeat(np.arange(60), 4)
    table = pd.DataFrame(rng.normal(size=(60, 3))[person], columns=["a", "b", "score"])
    table = (table + rng.normal(0, 0.05, table.shape)).assign(patient=person)
    copy = copy_for(table, TARGET="score", chosen="forest")  # which remembers best
    notebook = read_notebook(copy)
    for cell in notebook.cells:
        cell.source = re.sub(r'models\["blend"\] = .*', "", cell.source)
    copy.write_text(notebook_text(notebook), encoding="utf-8")
    page = text_of(render_notebook(copy, Path("mine.pdf"), run=True))
    for text in [page, text_of("results/report.pdf")]:
        assert "so it is not clearly better" in text and not OF_THE_EXAMPLE.search(text)
    assert page.startswith("Predicting score in mine.csv") and "Permutation importance" not in page
    assert "matchlab copy" not in page and "SIMULATED" not in text_of("results/report.pdf")


def test_the_conclusion_names_the_words_that_tell():
    rng = np.random.default_rng(0)
    liked = rng.random(300) < 0.5
    tone = np.where(liked ^ (rng.random(300) < 0.2), "tasty", "stale")
    filler = rng.choice(["the", "bread", "came", "today", "with", "some", "jam", "too"], (300, 6))
    reviews = [
        " ".join(rng.permutation([*rest, word])) for word, rest in zip(tone, filler, strict=True)
    ]
    table = pd.DataFrame({"review": reviews, "verdict": np.where(liked, "good", "poor")})
    project = ml.Project(ml.audit(table, "verdict", known=["review"]))
    fitted = project.cross_fit(make_pipeline(ml.TableEncoder(), LogisticRegression()))
    said = project.describe_conclusion(
        project.judge(fitted), "our model", project.importance(fitted)
    )
    assert "with 'good' are 'tasty'" in said and "with 'poor' are 'stale'" in said
