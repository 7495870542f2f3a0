"""What the editors show for each system. A system answers in the editing.py of its folder.

Every setting that a system declares gets an input by itself. Override a method only to lay them out better or say more.
"""

from collections.abc import Mapping
from typing import ClassVar, Literal, NamedTuple

from ...registry import Part
from ..model.scenario import Scenario
from .blocks import Block, Folded, Group, Input, Row
from .form import Form
from .pool_inputs import price_input, resource_overrides, size_inputs

JobGroup = Literal["structure", "placement", "ending"]


class Coverage(NamedTuple):
    """What a model covers, and how far it has been verified."""

    covers: str
    """Ends the sentence "The model covers ..."."""
    compared_with: str = ""
    """What it was checked against. Empty if it has not been compared with the real system."""


class Forms(Part):
    module = "editing"

    price_source: ClassVar[str] = ""
    """Whose prices the catalogue gives, if the system itself charges others."""
    job_traits: ClassVar[Mapping[str, str]] = {}
    """A job's settings that the table of jobs mentions when they are on, with the words for each."""

    def autoscaler_coverage(self, scenario: Scenario) -> Coverage | None:
        return None

    def scheduler_coverage(self, scenario: Scenario) -> Coverage | None:
        return None

    def autoscaler_form(self, form: Form) -> list[Block]:
        return form.all_rows(2)

    def scheduler_form(self, form: Form) -> list[Block]:
        return form.all_rows(2)

    def pool_form(self, form: Form) -> list[Block]:
        """All that comes after the pool's name and machine type."""
        form.skip("resources")
        return [
            Row([*self.pool_sizes(form), form.input("boot_time"), price_input(form)], 5),
            Group([] if form.section.machine_type else form.amounts("resources")),
            *form.rows(form.usual, 5),
            Folded([*form.rows(form.rare, 3), *resource_overrides(form)]),
        ]

    def pool_sizes(self, form: Form) -> list[Input]:
        return size_inputs(form)

    def queue_form(self, form: Form) -> list[Block]:
        """All but the queue's path and the limits that the table of queues has."""
        return form.rows([*form.usual, *form.rare], 3)

    def job_rows(self, form: Form, group: JobGroup) -> list[Block]:
        """The system's share of one group of a job's rare settings. Whatever is not placed goes under `ending`."""
        return []


def chosen_forms(scenario: Scenario) -> list[Forms]:
    """Those of the scheduler and of the autoscaler, which may be one system."""
    return list(dict.fromkeys([Forms.of(scenario.placement), Forms.of(scenario.node_autoscaler)]))
