"""A card for each run: its headline figures, and what can be done with it."""

import streamlit as st

from engine.api.comparing import LONGEST_NAME
from engine.api.comparisons import Comparison, Entry
from engine.api.reports import part

from .. import pins
from ..callbacks import when_clicked, when_edited
from ..pins import NOT_PINNED, ComparedRun
from ..playhead import go_to_simulate
from ..state import current_scenario, open_scenario

_PLAY = "Open this run on the Simulate page."


def show_cards(runs: list[ComparedRun], comparison: Comparison) -> None:
    with st.container(key="run-cards", horizontal=True, gap="xsmall"):
        for run, entry in zip(runs, comparison.entries, strict=True):
            with st.container(key=f"run-{entry.letter}", border=True, gap="xxsmall"):
                st.html(part("card")(comparison, entry))
                with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                    _actions(run, entry)
        if not comparison.others:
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
        "2. **Change** any setting, here or on another page. You can even change the autoscaler.\n"
        "3. **See** up to four runs side by side, on the same workload."
    )
    st.button(
        "Pin as baseline",
        key="pin",
        type="primary",
        icon=":material/keep:",
        on_click=when_clicked(pins.pin_open_scenario),
    )


def _actions(run: ComparedRun, entry: Entry) -> None:
    is_pinned = run.id != NOT_PINNED
    is_open = not is_pinned or run is pins.pin_of(current_scenario())
    words = [word for word, holds in (("pinned", is_pinned), ("open now", is_open)) if holds]
    st.caption(", ".join(words).capitalize(), width="stretch")
    if pins.pinned() and not is_pinned:
        st.button(
            "Pin",
            key="pin-another",
            icon=":material/keep:",
            help="Keep this run, and try another change.",
            on_click=when_clicked(pins.pin_open_scenario),
            type="tertiary",
        )
    if st.button("Play", key=f"play-{run.id}", icon=":material/play_arrow:", type="tertiary", help=_PLAY):
        play(run, entry, 0)
    if is_pinned:
        _pin_menu(run, entry)


def _pin_menu(run: ComparedRun, entry: Entry) -> None:
    # A run that moves gets a new menu, which is closed.
    menu_key, name_key = f"menu-{run.id}-{entry.letter}", f"name-{run.id}"

    def rename() -> None:
        pins.rename(run.id, st.session_state.get(name_key, run.name).strip())

    with st.popover("More", key=menu_key, type="tertiary", on_change="rerun"), st.container(width=280, gap="xsmall"):
        st.text_input(
            "Name",
            run.name,
            key=name_key,
            max_chars=LONGEST_NAME,
            placeholder=entry.name,
            on_change=when_edited(rename),
        )
        if entry.letter != "A":
            st.button(
                "Make it the baseline", key=f"baseline-{run.id}", on_click=when_clicked(pins.make_baseline, run.id)
            )
        unpin_button(run)


def unpin_button(run: ComparedRun) -> None:
    st.button("Unpin", key=f"unpin-{run.id}", icon=":material/keep_off:", on_click=when_clicked(pins.unpin, run.id))


def play(run: ComparedRun, entry: Entry, time: int) -> None:
    """The scenario that was open is pinned first, so that it stays in the comparison."""
    if entry.scenario != current_scenario():
        if run.id != NOT_PINNED:  # Or it is the open scenario, on the baseline's seed.
            pins.pin_open_scenario()
        open_scenario(entry.scenario, run.originals)
    go_to_simulate(time)
