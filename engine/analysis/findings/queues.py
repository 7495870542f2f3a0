"""Findings on queues: a guarantee that is not met, and work that is thrown away."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, repeat

from ...notation.durations import ticks
from ...notation.phrases import counted, listed, verb
from ...notation.quantities import describe_amount, describe_number, whole
from ...registry import Feature
from ...scenario.model.figures import figure
from ...simulation.causes import ApplicationStopped
from ...simulation.events import AskEnded, AskPreempted, Noted, Outcome
from ...simulation.tallies import JobTally
from ..figures import Measurements
from ..figures.demand import Shortfall, ticks_covered
from ..wording.phrases import were
from .finding import Finding, SystemFindings, clock, share_of

_ALLOWANCE_SECONDS = 30
"""Beyond the preemption delay, to leave the scheduler time for two attempts at preemption."""


def below_guarantee(measured: Measurements) -> Iterator[Finding]:
    """Waiting out the preemption delay is how a guarantee works, so only a longer stretch counts."""
    scheduler, names = SystemFindings.of(measured.run.scenario.placement), measured.ledger.space.names
    noun = measured.run.scenario.quotas.assured_noun
    is_gated = measured.run.scenario.has(Feature.ADMISSION)  # Pods that it has admitted have their quota already.
    short = {
        path: found
        for path, queue in measured.demand.queues.items()
        if (found := [each for each in queue.shortfalls if each.awaits_admission or not is_gated])
    }
    for path in sorted(short, key=lambda path: -ticks_covered(short[path])):
        stretch = max(_stretches(short[path]), key=lambda stretch: stretch[-1].end - stretch[0].start)
        start, end = stretch[0].start, stretch[-1].end
        overdue = start + (delay := scheduler.preemption_delay(measured, path)) + ticks(_ALLOWANCE_SECONDS)
        if end <= overdue:
            continue
        then, ending = _held(next(each for each in stretch if each.end > overdue), names, noun), ""
        if (at_end := end == measured.run.end) and (last := _held(stretch[-1], names, noun)) != then:
            ending = f", and at the end it was using {last}"
        total = ticks_covered(short[path])
        pending, user = f"{measured.run.scenario.placement.ask_noun}s pending", "it was"
        if is_gated:
            pending, user = "pods waiting for admission", "its running pods were"
        lasted = "The longest such stretch lasted" if total > end - start else "That lasted"
        yield Finding(
            "below_guarantee",
            f"{path} was held below its {noun} for {clock(total)}",
            f"The queue had {pending} all that time. {lasted} from "
            f"{clock(start)} to {'the end of the run' if at_end else clock(end)}. At {clock(overdue)}"
            f"{', well after its preemption delay,' if delay else ''} {user} using {then}{ending}.",
            overdue,
            queue=path,
        )


def _held(shortfall: Shortfall, names: tuple[str, ...], noun: str) -> str:
    its = repeat("its guaranteed") if noun == "guarantee" else chain([f"its {noun} of"], repeat("its"))
    amounts = listed(
        f"{describe_number(whole(shortfall.held[at]), names[at])} of {own} {describe_amount(whole(amount), names[at])}"
        for own, (at, amount) in zip(its, shortfall.guaranteed.items(), strict=False)
    )
    if not (flavors := shortfall.flavors):
        return amounts
    return (
        f"{amounts} in the {verb(len(flavors), 'flavor', 'flavors')} that the pending pods can use ({listed(flavors)})"
    )


def _stretches(shortfalls: list[Shortfall]) -> list[list[Shortfall]]:
    stretches: list[list[Shortfall]] = []
    for each in shortfalls:
        if not stretches or stretches[-1][-1].end < each.start:
            stretches.append([])
        stretches[-1].append(each)
    return stretches


@dataclass
class _Losses:
    jobs: list[JobTally] = field(default_factory=list)
    claimants: Counter[str] = field(default_factory=Counter)
    instants: Counter[int] = field(default_factory=Counter)

    @property
    def lost_ticks(self) -> int:
        return sum(job.lost_ticks for job in self.jobs)


def lost_work(measured: Measurements) -> Iterator[Finding]:
    jobs, losses = measured.ledger.jobs, defaultdict[str, _Losses](_Losses)
    if not any(job.lost_ticks for job in jobs.values()):
        return
    is_child = measured.run.scenario.has(Feature.NODES_ARE_PODS)
    for job in jobs.values():
        losses[job.queue].jobs.append(job)
    for event in measured.run.events:
        if isinstance(event, AskPreempted):
            lost = losses[jobs[event.job].queue]
            claimant = event.for_job and measured.ledger.groups.named(jobs[event.for_job].queue)
            lost.claimants[claimant or "its own lowered limit"] += 1
            lost.instants[event.time] += 1
        elif isinstance(event, AskEnded):
            if event.outcome in (Outcome.EVICTED, Outcome.RESTARTED) or (event.lost and is_child):
                losses[jobs[event.job].queue].instants[event.time] += 1
        elif isinstance(event, Noted) and isinstance(event.cause, ApplicationStopped) and event.cause.finished:
            losses[jobs[event.cause.job].queue].instants[event.time] += 0
    for path in sorted(losses, key=lambda path: -losses[path].lost_ticks):
        if losses[path].lost_ticks:
            yield _lost_by(path, losses[path], measured)


def _lost_by(path: str, losses: _Losses, measured: Measurements) -> Finding:
    totals = measured.ledger.totals(losses.jobs, measured.run.end)
    groups = measured.ledger.groups
    claimants = listed(name for name, _ in losses.claimants.most_common())
    ways = {
        "preempted": f" for the sake of {claimants}",
        "evicted": "",
        "restarted": " with the rest of their application or their parent task",
    }
    whose, its = f"{'Namespace ' if groups.are_namespaces else ''}{groups.label(path)}", groups.noun
    cause = "preemption" if totals["preempted"] >= max(totals["evicted"], 1) else "evictions"
    if measured.run.scenario.has(Feature.NODES_ARE_PODS):
        whose, its, cause = "its tasks", "cluster", "interruptions"
        ways |= {"restarted": " with their application, parent task or cluster", "cancelled": ""}
    elif measured.run.scenario.has(Feature.ADMISSION):
        ways["restarted"] = " with their workload or application"
    noun = measured.run.scenario.placement.ask_noun
    fates = [f"{counted(totals[way], noun)} {were(totals[way])} {way}{how}" for way, how in ways.items() if totals[way]]
    lost, share = clock(losses.lost_ticks), ""
    held = (name for name in ("gpu", "cpu") if totals["resource_hours"].get(name))
    if resource := next(filter(totals["lost_hours"].get, held), None):
        hours, unit = totals["lost_hours"][resource], figure(f"resource_hours.{resource}")
        part = share_of(hours, totals["resource_hours"][resource])
        share = f" That threw away {part} of the {its}'s {unit.title}."
        amount = unit.spell(hours) if hours >= 0.01 else "under 0.01"
        lost = f"{amount} {unit.title.removesuffix('s') if amount == '1' else unit.title}"
    time, most = losses.instants.most_common(1)[0]
    worst = (
        f"The most that were stopped at once was {most:,}, at"
        if most > 1 and len(losses.instants) > 1
        else "This began at"
    )
    return Finding(
        "work_lost",
        f"{whose} lost {lost} of work to {cause}",
        f"{listed(fates) or 'Finished work had to be done again'}.{share} {worst} {clock(time)}.",
        time,
        queue=path,
        size=losses.lost_ticks,
    )
