"""docs/results.md and the README's table, from the claims stored in the study notebooks."""

from collections.abc import Iterable, Sequence

from matchlab.claims.ledger import Claim, collect_claims, shown_figures
from matchlab.course.catalogue import STUDIES, Study
from matchlab.rendering.kernels import read_notebook


def stored_claims(study: Study) -> list[Claim]:
    """The claims in a study's committed outputs."""
    return collect_claims(map(read_notebook, study.notebooks))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cells(claim: Claim) -> list[str]:
    *figures, _ = shown_figures(claim).values()
    return [claim.description, *figures, claim.verdict, claim.source]


_HEADER = [
    "What is measured",
    "Reported",
    "Reproduced",
    "Honest (95% interval)",
    "Baseline",
    "Verdict",
    "Data",
]


def results_page() -> str:
    """The text of `docs/results.md`."""
    parts = [
        "# Results",
        "`make refresh` writes this page from the study notebooks, which give each method. "
        "[The ledger](ledger.md) explains the columns and the verdicts.",
    ]
    for study in STUDIES:
        links = " and ".join(
            f"[{path.stem}](../nbs/studies/{study.name}/{path.name})" for path in study.notebooks
        )
        rows = [
            [
                f"`{claim.claim}`",
                *_cells(claim),
                "" if claim.tolerance is None else f"{claim.tolerance:g}",
            ]
            for claim in stored_claims(study)
        ]
        parts += [
            f"## {study.title}",
            f"{study.question} From {links}.",
            markdown_table(["Claim", *_HEADER, "Tolerance"], rows),
        ]
    return "\n\n".join(parts) + "\n"


def headline_table() -> str:
    """The README's table of the studies, each with its first headline claim."""
    rows = []
    for study in STUDIES:
        claim = next(claim for claim in stored_claims(study) if claim.claim == study.headline[0])
        links = ", ".join(
            f"[part {path.name[0]}](nbs/studies/{study.name}/{path.name})"
            for path in study.notebooks
        )

        rows.append(
            [
                f"**{study.title}.** {study.question} {links}",
                study.lesson,
                claim.description,
                shown_figures(claim)["reported"],
                shown_figures(claim)["honest"]
                if claim.source == "real"
                else "needs the report's data",
                claim.verdict,
            ]
        )
    header = ["Study", "What it teaches", "Headline", "Claimed", "Sound (95% interval)", "Verdict"]
    return markdown_table(header, rows)


def drifted(stored: Claim, fresh: Claim) -> list[str]:
    """The fields in which a fresh run disagrees with the stored claim.

    Library upgrades and other processors move figures a little: by up to 0.01, or 1% of a large
    figure, or half the width of the claim's interval, whichever is most. The verdict may not move.
    """
    half_width = ((stored.high or 0) - (stored.low or 0)) / 2
    fields = [
        name for name in ["reported", "verdict"] if getattr(stored, name) != getattr(fresh, name)
    ]
    for name in ["reproduced", "honest", "baseline"]:
        old, new = getattr(stored, name), getattr(fresh, name)
        if old is None or new is None:
            fields += [name] * (old != new)
        elif abs(new - old) > max(0.01, abs(old) / 100, half_width):
            fields.append(name)
    return fields
