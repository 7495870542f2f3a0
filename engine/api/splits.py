"""Where a run's time and money went, and the bars that show it."""

from ..analysis.splits import Splits, cost_notes, wait_notes
from ..charts.splits import cost_bars, wait_bars
from ..run import Run

__all__ = ["cost_bars", "cost_notes", "splits_of", "wait_bars", "wait_notes"]


def splits_of(run: Run) -> Splits:
    return run.kept(Splits.of)
