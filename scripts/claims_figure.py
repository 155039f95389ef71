"""The README's figure of claimed against sound results, from the studies' stored claims."""

import io

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from result_tables import stored_claims

import matchlab as ml
from matchlab.claims.ledger import Claim
from matchlab.course.catalogue import find_study
from matchlab.plots.theme import BLUE, GREY, RED

PANELS = [  # the study, the claim, what it measures, and the format of the axis
    ("speed_dating", "knn_accuracy", "Speed dating\naccuracy of KNN", "{x:.0%}"),
    ("shark_tank", "knn_accuracy", "Shark Tank\naccuracy of KNN", "{x:.0%}"),
    ("shark_tank", "forest_roc", "Shark Tank\nthe forest's ROC score", "{x:.2f}"),
    ("charity", "logistic_profit", "Charity mailing\nprofit", r"\${x:,.0f}"),
]


def draw_claim(ax: Axes, claim: Claim) -> None:
    """The claim, as a point or a range, above its sound test and across its baseline."""
    if claim.source != "real" or claim.reported is None or claim.low is None:
        raise ValueError(
            f"{claim.study}'s {claim.claim} is no claim with a sound test on real data."
        )
    ends = claim.ends("reported")
    ax.plot(ends, [1] * len(ends), color=RED, linewidth=4)
    ax.plot(ends, [1] * len(ends), "D", color=RED, markersize=8, label="claimed")
    ax.plot([claim.low, claim.high], [-1, -1], color=BLUE, linewidth=2.5)
    ax.plot(claim.honest, -1, "o", color=BLUE, label="a sound test, with its 95% interval")
    if claim.baseline is not None:
        ax.axvline(claim.baseline, color=GREY, linestyle="--", label="doing nothing clever")
    ax.set_ylim(-2.5, 2.5)


def claims_figure() -> bytes:
    """The content of a PNG file."""
    ml.use_theme()
    figure = Figure(figsize=(8, 4.5))
    figure.get_layout_engine().set(hspace=0.12, h_pad=0.08)
    for ax, (study, key, label, ticks) in zip(figure.subplots(len(PANELS)), PANELS, strict=True):
        claim = next(claim for claim in stored_claims(find_study(study)) if claim.claim == key)
        draw_claim(ax, claim)
        ax.set_yticks([0], [label])
        ax.text(1.02, 0.5, claim.verdict, transform=ax.transAxes, va="center", weight="bold")
        ax.xaxis.set_major_formatter(ticks)
        ax.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
        ax.grid(visible=False)
        ax.spines.left.set_visible(False)
    figure.suptitle("A score can reproduce, and still not survive a sound test")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(content := io.BytesIO(), format="png", dpi=130, metadata={"Software": None})
    return content.getvalue()
