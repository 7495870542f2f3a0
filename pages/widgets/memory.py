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


@st.cache_resource(scope="session", show_spinner=False)
def tab_cache() -> dict[str, Any]:
    """For large things that can be made again. It goes when the tab disconnects, minutes before the session's state."""
    return {}
