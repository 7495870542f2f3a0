"""Why a scheduling simulation gave a pod no new node, or none of the existing ones. It asks the same checks again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

from ....kubernetes.placement_rules import new_node_pools
from ....kubernetes.pods import Pod
from ....notation.label_selectors import format_selector
from ....scenario.model.pods import HOSTNAME
from ....simulation.causes import Cause
from ..causes import Limit, LimitsReached, NodePoolsRefuse, NoTypeLeft, PodRule, Refusal, RuleKind
from ..reasons import CannotMove
from ..requirements import Values
from .node_claims import NodeClaim, clashing_port, with_port_taken
from .packing import Packing
from .preferences import Stage, Term
from .scheduler import Results
from .templates import Template

_KINDS = get_args(RuleKind)


def why_unschedulable(packing: Packing, pod: Pod, stages: Sequence[Stage]) -> Iterator[Cause]:
    """The packing should have no NodeClaim, because each is charged more against the limits than it will use."""
    job = pod.job.spec.name
    if not new_node_pools(pod):
        yield NoTypeLeft(job, "group" if pod.asks > 1 else "fit")
        return
    found = [
        max((_obstacle(packing, template, pod, stage) for stage in reversed(stages)), key=_how_far)
        for template in packing.available
    ]
    refusals = tuple(each for each in found if isinstance(each, Refusal))
    if limits := tuple(each for each in found if isinstance(each, Limit)):
        yield LimitsReached(job, limits)
    elif others := [each for each in found if isinstance(each, NoTypeLeft)]:
        yield max(others, key=_how_far)
    # Where some NodePool suits the pod, it is no news that another has a taint or the wrong machines.
    if len(refusals) == len(found) or any(each.rule.setting or each.rule.other for each in refusals):
        yield NodePoolsRefuse(job, refusals)


def why_not_elsewhere(results: Results) -> Iterator[CannotMove]:
    """The rules that kept a candidate's pods off nodes that had room for them."""
    existing, topology = results.packing.existing, results.packing.topology
    for pod, stage in results.left_over.items():
        rules = Counter[PodRule]()
        with topology.without_planned(pod.job):
            for target in existing.large_enough(pod):
                term = topology.host_refusal(stage, target.node) or topology.domain_refusal(stage, target.node)
                if rule := existing.refusal(pod, stage, target) or (term and term.rule):
                    rules[rule] += 1
                elif target.node in existing.settling:
                    rules[PodRule("consolidate after", target.pool.spec.name)] += 1
        yield from (CannotMove(pod.job.spec.name, rule, nodes) for rule, nodes in rules.most_common())


def _how_far(obstacle: Refusal | NoTypeLeft | Limit) -> int:
    if isinstance(obstacle, Refusal):
        return _KINDS.index(obstacle.rule.kind)
    return len(_KINDS) + (2 if isinstance(obstacle, Limit) else obstacle.why == "sold out")


def _obstacle(packing: Packing, template: Template, pod: Pod, stage: Stage) -> Refusal | NoTypeLeft | Limit:
    name, job, table = template.name, pod.job.spec.name, template.table
    if taints := template.untolerated(pod.shape.tolerations, stage.ignores_preferred_taints):
        return Refusal(name, PodRule("taint", taints[0]))
    if conflict := template.conflict(template.requirements, stage.wanted):
        key = conflict[0]
        offered = template.offered(template.requirements, key).listed
        return Refusal(name, PodRule("label", _describe([conflict])), key, tuple(offered))
    by_labels = NodeClaim.new(template, table.all).narrowed(stage)
    if not (by_labels and by_labels.offerings):
        return Refusal(name, PodRule("label", _describe(stage.wanted)))
    if not table.holding(pod.shape.amounts, by_labels.offerings):
        return Refusal(name, PodRule("size", ""))
    narrowed = packing.topology.host_refusal(stage, None) or packing.in_allowed_domain(stage, template, by_labels)
    if isinstance(narrowed, Term):
        key = narrowed.group.key
        needed = () if key == HOSTNAME else packing.topology.allowed_anywhere(stage, narrowed)
        return Refusal(name, narrowed.rule, key, tuple(needed))
    if not (large_enough := table.holding(pod.shape.amounts, narrowed.offerings)):
        return Refusal(name, PodRule("size", ""))
    daemons = [each for each, charged in template.daemons.items() if charged & large_enough]
    if not (suited := template.holding(large_enough, pod.shape.amounts)):
        return Refusal(name, PodRule("DaemonSets", ""), values=tuple(each.spec.name for each in daemons))
    if not (suited := suited & ~with_port_taken(template, pod)):
        owner = next(each for each in daemons if clashing_port(pod, [each]))
        return Refusal(name, PodRule("host port", clashing_port(pod, [owner]) or "", other=owner.spec.name))
    needed_values = () if packing.relaxes_min_values else template.min_values
    if not template.meets(needed_values, suited):
        return NoTypeLeft(job, "min values")
    available, remaining = suited & packing.available[template], packing.remaining[template]
    over_limits = available & ~template.limits.within(remaining)
    if not (template.meets(needed_values, available) and over_limits):
        return NoTypeLeft(job, "sold out")
    return template.limits.exceeded_by(table.cheapest(over_limits), remaining)


def _describe(requirements: Sequence[tuple[str, Values]]) -> str:
    return format_selector(each for key, values in requirements for each in values.as_selector(key))
