"""What a launcher file's `node_config` says of a machine, under each provider's own keys."""

import math
import re
from dataclasses import dataclass, field

from ....formats import Found, Value
from ....formats.instance_types import named_type
from ....machines.catalogue import InstanceType, accelerator_prices
from ....scenario.model.scenario import Scenario

FILL_IN = "FILL_IN"
"""Where an exported file needs something that a scenario does not have."""
WITHOUT_LOOKUP = ("gcp", "azure", "aliyun", "vsphere")
"""The providers for which the launcher does not fill in a node type's resources from its machine."""

_MEMORY_SHARE = 0.7
"""Ray keeps the rest for its object store."""
_NEURON_CORES = {
    **{"trn1.2xlarge": 2, "trn1.32xlarge": 32, "trn1n.32xlarge": 32},
    **{"inf2.xlarge": 2, "inf2.8xlarge": 2, "inf2.24xlarge": 12, "inf2.48xlarge": 24},
}
_ONE_CORE_TPUS = ("v5litepod", "v6e")
_TOPOLOGY = re.compile(r"[0-9]{1,3}(x[0-9]{1,3}){0,2}")


@dataclass
class NodeConfig:
    machine_type: str | None = None
    resources: dict[str, float] = field(default_factory=dict)
    """What Ray detects on the machine."""
    price_per_hour: float | None = None
    has_attached_gpus: bool = False
    is_spot: bool = False


def detected(size: dict[str, float]) -> dict[str, float]:
    return {name: int(amount * _MEMORY_SHARE) if name == "memory" else amount for name, amount in size.items()}


def machine_name(config: Value) -> Value:
    return config["InstanceType"] or config["machineType"] or config["azure_arm_parameters"]["vmSize"]


def read_node_config(config: Value, name: str, found: Found) -> NodeConfig:
    if pod := config["pod"]["spec"] or config["spec"]:
        return NodeConfig(resources=detected(_pod_size(pod)))
    node = NodeConfig(is_spot=is_spot(config))
    spelt = machine_name(config).text().rpartition("/")[2]
    instance: InstanceType | None = named_type(found, config, spelt.lower()) if spelt else None
    if instance:
        node.machine_type, node.resources = instance.name, detected(instance.resources)
        node.resources |= _aws_accelerators(instance)
        node.price_per_hour = instance.price(spot=node.is_spot, discount=_spot_discount(found))
    elif spelt not in ("", FILL_IN):
        found.report.ignored(
            "The catalogue lacks an instance type. Import a CSV file with its size and price.", f"{name}: {spelt}"
        )
    if config["acceleratorType"] or config["acceleratorConfig"]:
        found.report.ignored("A TPU slice is treated as one node with the resources that it declares.", name)
        node.resources[f"TPU-{_tpu_type(config)}-head"] = 1
    if "gpu" not in node.resources:  # Where they are built in, guestAccelerators only repeats them.
        _attach(config["guestAccelerators"], node, name, found)
    return node


def _spot_discount(found: Found) -> float:
    return (found.opened or Scenario()).autoscaler.spot_discount


def _aws_accelerators(instance: InstanceType) -> dict[str, float]:
    if cores := _NEURON_CORES.get(instance.name):
        return {"neuron_cores": cores, "accelerator_type:aws-neuron-core": 1}
    if instance.cloud == "aws" and instance.gpu_model and "gpu" in instance.resources:
        return {f"accelerator_type:{instance.gpu_model}": 1}
    return {}


def _tpu_type(config: Value) -> str:
    """Such as `v4-8`, whose number counts cores."""
    if config["acceleratorType"]:
        return config["acceleratorType"].text()
    shape = config["acceleratorConfig"]
    generation = shape["type"].required("type: V4").text().lower().replace("_", "")
    if not _TOPOLOGY.fullmatch(topology := shape["topology"].text()):
        raise shape["topology"].refuse("This is not the shape of a TPU slice. Write it like 2x2x1.")
    chips = math.prod(map(int, topology.split("x")))
    return f"{generation}-{chips if generation in _ONE_CORE_TPUS else 2 * chips}"


def is_spot(config: Value) -> bool:
    # Google's API has one mapping under `scheduling`, and Ray's examples have a list of them.
    policies = [*config["scheduling"].as_list(), config["schedulingConfig"]]
    words = [each["provisioningModel"] for each in policies]
    words += [config["InstanceMarketOptions"]["MarketType"], config["azure_arm_parameters"]["priority"]]
    flags = [each[key] for each in policies for key in ("preemptible", "spot")]
    return any(word.text().lower() == "spot" for word in words) or any(flag.flag() for flag in flags)


def _attach(accelerators: Value, node: NodeConfig, name: str, found: Found) -> None:
    for each in accelerators:
        if not (count := each["acceleratorCount"].integer()):
            continue
        model = each["acceleratorType"].text().rpartition("/")[2]
        node.resources["gpu"] = node.resources.get("gpu", 0) + count
        node.has_attached_gpus = True
        if (price := accelerator_prices().get(model.upper().replace("-", "_"))) is None:
            found.report.ignored("Attached GPUs that the catalogue lacks cost nothing here.", f"{name}: {model}")
        elif node.price_per_hour is not None:
            share = 1 - _spot_discount(found) if node.is_spot else 1
            node.price_per_hour = round(node.price_per_hour + count * price * share, 6)


def _pod_size(pod: Value) -> dict[str, float]:
    """Ray's Kubernetes provider takes the lesser of the first container's request and limit, rounded up."""
    size: dict[str, float] = {}
    for container in list(pod["containers"])[:1]:
        for key, part in container["resources"]["requests"].items() + container["resources"]["limits"].items():
            name = "gpu" if "gpu" in key.lower() else key
            if part and name in ("cpu", "memory", "gpu"):
                size[name] = min(math.ceil(part.quantity(name)), size.get(name, math.inf))
    return size
