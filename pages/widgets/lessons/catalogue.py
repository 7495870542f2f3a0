"""The list of lessons, and the place for a teacher's own."""

import streamlit as st

from engine.api.lessons import Lesson, Progress, is_finished, parse_lesson, shipped_lessons, shipped_text
from engine.api.notation import ScenarioError

from ..downloads import download_button
from ..drops import drop_zone
from ..refusals import note_refusal, show_refusal
from ..text import escape_markdown, list_problems
from .notebook import forget_work, work_on
from .prose import show, tag
from .visit import open_own, open_shipped


def show_catalogue() -> None:
    with st.container(key="lesson-catalogue"):
        show(tag("p", "Watch a real incident unfold, predict what happens next, then change a setting and see."))
        with st.container(key="lesson-cards"):
            for number, (name, lesson) in enumerate(shipped_lessons().items()):
                _card(number, name, lesson)
        _for_teachers()


def _card(number: int, name: str, lesson: Lesson) -> None:
    def restart() -> None:
        forget_work(lesson)
        open_shipped(name)

    work = work_on(lesson)
    facts = [f"Lesson {number}" if number else "Introduction", f"about {lesson.minutes} minutes"]
    if is_finished(lesson, work):
        facts.append("finished ✓")
    with st.container(key=f"lesson-card-{name}", border=True, gap="xsmall"):
        show(tag("p", " · ".join(facts), "kicker"), tag("h3", lesson.title), tag("p", lesson.summary or ""))
        with st.container(horizontal=True, gap="xsmall"):
            is_begun = work != Progress()
            label = "Continue" if is_begun else "Start"
            st.button(label, key=f"start-{name}", on_click=open_shipped, args=(name, work.place), type="primary")
            if is_begun:
                st.button("Start afresh", key=f"afresh-{name}", on_click=restart)
            download_button("Download", f"{name}.yaml", shipped_text(name), key=f"download-{name}", type="tertiary")


def _for_teachers() -> None:
    def open_file(files: dict[str, bytes]) -> None:
        [(name, content)] = files.items()
        try:
            open_own(parse_lesson(content))
        except ScenarioError as error:
            heading = f"**{escape_markdown(name)}** was not opened."
            note_refusal("lesson", f"{heading}\n\n{list_problems(error.problems)}")

    with st.container(key="own-lesson", gap="xsmall"):
        st.subheader("Teach your own", anchor=False)
        st.markdown(
            "A lesson is one YAML file. Download one above, edit it and upload it here. It is checked and opened, "
            "and its link carries it whole to your students. The manual's `docs/lessons.md` lists the fields."
        )
        show_refusal("lesson")
        drop_zone(
            "A lesson file", "lesson-upload", open_file, several=False, max_upload_size=1, label_visibility="collapsed"
        )
