"""YuniKorn's limits, preemption and gangs in the terms of other systems, and theirs in YuniKorn's."""

from collections.abc import Mapping

from ...notation.phrases import listed, some_of
from ...notation.quantities import format_quantity
from ...scenario.checks.largest_size import most_offered
from ...scenario.editing.handover import Handover
from ...scenario.model.pool_machines import PODS
from ...scenario.model.queues import DEFAULT_QUEUE, ROOT, lineage, parent_of
from ...scenario.model.scenario import Scenario, gang_of
from .queue_properties import value_of
from .settings import YuniKornSettings

_POLICY = "preemption.policy"


def hand_over(scenario: Scenario, handover: Handover) -> None:
    tree, leaves = scenario.queue_tree(), scenario.leaf_queues()
    handover.carried |= {"guaranteed", "max", "properties", "gang", "node_sort"}
    handover.packs_nodes = YuniKornSettings.of(scenario.scheduler).node_sort == "binpacking"
    handover.together.update(job.name for jobs in scenario.applications() if gang_of(jobs) for job in jobs)
    # These two keep a queue from preempting. Other policies say who is safe, which is another thing.
    understood = {(ROOT, "disabled"), *((leaf, "fence") for leaf in leaves)}
    policies = {(path, value_of(_POLICY, queue.properties)) for path, queue in tree.items()} & understood
    stopped = {path for path, _ in policies}
    for leaf in leaves:
        if stopped.isdisjoint(lineage(leaf)) and any(handover.quotas[path].assured for path in lineage(leaf)):
            handover.reclaiming.add(leaf)
    others = [name for path in tree for name in tree[path].properties if name != _POLICY or path not in stopped]
    if others:
        handover.gaps.append(f"Only YuniKorn has these queue properties: {listed(dict.fromkeys(others), 8)}.")


def take_over(scenario: Scenario, handover: Handover) -> None:
    """`scenario` is still that of the systems that are left."""
    handover.settings["scheduler", ""]["node_sort"] = "binpacking" if handover.packs_nodes else None
    _take_quotas(scenario, handover)
    quotas, leaves = handover.quotas, scenario.leaf_queues()
    assured = [leaf for leaf in leaves if any(any(quotas[path].assured.values()) for path in lineage(leaf)[:-1])]
    fenced = [leaf for leaf in assured if leaf not in handover.reclaiming]
    for leaf in leaves:
        if leaf in fenced or leaf != DEFAULT_QUEUE:
            handover.settings["queues", leaf] |= {"properties": {_POLICY: "fence"}} if leaf in fenced else {}
    if fenced:
        handover.changes.append(f"These queues never reclaimed, so their {_POLICY} is fence: {some_of(fenced)}.")
    if len(fenced) < len(assured):
        handover.gaps.append(
            "YuniKorn preempts single pods after a delay of 30s, never those of a higher priority, and only while "
            "the queue is below its guarantee."
        )
    for jobs in scenario.applications():
        is_gang = jobs[0].name in handover.together
        for job in jobs if is_gang != bool(gang_of(jobs)) else ():
            handover.settings["jobs", job.name]["gang"] = is_gang
    if handover.together:
        handover.changes.append("Each workload that was admitted whole is now a gang.")


def _take_quotas(scenario: Scenario, handover: Handover) -> None:
    """A queue gets a max only where it is lower than what the cluster and its ancestors allow anyway."""
    offered = {name: most_offered(scenario, name) for name in scenario.resource_names() if name != PODS}
    allowed: dict[str | None, Mapping[str, float]] = {ROOT: offered}
    unlimited = []
    for path, quota in list(handover.quotas.items())[1:]:
        above = allowed[parent_of(path)]
        most = {name: amount for name, amount in quota.limit.items() if amount < above.get(name, 0)}
        guaranteed = {name: amount for name, amount in quota.assured.items() if amount and name in above}
        allowed[path] = {**above, **most}
        if most and not any(most.values()):
            unlimited.append(path)
        if most or guaranteed:
            handover.settings["queues", path] |= {"guaranteed": _spelt(guaranteed), "max": _spelt(most)}
    if any(quota.limit for quota in handover.quotas.values()):
        handover.changes.append(
            "Each nominal quota is now a guarantee, and the most that a queue could be admitted is its max. Cohorts "
            "are parent queues."
        )
    if any(PODS in quota.limit for quota in handover.quotas.values()):
        handover.gaps.append("Quotas on the number of pods were left out.")
    if unlimited:
        handover.gaps.append(f"YuniKorn takes a max of all zeros for none, so these can now run: {some_of(unlimited)}.")


def _spelt(amounts: Mapping[str, float]) -> dict[str, float | str]:
    return {name: format_quantity(amount, name) for name, amount in amounts.items()}
