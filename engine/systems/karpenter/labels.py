"""The labels that a NodePool can give its nodes, beyond those that an instance type decides."""

import re
from collections.abc import Iterable

from ...machines import aws
from ...scenario.model.cluster import Pool
from ...scenario.model.pods import ZONE
from .requirements import ANY, Requirements, Values, combined, of_labels, of_tests
from .settings import NodePoolSettings

NODE_POOL = "karpenter.sh/nodepool"
REGION = "topology.kubernetes.io/region"
OLDER_KEYS = {
    "failure-domain.beta.kubernetes.io/zone": ZONE,
    "failure-domain.beta.kubernetes.io/region": REGION,
    "beta.kubernetes.io/arch": "kubernetes.io/arch",
    "beta.kubernetes.io/os": "kubernetes.io/os",
    "beta.kubernetes.io/instance-type": aws.INSTANCE_TYPE,
}
"""Karpenter takes each for the label that replaced it, and a node has both."""
LIFECYCLE_LABELS = {"karpenter.sh/registered": "true", "karpenter.sh/initialized": "true"}

_DEFAULT_REGION = "us-east-1"
_AWS_ZONE = re.compile(r"([a-z]{2}(?:-[a-z]+)+-[0-9])[a-z]")
_CLOUD_KEYS = (ZONE, REGION, "topology.k8s.aws/zone-id", "karpenter.k8s.aws/ec2nodeclass")


def is_well_known(key: str) -> bool:
    """A pod may select such a label although its NodePool does not mention it."""
    return key in aws.MODELLED_LABELS or key in _CLOUD_KEYS or key.startswith("karpenter.k8s.aws/instance-")


def pool_requirements(pool: Pool) -> Requirements:
    """A pool that gives its own machine has that machine, whatever its requirements say of instance types."""
    has_choice = not (pool.resources or pool.machine_type)
    own = of_tests(NodePoolSettings.of(pool).requirements)
    kept = [(key, values) for key, values in own if has_choice or key not in aws.MODELLED_LABELS]
    labels = of_labels({NODE_POOL: pool.name, **LIFECYCLE_LABELS, **pool.labels})
    return with_current_keys([*(each for each in kept if each[0] not in pool.labels), *labels])


def with_current_keys(requirements: Iterable[tuple[str, Values]]) -> Requirements:
    return combined((OLDER_KEYS.get(key, key), values) for key, values in requirements)


def zones_of(pool: Pool, pools: Iterable[Pool]) -> tuple[str, ...]:
    """Where the pool may launch: its `zones`, or those that it requires, or else those of the cluster's region."""
    allowed = _allowed_zones(pool)
    return tuple(filter(allowed.allows, pool.zones or allowed.listed or _cluster_zones(pools)))


def region_of(zone: str) -> str | None:
    return match[1] if (match := _AWS_ZONE.fullmatch(zone)) else None


def _allowed_zones(pool: Pool) -> Values:
    return dict(pool_requirements(pool)).get(ZONE, ANY)


def _cluster_zones(pools: Iterable[Pool]) -> list[str]:
    """Zones a, b and c of the first region that the scenario names, and any others that nodes there are in."""
    named: list[str] = []
    in_use: list[str] = []
    regions: list[str | None] = []
    for pool in pools:
        requirements = dict(pool_requirements(pool))
        named += [*pool.zones, *sorted(requirements.get(ZONE, ANY).named)]
        regions += requirements.get(REGION, ANY).listed
        if NodePoolSettings.of(pool).managed:
            in_use += [node.labels[ZONE] for node in pool.nodes if ZONE in node.labels]
        named += [node.labels[ZONE] for node in pool.nodes if ZONE in node.labels]
    region = next(filter(None, [*map(region_of, named), *regions]), None)
    usual = [] if in_use and not region else [f"{region or _DEFAULT_REGION}{letter}" for letter in "abc"]
    return sorted({*usual, *in_use})
