"""Each study gives its stored results on its data, and also runs with no data at all.

Both runs go on to try each exercise with no answer, with its mistakes and with its solution.
"""

import re

import pypdf
import pytest
from nbformat.v4 import new_code_cell
from refresh import is_progress_bar, shows_raw_rows
from result_tables import drifted, stored_claims

from matchlab.course import reproducing
from matchlab.course.catalogue import STUDIES
from matchlab.course.reproducing import reproduce_studies
from matchlab.exercises.feedback import exercises_in
from matchlab.rendering.kernels import read_notebook

pytestmark = pytest.mark.cold_kernel
SECTIONS = ["Introduction", "Analysis", "Results", "Conclusion"]
# The apply rate's planted effects are checked by the other test, which simulates its log at full
# size. The other simulated tables are already as small as their studies' checks allow.
SCALES = {"apply_rate": 0.1}
each_study = pytest.mark.parametrize(
    "study", sorted(STUDIES, key=lambda study: -study.minutes), ids=lambda study: study.name
)


def with_exercises_tried(path):
    notebook = read_notebook(path)
    for exercise in exercises_in(notebook):
        solution, *mistakes = exercise.attempts
        for outcome, code in [
            ("blank", ""),
            *(("wrong", x) for x in mistakes),
            ("right", solution),
        ]:
            judged = f"_said = {exercise.check.source}\nassert _said.outcome == {outcome!r}, _said"
            foreseen = "assert 'could not use' not in _said.message, _said"
            lines = ["#| hide", exercise.answer.source, code, judged, foreseen]
            notebook.cells.append(new_code_cell("\n".join(lines)))
    return notebook


def words_shown(cell):
    """Figures move a little from one machine to the next, and may reorder a table. Words do not."""
    outputs = [output for output in cell.outputs if not is_progress_bar(output)]
    texts = [o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs]
    return set(re.findall(r"[A-Za-z]{2,}", re.sub(r"0x\w+", "", " ".join(texts))))


def stale_cells(stored, fresh):
    """The words that only one of the stored and the fresh outputs shows, by the cell's number."""
    pairs = enumerate(zip(stored.cells, fresh.cells, strict=False), start=1)
    return {
        number: words
        for number, (old, new) in pairs
        if old.cell_type == "code" and not shows_raw_rows(old)
        if (words := words_shown(old) ^ words_shown(new))
    }


def claims_of_a_run(study, out, monkeypatch):
    """Run a study on one core, as the command does, and check what it wrote."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    monkeypatch.setattr(reproducing, "read_notebook", with_exercises_tried)
    (run,) = reproduce_studies([study], out)
    assert run.failure is None, str(run.failure)
    fresh = {claim.claim: claim for claim in run.claims}
    stored = {claim.claim: claim for claim in stored_claims(study)}
    assert set(study.headline) <= set(fresh) <= set(stored), "run `make refresh`"

    simulated = any(claim.source == "simulated" for claim in run.claims)
    assert all(("simulated" in name) == simulated for name in run.files)

    for pdf in (out / study.name).glob("*.pdf"):
        pages = [page.extract_text() for page in pypdf.PdfReader(pdf).pages]
        body = pages[: ["Appendix: code" in page for page in pages].index(True)]
        assert len(body) <= 10 and all(("SIMULATED" in page) == simulated for page in pages)
        assert all(f"\n{name}\n" in "\n".join(body) for name in SECTIONS)
    return stored, fresh


@pytest.mark.real_data
@each_study
def test_study_agrees_with_its_stored_results(study, tmp_path, monkeypatch):
    stored, fresh = claims_of_a_run(study, tmp_path, monkeypatch)
    drift = {
        key: (fields, stored[key], claim)
        for key, claim in fresh.items()
        if (claim.source, claim.description) == (stored[key].source, stored[key].description)
        and (fields := drifted(stored[key], claim))
    }
    assert not drift

    if {key: fresh[key].source for key in fresh} == {key: stored[key].source for key in stored}:
        for path in study.notebooks:
            (rerun,) = (tmp_path / study.name).glob(f"{path.stem}*.ipynb")
            stale = stale_cells(read_notebook(path), read_notebook(rerun))
            assert not stale, f"{path.name} has stale outputs: run `make refresh`"


@each_study
def test_study_runs_on_simulated_data(study, tmp_path, monkeypatch, no_model):
    monkeypatch.setenv("MATCHLAB_SCALE", str(SCALES.get(study.name, 1)))
    _, fresh = claims_of_a_run(study, tmp_path, monkeypatch)
    assert {claim.source for claim in fresh.values()} == {"simulated"}
