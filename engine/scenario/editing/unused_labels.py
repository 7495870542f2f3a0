"""Imported labels can be private, such as a node's owner, so links and reports carry only those that the run uses."""

from ...registry import parts
from ..model.scenario import Scenario
from .system_part import Editing


def without_unused_labels(scenario: Scenario, *compared: Scenario) -> Scenario:
    """A copy for a link or a report, which runs the same. Labels that the user wrote stay.

    Scenarios that are `compared` with it keep the same labels, so that no difference appears between them.
    """
    imported = scenario.imported_labels or ()
    unused = {key for key in imported if not any(_uses(each, key) for each in (scenario, *compared))}
    if not unused:
        return scenario
    pools = tuple(
        pool.model_copy(update={"labels": {key: value for key, value in pool.labels.items() if key not in unused}})
        for pool in scenario.pools
    )
    kept = tuple(key for key in imported if key not in unused)
    # What a switch of autoscaler has set aside holds copies of the pools, with their labels.
    return scenario.model_copy(update={"pools": pools, "imported_labels": kept, "set_aside": {}})


def _uses(scenario: Scenario, key: str) -> bool:
    lists = [
        getattr(pool, name) for part in parts(Editing) for name in part.requirement_lists for pool in scenario.pools
    ]
    return (
        any(key in job.label_selector for job in scenario.jobs)
        or any(requirement.key == key for requirements in lists for requirement in requirements)
        or any(slider.path.removesuffix("]").endswith((f".{key}", f"[{key}")) for slider in scenario.sliders)
    )
