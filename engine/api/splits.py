"""Where a run's time and money went, and the bars that show it."""

from ..analysis.splits import Splits, cost_notes, wait_notes
from ..charts.splits import cost_bars, wait_bars

__all__ = ["Splits", "cost_bars", "cost_notes", "wait_bars", "wait_notes"]
