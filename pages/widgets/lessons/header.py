"""The bar above an open lesson: its title, the way through its stops, its sources and its link."""

import streamlit as st

from engine.api.lessons import dump_lesson, shipped_text

from ..callbacks import when_clicked
from ..downloads import download_button
from ..sharing.link import show_link
from ..text import escape_markdown
from .credits import show_credits
from .prose import show, tag
from .visit import Visit, close_lesson, go_to, start_afresh

_NEXT_WIDTH = 118


def show_header(visit: Visit) -> None:
    with st.container(key="lesson-header", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button("Lessons", key="close-lesson", icon=":material/arrow_back:", on_click=close_lesson, type="tertiary")
        with st.container(key="lesson-title"):
            show(tag("h1", visit.lesson.title))
        with st.popover("About", key="lesson-about"), st.container(width=560):
            show_credits(visit)
        _share(visit)
        with st.container(key="lesson-way", horizontal=True, width="content", gap="xsmall"):
            _show_way(visit)


def _show_way(visit: Visit) -> None:
    _stops(visit)
    # The keys are those that a presenter's clicker sends.
    index = visit.index
    st.button("Back", key="lesson-back", on_click=go_to, args=(index - 1,), disabled=not index, shortcut="PageUp")
    with st.container(key="lesson-next", width="content"):
        _next_button(visit)


def _next_button(visit: Visit) -> None:
    """They are two buttons in one place, so that a click on Next that arrives late cannot show an answer."""
    if visit.awaits_guess:
        show_answer = when_clicked(visit.work.guesses.setdefault, visit.index, None)
        st.button("Show answer", key="show-answer", on_click=show_answer, shortcut="PageDown", width=_NEXT_WIDTH)
        return
    st.button(
        "Next",
        key="next-stop",
        on_click=when_clicked(go_to, visit.index + 1),
        disabled=visit.is_over,
        shortcut="PageDown",
        type="primary",
        width=_NEXT_WIDTH,
    )


def _share(visit: Visit) -> None:
    def text() -> str:
        return shipped_text(visit.name) if visit.name else dump_lesson(visit.lesson)

    menu = st.popover("Link", key="lesson-share", on_change="rerun")
    if menu.open:
        with menu, st.container(width=480):
            file_name = f"{visit.name or 'lesson'}.yaml"
            caption = "It opens this lesson at its start." + ("" if visit.name else " It holds the whole lesson.")
            show_link("Lessons", visit.link_parameters(), {}, key="lesson", caption=caption)
            download_button(f"Download {file_name}", file_name, text)


def _stops(visit: Visit) -> None:
    # A new key closes the menu. One that told the server of opening would reopen if it were closed before the reply.
    jumps = st.session_state.get("lesson-jumps", 0)

    def jump(index: int) -> None:
        st.session_state["lesson-jumps"] = jumps + 1
        go_to(index)

    def restart() -> None:
        st.session_state["lesson-jumps"] = jumps + 1
        start_afresh(visit.lesson)

    stops = visit.lesson.stops
    label = "End" if visit.is_over else f"{visit.index + 1} of {len(stops)}"
    with st.popover(label, key=f"lesson-stops-{jumps}"), st.container(gap=None):
        # A later title could give a prediction away.
        last_named = next((index for index in range(visit.index, len(stops)) if visit.is_unanswered(index)), len(stops))
        for index, title in enumerate([*(stop.title for stop in stops), "What to remember"]):
            shown = f"{index + 1}. {title}" if index <= last_named else f"{index + 1}. …"
            st.button(escape_markdown(shown), key=f"jump-{index}", on_click=jump, args=(index,), type="tertiary")
        st.button("Start afresh", key="jump-afresh", icon=":material/restart_alt:", on_click=restart, type="tertiary")
