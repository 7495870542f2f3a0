"""What the editors say about Cluster Autoscaler."""

from ...scenario.editing.system_part import Editing
from ...scenario.forms.system_part import Coverage, Forms
from ...scenario.model.scenario import Scenario
from .settings import ClusterAutoscalerSettings
from .similar_groups import is_compared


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
        "autoscaler.scale_down_delay_after_failure": "scale-down delay after a failed drain",
        "autoscaler.blocking_system_pod_timeout": "age at which a kube-system pod may be evicted",
        "autoscaler.expendable_pods_priority_cutoff": "priority below which pods are expendable",
    }

    def reads_node_label(self, scenario: Scenario, key: str) -> bool:
        settings = ClusterAutoscalerSettings.of(scenario.autoscaler)
        if not (settings.balance_similar_node_groups and is_compared(key, settings)):
            return False
        return bool(settings.balancing_label) or len({pool.labels.get(key) for pool in scenario.pools}) > 1


class ClusterAutoscalerForms(Forms):
    def autoscaler_coverage(self, scenario: Scenario) -> Coverage:
        return Coverage(
            "node groups with their zones and DaemonSets, expanders, balancing, the placement rules, scale-down "
            "timers, disruption budgets and the pods that keep a node. It adds nodes only for pods that the scheduler "
            "marks unschedulable"
        )
