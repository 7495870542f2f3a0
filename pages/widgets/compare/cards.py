"""A card for each run: its headline figures, and what can be done with it."""

from collections.abc import Callable

import streamlit as st

from engine.analysis.comparing import Entry
from engine.analysis.comparing.links import LONGEST_NAME, Pin
from engine.charts.report import part

from ..simulate.playhead import go_to_simulate
from ..state import current_scenario, open_scenario
from . import pins
from .results import Shown

_PLAY = "Open this run on the Simulate page."


def show_cards(shown: Shown) -> None:
    with st.container(key="run-cards", horizontal=True, gap="xsmall"):
        for run, entry in zip(shown.runs, shown.comparison.entries, strict=True):
            with st.container(key=f"run-{entry.letter}", border=True, gap="xxsmall"):
                st.html(part("card")(shown.comparison, entry))
                with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                    _actions(run, entry)
        if not shown.comparison.others:
            with st.container(key="run-to-come", gap="xsmall", vertical_alignment="center"):
                _what_next()


def _what_next() -> None:
    if pins.pinned():
        st.markdown(
            "**Now change something.** Use *Change a setting* above, edit the Cluster, Queues or Workload page, or "
            "open another preset. The changed run appears here, beside the baseline."
        )
        return
    st.markdown(
        "**What happens to cost and waiting if you change something?**\n"
        "1. **Pin** this run as the baseline.\n"
        "2. **Change** any setting, here or on another page. Even the autoscaler.\n"
        "3. **See** up to four runs side by side, on the same workload."
    )
    st.button(
        "Pin as baseline",
        key="pin",
        type="primary",
        icon=":material/keep:",
        on_click=pins.pin,
        args=(current_scenario(),),
    )


def _actions(run: Pin, entry: Entry) -> None:
    is_open, is_pinned = run.scenario == current_scenario(), pins.is_pinned(run.scenario)
    words = [word for word, holds in (("pinned", is_pinned), ("open now", is_open)) if holds]
    st.caption(", ".join(words).capitalize(), width="stretch")
    if pins.pinned() and not is_pinned:
        st.button(
            "Pin",
            key="pin-another",
            icon=":material/keep:",
            help="Keep it, and try another change." if pins.has_room() else "Four runs is the most. Unpin one first.",
            disabled=not pins.has_room(),
            on_click=pins.pin,
            args=(run.scenario,),
            type="tertiary",
        )
    if st.button("Play", key=f"play-{entry.letter}", icon=":material/play_arrow:", type="tertiary", help=_PLAY):
        play(entry, 0)
    if is_pinned:
        _pin_menu(run, entry)


def _pin_menu(run: Pin, entry: Entry) -> None:
    menu_key, name_key = f"menu-{entry.letter}", f"name-{entry.letter}"

    def close_and(action: Callable[[Pin], None]) -> None:
        st.session_state[menu_key] = False
        action(run)

    with st.popover("More", key=menu_key, type="tertiary", on_change="rerun"), st.container(width=280, gap="xsmall"):
        st.session_state[name_key] = run.name
        st.text_input(
            "Name",
            key=name_key,
            max_chars=LONGEST_NAME,
            placeholder=entry.name,
            on_change=lambda: pins.rename(run, st.session_state[name_key].strip()),
        )
        if entry.letter != "A":
            st.button(
                "Make it the baseline", key=f"baseline-{entry.letter}", on_click=close_and, args=(pins.make_baseline,)
            )
        st.button(
            "Unpin", key=f"unpin-{entry.letter}", icon=":material/keep_off:", on_click=close_and, args=(pins.unpin,)
        )


def play(entry: Entry, time: int) -> None:
    """The scenario that was open is pinned first if there is room, so that it stays in the comparison."""
    opened = current_scenario()
    if entry.scenario != opened:
        # A compared run has the baseline's seed, and may be the open scenario in all else.
        if entry.scenario != opened.model_copy(update={"seed": entry.scenario.seed}):
            pins.pin(opened)
        open_scenario(entry.scenario)
    go_to_simulate(time)
