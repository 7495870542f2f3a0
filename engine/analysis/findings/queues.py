"""Findings on queues: a guarantee that does not arrive, work thrown away, and a counter that is wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ...notation.durations import parse_go_duration, ticks
from ...notation.phrases import counted, listed, verb
from ...notation.quantities import describe_amount, describe_resources, whole
from ...scenario.model.figures import figure
from ...scenario.model.queues import Queue, lineage
from ...simulation.causes import ReleaseLost, SchedulerRestarted
from ...simulation.events import AskEnded, AskPreempted, Noted, Outcome
from ...simulation.ledger import JobTally
from ...simulation.vectors import Vector, plus
from ...systems.yunikorn.queue_properties import inherited, value_of
from ..figures import Reading
from ..figures.demand import Shortfall, ticks_covered
from .finding import Finding, clock, percent

_ALLOWANCE_SECONDS = 30
"""Beyond the preemption delay, for two of YuniKorn's retries."""


def below_guarantee(reading: Reading) -> Iterator[Finding]:
    """Waiting out the preemption delay is how a guarantee works, so only a longer stretch counts."""
    tree, names = reading.run.scenario.queue_tree(), reading.ledger.space.names
    short = {path: queue.shortfalls for path, queue in reading.demand.queues.items() if queue.shortfalls}
    for path in sorted(short, key=lambda path: -ticks_covered(short[path])):
        stretch = max(_stretches(short[path]), key=lambda stretch: stretch[-1].end - stretch[0].start)
        start, end = stretch[0].start, stretch[-1].end
        overdue = start + _preemption_delay(path, tree) + ticks(_ALLOWANCE_SECONDS)
        if end <= overdue:
            continue
        then, ending = _held(next(each for each in stretch if each.end > overdue), names), ""
        if (at_end := end == reading.run.end) and (last := _held(stretch[-1], names)) != then:
            ending = f", and at the end {last}"
        total = ticks_covered(short[path])
        which = "The longest stretch" if total > end - start else "That"
        yield Finding(
            "below_guarantee",
            f"{path} was held below its guarantee for {clock(total)}",
            f"It had asks pending all that time. {which} was from {clock(start)} to "
            f"{'the end of the run' if at_end else clock(end)}. At {clock(overdue)}, well past its preemption delay, "
            f"it held {then}{ending}.",
            overdue,
            queue=path,
        )


def _held(shortfall: Shortfall, names: tuple[str, ...]) -> str:
    return listed(
        f"{describe_amount(whole(shortfall.held[at]), names[at]).split(' ')[0]} of its "
        f"{describe_amount(whole(amount), names[at])}"
        for at, amount in shortfall.guaranteed.items()
    )


def _stretches(shortfalls: list[Shortfall]) -> list[list[Shortfall]]:
    stretches: list[list[Shortfall]] = []
    for each in shortfalls:
        if not stretches or stretches[-1][-1].end < each.start:
            stretches.append([])
        stretches[-1].append(each)
    return stretches


def _preemption_delay(path: str, tree: Mapping[str, Queue]) -> int:
    properties = inherited(tree[above].properties for above in reversed(lineage(path)[1:])) | tree[path].properties
    return ticks(parse_go_duration(value_of("preemption.delay", properties)) or 0)


@dataclass
class _Losses:
    jobs: list[JobTally] = field(default_factory=list)
    claimants: Counter[str] = field(default_factory=Counter)
    instants: Counter[int] = field(default_factory=Counter)

    @property
    def lost_ticks(self) -> int:
        return sum(job.lost_ticks for job in self.jobs)


def lost_work(reading: Reading) -> Iterator[Finding]:
    jobs, losses = reading.ledger.jobs, defaultdict[str, _Losses](_Losses)
    if not any(job.lost_ticks for job in jobs.values()):
        return
    for job in jobs.values():
        losses[job.queue].jobs.append(job)
    for event in reading.run.events:
        if isinstance(event, AskPreempted):
            lost = losses[jobs[event.job].queue]
            lost.claimants[jobs[event.for_job].queue if event.for_job else "its lowered max"] += 1
            lost.instants[event.time] += 1
        elif isinstance(event, AskEnded) and event.outcome in (Outcome.EVICTED, Outcome.RESTARTED):
            losses[jobs[event.job].queue].instants[event.time] += 1
    for path in sorted(losses, key=lambda path: -losses[path].lost_ticks):
        if losses[path].lost_ticks:
            yield _lost_by(path, losses[path], reading)


def _lost_by(path: str, losses: _Losses, reading: Reading) -> Finding:
    totals = reading.ledger.totals(losses.jobs, reading.run.end)
    claimants = listed(name for name, _ in losses.claimants.most_common())
    ways = {
        "preempted": f" for {claimants}",
        "evicted": "",
        "restarted": " with the rest of their application or their parent task",
    }
    told = [
        f"{counted(totals[way], 'ask')} {verb(totals[way], 'was', 'were')} {way}{how}"
        for way, how in ways.items()
        if totals[way]
    ]
    lost, share = clock(losses.lost_ticks), ""
    held = (name for name in ("gpu", "cpu") if totals["resource_hours"].get(name))
    if resource := next(filter(totals["lost_hours"].get, held), None):
        hours, unit = totals["lost_hours"][resource], figure(f"resource_hours.{resource}")
        share = f" That threw away {percent(hours, totals['resource_hours'][resource])} of the queue's {unit.title}."
        amount = unit.spell(hours) if hours >= 0.01 else "under 0.01"
        lost = f"{amount} {unit.title.removesuffix('s' * (amount == '1'))}"
    time, most = losses.instants.most_common(1)[0]
    cause = "preemption" if totals["preempted"] >= max(totals["evicted"], 1) else "evictions"
    worst = f"The most at once was {most:,}, at" if most > 1 and len(losses.instants) > 1 else "It began at"
    return Finding(
        "work_lost",
        f"{path} lost {lost} of work to {cause}",
        f"{listed(told)}.{share} {worst} {clock(time)}.",
        time,
        queue=path,
    )


def phantom_usage(reading: Reading) -> Iterator[Finding]:
    """By leaf: its ancestors' counters are wrong by as much."""
    space, jobs = reading.ledger.space, reading.ledger.jobs
    drifts: dict[str, list[tuple[int, int, Vector]]] = {}
    now: dict[str, tuple[int, Vector]] = {}
    for event in reading.run.events if reading.run.scenario.scheduler.bugs else ():
        if isinstance(event, Noted) and isinstance(event.cause, ReleaseLost):
            leaf = event.cause.queues[0]
            asks, amounts = now.get(leaf, (0, space.zero))
            now[leaf] = asks + 1, plus(amounts, jobs[event.cause.job].amounts)
            drifts.setdefault(leaf, []).append((event.time, *now[leaf]))
        elif isinstance(event, Noted) and isinstance(event.cause, SchedulerRestarted):
            now.clear()
    peaks = {leaf: max(drift, key=lambda each: each[1]) for leaf, drift in drifts.items()}
    for leaf, (time, asks, amounts) in sorted(peaks.items(), key=lambda each: -each[1][1]):
        ending = "It was still wrong at the end" if leaf in now else "A restart of the scheduler put it right"
        yield Finding(
            "phantom_usage",
            f"{leaf} reported {describe_resources(space.nonzero(amounts))} more than it really used",
            f"Its counter began to miss releases at {clock(drifts[leaf][0][0])}, and by {clock(time)} held "
            f"{counted(asks, 'ask')} that had ended. They count against its max and its guarantee. {ending}.",
            time,
            queue=leaf,
        )
