"""Profit against brute force, and `Campaign` on lists whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.base import clone

import matchlab as ml
from matchlab.studies import charity


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 4)), min_size=1, max_size=20))
def test_profit_curve_is_the_profit_of_each_threshold(rows):
    gave, score = np.array(rows).T
    curve = ml.profit_curve(gave, score, revenue=14.5, cost=2)
    assert list(curve.threshold) == [np.inf, *sorted(set(score), reverse=True)]
    for row in curve.itertuples():
        mailed = score >= row.threshold
        assert (row.mailed, row.profit) == (mailed.sum(), (14.5 * gave[mailed] - 2).sum())


def mailing(n, seed, strength=0.5):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n, 6))).add_prefix("x")
    table["region"] = rng.choice(["north", "south", None], n)
    table["joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(999, size=n), "D")
    chance = expit(-3.1 + strength * (table.x0 + (table.region == "north")))
    gift = 15 * np.exp(0.4 * table.x1)
    gave = rng.random(n) < chance
    return table, gave, (gift * rng.gamma(5, 0.2, n)).where(gave), chance, gift


def test_an_oversampled_sorted_and_dirty_list_gives_a_calibrated_and_profitable_plan():
    table, gave, amount, *_ = mailing(20_000, 0)
    rows = [*table.index[gave], *table.index[~gave][: gave.sum()]]  # donors first, half and half
    past = table.loc[rows].assign(row=range(len(rows)))
    past.iloc[:3, 1] = [1e15, np.inf, np.nan]
    amounts = amount[rows].mask(past.row == 5, 1e9)
    campaign = clone(ml.Campaign(cost=1, population_rate=gave.mean())).fit(
        past, gave[rows], amounts
    )

    new, _, _, chance, gift = mailing(10_000, 1)
    plan = campaign.plan(new.rename(columns=str.upper).iloc[::-1, ::-1]).sort_index()
    assert list(plan) == ["probability", "expected_gift", "expected_profit", "mail"]
    assert (plan.probability - chance).abs().mean() < 0.008
    assert plan.expected_gift.mean() == pytest.approx(gift.mean(), rel=0.08)
    worth = chance * gift - 1
    assert worth[plan.mail].sum() > 0.9 * worth[worth > 0].sum()


def test_a_long_list_is_calibrated_though_its_folds_sample_the_others(monkeypatch):
    monkeypatch.setattr("matchlab.models.campaign._LONG_LIST", 1000)
    monkeypatch.setattr("matchlab.models.campaign._VERY_LONG", 1000)
    table, gave, amount, chance, _ = mailing(10_000, 0)
    campaign = ml.Campaign(1).fit(table, gave, amount)
    (_, (line, *_)), _, _ = campaign.response_folds_
    assert expit(line.intercept_[0]) > 1.5 * gave.mean()
    assert (campaign.plan(table).probability - chance).abs().mean() < 0.008


def test_with_no_signal_everyone_gets_about_the_overall_rate():
    table, gave, amount, *_ = mailing(5000, 2, strength=0)
    plan = ml.Campaign(cost=5).fit(table, gave, amount).plan(mailing(2000, 3)[0])
    assert (plan.probability - gave.mean()).abs().mean() < 0.006 and not plan.mail.any()


def test_the_smallest_allowed_list_works_as_arrays():
    X = np.random.default_rng(0).normal(size=(20, 2))
    plan = ml.Campaign(cost=1).fit(X, [0, 1] * 10, [0, 10] * 10).plan(X)
    assert np.allclose(plan.expected_gift, 10) and plan.mail.all()


def test_bad_input_names_its_cause():
    table, gave, amount, *_ = mailing(1000, 4)
    for campaign, arguments, cause in [
        (ml.Campaign(1), (table.assign(gift=amount), gave, amount), "'gift' gives the response"),
        (ml.Campaign(1), (table.assign(gift=amount.fillna(0)), gave, amount), "'gift' gives"),
        (ml.Campaign(1), (table.assign(gift=amount.drop(amount.idxmax())), gave, amount), "gives"),
        (ml.Campaign(1), (table.sort_values("x0"), gave, amount), "different orders"),
        (ml.Campaign(1), (table, "gave", "amount"), "itself"),
        (ml.Campaign(1), (table, gave, amount[:-1]), "Unequal lengths"),
        (ml.Campaign(1), (table, gave, amount * np.nan), "missing"),
        (ml.Campaign(1), (table, table.index < 3, amount.fillna(9)), "at least 10"),
        (ml.Campaign(1, population_rate=10), (table, gave, amount), "Write 10% as 0.1"),
        (ml.Campaign(-1), (table, gave, amount), "cost"),
    ]:
        with pytest.raises(ValueError, match=cause):
            campaign.fit(*arguments)


def test_the_charity_models_use_the_twenty_predictors_and_nothing_else():
    train, valid, _ = charity.split_parts(ml.simulate("charity", scale=0.15))
    blanked = valid[charity.PREDICTORS[::-1]].rename(columns=str.upper)
    for model, target in [(charity.donor_model(), "donr"), (charity.gift_model(), "damt")]:
        model = clone(model).fit(train, train[target])
        assert np.array_equal(model.predict(valid), model.predict(blanked))
        assert np.isfinite(model.predict(valid.assign(agif=np.nan))).all()
        with pytest.raises(ValueError, match="no column 'hinc'"):
            model.predict(valid.drop(columns="hinc"))


def noise(n, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(n, 4))).add_prefix("x"), rng.random(n) < 0.05, rng


def test_a_real_kind_of_large_donor_keeps_its_gift():
    table, gave, rng = noise(6000, 0)
    table["major"] = rng.random(len(table)) < 0.12
    amount = np.where(table.major, 2000, rng.gamma(8, 2, len(table)))
    plan = ml.Campaign(1).fit(table, gave, amount).plan(table)
    assert plan.expected_gift[table.major].mean() == pytest.approx(2000, rel=0.05)
    assert plan.expected_gift[~table.major].mean() < 60


@pytest.mark.parametrize("name", ["DonorID", "kunde"])
@pytest.mark.usefixtures("linear_campaigns")
def test_ids_of_a_file_sorted_by_outcome_are_left_out(name):
    table, gave, rng = noise(3000, 1)
    gave, table[name] = np.sort(gave), np.cumsum(rng.integers(1, 9, len(table)))
    campaign = ml.Campaign(1).fit(table, gave, 10 * gave)
    assert campaign.ids_ == [name]
    assert (campaign.plan(table).probability - gave.mean()).abs().mean() < 0.01


@pytest.mark.parametrize(("population_rate", "everyone"), [(None, 1), (0.05, 1), (None, 3)])
def test_copied_rows_are_not_learnt_by_heart(population_rate, everyone):
    table, gave, _ = noise(3000, 2)
    rows = np.repeat(table.index, np.where(gave, 10, 1) if everyone == 1 else everyone)
    campaign = ml.Campaign(1, population_rate).fit(table.loc[rows], gave[rows], 10 * gave[rows])
    chance = campaign.plan(noise(3000, 3)[0]).probability
    assert chance.mean() == pytest.approx(0.05, abs=0.01) and chance.max() < 0.15


@pytest.mark.usefixtures("linear_campaigns")
def test_rows_are_matched_by_index_and_any_label_can_mark_a_responder():
    table, gave, amount, *_ = mailing(1500, 5)
    index = pd.Index([f"p{n}" for n in range(1500)])
    table, amount = table.set_axis(index), amount.set_axis(index)
    answer = pd.Series(np.where(gave, "gave", "silent"), index)
    money = amount.round(2).map("${:,.2f}".format, na_action="ignore")
    expected = ml.Campaign(1).fit(table, gave, amount.round(2)).plan(table)
    plan = (
        ml.Campaign(1, pos_label="gave").fit(table, answer.sort_values(), money[::-1]).plan(table)
    )
    pd.testing.assert_frame_equal(plan, expected)


def test_a_category_of_many_small_levels_is_learnt():
    rng = np.random.default_rng(0)
    region = np.repeat(np.arange(40), 60)
    chance = np.where(region % 2, 0.4, 0.05)
    table, gave = pd.DataFrame({"area": [f"area {n}" for n in region]}), rng.random(2400) < chance
    plan = ml.Campaign(1).fit(table, gave, 10 * gave).plan(table)
    assert (plan.probability - chance).abs().mean() < 0.07


@pytest.mark.usefixtures("linear_campaigns")
def test_a_budget_goes_to_the_best_rows_and_changes_nothing_else():
    table, gave, amount, *_ = mailing(2000, 6, strength=1)
    campaign = ml.Campaign(0.5).fit(table, gave, amount)
    free, tight = campaign.plan(table), campaign.plan(table, budget=50.4)
    assert set(tight.index[tight.mail]) == set(free.expected_profit.nlargest(100).index)
    assert tight.drop(columns="mail").equals(free.drop(columns="mail"))
    assert campaign.plan(table, budget=1e6).equals(free)
    assert free.mail.equals(free.expected_profit > 0)
    assert not campaign.plan(table, budget=0).mail.any()


@pytest.mark.usefixtures("linear_campaigns")
def test_a_backtest_counts_what_campaigns_earn_on_people_they_never_saw():
    table, gave, amount, *_ = mailing(1500, 7, strength=1)
    table["donor_id"], plans = table.index // 3, []

    class Watched(ml.Campaign):
        def fit(self, X, responded, amount):
            self.seen_ = set(X.donor_id)
            return super().fit(X, responded, amount)

        def plan(self, X):
            assert not self.seen_ & set(X.donor_id)
            plans.append(super().plan(X))
            return plans[-1]

    found = (campaign := Watched(1)).backtest(table, gave, amount)
    mail, net = pd.concat(plans).mail.sort_index(), amount.fillna(0) - 1
    assert mail.index.equals(table.index) and vars(campaign) == campaign.get_params()
    assert found.estimate.to_dict() == pytest.approx(
        {
            "plan": net[mail].sum(),
            "everyone": net.sum(),
            "nobody": 0,
            "plan less everyone": -net[~mail].sum(),
        }
    )
    assert found.mailed.tolist()[:3] == [mail.sum(), 1500, 0]


@pytest.mark.usefixtures("linear_campaigns")
def test_a_backtest_of_an_oversampled_table_speaks_of_the_real_list():
    table, gave, amount, chance, gift = mailing(15_000, 8, strength=1)
    rows = [*table.index[gave], *table.index[~gave][: gave.sum()]]
    past = table.loc[rows], gave[rows], amount[rows]
    campaign, worth = ml.Campaign(1, population_rate=chance.mean()), chance * gift - 1
    found = campaign.backtest(*past, budget=1500, n_people=15_000)
    plan = campaign.fit(*past).plan(table, budget=1500)
    truth = {"plan": worth[plan.mail].sum(), "everyone": worth.sum(), "at random": worth.sum() / 10}
    for name, profit in truth.items():
        assert found.low[name] < profit < found.high[name], name
    assert 1400 < found.mailed["plan"] <= 1500 and found.low["plan less at random"] > 0


def test_a_backtest_finds_no_lead_in_noise_with_copied_responders_first():
    table, gave, _ = noise(2000, 9)
    rows = np.r_[np.repeat(table.index[gave], 10), table.index[~gave]]
    arrays = table.to_numpy()[rows], list(gave[rows]), 40 * gave[rows]
    found = ml.Campaign(1).backtest(*arrays, budget=500)
    assert found.estimate["everyone"] == pytest.approx(40 * gave.sum() - 2000)
    assert found.low["plan less at random"] < 0 < found.high["plan less at random"]


def test_a_backtest_names_the_cause_of_bad_input():
    table, gave, amount, *_ = mailing(1000, 4)
    for responded, options, cause in [
        (gave, {"budget": -1}, "`budget` must be"),
        (gave, {"n_people": 0}, "`n_people` must be"),
        (table.index < 15, {}, "at least 20 responders"),
    ]:
        with pytest.raises(ValueError, match=cause):
            ml.Campaign(1).backtest(table, responded, amount.fillna(9), **options)
