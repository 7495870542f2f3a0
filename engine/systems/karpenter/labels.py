"""The labels that a NodePool can give its nodes, beyond those that an instance type decides."""

import re
from collections.abc import Iterable

from ...machines import aws
from ...notation.label_selectors import parse_selector
from ...scenario.model.cluster import Pool
from ...scenario.model.pods import ZONE
from ...scenario.model.workload import Job
from .requirements import ANY, Requirements, Values, combined, of_labels, of_tests
from .settings import NodeClassSettings, NodePoolSettings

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

_USUAL_ZONES = {"aws": "us-east-1{}", "gcp": "us-central1-{}", "azure": "eastus-{}", "other": "zone-{}"}
_ZONE_NAME = re.compile(r"([a-z]{2}(?:-[a-z]+)+-[0-9])[a-z]|([a-z]+-[a-z]+[0-9]+)-[a-z]|([a-z]{4,}[0-9]?)-[1-3]")
"""It gives the region of a zone of AWS, Google Cloud or Azure."""
WELL_KNOWN = (ZONE, REGION, "topology.k8s.aws/zone-id", "karpenter.k8s.aws/ec2nodeclass")
"""A pod may select these, and an instance type's labels, although its NodePool does not mention them."""


def pool_requirements(pool: Pool) -> Requirements:
    own = (each for each in of_tests(NodePoolSettings.of(pool).requirements) if each[0] not in pool.labels)
    regions = set(map(region_of, pool.zones))
    region = {REGION: only} if len(regions) == 1 and (only := regions.pop()) else {}
    labels = of_labels({NODE_POOL: pool.name, **LIFECYCLE_LABELS, **region, **pool.labels})
    return with_current_keys([*own, *labels])


def with_current_keys(requirements: Iterable[tuple[str, Values]]) -> Requirements:
    return combined((OLDER_KEYS.get(key, key), values) for key, values in requirements)


def older_keys_used(jobs: Iterable[Job]) -> tuple[str, ...]:
    used: set[str] = set()
    for job in jobs:
        used.update(job.label_selector)
        used.update(each.key for term in job.node_affinity for each in parse_selector(term.selector))
    return tuple(key for key in OLDER_KEYS if key in used)


def with_zones(pool: Pool, pools: Iterable[Pool]) -> Pool:
    """It launches in its `zones`, or in those that it requires, or else in those of the cluster's region."""
    allowed = dict(pool_requirements(pool)).get(ZONE, ANY)
    zones = pool.zones or allowed.listed or _cluster_zones(pools, NodeClassSettings.of(pool).cloud)
    return pool.model_copy(update={"zones": tuple(filter(allowed.allows, zones))})


def region_of(zone: str) -> str | None:
    return next(filter(None, match.groups())) if (match := _ZONE_NAME.fullmatch(zone)) else None


def _cluster_zones(pools: Iterable[Pool], cloud: str) -> list[str]:
    """Three zones of the first region that the scenario names, and any others that NodePools' nodes are in."""
    named: dict[str, None] = {}
    in_use: set[str] = set()
    regions: list[str] = []
    for pool in pools:
        requirements = dict(pool_requirements(pool))
        of_nodes = dict.fromkeys(node.labels[ZONE] for node in pool.nodes if ZONE in node.labels)
        named |= dict.fromkeys([*pool.zones, *sorted(requirements.get(ZONE, ANY).named)]) | of_nodes
        regions += requirements.get(REGION, ANY).listed
        in_use.update(of_nodes if NodePoolSettings.of(pool).managed else ())
    region = next(filter(None, [*map(region_of, named), *regions]), None)
    if in_use and not region:
        return sorted(in_use)
    pattern = region + ("{}" if cloud == "aws" else "-{}") if region else _USUAL_ZONES[cloud]
    return sorted({*map(pattern.format, "123" if cloud == "azure" else "abc"), *in_use})
