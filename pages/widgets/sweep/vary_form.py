"""Choosing what to vary, by name, with values filled in."""

import streamlit as st

from engine.analysis.sweeps.grid import spell_value
from engine.analysis.sweeps.guarantee_shares import default_shares, queues_that_ask_for
from engine.analysis.sweeps.sweepable_settings import SweepableSetting, resource_title, sweepable_settings
from engine.notation.errors import Problem
from engine.notation.quantities import parse_typed_quantity
from engine.scenario.editing.paths import type_value
from engine.scenario.model.queues import ROOT
from engine.scenario.model.scenario import Scenario

from ..text import escape_markdown
from .keys import kept

_SHARES = "=shares"
"""Among the paths that can be picked. No path has an equals sign."""
_VALUES_HELP = "A list such as 4, 8, 12, or a range such as 1m..10m:1m (from, to and step). null is the default."


def vary_form(scenario: Scenario, problems: list[Problem]) -> tuple[tuple[str, ...], str | None]:
    """A request's `vary` and `share`. What is wrong with them as typed is added to `problems`."""
    known = sweepable_settings(scenario)
    shareable = [name for name in scenario.resource_names() if len(queues_that_ask_for(name, scenario)) > 1]
    labels = {path: choice.label for path, choice in known.items()}
    if shareable and scenario.scheduler_kind == "yunikorn":
        labels = {_SHARES: "Guarantees, as shares of a fixed total"} | labels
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
        **kept("settings", [slider.path for slider in scenario.sliders[:1]]),
    )
    share = _shares(scenario, shareable, problems) if _SHARES in picked and _SHARES in labels else None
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


def _shares(scenario: Scenario, shareable: list[str], problems: list[Problem]) -> str:
    first, second, third = st.columns(3)
    usual = max(
        reversed(shareable), key=lambda name: sum(name in each.guaranteed for each in scenario.scheduler.queues)
    )
    resource = first.selectbox("Resource", shareable, format_func=resource_title, **kept("resource", usual))
    usual_total, usual_step = map(str, default_shares(resource, scenario))
    total = second.text_input(
        "Total", help="The guarantees always add up to this.", **kept(f"total-{resource}", usual_total)
    )
    step = third.text_input(
        "In steps of", help="Smaller steps make many more combinations.", **kept(f"step-{resource}", usual_step)
    )
    queues = st.multiselect(
        "Shared among",
        [path for path in scenario.queue_tree() if path != ROOT],
        placeholder="Every queue that asks for it",
        wrap=True,
        **kept(f"sharers-{resource}", queues_that_ask_for(resource, scenario)),
    )
    for label, typed in (("Total", total), ("In steps of", step)):
        try:
            parse_typed_quantity(typed, resource)
        except ValueError as error:
            problems.append(Problem("", f"{label}: {error}"))
    return f"{resource}[{','.join(queues)}]={total}:{step}"
