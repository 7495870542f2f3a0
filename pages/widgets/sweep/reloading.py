"""Brings a sweep back after a reload, which starts a new browser session.

The server remembers the latest sweeps under ids that only their tabs know, since results can be far larger than a tab's
storage. The tab also holds as many runs as fit, for when the server has restarted.
"""

from collections import OrderedDict
from threading import Lock
from typing import Any

import streamlit as st

from engine.api.links import damaged_link
from engine.api.sweeps import MAX_SWEEP_RUNS

from ..state import current_scenario, scenario_origin
from .session import Sweep, current_sweep, keep_sweep

_MOST_SWEEPS = 200
_MOST_RUNS = 2 * MAX_SWEEP_RUNS

_lock = Lock()
_remembered: OrderedDict[str, Sweep] = OrderedDict()
"""The one that was used longest ago comes first."""


def token() -> str | None:
    if (sweep := current_sweep()) is None:
        return None
    sweep.catch_up()
    _remember(sweep)
    last: tuple[str, object, str] | None = st.session_state.get("sweep-token")
    if not last or last[0] != sweep.id or (last[1] is not sweep.results and not sweep.is_running):
        last = st.session_state["sweep-token"] = sweep.id, sweep.results, sweep.token()
    return last[2]


def _remember(sweep: Sweep) -> None:
    with _lock:
        _remembered[sweep.id] = sweep
        _remembered.move_to_end(sweep.id)
        while len(_remembered) > _MOST_SWEEPS or (len(_remembered) > 1 and _runs_remembered() > _MOST_RUNS):
            _remembered.popitem(last=False)


def _runs_remembered() -> int:
    """A sweep that was reloaded shares its plan and its rows with the one before."""
    return sum({each.results.plan: each.results.plan.runs for each in _remembered.values()}.values())


def recall(data: Any) -> None:
    match data:
        case {"id": str(sweep_id), "results": str(text)}:
            with _lock:
                earlier = _remembered.get(sweep_id)
        case _:
            raise damaged_link()
    if earlier:
        # A copy, since a duplicated tab leaves the first one open.
        sweep = earlier.copy()
    else:
        sweep = Sweep.from_file(text.encode())
        sweep.is_from_tab = True
    sweep.origin = scenario_origin() if sweep.results.plan.scenario.name == current_scenario().name else None
    keep_sweep(sweep)
