"""The instance types that a NodePool may buy, with their prices, labels and allocatable resources."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from ...machines import kubelet
from ...machines.aws import CAPACITY_TYPE, INSTANCE_TYPE, PREFIX
from ...machines.catalogue import Catalogue, InstanceType, catalogue
from ...machines.instance_type import ARCH
from ...machines.labels import label_values, type_label_keys, type_labels
from ...notation.errors import suggest
from ...scenario.model.cluster import Pool
from ...scenario.model.node_filters import OpenLabels
from ...scenario.model.pods import ZONE
from ...scenario.model.pool_machines import ClusterSpec, Machine, Machines, asked_resources
from .labels import OLDER_KEYS, WELL_KNOWN, older_keys_used, pool_requirements, with_zones
from .requirements import ANY, Values, holds
from .settings import NODES, KarpenterSettings, NodeClassSettings, NodePoolSettings, Requirement

_NAMING_LABELS = ("instance-type", "-family", "-category", "sku-name")
_CAPACITY_TYPES = {True: "spot", False: "on-demand"}


class KarpenterMachines(Machines):
    def of_pool(self, scenario: ClusterSpec, pool: Pool) -> list[Machine]:
        if not has_own_machine(pool):
            return list(_offerings(_setup(scenario, pool)))
        if pool.machine_type or not NodePoolSettings.of(pool).managed:
            return super().of_pool(scenario, pool)
        setup = _setup(scenario, pool)
        slots = {} if setup.kubelet.max_pods is None else {kubelet.PODS: setup.kubelet.max_pods}
        labels = _node_labels(setup, {}, spot=pool.spot)
        own = Machine("", pool.resources, pool.resources | slots, pool.price_per_hour, pool.spot, labels)
        return [own.less(setup.overhead)]

    def of_type(self, scenario: ClusterSpec, pool: Pool, instance: InstanceType) -> Machine:
        if not NodePoolSettings.of(pool).managed:
            return super().of_type(scenario, pool, instance)
        setup = _setup(scenario, pool)
        return _offering(setup, instance, _sized(setup, instance), type_labels(instance), spot=pool.spot)

    def as_served(self, scenario: ClusterSpec, pool: Pool) -> Pool:
        return with_zones(pool, scenario.pools) if NodePoolSettings.of(pool).managed else pool

    def open_labels(self, scenario: ClusterSpec, pool: Pool) -> OpenLabels:
        if not NodePoolSettings.of(pool).managed:
            return super().open_labels(scenario, pool)
        pool = with_zones(pool, scenario.pools)
        values = dict.fromkeys(WELL_KNOWN, ANY) | dict(pool_requirements(pool)) | {ZONE: Values.among(pool.zones)}
        values = {key: each for key, each in values.items() if key not in type_keys(pool)}
        values |= {older: values[key] for older, key in OLDER_KEYS.items() if key in values}
        return {key: each.as_selector(key) for key, each in values.items()}

    def capacity_limits(self, pool: Pool) -> Mapping[str, float]:
        return NodePoolSettings.of(pool).limits

    def nodes_within_limits(self, scenario: ClusterSpec, pool: Pool, machine: Machine | None = None) -> float:
        limits = self.capacity_limits(pool)
        choices = [machine] if machine else self.of_pool(scenario, pool) if limits else []
        sizes = [{NODES: 1, **each.size} for each in choices]
        smallest = {name: min((size.get(name, 0) for size in sizes), default=0) for name in limits}
        return min((limits[name] // amount for name, amount in smallest.items() if amount), default=math.inf)


def has_own_machine(pool: Pool) -> bool:
    """Whether the pool leaves Karpenter no choice of instance type."""
    return bool(pool.resources or pool.machine_type)


def type_keys(pool: Pool) -> frozenset[str]:
    """The labels that the pool's nodes have, or lack, because of their instance type and capacity type."""
    return type_label_keys(NodeClassSettings.of(pool).cloud)


def min_values(pool: Pool) -> dict[str, int]:
    """How many values of each label a launch must leave the cloud to choose from."""
    needed: dict[str, int] = {}
    for each in () if has_own_machine(pool) else NodePoolSettings.of(pool).requirements:
        if each.min_values and each.key in type_keys(pool):
            needed[each.key] = max(each.min_values, needed.get(each.key, 0))
    return needed


def unknown_types(scenario: ClusterSpec, pool: Pool, requirement: Requirement) -> dict[str, str]:
    """The types, families or categories that a requirement lists and the catalogue lacks, each with a suggestion."""
    key, cloud = requirement.key, NodeClassSettings.of(pool).cloud
    if requirement.operator != "In" or key not in type_keys(pool) or not key.endswith(_NAMING_LABELS):
        return {}
    types = catalogue(scenario)
    if _finds_every_value(types, cloud, requirement):
        return {}
    known = label_values(types, cloud, key)
    return {value: suggest(value, known) if known else "" for value in requirement.values if value not in known}


@lru_cache(maxsize=256)
def _finds_every_value(types: Catalogue, cloud: str, requirement: Requirement) -> bool:
    """It reads only the types or families that are named, whereas a suggestion needs the whole catalogue."""
    found = {labels.get(requirement.key) for _, labels in allowed_types(types, cloud, [requirement])}
    return found.issuperset(requirement.values)


