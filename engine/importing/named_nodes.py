"""Keeping named nodes, and the pods that run on them, right when files are merged into an open scenario."""

from ..formats import Data, Entry, Found
from ..scenario.model.cluster import ListedNode, Pool
from ..scenario.model.scenario import Scenario


def settle_named_nodes(found: Found, opened: Scenario) -> None:
    """Call this once `found` holds the open scenario's entries too."""
    fresh = {node.name for node in found.nodes}
    if not (fresh or any(pool.nodes for pool in opened.pools)):
        return
    for pool in (pool for pool in opened.pools if pool.nodes and pool.name in found.pools):
        entry = found.pools[pool.name]
        if entry.origin is not None and "nodes" not in entry.data:
            entry.data["nodes"] = [_standing_alone(node, pool) for node in pool.nodes if node.name not in fresh]
            found.report.read("A pool that the files replace keeps its named nodes.", pool.name)
    present = {node["name"] for pool in found.pools.values() for node in pool.data.get("nodes", ())}
    for name, job in found.jobs.items():
        _forget_lost_nodes(name, job, present, found)


def _standing_alone(node: ListedNode, pool: Pool) -> Data:
    own = {"labels": pool.labels | node.labels, "machine_type": node.machine_type or pool.machine_type}
    return node.model_dump() | own | {"resources": node.resources or pool.resources}


def _forget_lost_nodes(name: str, job: Entry, present: set[str], found: Found) -> None:
    running = job.data.get("running_on", {})
    if not running.keys() <= present:
        job.data["running_on"] = {node: count for node, count in running.items() if node in present}
        found.report.ignored("Pods on nodes that are not among the files are scheduled again.", name)
