"""Inputs made from the scenario model's fields, so that titles, help, defaults and choices are written only there."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from ...notation.fields import FOR_PEOPLE, is_rare
from ...notation.quantities import resource_name
from ..checks.validation import section_in
from ..editing.child_entries import cluster_at
from ..editing.drafts import Draft
from ..editing.edits import Address, entry_at, value_at
from ..editing.labels_in_use import topology_keys
from ..editing.new_entries import new_entry_in
from ..editing.problem_places import entry_noun, form_title
from ..model.scenario import USUAL_RESOURCES, Scenario
from .blocks import AddButton, Apply, Block, Entries, Folded, Group, Heading, Input, Row
from .input_text import list_text, pairs_text, read_amount, read_list, read_pairs, read_value, value_text

_RESOURCE_HELP = {"cpu": "Cores, such as 4, 0.5 or 500m.", "memory": "Give its unit too, such as 512Mi or 16Gi."}
_WIDE_RANGE = 10**4
"""A bound past this only guards against nonsense, and is left out of the help."""
_WIDTHS = {"selector": 5, "topology_key": 5, "max_skew": 2.2, "weight": 2.2}
"""Of the inputs on an entry's line, relative to 3.5 for any other."""


class Form:
    """The settings of one section of the scenario, such as a pool.

    It remembers which settings have been given an input. So a layout places some by name, and then all that are left.
    """

    def __init__(self, scenario: Scenario, address: Address, subject: str = "") -> None:
        self.scenario, self.address, self.subject = scenario, address, subject
        self.section = entry_at(scenario, address)
        self.cluster = cluster_at(scenario, address)
        """The scenario whose systems read the section. For a child cluster's tasks and actions, it is the child's."""
        self.fields: dict[str, FieldInfo] = type(self.section).model_fields
        self.usual = [name for name, field in self.fields.items() if field.title and not is_rare(field)]
        self.rare = [name for name, field in self.fields.items() if field.title and is_rare(field)]
        self._placed: set[str] = set()

    def inner(self, *steps: str | int, subject: str = "") -> "Form":
        return Form(self.scenario, (*self.address, *steps), subject or self.subject)

    def skip(self, *names: str) -> None:
        """Keep these settings out of later rows."""
        self._placed.update(names)

    def unplaced(self, names: Iterable[str]) -> list[str]:
        """Those of the settings that have no input yet, and that the chosen scheduler or autoscaler reads."""
        return [name for name in names if name not in self._placed and self.cluster.reads(self.fields[name])]

    def is_amounts(self, name: str) -> bool:
        return bool(_shape(self.fields[name].annotation) == dict[str, float])

    def is_list(self, name: str) -> bool:
        """Whether it is a list of sections, such as a job's spread constraints."""
        return get_origin(shape := _shape(self.fields[name].annotation)) is tuple and bool(section_in(shape))

    def rows(self, names: Iterable[str], columns: int) -> list[Block]:
        """The unplaced ones of these settings: plain inputs, then toggles, then sets of resources, then lists."""
        names = self.unplaced(names)
        amounts, lists = list(filter(self.is_amounts, names)), list(filter(self.is_list, names))
        inputs = [self.input(name) for name in names if name not in amounts + lists]
        return [
            Row([one for one in inputs if one.kind not in ("toggle", "lines")], columns),
            Row([one for one in inputs if one.kind == "toggle"], columns),
            Row([one for one in inputs if one.kind == "lines"]),
            *(block for name in amounts for block in self.amounts(name)),
            *map(self._entries, lists),
            *([Group(list(map(self._add_button, lists)), is_horizontal=True)] if lists else []),
        ]

    def _entries(self, name: str) -> Block:
        """A line for each entry of a list. An empty list shows nothing but its button."""
        heading, noun = self.heading(name), entry_noun(self.fields[name].title or name)
        owner = f" of {self.subject}" if self.subject else ""
        positions = range(len(getattr(self.section, name) or ()))
        forms = [self.inner(name, index, subject=f"{noun} {index + 1}{owner}") for index in positions]
        if not forms:
            return Group([])
        on_line = [each for each in forms[0].unplaced(forms[0].usual) if forms[0]._fits_on_a_line(each)]
        on_line.sort(key=lambda each: each != "name")
        lines = [[form.input(each) for each in on_line] for form in forms]
        widths = [_WIDTHS.get(each, 3.5) for each in on_line]
        return Group([heading, Entries((*self.address, name), lines, widths, [form.all_rows(3) for form in forms])])

    def _fits_on_a_line(self, name: str) -> bool:
        return not self.is_list(name) and get_origin(_shape(self.fields[name].annotation)) is not dict

    def _add_button(self, name: str) -> AddButton:
        noun = entry_noun(self.fields[name].title or name)
        label = f"Add a{'n' if noun[0] in 'aeiou' else ''} {noun}".replace("an other", "another")
        return AddButton(label, (*self.address, name), lambda now, at, _: new_entry_in(now, at), help=self._help(name))

    def all_rows(self, columns: int) -> list[Block]:
        """Every unplaced setting, with the rare ones folded away."""
        usual = self.rows(self.usual, columns)
        return [*usual, Folded(self.rows(self.rare, columns))] if self.unplaced(self.rare) else usual

    def heading(self, name: str) -> Heading:
        self.skip(name)
        return Heading(form_title(self.cluster, self.fields[name].title or name), self._help(name))

    def amounts(self, name: str, when_empty: str = "none", also: Mapping[str, str] = {}) -> list[Block]:
        """An input for each resource of a set. `also` has further names that are always shown, with their help."""
        field, address = self.fields[name], (*self.address, name)
        title = f"Set the {str(field.title).lower()}"
        top: Block = Row([self.toggle(name, {}, label=title)]) if field.default is None else self.heading(name)
        if (amounts := value_at(self.scenario, address)) is None:
            return [top]
        shown = dict.fromkeys([*USUAL_RESOURCES, *also, *amounts], "A number, such as 2 or 0.25.")
        shown |= {**_RESOURCE_HELP, **also}
        inputs = [self.amount(name, each, help=text, placeholder=when_empty) for each, text in shown.items()]
        other = Input(
            address,
            "Add a resource",
            None,
            "choice",
            help="Type any name, such as tpu, and press Enter. To remove a resource, empty its amount.",
            placeholder="any name",
            options={resource: resource for resource in self.cluster.resource_names() if resource not in shown},
            open_ended=True,
            apply=_with_resource,
        )
        return [top, Row([*inputs, other], 4 + len(also))]

    def amount(self, name: str, resource: str, **changes: Any) -> Input:
        address = (*self.address, name, resource)
        text = value_text(value_at(self.scenario, address))
        one = Input(address, resource, text, read=partial(read_amount, resource), subject=self.subject)
        return replace(one, **changes)

    def toggle(self, name: str, start_as: object, **changes: Any) -> Input:
        """Whether an optional group of settings is there at all."""
        one = self._plain(name)
        one = replace(one, kind="toggle", value=one.value is not None, read=lambda on: start_as if on else None)
        return replace(one, **changes)

    def choice(self, name: str, options: Iterable[str], **changes: Any) -> Input:
        """`options` may be a mapping, with the words that are shown for each."""
        words = options if isinstance(options, Mapping) else {option: option for option in options}
        return replace(replace(self._plain(name), kind="choice", options=words), **changes)

    def input(self, name: str, **changes: Any) -> Input:
        """The input that suits the field's type, with any changes to its label, help and so on."""
        if name == "topology_key":
            return self.choice(name, topology_keys(self.scenario), open_ended=True, **changes)
        one = self._plain(name)
        return replace(one, **(_for_type(one, self.fields[name]) | changes))

    def _plain(self, name: str) -> Input:
        field, address, heading = self.fields[name], (*self.address, name), self.heading(name)
        when_empty = re.search(r"Empty(?: or 0)? means (.+?)\.(?: |$)", field.description or "")
        hint = when_empty[1] if when_empty else "not set" if field.default is None else self._default(name)
        value = value_at(self.scenario, address)
        return Input(address, heading.title, value, help=heading.help, placeholder=hint, subject=self.subject)

    def _help(self, name: str) -> str:
        field = self.fields[name]
        sentences = [field.description or ""]
        low, high = (next((getattr(m, end) for m in field.metadata if hasattr(m, end)), None) for end in ("ge", "le"))
        if low is not None and high is not None and high < _WIDE_RANGE:
            sentences.append(f"It can be from {low} to {high}.")
        if default := self._default(name):
            sentences.append(f"The default is {default}.")
        return " ".join(sentences)

    def _default(self, name: str) -> str:
        field = self.fields[name]
        if field.is_required() or not isinstance(field.default, str | int | float):
            return ""
        if isinstance(field.default, bool):
            return "on" if field.default else "off"
        reset = self.section.model_copy(update={name: field.default})
        return value_text(reset.model_dump(mode="json", include={name}, context=FOR_PEOPLE)[name])


