"""A running YuniKorn's queues, nodes and applications, from its replies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ....formats import Data, Found, Node, Value
from ....formats.found import RESTARTED, WAITING_ARRIVE_AT
from ....formats.queue_tree import queue_path
from ....formats.resource_names import schedulable
from ....notation.limits import MAX_QUEUE_DEPTH
from ....notation.phrases import counted
from ....scenario.model.queues import ROOT
from .amounts import effective, reported
from .config import OTHER_PARTITIONS, add_queue, read_config, read_node_sort, read_properties, switch_off_preemption
from .placement import Placement, read_rules
from .queue_usage import compare_usage
from .replies import DUMP, Replies

_FINISHED = ("completed", "failed", "rejected", "expired", "killed")

_Shape = tuple[tuple[tuple[str, float], ...], int]
"""An ask's resources and priority."""


def read_replies(found: Found) -> None:
    """A queues.yaml in the same import has the last word on the queues that it lists."""
    if not found.shared(Replies):
        return
    replies = _of_one_partition(found)
    is_configured = found.queue_tree.is_configured
    queues = dict(each for root in replies["queues"] for each in _queues_below(root, ""))
    if not is_configured:
        _read_settings(replies, found)
    _read_queues(queues, is_configured, found)
    for partition in () if is_configured else replies["partitions"]:
        if not partition["preemptionEnabled"].flag(True):
            switch_off_preemption(partition, found)
    active = [each for each in replies["applications"] if each["applicationState"].text().lower() not in _FINISHED]
    nodes = [node for holder in replies["nodes"] for node in ([holder] if holder["nodeID"] else holder["nodesInfo"])]
    in_use = {each["nodeId"].text() for application in active for each in application["allocations"]}
    keeps_names = any(node["nodeID"].text() in in_use for node in nodes)
    for node in nodes:
        _read_node(node, found, keeps_name=keeps_names)
    if finished := len(replies["applications"]) - len(active):
        found.report.skipped(f"The import leaves out {counted(finished, 'application')} that had finished.")
    _read_applications(active, found)
    compare_usage(queues, active, DUMP in found.shared(Replies), found.report)


def _of_one_partition(found: Found) -> dict[str, list[Value]]:
    def partition(kind: str, reply: Value) -> str:
        name = reply["name"] if kind == "partitions" else reply.field("partition", "partitionName")
        return name.text().rpartition("]")[2].lower()

    kinds = ("queues", "applications", "nodes", "partitions", "rules")
    named = {kind: [(partition(kind, each), each) for each in found.shared(Replies).get(kind, ())] for kind in kinds}
    names = dict.fromkeys(name for replies in named.values() for name, _ in replies if name)
    chosen = "default" if "default" in names else next(iter(names), "")
    for name in (name for name in names if name != chosen):
        found.report.skipped(OTHER_PARTITIONS, name)
    return {kind: [reply for name, reply in replies if name in ("", chosen)] for kind, replies in named.items()}


def _read_settings(replies: dict[str, list[Value]], found: Found) -> None:
    for dump in found.shared(Replies).get(DUMP, ()):
        if dump.field("config").field("partitions"):
            read_config(dump.field("config"), found)
            found.shared(Placement).access = None  # Its applications have been let in already.
    if not found.queue_tree.is_configured and (rules := replies["rules"]):
        single = Value([each.value for each in rules], rules[0].source)
        read_rules(single if rules[0]["name"] else rules[0]["rules"], found)
    for partition in replies["partitions"]:
        if isinstance(partition["nodeSortingPolicy"].value, dict):
            read_node_sort(partition["nodeSortingPolicy"], found)
        if partition["quotaPreemptionEnabled"].flag():
            found.scheduler["quota_preemption"] = True
        found.capacity = schedulable(reported(partition["capacity"]["capacity"]))
        found.report.read("The partition's capacity and node sorting policy were read.", partition.source.file)


def _queues_below(queue: Value, parent: str) -> Iterator[tuple[str, Value]]:
    """Early releases give only the last part of a path."""
    name = queue["queuename"].required('"queuename": "root"').text()
    path = queue_path(name if "." in name or not parent else f"{parent}.{name}")
    if len(queue.location) > 2 * MAX_QUEUE_DEPTH + 4:
        raise queue.refuse(f"The queue tree is too deep. Use {MAX_QUEUE_DEPTH} levels or fewer.")
    yield path, queue
    for child in queue.field("children", "queues"):
        yield from _queues_below(child, path)


