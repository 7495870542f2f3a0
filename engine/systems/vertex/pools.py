"""What Vertex AI makes of a scenario's pools and of Ray's settings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...machines.catalogue import catalogue
from ...scenario.model.cluster import Autoscaler, Pool
from .node_ceiling import ceiling

if TYPE_CHECKING:
    from ...scenario.model.scenario import Scenario

UPSCALING_SPEED = 1.0
IDLE_TIMEOUT = 300.0


def with_fixed_settings(scenario: Scenario) -> Scenario:
    """As the Ray autoscaler inside the service sees it: nothing of Ray's can be set."""
    fixed = Autoscaler(kind="vertex", upscaling_speed=UPSCALING_SPEED, idle_timeout=IDLE_TIMEOUT)
    return scenario.model_copy(update={"autoscaler": fixed})


def as_served(scenario: Scenario, pool: Pool) -> Pool:
    """The pool as it runs, counting workers only. Under any other autoscaler it is as it was written."""
    if scenario.autoscaler.kind != "vertex":
        return pool
    changes: dict[str, int | None] = {"idle_timeout": None, "priority": 0}
    if scenario.autoscaler.mode == "auto" and is_merged_with_head(scenario, pool):
        counts = {"min": pool.min, "max": pool.max, "initial": pool.initial}
        changes |= {field: count and count - 1 for field, count in counts.items()}
    return pool.model_copy(update=changes)


def machine_spec(scenario: Scenario, pool: Pool) -> tuple[str, str | None, int] | None:
    """What the service tells pools apart by. A pool given by its resources alone is like no other."""
    if not pool.machine_type:
        return None
    named = catalogue(scenario).get(pool.machine_type)
    attached = pool.accelerator_count and not (named and named.resources.get("gpu"))
    return (
        (pool.machine_type, pool.accelerator_type, pool.accelerator_count) if attached else (pool.machine_type, None, 0)
    )


def is_merged_with_head(scenario: Scenario, pool: Pool) -> bool:
    head = (scenario.autoscaler.head_machine_type, None, 0)
    alike = (
        each.name for each in scenario.pools if each.machine_type == head[0] and machine_spec(scenario, each) == head
    )
    return pool.machine_type == head[0] and next(alike, None) == pool.name


def nodes_at_creation(scenario: Scenario) -> int:
    """With the head."""
    return 1 + sum(as_served(scenario, pool).initial_nodes for pool in scenario.pools)


def node_ceiling(scenario: Scenario) -> int | None:
    """With the head. The service documents it for manual scaling alone, so it binds only that."""
    settings = scenario.autoscaler
    return ceiling(nodes_at_creation(scenario)) if settings.vpc_peering and settings.mode == "manual" else None
