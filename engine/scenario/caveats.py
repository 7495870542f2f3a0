"""What a reader should know before trusting a result: the values that an import made up, and what it ignored."""

from .model import Scenario
from .stand_ins import stand_in_sentence


def caveats(scenario: Scenario) -> list[str]:
    """Plain text to put beside a result. Empty if nothing was made up or ignored."""
    return list(filter(None, [stand_in_sentence(scenario), ignored_sentence(scenario)]))


def ignored_sentence(scenario: Scenario) -> str:
    if not scenario.ignored:
        return ""
    return f"The import ignored things that could change these results: {' '.join(scenario.ignored)}"
