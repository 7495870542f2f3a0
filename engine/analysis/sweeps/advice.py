"""A recommendation in words, and beside the current settings."""

from dataclasses import dataclass, replace

from ...scenario.figures import FIGURES, Figure
from ...scenario.words import counted
from ..wording.lists import listed
from .axes import spell_value
from .plan import Plan
from .points import COMPLETED, COST, UNDONE, WAIT, WORST_QUEUE, Point
from .recommendation import Candidate, Recommendation, missed_bounds, worst_miss
from .results import Results
from .tables import change_text, heading, spread_text
from .targets import Bound, Target, phrase

_MOST_QUEUES = 12


@dataclass(frozen=True)
class Advice:
    headline: str
    details: list[str]
    point: Point | None = None
    """The recommended combination, or else the nearest to the target."""
    table: tuple[tuple[str, ...], ...] = ()
    """Its first row is the headings."""


def advise(results: Results, recommendation: Recommendation) -> Advice:
    plan, state = results.plan, recommendation.state
    fresh = f"{len(plan.fresh_seeds)} seeds that the search did not use"
    if state == "confirming":
        return Advice(f"The best combination is still to be confirmed, on {fresh}.", [])
    if state == "unmet":
        return _unmet(results, recommendation)
    failures = [_failure(results, each) for each in recommendation.tried if not each.is_confirmed]
    if not (winner := recommendation.winner):
        point = recommendation.tried[0].fresh
        met = f"{counted(len(recommendation.ranked), 'combination')} met it in the search"
        details = [f"{met}, but none of the best {len(failures)} held on {fresh}.", *failures]
        details.append("Search with more seeds, or loosen the target.")
        table = _beside(results, recommendation, point, recommendation.current, "Best of the search")
        return Advice("Nothing is confirmed to meet the target.", details, point, table)
    details = [
        f"{len(recommendation.ranked):,} of {counted(len(results.points), 'combination')} met the target and did no "
        f"less work. This is the best{' of those that held' if failures else ', and it held'} on {fresh}, which the "
        "table's figures come from.",
        *_against_current(recommendation, winner.fresh),
        *_rivals(recommendation, winner),
        *failures,
    ]
    table = _beside(results, recommendation, winner.fresh, recommendation.current, "Recommended")
    return Advice(f"Recommended: {plan.in_words(winner.fresh.settings)}.", details, winner.fresh, table)


def _misses(bounds: tuple[Bound, ...], point: Point) -> str:
    return listed(
        f"{phrase(each.figure)} is {each.figure.spell(point.mean(each.figure))} (not {each})" for each in bounds
    )


def _failure(results: Results, candidate: Candidate) -> str:
    why = candidate.fresh.reason or f"{_misses(candidate.missed, candidate.fresh) or 'it does less work'}."
    return f"Not confirmed: {results.plan.in_words(candidate.fresh.settings)}. On the new seeds, {why}"


def _against_current(recommendation: Recommendation, winner: Point) -> list[str]:
    target, current = recommendation.target, recommendation.current
    if current is None:
        return []
    if missed := missed_bounds(target, current):
        return [f"The current settings miss the target: {_misses(missed, current)}."]
    change, aim = winner.minus(current, target.aim), phrase(target.aim)
    if change.within_spread:
        return [
            f"The current settings meet the target too, and the change in {aim} lies within the spread across seeds."
        ]
    if change.mean * (1 if target.lowest else -1) >= 0:
        return [f"The current settings meet the target too, and are no worse in {aim}. There is no need to change."]
    return []


def _rivals(recommendation: Recommendation, winner: Candidate) -> list[str]:
    aim = recommendation.target.aim
    changes = [point.minus(winner.searched, aim) for point in recommendation.ranked[len(recommendation.tried) :]]
    if not (level := sum(change.within_spread or not change.mean for change in changes)):
        return []
    return [f"In {phrase(aim)}, it ties with {counted(level, 'other')} or leads by less than the spread across seeds."]


def _unmet(results: Results, recommendation: Recommendation) -> Advice:
    target, headline = recommendation.target, "No combination meets the target."
    details = []
    if by_less := sum(not missed_bounds(target, point) for point in results.valid):
        headline = "No combination meets the target without doing less work."
        details.append(f"{counted(by_less, 'combination')} would meet it, but with less work done.")
    if results.current and not missed_bounds(target, results.current):
        details.append("The current settings do meet it.")
    eligible = [point for point in results.valid if not results.does_less(point)]
    if not eligible:
        return Advice(headline, details)
    nearest = min(eligible, key=lambda point: worst_miss(target, point))
    misses = _misses(missed_bounds(target, nearest), nearest)
    details.append(f"The nearest is {results.plan.in_words(nearest.settings)}, where {misses}.")
    details.append("Try a wider range or another setting, or loosen the target.")
    return Advice(headline, details, nearest, _beside(results, recommendation, nearest, results.current, "Nearest"))


def _worth_showing(plan: Plan, target: Target) -> list[Figure]:
    """The target's figures, then who gains and who pays, then the work done."""
    leaves = list(dict.fromkeys(job.queue for job in plan.scenario.jobs))[:_MOST_QUEUES]
    figures = [*target.figures, COST]
    figures += [replace(each, queue=leaf) for each in target.figures if each.queue == WORST_QUEUE for leaf in leaves]
    sharing = plan.shares.queues[:_MOST_QUEUES] if plan.shares else ()
    figures += [replace(each, queue=queue) for each in (WAIT, COST) for queue in sharing] or [WAIT]
    return list(dict.fromkeys([*figures, FIGURES["preempted"], COMPLETED, UNDONE]))


def _beside(
    results: Results, recommendation: Recommendation, point: Point, current: Point | None, title: str
) -> tuple[tuple[str, ...], ...]:
    plan, target = results.plan, recommendation.target
    rows = [("Setting or figure", "Current", title, "Change")]
    rows += [(plan.labels[path], plan.now(path), spell_value(value), "") for path, value in point.settings.items()]
    for figure in _worth_showing(plan, target) if not point.reason else ():
        before, change = (spread_text(current, figure), change_text(point, current, figure)) if current else ("", "")
        bounds = " and ".join(str(each) for each in target.bounds if each.figure == figure)
        rows.append(
            (f"{heading(figure)} ({bounds})" if bounds else heading(figure), before, spread_text(point, figure), change)
        )
    return tuple(rows)
