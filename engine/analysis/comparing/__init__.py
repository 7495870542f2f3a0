"""Up to four runs side by side: the settings that differ, and the change in every figure. It loads no pandas."""

from .comparison import MOST_RUNS, Comparison, Entry, on_one_workload
from .result import Result

__all__ = ["MOST_RUNS", "Comparison", "Entry", "Result", "on_one_workload"]
