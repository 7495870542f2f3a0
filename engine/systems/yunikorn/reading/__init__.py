"""Reads YuniKorn's queue configuration, its REST replies and state dump, and its labels and annotations."""

from ....formats import Found, Importer
from ....scenario.model.scenario import Scenario
from . import config, placement, replies
from .applications import YuniKornPodReader, join_applications
from .cluster_state import read_replies
from .created_queues import create_example_queues, list_created_queues

__all__ = ["YuniKornImporter", "YuniKornPodReader"]


class YuniKornImporter(Importer):
    readers = (config.READER, config.GZIP_READER, replies.READER, placement.NAMESPACE_READER)
    guide = "YuniKorn", "queues.yaml, Helm values, a state dump or `kubectl get cm yunikorn-configs -n yunikorn -oyaml`"
    kubectl_get = ("configmaps -A --field-selector metadata.name=yunikorn-configs",)
    scheduler_settings = ("node_sort", "quota_preemption")
    after_workloads = staticmethod(join_applications)

    def before_workloads(self, found: Found) -> None:
        read_replies(found)
        if found.queue_tree.is_configured or found.shared(replies.Replies):
            found.show_scheduler("yunikorn", "the files hold its configuration")

    def list_new_queues(self, found: Found) -> None:
        list_created_queues(found)
        if not found.jobs:
            create_example_queues(found)

    def check_scenario(self, scenario: Scenario, found: Found) -> None:
        placement.report_closed_queues(dict.fromkeys(job.queue for job in scenario.jobs), found)
