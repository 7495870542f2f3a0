"""Reads Karpenter's objects, and its labels and annotations on nodes and pods."""

import re
from collections.abc import Collection
from contextlib import suppress
from itertools import chain

from ....formats import Data, Found, Importer
from ....formats.importers import StandIns
from ....kubernetes.manifests.pods import Pod, PodReader
from ....machines.aws import CAPACITY_TYPE
from ....notation.durations import parse_duration
from ....scenario.model.cluster import Pool
from ....scenario.model.pods import HOSTNAME
from ....scenario.model.scenario import Scenario
from ..labels import NODE_POOL
from ..settings import KarpenterSettings, NodeClassSettings, NodePoolSettings
from .catalogue_report import leave_out_empty_pools, report_catalogue
from .controller import HELM_VALUES, read_controller
from .node_classes import NODE_CLASSES, apply_node_classes
from .node_pools import DO_NOT_DISRUPT, NODE_POOLS


class KarpenterImporter(Importer):
    readers = (NODE_POOLS, NODE_CLASSES, HELM_VALUES)
    guide = "Karpenter", "`kubectl get nodepools -o yaml`, or Provisioners"
    node_group_labels = (NODE_POOL, "karpenter.sh/provisioner-name")
    kubectl_get = ("nodepools.karpenter.sh", "ec2nodeclasses")
    pools_share_a_file = False

    def before_workloads(self, found: Found) -> None:
        apply_node_classes(found)
        leave_out_empty_pools(found)
        read_controller(found)

    def usual_cloud(self, found: Found) -> str:
        if found.node_autoscaler.kind != "karpenter":
            return ""
        opened = (NodeClassSettings.of(pool).cloud for pool in (found.opened.pools if found.opened else ()))
        return next(chain((pool.data.get("cloud", "aws") for pool in found.pools.values()), opened), "")

    def after_node_groups(self, found: Found, labelled: Collection[str]) -> None:
        if found.node_autoscaler.kind != "karpenter":
            return
        named = (node for node in found.nodes if node.name)
        marked = {
            node.name for node in named if node.origin["metadata"]["annotations"][DO_NOT_DISRUPT].text() == "true"
        }
        for pool in (entry.data for entry in found.pools.values() if not entry.data.get("do_not_disrupt")):
            if kept := [node["name"] for node in pool.get("nodes", ()) if node["name"] in marked]:
                pool["do_not_disrupt_nodes"] = kept

    def check_scenario(self, scenario: Scenario, found: Found) -> None:
        report_catalogue(scenario, found)
        has_daemons = any(job.controller == "DaemonSet" for job in scenario.jobs)
        if has_daemons and KarpenterSettings.of(scenario.autoscaler).daemonset_overhead:
            remedy = "Clear it if it stands for those DaemonSets."
            found.report.warning(f"The autoscaler's daemonset_overhead is counted as well as the DaemonSets. {remedy}")

    def adjust_node_pool(self, pool: Data, selected: Collection[str], found: Found) -> None:
        """Karpenter's own labels stay only if a job selects them, and never under Karpenter, which restricts them."""
        own = [key for key in pool["labels"] if key.startswith(("karpenter.sh/", HOSTNAME))]
        for key in own:
            if key != CAPACITY_TYPE and (found.node_autoscaler.kind == "karpenter" or key not in selected):
                del pool["labels"][key]
        if found.node_autoscaler.kind == "karpenter":
            pool["managed"] = False
            found.report.read("Karpenter uses the nodes that no NodePool owns, but never adds or removes them.")


class KarpenterPodReader(PodReader):
    def job_fields(self, pod: Pod, found: Found) -> Data:
        """Karpenter ignores a value that is neither true nor a duration."""
        value = (pod.annotation(DO_NOT_DISRUPT) or pod.annotation("karpenter.sh/do-not-evict")).text()
        with suppress(ValueError):
            return {"do_not_disrupt": parse_duration(value)}
        return {"do_not_disrupt": value == "true"}


class KarpenterStandIns(StandIns):
    boot_time = 60.0

    def seconds_until_removal(self, scenario: Scenario, pool: Pool) -> float:
        wait = NodePoolSettings.of(pool).consolidate_after
        return wait if isinstance(wait, float) else 0

    def pool_selector(self, pool: Pool) -> dict[str, str]:
        return {NODE_POOL: pool.name} if re.fullmatch(r"[\w.-]+", pool.name) else {}
