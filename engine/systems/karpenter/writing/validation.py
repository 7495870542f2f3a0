"""What Karpenter would refuse in a NodePool or a Provisioner, or never act on."""

from collections.abc import Iterator

from ....formats import Value
from ....formats.writing import Draft, FileSettings
from ....machines import aws
from ....scenario.model.cluster import Pool
from ..reading.node_pools import node_path, version_of
from ..settings import NODES, NodePoolSettings

_CAPACITY_TYPES = ("on-demand", "spot", "reserved")


class NodePool(Pool, NodePoolSettings):
    """Only a type: `NodePool.of(pool)` lets both the general settings and Karpenter's be read."""


def as_accepted(draft: Draft, pool: NodePool, before: NodePool, document: Value) -> NodePool:
    """The pool with the size, weight and limits that its NodePool can take. Notes say what was given up."""
    name, version = pool.name, version_of(document)
    if document["spec"]["replicas"] or (draft.is_new and pool.min and pool.min == pool.max):
        return _as_static(draft, pool, before)
    limits = dict(pool.limits)
    if version == "v1beta1" and pool.budgets != before.budgets and any(budget.reasons for budget in pool.budgets):
        draft.notes.append(f"Not every release of v1beta1 takes the reasons in the budgets of {name}. Check yours.")
    if pool.max is not None:
        limits[NODES] = min(pool.max, limits.get(NODES, pool.max))
    if limits.get(NODES) not in (None, before.limits.get(NODES)):
        if version == "v1":
            draft.notes.append(f"The limit on the nodes of {name}, limits.nodes, needs Karpenter 1.11 or later.")
        else:
            draft.notes.append(f"This release of Karpenter cannot limit the number of nodes of {name}. Limit its CPUs.")
            del limits[NODES]
    if pool.min and pool.min == pool.max and version == "v1":
        draft.notes.append(
            f"Karpenter refuses to add replicas to an existing NodePool, so {name} has a limit but no minimum. "
            "For a fixed size, export a new file and give the pool a new name."
        )
        pool = pool.model_copy(update={"min": 0, "initial": None})
    return pool.model_copy(update={"limits": limits, "max": None})


def _as_static(draft: Draft, pool: NodePool, before: NodePool) -> NodePool:
    refused = [
        f"limits.{key}" for key, amount in pool.limits.items() if key != NODES and amount != before.limits.get(key)
    ]
    limits = {key: amount for key, amount in before.limits.items() if key != NODES and key in pool.limits}
    fields: dict[str, object] = {"limits": limits | {key: pool.limits[key] for key in pool.limits.keys() & {NODES}}}
    if pool.weight not in (None, before.weight):
        refused.append("weight")
        fields["weight"] = before.weight
    draft.note(f"Karpenter refuses these beside replicas, so {pool.name} is written without them", refused)
    if pool.min != pool.max:
        draft.notes.append(
            f"Karpenter refuses to remove replicas from an existing NodePool, so {pool.name} stays at {before.min:,}. "
            "To let it scale, export a new file and give the pool a new name."
        )
        fields |= {"min": before.min, "max": before.max, "initial": before.initial}
    return pool.model_copy(update=fields)


def objections(draft: Draft, file: FileSettings) -> Iterator[str]:
    for document in draft.objects:
        name, version = document["metadata"]["name"].text("default"), version_of(document)
        for test in document.at(*node_path(version, "spec"), "requirements"):
            operator, values = test["operator"].text(), {each.text() for each in test["values"].as_list()}
            if version != "v1" and operator in ("Gte", "Lte"):
                yield f"{name} uses the API version {version}, which has no operator {operator}."
            if version == "v1alpha5" and test["minValues"]:
                yield f"{name} is a Provisioner, which has no minValues."
            if test["key"].text() == aws.CAPACITY_TYPE and operator == "In" and values.isdisjoint(_CAPACITY_TYPES):
                yield f"{name} names no capacity type that Karpenter knows: spot or on-demand, in lower case."
