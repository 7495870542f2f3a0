"""The output of `ray status` as a cluster: its nodes, the work that they run, and its pending demands."""

from collections import Counter
from collections.abc import Iterator, Mapping

from ....formats import Data, Entry, Found, Reader, Value
from ....formats.found import RESTARTED, WAITING_ARRIVE_AT
from ....notation.fields import FOR_PEOPLE
from ....notation.phrases import counted
from ....registry import Feature
from ....scenario.model.pool_machines import head_machine, machines
from .clusters import HEAD_POOL, RAY_CLUSTER
from .status_nodes import busy_nodes, guessed_sizes, head_type, listed_sizes, merge_unnamed_types
from .status_text import Amounts, PendingDemand, Status

_KEY = "ray status"
_GROUP_LABEL = "ray.io/node-group"
_KUBERAY_HEADS = (HEAD_POOL, "head-group")


class Statuses(list[Status]):
    """They are read last, when the files that give the node types have been."""


def as_document(status: Status) -> Value:
    return Value({_KEY: status}, status.origin.source)


def _keep(document: Value, found: Found) -> None:
    if earlier := found.shared(Statuses):
        found.report.skipped("Only the last output of ray status is used.", earlier.pop().origin.source.file)
    found.shared(Statuses).append(document[_KEY].value)
    found.show_scheduler("ray", "the files describe a Ray cluster")
    found.report.subjects[RAY_CLUSTER] = False


def read_as_cluster(status: Status, found: Found) -> None:
    """A node type that another file or the open scenario describes keeps its settings, and gets its number of nodes."""
    scales = not merge_unnamed_types(status, _fixed_groups(found))
    counts, head, described = status.active + status.idle, head_type(status), _described_sizes(status, found)
    known = listed_sizes(status) | described
    sizes = known | guessed_sizes(status, known)
    if not (found.autoscaler or (found.opened and found.opened.has(Feature.TASKS))):
        settings = _autoscaler(status, sizes.get(head, {"cpu": 0}), found) if scales else {"kind": "none"}
        found.set_autoscaler(status.origin, settings)
        found.stand_ins += ["autoscaler.head"] if scales and head not in known else []
    has_head_node = found.autoscaler_has(Feature.HEAD_NODE)
    for name in (name for name in sizes if name != head or not has_head_node):
        if name in found.pools:
            found.pools[name].data["initial"] = counts[name]
        elif name not in described:
            pool = {"name": name, "resources": sizes[name], "initial": counts[name], "labels": {_GROUP_LABEL: name}}
            found.add_pool(status.origin, pool)
            found.stand_ins += [] if name in known else [f"pools[{name}].resources"]
    for name in found.pools.keys() - {*sizes, HEAD_POOL}:
        found.pools[name].data["initial"] = 0
    for name in sorted(sizes.keys() - known.keys()):
        sentence = (
            "ray status gives only totals, which are shared out among the node types. With -v it gives each size."
        )
        found.report.assumed(sentence, name)
    own = {name for name in sizes if _GROUP_LABEL in getattr(found.pools.get(name), "data", {}).get("labels", ())}
    for job, origin in work(status, sizes, own, found):
        found.add_job(origin, job)
    found.actions += (Entry(action, status.origin) for action in standing_request(status))


def _fixed_groups(found: Found) -> dict[str, int]:
    """The nodes of a RayCluster that has no autoscaler, which alone has its head among the pools."""
    groups = {name: pool.data.get("initial", 0) for name, pool in found.pools.items()}
    groups = groups or {pool.name: pool.initial_nodes for pool in (found.opened.pools if found.opened else ())}
    return groups if HEAD_POOL in groups else {}


def _described_sizes(status: Status, found: Found) -> dict[str, Amounts]:
    """The open scenario's pools join `found`, to be given their counts."""
    sizes: dict[str, Amounts] = {}
    if (opened := found.opened) and opened.has(Feature.TASKS) and not found.pools:
        for pool in opened.pools:
            sizes[pool.name] = dict(machines(opened, pool)[0].resources)
            found.pools[pool.name] = Entry(
                pool.model_dump(mode="json", exclude_defaults=True, context=FOR_PEOPLE), None
            )
        if machine := head_machine(opened):
            sizes[head_type(status)] = dict(machine.resources)
    sizes |= {
        name: pool.data["resources"]
        for name, pool in found.pools.items()
        if name not in sizes and "resources" in pool.data
    }
    if found.autoscaler and "head" in found.autoscaler.data:
        sizes[head_type(status)] = found.autoscaler.data["head"]
    names = status.active + status.idle + status.pending
    return {name: size for name, size in sizes.items() if name in names}