def allowed_types(
    types: Catalogue, cloud: str, requirements: Sequence[Requirement]
) -> Iterator[tuple[InstanceType, dict[str, str]]]:
    """Those that meet the requirements, with their labels. A retired type is bought only where it is named."""
    tests = [each for each in requirements if each.key != CAPACITY_TYPE]
    decided = type_label_keys(cloud)
    listed = {each.key: set(each.values) for each in tests if each.operator == "In"}
    names, families = listed.get(INSTANCE_TYPE), listed.get(f"{PREFIX}family") if cloud == "aws" else None

    def is_wanted(name: str) -> bool:
        if names or families:
            return name in names if names else name.partition(".")[0] in (families or ())
        return not types.is_retired(name)

    verdicts: dict[tuple[str | None, ...], bool] = {}
    for instance in types.of_cloud(cloud, is_wanted):
        labels = type_labels(instance)
        if (values := tuple([labels.get(each.key) for each in tests])) not in verdicts:
            verdicts[values] = all(holds(each, labels) for each in tests if each.key in decided or each.key in labels)
        if verdicts[values]:
            yield instance, labels


@dataclass(frozen=True, eq=False)
class _Setup:
    """All that decides a pool's machines. Every check of a scenario asks for them, so they are cached under it."""

    types: Catalogue
    cloud: str
    requirements: tuple[Requirement, ...]
    usual_labels: Mapping[str, str]
    labels: Mapping[str, str]
    older_keys: tuple[str, ...]
    resources: Mapping[str, float]
    price_per_hour: float
    spot_discount: float
    kubelet: kubelet.Kubelet
    has_reserve: bool
    overhead: Mapping[str, float]
    asked: tuple[str, ...]

    def __hash__(self) -> int:
        return hash((self.types, self.cloud, *self.usual_labels.values()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Setup) and vars(self) == vars(other)


def _setup(scenario: ClusterSpec, pool: Pool) -> _Setup:
    settings, own = KarpenterSettings.of(scenario.autoscaler), NodePoolSettings.of(pool)
    node_class = NodeClassSettings.of(pool)
    return _Setup(
        types=catalogue(scenario),
        cloud=node_class.cloud,
        requirements=own.requirements,
        usual_labels=_usual_labels(with_zones(pool, scenario.pools)),
        labels=pool.labels,
        older_keys=older_keys_used(scenario.jobs),
        resources=pool.resources,
        price_per_hour=pool.price_per_hour,
        spot_discount=scenario.autoscaler.spot_discount,
        kubelet=node_class.kubelet(own.max_pods),
        has_reserve=settings.system_reserve,
        overhead=settings.daemonset_overhead,
        asked=tuple(sorted(asked_resources(scenario).union(own.limits))),
    )


def _usual_labels(pool: Pool) -> dict[str, str]:
    """Of a label's several values, a node has the first unless its launch gives another."""
    own = (each for each in pool_requirements(pool) if each[0] != ZONE and each[0] not in type_keys(pool))
    return {key: values.listed[0] for key, values in own if values.listed}


def _node_labels(setup: _Setup, of_type: Mapping[str, str], *, spot: bool) -> dict[str, str]:
    labels = {**setup.usual_labels, CAPACITY_TYPE: _CAPACITY_TYPES[spot], **of_type, **setup.labels}
    for key in setup.older_keys:
        if OLDER_KEYS[key] in labels:
            labels[key] = labels[OLDER_KEYS[key]]
    return labels


@lru_cache(maxsize=64)
def _offerings(setup: _Setup) -> tuple[Machine, ...]:
    tests = [each for each in setup.requirements if each.key == CAPACITY_TYPE]
    markets = [spot for spot, name in _CAPACITY_TYPES.items() if all(holds(t, {CAPACITY_TYPE: name}) for t in tests)]
    found: list[Machine] = []
    sizes: dict[object, Machine] = {}
    for instance, labels in allowed_types(setup.types, setup.cloud, setup.requirements):
        extras = kubelet.extras(instance, setup.asked, setup.kubelet)
        if (shape := (*instance.resources.items(), *extras.items(), instance.max_pods, labels[ARCH])) not in sizes:
            sizes[shape] = _sized(setup, instance)
        # Google Cloud's table has a spot price for every type that it sells as spot.
        is_on_demand_only = instance.cloud == "gcp" and instance.spot_price_per_hour is None
        has_spot = not is_on_demand_only or setup.types.is_own(instance.name)
        found += [
            _offering(setup, instance, sizes[shape], labels, spot=spot) for spot in markets if has_spot or not spot
        ]
    return tuple(sorted(found, key=lambda each: (each.price_per_hour, each.instance_type)))


def _sized(setup: _Setup, instance: InstanceType) -> Machine:
    """A machine with only its amounts, which types of one shape share."""
    nominal = {**instance.resources, **setup.resources}
    capacity = nominal | kubelet.extras(instance, setup.asked, setup.kubelet) | nominal
    machine = Machine("", capacity, capacity, 0, advertised=nominal)
    if setup.has_reserve:
        machine = machine.less({"memory": kubelet.memory_overhead(instance)})
        machine = replace(machine, size=machine.resources)
        machine = machine.less(kubelet.reserve(instance, setup.kubelet, machine.size))
    return machine.less(setup.overhead)


def _offering(setup: _Setup, instance: InstanceType, sized: Machine, labels: dict[str, str], *, spot: bool) -> Machine:
    price = setup.price_per_hour or instance.price(spot=spot, discount=setup.spot_discount)
    labels = _node_labels(setup, labels, spot=spot)
    return Machine(instance.name, sized.size, sized.resources, price, spot, labels, sized.advertised)