def sets_fields(fields: Callable[[Scenario, Any, str], Mapping[str, object]]) -> Apply:
    """For a choice that sets several fields of its section. The function takes that section and the choice."""

    def apply(draft: Draft, address: Address, choice: str) -> Draft:
        values = fields(draft.scenario, entry_at(draft.scenario, address[:-1]), choice)
        return draft.changed({(*address[:-1], name): value for name, value in values.items()})

    return apply


def _for_type(one: Input, field: FieldInfo) -> dict[str, Any]:
    shape = _shape(field.annotation)
    if shape is bool:
        return {"kind": "toggle"}
    if get_origin(shape) is Literal:
        unset = {"": one.placeholder} if field.default is None else {}
        options = unset | {choice: str(choice) for choice in get_args(shape)}
        return {"kind": "choice", "value": one.value or "", "options": options, "read": _or_default}
    if section_in(shape):
        return {"value": value_text(one.value), "read": read_value}
    if get_origin(shape) is tuple:
        if get_origin(entry := _shape(get_args(shape)[0])) is Literal:
            return {"kind": "choices", "options": {choice: choice for choice in get_args(entry)}}
        if entry is str:  # Not YAML, in which * would need quotes.
            return {"value": ", ".join(one.value), "placeholder": one.placeholder or "none", "read": str}
        return {"value": list_text(one.value), "read": read_list}
    if get_origin(shape) is dict:
        hint = "name: value, one on each line"
        return {"kind": "lines", "value": pairs_text(one.value), "placeholder": hint, "read": read_pairs}
    return {"value": value_text(one.value), "read": str if field.is_required() else _or_default}


def _with_resource(draft: Draft, address: Address, typed: str | None) -> Draft:
    name = resource_name(typed or "")
    if not name or name in value_at(draft.scenario, address):
        return draft
    return draft.changed({(*address, name): "1Gi" if name == "memory" else 1})


def _or_default(text: str) -> str | None:
    return text.strip() or None


def _shape(annotation: Any) -> Any:
    """The type without its validators. Of a union, that of its first member."""
    return _shape(get_args(annotation)[0]) if get_origin(annotation) in (Annotated, Union, UnionType) else annotation
