"""Writes KubeRay's objects, and the values of its Helm chart."""

from ....formats.writing.formats import Format
from ....scenario.model.scenario import Scenario
from . import child_clusters, helm_values, worker_groups


class KubeRayFile(worker_groups.RayClusterFile):
    def suits(self, scenario: Scenario) -> bool:
        return bool(scenario.ray_clusters) or super().suits(scenario)

    def for_scenario(self, scenario: Scenario) -> Format:
        return child_clusters.ChildClustersFile() if scenario.ray_clusters else self

    def alternatives(self) -> tuple[Format, ...]:
        return (helm_values.HelmValuesFile(self),)
