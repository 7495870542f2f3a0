"""Memory that is too little to be meant: in a file a bare number is bytes, as it is for Kubernetes."""

from collections.abc import Iterator, Mapping

from ...notation.errors import Problem
from ...notation.fields import Section
from ...notation.phrases import counted
from ...notation.quantities import LEAST_LIKELY_MEMORY
from ..model.actions import RequestResources
from ..model.scenario import Scenario


def memory_notes(scenario: Scenario) -> Iterator[Problem]:
    """One note for each part of the scenario, at the first place."""
    for sections in _parts(scenario):
        found = [
            (f"{path}.{name}.memory", int(value["memory"]))
            for path, section in sections
            for name, value in vars(section).items()
            if isinstance(value, dict) and _is_too_little(value)
        ]
        for path, amount in found[:1]:
            more = f" The same holds for {counted(len(found) - 1, 'other amount')}." if found[1:] else ""
            remedy = f"If you meant gibibytes or mebibytes, write {amount}Gi or {amount}Mi."
            yield Problem(path, f"It is only {counted(amount, 'byte')}: a number with no unit is bytes. {remedy}{more}")


def _is_too_little(amounts: Mapping[str, object]) -> bool:
    memory = amounts.get("memory")
    return isinstance(memory, int | float) and 0 < memory < LEAST_LIKELY_MEMORY


def _parts(scenario: Scenario) -> list[list[tuple[str, Section]]]:
    jobs: list[tuple[str, Section]] = [(f"jobs[{job.name}]", job) for job in scenario.jobs]
    jobs += [(f"jobs[{job.name}].children", job.children) for job in scenario.jobs if job.children]
    actions: list[tuple[str, Section]] = []
    for index, action in enumerate(scenario.actions):
        actions.append((f"actions[{index}]", action))
        if isinstance(action, RequestResources):
            actions += [(f"actions[{index}].bundles[{row}]", each) for row, each in enumerate(action.bundles)]
    return [
        [(f"pools[{pool.name}]", pool) for pool in scenario.pools],
        [(f"instance_types[{each.name}]", each) for each in scenario.instance_types],
        [("autoscaler", scenario.autoscaler), ("faults", scenario.faults)],
        [(f"scheduler.queues[{queue.path}]", queue) for queue in scenario.scheduler.queues],
        jobs,
        actions,
    ]