def _read_queues(queues: dict[str, Value], is_configured: bool, found: Found) -> None:
    for path, queue in queues.items():
        if queue["template"]:
            found.shared(Placement).templates.setdefault(path, _settings(queue["template"], path, found))
        if not queue["isLeaf"].flag(True):
            found.queue_tree.parents.add(path)
        if queue["status"].text("Active") != "Active":
            found.report.ignored("A queue that was stopped or draining takes work here like any other.", path)
        if is_configured and found.queue_tree.exists(path):
            found.report.assumed("Where a queues.yaml and a reply both give a queue, the queues.yaml is used.")
            continue
        settings = _settings(queue, path, found)
        if path == ROOT:
            found.capacity = schedulable(settings.pop("max", {})) or found.capacity
            if settings.pop("guaranteed", None):
                found.report.skipped("The root's reported guarantee is left out, because no configuration may set it.")
        if settings or path != ROOT:
            found.queues.pop(path, None)
            add_queue(found, queue, path, settings)
            found.queue_tree.created[path] = settings
    if queues:
        found.report.read(f"A running YuniKorn reports {counted(len(queues), 'queue')}.", queue.source.file)


def _settings(queue: Value, path: str, found: Found) -> Data:
    early = queue["capacities"]
    settings = {
        "guaranteed": reported(effective(queue["guaranteedResource"], path, found.report) or early.field("capacity")),
        "max": reported(effective(queue["maxResource"], path, found.report) or early.field("maxcapacity")),
        "max_applications": queue.field("maxRunningApps", "maxApplications").integer(),
        "properties": read_properties(queue["properties"], path, found),
    }
    return {name: value for name, value in settings.items() if value}


def _read_node(node: Value, found: Found, *, keeps_name: bool) -> None:
    name, resources = node["nodeID"].text(), schedulable(reported(node["capacity"]))
    if not (node["schedulable"].flag(True) and resources):
        found.report.ignored("Nodes that are unschedulable or without resources are left out.", name)
        return
    if any(reported(node["occupied"]).values()):
        found.report.ignored("Other schedulers' pods are left out, so the queues can use whole nodes.", name)
    found.add_node(Node(node, resources, node["attributes"].texts(), name=name if keeps_name else ""))


def _read_applications(applications: list[Value], found: Found) -> None:
    """Oldest first, which is the order in which YuniKorn serves them."""
    totals: Counter[bool] = Counter()
    known, is_placed_again = found.named_nodes(), False
    for application in sorted(applications, key=lambda each: each["submissionTime"].integer()):
        name = application["applicationID"].text()
        queue = found.queue_tree.create(queue_path(application["queueName"].text()))
        for is_running, asks in ((True, _running(application)), (False, _waiting(application))):
            for (resources, priority), by_node in _by_shape(asks, name, found).items():
                count = by_node.total()
                totals[is_running] += count
                job = {"name": name if is_running else f"{name}-waiting", "queue": queue, "count": count}
                job |= {"resources": dict(resources), "priority": priority, "application": name}
                if not is_running:
                    job["at"] = WAITING_ARRIVE_AT
                elif by_node.keys() <= known.keys():
                    job["running_on"] = dict(by_node)
                else:
                    job["already_running"] = is_placed_again = True
                found.add_job(application, job | {"counts_as_pod": True})
    if applications:
        pods = f"{counted(totals[True], 'allocation')} and {counted(totals[False], 'pending ask')}"
        file = applications[0].source.file
        found.report.read(f"YuniKorn reports {counted(len(applications), 'application')}, with {pods}.", file)
        if is_placed_again or not totals[True]:
            found.report.assumed(RESTARTED)


def _running(application: Value) -> Iterator[tuple[Value, Value, int]]:
    """Each ask, its resources and its number. A reply that lists no allocations may still give their sum."""
    yield from ((each, each["resource"], 1) for each in application["allocations"])
    if not application["allocations"] and any(reported(application["usedResource"]).values()):
        yield application, application["usedResource"], 1


def _waiting(application: Value) -> Iterator[tuple[Value, Value, int]]:
    placed = {each["allocationKey"].text() for each in application["allocations"]} - {""}
    for each in application["requests"]:
        if count := each["pendingCount"].integer(each["allocationKey"].text() not in placed):
            yield each, each["resource"], count


def _by_shape(asks: Iterable[tuple[Value, Value, int]], application: str, found: Found) -> dict[_Shape, Counter[str]]:
    """How many of each are on each node."""
    shapes: dict[_Shape, Counter[str]] = defaultdict(Counter)
    for ask, resources, count in asks:
        if ask["placeholder"].flag():
            found.report.assumed("A gang's placeholders are treated as ordinary pods.", application)
        priority = 0 if ask["priority"].value == "<nil>" else ask["priority"].integer()
        shapes[tuple(sorted(schedulable(reported(resources)).items())), priority][ask["nodeId"].text()] += count
    return shapes
