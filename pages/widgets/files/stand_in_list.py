"""Lists the stand-ins that remain, each kind with its values and the page that changes them."""

import streamlit as st

from engine.notation.fields import FOR_PEOPLE
from engine.scenario.forms.input_text import value_text
from engine.scenario.forms.summaries import pool_summary
from engine.scenario.imported.stand_ins import accepted, made_up_work, standing
from engine.scenario.model.cluster import Pool
from engine.scenario.model.fingerprints import Marked, unchanged
from engine.scenario.model.scenario import Scenario

from ..callbacks import when_clicked
from ..navigation import PAGES
from ..state import current_scenario, set_scenario
from ..text import escape_markdown

_VALUES_SHOWN = 3


def list_stand_ins() -> None:
    scenario = current_scenario()
    kinds: dict[str, list[Marked]] = {}
    by_path = {mark.path: mark for mark in unchanged(scenario.stand_ins, vars(scenario))}
    for each in standing(scenario):
        kinds.setdefault(each.what, []).append(by_path[each.path])
    work = made_up_work(scenario)
    for what, marks in kinds.items():
        page = "Workload" if marks[0].path.startswith("jobs") else "Cluster"
        shown = list({_name(mark): mark for mark in marks}.values())
        values = [_value(scenario, mark, work) for mark in shown[:_VALUES_SHOWN]]
        more = f"; and {len(shown) - len(values):,} more" if len(shown) > len(values) else ""
        with st.container(key=f"stand-in-kind-{what}", horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(
                f"**{what.capitalize()}**&ensp;:gray[{escape_markdown('; '.join(values) + more)}]", width="stretch"
            )
            st.page_link(PAGES[page], label=f"Change in {page}")
            st.button(
                "Accept", key=f"accept {what}", on_click=when_clicked(_accept, what), help="Keep it, and drop the mark"
            )


def _name(mark: Marked) -> str:
    return getattr(mark.owner, "name", "autoscaler")


def _value(scenario: Scenario, mark: Marked, work: set[str]) -> str:
    name = _name(mark)
    if mark.path.startswith("jobs") and name in work:  # The form above shows its figures.
        return name
    if mark.field:
        value = mark.owner.model_dump(mode="json", include={mark.field}, context=FOR_PEOPLE)[mark.field]
        if mark.key:  # Of a pool's resources, only these still stand in.
            value = {key: each for key, each in value.items() if f"pools[{name}].resources.{key}" in scenario.stand_ins}
        return f"{name}: {'$' * (mark.field == 'price_per_hour')}{value_text(value).strip('{}')}"
    return f"{name}. {pool_summary(scenario, mark.owner)}" if isinstance(mark.owner, Pool) else name


def _accept(what: str) -> None:
    scenario = current_scenario()
    set_scenario(accepted(scenario, (each.path for each in standing(scenario) if each.what == what)))
