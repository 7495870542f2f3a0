"""What the editors show for each system. A system answers in the editing.py of its folder.

Every setting that a system declares gets an input by itself. Override a method only to lay them out better or say more.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal, NamedTuple

from ...notation.errors import Location
from ...registry import Part
from ..model.queues import ROOT, Queue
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
    assumed: str = ""
    left_out: str = ""


class QueueLine(NamedTuple):
    """A line of the table of queues. A queue has one for each flavor."""

    flavor: str
    cells: Sequence[Input | str]
    """For each of `queue_columns`, its input or a remark."""


class Changeable(NamedTuple):
    """One of a queue's settings that can be changed in mid-run: a set of resources, or one of `options`."""

    title: str
    location: Location
    """Within the queue."""
    value: Any
    when_empty: str = ""
    group: str = ""
    """The Act dialog shows one group at a time."""
    options: Sequence[str] = ()


class Forms(Part):
    module = "editing"

    price_source: ClassVar[str] = ""
    """Whose prices the catalogue gives, if the system itself charges others."""
    job_traits: ClassVar[Mapping[str, str]] = {}
    """A job's settings that the table of jobs mentions when they are on, with the words for each."""
    queue_columns: ClassVar[tuple[str, ...]] = ("guaranteed", "max", "max_applications")
    """For a system with quotas: the fields that the table of queues has."""
    queue_introduction: ClassVar[str] = (
        "A {ask} waits in a **queue** until the **scheduler** places it on a node. A queue may use no more than its "
        "**max**. While it is below its **guarantee**, it may **preempt** other queues' {ask}s to get room."
    )
    new_queue_hint: ClassVar[str] = "A new queue's path, such as root.research.vision"

    def admission_coverage(self, scenario: Scenario) -> Coverage | None:
        return None

    def autoscaler_coverage(self, scenario: Scenario) -> Coverage | None:
        return None

    def scheduler_coverage(self, scenario: Scenario) -> Coverage | None:
        return None

    def admission_form(self, form: Form) -> list[Block]:
        return form.all_rows(2)

    def admission_tabs(self, form: Form) -> dict[str, list[Block]]:
        """Further tabs of the Queues page, by title. `admission_form` leaves their settings out."""
        return {}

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

    def queue_lines(self, form: Form, resource: str) -> list[QueueLine]:
        cells: list[Input | str] = ["", "the whole cluster"]
        if form.subject != ROOT:
            cells = [
                form.amount(
                    name, resource, label=f"{form.fields[name].title} of {form.subject} ({resource})", placeholder=hint
                )
                for name, hint in (("guaranteed", "none"), ("max", "no limit"))
            ]
        cap = form.input("max_applications")
        return [QueueLine("", [*cells, replace(cap, label=cap.full_label)])]

    def new_queues(self, scenario: Scenario, path: str) -> dict[str, dict[str, Any]]:
        """For each button that adds a queue, the settings that one at this path starts with."""
        return {"Add a queue": {}}

    def queue_captions(self, scenario: Scenario) -> dict[str, list[str]]:
        """What the picture of the tree says of each queue, besides its quota."""
        return {}

    def changeable(self, queue: Queue, *, is_leaf: bool) -> list[Changeable]:
        """For admission: what the Act dialog offers."""
        return []

    def job_admission(self, form: Form) -> list[Block]:
        """For admission: its own part of a job's form."""
        return []

    def queue_form(self, form: Form) -> list[Block]:
        """All but the queue's path and the limits that the table of queues has."""
        return form.rows([*form.usual, *form.rare], 3)

    def job_rows(self, form: Form, group: JobGroup) -> list[Block]:
        """The system's share of one group of a job's rare settings. Whatever is not placed goes under `ending`."""
        return []


def chosen_forms(scenario: Scenario) -> list[Forms]:
    """Those of the chosen systems. One system may play several roles."""
    return list(dict.fromkeys(map(Forms.of, scenario.policies)))


def queue_forms(scenario: Scenario) -> Forms:
    return Forms.of(scenario.queue_owner or scenario.placement)
