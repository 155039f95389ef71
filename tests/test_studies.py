"""Each study gives its stored results on its data, and also runs with no data at all."""

import pypdf
import pytest
from result_tables import drifted, stored_claims

from matchlab.course.catalogue import STUDIES
from matchlab.course.reproducing import reproduce_studies

SECTIONS = ["Introduction", "Analysis", "Results", "Conclusion"]
# The apply rate's planted effects are checked by the other test, which simulates its log at full
# size. The other simulated tables are already as small as their studies' checks allow.
SCALES = {"apply_rate": 0.1}
each_study = pytest.mark.parametrize(
    "study", sorted(STUDIES, key=lambda study: -study.minutes), ids=lambda study: study.name
)


def claims_of_a_run(study, out, monkeypatch):
    """Run a study on one core, as the command does, and check what it wrote."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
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


@each_study
def test_study_runs_on_simulated_data(study, tmp_path, monkeypatch, no_model):
    monkeypatch.setenv("MATCHLAB_SCALE", str(SCALES.get(study.name, 1)))
    _, fresh = claims_of_a_run(study, tmp_path, monkeypatch)
    assert {claim.source for claim in fresh.values()} == {"simulated"}
