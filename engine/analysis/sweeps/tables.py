"""A sweep's results as text for tables, which the command, the report and the page share."""

from collections.abc import Callable
from dataclasses import replace

from ...notation.phrases import capitalised
from ...scenario.model.figures import FIGURES, KINDS_OF_UNDONE, Figure
from .grid import queue_of, spell_value
from .plan import SweepPlan
from .recommendation import missed_bounds, recommend
from .results import Combination, SweepResults
from .targets import COST, UNDONE, WAIT, WORST_QUEUE, phrase
from .unread_settings import ignored_values

RECOMMENDED, ON_FRONT, DOES_LESS, MISSES = "recommended", "Pareto front", "does less work", "misses the target"
IGNORED = "the scheduler ignores this value"


def default_wait(plan: SweepPlan) -> Figure:
    """The figure to compare with cost until another is chosen."""
    figures = [each for each in plan.target.figures if each != COST] if plan.target else []
    queues = {queue_of(path) for path in plan.grid.paths} - {None}
    # The waits of the whole run would hide what a queue's own setting does to that queue.
    return figures[0] if figures else replace(WAIT, queue=WORST_QUEUE if len(queues) > 1 else next(iter(queues), None))


def heading(figure: Figure) -> str:
    text = phrase(figure)
    return capitalised(text) if figure.queue == WORST_QUEUE else text if figure.queue else figure.title


def spread_text(combination: Combination, figure: Figure) -> str:
    """The mean over the seeds, with the lowest and the highest if they differ."""
    mean, span = figure.spell(combination.mean(figure)), range_text(combination, figure)
    return f"{mean} ({span})" if span else mean


def range_text(combination: Combination, figure: Figure) -> str:
    low, high = map(figure.spell, combination.span(figure))
    return "" if low == high else f"{low} to {high}"


def change_text(combination: Combination, other: Combination, figure: Figure) -> str:
    change = combination.minus(other, figure)
    size = figure.spell(abs(change.mean))
    if size == figure.spell(0):
        return "same"
    text = f"+{size}" if change.mean > 0 else f"-{size}"
    return f"{text}, within the spread" if change.within_spread else text


def setting_cells(plan: SweepPlan, combination: Combination) -> list[str]:
    """A combination's values, or the scenario's own for the current settings."""
    if not combination.settings:
        return list(plan.now.values())
    unread = () if combination.reason else plan.unread.paths(combination.settings)
    values = {path: spell_value(combination.settings[path]) for path in plan.grid.paths}
    return [f"{value} (not read)" if path in unread else value for path, value in values.items()]


def undone_text(combination: Combination) -> str:
    """The work that was not done, which is shown beside every cost and wait."""
    counts = {kind: combination.mean(FIGURES[kind]) for kind in KINDS_OF_UNDONE}
    return ", ".join(f"{UNDONE.spell(count)} {kind}" for kind, count in counts.items() if count) or "none"


def _recommended(results: SweepResults) -> int | None:
    """The winner's number, unless the advice is to keep the current settings instead."""
    recommendation = recommend(results)
    if not (recommendation and (winner := recommendation.winner) and winner.settings):
        return None
    return None if recommendation.keeps_current and results.plan.changes(winner.settings) else winner.searched.number


def tag_combinations(results: SweepResults, wait: Figure) -> dict[int, list[str]]:
    """The notes on each combination, such as `recommended`, by its number."""
    target = results.plan.target
    winner = _recommended(results)
    front = {each.number for each in results.front(wait)}
    tags = {each.number: [each.reason] for each in results.combinations if each.reason}
    for combination in results.valid:
        words = {
            RECOMMENDED: combination.number == winner,
            ON_FRONT: combination.number in front,
            DOES_LESS: results.does_less(combination),
            MISSES: bool(target and missed_bounds(target, combination)),
            IGNORED: bool(ignored_values(combination.settings)),
        }
        tags[combination.number] = [word for word, holds in words.items() if holds]
    return tags


def combinations_to_show(results: SweepResults, tags: dict[int, list[str]], most: int) -> list[Combination]:
    """All combinations in the grid's order or, if there are too many, the best ones."""
    if len(results.combinations) <= most:
        return results.combinations

    def standing(combination: Combination) -> tuple[bool | float, ...]:
        words = tags[combination.number]
        merits = (RECOMMENDED not in words, DOES_LESS in words, MISSES in words, ON_FRONT not in words)
        return bool(combination.reason), *merits, combination.mean(COST)

    return sorted(results.combinations, key=standing)[:most]


def combination_lines(
    results: SweepResults, wait: Figure, most: int, figure_text: Callable[[Combination, Figure], str]
) -> list[list[str]]:
    """A table's headings, then the current settings, then at most so many combinations."""
    tags, figures = tag_combinations(results, wait), list(dict.fromkeys((COST, wait)))
    lines = [[*results.plan.labels.values(), *map(heading, figures), "Not done", "Note"]]
    for each in filter(None, [results.current, *combinations_to_show(results, tags, most)]):
        outcome = [""] * (len(figures) + 1)
        if not each.reason:
            outcome = [*(figure_text(each, figure) for figure in figures), undone_text(each)]
        note = ", ".join(tags.get(each.number, ["current settings"]))
        lines.append([*setting_cells(results.plan, each), *outcome, note])
    return lines
