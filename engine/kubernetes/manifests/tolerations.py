"""The tolerations of a pod or a task group, as a job spells them."""

from ...formats.values import Value

_GIVEN_TO_EVERY_POD = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")


def tolerations(listed: Value) -> list[str]:
    found = {}
    for each in listed:
        key, value = each["key"].text("*"), each["value"].text()
        if key not in _GIVEN_TO_EVERY_POD:
            found[f"{key}={value}" if value and each["operator"].text() != "Exists" else key] = True
    return list(found)
