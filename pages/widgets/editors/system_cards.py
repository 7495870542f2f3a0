"""Choosing the autoscaler and the scheduler, and their settings."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from engine.registry import autoscalers, schedulers
from engine.scenario.editing.drafts import Draft
from engine.scenario.editing.edits import Address
from engine.scenario.editing.switching import SWITCHES, Switch, switched

from ..callbacks import when_clicked
from ..state import current_scenario, undo
from ..text import escape_markdown
from .forms import Form
from .inputs import Input, grid
from .modelled import show_modelled
from .session import attempt
from .vertex import vertex_settings

_VERSIONS = {"v2": "v2, in Ray 2.61", "v1": "v1, in Ray 2.61", "1.3": "Ray 1.3", "1.0": "Ray 1.0"}
_MODES = {"auto": "Automatic, between each pool's min and max", "manual": "Manual, by actions on the Workload page"}
_CHANGES_SHOWN = 12
_HISTORICAL_FAULTS = (
    "Replay a fault that an old release of YuniKorn had.\n\n"
    "- **YUNIKORN-2270:** in a full cluster, preemption kills victims but the guaranteed queue never reaches its "
    "guarantee. It shows only if the victims have a grace period.\n"
    "- **YUNIKORN-2950:** a race loses releases, so a queue counts pods that are gone, and starves. It shows only "
    "if the queue has a backlog."
)


def autoscaler_card() -> None:
    autoscaler = current_scenario().autoscaler
    form = Form(autoscaler, ("autoscaler",))
    kind = _switch(form, "kind", {kind: each.title for kind, each in autoscalers().items()})
    with st.container(border=True):
        st.subheader(kind.label, anchor=False, help=kind.help)
        grid([replace(kind, labelled=False)], 1)
        if autoscaler.kind == "ray":
            grid([_switch(form, "version", _VERSIONS)], 1)
        if autoscaler.kind == "vertex":
            grid([_switch(form, "mode", _MODES)], 1)
        _show_switch()
        show_modelled(f"ray:{autoscaler.version}" if autoscaler.kind == "ray" else f"autoscaler:{autoscaler.kind}")
        if autoscaler.kind == "vertex":
            vertex_settings(form)
        else:
            form.draw(form.names(rare=False, but=["kind", "version"]), 2)
        form.draw_rare(2)
        _offer_to_forget()


def _switch(form: Form, name: str, titles: Mapping[str, str]) -> Input:
    return replace(form.input(name), options=titles, apply=_switched)


def _switched(draft: Draft, address: Address, value: str) -> Draft:
    switch = switched(draft.scenario, SWITCHES[".".join(map(str, address))], value or None)
    draft = draft.replaced(switch.scenario)
    st.session_state["switch"] = replace(switch, scenario=draft.scenario)
    return draft


def _show_switch() -> None:
    """What the latest switch brought with it, until the scenario changes again."""
    slot = st.empty()
    switch: Switch | None = st.session_state.get("switch")
    if switch and (switch.changes or switch.restored) and switch.scenario is current_scenario():
        parts = {
            "**Changed to suit your choice.** Switching back restores all of this.": switch.changes,
            "**Restored**": switch.restored,
        }
        with slot.container(gap="xsmall"):
            text = "\n\n".join(f"{heading}\n{_listed(sentences)}" for heading, sentences in parts.items() if sentences)
            st.info(text, icon=":material/swap_horiz:")
            st.button("Undo the switch", icon=":material/undo:", on_click=when_clicked(_undo_switch, switch))


def _listed(sentences: list[str]) -> str:
    lines = [escape_markdown(sentence) for sentence in sentences[:_CHANGES_SHOWN]]
    if rest := sentences[_CHANGES_SHOWN:]:
        lines.append(f"and {len(rest):,} more")
    return "\n".join(f"- {line}" for line in lines)


def _undo_switch(switch: Switch) -> None:
    """A value that was typed just before the click is the latest change, and is not what the button takes back."""
    if current_scenario() is switch.scenario:
        undo()


def _offer_to_forget() -> None:
    if current_scenario().set_aside:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Settings from before a switch are kept with the scenario, and return when you switch back.")
            forget = when_clicked(attempt, "set-aside", lambda draft: draft.changed({("set_aside",): None}))
            st.button("Forget them", type="tertiary", on_click=forget)


def scheduler_card() -> None:
    scenario = current_scenario()
    usual = scenario.model_copy(update={"scheduler": scenario.scheduler.model_copy(update={"kind": None})})
    titles = {
        "": f"To suit the autoscaler: {usual.placement.title}",
        **{kind: each.title for kind, each in schedulers().items()},
    }
    form = Form(scenario.scheduler, ("scheduler",))
    kind = _switch(form, "kind", titles)
    with st.container(border=True):
        st.subheader(kind.label, anchor=False, help=kind.help)
        grid([replace(kind, labelled=False)], 1)
        _show_switch()
        show_modelled(f"scheduler:{scenario.scheduler_kind}")
        usual_names = form.names(rare=False, but=["kind", "queues"])
        faults = [name for name in usual_names if name in ("bugs", "race_chance")]
        form.draw([name for name in usual_names if name not in faults], 2)
        form.draw_rare(2)
        if faults:
            with st.expander("Historical faults", expanded=bool(scenario.scheduler.bugs), type="compact"):
                st.caption(_HISTORICAL_FAULTS)
                form.draw(faults, 2)
