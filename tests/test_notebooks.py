"""Every notebook runs in a fresh kernel, and each study still gives its stored results."""

from pathlib import Path

import pypdf
import pytest
from result_tables import drifted, stored_claims

from matchlab.course.catalogue import STUDIES
from matchlab.course.reproducing import reproduce_studies
from matchlab.rendering.kernels import read_notebook, run_notebook

NBS = Path(__file__).parents[1] / "nbs"
SECTIONS = ["Introduction", "Analysis", "Results", "Conclusion"]
IN_STUDIES = {path for study in STUDIES for path in study.notebooks}
OTHERS = sorted(
    path
    for path in NBS.rglob("*.ipynb")
    if path.resolve() not in IN_STUDIES and ".ipynb_checkpoints" not in path.parts
)


@pytest.mark.parametrize("path", OTHERS, ids=lambda path: path.relative_to(NBS).as_posix())
def test_notebook_runs(path, tmp_path):
    _, failure = run_notebook(read_notebook(path), path.name, tmp_path)
    assert failure is None, str(failure)


@pytest.fixture(scope="module")
def reproduced(request, tmp_path_factory):
    """The runs of the selected studies, made side by side as the command makes them."""
    chosen = [item.callspec.params["study"] for item in request.session.items if wants_runs(item)]
    out = tmp_path_factory.mktemp("reports")
    return out, {run.study: run for run in reproduce_studies(chosen, out)}


def wants_runs(item):
    return "reproduced" in item.fixturenames


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
def test_study_runs_and_agrees_with_its_stored_results(study, reproduced):
    out, runs = reproduced
    run = runs[study.name]
    assert run.failure is None, str(run.failure)

    stored = {claim.claim: claim for claim in stored_claims(study)}
    fresh = {claim.claim: claim for claim in run.claims}
    assert set(study.headline) <= set(fresh) <= set(stored), "run `make refresh`"
    drift = {
        key: (fields, stored[key], claim)
        for key, claim in fresh.items()
        if (claim.source, claim.description) == (stored[key].source, stored[key].description)
        and (fields := drifted(stored[key], claim))
    }
    assert not drift

    simulated = any(claim.source == "simulated" for claim in run.claims)
    assert all(("simulated" in name) == simulated for name in run.files)

    for pdf in (out / study.name).glob("*.pdf"):
        pages = [page.extract_text() for page in pypdf.PdfReader(pdf).pages]
        body = pages[: ["Appendix: code" in page for page in pages].index(True)]
        assert len(body) <= 10 and all(("SIMULATED" in page) == simulated for page in pages)
        assert all(f"\n{name}\n" in "\n".join(body) for name in SECTIONS)
