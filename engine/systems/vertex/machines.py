"""The machines of a Ray cluster on Vertex AI: attached accelerators, a head that runs no tasks, and merged pools."""

from ...machines.catalogue import InstanceType, accelerator_prices, catalogue
from ...scenario.model.cluster import Pool
from ...scenario.model.pool_machines import ClusterSpec, Machine, Machines
from ..ray.settings import RaySettings
from .pools import is_merged_with_head
from .settings import VertexPoolSettings, VertexSettings


class VertexMachines(Machines):
    def of_type(self, scenario: ClusterSpec, pool: Pool, instance: InstanceType) -> Machine:
        own = VertexPoolSettings.of(pool)
        if (count := own.accelerator_count) and not instance.resources.get("gpu"):
            each = accelerator_prices().get(own.accelerator_type or "", 0)
            instance = instance.with_gpus(count, each, scenario.autoscaler.spot_discount)
        return super().of_type(scenario, pool, instance)

    def head(self, scenario: ClusterSpec) -> Machine:
        named = catalogue(scenario).get(VertexSettings.of(scenario.autoscaler).head_machine_type or "")
        size = named.resources if named else {}
        price = RaySettings.of(scenario.autoscaler).head_price_per_hour or (named.price_per_hour if named else 0)
        return Machine(named.name if named else "", size, {**size, "cpu": 0}, price)

    def as_served(self, scenario: ClusterSpec, pool: Pool) -> Pool:
        """Its counts are of workers only."""
        changes: dict[str, int | None] = {"idle_timeout": None, "priority": 0}
        if VertexSettings.of(scenario.autoscaler).mode == "auto" and is_merged_with_head(scenario, pool):
            counts = {"min": pool.min, "max": pool.max, "initial": pool.initial}
            changes |= {field: count and count - 1 for field, count in counts.items()}
        return pool.model_copy(update=changes)
