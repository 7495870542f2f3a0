"""Lists the stand-ins that remain, each kind with its values and the page that changes them."""

import streamlit as st

from engine.scenario.cluster import Pool
from engine.scenario.fields import FOR_PEOPLE
from engine.scenario.fingerprints import Marked, unchanged
from engine.scenario.model import Scenario
from engine.scenario.stand_ins import accepted, standing

from ..editors.spelling import value_text
from ..editors.summaries import pool_summary
from ..navigation import PAGES
from ..state import current_scenario, set_scenario
from ..text import escape_markdown

_VALUES_SHOWN = 3


def list_stand_ins() -> None:
    scenario = current_scenario()
    kinds: dict[str, list[Marked]] = {}
    for each, mark in zip(standing(scenario), unchanged(scenario.stand_ins, vars(scenario)), strict=True):
        kinds.setdefault(each.what, []).append(mark)
    for what, marks in kinds.items():
        page = "Workload" if marks[0].path.startswith("jobs") else "Cluster"
        values = [_value(scenario, mark) for mark in marks[:_VALUES_SHOWN]]
        more = f"; and {len(marks) - len(values):,} more" if len(marks) > len(values) else ""
        with st.container(key=f"stand-in-kind-{what}", horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(
                f"**{what.capitalize()}**&ensp;:gray[{escape_markdown('; '.join(values) + more)}]", width="stretch"
            )
            st.page_link(PAGES[page], label=f"Change in {page}")
            paths = [mark.path for mark in marks]
            st.button(
                "Accept", key=f"accept {what}", on_click=_accept, args=(paths,), help="Keep it, and drop the mark"
            )


def _value(scenario: Scenario, mark: Marked) -> str:
    name = getattr(mark.owner, "name", "autoscaler")
    if mark.field:
        value = mark.owner.model_dump(mode="json", include={mark.field}, context=FOR_PEOPLE)[mark.field]
        return f"{name}: {'$' * (mark.field == 'price_per_hour')}{value_text(value).strip('{}')}"
    return f"{name}. {pool_summary(scenario, mark.owner)}" if isinstance(mark.owner, Pool) else name


def _accept(paths: list[str]) -> None:
    set_scenario(accepted(current_scenario(), paths))
