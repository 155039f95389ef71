"""The README's figure of claimed against sound results, from the studies' stored claims."""

import io

from matplotlib.figure import Figure
from result_tables import stored_claims

import matchlab as ml
from matchlab.claims.ledger import draw_claim, name_the_marks
from matchlab.course.catalogue import find_study

PANELS = [  # the study, the claim, what it measures, and the format of the axis
    ("speed_dating", "knn_accuracy", "Speed dating\naccuracy of KNN", "{x:.0%}"),
    ("shark_tank", "knn_accuracy", "Shark Tank\naccuracy of KNN", "{x:.0%}"),
    ("shark_tank", "forest_roc", "Shark Tank\nthe forest's ROC score", "{x:.2f}"),
    ("charity", "logistic_profit", "Charity mailing\nprofit", r"\${x:,.0f}"),
]


def claims_figure() -> bytes:
    """The content of a PNG file."""
    ml.use_theme()
    figure = Figure(figsize=(8, 5))
    figure.get_layout_engine().set(hspace=0.12, h_pad=0.08)
    for ax, (study, key, label, ticks) in zip(figure.subplots(len(PANELS)), PANELS, strict=True):
        claim = next(claim for claim in stored_claims(find_study(study)) if claim.claim == key)
        if claim.source != "real" or claim.reported is None or claim.low is None:
            raise ValueError(f"{study}'s {key} is no claim with a sound test on real data.")
        draw_claim(ax, claim, label)
        ax.xaxis.set_major_formatter(ticks)
    figure.suptitle("A score can reproduce, and still not survive a sound test")
    name_the_marks(figure)
    figure.savefig(content := io.BytesIO(), format="png", dpi=130, metadata={"Software": None})
    return content.getvalue()
