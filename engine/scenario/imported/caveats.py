"""What a reader should know before trusting a result: the values that an import made up, and what it ignored."""

from collections.abc import Iterable

from ..model.scenario import Scenario
from .stand_ins import stand_in_sentence

_MOST_LINES, _LONGEST_LINE = 20, 400
_MORE = "There is more, which the import's report lists."


def caveats(scenario: Scenario) -> list[str]:
    """Plain text to put beside a result. Empty if nothing was made up or ignored."""
    ignored = " ".join(bounded(scenario.ignored))
    sentence = scenario.ignored and f"The import ignored things that could change these results: {ignored}"
    return [each for each in (stand_in_sentence(scenario), sentence) if each]


def bounded(lines: Iterable[str]) -> tuple[str, ...]:
    """Cuts the lines in number and length, so that they fit in a link and beside a result."""
    short = [line if len(line) <= _LONGEST_LINE else f"{line[: _LONGEST_LINE - 3]}..." for line in lines]
    return tuple(short if len(short) <= _MOST_LINES else [*short[: _MOST_LINES - 1], _MORE])


def dismissed(scenario: Scenario, lines: Iterable[str]) -> Scenario:
    """A copy without these lines on what the import ignored."""
    gone = set(lines)
    kept = tuple(line for line in scenario.ignored if line not in gone and bounded([line])[0] not in gone)
    return scenario.model_copy(update={"ignored": kept})
