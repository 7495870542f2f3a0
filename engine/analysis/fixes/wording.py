"""A proved fix in words: what it gains, and what it costs others."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from ...notation.durations import TICKS_PER_SECOND, format_clock, format_duration
from ...notation.phrases import counted, listed
from ...simulation.events import Outcome
from .goals import NEVER, AsksStart, NodeGoes, NodesGo, fleet_at
from .proof import Objection, Prover, RunTotals, Trial
from .search import Proposal

_MOST_NAMED = 2


def gain(trial: Trial, prover: Prover) -> str:
    after, before = trial.totals, prover.totals
    if isinstance(prover.goal, AsksStart) or after.end <= before.end:
        return _progress(trial, prover) + _once_booted(trial) + _money(after.cost(after.end), before.cost(before.end))
    # The run lasts longer only because there is now a removal to wait for, so the other is charged for as long.
    money = _money(after.cost(after.end), before.cost(after.end))
    return f"{_progress(trial, prover)}{money and f'{money} by {format_clock(after.end / TICKS_PER_SECOND)}'}"


def _once_booted(trial: Trial) -> str:
    if trial.by_if_launched is None or _deadline(trial.by_if_launched) <= _deadline(trial.gain.by):
        return ""
    return f" (by {format_duration(_deadline(trial.by_if_launched))} if the new nodes must first boot)"


def cost_to_others(trial: Trial, prover: Prover) -> str:
    harms = list(_harms(trial.totals, prover))
    nobody = "No other job" if isinstance(prover.goal, AsksStart) else "No job"
    return f"But {'; '.join(harms)}." if harms else f"{nobody} waits longer."


def _progress(trial: Trial, prover: Prover) -> str:
    goal, count, by = prover.goal, trial.gain.count, trial.gain.by
    before = prover.times[count - 1]
    if isinstance(goal, NodeGoes):
        who = goal.node
    elif goal.count == 1:
        who = "the ask" if isinstance(goal, AsksStart) else "the node"
    else:
        who = f"all {count:,}" if count == goal.count else f"{count:,} of the {goal.count:,}"
    if isinstance(goal, AsksStart):
        verbs = ("starts", "start")
    elif _is_replaced(trial, prover, goal):
        verbs = ("gives way to a cheaper one", "give way to cheaper ones")
        if not by:
            return f"{who} {verbs[count > 1]} from the start"
    else:
        verbs = ("goes", "go")
        if not by:
            return f"{who} {'is' if count == 1 else 'are'} never up"
    deadline = _deadline(by)
    promise = f"{who} {verbs[count > 1]} by"
    if before == NEVER:
        done = sum(time != NEVER for time in prover.times)
        instead = f"(now only {done:,} ever {'does' if done == 1 else 'do'})" if done else "instead of never"
        return f"{promise} {format_duration(deadline)} {instead}"
    seconds = before / TICKS_PER_SECOND
    if format_clock(seconds) == format_clock(deadline) or seconds <= deadline:  # Rounding would hide the gain.
        told = f"{promise} {format_duration(by / TICKS_PER_SECOND)} instead of {format_duration(seconds)}"
    else:
        told = f"{promise} {format_duration(deadline)} instead of {format_clock(seconds)}"
    mean = (sum(prover.times[:count]) - sum(trial.times[:count])) / count
    return f"{told} ({format_clock(mean / TICKS_PER_SECOND)} sooner on average)" if mean > 2 * (before - by) else told


def _is_replaced(trial: Trial, prover: Prover, goal: NodesGo | NodeGoes) -> bool:
    """Whether other machines have come for the nodes that go."""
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
    before, goal = prover.totals, prover.goal
    others = [job for job in before.pending if not (isinstance(goal, AsksStart) and job in goal.arrived)]
    end = max(after.end, before.end)
    extra = {job: after.pending[job].ticks_until(end) - before.pending[job].ticks_until(end) for job in others}
    by_queue = _longer_waits(extra, before, lambda job: before.tallies[job].queue)
    own = {before.tallies[job].queue for job in before.pending.keys() - others}
    # Within a queue, one job's gain can hide another's loss.
    longer, noun = (by_queue, "queue") if by_queue else (_longer_waits(extra, before, str), "job")
    for name, seconds in longer[:_MOST_NAMED]:
        who = f"the other jobs of {name} wait" if by_queue and name in own else f"{name} waits"
        yield f"{who} {format_clock(seconds)} longer in all for each ask"
    if more := len(longer[_MOST_NAMED:]):
        yield f"waits grow in {counted(more, f'more {noun}')}"
    fates = {outcome.value: after.ended(outcome) - before.ended(outcome) for outcome in _INTERRUPTIONS}
    fates["still pending at the end"] = sum(after.pending[job].last - before.pending[job].last for job in others)
    for fate, count in fates.items():
        if count > 0:
            yield f"{counted(count, 'more ask')} {'is' if count == 1 else 'are'} {fate}"


_INTERRUPTIONS = (Outcome.PREEMPTED, Outcome.EVICTED, Outcome.RESTARTED)


def _longer_waits(extra: Mapping[str, int], before: RunTotals, group: Callable[[str], str]) -> list[tuple[str, int]]:
    """In whole seconds for each ask, the longest first. An ask that is requeued waits again."""
    waited, asks = Counter[str](), Counter[str]()
    for job, ticks in extra.items():
        waited[group(job)] += ticks
        asks[group(job)] += before.arrived[job]
    means = Counter({name: round(waited[name] / count / TICKS_PER_SECOND) for name, count in asks.items() if count})
    return (+means).most_common()


_OBJECTIONS = {
    Objection.LOSES_WORK: "but work is lost or never starts",
    Objection.PASSES_LIMIT: "but only by passing a limit on the nodes",
    Objection.PLACES_ANEW: "but only by placing anew the asks that were already running",
    Objection.NEEDS_FREE_NODE: "but only through a node that is there from 0s without being launched",
    Objection.COSTS_MORE: "but the run costs more",
    Objection.GAINS_LITTLE: "but too little to count as a fix",
    Objection.WORSE_OVERALL: "but not over the whole run",
    None: "but less than the fixes that are shown",
}
_MOST_NAMED = 40


def what_was_tried(
    tried: Sequence[tuple[Proposal, Trial | None]], prover: Prover, *, for_one_reason: bool = False
) -> str:
    goal = prover.goal
    helping: dict[str, dict[str, None]] = {}
    in_vain: dict[str, None] = {}
    untried: dict[str, None] = {}
    for proposal, trial in tried:
        name = proposal.change.subject(prover.run.scenario)
        if trial is None:
            untried[name] = None
        elif trial.gain.count:
            helping.setdefault(_OBJECTIONS[trial.objection], {})[name] = None
        else:
            in_vain[name] = None
    sentences = [f"Changing {listed(names, _MOST_NAMED)} helps, {objection}." for objection, names in helping.items()]
    if rest := [name for name in in_vain if not any(name in names for names in helping.values())]:
        if isinstance(goal, AsksStart):
            wanted = "starts it" if goal.count == 1 else "starts them"
        else:
            wanted = "removes it" if goal.count == 1 else "removes a node"
        settings = "other settings" if helping else "settings"
        scope = " for this reason" if for_one_reason else ""
        sentences.append(f"None of the {settings} that were tried{scope} {wanted} sooner: {listed(rest, _MOST_NAMED)}.")
    for name in (*in_vain, *(name for names in helping.values() for name in names)):
        untried.pop(name, None)
    if untried:
        sentences.append(f"The search reached its limit before it had tried {listed(untried)} in full.")
    return " ".join(sentences) or "The search had no setting to try under this scheduler and autoscaler."
