"""What Karpenter would refuse in a NodePool or a Provisioner, or never act on."""

from collections.abc import Iterator

from ....formats.values import Value
from ....formats.writing.draft import Draft, Settings
from ....machines import aws
from ....scenario.model.cluster import Pool
from ..reading.node_pools import node_path, part_at, version_of
from ..settings import NODES

_CAPACITY_TYPES = ("on-demand", "spot", "reserved")


def as_accepted(draft: Draft, pool: Pool, before: Pool, document: Value) -> Pool:
    """The pool with the size, weight and limits that its NodePool can take. Notes say what was given up."""
    name, is_v1 = pool.name, version_of(document) == "v1"
    if document["spec"]["replicas"] or (draft.is_new and pool.min and pool.min == pool.max):
        return _as_static(draft, pool, before)
    limits = dict(pool.limits)
    if pool.max is not None:
        limits[NODES] = min(pool.max, limits.get(NODES, pool.max))
    if limits.get(NODES) not in (None, before.limits.get(NODES)):
        if is_v1:
            draft.notes.append(f"The limit on the nodes of {name}, limits.nodes, needs Karpenter 1.11 or later.")
        else:
            draft.notes.append(f"This release of Karpenter cannot limit the number of nodes of {name}. Limit its cpu.")
            del limits[NODES]
    if pool.min and pool.min == pool.max and is_v1:
        draft.notes.append(
            f"Karpenter refuses to add replicas to an existing NodePool, so {name} has a limit but no minimum. "
            "For a fixed size, export a new file and give the pool a new name."
        )
        pool = pool.model_copy(update={"min": 0, "initial": None})
    return pool.model_copy(update={"limits": limits, "max": None})


def _as_static(draft: Draft, pool: Pool, before: Pool) -> Pool:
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
            f"Karpenter refuses to take replicas from an existing NodePool, so {pool.name} stays at {before.min:,}. "
            "To let it scale, export a new file and give the pool a new name."
        )
        fields |= {"min": before.min, "max": before.max, "initial": before.initial}
    return pool.model_copy(update=fields)


def _names_a_capacity_type(test: Value) -> bool:
    values = test["values"].value
    return any(value in _CAPACITY_TYPES for value in (values if isinstance(values, list) else [values]))


def objections(draft: Draft, _: Settings) -> Iterator[str]:
    for document in draft.objects:
        name, version = document["metadata"]["name"].text("default"), version_of(document)
        for test in part_at(document, node_path(version, "spec"))["requirements"]:
            operator = test["operator"].text()
            if version != "v1" and operator in ("Gte", "Lte"):
                yield f"{name} is of {version}, which has no operator {operator}."
            if version == "v1alpha5" and test["minValues"]:
                yield f"{name} is a Provisioner, which has no minValues."
            if test["key"].text() == aws.CAPACITY_TYPE and operator == "In" and not _names_a_capacity_type(test):
                yield f"{name} names no capacity type that Karpenter knows: spot or on-demand, in lower case."
        if version == "v1beta1" and any(budget["reasons"] for budget in document["spec"]["disruption"]["budgets"]):
            yield f"{name} is of v1beta1, whose budgets have no reasons."
