"""What a scenario remembers of its import: the lines to show beside its results, and which labels came from files."""

from collections.abc import Iterator

from ..formats import Found
from ..formats.report import name_among, split_names, with_names
from ..scenario.imported.caveats import bounded
from ..scenario.model.children import children_of
from ..scenario.model.scenario import Scenario


def with_ignored_lines(scenario: Scenario, found: Found) -> Scenario:
    """The lines of earlier imports stay, unless these files replace what a line is about."""
    earlier = _still_true(scenario.ignored, found.opened, found) if found.opened else scenario.ignored
    names = {*found.pools, *found.jobs, *found.children, *scenario.queue_tree(), *(node.name for node in found.nodes)}
    names.update(name for _, name in (*found.disruption_budgets, *found.resource_quotas))
    ignored = bounded(dict.fromkeys([*earlier, *found.report.caveats(names)]))
    keys = [key for pool in scenario.pools if found.pools[pool.name].origin is not None for key in pool.labels]
    keys += (key for node in found.nodes if node.name for key in node.labels)
    # The scenario can have more jobs than were read, such as the submitter that a RayJob's gang implies.
    given = {name for name, entry in found.jobs.items() if entry.origin is not None}
    keys += (key for job in scenario.jobs if job.name in given for key in job.labels)
    children = (each for each in children_of(scenario).values() if found.children[each.name].origin is not None)
    keys += (key for child in children for pool in child.scenario.pools for key in pool.labels)
    known = found.opened.imported_labels if found.opened else None
    labels = tuple(dict.fromkeys([*(known or ()), *keys]))
    return scenario.model_copy(update={"ignored": ignored, "imported_labels": labels})


def _still_true(lines: tuple[str, ...], opened: Scenario, found: Found) -> Iterator[str]:
    """Whatever is true of a corrected file too, its own import says again."""
    entries = (*found.pools.items(), *found.jobs.items(), *found.children.items(), *found.queues.items())
    given = {name for name, entry in entries if entry.origin is not None}
    pools = {pool.name for pool in opened.pools}
    earlier = pools | {job.name for job in opened.jobs}
    # A file that only shares a name with the open scenario, and differs in the rest, describes something else.
    is_correction = bool(given & earlier) and (given - found.queues.keys() <= earlier or pools <= given)
    for line in lines:
        sentence, names, has_more = split_names(line)
        is_only_file = [is_only for subject, is_only in found.report.subjects.items() if line.startswith(subject)]
        if any(is_only_file) or (is_only_file and is_correction and not names):
            continue
        if not names:
            yield line
        elif left := [name for name in names if not name_among(name, given)]:
            yield line if has_more else with_names(sentence, left)
