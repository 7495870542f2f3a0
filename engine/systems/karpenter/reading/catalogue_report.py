"""What an import says of the instance types that its NodePools may buy."""

from ....formats import Found
from ....machines.aws import CAPACITY_TYPE
from ....machines.shipped import PRICE_DATES
from ....notation.phrases import counted
from ....scenario.model.pool_machines import machines
from ....scenario.model.scenario import Scenario
from ..machines import has_own_machine, type_keys, unknown_types
from ..settings import NodePoolSettings
from .node_classes import NodeClasses

_PROVIDER_DOMAINS = ("karpenter.k8s.", "karpenter.azure.com/", "eks.amazonaws.com/")


def report_catalogue(scenario: Scenario, found: Found) -> None:
    imported, report = found.shared(NodeClasses).of_pool, found.report
    for pool in (pool for pool in scenario.pools if pool.name in imported and not has_own_machine(pool)):
        types = counted(len({each.instance_type for each in machines(scenario, pool)}), "instance type")
        report.assumed(f"Every instance type is on sale in every zone. {PRICE_DATES}", f"{pool.name}: {types}")
        for test in NodePoolSettings.of(pool).requirements:
            for value in unknown_types(scenario, pool, test):
                sentence = "The catalogue lacks some types, so they are not bought. Import a CSV file that lists them."
                report.ignored(sentence, f"{pool.name}: {value}")
            if test.key not in type_keys(pool) and test.key.startswith(_PROVIDER_DOMAINS):
                of = f"{pool.name}: {test.key}"
                report.ignored("A requirement on a label that the catalogue lacks rules out no instance type.", of)
                report.shareable.add(of)
            if test.key == CAPACITY_TYPE and test.operator == "In" and "reserved" in test.values:
                report.ignored("Capacity reservations are not modelled.", pool.name)
