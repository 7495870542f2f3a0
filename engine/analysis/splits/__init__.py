"""Where a run's time and money went. It is read from the log when asked for, and no other figure needs it."""

from .parts import COST_WORDS, OWN_STARTUP_WORDS, WAIT_WORDS, CostPart, WaitPart
from .splits import CostSplit, Splits, WaitSplit, cost_notes, wait_notes

__all__ = [
    "COST_WORDS",
    "OWN_STARTUP_WORDS",
    "WAIT_WORDS",
    "CostPart",
    "CostSplit",
    "Splits",
    "WaitPart",
    "WaitSplit",
    "cost_notes",
    "wait_notes",
]
