"""The Actions tab: a table of all actions, and a form for the chosen one."""

import streamlit as st

from engine.registry import Feature
from engine.scenario.editing.new_entries import NEW_BUNDLES, new_action
from engine.scenario.forms.form import Form
from engine.scenario.forms.summaries import action_row, verb_title
from engine.scenario.model.actions import ACTIONS, RequestResources

from ..refusals import show_refusal
from ..state import current_scenario
from ..text import escape_markdown
from .blocks import draw
from .inputs import grid
from .lists import add_button, add_menu, picker, remove_button, table

_ACTIONS = ("actions",)
_NEEDS = {
    "set_queue": Feature.QUOTAS,
    "request_resources": Feature.STANDING_REQUESTS,
    "stop_autoscaler": Feature.AUTOSCALER,
}


def actions_tab() -> None:
    actions = current_scenario().actions
    if not actions:
        st.info(
            "There is no action yet. An action happens at a set time in the run, such as a resize or a node's failure."
        )
        _add_menu()
        show_refusal(str(_ACTIONS))
        return
    rows = [action_row(action) for action in actions]
    table(_ACTIONS, rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [f"{number}. {row['Action']} at {row['At']}" for number, row in enumerate(rows, 1)]
        index = picker("Action to edit", _ACTIONS, names)
        remove_button("Remove", (*_ACTIONS, index))
        st.space("stretch")
        _add_menu()
    show_refusal(str(_ACTIONS))
    show_refusal(str((*_ACTIONS, index)))
    with st.container(border=True):
        _action_form(Form(current_scenario(), (*_ACTIONS, index), f"action {index + 1}"))


def _targets() -> dict[str, list[str]]:
    """The names that each field may hold, for the fields that name something."""
    scenario = current_scenario()
    return {
        "job": [job.name for job in scenario.jobs],
        "pool": [pool.name for pool in scenario.pools],
        "queue": list(scenario.queue_tree()),
    }


def _add_menu() -> None:
    lacking = {field for field, names in _targets().items() if not names}
    lacking |= {"node"} if "pool" in lacking else set()
    unavailable = {verb for verb, feature in _NEEDS.items() if not current_scenario().has(feature)}
    verbs = [
        verb for verb, model in ACTIONS.items() if verb not in unavailable and lacking.isdisjoint(model.model_fields)
    ]
    add_menu("Add an action", _ACTIONS, verbs, lambda now, _, verb: new_action(now, verb), format_func=verb_title)


def _action_form(form: Form) -> None:
    action, targets = form.section, _targets()
    st.markdown(f"**{verb_title(action.do)}.** {escape_markdown(type(action).__doc__)}")
    plain = [name for name in form.unplaced(form.usual) if name != "bundles" and not form.is_amounts(name)]
    grid([form.choice(name, targets[name]) if name in targets else form.input(name) for name in plain], 4)
    form.skip("bundles")
    draw(form.all_rows(4))
    if isinstance(action, RequestResources):
        address = (*form.address, "bundles")
        st.caption(escape_markdown(form.heading("bundles").help))
        for index in range(len(action.bundles)):
            inner = form.inner("bundles", index)
            with st.container(border=True):
                draw(inner.all_rows(4))
                remove_button("Remove these bundles", inner.address)
                show_refusal(str(inner.address))
        add_button("Add bundles", address, lambda _: NEW_BUNDLES)
        show_refusal(str(address))
