"""What a reader should know about a sweep's results before trusting them, in sentences."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ...notation.errors import quote
from ...notation.phrases import counted, listed, verb
from ...scenario.model.figures import Figure
from ...version import VERSION
from .plan import Plan
from .points import COST, Point, changes_workload
from .results import Results
from .targets import phrase
from .unread import decides, ignored_values

_GUARANTEE = re.compile(r"scheduler\.queues\[([^\]]+)\]\.guaranteed.*")


def remarks(results: Results, wait: Figure) -> list[str]:
    """Those that judge all the combinations wait until all have been run."""
    told = [*warnings(results.plan), *_coverage(results)]
    if results.valid and results.is_searched:
        told += [*_read_in_part(results), *_binding(results), *_without_effect(results), *_spread(results, wait)]
    return told


def warnings(plan: Plan) -> list[str]:
    """What can be told before anything is run."""
    told = [
        f"{plan.labels[path]} is not read with {_systems(plan)}, so its values all give the same run and none is "
        "recommended."
        for path in _never_read(plan)
    ]
    if plan.release != VERSION:
        told.append(
            "This sweep was begun with another release of Scalescope, so a run that is opened or added with this one "
            "may give other figures. Run the sweep again to be sure of them."
        )
    for path, values in plan.values.items():
        if ignored := [value for value in values if ignored_values({path: value})]:
            told.append(
                f"{plan.labels[path]}: YuniKorn ignores {listed(map(quote, ignored))} and uses the default, so "
                f"{verb(len(ignored), 'that value is', 'those values are')} not recommended."
            )
    return told


def _varies_systems(plan: Plan) -> bool:
    return any(decides(path, value) for path, values in plan.values.items() for value in values)


def _never_read(plan: Plan) -> tuple[str, ...]:
    """Where the systems vary, that is left for the runs to show."""
    if _varies_systems(plan):
        return ()
    ends = dict.fromkeys((plan.numbers[0], plan.numbers[-1]))  # One of them may be refused.
    return max((plan.unread.paths(plan.settings(number)) for number in ends), key=len)


def _systems(plan: Plan) -> str:
    return f"{plan.scenario.systems_in_words} as they are set"


def _unread_counts(results: Results) -> Counter[str]:
    return Counter(path for point in results.valid for path in results.plan.unread.paths(point.settings))


def _read_in_part(results: Results) -> Iterator[str]:
    plan, told = results.plan, _never_read(results.plan)
    for path, count in _unread_counts(results).items():
        if path not in told:
            yield (
                f"{plan.labels[path]} is not read by the systems of {count:,} of the "
                f"{counted(len(results.valid), 'combination')}, and is not recommended with those systems."
            )


def _coverage(results: Results) -> Iterator[str]:
    plan = results.plan
    if plan.is_sampled:
        size = f"{plan.grid.size:,}" if plan.grid.size < 10**15 else "its countless"
        yield (
            f"The grid is larger than the budget of {counted(plan.budget, 'run')}, so {len(plan.numbers):,} of {size} "
            f"combinations were drawn from seed {plan.scenario.seed}. A better one may be among the rest."
        )
    if refused := [point for point in results.points if point.reason]:
        yield f"{counted(len(refused), 'combination')} could not be run. The first: {refused[0].reason}"
    if less := sum(map(results.does_less, results.valid)):
        yardstick = "the current settings" if results.current else "the one that does most"
        yield (
            f"{counted(less, 'combination')} {verb(less, 'does', 'do')} less work than {yardstick}, which rules "
            f"{verb(less, 'it', 'them')} out of the Pareto front{' and the recommendation' * bool(plan.target)}."
        )
    if changes_workload(plan.grid.paths):
        yield "This sweep changes the workload itself, so its runs are not asked to do the same work."
    if results.valid and not any(point.mean(COST) for point in results.valid):
        yield "No run costs anything. Give the pools a price per hour to weigh cost against wait."


def _has_effect(results: Results, paths: Sequence[str]) -> bool | None:
    """Whether two combinations that differ only in these settings differ in a result. None if there are no two."""
    alike: dict[str, list[Point]] = {}
    for point in results.valid:
        others = {path: value for path, value in point.settings.items() if path not in paths}
        alike.setdefault(json.dumps(others), []).append(point)
    pairs = [(first, other) for first, *others in alike.values() for other in others]
    return any(_outcome(first) != _outcome(other) for first, other in pairs) if pairs else None


def _outcome(point: Point) -> list[dict[str, float]]:
    """Time below a guarantee is left out, since it moves with the guarantee even if nothing else does."""
    return [
        {path: value for path, value in row.figures.items() if not path.endswith("below_guarantee")}
        for row in point.rows
    ]


def _binding(results: Results) -> Iterator[str]:
    queues = {path: match[1].lower() for path in results.plan.grid.paths if (match := _GUARANTEE.fullmatch(path))}
    if not queues or all(_unread_counts(results)[path] == len(results.valid) for path in queues):
        return
    claimed = {queue for point in results.valid for row in point.rows for queue in row.preempted_for}
    idle = [queue for queue in dict.fromkeys(queues.values()) if queue not in claimed]
    effect = _has_effect(results, list(queues))
    if effect is False:
        yield (
            "The guarantees never bind: whatever they are, the runs come out the same. A guarantee matters only while "
            "queues compete for room, so try a lower limit on the nodes, or more work."
        )
    elif claimed.isdisjoint(queues.values()):
        changed = " They only change who goes first, or who is safe from others' claims." if effect else ""
        yield f"The guarantees never bind as claims: no run preempts anything for them.{changed}"
    elif idle:
        yield f"The guarantee of {listed(idle)} never binds as a claim: no run preempts anything for it."


def _without_effect(results: Results) -> Iterator[str]:
    plan = results.plan
    paths = [path for path in plan.grid.paths if not _GUARANTEE.fullmatch(path)]
    unread = _unread_counts(results)
    for path in paths:
        if unread[path] < len(results.valid) and _has_effect(results, [path]) is False:
            yield f"{plan.labels[path]} makes no difference to any figure, at these values."


def _spread(results: Results, wait: Figure) -> Iterator[str]:
    valid, seeds = results.valid, len(results.plan.seeds)
    figures = list(dict.fromkeys((COST, wait)))
    if seeds == 1:
        if "seed" not in results.plan.grid.paths:
            yield from _one_seed(results)
    elif all(row.figures == point.rows[0].figures for point in valid for row in point.rows):
        yield f"The {seeds} seeds give the same figures, so none of the differences is chance."
    elif len(valid) > 1:
        for figure in figures:
            yield from _spread_of(results, figure)


def _one_seed(results: Results) -> Iterator[str]:
    """A confirmation's runs tell whether more seeds would be of any use."""
    repeated = [point.number for point in results.valid if len(results.runs_of(point.number)) > 1]
    if not repeated:
        yield "There is one seed, so chance is not measured. If the workload is random, use three or more."
    elif any(map(results.depends_on_seed, repeated)):
        yield "The search used one seed, and other seeds give other figures. Use three or more to measure chance."


def _spread_of(results: Results, figure: Figure) -> Iterator[str]:
    points = [point for point in results.valid if not results.does_less(point)] or results.valid
    best = (max if figure.better == "higher" else min)(points, key=lambda point: point.mean(figure))
    differences = [point.minus(best, figure) for point in points if point is not best]
    level = sum(difference.within_spread for difference in differences)
    name, extreme = phrase(figure), "highest" if figure.better == "higher" else "lowest"
    if level and all(difference.within_spread or not difference.mean for difference in differences):
        yield f"Every difference from the {extreme} in {name} lies within the spread across seeds: it may be chance."
    elif level:
        yield (
            f"In {name}, {counted(level, 'combination')} {verb(level, 'differs', 'differ')} from the {extreme} "
            f"({figure.spell(best.mean(figure))}) by less than the spread across seeds: that may be chance."
        )
