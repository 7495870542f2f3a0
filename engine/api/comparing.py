"""Choosing the runs to compare: pinning them, and changing one setting between them."""

from collections.abc import Sequence

from ..analysis.comparing import MOST_RUNS, on_one_workload
from ..analysis.comparing.links import LONGEST_NAME, RUNS, Pin, link_data, pins_data, read_pins
from ..analysis.sweeps.grid import refuse_bare_memory
from ..registry import Feature, policies_by_section
from ..scenario.editing.paths import get_setting, parse_assignment, type_value, with_settings
from ..scenario.editing.switching import is_switch, switched
from ..scenario.model.scenario import Scenario

__all__ = [
    "LONGEST_NAME",
    "MOST_RUNS",
    "RUNS",
    "Pin",
    "link_data",
    "on_one_workload",
    "other_queue_systems",
    "pins_data",
    "position_among",
    "read_pins",
    "setting_as_typed",
    "switched",
    "with_typed_setting",
]


def position_among(pinned: list[Scenario], scenario: Scenario) -> int | None:
    """Which of the pinned scenarios this is. A pin is played on the baseline's seed, and is then still that pin."""
    as_compared = on_one_workload(pinned) if pinned else []
    return next((each.index(scenario) for each in (pinned, as_compared) if scenario in each), None)


def other_queue_systems(scenario: Scenario) -> dict[str, tuple[str, str]]:
    """By title, the setting and value that choose each other system which could enforce the scenario's quotas."""
    return {
        policy.title: (f"{section}.kind", kind)
        for section, policies in policies_by_section().items()
        for kind, policy in policies.items()
        if Feature.QUEUE_TREE in policy.has and scenario.queue_owner not in (None, policy) and scenario.scheduler.queues
    }


def setting_as_typed(scenario: Scenario, path: str) -> str:
    """Raises `ScenarioError` if there is no such setting."""
    value = get_setting(scenario, path)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else type_value(value)


def with_typed_setting(
    scenario: Scenario, path: str, typed: str, offered: Sequence[object]
) -> tuple[Scenario, list[str]]:
    """The changed scenario, and a sentence for each other setting that had to change. Raises `ScenarioError`.

    If the value is one of those `offered` and chooses a system, the rest is adapted to it, as on the Cluster page.
    """
    path, value = parse_assignment(f"{path}={typed}")
    refuse_bare_memory(path, value)
    if is_switch(path) and (str(value) in offered or (path, value) in other_queue_systems(scenario).values()):
        switch = switched(scenario, path, str(value))
        return switch.scenario, [*switch.changes, *switch.restored]
    return with_settings(scenario, {path: value}), []
