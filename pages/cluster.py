"""The Cluster page: pools of nodes and their autoscaler."""

from pages.widgets.editors.faults_tab import faults_tab
from pages.widgets.editors.instance_types_tab import instance_types_tab
from pages.widgets.editors.page import editor_page
from pages.widgets.editors.pools_tab import pools_tab
from pages.widgets.shell import start_page

start_page("Cluster")
editor_page(
    "Cluster",
    "A **node** is one machine, and a **pool** is a group of identical nodes. The **autoscaler** adds nodes when "
    "{ask}s are waiting for room, and removes them when they are no longer needed.",
    note_paths=("pools", "instance_types", "autoscaler", "faults", "scheduler.kind"),
    tabs={"Pools and autoscaler": pools_tab, "Instance types": instance_types_tab, "Faults": faults_tab},
)
