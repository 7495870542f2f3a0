"""Words for what lies between a child cluster and its parent, and for a child's nodes, which are its workers."""

import re
from collections.abc import Callable
from functools import partial

from ...notation.caching import cached_by_identity
from ...notation.durations import format_duration
from ...notation.phrases import capitalised, counted, listed, verb
from ...scenario.model.node_filters import NodeFilter
from ...scenario.model.scenario import Scenario
from ...simulation.causes import Cause
from ...simulation.reasons import layers
from ...simulation.reasons.no_node import AutoscalerOff
from .describing import Wording
from .phrases import are, moments, pools, roughly, were

_STAGES = {
    "not_created": "it has not been created yet",
    "held": "it is suspended or waits for admission",
    "head": "its head is not up",
    "workers": "it waits until every worker that it wants is ready",
    "submitter": "its submitter pod has not started",
    "ended": "it ended first",
}
_FOR_WORKERS = {
    "worker node": "worker",
    "head node": "head",
    "node-hour": "worker-hour",
    "node": "worker",
    "pool": "group",
    "booting": "on the way",
}
_WORD = rf"(?i:(node|worker) head(?:-\d+)?|({'|'.join(_FOR_WORKERS)})(s?))"
_ALONE = r"(?<![\w./-])(?:{})(?![\w/-])"
_ANY_WORD = re.compile(_ALONE.format(_WORD))


def as_workers(text: str, pattern: re.Pattern[str] = _ANY_WORD) -> str:
    """Inside Kubernetes "node" would mean the machine, so Ray's nodes and pools go by KubeRay's words."""

    def renamed(match: re.Match[str]) -> str:
        if not (match[1] or match[2]):
            return match[0]
        words = "the head" if match[1] else _FOR_WORKERS[match[2].lower()] + match[3]
        return capitalised(words) if match[0][0].isupper() else words

    return pattern.sub(renamed, text)


@cached_by_identity
def sparing_names(scenario: Scenario) -> Callable[[str], str]:
    """`as_workers` for a text with the user's names. If a name is itself such a word, that word stays everywhere."""
    spared = sorted(filter(_ANY_WORD.search, _names(scenario)), key=lambda name: (-len(name), name))
    return partial(as_workers, pattern=re.compile(_ALONE.format("|".join([*map(re.escape, spared), _WORD]))))


def _names(scenario: Scenario) -> set[str]:
    names = {scenario.name, *scenario.resource_names()}
    for pool in scenario.pools:
        names |= {pool.name, *pool.labels, *pool.labels.values()}
    for job in scenario.jobs_with_children():
        names |= {job.name, job.application or ""}
        names.update(text for each in NodeFilter.of(job).selector for text in (each.key, *each.values))
    return names


def between_layers(reason: Cause, words: Wording) -> str | None:
    match reason:
        case layers.NotSubmitted():
            return f"RayJob {reason.cluster} has not submitted its tasks, because {_STAGES[reason.stage]}"
        case layers.HeadNotUp():
            return f"The head of Ray cluster {reason.cluster} is not up. Until it is, no worker is added or joins"
        case AutoscalerOff() if type(reason) is AutoscalerOff and words.renamed is not str:
            return "Ray's autoscaler is off, so tasks never change the number of workers"
        case layers.WorkersPending():
            return _workers_pending(reason)
        case layers.StartingUp():
            return (
                f"{counted(reason.pods, 'pod')} of job {reason.job} {are(reason.pods)} placed and starting up, which "
                f"takes {format_duration(reason.startup_time)}. {verb(reason.pods, 'It', 'They')} will be ready "
                f"{moments(reason.first_at, reason.last_at)}"
            )
        case layers.OutlivesItsJob():
            return f"RayJob {reason.cluster} has ended, but its cluster has not been deleted"
        case layers.WorkerLost():
            stopped = f"{words.asks(reason.tasks)} {were(reason.tasks)} stopped at {roughly(reason.at)}"
            who = "the head" if reason.is_head else f"worker {reason.node}"
            return f"{stopped}, when {who} went because {words.describe(reason.cause)}"
        case layers.PodLost():
            how = f"was preempted for job {reason.for_job}" if reason.for_job else "was evicted"
            return f"A pod of job {reason.job} {how}"
    return None


def _workers_pending(reason: layers.WorkersPending) -> str:
    count = len(reason.nodes)
    states = {
        ("has no pod", "have no pod"): reason.without_pod,
        ("has a pending pod", "have pending pods"): reason.unplaced,
        ("is starting up", "are starting up"): reason.starting,
        ("waits for the head", "wait for the head"): reason.awaiting_head,
    }
    parts = (
        f"{verb(count, 'it', 'they') if number == count else f'{number:,}'} {verb(number, *state)}"
        for state, number in states.items()
        if number
    )
    who = f"{counted(count, 'worker')} of {pools(reason.pools)}" if reason.pools else "The head"
    return f"{who} {verb(count, 'has', 'have')} not joined yet: {listed(parts)}"
