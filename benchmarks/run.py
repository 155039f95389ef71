"""Run every benchmark, and write docs/performance.md."""

import platform
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import psutil
from audit_rates import audit_rates
from growth import growth
from joblib import cpu_count
from measuring import verdict, watched
from peers import against_peers, recommenders

from matchlab._core.files import write_atomically
from matchlab.reporting.catalogue import STUDIES
from matchlab.reporting.results import markdown_table
from matchlab.reporting.runs import read_run

PAGE = """\
# Performance

`make bench` writes this page, in about twenty minutes. It ran on {cores} {machine} cores with
{memory:.0f} GiB, under {system}, Python {python}, {libraries}.

## Beside the usual tools

Both sides run in one process, input checks included, and the benchmark stops if their answers differ.
Quick calls are the best of several runs; the slow peers run once. Imports are timed in fresh processes.

{peers}

The mean of the dating study's four test weeks. ALS is that of the `implicit` library.

{recommenders}

## Growth

Each size runs in a fresh process on simulated data. Memory is that process's peak, with its libraries
and its data. Near-linear means that ten times the rows take at most twenty times the time and memory.

{growth}

## The studies

{studies}

## How often the audit is right

[The tables](../benchmarks/audit_tables.py) are simulated, most with 1,500 rows, and the audit is told
only the target. A fault counts as found if its check gives an error or a warning. We set the audit's
thresholds on tables of these kinds, with other seeds, so expect more mistakes on kinds that we did not
think of. [The audit's page](audit.md#limits) lists those that we know.

{rates}
"""


def studies():
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-c", "from matchlab.cli import app; app()", "reproduce"]
        _, seconds, peak = watched([*command, "--out", out])
        runs = [(study, read_run(Path(out), study.name)) for study in STUDIES]
    rows = [
        [study.title, f"{run.seconds:.0f} s", ", ".join(sorted({c.source for c in run.claims}))]
        for study, run in runs
    ]
    return (
        f"`matchlab reproduce` took {seconds / 60:.1f} minutes, and all its processes together "
        f"peaked at {peak:.1f} GiB. The target is 10 minutes and 4 GiB: "
        f"{verdict(seconds < 600 and peak < 4)}. It runs two studies at a time, each on half of the "
        "cores; a study run alone is quicker than below.\n\n"
        + markdown_table(["Study", "Time", "Data"], rows)
    )


def main():
    parts = {}
    for name, measure in [
        ("peers", against_peers),
        ("recommenders", recommenders),
        ("growth", growth),
        ("studies", studies),
        ("rates", audit_rates),
    ]:
        parts[name] = measure()
        print(parts[name], end="\n\n", flush=True)
    libraries = ["numpy", "pandas", "scipy", "scikit-learn"]
    page = PAGE.format(
        cores=cpu_count(),
        machine=platform.machine(),
        memory=psutil.virtual_memory().total / 2**30,
        system=platform.system(),
        python=platform.python_version(),
        libraries=", ".join(f"{name} {version(name)}" for name in libraries),
        **parts,
    )
    write_atomically(Path(__file__).parents[1] / "docs" / "performance.md", page)


if __name__ == "__main__":
    main()
