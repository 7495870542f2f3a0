"""A sweep's results as tables: for reading, and as CSV."""

from dataclasses import replace

from ...notation.phrases import capitalised
from ...scenario.model.figures import FIGURES, Figure
from ..csv_text import csv_text
from .grid import queue_of, spell_value
from .one_run import CURRENT
from .plan import SweepPlan
from .recommendation import missed_bounds, recommend
from .results import Combination, SweepResults
from .targets import COST, UNDONE, WAIT, WORST_QUEUE, phrase
from .unread_settings import ignored_values

RECOMMENDED, ON_FRONT, DOES_LESS, MISSES = "recommended", "Pareto front", "does less work", "misses the target"
IGNORED = "YuniKorn ignores this value"
RUNS_CSV_BEGINNING = "stage,current_settings,run_seed"

_KINDS_OF_UNDONE = ("rejected", "dropped", "unfinished")


def default_wait(plan: SweepPlan) -> Figure:
    """The figure to set against cost until another is chosen."""
    figures = [each for each in plan.target.figures if each != COST] if plan.target else []
    queues = {queue_of(path) for path in plan.grid.paths} - {None}
    # The waits of the whole run would hide what a queue's own setting does to that queue.
    return figures[0] if figures else replace(WAIT, queue=WORST_QUEUE if len(queues) > 1 else next(iter(queues), None))


def heading(figure: Figure) -> str:
    told = phrase(figure)
    return capitalised(told) if figure.queue == WORST_QUEUE else told if figure.queue else figure.title


def spread_text(combination: Combination, figure: Figure) -> str:
    """The mean over the seeds, with the lowest and the highest if they differ."""
    mean, span = figure.spell(combination.mean(figure)), range_text(combination, figure)
    return f"{mean} ({span})" if span else mean


def range_text(combination: Combination, figure: Figure) -> str:
    values = combination.values(figure)
    low, high = figure.spell(min(values)), figure.spell(max(values))
    return "" if low == high else f"{low} to {high}"


def change_text(combination: Combination, other: Combination, figure: Figure) -> str:
    change = combination.minus(other, figure)
    size = figure.spell(abs(change.mean))
    if size == figure.spell(0):
        return "same"
    return f"{'+' if change.mean > 0 else '-'}{size}{', within the spread' * change.within_spread}"


def setting_cells(plan: SweepPlan, combination: Combination) -> list[str]:
    """A combination's values, or the scenario's own for the current settings."""
    if not combination.settings:
        return list(plan.now.values())
    unread = () if combination.reason else plan.unread.paths(combination.settings)
    values = {path: spell_value(combination.settings[path]) for path in plan.grid.paths}
    return [f"{value} (not read)" if path in unread else value for path, value in values.items()]


def undone_text(combination: Combination) -> str:
    """What stands beside every cost and wait."""
    counts = {kind: combination.mean(FIGURES[kind]) for kind in _KINDS_OF_UNDONE}
    return ", ".join(f"{UNDONE.spell(count)} {kind}" for kind, count in counts.items() if count) or "none"


def _recommended(results: SweepResults) -> int | None:
    """The winner's number, unless the advice is to keep settings other than its own."""
    recommendation = recommend(results)
    if not (recommendation and (winner := recommendation.winner) and winner.settings):
        return None
    return None if recommendation.keeps_current and results.plan.changes(winner.settings) else winner.searched.number


def tag_combinations(results: SweepResults, wait: Figure) -> dict[int, list[str]]:
    """What there is to say of each combination, by its number."""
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
    """All combinations in the grid's order or, if there are too many, the likeliest choices first."""
    if len(results.combinations) <= most:
        return results.combinations

    def standing(combination: Combination) -> tuple[bool | float, ...]:
        words = tags[combination.number]
        merits = (RECOMMENDED not in words, DOES_LESS in words, MISSES in words, ON_FRONT not in words)
        return bool(combination.reason), *merits, combination.mean(COST)

    return sorted(results.combinations, key=standing)[:most]


def _all_figures(results: SweepResults) -> list[Figure]:
    return [each for queue in (None, *results.plan.scenario.queue_tree()) for each in results.figures(queue)]


def runs_csv(results: SweepResults) -> str:
    """A row for each run, with every figure by its path, in seconds, cores and bytes."""
    plan, figures = results.plan, [each.path for each in _all_figures(results)]
    rows = (
        [
            "confirmation" if row.seed not in plan.seeds else "search",
            row.number == CURRENT,
            row.set.get("seed", row.seed),
            *(spell_value(row.set[path]) if row.set else None for path in plan.grid.paths),
            row.reason,
            *map(row.figures.get, figures),
        ]
        for row in results.rows
    )
    return csv_text([*RUNS_CSV_BEGINNING.split(","), *plan.grid.paths, "reason", *figures], rows)


def combinations_csv(results: SweepResults, wait: Figure) -> str:
    """A row for each combination, with its means over the seeds."""
    plan, tags = results.plan, tag_combinations(results, wait)
    figures = list(dict.fromkeys([COST, wait, *(plan.target.figures if plan.target else ())]))
    counts = [FIGURES[name] for name in ("completed", *_KINDS_OF_UNDONE)]
    header = [f"{each.path}{part}" for each in figures for part in ("", " lowest", " highest")]
    header += [each.path for each in counts]

    def cells(combination: Combination) -> list[float | None]:
        if combination.reason:
            return [None] * len(header)
        spreads = [
            (combination.mean(each), min(combination.values(each)), max(combination.values(each))) for each in figures
        ]
        return [*(value for spread in spreads for value in spread), *map(combination.mean, counts)]

    rows = [
        [*map(spell_value, each.settings.values()), *cells(each), ", ".join(tags[each.number])]
        for each in results.combinations
    ]
    if results.current:
        rows.insert(0, [*[None] * len(plan.grid.paths), *cells(results.current), "current settings"])
    return csv_text([*plan.grid.paths, *header, "note"], rows)
