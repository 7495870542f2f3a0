"""The Cluster page: pools of nodes and their autoscaler."""

from engine.api.forms import blind_to_nodes
from pages.widgets.editors.faults_tab import faults_tab
from pages.widgets.editors.instance_types_tab import instance_types_tab
from pages.widgets.editors.nodes_tab import nodes_tab
from pages.widgets.editors.page import editor_page
from pages.widgets.editors.pools_tab import pools_tab
from pages.widgets.shell import start_page
from pages.widgets.state import current_scenario

start_page("Cluster")
for_pods = {} if blind_to_nodes(current_scenario()) else {"Named nodes": nodes_tab}
editor_page(
    "Cluster",
    "A **node** is one machine, and a **pool** is a group of similar nodes. The **autoscaler** adds nodes when "
    "{ask}s are waiting for room, and removes them when they are no longer needed.",
    note_paths=("pools", "instance_types", "autoscaler", "faults", "scheduler.kind"),
    tabs={"Pools and autoscaler": pools_tab, **for_pods, "Instance types": instance_types_tab, "Faults": faults_tab},
)
