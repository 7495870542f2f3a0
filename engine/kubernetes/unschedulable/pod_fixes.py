"""Candidates that change the placement rules of a job's pods."""

from collections.abc import Iterator
from functools import partial

from ...analysis.answers import Answer
from ...analysis.fixes.candidates import selectors
from ...analysis.fixes.candidates.candidate import Candidate, Change, only
from ...analysis.fixes.situation import MOST_ALIKE, Situation, reasons
from ...scenario.model.near_misses import is_of_kubernetes
from ...scenario.model.workload import Job
from ..checker import Rule
from .reasons import NoCompany, NoTopologyKey, PortTaken, Repelled, Skewed, UntoleratedTaint
from .wording import domain

_KUBERNETES_NAMES = {
    "max_skew": "maxSkew",
    "min_domains": "minDomains",
    "when_unsatisfiable": "whenUnsatisfiable",
    "node_taints_policy": "nodeTaintsPolicy",
    "topology_key": "topologyKey",
}


def tolerate(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """A taint that Kubernetes sets marks a node that is unfit, so no pod is made to tolerate it."""
    for job in situation.waiting(answer):
        for reason in reasons(answer, UntoleratedTaint):
            if not any(map(is_of_kubernetes, reason.taints)):
                yield only(selectors.tolerating(situation.scenario, job, reason.taints))


def drop_host_port(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    ports = {reason.port for reason in reasons(answer, PortTaken)}
    for job in situation.waiting(answer):
        for port in (port for port in job.host_ports if port in ports):
            settings = {f"jobs[{job.name}].host_ports": [each for each in job.host_ports if each != port]}
            words = f"remove host port {port} from job {job.name}"
            yield only(Change(settings, words, "if its pods can be reached through a Service"))


def spread_change(job: Job, index: int, field: str, new: object, remark: str = "") -> Change:
    constraint = job.topology_spread[index]
    old = getattr(constraint, field)
    way = ("raise" if new > old else "lower") if isinstance(new, int) else "change"
    name = f"the {_KUBERNETES_NAMES[field]} of job {job.name}'s spread over {domain(constraint.topology_key)}s"
    return Change(
        {f"jobs[{job.name}].topology_spread[{index}].{field}": new},
        f"{way} {name} from {old} to {new or 'unset'}",
        remark,
    )


def raise_skew(job: Job, index: int, steps: int) -> Candidate:
    skew = job.topology_spread[index].max_skew
    return Candidate(lambda step: spread_change(job, index, "max_skew", skew + step), steps)


def loosen_spread(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    found: list[NoTopologyKey | Skewed] = [*reasons(answer, NoTopologyKey), *reasons(answer, Skewed)]
    by_key = {each.key: each for each in found}
    for job in situation.waiting(answer):
        for index, constraint in enumerate(job.topology_spread):
            if constraint.when_unsatisfiable == "DoNotSchedule" and (reason := by_key.get(constraint.topology_key)):
                changed = partial(spread_change, job, index)
                if isinstance(reason, NoTopologyKey):
                    yield from (only(changed("topology_key", each.meant)) for each in reason.unmatched if each.meant)
                else:
                    if reason.min_domains and reason.pods:
                        yield only(changed("min_domains", len(reason.pods)))
                    is_tainted = any(each.rule is Rule.TAINT for each in reason.exclusions)
                    if is_tainted and constraint.node_taints_policy == "Ignore":
                        yield only(changed("node_taints_policy", "Honor", "so that tainted nodes do not count"))
                    fullest = max((pods for _, pods in reason.pods), default=0)
                    yield raise_skew(job, index, fullest + situation.pending[job.name])
                yield only(changed("when_unsatisfiable", "ScheduleAnyway", "which makes it only a preference"))


def _as_preference(job: Job, field: str, key: str) -> Iterator[Candidate]:
    terms = enumerate(getattr(job, field))
    if required := [index for index, term in terms if term.weight is None and term.topology_key == key]:
        settings = {f"jobs[{job.name}].{field}[{index}].weight": selectors.STRONGEST for index in required}
        rule = f"{field.replace('_', ' ', 1).replace('_', '-')} by {domain(key)}"
        yield only(Change(settings, f"change job {job.name}'s {rule} from required to preferred"))


def loosen_affinity(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for job in situation.waiting(answer):
        for reason in reasons(answer, NoCompany):
            yield from selectors.corrected_terms(job, "pod_affinity", reason.unmatched)
            yield from _as_preference(job, "pod_affinity", reason.key)


def loosen_anti_affinity(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, Repelled):
        owners = (
            situation.waiting(answer) if reason.is_own else map(situation.jobs.__getitem__, reason.jobs[:MOST_ALIKE])
        )
        for job in owners:
            yield from _as_preference(job, "pod_anti_affinity", reason.key)
