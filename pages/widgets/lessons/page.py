"""Lays out the Lessons page: the list of lessons, or the one that the address names."""

import streamlit as st

from engine.api.notation import ScenarioError

from ..assets import add_styles, run_script
from ..text import list_problems
from .catalogue import show_catalogue
from .ending import show_ending
from .header import show_header
from .notebook import keep_work, recall_work
from .stop import show_stop
from .visit import current_visit


def show_lessons() -> None:
    add_styles("lessons/page.css")
    recall_work()
    place = _show_page()
    with st.container(key="unseen-lesson"):
        keep_work()
        run_script("lessons/new_words.js", "new-words", {"place": place})


def _show_page() -> str:
    """Returns a name for what is shown, which changes whenever there are new words to read from the top."""
    try:
        visit = current_visit()
    except ScenarioError as error:
        visit = None
        st.error(f"The lesson was not opened.\n\n{list_problems(error.problems)}", icon=":material/link_off:")
    if visit is None:
        show_catalogue()
        return "list"
    add_styles("lessons/open_lesson.css")
    with st.container(key="lesson", gap="xsmall"):
        show_header(visit)
        if visit.is_over:
            show_ending(visit)
        else:
            show_stop(visit)
    return f"{visit.name} {visit.index} {visit.index in visit.work.guesses}"
