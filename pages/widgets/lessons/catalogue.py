"""The list of lessons, and the place for a teacher's own."""

import streamlit as st

from engine.api.lessons import Lesson, Progress, UploadedLesson, is_finished, shipped_lessons, shipped_text
from engine.api.notation import ScenarioError

from ..background import session_tasks
from ..downloads import download_button
from ..drops import drop_zone
from ..questions import show_work
from ..refusals import note_refusal, show_refusal
from ..text import escape_markdown, list_problems
from .notebook import forget_work, work_on
from .prose import show, tag
from .visit import open_own, open_shipped

_UPLOAD = "lesson-being-checked"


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


def _take_file(files: dict[str, bytes]) -> None:
    [(name, content)] = files.items()
    st.session_state.pop(_UPLOAD, None)
    try:
        st.session_state[_UPLOAD] = name, UploadedLesson.read(content, session_tasks())
    except ScenarioError as error:
        _refuse(name, error)


def _refuse(name: str, error: ScenarioError) -> None:
    note_refusal("lesson", f"**{escape_markdown(name)}** was not opened.\n\n{list_problems(error.problems)}")


def _open_once_checked(name: str, upload: UploadedLesson) -> None:
    check = upload.check
    if check and check.is_active:
        show_work(check, "lesson", "Running the lesson's exercises")
        return
    del st.session_state[_UPLOAD]
    if check and check.error:
        _refuse(name, check.error)
    elif not check or check.state == "done":
        open_own(upload.lesson)
        st.rerun()


def _for_teachers() -> None:
    with st.container(key="own-lesson", gap="xsmall"):
        st.subheader("Teach your own", anchor=False)
        st.markdown(
            "A lesson is one YAML file. Download one above, edit it and upload it here. It is checked and opened, "
            "and its link carries it whole to your students. The manual's `docs/lessons.md` lists the fields."
        )
        with st.container():
            if _UPLOAD in st.session_state:
                _open_once_checked(*st.session_state[_UPLOAD])
            show_refusal("lesson")
        drop_zone(
            "A lesson file", "lesson-upload", _take_file, several=False, max_upload_size=1, label_visibility="collapsed"
        )
