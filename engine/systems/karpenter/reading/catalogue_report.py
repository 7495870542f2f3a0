"""What an import says of the instance types that its NodePools may buy."""

from ....formats import Found
from ....formats.instance_types import known_types
from ....machines.aws import CAPACITY_TYPE
from ....machines.shipped import PRICE_DATES
from ....notation.phrases import counted
from ....scenario.model.pool_machines import machines
from ....scenario.model.scenario import Scenario
from ..machines import allowed_types, has_own_machine, type_keys, unknown_types
from ..settings import NodePoolSettings, Requirement
from .node_classes import NodeClasses

_PROVIDER_DOMAINS = ("karpenter.k8s.", "karpenter.azure.com/", "eks.amazonaws.com/")


def leave_out_empty_pools(found: Found) -> None:
    """Karpenter buys nothing from a NodePool that no type suits, and goes on with the others. If there are no others,
    the pool stays, to be refused with a remedy.
    """
    types, names = known_types(found), [name for name in found.shared(NodeClasses).of_pool if name in found.pools]
    empty = []
    for name in names:
        pool = found.pools[name].data
        tests, cloud = [Requirement.model_validate(each) for each in pool["requirements"]], pool.get("cloud", "aws")
        if types.of_cloud(cloud) and not next(allowed_types(types, cloud, tests), None):
            empty.append(name)
    for name in empty if len(empty) < len(names) else ():
        del found.pools[name]
        sentence = "A NodePool is left out, because no Linux instance type in the catalogue meets its requirements."
        found.report.ignored(f"{sentence} Their values are case-sensitive.", name)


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
