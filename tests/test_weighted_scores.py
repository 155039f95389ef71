"""Scores with weights, and of numbers and many classes, against scikit-learn and brute force."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import metrics

import matchlab as ml
from matchlab.evaluation.auc import _auc_without_each
from matchlab.evaluation.intervals import Clusters

RNG, N = np.random.default_rng(0), 300
KIND = RNG.choice(3, N, p=[0.5, 0.3, 0.2])
CHANCES = softmax((np.eye(3)[KIND] + RNG.normal(size=(N, 3))).round(), axis=1)
ROWS = pd.DataFrame(CHANCES).assign(
    kind=KIND,
    guess=CHANCES.argmax(axis=1),
    y=KIND == 1,
    p=CHANCES[:, 1],
    other=RNG.random(N),
    amount=CHANCES[:, 1] + RNG.lognormal(-2, 1, N),
    group=RNG.integers(15, size=N),
    w=RNG.lognormal(size=N) * (RNG.random(N) < 0.9),
)


def intervals(t, **options):
    """Every interval that takes groups and weights."""
    return {
        "auc": ml.auc_interval(t.y, t.p, **options),
        "gap": ml.compare_auc(t.y, t.p, t.other, **options),
        "perfect": ml.auc_interval(t.y, t.y + t.other / 9, **options),
        "perfect average": ml.average_precision_interval(t.y, t.y + t.other / 9, **options),
        "ovr": ml.auc_interval(t.kind, t[[0, 1, 2]], **options),
        "ovr gap": ml.compare_auc(t.kind, t[[0, 1, 2]], 0 * t[[0, 1, 2]], **options),
        "average": ml.average_precision_interval(t.y, t.p, **options),
        "mean": ml.mean_interval(t.amount, **options),
        "share": ml.mean_interval(t.y, **options),
        **ml.skill_intervals(t.y, t.p > 0.4, **options),
        **ml.class_intervals(t.kind, t.guess, **options),
        **ml.regression_intervals(t.amount, t.p, **options),
    }


def table(t, **options):
    return ml.interval_table(intervals(t, **options))


def test_weighted_estimates_are_scikit_learns():
    t, w = ROWS, {"sample_weight": ROWS.w}
    auc = metrics.roc_auc_score(t.y, t.p, **w)
    ovr = metrics.roc_auc_score(t.kind, CHANCES, multi_class="ovr", **w)
    squared = [metrics.mean_squared_error(t.amount, guess, **w) for guess in (t.p, t.other)]
    expected = {
        "auc": auc,
        "gap": auc - metrics.roc_auc_score(t.y, t.other, **w),
        "ovr": ovr,
        "ovr gap": ovr - 0.5,
        "average": metrics.average_precision_score(t.y, t.p, **w),
        "mean": np.average(t.amount, weights=t.w),
        "share": np.average(t.y, weights=t.w),
        "f1": metrics.f1_score(t.y, t.p > 0.4, **w),
        "tss": metrics.balanced_accuracy_score(t.y, t.p > 0.4, adjusted=True, **w),
        "accuracy": metrics.accuracy_score(t.kind, t.guess, **w),
        "balanced_accuracy": metrics.balanced_accuracy_score(t.kind, t.guess, **w),
        "f1_macro": metrics.f1_score(t.kind, t.guess, average="macro", **w),
        "precision of 2": metrics.precision_score(t.kind, t.guess, average=None, **w)[2],
        "recall of 0": metrics.recall_score(t.kind, t.guess, average=None, **w)[0],
        "r2": metrics.r2_score(t.amount, t.p, **w),
        "mae": metrics.mean_absolute_error(t.amount, t.p, **w),
        "rmse": squared[0] ** 0.5,
    }
    for groups in [None, t.group]:
        found = table(t, groups=groups, **w).estimate
        assert found[list(expected)].to_dict() == pytest.approx(expected)
    assert ml.mean_prediction_error(t.amount, t.p, **w).estimate == pytest.approx(squared[0])
    assert ml.compare_errors(t.amount, t.p, t.other, **w).estimate == pytest.approx(
        np.subtract(*squared)
    )
    assert ml.total_interval(t.amount, **w).estimate == pytest.approx(t.amount @ t.w)
    assert ml.probability_losses(t.y, t.p, **w).mean().tolist() == pytest.approx(
        [metrics.log_loss(t.y, t.p, **w), metrics.brier_score_loss(t.y, t.p, **w)]
    )
    whole = ml.calibration_table(t.y, t.p, n_bins=1, **w).iloc[0]
    assert [whole.predicted, whole.observed] == pytest.approx(np.average([t.p, t.y], 1, t.w))


def test_whole_weights_give_the_scores_of_repeated_rows():
    t, times = ROWS, ROWS.w.round().astype(int)
    copies = t.loc[t.index.repeat(times)]
    for score in [
        ml.threshold_curve,
        lambda y, p, **w: ml.skill_scores(y, p > 0.4, **w),
        lambda y, p, **w: ml.choose_threshold(y, p, min_recall=0.7, **w),
    ]:
        np.testing.assert_allclose(score(t.y, t.p, sample_weight=times), score(copies.y, copies.p))


@pytest.mark.parametrize("groups", [None, ROWS.group], ids=["rows", "groups"])
def test_only_the_ratios_of_the_weights_matter(groups):
    found = table(ROWS, groups=groups, sample_weight=ROWS.w)
    for scale in [1e-200, 1e200]:
        np.testing.assert_allclose(table(ROWS, groups=groups, sample_weight=scale * ROWS.w), found)
    assert table(ROWS, groups=groups, sample_weight=[7] * N).equals(table(ROWS, groups=groups))
    kept = ROWS[ROWS.w > 0].sample(frac=1, random_state=0)
    groups = None if groups is None else kept.group
    np.testing.assert_allclose(table(kept, groups=groups, sample_weight=kept.w), found)


def test_rows_of_next_to_no_weight_add_no_evidence():
    heavy = np.arange(N) < 100
    padded, alone = table(ROWS, sample_weight=np.where(heavy, 1, 1e-6)), table(ROWS[heavy])
    assert ((padded.high - padded.low) / (alone.high - alone.low)).between(0.85, 1.25).all()


def test_the_weighted_auc_without_each_group_is_that_of_a_refit():
    t = ROWS[ROWS.w > 0]
    clusters = Clusters(t.group.to_numpy(), t.w.to_numpy())
    expected = [
        metrics.roc_auc_score(t.y, t.p, sample_weight=t.w * (t.group != g)) for g in range(15)
    ]
    _, left_out = _auc_without_each(t.y.to_numpy(), t.p.to_numpy(), clusters)
    np.testing.assert_allclose(left_out, expected)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("heavy_class", [False, True])
@pytest.mark.parametrize("groups", [None, np.arange(20) % 5])
def test_skill_has_an_interval_when_one_class_has_nearly_all_the_weight(heavy_class, groups):
    y, guess = np.arange(20) < 10, np.arange(20) % 10 < 7
    weights = np.where(y == heavy_class, 1e4, 1e-9)
    found = ml.skill_intervals(y, guess, sample_weight=weights, groups=groups)
    for name in ["tss", "gss"]:
        assert found[name].low < found[name].estimate < found[name].high
    # TSS is recall less the false alarm rate, so a whole class's weight should hardly matter.
    tss, plain = found["tss"], ml.skill_intervals(y, guess, groups=groups)["tss"]
    assert tss.estimate == pytest.approx(0.7 - 0.7, abs=1e-9)
    assert 0.99 < (tss.high - tss.low) / (plain.high - plain.low) < 1.25


few = st.lists(
    st.tuples(*[st.integers(0, 2)] * 4, st.sampled_from([1e-9, 0.1, 1, 1, 1e4])), max_size=20
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=40, deadline=None)
@given(few, st.booleans(), st.booleans())
def test_every_interval_has_a_width_and_holds_its_estimate(rows, grouped, perfect):
    start = [(i % 2, 0, 1, i % 3, 1) for i in range(10)] + [(2, 0, 0, 0, 1)]
    t = pd.DataFrame(start + rows, columns=["kind", "guess", "other", "group", "w"])
    t = t.assign(guess=t.kind if perfect else t.guess, y=t.kind == 1)
    t = t.assign(amount=t.kind + np.sqrt(t.index) / 9)  # equal errors would be refused
    t = t.assign(p=t.guess).join(pd.DataFrame(np.eye(3)[t.guess]))
    found = table(t, groups=t.group if grouped else None, sample_weight=t.w)
    assert ((found.low <= found.estimate) & (found.estimate <= found.high)).all()
    assert (found.low < found.high).all() and np.isfinite(found).all(axis=None)
    assert found.drop(["mean", "mae", "rmse"]).high.max() <= 1


@given(st.floats(0, 1), st.sampled_from([("recall", "precision"), ("precision", "recall")]))
def test_a_floor_gives_the_best_of_the_other_score_or_is_refused(floor, names):
    (floored, other), option = names, {f"min_{names[0]}": floor}
    curve = ml.threshold_curve(ROWS.y, ROWS.p).set_index("threshold")
    allowed = curve[curve[floored] >= floor - 1e-12]
    if allowed.empty:
        with pytest.raises(ValueError, match=f"No threshold gives a {floored}"):
            ml.choose_threshold(ROWS.y, ROWS.p, **option)
        return
    for by, best in [(None, other), ("tss", "tss")]:
        chosen = ml.choose_threshold(ROWS.y, ROWS.p, by, **option)
        assert allowed[best][chosen] == pytest.approx(allowed[best].max())


def test_columns_are_matched_to_classes_by_name():
    names = np.array(["oak", "ash", "elm"])
    named = pd.DataFrame(CHANCES, columns=names)
    expected = vars(ml.auc_interval(KIND, CHANCES))
    assert vars(ml.auc_interval(names[KIND], named)) == pytest.approx(expected)
    assert vars(ml.auc_interval(KIND, ROWS[[2, 0, 1]].rename(columns=str))) == expected
    assert ml.auc_interval(names[KIND[KIND < 2]], named[KIND < 2]).estimate > 0.7
    with pytest.raises(ValueError, match="not named after classes"):
        ml.auc_interval(names[KIND], named.add_prefix("p_"))


@pytest.mark.parametrize(
    "helper",
    [
        ml.skill_scores,
        ml.skill_intervals,
        ml.auc_interval,
        ml.average_precision_interval,
        ml.plot_roc,
    ],
)
def test_a_helper_for_two_classes_names_the_right_one(helper):
    with pytest.raises(ValueError, match=r"class_intervals.*regression_intervals"):
        helper(ROWS.kind, ROWS.guess)
