"""A call to the Vertex AI SDK that creates the cluster."""

import json
import re
from collections.abc import Iterator

from ...formats.writing.formats import CodeFormat
from ...formats.writing.losses import losses
from ...formats.writing.spelling import cheapest_type, cluster_name
from ...machines.catalogue import catalogue
from ...notation.errors import refuse
from ...notation.phrases import some_of
from ...scenario.model.cluster import Autoscaler, Pool
from ...scenario.model.scenario import Scenario
from ..ray.reading.node_configs import FILL_IN
from ..ray.writing.clusters import with_head_pool_as_head
from .pools import is_merged_with_head, machine_spec, takes_accelerators
from .reading.accelerators import mismatch
from .reading.persistent_resources import DEFAULT_MACHINE
from .settings import VertexPoolSettings, VertexSettings

_BUILT_IN = {
    "L4": "NVIDIA_L4",
    "A100": "NVIDIA_TESLA_A100",
    "A100-80GB": "NVIDIA_A100_80GB",
    "H100-80GB": "NVIDIA_H100_80GB",
    "RTX6000": "NVIDIA_RTX_PRO_6000",
}
"""Vertex AI wants the GPUs that are built into a machine named again, under these names."""


def _snippet(scenario: Scenario) -> tuple[str, list[str]]:
    """The code, and notes on it. Names from the scenario are in it only as string literals."""
    settings = VertexSettings.of(scenario.autoscaler)
    notes: list[str] = []
    is_auto = settings.mode == "auto"
    pools = [_for_the_sdk(scenario, pool, notes) for pool in scenario.pools]
    head = settings.head_machine_type or _spare_machine(scenario, pools)
    if not settings.head_machine_type:
        notes.append(f"The scenario names no machine for the head, so it is {head}.")
    # The SDK would take a count of 0 for a pool of its own.
    listed = [pool for pool in pools if is_auto or pool.initial_nodes or not is_merged_with_head(scenario, pool)]
    lines = [
        "import vertex_ray",
        "from google.cloud import aiplatform",
        f"from vertex_ray import {'AutoscalingSpec, ' if is_auto else ''}Resources",
        "",
        f"aiplatform.init(project={_literal(FILL_IN)}, location={_literal('us-central1')})",
        "",
        "worker_node_types = {",
        *(line for pool in listed for line in _worker(scenario, pool, is_auto)),
        "}",
        "cluster = vertex_ray.create_ray_cluster(",
        f"    cluster_name={_literal(cluster_name(scenario))},",
        f"    head_node_type=Resources({', '.join(_machine(scenario, Pool(name='head', machine_type=head)))}),",
        "    worker_node_types=list(worker_node_types.values()),",
        *([f'    network="projects/{FILL_IN}/global/networks/{FILL_IN}",'] if settings.vpc_peering else []),
        ")",
    ]
    notes.append(f"Replace each {FILL_IN}, and check the location.")
    specs = [machine_spec(scenario, pool) for pool in pools]
    if alike := some_of(pool.name for pool, spec in zip(pools, specs, strict=True) if specs.count(spec) > 1):
        notes.append(f"The SDK refuses two worker types with the same machine. Merge these, or change one: {alike}.")
    notes += _accelerator_notes(scenario, pools)
    held = Autoscaler.model_validate(settings.model_dump(include={"kind", "mode", "vpc_peering", "head_machine_type"}))
    pairs = [
        (pool.model_copy(update={"machine_type": given.machine_type}), given)
        for pool, given in zip(scenario.pools, pools, strict=True)
    ]
    return "\n".join(lines) + "\n", notes + losses(scenario, [(settings, held), *pairs])


def _for_the_sdk(scenario: Scenario, pool: Pool, notes: list[str]) -> Pool:
    """The pool with only what the SDK takes."""
    fields = pool.model_dump(include={"name", "machine_type", "accelerator_type", "accelerator_count"})
    fields |= {"min": pool.min, "max": pool.max} if scenario.autoscaler.scales else {"initial": pool.initial_nodes}
    if not pool.machine_type:
        if not (choice := cheapest_type(scenario, "gcp", pool.resources)):
            message = "No Google Cloud machine in the catalogue is as large. Give the pool a machine_type."
            raise refuse(f"pools[{pool.name}].resources", message)
        notes.append(f"Vertex AI needs a machine type, so {pool.name} gets {choice.name}, the cheapest that fits.")
        fields["machine_type"] = choice.name
    return Pool.model_validate(fields)


def _accelerator_notes(scenario: Scenario, pools: list[Pool]) -> Iterator[str]:
    for pool in pools:
        machine = catalogue(scenario)[pool.machine_type or DEFAULT_MACHINE]
        own = VertexPoolSettings.of(pool)
        is_attached = own.accelerator_count and not machine.resources.get("gpu")
        if is_attached and (reason := mismatch(own.accelerator_type or "", own.accelerator_count, machine)):
            yield f"Vertex AI would refuse the pool {pool.name}, because {reason}. Change it."


def _spare_machine(scenario: Scenario, pools: list[Pool]) -> str:
    """Workers of the head's type would be merged with it."""
    used = {pool.machine_type for pool in pools}
    plain = (
        each.name for each in catalogue(scenario).values() if takes_accelerators(each) and each.resources["cpu"] >= 8
    )
    return next((name for name in (DEFAULT_MACHINE, *plain) if name not in used), DEFAULT_MACHINE)


def _worker(scenario: Scenario, pool: Pool, is_auto: bool) -> list[str]:
    limits = f"autoscaling_spec=AutoscalingSpec(min_replica_count={pool.min}, max_replica_count={pool.max})"
    arguments = [*_machine(scenario, pool), limits if is_auto else f"node_count={pool.initial_nodes}"]
    return [f"    {_literal(pool.name)}: Resources(", *(f"        {each}," for each in arguments), "    ),"]


def _machine(scenario: Scenario, pool: Pool) -> list[str]:
    instance, own = catalogue(scenario)[pool.machine_type or DEFAULT_MACHINE], VertexPoolSettings.of(pool)
    count = int(instance.resources.get("gpu", own.accelerator_count))
    model = own.accelerator_type or _BUILT_IN.get(instance.gpu_model, FILL_IN)
    attached = [f"accelerator_type={_literal(model)}", f"accelerator_count={count}"] if count else []
    return [f"machine_type={_literal(instance.name)}", *attached]


def _literal(text: str) -> str:
    """For printable text, JSON's spelling is Python's too."""
    return json.dumps(text, ensure_ascii=False)


class SdkSnippet(CodeFormat):
    key, title, file_name, autoscaler = "vertex", "Vertex AI SDK snippet", "create_cluster.py", "vertex"
    language = "python"
    prepared = staticmethod(with_head_pool_as_head)
    write = staticmethod(_snippet)

    def without_settings(self, code: str) -> str:
        return re.sub(r'(?<=_count=)\d+|(?<=_type=)"[^"]*"', "", code)
