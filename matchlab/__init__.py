"""Five course reports rerun and checked, and the helpers to do the same for your own data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Each public name loads its module on first use, so that `import matchlab` stays light.
# The imports below say the same to type checkers and editors.
if TYPE_CHECKING:
    from matchlab._core.files import OutputFolder as OutputFolder
    from matchlab.auditing.result import Audit as Audit
    from matchlab.auditing.running import audit as audit
    from matchlab.data.loading import load as load
    from matchlab.data.loading import simulate as simulate
    from matchlab.evaluation.auc import auc_interval as auc_interval
    from matchlab.evaluation.auc import compare_auc as compare_auc
    from matchlab.evaluation.calibration import calibration_table as calibration_table
    from matchlab.evaluation.calibration import probability_losses as probability_losses
    from matchlab.evaluation.comparison import compare_models as compare_models
    from matchlab.evaluation.errors import compare_errors as compare_errors
    from matchlab.evaluation.errors import mean_prediction_error as mean_prediction_error
    from matchlab.evaluation.intervals import Interval as Interval
    from matchlab.evaluation.intervals import interval_table as interval_table
    from matchlab.evaluation.intervals.counts import skill_intervals as skill_intervals
    from matchlab.evaluation.intervals.means import mean_interval as mean_interval
    from matchlab.evaluation.intervals.means import total_interval as total_interval
    from matchlab.evaluation.lists import compare_lists as compare_lists
    from matchlab.evaluation.lists import compare_recommenders as compare_recommenders
    from matchlab.evaluation.lists import forward_splits as forward_splits
    from matchlab.evaluation.lists import random_pair_split as random_pair_split
    from matchlab.evaluation.lists import score_lists as score_lists
    from matchlab.evaluation.power import auc_power as auc_power
    from matchlab.evaluation.profit import adjust_mailing_rate as adjust_mailing_rate
    from matchlab.evaluation.profit import correct_prior as correct_prior
    from matchlab.evaluation.profit import gain_curve as gain_curve
    from matchlab.evaluation.profit import profit_curve as profit_curve
    from matchlab.evaluation.skill import choose_threshold as choose_threshold
    from matchlab.evaluation.skill import skill_scores as skill_scores
    from matchlab.evaluation.skill import threshold_curve as threshold_curve
    from matchlab.evaluation.splitting import DateSplit as DateSplit
    from matchlab.io.reading import read_table as read_table
    from matchlab.models.campaign import Campaign as Campaign
    from matchlab.models.embeddings import SentenceEmbedder as SentenceEmbedder
    from matchlab.models.encoding import TableEncoder as TableEncoder
    from matchlab.models.lstm import LSTMClassifier as LSTMClassifier
    from matchlab.models.pretrained import ModelUnavailableError as ModelUnavailableError
    from matchlab.models.stepwise import StepwiseTerms as StepwiseTerms
    from matchlab.models.svm import ApproximateSVC as ApproximateSVC
    from matchlab.models.text import TextCleaner as TextCleaner
    from matchlab.plots.calibration import plot_calibration as plot_calibration
    from matchlab.plots.campaigns import plot_gain as plot_gain
    from matchlab.plots.campaigns import plot_lift as plot_lift
    from matchlab.plots.campaigns import plot_profit as plot_profit
    from matchlab.plots.comparisons import plot_permutations as plot_permutations
    from matchlab.plots.networks import plot_network as plot_network
    from matchlab.plots.scores import plot_intervals as plot_intervals
    from matchlab.plots.scores import plot_roc as plot_roc
    from matchlab.plots.scores import plot_thresholds as plot_thresholds
    from matchlab.plots.tables import plot_impurity as plot_impurity
    from matchlab.plots.tables import plot_missing as plot_missing
    from matchlab.plots.theme import use_theme as use_theme
    from matchlab.recommending.als import ALSRecommender as ALSRecommender
    from matchlab.recommending.gcn import GCNRecommender as GCNRecommender
    from matchlab.recommending.matchmaker import Matchmaker as Matchmaker
    from matchlab.recommending.rules import ChatVolumeRecommender as ChatVolumeRecommender
    from matchlab.recommending.rules import PathRecommender as PathRecommender
    from matchlab.recommending.rules import PopularityRecommender as PopularityRecommender
    from matchlab.recommending.rules import RandomRecommender as RandomRecommender
    from matchlab.reporting.documents import Document as Document
    from matchlab.reporting.history import code_so_far as code_so_far
    from matchlab.reporting.ledger import Ledger as Ledger
    from matchlab.reporting.provenance import provenance as provenance
    from matchlab.reporting.provenance import stand_in_source as stand_in_source
    from matchlab.tables.clamping import Clamper as Clamper
    from matchlab.tables.impurity import impurity_ranking as impurity_ranking
    from matchlab.tables.messages import message_graph as message_graph
    from matchlab.tables.quality import quality_report as quality_report
    from matchlab.tables.spreadsheets import excel_bytes as excel_bytes

_MODULES = {
    "auditing.result": ["Audit"],
    "auditing.running": ["audit"],
    "data.loading": ["load", "simulate"],
    "evaluation.auc": ["auc_interval", "compare_auc"],
    "evaluation.calibration": ["calibration_table", "probability_losses"],
    "evaluation.comparison": ["compare_models"],
    "evaluation.errors": ["compare_errors", "mean_prediction_error"],
    "evaluation.intervals": ["Interval", "interval_table"],
    "evaluation.intervals.counts": ["skill_intervals"],
    "evaluation.intervals.means": ["mean_interval", "total_interval"],
    "evaluation.lists": [
        "compare_lists",
        "compare_recommenders",
        "forward_splits",
        "random_pair_split",
        "score_lists",
    ],
    "evaluation.power": ["auc_power"],
    "evaluation.profit": ["adjust_mailing_rate", "correct_prior", "gain_curve", "profit_curve"],
    "evaluation.skill": ["choose_threshold", "skill_scores", "threshold_curve"],
    "evaluation.splitting": ["DateSplit"],
    "_core.files": ["OutputFolder"],
    "models.campaign": ["Campaign"],
    "models.embeddings": ["SentenceEmbedder"],
    "models.pretrained": ["ModelUnavailableError"],
    "models.encoding": ["TableEncoder"],
    "models.lstm": ["LSTMClassifier"],
    "models.stepwise": ["StepwiseTerms"],
    "models.svm": ["ApproximateSVC"],
    "models.text": ["TextCleaner"],
    "plots.calibration": ["plot_calibration"],
    "plots.campaigns": ["plot_gain", "plot_lift", "plot_profit"],
    "plots.comparisons": ["plot_permutations"],
    "plots.networks": ["plot_network"],
    "plots.scores": ["plot_intervals", "plot_roc", "plot_thresholds"],
    "plots.tables": ["plot_impurity", "plot_missing"],
    "plots.theme": ["use_theme"],
    "recommending.als": ["ALSRecommender"],
    "recommending.gcn": ["GCNRecommender"],
    "recommending.matchmaker": ["Matchmaker"],
    "recommending.rules": [
        "ChatVolumeRecommender",
        "PathRecommender",
        "PopularityRecommender",
        "RandomRecommender",
    ],
    "reporting.documents": ["Document"],
    "reporting.history": ["code_so_far"],
    "reporting.ledger": ["Ledger"],
    "reporting.provenance": ["provenance", "stand_in_source"],
    "tables.clamping": ["Clamper"],
    "tables.impurity": ["impurity_ranking"],
    "tables.messages": ["message_graph"],
    "tables.quality": ["quality_report"],
    "io.reading": ["read_table"],
    "tables.spreadsheets": ["excel_bytes"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'matchlab' has no attribute {name!r}")
    return getattr(import_module(f"matchlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
