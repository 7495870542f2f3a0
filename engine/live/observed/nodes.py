"""The events of a recording's nodes."""

from collections import Counter
from dataclasses import dataclass

from msgspec.structs import replace

from ...formats import Found, Value
from ...formats.instance_types import known_types
from ...importing.node_groups import group_nodes
from ...importing.stand_ins.values import fill_values
from ...kubernetes.manifests.cluster import read_node
from ...notation.errors import refuse
from ...notation.limits import MAX_RESOURCES
from ...scenario.checks.validation import validated
from ...scenario.model.cluster import Autoscaler, Pool
from ...scenario.model.pool_machines import Machine
from ...simulation.causes import AtStart, Observed
from ...simulation.events import Event, NodeDraining, NodeLaunched, NodeReady, NodeRemoved
from ..trimming.kinds import watchings

UNSEEN_POOL = "unseen"
"""For nodes that are known only by name, since pods run on them."""


@dataclass(slots=True)
class _Node:
    launch: NodeLaunched
    has_been_ready: bool = False
    is_draining: bool = False


class NodeLog:
    def __init__(self, events: list[Event]) -> None:
        self._events = events
        self._up: dict[str, _Node] = {}
        self._lives = Counter[str]()
        self.pools: dict[str, Pool] = {}
        """Each offers the most that any of its nodes does."""
        self.made_up_prices: set[str] = set()

    def name_in_log(self, name: str) -> str | None:
        """`None` unless it is up. A node that takes the name of an earlier one gets a number."""
        return self._up[name].launch.node if name in self._up else None

    def begin_with(self, name: str, document: Value) -> None:
        """The log opens with the launch of every node that is ready. `make_ready` follows."""
        if is_ready(document):
            self._launch(name, self._described(0, name, document))
            self._up[name].launch.cause = AtStart()

    def make_ready(self, time: int) -> None:
        for node in self._up.values():
            node.has_been_ready = True
            self._events.append(NodeReady(time, node.launch.node, node.launch.pool))

    def change(self, time: int, name: str, document: Value) -> None:
        launch = self._described(time, name, document)
        node = self._up.get(name) or self._launch(name, launch)
        # A device plugin advertises its GPUs some time after the node has joined.
        if launch.machine.resources.keys() - node.launch.machine.resources.keys():
            node.launch.machine = launch.machine
        node.launch.labels = launch.labels
        subject = time, node.launch.node, node.launch.pool
        if is_ready(document) and not node.has_been_ready:
            node.has_been_ready = True
            self._events.append(NodeReady(*subject))
        if node.has_been_ready and bool(why := _why_closed(document)) != node.is_draining:
            node.is_draining = bool(why)
            self._events.append(NodeDraining(*subject, Observed(why)) if why else NodeReady(*subject))

    def assume(self, time: int, name: str) -> None:
        self.pools.setdefault(UNSEEN_POOL, Pool(name=UNSEEN_POOL))
        cause = Observed("a pod runs on it, although the watch cannot see nodes")
        node = self._launch(name, NodeLaunched(time, name, UNSEEN_POOL, cause, Machine("", {}, {}, 0), {}, (), False))
        node.has_been_ready = True
        self._events.append(NodeReady(time, node.launch.node, UNSEEN_POOL))

    def remove(self, time: int, name: str) -> None:
        if node := self._up.pop(name, None):
            self._events.append(NodeRemoved(time, node.launch.node, node.launch.pool, Observed("it left the cluster")))

    def _launch(self, name: str, launch: NodeLaunched) -> _Node:
        self._lives[name] += 1
        if self._lives[name] > 1:
            launch = replace(launch, node=f"{name} ({self._lives[name]})")
        self._events.append(launch)
        node = self._up[name] = _Node(launch)
        return node

    def _described(self, time: int, name: str, document: Value) -> NodeLaunched:
        """Its pool and its price are those that an import of this one node would give."""
        found, cause = Found(), Observed("it joined the cluster")
        read_node(document, found)
        if not found.nodes or len(found.nodes[0].resources) > MAX_RESOURCES:
            raise refuse("", "The node offers no resources, or too many.")
        group_nodes(found)
        fill_values(found)
        (node,), (data,) = found.nodes, (entry.data for entry in found.pools.values())
        known = self._up.get(name)
        pool_name = str(known.launch.pool) if known else data["name"]
        kind, is_spot = data.get("machine_type", ""), data["spot"]
        price = data.get("price_per_hour", 0.0)
        if instance := known_types(found).get(kind):
            price = instance.price(spot=is_spot, discount=Autoscaler().spot_discount)
        most = self.pools[pool_name].resources if pool_name in self.pools else {}
        if any(amount > most.get(resource, 0) for resource, amount in node.resources.items()):
            most = {**most, **{key: max(amount, most.get(key, 0)) for key, amount in node.resources.items()}}
            self.pools[pool_name] = validated(Pool, {"name": pool_name, "resources": most, "price_per_hour": price})
        if not instance:
            self.made_up_prices.add(pool_name)
        machine = Machine(kind, node.resources, node.resources, price, is_spot)
        return NodeLaunched(time, name, pool_name, cause, machine, node.labels, node.taints, False)


def is_ready(document: Value) -> bool:
    """As in an import, a node that reports no condition is ready."""
    return all(each["status"].text() == "True" for each in document["status"]["conditions"])


def _why_closed(document: Value) -> str:
    taints = {each["key"].text() for each in document["spec"]["taints"]}
    if any(taints.intersection(each.draining_taints) for each in watchings()):
        return "the autoscaler is removing it"
    if document["metadata"]["deletionTimestamp"]:
        return "it is being deleted"
    if document["spec"]["unschedulable"].flag():
        return "it is cordoned"
    return "" if is_ready(document) else "it is no longer ready"
