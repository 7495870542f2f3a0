"""The list of lessons, and the place for a teacher's own."""

import streamlit as st

from engine.lessons.files import parse_lesson, shipped_names, shipped_text
from engine.scenario.errors import ScenarioError

from ..text import escape_markdown, list_problems
from .prose import show, tag
from .visit import open_own, open_shipped, shipped, work_on


def show_catalogue() -> None:
    with st.container(key="lesson-catalogue"):
        show(tag("p", "Watch a real incident unfold, predict what happens next, then change a setting and see."))
        with st.container(key="lesson-cards"):
            for number, name in enumerate(shipped_names()):
                _card(number, name)
        _for_teachers()


def _card(number: int, name: str) -> None:
    lesson = shipped(name)
    facts = [f"Lesson {number}" if number else "Introduction", f"about {lesson.minutes} minutes"]
    facts += ["finished ✓"] * work_on(name).finished
    with st.container(key=f"lesson-card-{name}", border=True, gap="xsmall"):
        show(tag("p", " · ".join(facts), "kicker"), tag("h3", lesson.title), tag("p", lesson.summary or ""))
        with st.container(horizontal=True, gap="xsmall"):
            st.button("Start", key=f"start-{name}", on_click=open_shipped, args=(name,), type="primary")
            st.download_button(
                "Download",
                shipped_text(name),
                f"{name}.yaml",
                "application/yaml",
                key=f"download-{name}",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )


def _for_teachers() -> None:
    # A new key empties the widget, so that the same file can be opened again once it is mended.
    key = f"lesson-upload-{st.session_state.get('lesson-uploads', 0)}"

    def open_file() -> None:
        if (file := st.session_state[key]) is None:
            return
        st.session_state["lesson-uploads"] = st.session_state.get("lesson-uploads", 0) + 1
        try:
            open_own(parse_lesson(file.getvalue()))
        except ScenarioError as error:
            heading = f"**{escape_markdown(file.name)}** was not opened."
            st.session_state["lesson-refusal"] = f"{heading}\n\n{list_problems(error.problems)}"

    with st.container(key="own-lesson", gap="xsmall"):
        st.subheader("Teach your own", anchor=False)
        st.markdown(
            "A lesson is one YAML file. Download one above, edit it and upload it here. It is checked and opened, "
            "and its link carries it whole to your students. The manual's `docs/lessons.md` lists the fields."
        )
        if refusal := st.session_state.pop("lesson-refusal", None):
            st.error(refusal)
        st.file_uploader("A lesson file", key=key, on_change=open_file, max_upload_size=1, label_visibility="collapsed")
