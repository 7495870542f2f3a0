"""The head node of a Ray cluster."""

from ...scenario.model.pool_machines import ClusterSpec, Machine, Machines
from .settings import RaySettings


class RayMachines(Machines):
    def head(self, scenario: ClusterSpec) -> Machine:
        settings = RaySettings.of(scenario.autoscaler)
        return Machine("", settings.head, settings.head, settings.head_price_per_hour)
