"""YuniKorn's queue names, and the inputs for its queue properties and its historical faults."""

import re
from dataclasses import replace
from functools import partial

from ...notation.errors import quote
from ...scenario.editing.edits import value_at
from ...scenario.editing.handover import Handover
from ...scenario.editing.system_part import Editing
from ...scenario.forms.blocks import Block, Folded, Input, Row, Text
from ...scenario.forms.form import Form
from ...scenario.forms.system_part import Coverage, Forms
from ...scenario.model.queues import lineage
from ...scenario.model.scenario import Scenario
from . import switching
from .queue_properties import PROPERTIES, inherited, value_of

_LONGEST_NAME = 64
_HISTORICAL_FAULTS = Text(
    "Replay a fault that an old release of YuniKorn had.\n\n"
    "- **YUNIKORN-2270:** in a full cluster, preemption kills victims, but the queue never reaches its guarantee. "
    "It shows only if the victims have a grace period.\n"
    "- **YUNIKORN-2950:** a race loses the release of finished pods, so a queue still counts them and starves. "
    "It shows only if the queue has a backlog."
)


class YuniKornEditing(Editing):
    nouns = {
        **{f"properties.{name}": known.title.lower() for name, known in PROPERTIES.items()},
        "properties.application.sort.priority": "sorting by priority",
    }

    def value_if_unset(self, scenario: Scenario, fields: tuple[str, ...], entry: str, key: str | None) -> object:
        if fields == ("scheduler", "queues", "properties") and key in PROPERTIES:
            return value_of(key, _inherited_by(scenario, entry))
        return None

    def hand_over_queues(self, scenario: Scenario, handover: Handover) -> None:
        switching.hand_over(scenario, handover)

    def take_over_queues(self, scenario: Scenario, handover: Handover) -> None:
        switching.take_over(scenario, handover)

    def valid_queue_name(self, name: str) -> str:
        """A name that is cut short leaves room for a number after it."""
        name = re.sub("[^a-z0-9_:#/@-]", "-", name) or "-"
        return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 6]


class YuniKornForms(Forms):
    def scheduler_coverage(self, scenario: Scenario) -> Coverage:
        models = "the queue limits, ordering, priorities, reservations, preemption and gangs of YuniKorn v1.8"
        return Coverage(models, "reference cases that were observed on YuniKorn")

    def scheduler_form(self, form: Form) -> list[Block]:
        faults = [_HISTORICAL_FAULTS, *form.rows(["bugs", "race_chance"], 2)]
        return [*super().scheduler_form(form), Folded(faults, "Historical faults", is_open=bool(form.section.bugs))]

    def queue_form(self, form: Form) -> list[Block]:
        form.skip("properties")
        from_above = _inherited_by(form.scenario, form.section.path)
        inputs = [_property_input(form, name, from_above) for name in PROPERTIES | form.section.properties]
        return [Row(inputs, 3), *super().queue_form(form)]


def _inherited_by(scenario: Scenario, path: str) -> dict[str, str]:
    tree = scenario.queue_tree()
    return inherited(tree[ancestor].properties for ancestor in reversed(lineage(path)[1:]) if ancestor in tree)


def _property_input(form: Form, name: str, from_above: dict[str, str]) -> Input:
    address = (*form.address, "properties", name)
    value = value_at(form.scenario, address) or ""
    one = Input(address, name, value, read=partial(_read_property, name), subject=form.subject)
    if name not in PROPERTIES:
        return replace(one, help="This property is not modelled. Empty it to remove it.")
    known = PROPERTIES[name]
    unset = f"{value_of(name, from_above) or 'never'} ({'inherited' if name in from_above else 'not set'})"
    one = replace(one, label=known.title, help=f"{known.description} YuniKorn calls it {name}.", placeholder=unset)
    return replace(one, kind="choice", options={"": unset} | {c: c for c in known.choices}) if known.choices else one


def _read_property(name: str, text: str) -> str | None:
    """A file may hold a value that YuniKorn ignores, but nobody means to type one."""
    text = text.strip()
    if text and name in PROPERTIES and not PROPERTIES[name].accepts(text):
        raise ValueError(f"YuniKorn would ignore {quote(text)}. Use {PROPERTIES[name].allowed}.")
    return text or None
