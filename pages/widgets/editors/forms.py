"""Forms made from the model's fields, so that titles, help, defaults and choices stand once."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import streamlit as st
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from streamlit.delta_generator import DeltaGenerator

from engine.notation.fields import FOR_PEOPLE, is_rare
from engine.notation.quantities import resource_name
from engine.scenario.checks.validation import section_in
from engine.scenario.editing.drafts import Draft
from engine.scenario.editing.edits import Address, value_at
from engine.scenario.forms.input_text import (
    list_text,
    pairs_text,
    read_amount,
    read_list,
    read_pairs,
    read_value,
    value_text,
)
from engine.systems.karpenter.settings import NODES

from ..state import current_scenario
from ..text import escape_markdown
from .inputs import Input, grid

USUAL_RESOURCES = ("cpu", "memory", "gpu")
_RESOURCE_HELP = {
    NODES: "The most nodes that it may have.",
    "cpu": "Cores, such as 4, 0.5 or 500m.",
    "memory": "With its unit, such as 512Mi or 16Gi.",
}
_WIDE_RANGE = 10**4
"""A bound past this only guards against nonsense, and is left out of the help."""


class Form:
    """The settings of one section of the scenario, such as a pool."""

    def __init__(self, section: BaseModel, address: Address, subject: str = "") -> None:
        self.section = section
        self.fields = type(section).model_fields
        self.address = address
        self.subject = subject

    def names(self, *, rare: bool, but: Collection[str] = ()) -> list[str]:
        """The usual or the rare settings that the chosen scheduler and autoscaler read."""
        scenario = current_scenario()
        return [
            name
            for name, field in self.fields.items()
            if field.title and name not in but and is_rare(field) == rare and scenario.reads(field)
        ]

    def is_resources(self, name: str) -> bool:
        return bool(_shape(self.fields[name]) == dict[str, float])

    def draw(self, names: Sequence[str], columns: int) -> None:
        """Plain settings in a grid, then switches, then each set of resources."""
        resources = [name for name in names if self.is_resources(name)]
        inputs = [self.input(name) for name in names if name not in resources]
        for kinds in (("text", "choice", "choices"), ("switch",), ("lines",)):
            grid([one for one in inputs if one.kind in kinds], 1 if "lines" in kinds else columns)
        for name in resources:
            self.draw_resources(name)

    def draw_rare(self, columns: int, but: Collection[str] = ()) -> None:
        if names := self.names(rare=True, but=but):
            with more_settings():
                self.draw(names, columns)

    def draw_resources(self, name: str, when_empty: str = "none", also: Sequence[str] = ()) -> None:
        field, address = self.fields[name], (*self.address, name)
        amounts = value_at(current_scenario(), address)
        if field.default is None:
            grid([replace(self.switch(name, {}), label=f"Set the {str(field.title).lower()}")], 1)
        else:
            st.markdown(f"**{field.title}**", help=self.help(name))
        if amounts is None:
            return
        known = dict.fromkeys([*USUAL_RESOURCES, *also, *amounts])
        inputs = [
            Input(
                (*address, resource),
                resource,
                value_text(amounts.get(resource)),
                help=_RESOURCE_HELP.get(resource, "A number, such as 2 or 0.25. Empty: none."),
                placeholder=when_empty,
                read=partial(read_amount, resource),
                subject=self.subject,
            )
            for resource in known
        ]
        other = Input(
            address,
            "Add a resource",
            None,
            "choice",
            help="Type any name, such as tpu, and press Enter. To remove a resource, empty its amount.",
            placeholder="any name",
            options={resource: resource for resource in current_scenario().resource_names() if resource not in known},
            open_ended=True,
            apply=_with_resource,
        )
        grid([*inputs, other], 4 + len(also))

    def switch(self, name: str, starter: object) -> Input:
        """Whether an optional group of settings is there at all."""
        one = self._plain(name)
        return replace(one, kind="switch", value=one.value is not None, read=lambda on: starter if on else None)

    def input(self, name: str) -> Input:
        one, field = self._plain(name), self.fields[name]
        shape = _shape(field)
        if shape is bool:
            return replace(one, kind="switch")
        if get_origin(shape) is Literal:
            unset = {"": one.placeholder} if field.default is None else {}
            options = unset | {choice: str(choice) for choice in get_args(shape)}
            return replace(one, kind="choice", value=one.value or "", options=options, read=_or_default)
        if get_origin(shape) is tuple and not section_in(shape):
            if get_origin(entry := next(_alternatives(get_args(shape)[0]))) is Literal:
                return replace(one, kind="choices", options={choice: choice for choice in get_args(entry)})
            if entry is str:  # Not YAML, in which * would need quotes.
                return replace(one, value=", ".join(one.value), placeholder=one.placeholder or "none", read=str)
            return replace(one, value=list_text(one.value), read=read_list)
        if get_origin(shape) is dict and not section_in(shape):
            hint = "name: value, one on each line"
            return replace(one, kind="lines", value=pairs_text(one.value), placeholder=hint, read=read_pairs)
        if section_in(shape):
            return replace(one, value=value_text(one.value), read=read_value)
        return replace(one, value=value_text(one.value), read=str if field.is_required() else _or_default)

    def choice(self, name: str, options: Sequence[str], *, open_ended: bool = False) -> Input:
        """A setting that names a pool, a job or a queue."""
        return replace(self._plain(name), kind="choice", options={o: o for o in options}, open_ended=open_ended)

    def help(self, name: str) -> str:
        field = self.fields[name]
        sentences = [field.description or ""]
        low, high = (next((getattr(m, end) for m in field.metadata if hasattr(m, end)), None) for end in ("ge", "le"))
        if low is not None and high is not None and high < _WIDE_RANGE:
            sentences.append(f"From {low} to {high}.")
        if default := self._default(name):
            sentences.append(f"Default: {default}.")
        return escape_markdown(" ".join(sentences))

    def _default(self, name: str) -> str:
        field = self.fields[name]
        if field.is_required() or not isinstance(field.default, str | int | float):
            return ""
        if isinstance(field.default, bool):
            return "on" if field.default else "off"
        reset = self.section.model_copy(update={name: field.default})
        return value_text(reset.model_dump(mode="json", include={name}, context=FOR_PEOPLE)[name])

    def _plain(self, name: str) -> Input:
        field, address = self.fields[name], (*self.address, name)
        when_empty = re.search(r"Empty(?: or 0)?: (.+?)\.(?: |$)", field.description or "")
        return Input(
            address,
            field.title or name,
            value_at(current_scenario(), address),
            help=self.help(name),
            placeholder=when_empty[1] if when_empty else "not set" if field.default is None else self._default(name),
            subject=self.subject,
        )


def more_settings() -> DeltaGenerator:
    return st.expander("More settings", type="compact")


def _with_resource(draft: Draft, address: Address, typed: str | None) -> Draft:
    name = resource_name(typed or "")
    if not name or name in value_at(draft.scenario, address):
        return draft
    return draft.changed({(*address, name): "1Gi" if name == "memory" else 1})


def _or_default(text: str) -> str | None:
    return text.strip() or None


def _shape(field: FieldInfo) -> Any:
    """The field's type, without its validators and without `None`."""
    return next(_alternatives(field.annotation))


def _alternatives(annotation: Any) -> Iterator[Any]:
    origin = get_origin(annotation)
    if origin is Annotated:
        yield from _alternatives(get_args(annotation)[0])
    elif origin in (Union, UnionType):
        for member in get_args(annotation):
            yield from _alternatives(member)
    elif annotation is not type(None):
        yield annotation
