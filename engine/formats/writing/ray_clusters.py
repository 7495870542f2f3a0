"""What the writers of Ray clusters share."""

from ...scenario.model import Scenario
from ..ray.kuberay import HEAD_POOL
from .draft import Draft

_RAY_NAMES = {"cpu": "CPU", "gpu": "GPU"}


def ray_name(resource: str) -> str:
    return _RAY_NAMES.get(resource, resource)


def with_head_pool_as_head(scenario: Scenario) -> Scenario:
    """A KubeRay cluster that was imported without an autoscaler, and given one since, still has its head as a pool."""
    head = next((pool for pool in scenario.pools if pool.name == HEAD_POOL), None)
    if head is None or not scenario.autoscaler.has_head:
        return scenario
    pools = tuple(pool for pool in scenario.pools if pool is not head)
    settings = scenario.autoscaler.model_copy(update={"head": head.resources})
    return scenario.model_copy(update={"pools": pools, "autoscaler": settings})


def note_version(draft: Draft, remedy: str) -> None:
    wanted, written = draft.wanted.autoscaler, draft.read().autoscaler
    if wanted.kind == "ray" and wanted.version != written.version:
        draft.notes.append(
            f"The file gives version {written.version} of Ray's autoscaler, not {wanted.version}. {remedy}"
        )
        draft.restate(version=written.version)
