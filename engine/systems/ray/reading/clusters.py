"""What the readers of Ray clusters share."""

import math
import re

from ....formats import Data, Found, Value
from ....formats.resource_names import KUBERNETES_NAMES

RAY_NAMES = KUBERNETES_NAMES | {"cpu": "CPU", "gpu": "GPU"}
HEAD_POOL = "headgroup"
"""KubeRay's own name for it. Only an autoscaler has a head, so that of a cluster without one is a pool of one node."""
RAY_CLUSTER = "The Ray cluster"
"""How each line on a whole cluster that stays in the scenario begins, so that a corrected file clears the line."""
NO_HEAD_PRICE = f"{RAY_CLUSTER}'s head costs nothing here, because the file does not give its price."
FIRST_WITH_PRIORITY = (2, 56)
USUAL_CPUS = 4

_RELEASE = re.compile(r"(\d{1,2})\.(\d{1,3})")
_TPU_HEAD = re.compile(r"TPU-.+-head")
_NOT_ASKED_FOR = "object_store_memory"


def release(text: str) -> tuple[int, int] | None:
    """Of a version or image tag such as `2.9.0-py310`."""
    match = _RELEASE.match(text)
    return (int(match[1]), int(match[2])) if match else None


def is_marker(resource: str) -> bool:
    """Whether Ray adds it only so that a task can ask for a kind of node."""
    return resource.startswith("accelerator_type:") or bool(_TPU_HEAD.fullmatch(resource))


def declared_resources(declared: Value) -> dict[str, float]:
    """Ray's autoscaler takes whole numbers only."""
    return {name: math.ceil(amount) for name, amount in declared.resources().items() if name != _NOT_ASKED_FOR}


def with_cpus(resources: dict[str, float], path: str, name: str, found: Found) -> dict[str, float]:
    """With a stand-in, marked at that setting path, if the file does not give the node's CPUs."""
    if "cpu" not in resources:
        found.stand_ins.append(path)
        found.report.assumed(f"A node whose CPUs the file does not give has {USUAL_CPUS} CPUs.", name)
    return {"cpu": USUAL_CPUS} | resources


def add_pool(origin: Value, pool: Data, found: Found) -> str:
    name = found.add_pool(origin, pool)
    found.pools[name].data["resources"] = with_cpus(pool["resources"], f"pools[{name}].resources", name, found)
    return name


def set_cluster(found: Found, origin: Value, name: str, settings: Data) -> None:
    """Settings of kind `none` are those of a cluster that does not scale."""
    earlier = found.autoscaler.data["kind"] if found.autoscaler else None
    if "ray" in found.schedulers_shown:
        found.report.assumed("A scenario has one Ray cluster, so the workers of several share one autoscaler.")
    if earlier == "none":
        found.autoscaler = None
    if earlier != "ray" or settings["kind"] != "none":
        found.set_autoscaler(origin, settings)
    found.show_scheduler("ray", "the files describe a Ray cluster")
    found.report.subjects[RAY_CLUSTER] = False
    if name:
        found.other_fields.setdefault("name", name)
