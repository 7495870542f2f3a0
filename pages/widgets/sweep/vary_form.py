"""Choosing what to vary, by name, with values filled in."""

import streamlit as st

from engine.api.notation import Problem, parse_typed_quantity
from engine.api.sweeps import SweepableSetting, SweepChoices, spell_value, sweepable_settings, type_value

from ..memory import worked_out
from ..text import escape_markdown
from .form_values import kept

_SHARES = "=shares"
"""Listed among the setting paths, none of which has an equals sign."""
_VALUES_HELP = "A list such as 4, 8, 12, or a range such as 1m..10m:1m (from, to and step). null is the default."


def vary_form(choices: SweepChoices, problems: list[Problem]) -> tuple[tuple[str, ...], str | None]:
    """A request's `vary` and `share`. What is wrong with them as typed is added to `problems`."""
    known = worked_out(sweepable_settings, choices.scenario)
    shareable = choices.shareable_resources()
    labels = {path: choice.label for path, choice in known.items()}
    if shareable:
        labels = {_SHARES: f"{choices.shared_noun.capitalize()}, as shares of a fixed total"} | labels
    picked = st.multiselect(
        "**What to vary**",
        labels,
        format_func=lambda path: labels.get(path, path),
        accept_new_options=True,
        filter_mode="contains",
        select_all=False,
        wrap=True,
        placeholder="Pick settings, or type to search",
        help="Every combination of their values is run. For a setting that is not listed, type its path.",
        **kept("settings", choices.usual_settings()),
    )
    share = _shares(choices, shareable, problems) if _SHARES in picked and _SHARES in labels else None
    return tuple(f"{path}={_values(path, known.get(path))}" for path in picked if path != _SHARES), share


def _values(path: str, choice: SweepableSetting | None) -> str:
    choice = choice or SweepableSetting(path, path, "", None, ())
    now = "" if choice.now is None else f", now {spell_value(choice.now)}"
    typed: str = st.text_input(
        escape_markdown(f"{choice.label}{now}"),
        placeholder="4, 8, 12",
        help=escape_markdown(f"{choice.help} {_VALUES_HELP} Its path is {path}."),
        **kept(f"values-{path}", ", ".join(map(type_value, choice.values))),
    )
    return typed


def _shares(choices: SweepChoices, shareable: dict[str, str], problems: list[Problem]) -> str:
    first, second, third = st.columns(3)
    usual = choices.usual_shared_resource()
    resource = first.selectbox("Resource", shareable, format_func=shareable.__getitem__, **kept("resource", usual))
    usual_total, usual_step, usual_queues = choices.default_shares(resource)
    total = second.text_input(
        "Total", help=f"The {choices.shared_noun} always add up to this.", **kept(f"total-{resource}", usual_total)
    )
    step = third.text_input(
        "In steps of", help="Smaller steps make many more combinations.", **kept(f"step-{resource}", usual_step)
    )
    queues = st.multiselect(
        "Shared among",
        choices.queues(),
        placeholder="Every queue whose jobs request it",
        wrap=True,
        **kept(f"sharers-{resource}", usual_queues),
    )
    for label, typed in (("Total", total), ("In steps of", step)):
        try:
            parse_typed_quantity(typed, resource.partition("@")[0])
        except ValueError as error:
            problems.append(Problem("", f"{label}: {error}"))
    return f"{resource}[{','.join(queues)}]={total}:{step}"
