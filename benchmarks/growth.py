"""Time and memory at a tenth of the size and at full size, each in a fresh process."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import markdown_table, timed, verdict, watched

import matchlab as ml

GROWTH = 12  # about ten times the time and memory, for ten times the rows


def audit_long(share, folder):
    log = ml.simulate("apply_rate", scale=share)
    return lambda: ml.audit(log, "apply")


def audit_wide(share, folder):
    """A hard case: a leak, repeated people and dates each call for more fits."""
    rng, n = np.random.default_rng(0), round(10_000 * share)
    person = rng.integers(n // 10, size=n)
    table = pd.DataFrame(rng.normal(size=(n, 196)) + rng.normal(size=(n // 10, 196))[person])
    y = table[0] + 2 * rng.normal(size=n // 10)[person] > 0
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=n), "D")
    table = table.assign(person=person, day=day, refund=y * rng.random(n), y=y)
    return lambda: ml.audit(table, "y")


def campaign(share, folder):
    people = ml.simulate("charity", scale=20 * share).dropna(subset="donr")
    X = people.drop(columns=["ID", "donr", "damt", "part"])
    return lambda: ml.Campaign(cost=2).fit(X, people.donr, people.damt).plan(X)


def matchmaker(share, folder):
    messages = ml.simulate("messages", scale=10 * share)
    return lambda: ml.Matchmaker().fit(messages).recommend(10)


CASES = {  # what is measured, and the most seconds and GiB allowed at full size
    audit_long: ("`audit`, 1.2M rows by 10 columns", 60, 2),
    audit_wide: ("`audit`, 10,000 rows by 200 columns", 30, None),
    campaign: ("`Campaign`, 120,000 rows", None, None),
    matchmaker: ("`Matchmaker`, 19,000 users and 600,000 messages", None, 2),
}


def growth():
    rows = []
    for case, (name, most_seconds, most_memory) in CASES.items():
        runs = [watched([sys.executable, __file__, case.__name__, share]) for share in ["0.1", "1"]]
        small, full = ((float(output), peak) for output, _, peak in runs)
        limits = [f"{most_seconds} s"] * bool(most_seconds) + [f"{most_memory} GiB"] * bool(
            most_memory
        )
        met = full[0] <= min(GROWTH * small[0], most_seconds or np.inf)
        met &= full[1] <= min(GROWTH * small[1], most_memory or np.inf)
        sizes = [f"{seconds:.1f} s, {peak:.2f} GiB" for seconds, peak in (small, full)]
        target = ", ".join([f"{GROWTH}×", *limits, verdict(met)])
        rows.append([name, *sizes, f"{full[0] / small[0]:.1f}×", target])
    return markdown_table(
        ["Work at full size", "A tenth", "Full size", "Time grows", "Target"], rows
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make = next(case for case in CASES if case.__name__ == sys.argv[1])
        [getattr(ml, name) for name in ["audit", "Campaign", "Matchmaker"]]
        print(timed(make(float(sys.argv[2]), Path(scratch)), 1)[0])
