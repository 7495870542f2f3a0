"""The resource groups of a ClusterQueue or a Cohort, checked as Kueue's webhooks check them."""

from ....formats import Data, Report, Value
from ....notation.quantities import resource_name
from .schema import AMOUNTS, COHORT, check_keys, checked_name, parent_key

_KEYS = ("coveredResources", "flavors", "resources", *AMOUNTS.values())


def flavor_quotas(document: Value, report: Report) -> list[Data]:
    """Its quota in each flavor, in the order of the file."""
    quotas: dict[str, Data] = {}
    covered_before: set[str] = set()
    for group in document["spec"]["resourceGroups"]:
        check_keys(group, ("coveredResources", "flavors"), report, _KEYS)
        covered = list(group["coveredResources"].required("coveredResources: [cpu, memory]"))
        for each in covered:
            if (resource := resource_name(each.required("cpu").text())) in covered_before:
                raise each.refuse(f"{each.text()} is covered twice. Keep it in one resource group, once.")
            covered_before.add(resource)
        for flavor in group["flavors"].required("flavors: [{name: default-flavor, resources: [...]}]"):
            check_keys(flavor, ("name", "resources"), report, _KEYS)
            if (name := checked_name(flavor["name"].required("name: default-flavor"))) in quotas:
                raise flavor["name"].refuse(f"The flavor {name} is listed twice. Keep it in one resource group, once.")
            quotas[name] = {"name": name, **_amounts(flavor, [each.text() for each in covered], document, report)}
    return list(quotas.values())


def _amounts(flavor: Value, covered: list[str], document: Value, report: Report) -> Data:
    entries = list(flavor["resources"])
    for entry in entries:
        check_keys(entry, ("name", *AMOUNTS.values()), report, _KEYS)
    if (listed := [entry["name"].text() for entry in entries]) != covered:
        raise (flavor["resources"] or flavor).refuse(
            f"Kueue would refuse this flavor, because it lists {', '.join(listed) or 'no resources'}, and the group's "
            f"coveredResources are {', '.join(covered)}. List the same resources in the same order."
        )
    amounts: Data = {field: {} for field in AMOUNTS}
    for entry, resource in zip(entries, map(resource_name, covered), strict=True):
        entry["nominalQuota"].required("nominalQuota: 8")
        given = {field: entry[key].quantity(resource) for field, key in AMOUNTS.items() if entry[key]}
        _check_limits(entry, given, document)
        for field, amount in given.items():
            amounts[field][resource] = amount
    return amounts


def _check_limits(entry: Value, given: dict[str, float], document: Value) -> None:
    parent = parent_key(document)
    for key in (AMOUNTS[field] for field in given if field != "nominal_quota" and not document["spec"][parent]):
        raise entry[key].refuse(f"Kueue refuses a {key} with no cohort above. Add spec.{parent}, or remove the limit.")
    if document["kind"].text() != COHORT and given.get("lending_limit", 0) > given["nominal_quota"]:
        most = entry["nominalQuota"].text()
        raise entry["lendingLimit"].refuse(f"Kueue refuses a lendingLimit above the nominalQuota. Use {most} or less.")
