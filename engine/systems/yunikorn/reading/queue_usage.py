"""Checking each queue's own counter against the allocations that it should add up to."""

from collections import Counter, defaultdict

from ....formats import Report, Value
from ....formats.queue_tree import queue_path
from ....notation.phrases import counted
from ....notation.quantities import describe_amount
from ....scenario.model.queues import lineage, parent_of
from .amounts import counts

_MOST_LISTED = 50


def compare_usage(queues: dict[str, Value], applications: list[Value], is_dump: bool, report: Report) -> None:
    """Separate replies may cover only some queues. Parents are then checked against their children instead."""
    used = {
        path: counts(queue["allocatedResource"] or queue["capacities"].field("usedcapacity"))
        for path, queue in queues.items()
    }
    sums: dict[str, Counter[str]] = defaultdict(Counter)
    for application in applications:
        leaf = queue_path(application["queueName"].text())
        held = [each["resource"] for each in application["allocations"]]
        total: Counter[str] = Counter()
        for resources in held:
            total.update(counts(resources))
        for path in lineage(leaf) if is_dump else [leaf]:
            sums[path].update(total)
    if is_dump:
        checks = {path: (sums[path], "allocations") for path in used}
    else:
        checks = {path: (total, "allocations") for path, total in sums.items() if path in used}
        for path, amounts in used.items():
            if (parent := parent_of(path)) in used:
                checks.setdefault(parent, (Counter(), "children"))[0].update(amounts)
    differing = [text for path, (total, of) in checks.items() if (text := _difference(path, used[path], total, of))]
    for text in differing[:_MOST_LISTED]:
        report.warning(text)
    for text in differing[_MOST_LISTED:]:
        report.warning("The reported use of further queues differs too.", text.partition(" ")[0])
    if differing:
        report.caveat(
            "Some queues report a use that differs from their allocations, from which the simulation starts. A dump "
            "is not taken in one instant, so compare two. A gap that stays is a drifted counter, as in YUNIKORN-2950."
        )
    elif checks:
        report.read(f"The reported use adds up in the {counted(len(checks), 'queue')} where it could be checked.")


def _difference(path: str, used: dict[str, int], total: Counter[str], of: str) -> str:
    names = [name for name in dict.fromkeys([*used, *total]) if used.get(name, 0) != total[name]]
    if not names:
        return ""
    said, summed = (", ".join(_described(name, each.get(name, 0)) for name in names) for each in (used, total))
    if said == summed:  # Rounding hides it.
        said, summed = (f"{each.get('memory', 0):,} bytes of memory" for each in (used, total))
    return f"{path} reports using {said}, but its {of} add up to {summed}."


def _described(name: str, count: int) -> str:
    return describe_amount(count / 1000 if name == "cpu" else count, name)
