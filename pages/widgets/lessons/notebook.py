"""A browser session's work on each lesson. The tab's storage has a copy, so that a reload keeps it."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st
from pydantic import TypeAdapter, ValidationError

from engine.api.lessons import Lesson, Progress

from ..assets import run_script
from ..memory import remembered

_KEEPER = "lesson-keeper"
_WORKS = TypeAdapter(dict[str, Progress])


@dataclass
class _Notebook:
    works: dict[str, Progress] = field(default_factory=dict)
    """By a digest of the lesson, since the answers to one version of it do not fit another."""
    session: str = field(default_factory=lambda: uuid4().hex)
    recalled: bool = False


def _notebook() -> _Notebook:
    return remembered("lesson-notebook", _Notebook)


def _digest(lesson: Lesson) -> str:
    return hashlib.sha256(lesson.model_dump_json().encode()).hexdigest()[:16]


def work_on(lesson: Lesson) -> Progress:
    return _notebook().works.setdefault(_digest(lesson), Progress())


def forget_work(lesson: Lesson) -> None:
    _notebook().works.pop(_digest(lesson), None)


def recall_work() -> None:
    """Take in what the tab kept of an earlier session, once it has answered."""
    notebook, stored = _notebook(), st.session_state.get(_KEEPER, {}).get("recalled")
    if stored and not notebook.recalled:
        notebook.recalled = True
        with suppress(ValidationError):
            for digest, earlier in _WORKS.validate_json(str(stored)).items():
                notebook.works.setdefault(digest, Progress()).add_earlier(earlier)


def keep_work() -> None:
    notebook = _notebook()
    begun = {digest: work for digest, work in notebook.works.items() if work != Progress()}
    data = {"session": notebook.session, "work": _WORKS.dump_json(begun).decode(), "recalled": notebook.recalled}
    run_script("lessons/tab_storage.js", _KEEPER, data, on_recalled_change=lambda: None)
