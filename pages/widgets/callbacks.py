"""Callbacks that run whole and in order: what was typed first, then what was clicked.

Leaving an input by clicking a button sends two requests, and Streamlit lets the second cut the first one's callback
short, which loses the typed value. So a widget's own callback only joins a queue, which the page runs before it draws.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from threading import Lock
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import add_script_run_ctx, get_script_run_ctx

from .assets import run_script
from .memory import remembered

REPEATABLE = "repeatable"
"""Starts the key of a button that adds something. Three quick clicks on it add three: see clicks.js."""


@dataclass
class _Queue:
    edits: deque[Callable[[], object]] = field(default_factory=deque)
    clicks: deque[Callable[[], object]] = field(default_factory=deque)
    lock: Any = field(default_factory=Lock)
    """A run that is being stopped can overlap with the next."""
    clicks_answered: int = 0

    def run_all(self) -> None:
        while waiting := self.edits or self.clicks:
            self.clicks_answered += waiting is self.clicks
            waiting.popleft()()


def when_edited(callback: Callable[..., object], *args: object) -> Callable[[], None]:
    """For an input's `on_change`."""
    return partial(_join, _queue().edits, partial(callback, *args))


def when_clicked(callback: Callable[..., object], *args: object) -> Callable[[], None]:
    """For a button's `on_click`. Pass what identifies its entry, and let the callback look the entry up."""
    return partial(_join, _queue().clicks, partial(callback, *args))


def _join(waiting: deque[Callable[[], object]], callback: Callable[[], object]) -> None:
    """If Streamlit sends it together with a fragment's request, such as the player's, it reruns only that fragment."""
    waiting.append(callback)
    if (context := get_script_run_ctx()) and context.fragment_ids_this_run:
        st.rerun()


def run_callbacks() -> None:
    """Streamlit stops only the script's own thread for a newer request, so they run on another."""
    queue = _queue()
    with queue.lock:
        if queue.edits or queue.clicks:
            with ThreadPoolExecutor(1, initializer=add_script_run_ctx, initargs=(None, get_script_run_ctx())) as thread:
                thread.submit(queue.run_all).result()


def watch_clicks_and_typing() -> None:
    run_script("clicks.js", "clicks", {"answered": _queue().clicks_answered})
    run_script("typing.js", "typing", {})


def _queue() -> _Queue:
    return remembered("callbacks", _Queue)
