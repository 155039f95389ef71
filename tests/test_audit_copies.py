"""Copies of noise must score as noise does, and honest neighbours must be left alone."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs, make_moons

import matchlab as ml
from matchlab.auditing.duplicates import PATCH, check_copies, find_near_copies
from matchlab.auditing.table import prepare
from matchlab.auditing.validator import Validator, examine


def noise(n=500, width=8, rate=0.5, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n, width))).add_prefix("x")
    return table.assign(y=rng.random(n) < rate if rate else rng.normal(size=n))


def copied(table, times=4, jitter=0.01):
    """Each row so many times, with noise on the columns x0, x1 and so on. The index is the source."""
    rng = np.random.default_rng(1)
    table = table.loc[table.index.repeat(times)].sample(frac=1, random_state=0)
    noisy = table.filter(like="x")
    return table.assign(**noisy + rng.normal(0, jitter, noisy.shape) * noisy.std().to_numpy())


def mixed():
    rng = np.random.default_rng(2)
    return noise(width=3).assign(
        age=rng.integers(18, 80, 500),
        plan=rng.choice(list("abc"), 500),
        pay=np.where(rng.random(500) < 0.2, np.nan, rng.lognormal(size=500)),
    )


def stamped(table):
    hours = pd.to_timedelta(np.random.default_rng(3).permutation(len(table)), "h")
    return table.assign(v1=np.arange(len(table)), v2=pd.Timestamp("2024-01-01") + hours)


RARE = noise(1500, rate=0.08)
PLANTED = {
    "four times": lambda: copied(noise()),
    "twice": lambda: copied(noise(), 2),
    "twenty times": lambda: copied(noise(300), 20),
    "a trace of jitter": lambda: copied(noise(), jitter=1e-5),
    "much jitter": lambda: copied(noise(), jitter=0.15),
    "three columns": lambda: copied(noise(width=3)),
    "sixty columns": lambda: copied(noise(300, 60), jitter=0.1),
    "the rare class alone": lambda: copied(RARE, np.where(RARE.y, 10, 1), 0.05),
    "some rows": lambda: copied(noise(900), np.resize([1, 1, 5], 900)),
    "words, whole numbers and gaps": lambda: copied(mixed()),
    "rounded": lambda: copied(noise(), jitter=0.03).round(1),
    "a new id and time": lambda: stamped(copied(noise())),
    "exact, with a new id and time": lambda: stamped(copied(noise(), jitter=0)),
    "a column drawn anew": lambda: copied(noise(width=4)).assign(z=noise(2000, seed=9).x0.array),
    "a number": lambda: copied(noise(rate=None)),
    "a jittered number": lambda: copied(noise(rate=None).eval("x = y")).eval("y = x").iloc[:, :-1],
    "three classes": lambda: copied(noise().assign(y=np.resize(list("abc"), 500))),
}


@pytest.mark.parametrize("kind", PLANTED)
def test_copies_of_noise_have_no_skill(kind):
    table = prepare(PLANTED[kind]().reset_index(drop=True), "y")
    found = examine(Validator(table), check_copies)
    assert [finding.severity for finding in found.findings] == ["error"]
    assert found.sound < table.task.chance + 0.07


def test_the_audit_keeps_each_row_with_its_near_copies():
    table = stamped(copied(noise()))
    result = ml.audit(table, "y")
    assert set(result.findings.check) == {"duplicates", "no_skill"}
    assert result.naive.estimate > 0.9 and abs(result.sound.estimate - 0.5) < 0.07
    for train, test in result.splitter.split(table):
        assert not set(table.index[train]) & set(table.index[test])


@pytest.mark.parametrize(("width", "times", "jitter"), [(8, 4, 0.01), (30, 2, 0.2)])
def test_a_patch_finds_the_copies_of_a_large_table(width, times, jitter):
    source = (data := copied(noise(2 * PATCH, width), times, jitter)).index
    table = prepare(data.reset_index(drop=True), "y")
    groups = pd.Series(find_near_copies(table.columns, table.y, np.random.default_rng(0)).groups)
    assert (groups.groupby(source).nunique() == 1).mean() > 0.99 and groups.nunique() > 1.9 * PATCH


def coarse(rng, spread):
    """Four related answers, each as a set of flags."""
    mood = rng.normal(size=(2000, 1))
    answers = pd.DataFrame((mood + rng.normal(0, 0.6, (2000, 4))).round().clip(-2, 2)).astype(str)
    return pd.get_dummies(answers), mood[:, 0] + rng.normal(0, spread, 2000) > 0


def walk(rng):
    steps = rng.normal(size=(2000, 4)).cumsum(axis=0)
    return steps[:, :3], steps[:, 3]


HONEST = {
    "clusters that are classes": lambda rng: make_blobs(1500, 5, centers=30, random_state=0),
    "tight clusters": lambda rng: (
        (blobs := make_blobs(2000, 5, centers=30, cluster_std=0.05, random_state=0))[0],
        blobs[1] % 2,
    ),
    "two moons": lambda rng: make_moons(2000, noise=0.1, random_state=0),
    "a line": lambda rng: (x := rng.random((2000, 1)), np.sin(20 * x[:, 0])),
    "a smooth plane": lambda rng: (x := rng.random((2000, 2)), np.sin(6 * x).sum(axis=1)),
    "a grid, run three times": lambda rng: (
        x := np.indices((8, 8, 8, 3)).reshape(4, -1).T[:, :3],
        x.prod(axis=1) + rng.normal(size=len(x)),
    ),
    "coarse flags": lambda rng: coarse(rng, 1),
    "coarse flags that tell much": lambda rng: coarse(rng, 0.1),
    "a random walk": walk,
}


@pytest.mark.parametrize("kind", HONEST)
def test_honest_neighbours_are_no_copies(kind):
    X, y = HONEST[kind](np.random.default_rng(0))
    table = prepare(pd.DataFrame(X).add_prefix("x").assign(y=y), "y")
    assert not examine(Validator(table), check_copies).findings


def test_near_copies_that_a_column_names_are_a_repeated_entity():
    table = copied(noise(200), 6, 0.1).rename_axis("patient").reset_index()
    found = ml.audit(table, "y").findings
    assert set(found.check) == {"repeated_entity", "no_skill"}


def test_a_table_of_copies_is_reported_even_where_neighbours_share_the_target():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(100, 4))).add_prefix("x")
    table = rows.assign(y=rows.x0 > 0).sample(400, replace=True, random_state=0)
    table["y"] ^= rng.random(400) < 0.15
    findings = ml.audit(table, "y").findings.query("severity != 'note'")
    assert "duplicates" in set(findings.check)
