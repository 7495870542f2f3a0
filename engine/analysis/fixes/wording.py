"""The outcome of a search in words: what a fix gains and costs others, or what was tried if there is no fix."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from ...notation.durations import TICKS_PER_SECOND, format_clock, format_duration
from ...notation.phrases import counted, listed, verb
from ...registry import Feature
from .choosing import Proposal
from .goals import INTERRUPTIONS, NEVER, AsksStart, NodeRemoval, PoolShrinks, WorkKept, fleet_at
from .pod_templates import with_new_templates
from .proof import Prover, Trial
from .situation import Situation
from .totals import RunTotals

_MOST_LOSERS_NAMED = 2
_MOST_SETTINGS_NAMED = 40


def gain(trial: Trial, prover: Prover) -> str:
    """Both runs are charged until the later has ended, since nodes that stay up would go on costing money."""
    after, before = trial.totals, prover.totals
    end = max(after.end, before.end)
    money = _money(after.cost(end), before.cost(end))
    is_extended = any(each.cost(end) != each.cost(each.end) for each in (after, before))
    until = f" up to {format_clock(end / TICKS_PER_SECOND)}" if money and is_extended else ""
    booted = _once_booted(trial) if isinstance(prover.goal, AsksStart) or after.end <= before.end else ""
    return _progress(trial, prover) + booted + money + until


def cost_to_others(trial: Trial, prover: Prover) -> str:
    if harms := list(_harms(trial.totals, prover)):
        return f"But {'; '.join(harms)}."
    return "No other job waits longer." if isinstance(prover.goal, AsksStart) else "No job waits longer."


def rollouts(situation: Situation, paths: Iterable[str]) -> str:
    """A sentence with a space before it, or nothing if the change reaches no pod that Kubernetes already runs."""
    changed = (situation.jobs[name] for name in with_new_templates(paths) if situation.scenario.has(Feature.PODS))
    jobs = [job.name for job in changed if job.controller or job.running_on or job.already_running]
    if not (running := {name: pods for name in jobs if (pods := situation.running_pods(name))}):
        return ""
    pods = sum(running.values())
    return (
        f" This changes the pod template of {listed(running)}. In a real cluster, that means replacing "
        f"{counted(pods, 'running pod')}, which the run does not include."
    )


def what_was_tried(
    tried: Sequence[tuple[Proposal, Trial | None]], prover: Prover, *, for_one_reason: bool = False
) -> str:
    """It claims nothing about settings that were not tried."""
    named = [(proposal.change.subject(prover.run.scenario), trial) for proposal, trial in tried]
    helping: dict[str, dict[str, None]] = {}
    for name, trial in named:
        if trial and trial.gain.count:
            objection = trial.objection.value if trial.objection else "less than the fixes that are shown"
            helping.setdefault(objection, {})[name] = None
    sentences = [f"Changing {listed(names, _MOST_SETTINGS_NAMED)} helps, but {but}." for but, names in helping.items()]
    finished = dict.fromkeys(name for name, trial in named if trial)
    if useless := [name for name in finished if not any(name in names for names in helping.values())]:
        count, noun = prover.goal.count, _noun(prover)
        if isinstance(prover.goal, WorkKept):
            wanted = "stops fewer tasks"
        elif isinstance(prover.goal, AsksStart):
            wanted = f"starts the {verb(count, noun, f'{noun}s')} sooner"
        else:
            wanted = f"removes {verb(count, 'the', 'a')} {noun} sooner"
        settings, scope = "other settings" if helping else "settings", " for this reason" if for_one_reason else ""
        which = listed(useless, _MOST_SETTINGS_NAMED)
        sentences.append(f"None of the {settings} that were tried{scope} {wanted}: {which}.")
    if untried := _untried(tried, prover):
        sentences.append(f"The search reached its limit before it had finished trying {untried}.")
    return " ".join(sentences) or "This scheduler and autoscaler gave the search no setting to try."


def what_was_left(tried: Sequence[tuple[Proposal, Trial | None]], prover: Prover, *, has_fixes: bool) -> str:
    """For a search that its budget ended. Without fixes, it begins with what was tried."""
    untried, goal = _untried(tried, prover), prover.goal
    sentences = [] if has_fixes or not tried else [what_was_tried(tried, prover)]
    if has_fixes or not untried:
        left = untried or "smaller changes, combinations, and settings that no answer points to"
        sentences.append(f"The search reached its limit before it had finished trying {left}.")
    sentences.append(f"So there may be {'other fixes' if has_fixes else 'a fix'}.")
    is_crowd = len(goal.arrived) > 1 if isinstance(goal, AsksStart) else goal.count > 1
    narrower = f"ask about one {'job' if isinstance(goal, AsksStart) else 'node'}, or " if is_crowd else ""
    return " ".join([*sentences, f"To go on, {narrower}change a setting yourself and compare the two runs."])


def _untried(tried: Sequence[tuple[Proposal, Trial | None]], prover: Prover) -> str:
    named = [(proposal.change.subject(prover.run.scenario), trial) for proposal, trial in tried]
    finished = {name for name, trial in named if trial}
    names = dict.fromkeys(name for name, _ in named if name not in finished)
    return listed(names, _MOST_SETTINGS_NAMED) if names else ""


def _noun(prover: Prover) -> str:
    asks, nodes = ("task", "worker") if prover.cluster else (prover.run.scenario.placement.ask_noun, "node")
    return asks if isinstance(prover.goal, AsksStart) else nodes


def _progress(trial: Trial, prover: Prover) -> str:
    """Such as "all 8 pods start by 1m10s instead of never"."""
    goal, count, by, noun = prover.goal, trial.gain.count, trial.gain.by, _noun(prover)
    if isinstance(goal, WorkKept):
        left = goal.count - count
        stopped = f"{counted(left, noun)} {verb(left, 'is', 'are')}" if left else "no task is"
        return f"{stopped} stopped instead of {goal.count:,}"
    if goal.count == 1:
        who = goal.node if isinstance(goal, NodeRemoval) else f"the {noun}"
    elif count == goal.count:
        who = f"both {noun}s" if count == 2 else f"all {count:,} {noun}s"
    else:
        who = f"{count:,} of the {goal.count:,} {noun}s"
    if isinstance(goal, AsksStart):
        return f"{who} {verb(count, 'starts', 'start')} {_sooner(trial, prover)}"
    if not prover.cluster and _is_replaced(trial, prover, goal):
        swapped = verb(count, "is swapped for a cheaper one", "are swapped for cheaper ones")
        return f"{who} {swapped} {_sooner(trial, prover) if by else 'from the start'}"
    return f"{who} {verb(count, 'is', 'are')} {f'removed {_sooner(trial, prover)}' if by else 'never launched'}"


def _sooner(trial: Trial, prover: Prover) -> str:
    count, by = trial.gain.count, trial.gain.by
    before, deadline = prover.times[count - 1], _deadline(by)
    if before == NEVER:
        done = sum(time != NEVER for time in prover.times)
        instead = f"(without the fix, only {done:,} ever {verb(done, 'does', 'do')})" if done else "instead of never"
        return f"by {format_duration(deadline)} {instead}"
    seconds = before / TICKS_PER_SECOND
    if format_clock(seconds) == format_clock(deadline) or seconds <= deadline:  # Rounding would hide the gain.
        text = f"by {format_duration(by / TICKS_PER_SECOND)} instead of {format_duration(seconds)}"
    else:
        text = f"by {format_duration(deadline)} instead of {format_clock(seconds)}"
    mean = (sum(prover.times[:count]) - sum(trial.times[:count])) / count
    return f"{text} ({format_clock(mean / TICKS_PER_SECOND)} sooner on average)" if mean > 2 * (before - by) else text


def _once_booted(trial: Trial) -> str:
    if trial.by_if_launched is None or _deadline(trial.by_if_launched) <= _deadline(trial.gain.by):
        return ""
    return f" (by {format_duration(_deadline(trial.by_if_launched))} if the new nodes must first boot)"


def _is_replaced(trial: Trial, prover: Prover, goal: PoolShrinks | NodeRemoval) -> bool:
    """Whether other machines have taken the place of the nodes that are removed."""
    before = fleet_at(prover.run.events, goal.pool, goal.time)
    after = fleet_at(trial.run.events, goal.pool, max(trial.gain.by, goal.time))
    has_as_many = after.machines.total() > before.machines.total() - trial.gain.count
    return has_as_many and after.price_per_hour < before.price_per_hour


def _deadline(time: int) -> int:
    """In seconds, rounded up to the two largest units, so that the promise holds."""
    unit = 3600 if time > 86_400_000 else 60 if time > 3_600_000 else 1
    return -(-time // (unit * TICKS_PER_SECOND)) * unit


def _money(after: float, before: float) -> str:
    if not (after or before):
        return ""
    change = abs(after - before)
    if change < 0.005:
        return ", at the same cost"
    return f", for ${change:,.{0 if change >= 10 else 2}f} {'more' if after > before else 'less'}"


def _harms(after: RunTotals, prover: Prover) -> Iterator[str]:
    before, goal, noun = prover.totals, prover.goal, prover.run.scenario.placement.ask_noun
    helped = set(goal.arrived if isinstance(goal, AsksStart) else ())
    yield from _harms_to_tasks(after, before, helped)
    others = [job for job in before.pending if job not in helped and not before.tallies[job].holds_work]
    end = max(after.end, before.end)
    extra = {job: after.pending[job].ticks_until(end) - before.pending[job].ticks_until(end) for job in others}
    groups = prover.run.scenario.groups()
    by_queue = _longer_waits(extra, before, lambda job: groups.named(before.tallies[job].queue))
    own = {groups.named(before.tallies[job].queue) for job in before.pending.keys() & helped}
    # Within a queue, one job's gain can hide another's loss.
    longer, group = (by_queue, groups.noun) if by_queue else (_longer_waits(extra, before, str), "job")
    for name, seconds in longer[:_MOST_LOSERS_NAMED]:
        whose = f"the other jobs in {name}" if by_queue and name in own else name
        yield f"the {noun}s of {whose} wait {format_clock(seconds)} longer on average"
    if more := len(longer[_MOST_LOSERS_NAMED:]):
        yield f"waits grow in {counted(more, f'more {group}')}"
    fates = {outcome.value: after.ended(outcome) - before.ended(outcome) for outcome in INTERRUPTIONS}
    fates["still pending at the end"] = sum(after.pending[job].last - before.pending[job].last for job in others)
    for fate, count in fates.items():
        if count > 0:
            yield f"{counted(count, f'more {noun}')} {verb(count, 'is', 'are')} {fate}"


def _harms_to_tasks(after: RunTotals, before: RunTotals, helped: Collection[str]) -> Iterator[str]:
    """A child cluster's tasks stand in for its pods, whose waits do no harm by themselves."""
    end, longer, stopped, waiting = max(after.end, before.end), list[tuple[str, int]](), 0, 0
    for name, old in before.children.items():
        new, others = after.children[name], [job for job in old.pending if job not in helped]
        extra = {job: new.waited(job, end) - old.waited(job, end) for job in others}
        longer += [(f"job {job} in Ray cluster {name}", seconds) for job, seconds in _longer_waits(extra, old, str)]
        stopped += max(sum(new.ended(outcome) - old.ended(outcome) for outcome in INTERRUPTIONS), 0)
        waiting += max(sum(old.started(job) - new.started(job) for job in others), 0)
    for whose, seconds in sorted(longer, key=lambda each: -each[1])[:_MOST_LOSERS_NAMED]:
        yield f"the tasks of {whose} wait {format_clock(seconds)} longer on average"
    if more := len(longer[_MOST_LOSERS_NAMED:]):
        yield f"tasks' waits grow in {counted(more, 'more job')}"
    for count, fate in ((stopped, "stopped"), (waiting, "not started by the end")):
        if count:
            yield f"{counted(count, 'more task')} {verb(count, 'is', 'are')} {fate}"


def _longer_waits(extra: Mapping[str, int], before: RunTotals, group: Callable[[str], str]) -> list[tuple[str, int]]:
    """The extra seconds for each ask of each group, the longest first. A requeued ask's waits are added up."""
    waited, asks = Counter[str](), Counter[str]()
    for job, ticks in extra.items():
        waited[group(job)] += ticks
        asks[group(job)] += before.arrived[job]
    means = Counter({name: round(waited[name] / count / TICKS_PER_SECOND) for name, count in asks.items() if count})
    return (+means).most_common()
