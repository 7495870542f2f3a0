"""What a reader should know about a sweep's results before trusting them, in sentences."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ...notation.errors import quote
from ...notation.phrases import counted, listed, verb
from ...scenario.model.figures import Figure
from ...version import VERSION
from .plan import SweepPlan
from .results import Combination, SweepResults, changes_workload
from .targets import COST, phrase
from .unread_settings import decides, ignored_values

_GUARANTEE = re.compile(r"scheduler\.queues\[([^\]]+)\]\.guaranteed.*")


def result_notes(results: SweepResults, wait: Figure) -> list[str]:
    """Those that judge all the combinations wait until all have been run."""
    told = [*plan_notes(results.plan), *_coverage(results)]
    if results.valid and results.is_searched:
        told += [*_read_in_part(results), *_binding(results), *_without_effect(results), *_spread(results, wait)]
    return told


def plan_notes(plan: SweepPlan) -> list[str]:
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


def _varies_systems(plan: SweepPlan) -> bool:
    return any(decides(path, value) for path, values in plan.values.items() for value in values)


def _never_read(plan: SweepPlan) -> tuple[str, ...]:
    """Where the systems vary, that is left for the runs to show."""
    if _varies_systems(plan):
        return ()
    ends = dict.fromkeys((plan.numbers[0], plan.numbers[-1]))  # One of them may be refused.
    return max((plan.unread.paths(plan.settings(number)) for number in ends), key=len)


def _systems(plan: SweepPlan) -> str:
    return f"{plan.scenario.systems_in_words} as they are set"


def _unread_counts(results: SweepResults) -> Counter[str]:
    return Counter(path for each in results.valid for path in results.plan.unread.paths(each.settings))


def _read_in_part(results: SweepResults) -> Iterator[str]:
    plan, told = results.plan, _never_read(results.plan)
    for path, count in _unread_counts(results).items():
        if path not in told:
            yield (
                f"{plan.labels[path]} is not read by the systems of {count:,} of the "
                f"{counted(len(results.valid), 'combination')}, and is not recommended with those systems."
            )


def _coverage(results: SweepResults) -> Iterator[str]:
    plan = results.plan
    if plan.is_sampled:
        size = f"{plan.grid.size:,}" if plan.grid.size < 10**15 else "its countless"
        yield (
            f"The grid is larger than the budget of {counted(plan.budget, 'run')}, so {len(plan.numbers):,} of {size} "
            f"combinations were drawn from seed {plan.scenario.seed}. A better one may be among the rest."
        )
    if refused := [each for each in results.combinations if each.reason]:
        yield f"{counted(len(refused), 'combination')} could not be run. The first: {refused[0].reason}"
    if less := sum(map(results.does_less, results.valid)):
        work_baseline = "the current settings" if results.current else "the one that does most"
        yield (
            f"{counted(less, 'combination')} {verb(less, 'does', 'do')} less work than {work_baseline}, which rules "
            f"{verb(less, 'it', 'them')} out of the Pareto front{' and the recommendation' * bool(plan.target)}."
        )
    if changes_workload(plan.grid.paths):
        yield "This sweep changes the workload itself, so its runs are not asked to do the same work."
    if results.valid and not any(each.mean(COST) for each in results.valid):
        yield "No run costs anything. Give the pools a price per hour to weigh cost against wait."


def _has_effect(results: SweepResults, paths: Sequence[str]) -> bool | None:
    """Whether two combinations that differ only in these settings differ in a result. None if there are no two."""
    alike: dict[str, list[Combination]] = {}
    for combination in results.valid:
        others = {path: value for path, value in combination.settings.items() if path not in paths}
        alike.setdefault(json.dumps(others), []).append(combination)
    pairs = [(first, other) for first, *others in alike.values() for other in others]
    return any(_outcome(first) != _outcome(other) for first, other in pairs) if pairs else None


def _outcome(combination: Combination) -> list[dict[str, float]]:
    """Time below a guarantee is left out, since it moves with the guarantee even if nothing else does."""
    return [
        {path: value for path, value in row.figures.items() if not path.endswith("below_guarantee")}
        for row in combination.rows
    ]


def _binding(results: SweepResults) -> Iterator[str]:
    queues = {path: match[1].lower() for path in results.plan.grid.paths if (match := _GUARANTEE.fullmatch(path))}
    if not queues or all(_unread_counts(results)[path] == len(results.valid) for path in queues):
        return
    claimed = {queue for each in results.valid for row in each.rows for queue in row.preempted_for}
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


def _without_effect(results: SweepResults) -> Iterator[str]:
    plan = results.plan
    paths = [path for path in plan.grid.paths if not _GUARANTEE.fullmatch(path)]
    unread = _unread_counts(results)
    for path in paths:
        if unread[path] < len(results.valid) and _has_effect(results, [path]) is False:
            yield f"{plan.labels[path]} makes no difference to any figure, at these values."


def _spread(results: SweepResults, wait: Figure) -> Iterator[str]:
    valid, seeds = results.valid, len(results.plan.seeds)
    figures = list(dict.fromkeys((COST, wait)))
    if seeds == 1:
        if "seed" not in results.plan.grid.paths:
            yield from _one_seed(results)
    elif all(row.figures == each.rows[0].figures for each in valid for row in each.rows):
        yield f"The {seeds} seeds give the same figures, so none of the differences is chance."
    elif len(valid) > 1:
        for figure in figures:
            yield from _spread_of(results, figure)


def _one_seed(results: SweepResults) -> Iterator[str]:
    """A confirmation's runs tell whether more seeds would be of any use."""
    repeated = [each.number for each in results.valid if len(results.runs_of(each.number)) > 1]
    if not repeated:
        yield "There is one seed, so chance is not measured. If the workload is random, use three or more."
    elif any(map(results.depends_on_seed, repeated)):
        yield "The search used one seed, and other seeds give other figures. Use three or more to measure chance."


def _spread_of(results: SweepResults, figure: Figure) -> Iterator[str]:
    combinations = [each for each in results.valid if not results.does_less(each)] or results.valid
    best = (max if figure.better == "higher" else min)(combinations, key=lambda each: each.mean(figure))
    differences = [each.minus(best, figure) for each in combinations if each is not best]
    level = sum(difference.within_spread for difference in differences)
    name, extreme = phrase(figure), "highest" if figure.better == "higher" else "lowest"
    if level and all(difference.within_spread or not difference.mean for difference in differences):
        yield f"Every difference from the {extreme} in {name} lies within the spread across seeds: it may be chance."
    elif level:
        yield (
            f"In {name}, {counted(level, 'combination')} {verb(level, 'differs', 'differ')} from the {extreme} "
            f"({figure.spell(best.mean(figure))}) by less than the spread across seeds: that may be chance."
        )
