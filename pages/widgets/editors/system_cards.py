"""Choosing the autoscaler, the scheduler and admission, and their settings."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace

import streamlit as st

from engine.api.editing import Address, Draft, Switch, switched
from engine.api.forms import (
    Coverage,
    Editing,
    Feature,
    Form,
    Forms,
    admission_titles,
    autoscaler_titles,
    scheduler_titles,
)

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
    show_switch("autoscaler")
    if coverage := Forms.of(policy).autoscaler_coverage(form.scenario):
        show_coverage(coverage)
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
    if coverage := forms.scheduler_coverage(scenario):
        show_coverage(coverage)
    form.skip("queues")
    draw(forms.scheduler_form(form))


def admission_card(form: Form, *, on_queues_page: bool) -> None:
    scenario, forms = form.scenario, Forms.of(form.scenario.admission.policy)
    _choose_kind(form, admission_titles())
    if not on_queues_page:
        show_switch("admission")
    if coverage := forms.admission_coverage(scenario):
        show_coverage(coverage)
    if not scenario.has(Feature.ADMISSION):
        st.caption(f"{scenario.placement.title} sees each {scenario.placement.ask_noun} as soon as it is created.")
    elif on_queues_page:
        draw(forms.admission_form(form))
    else:
        st.caption("Its queues, flavors and configuration are on the Queues page.")


def _choose_kind(form: Form, titles: Mapping[str, str]) -> None:
    kind = form.input("kind", options=titles, apply=_switched, labelled=False)
    st.subheader(kind.label, anchor=False, help=escape_markdown(kind.help))
    grid([kind], 1)


def show_coverage(coverage: Coverage, folded_under: str = "") -> None:
    """With `folded_under`, all but its badge is folded away under that title."""
    badge, checked = ":orange-badge[From documents and source only]", "It has not been compared with the real system."
    if coverage.compared_with:
        badge, checked = (
            ":green-badge[Compared with the real system]",
            f"It was checked against {coverage.compared_with}.",
        )
    with st.container(gap="xxsmall"):
        st.markdown(badge)
        with st.expander(folded_under, type="compact") if folded_under else nullcontext():
            st.caption(f"The model covers {coverage.covers}. {checked}")
            for heading, text in (("Assumed", coverage.assumed), ("Left out", coverage.left_out)):
                if text:
                    st.caption(f"**{heading}:** {text}.")


def _switched(draft: Draft, address: Address, value: str) -> Draft:
    switch = switched(draft.scenario, ".".join(map(str, address)), value or None)
    draft = draft.replaced(switch.scenario)
    st.session_state["switch"] = replace(switch, scenario=draft.scenario)
    st.session_state["switched-section"] = address[0]
    return draft


def show_switch(*sections: str) -> None:
    """Lists what the latest switch changed, if it was one of these sections, until the scenario changes again."""
    slot = st.empty()
    switch: Switch | None = st.session_state.get("switch")
    if not switch or switch.scenario is not current_scenario() or st.session_state["switched-section"] not in sections:
        return
    if switch.changes or switch.restored or switch.unread or switch.gaps:
        parts = {
            "**Changed to suit your choice.** Switching back restores all of this.": switch.changes,
            "**No equivalent**": switch.gaps,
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
