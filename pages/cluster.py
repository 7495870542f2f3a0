"""The Cluster page: the stack, pools of nodes and their autoscaler, and Ray clusters."""

from engine.api.forms import RAY_CLUSTERS, Feature, blind_to_nodes
from pages.widgets.editors.faults_tab import faults_tab
from pages.widgets.editors.instance_types_tab import instance_types_tab
from pages.widgets.editors.nodes_tab import nodes_tab
from pages.widgets.editors.page import editor_page
from pages.widgets.editors.pools_tab import pools_tab
from pages.widgets.editors.ray_clusters_tab import ray_clusters_tab
from pages.widgets.editors.stack import POOLS_TAB, RAY_TAB
from pages.widgets.shell import start_page
from pages.widgets.state import current_scenario

start_page("Cluster")
scenario = current_scenario()
for_ray = {RAY_TAB: ray_clusters_tab} if scenario.has(Feature.PODS) else {}
for_pods = {} if blind_to_nodes(scenario) else {"Named nodes": nodes_tab}
editor_page(
    "Cluster",
    "Click a layer to edit it. A **node** is one machine, and a **pool** is a group of similar nodes. The "
    "**autoscaler** adds nodes when {ask}s are waiting for room, and removes them when they are no longer needed.",
    note_paths=(
        *("pools", "instance_types", "autoscaler", "faults", "scheduler.kind"),
        rf"{RAY_CLUSTERS}\[[^\]]*\](?!\.jobs|\.actions)",
    ),
    tabs={POOLS_TAB: pools_tab, **for_ray, **for_pods, "Instance types": instance_types_tab, "Faults": faults_tab},
)
