"""Reads the Ray cluster launcher's YAML, and the output of `ray status`."""

import math
from collections.abc import Collection

from ....formats import Data, Found, Importer, Value
from ....formats.importers import StandIns
from ....scenario.model.cluster import Pool
from ....scenario.model.scenario import Scenario
from ..settings import RayPoolSettings, RaySettings
from .clusters import is_marker
from .launcher import LAUNCHER
from .status import STATUS, Statuses, as_document, read_as_cluster
from .status_text import parse_status


class RayImporter(Importer):
    readers = (LAUNCHER, STATUS)
    guide = "Ray", "The cluster launcher's YAML, or the output of `ray status -v`"
    repeats_keys_beside = ("cluster_name",)

    def document_in(self, file: str, text: str) -> Value | None:
        return as_document(status) if (status := parse_status(file, text)) else None

    def after_workloads(self, found: Found) -> None:
        if (statuses := found.shared(Statuses)) and not found.is_kubernetes:
            read_as_cluster(statuses.pop(), found)

    def adjust_node_pool(self, pool: Data, selected: Collection[str], found: Found) -> None:
        if found.node_autoscaler.kind == "ray" and any(amount % 1 for amount in pool["resources"].values()):
            pool["resources"] = {name: math.ceil(amount) for name, amount in pool["resources"].items()}
            found.report.assumed("Ray's autoscaler takes whole numbers, so resources are rounded up.", pool["name"])


class RayStandIns(StandIns):
    is_marker = staticmethod(is_marker)

    def seconds_until_removal(self, scenario: Scenario, pool: Pool) -> float:
        return RayPoolSettings.of(pool).idle_timeout or RaySettings.of(scenario.autoscaler).idle_timeout
