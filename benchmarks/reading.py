"""`read_table` beside `pandas.read_csv` on plain files, each read in a fresh process."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from measuring import markdown_table, timed, verdict, watched

import matchlab as ml

SLOWEST, LARGEST = 2, 4  # the targets: times the peer's time, and times the file's size


def export(rng, n=500_000):
    """As a database writes a table: ids, quoted words, times, numbers and gaps."""
    columns = {
        "id": np.arange(n),
        "name": rng.choice(["Lee, Ada", "Bo", "Cy Young"], n),
        "seen": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(10**8, size=n), "s"),
        "gift": np.where(rng.random(n) < 0.1, np.nan, rng.lognormal(3, 1, n).round(2)),
    }
    return pd.DataFrame(columns).astype({"seen": "M8[us]"})


FILES = {
    "500,000 rows of words, times and numbers": export,
    "1M rows of 10 decimals, four places": lambda rng: rng.normal(size=(10**6, 10)).round(4),
    "500,000 rows of 10 decimals, all places": lambda rng: rng.normal(size=(500_000, 10)),
    "1M rows of 10 whole numbers": lambda rng: rng.integers(100_000, size=(10**6, 10)),
    "10,000 rows of 1,000 decimals": lambda rng: rng.normal(size=(10_000, 1000)).round(4),
}


def reading():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, make in FILES.items():
            table = pd.DataFrame(make(np.random.default_rng(0))).add_prefix("x")
            table.to_csv(path := Path(folder, "plain.csv"), index=False)
            pd.testing.assert_frame_equal(ml.read_table(path), table, check_exact=True)
            read_csv = partial(
                pd.read_csv, parse_dates=list(table.select_dtypes("datetime")) or None
            )
            ours, peer = (timed(partial(read, path))[0] for read in (ml.read_table, read_csv))
            before, _, peak = watched([sys.executable, __file__, path], every=0.005)
            memory = (peak * 2**30 - int(before)) / (size := path.stat().st_size)
            met = verdict(ours <= SLOWEST * peer and memory <= LARGEST)
            times = [f"{ours:.2f} s", f"{peer:.2f} s", f"{ours / peer:.1f}×"]
            rows.append([name, f"{size / 1e6:.0f} MB", *times, f"{memory:.1f}×", met])
    header = ["File", "Size", "`read_table`", "`read_csv`", "Ratio", "Memory, in file sizes"]
    return markdown_table([*header, f"Target: {SLOWEST}× and {LARGEST}×"], rows)


if __name__ == "__main__":
    read = ml.read_table
    print(psutil.Process().memory_info().rss)
    read(sys.argv[1])
