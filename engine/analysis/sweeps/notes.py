"""Notes on what a reader should know before trusting a sweep's results."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from ...notation.errors import quote
from ...notation.phrases import counted, listed, verb
from ...registry import Feature
from ...scenario.model.figures import Figure
from ...version import VERSION
from .plan import SweepPlan
from .results import Combination, SweepResults, changes_workload
from .targets import COST, phrase
from .unread_settings import decides, ignored_values

_QUEUE = re.compile(r"scheduler\.queues\[([^\]]+)\]")


def result_notes(results: SweepResults, wait: Figure) -> list[str]:
    """Notes about the combinations as a whole are added only once all of them have been run."""
    notes = [*plan_notes(results.plan), *_coverage(results)]
    if results.valid and results.is_searched:
        notes += [*_read_in_part(results), *_on_guarantees(results), *_without_effect(results), *_spread(results, wait)]
    return notes


def plan_notes(plan: SweepPlan) -> list[str]:
    """The notes that can be given before anything is run."""
    notes = [
        f"{plan.labels[path]} is not read with {plan.scenario.systems_in_words} as they are set, so all its values "
        "give the same run and none is recommended."
        for path in _never_read(plan)
    ]
    if plan.release != VERSION:
        notes.append(
            "This sweep was started with another release of Scalescope, so a run that you open or add now "
            "may give different figures. Run the sweep again to be sure of them."
        )
    for path, values in plan.values.items():
        if ignored := [value for value in values if ignored_values({path: value})]:
            notes.append(
                f"{plan.labels[path]}: the scheduler ignores {listed(map(quote, ignored))} and uses the default, so "
                f"{verb(len(ignored), 'that value is', 'those values are')} not recommended."
            )
    return notes


def _never_read(plan: SweepPlan) -> tuple[str, ...]:
    """If the systems themselves are varied, only the runs can tell."""
    if any(decides(path, value) for path, values in plan.values.items() for value in values):
        return ()
    ends = dict.fromkeys((plan.numbers[0], plan.numbers[-1]))  # One of them may be refused.
    return max((plan.unread.paths(plan.settings(number)) for number in ends), key=len)


def _unread_counts(results: SweepResults) -> Counter[str]:
    return Counter(path for each in results.valid for path in results.plan.unread.paths(each.settings))


def _read_in_part(results: SweepResults) -> Iterator[str]:
    plan, noted = results.plan, _never_read(results.plan)
    for path, count in _unread_counts(results).items():
        if path not in noted:
            yield (
                f"{plan.labels[path]} is not read by the scheduler and autoscaler in {count:,} of the "
                f"{counted(len(results.valid), 'combination')}, so it is not recommended with them."
            )


def _coverage(results: SweepResults) -> Iterator[str]:
    plan = results.plan
    if plan.is_sampled:
        size = f"{plan.grid.size:,}" if plan.grid.size < 10**15 else "its countless"
        yield (
            f"The grid is larger than the budget of {counted(plan.budget, 'run')}, so {len(plan.numbers):,} of {size} "
            f"combinations were sampled with seed {plan.scenario.seed}. A better one may have been missed."
        )
    if refused := [each for each in results.combinations if each.reason]:
        yield f"{counted(len(refused), 'combination')} could not be run. The first problem was: {refused[0].reason}"
    if less := len(results.valid) - len(results.eligible):
        baseline = "the current settings" if results.current else "the combination that does most"
        left_out_of = "the Pareto front and the recommendation" if plan.target else "the Pareto front"
        yield (
            f"{counted(less, 'combination')} {verb(less, 'does', 'do')} less work than {baseline}, so "
            f"{verb(less, 'it is', 'they are')} left out of {left_out_of}."
        )
    if changes_workload(plan.grid.paths):
        yield "This sweep changes the workload itself, so its runs are not all given the same work."
    if results.valid and not any(each.mean(COST) for each in results.valid):
        yield "No run costs anything. Give the pools a price per hour to weigh cost against wait."


def _has_effect(results: SweepResults, paths: Sequence[str]) -> bool | None:
    """Whether two combinations that differ only in these settings differ in a result. None if there is no such pair."""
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


def _guarantees(plan: SweepPlan) -> dict[str, str]:
    """The varied settings that say what a queue is assured of, each with its queue."""
    tree, quotas = plan.scenario.queue_tree(), plan.scenario.quotas
    named = {path: match[1].lower() for path in plan.grid.paths if (match := _QUEUE.match(path))}
    return {
        path: queue
        for path, queue in named.items()
        if queue in tree
        and path.lower().startswith(tuple(s.path.lower() for s in quotas.assured_settings(tree[queue])))
    }


def _on_guarantees(results: SweepResults) -> Iterator[str]:
    queues, noun = _guarantees(results.plan), results.plan.scenario.quotas.assured_noun
    if not queues or all(_unread_counts(results)[path] == len(results.valid) for path in queues):
        return
    claimed = {queue for each in results.valid for row in each.rows for queue in row.preempted_for}
    idle = [queue for queue in dict.fromkeys(queues.values()) if queue not in claimed]
    effect = _has_effect(results, list(queues))
    if effect is False:
        yield (
            f"The {noun}s make no difference: the runs come out the same whatever they are. A {noun} matters only "
            "while queues compete for room, so try a lower limit on the nodes, or more work."
        )
    elif claimed.isdisjoint(queues.values()):
        changed = " They only change which queue goes first, or which is safe from preemption."
        if results.plan.scenario.has(Feature.ADMISSION):
            changed = " They only change which workloads are admitted, and in which order."
        yield f"No run preempts anything to meet these {noun}s.{changed if effect else ''}"
    elif idle:
        yield f"No run preempts anything to meet the {noun} of {listed(idle)}."


def _without_effect(results: SweepResults) -> Iterator[str]:
    plan, unread = results.plan, _unread_counts(results)
    for path in filterfalse(_guarantees(plan).__contains__, plan.grid.paths):
        if unread[path] < len(results.valid) and _has_effect(results, [path]) is False:
            yield f"{plan.labels[path]} makes no difference to any figure at the values that were tried."


def _spread(results: SweepResults, wait: Figure) -> Iterator[str]:
    valid, seeds = results.valid, len(results.plan.seeds)
    if seeds == 1:
        if "seed" not in results.plan.grid.paths:
            yield from _one_seed(results)
    elif all(row.figures == each.rows[0].figures for each in valid for row in each.rows):
        yield f"The {seeds} seeds give the same figures, so none of the differences is due to chance."
    elif len(valid) > 1:
        for figure in dict.fromkeys((COST, wait)):
            yield from _spread_of(results, figure)


def _one_seed(results: SweepResults) -> Iterator[str]:
    """A confirmation's runs tell whether more seeds would be of any use."""
    repeated = [each.number for each in results.valid if len(results.runs_of(each.number)) > 1]
    if not repeated:
        yield "With one seed, the effect of chance is unknown. If the workload is random, use three seeds or more."
    elif any(map(results.depends_on_seed, repeated)):
        yield "The search used one seed, but the figures vary by seed. Use three seeds or more to allow for chance."


def _spread_of(results: SweepResults, figure: Figure) -> Iterator[str]:
    combinations = results.eligible or results.valid
    best = (max if figure.better == "higher" else min)(combinations, key=lambda each: each.mean(figure))
    differences = [each.minus(best, figure) for each in combinations if each is not best]
    close = sum(difference.within_spread for difference in differences)
    name, extreme = phrase(figure), "highest" if figure.better == "higher" else "lowest"
    if close and all(difference.within_spread or not difference.mean for difference in differences):
        yield f"In {name}, every difference from the {extreme} lies within the spread across seeds and may be chance."
    elif close:
        yield (
            f"In {name}, {counted(close, 'combination')} {verb(close, 'differs', 'differ')} from the {extreme} "
            f"({figure.spell(best.mean(figure))}) by less than the spread across seeds, so that may be chance."
        )
