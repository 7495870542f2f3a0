"""What the server remembers of one browser tab."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import streamlit as st

_Value = TypeVar("_Value")


def remembered(key: str, make: Callable[[], _Value]) -> _Value:
    """The value of that key in the session's state, which is made the first time."""
    if key not in st.session_state:
        st.session_state[key] = make()
    return cast(_Value, st.session_state[key])


def worked_out(function: Callable[..., _Value], scenario: object, *arguments: object) -> _Value:
    """Its last result is kept, since going through 10,000 jobs each time that a page is drawn slows every visitor."""
    name = f"last of {function.__module__}.{function.__qualname__}"
    last = tab_cache().get(name)
    if last is None or last[0] is not scenario or last[1] != arguments:
        last = tab_cache()[name] = scenario, arguments, function(scenario, *arguments)
    return cast(_Value, last[2])


@st.cache_resource(scope="session", show_spinner=False)
def tab_cache() -> dict[str, Any]:
    """For large things that can be made again. It goes when the tab disconnects, minutes before the session's state."""
    return {}
