"""What a scenario's `set_aside` holds: all that a switch of one of its systems changed, for switching back."""

from contextlib import suppress
from typing import Any, Literal

from pydantic import Field, JsonValue

from ...notation.errors import ScenarioError, refuse
from ...notation.fields import FOR_PEOPLE, Name, QueuePath, Section, Text, Whole
from ...notation.limits import MAX_POOLS
from ..checks.validation import validated
from ..model.actions import Action
from ..model.admission import AdmissionKind
from ..model.cluster import Autoscaler, AutoscalerKind, Pool
from ..model.queues import SchedulerKind
from ..model.scenario import Scenario, Slider
from .handover import Place

LISTS = ("pools", "actions", "sliders")
"""The lists from which a switch can take whole entries."""
_MOST_SLIDERS = 100
"""A limit is needed because every switch tries each slider, and a link may come from anybody."""


class AdaptedPool(Section):
    was: Pool
    now: Pool
    """The pool as the switch left it, which shows what the user has changed since."""
    under: AutoscalerKind
    """The autoscaler for which `was` was written, with its mode."""
    mode: Literal["auto", "manual"] = "auto"
    machine_under: AutoscalerKind
    """The autoscaler under which its machine was chosen, which may be a later one."""


class AdaptedAutoscaler(Section):
    was: Autoscaler
    now: Autoscaler


class RunningPods(Section):
    """A job's `running_on`, which named a node that the switch took away."""

    name: Name
    running_on: dict[Name, Whole]


class Untranslated(Section):
    """The settings of a section, a queue or a job that a translation there and back does not give again."""

    place: Place
    name: Text = ""
    was: dict[str, JsonValue] = Field(default_factory=dict)
    echo: dict[str, JsonValue] = Field(default_factory=dict)
    """What it gave for them right after the switch, which shows what the user has changed since."""


class Translation(Section):
    """Admission was switched on or off."""

    admission: AdmissionKind
    scheduler: SchedulerKind | None = None
    """The two choices as they were before."""
    made_for: SchedulerKind
    """The scheduler right after the switch."""
    entries: tuple[Untranslated, ...] = ()
    actions: tuple[Action, ...] = ()
    """Those that were added in place of the changes to queues that are set aside."""
    gaps: tuple[Text, ...] = ()
    """What had no equivalent. A comparison repeats these sentences."""


class SetAside(Section):
    translation: Translation | None = None
    adapted_autoscaler: AdaptedAutoscaler | None = None
    adapted_pools: tuple[AdaptedPool, ...] = ()
    pools: dict[Whole, Pool] = Field(default_factory=dict, max_length=MAX_POOLS)
    """By position in the whole list, as are the actions and the sliders."""
    actions: dict[Whole, Action] = Field(default_factory=dict)
    sliders: dict[Whole, Slider] = Field(default_factory=dict, max_length=_MOST_SLIDERS)
    running_pods: tuple[RunningPods, ...] = ()
    stand_ins: dict[str, str] = Field(default_factory=dict)
    untuned: dict[str, str] = Field(default_factory=dict)
    labels: dict[QueuePath, Name] = Field(default_factory=dict)
    """For each queue that was made from a label on jobs, that label."""
    listed_queues: tuple[QueuePath, ...] = ()
    """The queues that are listed only because the scheduler demands it."""

    def as_data(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True, context=FOR_PEOPLE)


def read_set_aside(data: dict[str, Any]) -> SetAside:
    """Raises `ScenarioError`, since a file may hold anything here."""
    try:
        return validated(SetAside, data)
    except ScenarioError as error:
        problem, remedy = error.problems[0], "Or delete set_aside, which only serves to switch back."
        raise refuse(f"set_aside.{problem.path}", f"{problem.message} {remedy}") from None


def translation_gaps(scenario: Scenario) -> tuple[str, ...]:
    """What had no equivalent when admission was last switched. Only a switch refuses a broken `set_aside`."""
    with suppress(ScenarioError):
        if translation := read_set_aside(scenario.set_aside).translation:
            return translation.gaps
    return ()


def position_among_all(position: int, set_aside: list[int]) -> int:
    """Where an entry stands once those that were set aside from these positions are back."""
    for taken in sorted(set_aside):
        position += taken <= position
    return position
