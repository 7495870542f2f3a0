"""A trace does not say which taints its jobs tolerated, so its GPU jobs can be given those of a GPU pool."""

from collections.abc import Collection

from ...formats import Found
from ...notation.selectors import tolerates
from ...scenario.model.pool_machines import machines
from ...scenario.model.scenario import Scenario


def tolerate_gpu_pools(scenario: Scenario, tolerated: Collection[str], found: Found) -> tuple[str, ...]:
    """Gives the names of the pools that `tolerated` may name.

    A manifest always names its tolerations, if only as none, so its pods are left as they are.
    """
    jobs = [job for job in scenario.jobs if job.resources.get("gpu") and "tolerations" not in found.jobs[job.name].data]
    pools = [
        pool
        for pool in (scenario.pools if jobs else ())
        if not tolerates((), pool.taints) and any(each.resources.get("gpu") for each in machines(scenario, pool))
    ]
    tolerations: dict[str, None] = {}
    for pool in pools:
        if pool.name in tolerated:
            tolerations |= dict.fromkeys(taint.partition(":")[0] for taint in pool.taints)
            found.report.assumed("GPU jobs that name no tolerations are given those of a GPU pool.", pool.name)
    for pool in (pool for pool in pools if not tolerates(list(tolerations), pool.taints)):
        found.report.warning(
            f"GPU jobs that name no tolerations, as in a trace, cannot run in pool {pool.name}, which has the taint "
            f"{' and '.join(pool.taints)}. To give them its tolerations, tick its box on the Files page, or add "
            f"--tolerate {pool.name} to the command."
        )
    for job in jobs if tolerations else ():
        found.jobs[job.name].data["tolerations"] = list(tolerations)
    return tuple(pool.name for pool in pools)
