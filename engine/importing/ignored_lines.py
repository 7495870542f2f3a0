"""What a scenario remembers of its import: the doubts that go with its results, and which labels came from files."""

from ..formats.found import Found
from ..formats.report import names_in
from ..scenario.imported.caveats import bounded
from ..scenario.model.scenario import Scenario


def with_remarks(scenario: Scenario, found: Found) -> Scenario:
    """What earlier imports left in the scenario stays, unless these files take the place of what it was said of."""
    names = {*found.pools, *found.jobs, *scenario.queue_tree()}
    names.update(requirement.key for pool in scenario.pools for requirement in pool.requirements)
    ignored = bounded(dict.fromkeys([*_still_true(scenario.ignored, found), *found.report.caveats(names)]))
    keys = (key for pool in scenario.pools if found.pools[pool.name].origin is not None for key in pool.labels)
    earlier = found.into.imported_labels if found.into else None
    labels = tuple(dict.fromkeys([*(earlier or ()), *keys]))
    return scenario.model_copy(update={"ignored": ignored, "imported_labels": labels})


def _still_true(lines: tuple[str, ...], found: Found) -> list[str]:
    """Whatever holds for a corrected file too, its own import says again."""
    if not (opened := found.into):
        return list(lines)
    entries = (*found.pools.items(), *found.jobs.items(), *found.queues.items())
    given = {name for name, entry in entries if entry.origin is not None}
    replaces_pools = not given.isdisjoint(pool.name for pool in opened.pools)

    def is_stale(line: str) -> bool:
        names, is_checked = names_in(line), line.startswith(tuple(found.report.checked))
        if is_checked and line.startswith("YuniKorn"):  # A cluster has one configuration, but many NodePools.
            return True
        return given.issuperset(names) if names else is_checked and replaces_pools

    return [line for line in lines if not is_stale(line)]
