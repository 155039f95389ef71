"""Dates and money count, however they are held, and wherever a table goes."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import matchlab as ml

RNG = np.random.default_rng(0)
STEPS = RNG.integers(0, 3000, 800)
Y = STEPS + RNG.normal(0, 500, 800) > 1500
DAYS = pd.Series(pd.Timestamp("2015-01-01") + pd.to_timedelta(STEPS, "D"))
MONEY = pd.Series(STEPS * 40).map("${:,}".format)
HELD = {
    "ISO dates": DAYS.dt.strftime("%Y-%m-%d"),
    "US dates with a stray": DAYS.dt.strftime("%m/%d/%Y").mask(DAYS.index == 5, "unknown"),
    "SAS times": DAYS.dt.strftime("%d%b%Y:%H:%M:%S"),
    "lengths of time": pd.Series([f"{step // 60}:{step % 60:02}:00" for step in STEPS]),
    "date objects": DAYS.dt.date,
    "Arrow dates": DAYS.dt.date.astype(pd.ArrowDtype(pa.date32())),
    "months": DAYS.dt.strftime("%Y-%m"),
    "money": MONEY,
    "money, often refused": MONEY.mask(MONEY.index % 8 == 0, "refused"),
    "percents with a stray": pd.Series(STEPS / 30)
    .map("{:.1f}%".format)
    .mask(DAYS.index == 5, "<1%"),
    "decimals": pd.Series([Decimal(int(step)) / 100 for step in STEPS]),
}


@pytest.fixture(params=HELD)
def table(request):
    return pd.DataFrame({"x": HELD[request.param]})


def test_the_report_the_ranking_and_the_encoder_see_figures(table):
    assert ml.quality_report(table).kind.x in {"date", "continuous"}
    assert ml.impurity_ranking(table, Y).levels.x <= 11
    encoder = ml.TableEncoder().fit(table[:400])
    assert roc_auc_score(Y[400:], encoder.transform(table[400:])[:, 0]) > 0.92


@pytest.mark.usefixtures("linear_campaigns")
def test_the_audit_and_a_campaign_learn_from_them(table):
    assert ml.audit(table.assign(y=Y), "y", model=LogisticRegression()).naive.estimate > 0.92
    plan = ml.Campaign(5).fit(table[:400], Y[:400], 10 * Y[:400]).plan(table[400:])
    assert roc_auc_score(Y[400:], plan.probability) > 0.92


def test_one_stray_hides_no_leak():
    leak = pd.Series(60 * Y + RNG.uniform(2, 30, 800)).map("{:.3f}%".format)
    result = ml.audit(
        pd.DataFrame({"x": STEPS, "leak": leak.mask(leak.index == 3, "<1%"), "y": Y}),
        "y",
        known="x",
    )
    assert result.drop == ["leak"] and any("'<1%'" in note for note in result.notes)


def test_ids_with_a_letter_stay_ids():
    person = pd.Series(np.arange(800) // 4).astype(str).replace({"7": "C7", "9": "C9"})
    result = ml.audit(pd.DataFrame({"x": STEPS, "who": person, "y": Y}), "y", groups="who")
    assert len(set(result.groups)) == 200


def test_a_doubtful_column_is_refused_everywhere():
    table = pd.DataFrame({"day": ["01/02/2024", "03/04/2024"] * 20, "y": [0, 1] * 20})
    for use in [ml.quality_report, ml.TableEncoder().fit, lambda data: ml.audit(data, "y")]:
        with pytest.raises(ValueError, match=r"'day' can be read two ways.*to_datetime"):
            use(table)


def with_code(values, share, code=-999):
    return np.where(np.random.default_rng(1).random(len(values)) < share, code, values)


@pytest.mark.parametrize("code", [-999, -9999.9, 99999])
@pytest.mark.parametrize(
    "y", [Y.astype(int), STEPS + RNG.normal(0, 400, 800)], ids=["0/1", "number"]
)
def test_a_code_for_a_gap_decides_neither_the_task_nor_the_score(y, code):
    table = pd.DataFrame({"x": STEPS, "y": with_code(y, 0.05, code)})
    coded, clean = (ml.audit(rows, "y") for rows in [table, table[table.y != code]])
    assert (coded.task, coded.sound) == (clean.task, clean.sound)
    assert any(f"read as missing: '{code}" in note for note in coded.notes)
    with pytest.raises(ValueError, match=f"holds {code}.*Drop those rows"):
        ml.compare_models({"line": LogisticRegression()}, table[["x"]], table.y)


def test_a_code_for_a_gap_hides_no_leak():
    y = STEPS + RNG.normal(0, 1500, 800)
    table = pd.DataFrame({"x": STEPS, "leak": with_code(y / 1000 + 10, 0.1), "y": y})
    assert ml.audit(table, "y").drop == ["leak"]


def test_the_encoder_reads_a_code_in_one_new_row_as_it_learnt_it():
    encoder = ml.TableEncoder().fit(pd.DataFrame({"x": with_code(STEPS, 0.1)}))
    assert encoder.transform(pd.DataFrame({"x": [-999]})).tolist() == [[0, 1]]


def test_a_word_among_numbers_stops_an_audit_only_in_the_target(tmp_path):
    table = pd.DataFrame({"x": STEPS, "cylinders": [*(4 + 2 * Y[1:]), "rotary"], "y": Y[::-1]})
    table.to_csv(path := tmp_path / "cars.csv", index=False)
    assert "cylinders" in ml.audit(ml.read_table(path), "y").features
    with pytest.raises(ValueError, match=r"'cylinders' holds words, such as 'rotary'"):
        ml.audit(ml.read_table(path), "cylinders")


def test_a_code_for_a_gap_hides_no_formula():
    parts = pd.DataFrame(RNG.uniform(0, 50, (800, 3)), columns=["a", "b", "c"])
    table = parts.assign(y=parts.a + 2 * parts.b, a=with_code(parts.a, 0.25))
    assert sorted(ml.audit(table, "y").drop) == ["a", "b"]


def test_no_score_or_campaign_takes_a_code_for_an_answer():
    gifts = with_code(STEPS / 100, 0.05, 9999)
    for score in [ml.regression_intervals, ml.mean_prediction_error]:
        with pytest.raises(ValueError, match="`y_true` holds 9999"):
            score(gifts, STEPS / 100)
    with pytest.raises(ValueError, match="`amount` holds 9999"):
        ml.Campaign(5).fit(pd.DataFrame({"x": STEPS}), Y, gifts)