def _autoscaler(status: Status, head: Amounts, found: Found) -> Data:
    is_kuberay = head_type(status) in _KUBERAY_HEADS
    found.report.ignored(
        f"{RAY_CLUSTER}'s limits are not in ray status, so its pools have no min or max, and its timers are the "
        f"defaults of {'KubeRay' if is_kuberay else 'the cluster launcher'}. Import its own file too."
    )
    timers = {"idle_timeout": 60, "upscaling_speed": 1000} if is_kuberay else {}
    return {"kind": "ray", "version": "v2" if status.is_v2 else "v1", "head": head, **timers}


def work(
    status: Status, sizes: Mapping[str, Amounts], labelled: set[str], found: Found
) -> Iterator[tuple[Data, Value]]:
    """What each node runs is one task, which a selector keeps in its pool if that is among the `labelled`."""
    nodes, head = (status.active + status.idle).total(), head_type(status)
    shown = f"{counted(nodes, 'node')} and {counted(len(status.demands), 'kind')} of pending work"
    found.report.read(f"The output of ray status has {shown}.", status.origin.source.file)
    loads = Counter(
        (node.node_type, tuple((name, amount) for name, amount in _askable(node.booked).items() if amount > 0))
        for node in busy_nodes(status, sizes)
    )
    # The head takes the first task that fits it, and the largest are the hardest to place.
    ordered = sorted(loads, key=lambda each: (each[0] != head, [-dict(each[1]).get(key, 0) for key in ("gpu", "cpu")]))
    names = Counter[str]()
    for node_type, amounts in (each for each in ordered if each[1]):
        job = {"name": _numbered(f"running-on-{node_type}", names), "count": loads[node_type, amounts]}
        job |= {"resources": dict(amounts), "already_running": True}
        yield job | ({"label_selector": {_GROUP_LABEL: node_type}} if node_type in labelled else {}), status.origin
        found.report.assumed(f"{RESTARTED} All that one node runs is one task.")
    for demand in status.demands:
        yield from ((job, demand.origin) for job in _pending(demand, names, found))
    for name in status.pending:
        found.report.assumed("Nodes that were pending are launched afresh, if the work needs them.", name)
    for name in status.failing:
        found.report.ignored("Launches had failed, and succeed here. A no_capacity action makes them fail.", name)


def _pending(demand: PendingDemand, names: Counter[str], found: Found) -> Iterator[Data]:
    if demand.inside_groups:
        found.report.ignored("Tasks that wait inside placement groups are left out. No node is added for them.")
    if len(demand.bundles) > 1:
        found.report.ignored("A placement group whose bundles differ becomes one group for each kind of bundle.")
    for amounts, bundles in demand.bundles:
        asked, count = _askable(amounts), demand.count - demand.inside_groups
        if any(name.startswith("node:") for name in amounts):
            found.report.ignored("Work that asks for one particular node may run on any node here.")
        job: Data = {"resources": asked, "at": WAITING_ARRIVE_AT}
        if demand.strategy and count:
            again = {"repeat": {"every": WAITING_ARRIVE_AT, "times": count}} if count > 1 else {}
            yield (
                job
                | {"name": _numbered("pending-group", names), "count": bundles, "placement_group": demand.strategy}
                | again
            )
        elif count > 0:
            yield job | {"name": _numbered("pending", names), "count": count}


def _askable(amounts: Amounts) -> Amounts:
    """Ray takes a fraction of one GPU, but only whole numbers above that."""
    kept = {
        name: round(amount, 4) for name, amount in amounts.items() if not name.startswith(("node:", "object_store"))
    }
    return kept | {name: -(-kept[name] // 1) for name in ("gpu", "memory") if kept.get(name, 0) > 1}


def _numbered(stem: str, names: Counter[str]) -> str:
    names[stem] += 1
    return stem if names[stem] == 1 else f"{stem}-{names[stem]}"


def standing_request(status: Status) -> list[Data]:
    bundles = [{"count": count, "resources": _askable(amounts)} for amounts, count in status.requested]
    return [{"at": 0, "do": "request_resources", "bundles": bundles}] if bundles else []


STATUS = Reader("the output of ray status", lambda document: isinstance(document.get(_KEY), Status), _keep)
