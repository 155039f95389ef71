"""Run the benchmarks, and rewrite their tables in docs/.

Arguments choose sections or pages, such as `peers` or `intervals`. With none, everything runs.
"""

import platform
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import psutil
from audit_rates import audit_rates
from audit_record import audit_record
from cluster import cluster
from commands import MATCHLAB, commands
from growth import growth
from interval_coverage import coverage, cross_validation, widths
from joblib import cpu_count
from measuring import markdown_table, watched
from peers import against_peers, recommenders
from public_names import public_names
from reading import reading
from summaries import SUMMARIES
from table_models import table_models
from watch_cost import watch_cost

from matchlab._core.files import write_atomically
from matchlab.course.catalogue import STUDIES
from matchlab.course.reproducing import read_run

DOCS = Path(__file__).parents[1] / "docs"


def studies():
    with tempfile.TemporaryDirectory() as out:
        _, seconds, peak = watched([*MATCHLAB, "reproduce", "--out", out])
        runs = [(study, read_run(Path(out), study.name)) for study in STUDIES]
    rows = [
        [study.title, f"{run.seconds:.0f} s", ", ".join(sorted({c.source for c in run.claims}))]
        for study, run in runs
    ]
    return (
        f"`matchlab reproduce` took {seconds / 60:.1f} minutes, and all its processes together "
        f"peaked at {peak:.1f} GiB. It runs two notebooks at a time, each on half of the cores. "
        "A study's time is the sum of its notebooks'.\n\n"
        + markdown_table(["Study", "Time", "Data"], rows)
    )


# Each section's page, and what measures it. On the page it stands between two comments of its name.
SECTIONS = {
    "peers": ("performance", against_peers),
    "names": ("performance", public_names),
    "commands": ("performance", commands),
    "cluster": ("performance", cluster),
    "recommenders": ("performance", recommenders),
    "reading": ("performance", reading),
    "growth": ("performance", growth),
    "watching": ("performance", watch_cost),
    "studies": ("performance", studies),
    "models": ("models", table_models),
    "record": ("audit-record", audit_record),
    "rates": ("audit-record", audit_rates),
    "coverage": ("intervals", coverage),
    "cross-validation": ("intervals", cross_validation),
    "widths": ("intervals", widths),
}


def machine():
    libraries = [f"{name} {version(name)}" for name in ["numpy", "pandas", "scipy", "scikit-learn"]]
    return (
        f"Measured on {cpu_count()} {platform.machine()} cores with "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, under {platform.system()}, "
        f"Python {platform.python_version()}, {', '.join(libraries)}."
    )


def rewrite(page, section, text):
    """Replace one section of a page, and leave the rest as it is."""
    path = DOCS / f"{page}.md"
    before, start, rest = path.read_text(encoding="utf-8").partition(f"<!-- {section} -->\n")
    _, end, after = rest.partition(f"<!-- /{section} -->")
    if not end:
        raise ValueError(f"{path.name} has no <!-- {section} --> section. Add its two comments.")
    write_atomically(path, f"{before}{start}{text}\n{end}{after}")


def main(wanted):
    known = {*SECTIONS, *(page for page, _ in SECTIONS.values())}
    if unknown := set(wanted) - known:
        sys.exit(f"There is no section or page {unknown.pop()!r}. Choose from {sorted(known)}.")
    for section, (page, measure) in SECTIONS.items():
        if not wanted or {section, page} & set(wanted):
            text = measure()
            print(text, end="\n\n", flush=True)
            rewrite(page, section, SUMMARIES[section](text) if section in SUMMARIES else text)
            rewrite(page, "machine", machine())


if __name__ == "__main__":
    main(sys.argv[1:])
