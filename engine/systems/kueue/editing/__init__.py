"""Editing a scenario under Kueue: its forms, the references to its names, and switching to and from it."""

from collections.abc import Iterator
from typing import Any

from ....notation.errors import Location
from ....notation.phrases import numbered
from ....scenario.editing.handover import Entries, Handover
from ....scenario.editing.system_part import Editing, NameUse
from ....scenario.model.queues import Queue
from ....scenario.model.scenario import Scenario
from ..settings import KueueSettings
from . import entries, switching
from .forms import KueueForms

__all__ = ["KueueEditing", "KueueForms"]


class KueueEditing(Editing):
    nouns = {
        "queues.within_cluster_queue": "withinClusterQueue policy",
        "queues.reclaim_within_cohort": "reclaimWithinCohort policy",
        "queues.borrow_within_cohort": "borrowWithinCohort policy",
        "queues.when_can_borrow": "whenCanBorrow policy",
        "queues.when_can_preempt": "whenCanPreempt policy",
        "admission.pods_ready_timeout": "waitForPodsReady timeout",
    }

    def value_if_unset(self, scenario: Scenario, fields: tuple[str, ...], entry: str, key: str | None) -> object:
        return "no limit" if key and fields[-1] in ("borrowing_limit", "lending_limit") else None

    def reads_node_label(self, scenario: Scenario, key: str) -> bool:
        return any(key in flavor.node_labels for flavor in KueueSettings.of(scenario.admission).flavors)

    def uses_of_name(self, scenario: Scenario, address: Location) -> Iterator[NameUse]:
        return entries.uses_of_name(scenario, address)

    def new_entry(self, scenario: Scenario, address: Location) -> dict[str, Any] | None:
        if address == entries.FLAVORS:
            return {"name": numbered("flavor", entries.flavor_names(scenario))}
        return entries.new_entry(scenario, address) if address[-1] in ("flavors", "local_queues") else None

    def new_queue_change(self, queue: Queue) -> dict[str, Any]:
        return {"stop_policy": "Hold"}

    def hand_over_queues(self, scenario: Scenario, handover: Handover) -> None:
        switching.hand_over(scenario, handover)

    def take_over_queues(self, scenario: Scenario, handover: Handover) -> None:
        switching.take_over(scenario, handover)

    def reconcile_queues(self, scenario: Scenario, settings: Entries) -> None:
        switching.reconcile(scenario, settings)
