"""Switching a scenario to Ray's autoscaler, and what the editors say about Ray."""

from collections.abc import Iterator

from ...notation.durations import format_duration
from ...notation.quantities import describe_resources
from ...scenario.editing.system_part import Change, Editing
from ...scenario.forms.blocks import Block
from ...scenario.forms.form import Form
from ...scenario.forms.system_part import Coverage, Forms, JobGroup
from ...scenario.model.cluster import Pool
from ...scenario.model.scenario import Scenario
from .settings import RaySettings

_CASES = "reference cases that were observed on Ray"
_CASES_AND_TESTS = f"{_CASES}, and against Ray 2.61's own code in differential tests"
_COVERAGE = {
    "v2": Coverage("how pending tasks are packed onto pools, the launch queue and idle removal", _CASES_AND_TESTS),
    "v1": Coverage("how pending tasks are packed onto pools, the launch limit and idle removal", _CASES_AND_TESTS),
    "1.3": Coverage("this old release's packing, its launch limit of at least 5 nodes and idle removal", _CASES),
    "1.0": Coverage("how this old release scales on load, towards a target utilisation", _CASES),
}


class RayEditing(Editing):
    variants = {"version": {"v2": "v2, in Ray 2.61", "v1": "v1, in Ray 2.61", "1.3": "Ray 1.3", "1.0": "Ray 1.0"}}
    nouns = {
        "autoscaler.version": "version of Ray's autoscaler",
        "autoscaler.idle_timeout": "autoscaler's idle timeout",
        "autoscaler.head": "head node's size",
        "head.*": "head node's {} count",
    }

    def value_if_unset(self, scenario: Scenario, fields: tuple[str, ...], entry: str, key: str | None) -> object:
        if fields == ("pools", "idle_timeout"):
            return format_duration(RaySettings.of(scenario.autoscaler).idle_timeout)
        return None

    def adapt_autoscaler(self, scenario: Scenario) -> Iterator[Change]:
        settings = RaySettings.of(scenario.autoscaler)
        if (head := {name: int(amount) for name, amount in settings.head.items()}) != settings.head:
            sentence = f"The head now offers {describe_resources(head)}, because Ray takes whole numbers only."
            yield {"head": head}, sentence
        if settings.version == "1.0" and not scenario.pools:
            yield {"version": "v2"}, "The version was set to v2, because Ray 1.0 needs a pool."
        elif settings.version == "1.0" and settings.target_utilization_fraction == 0:
            sentence = "The target utilisation of 0 was cleared, because Ray 1.0 divides by it."
            yield {"target_utilization_fraction": None}, sentence
        most, least = scenario.autoscaler.max_workers, sum(pool.min for pool in scenario.pools)
        if most is not None and most < least:
            yield {"max_workers": least}, f"The cluster's max was raised to {least:,}, the sum of the pools' mins."

    def adapt_pool(self, scenario: Scenario, pool: Pool, *, is_new: bool) -> Iterator[Change]:
        """A pool may be above its max, since Ray removes the surplus."""
        return whole_resources(pool)

    def why_only_one_pool(self, scenario: Scenario) -> str:
        return "Ray 1.0 has one kind of worker" if RaySettings.of(scenario.autoscaler).version == "1.0" else ""


def whole_resources(pool: Pool) -> Iterator[Change]:
    if (whole := {name: int(amount) for name, amount in pool.resources.items()}) != pool.resources:
        yield {"resources": whole}, f"now offers {describe_resources(whole)}, because Ray takes whole numbers only."


class RayForms(Forms):
    def autoscaler_coverage(self, scenario: Scenario) -> Coverage:
        return _COVERAGE[RaySettings.of(scenario.autoscaler).version]

    def scheduler_coverage(self, scenario: Scenario) -> Coverage:
        models = "how Ray 2.61 places tasks, with labels, placement groups and nested tasks. Ray has no queue limits"
        return Coverage(models, _CASES)

    def job_rows(self, form: Form, group: JobGroup) -> list[Block]:
        return form.rows(["kind"], 2) if group == "structure" else []
