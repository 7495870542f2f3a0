"""Candidates for pods that no scheduler has been given: quotas, scheduling gates, node names and suspended Jobs."""

import math
from collections.abc import Iterator
from functools import partial

from ....notation.phrases import listed, verb
from ....notation.quantities import describe_number, format_quantity, resource_name, units, whole
from ....registry import Feature
from ....scenario.editing.paths import path_within
from ....scenario.model.children import child_with_pods
from ....simulation.reasons.layers import PodLost, StartingUp
from ....simulation.reasons.not_created import OverQuota
from ...answers import Answer
from ..situation import Situation, reasons
from .candidate import Candidate, Change, joined, only, shorten


def raise_resource_quota(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Each step makes room for one more pod under every limit that it now exceeds."""

    def raised(reason: OverQuota, index: int, pods: int) -> Change:
        changes = []
        for use in reason.uses:
            kind, _, name = (
                use.name.partition(".") if use.name.startswith(("requests.", "limits.")) else ("", "", use.name)
            )
            resource, amount = resource_name(name), whole(units(use.used) + pods * units(use.asked))
            path = path_within(f"resource_quotas[{index}].{'limits' if kind == 'limits' else 'hard'}", resource)
            old, new = (describe_number(each, resource) for each in (use.hard, amount))
            words = f"raise {use.name} of ResourceQuota {reason.namespace}/{reason.quota} from {old} to {new}"
            changes.append(Change({path: format_quantity(amount, resource)}, words))
        return joined(changes)

    quotas = [(each.namespace, each.name) for each in situation.scenario.resource_quotas]
    for reason in reasons(answer, OverQuota):
        waiting, own = situation.pending, situation.jobs[reason.job].resources
        # Other jobs of the namespace may take the new room first.
        rivals = (situation.jobs[name] for name in waiting if situation.jobs[name].namespace == reason.namespace)
        sizes = (
            waiting[job.name]
            * max([1, *(job.resources.get(name, 0) / amount for name, amount in own.items() if amount)])
            for job in rivals
        )
        yield Candidate(partial(raised, reason, quotas.index((reason.namespace, reason.quota))), math.ceil(sum(sizes)))


def remove_gates(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for job in situation.waiting(answer):
        gates = f"{verb(len(job.scheduling_gates), 'gate', 'gates')} {listed(job.scheduling_gates)}"
        yield only(
            Change({f"jobs[{job.name}].scheduling_gates": []}, f"remove the scheduling {gates} from job {job.name}")
        )


def use_this_scheduler(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for job in situation.waiting(answer):
        words = f"change job {job.name}'s scheduler from {job.other_scheduler} to {situation.scenario.placement.title}"
        yield only(Change({f"jobs[{job.name}].other_scheduler": None}, words))


def drop_node_name(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for job in situation.waiting(answer):
        words = f"remove the nodeName {job.node_name} from job {job.name}"
        yield only(Change({f"jobs[{job.name}].node_name": None}, words, "so that the scheduler picks a node"))


def resume(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for job in situation.waiting(answer):
        action = {"at": situation.clock, "do": "resume", "job": job.name}
        yield only(Change(situation.with_action(action), f"resume job {job.name} at {situation.clock}"))


def start_faster(_: Situation, answer: Answer) -> Iterator[Candidate]:
    """The start-up time is halved at most, as a boot time is."""
    for reason in reasons(answer, StartingUp):
        remark = "if you can make its pods start faster, as a smaller or cached image does"
        yield from shorten(f"jobs[{reason.job}].startup_time", reason.startup_time, reason.startup_time / 2, remark)


def outrank_preemptor(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Admission ranks a cluster as a whole, so all its pods' jobs are raised. Some schedulers spare an equal."""

    def raised(jobs: list[str], priority: int) -> Change:
        words = f"raise the priority of {verb(len(jobs), 'job', 'jobs')} {listed(jobs)} to {priority:,}"
        return Change({f"jobs[{job}].priority": priority for job in jobs}, words)

    for reason in reasons(answer, PodLost):
        if reason.for_job and (child := child_with_pods(situation.scenario, reason.job)):
            own = child.pods.names() if situation.scenario.has(Feature.ADMISSION) else (reason.job,)
            rival = situation.jobs[reason.for_job].priority
            for priority in (rival, rival + 1):
                if jobs := [job for job in own if job in situation.jobs and situation.jobs[job].priority < priority]:
                    yield only(raised(jobs, priority))
