"""The README's figure of claimed against sound results, from the studies' stored claims."""

import io

from matplotlib.figure import Figure
from result_tables import stored_claims

import matchlab as ml
from matchlab.course.catalogue import find_study
from matchlab.plots.theme import BLUE, GREY, RED

PANELS = [  # the study, the claim, what it measures, and the format of the axis
    ("speed_dating", "knn_accuracy", "Speed dating\naccuracy of KNN", "{x:.0%}"),
    ("shark_tank", "knn_accuracy", "Shark Tank\naccuracy of KNN", "{x:.0%}"),
    ("shark_tank", "forest_roc", "Shark Tank\nthe forest's ROC score", "{x:.1f}"),
    ("charity", "logistic_profit", "Charity mailing\nprofit", r"\${x:,.0f}"),
]


def claims_figure() -> bytes:
    """The content of a PNG file."""
    ml.use_theme()
    figure = Figure(figsize=(8, 4.5))
    figure.get_layout_engine().set(hspace=0.12, h_pad=0.08)
    for ax, (study, key, label, ticks) in zip(figure.subplots(len(PANELS)), PANELS, strict=True):
        claim = next(claim for claim in stored_claims(find_study(study)) if claim.claim == key)
        ax.plot([claim.low, claim.high], [0, 0], color=BLUE, linewidth=2.5)
        ax.plot(claim.reported, 0, "D", color=RED, markersize=9, label="claimed")
        ax.plot(claim.honest, 0, "o", color=BLUE, label="a sound test, with its 95% interval")
        ax.axvline(claim.baseline, color=GREY, linestyle="--", label="doing nothing clever")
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
