"""Reads Kueue's objects and Configuration, and its labels on workloads."""

from ....formats import Data, Found, Importer, Value
from ....scenario.checks.system_notes import Notes
from ....scenario.model.queues import Queue
from ....scenario.model.scenario import Scenario
from . import configuration, dumps, queues
from .routes import Routes, route_open_jobs
from .schema import GROUP
from .stand_ins import KueueStandIns
from .tree import build_tree
from .workloads import KueuePodReader, queue_workloads

__all__ = ["KueueImporter", "KueuePodReader", "KueueStandIns"]

_KINDS = "clusterqueues,cohorts,resourceflavors,localqueues"


class KueueImporter(Importer):
    readers = (
        *queues.READERS,
        queues.PRIORITY_CLASS_READER,
        dumps.READER,
        queues.MISSPELT_READER,
        configuration.READER,
    )
    guide = "Kueue", f"Your queues' manifests and Helm values, or `kubectl get {_KINDS} -A -o yaml`"
    kubectl_get = (
        "configmaps -A --field-selector metadata.name=kueue-manager-config",
        f"{_KINDS},workloadpriorityclasses,workloads.{GROUP} -A",
    )
    after_workloads = staticmethod(queue_workloads)

    def before_workloads(self, found: Found) -> None:
        build_tree(found)
        if found.admission:
            found.shared(Routes).learn(Queue.model_validate(each.data) for each in found.queues.values())
        elif found.opened and found.admission_policy.kind == "kueue":
            found.shared(Routes).learn(found.opened.scheduler.queues)

    def queue_of_trace(self, label: str, place: Value, found: Found) -> Data:
        return found.shared(Routes).for_label(label, place, found)

    def after_merging(self, found: Found) -> None:
        if found.queue_moves is not None:
            route_open_jobs(found)

    def check_scenario(self, scenario: Scenario, found: Found) -> None:
        if scenario.admission.kind == "kueue":
            for note in Notes.of(scenario.admission.policy).on_admission(scenario):
                found.report.warning(str(note))
