"""Reads the target that a recommendation aims for: "lowest cost with root.a's p95 wait under 5m"."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from ...notation.durations import format_duration
from ...notation.errors import quote, refuse, suggest
from ...notation.phrases import uncapitalised
from ...scenario.model.figures import FIGURES, Figure, figure, figures_for
from ...scenario.model.scenario import Scenario

COST = FIGURES["cost"]
WAIT = FIGURES["wait_p95"]
UNDONE = FIGURES["undone"]
COMPLETED = FIGURES["completed"]
WORST_QUEUE = "the worst queue"
"""As a figure's queue, this means whichever leaf queue does worst by that figure."""
EVERY_QUEUE = "every queue"
TESTS: dict[str, Callable[[float, float], bool]] = {
    "under": operator.lt,
    "at most": operator.le,
    "over": operator.gt,
    "at least": operator.ge,
}

_EXAMPLE = '"lowest cost with root.a\'s p95 wait under 5m"'
_OTHER_TESTS = {
    **dict.fromkeys(("<", "below", "less than"), "under"),
    **dict.fromkeys(("<=", "within"), "at most"),
    **dict.fromkeys((">", "above", "more than"), "over"),
    ">=": "at least",
}
_TEST_WORDS = "|".join(word for word in (*TESTS, *_OTHER_TESTS) if word[0].isalpha())
_AIM = re.compile(r"(?:the )?(lowest|least|fewest|highest|most) (.+?)(?: with (.+))?", re.IGNORECASE)
_BOUND = re.compile(rf"(.+)(?: ({_TEST_WORDS}) |([<>]=?))(.+)", re.IGNORECASE)
_LONGEST = 2000


@dataclass(frozen=True)
class Bound:
    figure: Figure
    test: str
    limit: float

    @property
    def is_ceiling(self) -> bool:
        return self.test in ("under", "at most")

    def holds(self, value: float) -> bool:
        return TESTS[self.test](value, self.limit)

    def __str__(self) -> str:
        """Without the figure: "under 5m"."""
        limit = format_duration(self.limit) if self.figure.unit == "seconds" else self.figure.spell(self.limit)
        return f"{self.test} {limit}"

    def miss(self, value: float) -> float:
        """How far the value misses the bound, as a share of the limit. It is negative if there is room to spare."""
        return (value - self.limit) / (self.limit or 1) * (1 if self.is_ceiling else -1)


@dataclass(frozen=True)
class Target:
    aim: Figure
    lowest: bool
    bounds: tuple[Bound, ...]

    @property
    def figures(self) -> list[Figure]:
        return list(dict.fromkeys([self.aim, *(bound.figure for bound in self.bounds)]))


def phrase(figure: Figure) -> str:
    """The figure's name inside a sentence or a target: "root.a's p95 wait"."""
    title = uncapitalised(figure.title)
    return f"{figure.queue}'s {title}" if figure.queue else title


def figures_in(scenario: Scenario, queue: str | None = None) -> list[Figure]:
    """Those of a run or a queue, with the scheduler's own word in their titles."""
    return [each.worded_for(scenario.placement.ask_noun) for each in figures_for(scenario.resource_names(), queue)]


def read_target(text: str, scenario: Scenario) -> Target:
    """A target that has only bounds aims for the lowest cost. Raises `ScenarioError`."""
    if len(text) > _LONGEST:
        raise refuse("", f"The target is longer than {_LONGEST:,} characters. Write it like {_EXAMPLE}.")
    text = " ".join(text.replace("\u2019", "'").split()).removesuffix(".")
    match = _AIM.fullmatch(text)
    direction, aim, bounds = match.groups() if match else ("lowest", "cost", text)
    try:
        clauses = [] if bounds is None else re.split(r",? and |, ", bounds, flags=re.IGNORECASE)
        found = tuple(bound for clause in clauses for bound in _bounds(clause, scenario))
        return Target(read_figure(aim, scenario), direction.lower() not in ("highest", "most"), found)
    except ValueError as error:
        raise refuse("", str(error)) from None


def _bounds(clause: str, scenario: Scenario) -> list[Bound]:
    match = _BOUND.fullmatch(re.sub(r"(?i)^no (.+)", r"\1 at most 0", clause))
    if not match:
        raise ValueError(f"{quote(clause)} sets no bound. Use {', '.join(TESTS)}, as in {_EXAMPLE}.")
    name, words = match[1].strip(), (match[2] or match[3]).lower()
    test, every = _OTHER_TESTS.get(words, words), re.fullmatch(r"(?i)(?:every|each) queue's (.+)", name)
    bounded = read_figure(f"{WORST_QUEUE}'s {every[1]}" if every else name, scenario)
    bound = Bound(bounded, test, bounded.read(match[4]))
    if every and bound.is_ceiling == (bounded.better == "higher"):  # The worst queue says nothing of the others.
        queues = dict.fromkeys(map(scenario.groups().of, scenario.jobs))
        return [replace(bound, figure=replace(bounded, queue=queue)) for queue in queues]
    return [bound]


def read_figure(name: str, scenario: Scenario) -> Figure:
    """Reads a figure's path, or its title with or without a queue's name before it. Raises `ValueError`."""
    queue, _, title = name.strip().removeprefix("the ").replace("s' ", "s's ").rpartition("'s ")
    queue = WORST_QUEUE if f"the {queue.lower()}" == WORST_QUEUE else queue.lower()
    titles = {phrase(replace(each, queue=None)): each for each in figures_in(scenario, queue or None)}
    spellings = {
        spelling.lower(): each for text, each in titles.items() for spelling in (text, each.path.split("].")[-1])
    }
    found = spellings.get(re.sub(r"^max ", "longest ", title.lower()).replace("utilization", "utilisation"))
    reworded = re.sub(r"^(ask|pod|task)(?=s )|(?<=\()(ask|pod|task)(?=-)", scenario.placement.ask_noun, title.lower())
    found = found or spellings.get(reworded.replace(scenario.quotas.assured_noun, "guarantee"))
    if found is None and not queue and " " not in title:
        found = figure(title)
    if found is None:
        raise ValueError(
            f"{quote(title)} is not a figure of {'a queue' if queue else 'a run'}. {suggest(title, titles)}"
        )
    scenario.check_figure(replace(found, queue=None) if queue == WORST_QUEUE else found)
    return found
