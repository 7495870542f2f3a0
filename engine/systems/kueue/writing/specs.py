"""Changing the spec of one of Kueue's objects wherever it reads differently from the scenario."""

from collections.abc import Sequence

from ....formats import Data, Value
from ....formats.resource_names import KUBERNETES_NAMES
from ....formats.writing import changed_keys, put, quantity
from ....formats.writing.spelling import taint_parts, taint_text
from ....kubernetes.manifests.pods import NAMESPACE_NAME
from ....kubernetes.manifests.writing.rules import label_selector, retuned_tolerations
from ....notation.quantities import resource_name
from ....scenario.model.queues import Queue
from ..queue_tree import resource_groups
from ..reading import schema
from ..reading.objects import Entrance
from ..reading.queues import taint_of
from ..settings import ALL_NAMESPACES, FlavorQuota, KueueQueueSettings, ResourceFlavor


def quota_of(queue: Queue) -> dict[frozenset[str], list[Data]]:
    """The same however it is written. Only the order within a resource group has a meaning."""
    return {frozenset(group[0].nominal_quota): list(map(dict, group)) for group in resource_groups(queue)}


def tune_member(document: Value, before: Queue, wanted: Queue) -> None:
    old, new = KueueQueueSettings.of(before), KueueQueueSettings.of(wanted)
    if quota_of(before) != quota_of(wanted):
        groups = _groups(list(document["spec"]["resourceGroups"]), resource_groups(wanted))
        put(document.value, ["spec", "resourceGroups"], groups or None)
    if old.weight != new.weight:
        put(document.value, ["spec", *schema.WEIGHT], int(new.weight) if new.weight % 1 == 0 else str(new.weight))
    if document["kind"].text() == schema.COHORT:
        return
    old_words = schema.OLD_MAY_STOP_SEARCH if schema.version_of(document) != schema.NEWEST else {}
    for name, (path, _) in schema.CHOICES.items():
        if getattr(old, name) != (word := getattr(new, name)):
            put(document.value, ["spec", *path], old_words.get(name, word) if word == schema.MAY_STOP_SEARCH else word)
    if old.max_priority_threshold != new.max_priority_threshold:
        put(document.value, ["spec", *schema.THRESHOLD], new.max_priority_threshold)


def _resource(entry: Value) -> str:
    return resource_name(entry.text())


def _groups(present: list[Value], wanted: list[list[FlavorQuota]]) -> list[Data]:
    """Groups, flavors and resources keep their entries, so that their comments and spelling stay too."""
    flavors = {each["name"].text(): each for group in present for each in group["flavors"]}
    keys = KUBERNETES_NAMES | {_resource(each): each.text() for group in present for each in group["coveredResources"]}
    places: dict[int, Data] = {}
    for spare, quotas in enumerate(wanted, len(present)):
        free = (index for index, old in enumerate(present) if index not in places and _overlaps(old, quotas))
        position, resources = next(free, spare), quotas[0].nominal_quota
        group = present[position].value if position < len(present) else {}
        kept = (name for name in map(resource_name, group.get("coveredResources", ())) if name in resources)
        order = dict.fromkeys([*kept, *resources])
        covered = {name: keys.get(name, name) for name in order}
        entries = [_flavor(flavors.get(each.name), each, covered) for each in quotas]
        places[position] = group | {"coveredResources": list(covered.values()), "flavors": entries}
    return [places[position] for position in sorted(places)]


def _overlaps(group: Value, quotas: list[FlavorQuota]) -> bool:
    names = {each["name"].text() for each in group["flavors"]}
    has_resource = any(_resource(each) in quotas[0].nominal_quota for each in group["coveredResources"])
    return has_resource or any(each.name in names for each in quotas)


def _flavor(present: Value | None, quota: FlavorQuota, covered: dict[str, str]) -> Data:
    listed = {_resource(each["name"]): each for each in present["resources"]} if present else {}
    entries = []
    for resource, name in covered.items():
        old = listed.get(resource)
        entry = dict(old.value) if old else {"name": name}
        for field, key in schema.AMOUNTS.items():
            amount = getattr(quota, field).get(resource)
            if amount != (old[key].quantity(resource) if old and old[key] else None):
                like = entry.get(key) or entry.get("nominalQuota")
                put(entry, [key], None if amount is None else quantity(amount, resource, like))
        entries.append(entry)
    return (present.value if present else {"name": quota.name}) | {"resources": entries}


def put_namespaces(document: Value, names: Sequence[str]) -> None:
    selector = {} if ALL_NAMESPACES in names else label_selector(f"{NAMESPACE_NAME} in ({','.join(names)})")
    put(document.value, ["spec", "namespaceSelector"], selector if names else None)


def tune_flavor(document: Value, before: ResourceFlavor, wanted: ResourceFlavor) -> None:
    spec = document["spec"]
    for key, value in changed_keys(before.node_labels, wanted.node_labels).items():
        put(document.value, ["spec", "nodeLabels", key], value)
    taints = dict.fromkeys(taint_text(*taint_parts(each)) for each in wanted.node_taints)
    if set(before.node_taints) != taints.keys():
        kept = {taint_of(each): each.value for each in spec["nodeTaints"] if taint_of(each) in taints}
        added = (zip(("key", "value", "effect"), taint_parts(each), strict=True) for each in taints if each not in kept)
        entries = [*kept.values(), *({key: part for key, part in each if part} for each in added)]
        put(document.value, ["spec", "nodeTaints"], entries or None)
    if set(before.tolerations) != set(wanted.tolerations):
        entries = retuned_tolerations(spec["tolerations"], before.tolerations, wanted.tolerations)
        put(document.value, ["spec", "tolerations"], entries or None)


def tune_local_queue(document: Value, before: Entrance, wanted: Entrance) -> None:
    if before.cluster_queue != wanted.cluster_queue:
        put(document.value, ["spec", "clusterQueue"], wanted.cluster_queue)
    if before.local_queue.stop_policy != wanted.local_queue.stop_policy:
        put(document.value, ["spec", "stopPolicy"], wanted.local_queue.stop_policy)
