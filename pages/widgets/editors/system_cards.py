"""Choosing the autoscaler and the scheduler, and their settings."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from engine.api.editing import Address, Draft, Switch, switched
from engine.api.forms import Coverage, Editing, Feature, Form, Forms, autoscaler_titles, scheduler_titles

from ..callbacks import when_clicked
from ..state import current_scenario, undo
from ..text import escape_markdown
from .blocks import draw
from .inputs import grid
from .session import attempt

_CHANGES_SHOWN = 12


def autoscaler_card(form: Form) -> None:
    policy = form.scenario.node_autoscaler
    _choose_kind(form, autoscaler_titles())
    grid([form.input(name, options=titles, apply=_switched) for name, titles in Editing.of(policy).variants.items()], 1)
    _show_switch()
    if coverage := Forms.of(policy).autoscaler_coverage(form.scenario):
        _show_coverage(coverage)
    if not form.scenario.has(Feature.AUTOSCALER):
        st.caption("Pools keep the nodes that they start with, unless an action resizes them.")
    draw(Forms.of(policy).autoscaler_form(form))
    if form.scenario.set_aside:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Settings from before a switch are kept with the scenario, and return when you switch back.")
            forget = when_clicked(attempt, "set-aside", lambda draft: draft.changed({("set_aside",): None}))
            st.button("Forget them", type="tertiary", on_click=forget)


def scheduler_card(form: Form) -> None:
    scenario, forms = form.scenario, Forms.of(form.scenario.placement)
    _choose_kind(form, scheduler_titles(scenario))
    _show_switch()
    if coverage := forms.scheduler_coverage(scenario):
        _show_coverage(coverage)
    form.skip("queues")
    draw(forms.scheduler_form(form))


def _choose_kind(form: Form, titles: Mapping[str, str]) -> None:
    kind = form.input("kind", options=titles, apply=_switched, labelled=False)
    st.subheader(kind.label, anchor=False, help=escape_markdown(kind.help))
    grid([kind], 1)


def _show_coverage(coverage: Coverage) -> None:
    with st.container(gap="xxsmall"):
        if coverage.compared_with:
            st.markdown(":green-badge[Compared with the real system]")
            st.caption(f"The model covers {coverage.covers}. It was checked against {coverage.compared_with}.")
        else:
            st.markdown(":orange-badge[From documents and source only]")
            st.caption(f"The model covers {coverage.covers}. It has not been compared with the real system.")


def _switched(draft: Draft, address: Address, value: str) -> Draft:
    switch = switched(draft.scenario, ".".join(map(str, address)), value or None)
    draft = draft.replaced(switch.scenario)
    st.session_state["switch"] = replace(switch, scenario=draft.scenario)
    return draft


def _show_switch() -> None:
    """Lists what the latest switch changed, until the scenario changes again."""
    slot = st.empty()
    switch: Switch | None = st.session_state.get("switch")
    if switch and (switch.changes or switch.restored or switch.unread) and switch.scenario is current_scenario():
        parts = {
            "**Changed to suit your choice.** Switching back restores all of this.": switch.changes,
            "**Restored**": switch.restored,
            "**Kept, but not read now**": [f"These settings: {', '.join(switch.unread)}."] if switch.unread else [],
        }
        with slot.container(gap="xsmall"):
            text = "\n\n".join(f"{heading}\n{_listed(sentences)}" for heading, sentences in parts.items() if sentences)
            st.info(text, icon=":material/swap_horiz:")
            st.button("Undo the switch", icon=":material/undo:", on_click=when_clicked(_undo_switch, switch))


def _listed(sentences: list[str]) -> str:
    lines = [escape_markdown(sentence) for sentence in sentences[:_CHANGES_SHOWN]]
    if others := sentences[_CHANGES_SHOWN:]:
        lines.append(f"and {len(others):,} more")
    return "\n".join(f"- {line}" for line in lines)


def _undo_switch(switch: Switch) -> None:
    """A value that was typed just before the click is the latest change, and is not what the button takes back."""
    if current_scenario() is switch.scenario:
        undo()
