"""Rules for the nodes that pools list by name, and for their zones."""

from collections.abc import Iterator

from ...machines.catalogue import catalogue
from ...notation.errors import LocatedProblem, Location, quote, suggest
from ...notation.taints import EFFECTS, parse_taint
from ...registry import Feature
from ..model.cluster import ListedNode
from ..model.scenario import Scenario


def node_problems(scenario: Scenario) -> Iterator[LocatedProblem]:
    seen: set[str] = set()
    for index, pool in enumerate(scenario.pools):
        if (pool.nodes or pool.zones) and (system := blind_to_nodes(scenario)):
            field, what = ("nodes", "named nodes") if pool.nodes else ("zones", "zones")
            message = f"With {system}, all nodes of a pool are alike, so it cannot have {what}."
            yield ("pools", index, field), f"{message} Remove them, and give nodes that differ a pool of their own."
        if pool.initial_nodes < len(pool.nodes):
            message = f"The pool lists {len(pool.nodes)} nodes, and all are there at the start."
            yield ("pools", index, "initial"), f"{message} Use {len(pool.nodes)} or more, or leave this out."
        for position, node in enumerate(pool.nodes):
            where = ("pools", index, "nodes", position)
            if node.name in seen:
                yield (*where, "name"), f"{quote(node.name)} is used twice. Give each node its own name."
            seen.add(node.name)
            yield from _node_problems(scenario, node, where)


def blind_to_nodes(scenario: Scenario) -> str | None:
    """The title of the chosen system, if any, to which all nodes of a pool are alike."""
    if not scenario.has(Feature.PODS):
        return scenario.placement.title
    is_blind = scenario.has(Feature.AUTOSCALER) and not scenario.has(Feature.KUBERNETES_NODES)
    return scenario.autoscaler.title if is_blind else None


def _node_problems(scenario: Scenario, node: ListedNode, where: Location) -> Iterator[LocatedProblem]:
    if node.machine_type and node.machine_type not in (known := catalogue(scenario)):
        message = f"The catalogue has no {quote(node.machine_type)}. {suggest(node.machine_type, known)}"
        yield (*where, "machine_type"), f"{message} Or add it under instance_types."
    for taint in node.taints:
        if (effect := parse_taint(taint).effect) not in EFFECTS:
            yield (*where, "taints"), f"{quote(effect)} is not an effect of a taint. {suggest(effect, EFFECTS)}"
