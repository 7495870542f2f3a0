"""What the editors say about Cluster Autoscaler."""

from ...scenario.editing.system_part import Editing
from ...scenario.forms.system_part import Coverage, Forms
from ...scenario.model.scenario import Scenario


class ClusterAutoscalerEditing(Editing):
    nouns = {
        "autoscaler.scale_down_unneeded_time": "scale-down unneeded time",
        "autoscaler.scale_down_delay_after_add": "scale-down delay after a scale-up",
        "autoscaler.scale_down_delay_after_delete": "scale-down delay after a removal",
        "autoscaler.scale_down_utilization_threshold": "scale-down utilisation threshold",
        "autoscaler.scale_down_gpu_utilization_threshold": "scale-down GPU utilisation threshold",
        "autoscaler.max_scale_down_parallelism": "number of nodes removed at once",
        "autoscaler.max_drain_parallelism": "number of nodes drained at once",
        "autoscaler.max_nodes_per_scaleup": "number of nodes added at once",
        "autoscaler.expendable_pods_priority_cutoff": "priority below which pods are expendable",
    }


class ClusterAutoscalerForms(Forms):
    def autoscaler_coverage(self, scenario: Scenario) -> Coverage:
        return Coverage(
            "node groups, expanders and scale-down timers. It adds nodes only for pods that the scheduler marks "
            "unschedulable"
        )
