"""What a scenario remembers of its import: the doubts that go with its results, and which labels came from files."""

from ..scenario.caveats import bounded
from ..scenario.model import Scenario
from .reading import Found


def with_remarks(scenario: Scenario, found: Found) -> Scenario:
    """What earlier imports left in the scenario stays."""
    names = {*found.pools, *found.jobs, *scenario.queue_tree()}
    names.update(requirement.key for pool in scenario.pools for requirement in pool.requirements)
    ignored = bounded(dict.fromkeys([*scenario.ignored, *found.report.caveats(names)]))
    keys = (key for pool in scenario.pools if found.pools[pool.name].origin is not None for key in pool.labels)
    labels = tuple(dict.fromkeys([*scenario.imported_labels, *keys]))
    return scenario.model_copy(update={"ignored": ignored, "imported_labels": labels})
