"""Rerun the notebooks and store their outputs, then rewrite the tables of results.

Arguments choose the notebooks whose paths contain them; `--tables` reruns none.
"""

import hashlib
import json
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from claims_figure import claims_figure
from result_tables import headline_table, results_page

from matchlab._core.files import write_atomically
from matchlab.claims.ledger import collect_claims
from matchlab.rendering.cells import directives_of
from matchlab.rendering.kernels import notebook_text, read_notebook, run_notebook

ROOT = Path(__file__).resolve().parents[1]


def lost_results(stored: Any, fresh: Any) -> list[str]:
    """The claims that rest on real data in the stored outputs, and would no longer do so."""
    old, new = ({c.claim: c.source for c in collect_claims([nb])} for nb in (stored, fresh))
    real = {"real", "stand-in"}
    return [claim for claim in old if old[claim] in real and new.get(claim, "real") not in real]


def shows_raw_rows(cell: Any) -> bool:
    """Whether a cell shows other people's data, which the repository may not hold."""
    return cell.cell_type == "code" and "raw_rows" in directives_of(cell.source)


def is_progress_bar(output: Any) -> bool:
    """Whether an output is a bar, which only a slow run shows."""
    return output.get("name") == "stderr" and "\r" in output.text


def code_digest(notebook: Any) -> str:
    """A digest of a study's code. It is stored with the outputs, to tell when they are stale."""
    lines = [cell.source.split() for cell in notebook.cells if cell.cell_type == "code"]
    return hashlib.sha256(json.dumps(lines).encode()).hexdigest()[:16]


def refresh(path: Path) -> str | None:
    """Store a notebook's fresh outputs, or return the reason for keeping the old ones."""
    before, stored = path.read_bytes(), read_notebook(path)
    with tempfile.TemporaryDirectory() as folder:
        fresh, failure = run_notebook(stored, path.name, Path(folder))
    if failure:
        return str(failure)
    if lost := lost_results(stored, fresh):
        return f"its {lost[0]} comes from real data, which is missing. See `matchlab data verify`."
    if path.read_bytes() != before:
        return "it was edited during the run."
    fresh.metadata = stored.metadata
    if path.parent.parent.name == "studies":
        fresh.metadata["matchlab"] = {"ran": code_digest(stored)}
    for cell in (cell for cell in fresh.cells if cell.cell_type == "code"):
        kept = [output for output in cell.outputs if not is_progress_bar(output)]
        cell.outputs = [] if shows_raw_rows(cell) else kept
    write_atomically(path, notebook_text(fresh))
    return None


def write_tables() -> None:
    """Rewrite docs/results.md and the README's table and figure from the stored outputs."""
    write_atomically(ROOT / "docs" / "claims.png", claims_figure())
    write_atomically(ROOT / "docs" / "results.md", results_page())
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    block = re.compile(r"(?<=<!-- headlines -->\n).*(?=<!-- /headlines -->)", re.DOTALL)
    write_atomically(ROOT / "README.md", block.sub(lambda _: headline_table() + "\n", readme))


def main(wanted: list[str]) -> int:
    """Refresh what was asked for, and return the exit status."""
    paths = [path for path in sorted(ROOT.glob("nbs/**/*.ipynb")) if path.parent.name[0] != "."]
    paths = [path for path in paths if any(part in path.as_posix() for part in wanted or [""])]
    if not paths and wanted != ["--tables"]:
        print(f"No notebook's path contains any of {wanted}.")
        return 1
    kept = 0
    for path in paths:
        reason = refresh(path)
        print(f"{path.relative_to(ROOT)}: " + (f"KEPT, as {reason}" if reason else "refreshed"))
        kept += bool(reason)
    write_tables()
    return int(kept > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
