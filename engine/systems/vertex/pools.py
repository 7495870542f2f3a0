"""How Vertex AI treats a scenario's pools and Ray's settings."""

from ...machines.catalogue import InstanceType, catalogue
from ...scenario.model.cluster import Autoscaler, Pool
from ...scenario.model.pool_machines import ClusterSpec, as_served
from ...scenario.model.scenario import Scenario
from .node_ceiling import ceiling
from .settings import VertexPoolSettings, VertexSettings

UPSCALING_SPEED = 1.0
IDLE_TIMEOUT = 300.0


def with_fixed_settings(scenario: Scenario) -> Scenario:
    """The scenario as Ray's autoscaler inside the service sees it: users can change none of Ray's settings."""
    fixed = {"kind": "vertex", "upscaling_speed": UPSCALING_SPEED, "idle_timeout": IDLE_TIMEOUT}
    return scenario.model_copy(update={"autoscaler": Autoscaler.model_validate(fixed)})


def takes_accelerators(instance: InstanceType) -> bool:
    return instance.name.startswith("n1-")


def machine_spec(scenario: ClusterSpec, pool: Pool) -> tuple[str, str | None, int] | None:
    """The machine type and accelerators, by which the service tells pools apart. None if the pool names no type."""
    if not pool.machine_type:
        return None
    named, own = catalogue(scenario).get(pool.machine_type), VertexPoolSettings.of(pool)
    if own.accelerator_count and not (named and named.resources.get("gpu")):
        return pool.machine_type, own.accelerator_type, own.accelerator_count
    return pool.machine_type, None, 0


def is_merged_with_head(scenario: ClusterSpec, pool: Pool) -> bool:
    """The service puts the head in the first pool that has the head's machine spec."""
    head = (VertexSettings.of(scenario.autoscaler).head_machine_type, None, 0)
    alike = (
        each.name for each in scenario.pools if each.machine_type == head[0] and machine_spec(scenario, each) == head
    )
    return pool.machine_type == head[0] and next(alike, None) == pool.name


def nodes_at_creation(scenario: Scenario) -> int:
    """The count includes the head."""
    return 1 + sum(as_served(scenario, pool).initial_nodes for pool in scenario.pools)


def node_ceiling(scenario: Scenario) -> int | None:
    """The most nodes, with the head. The service documents a ceiling only for manual scaling, so it binds only that."""
    settings = VertexSettings.of(scenario.autoscaler)
    return ceiling(nodes_at_creation(scenario)) if settings.vpc_peering and settings.mode == "manual" else None
