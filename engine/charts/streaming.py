"""A long run as the dashboard's background task: its progress, its charts so far, and at last the run itself."""

import base64
import pickle
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from time import monotonic
from typing import Any

from ..analysis.idle_faults import idle_faults
from ..run import Run, build, simulate
from ..scenario.durations import ticks
from ..scenario.size_rules import expected_asks
from ..scenario.validation import from_data
from ..simulation.events import AskPlaced
from .recording import chart_by_reason, record

_PROGRESS_SECONDS = 0.4
_FIRST_CHARTS_SECONDS = 1.0
_SIMULATING_PER_CHARTING = 5
"""Charts cost more as the log grows, so they come ever less often."""


def stream_run(data: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    scenario = from_data(data)
    simulation, asks = build(scenario), expected_asks(scenario)
    started = counted = 0
    progress_due, charts_due = 0.0, monotonic() + _FIRST_CHARTS_SECONDS
    while simulation.step():
        if (now := monotonic()) < progress_due:
            continue
        started += sum(isinstance(event, AskPlaced) for event in simulation.events[counted:])
        counted, progress_due = len(simulation.events), now + _PROGRESS_SECONDS
        share = simulation.now / ticks(scenario.duration) if scenario.duration else started / max(asks, 1)
        yield {"progress": {"time": simulation.now, "share": min(share, 1.0)}}
        if now >= charts_due:
            yield {"recording": asdict(record(Run(simulation, is_partial=True)))}
            charts_due = monotonic() + max(_SIMULATING_PER_CHARTING * (monotonic() - now), _FIRST_CHARTS_SECONDS)
    run = Run(simulation)
    yield {"progress": {"time": run.end, "share": 1.0}}
    yield {"recording": asdict(record(run)), "stop_notice": run.stop_notice}
    yield {"idle_faults": [note.message for note in idle_faults(run)]}
    yield {"run": base64.b64encode(zlib.compress(pickle.dumps(run), 1)).decode()}


def received_run(packed: str) -> Run:
    """Only for what `stream_run` wrote, in a worker that this server started: unpickling runs code."""
    run: Run = pickle.loads(zlib.decompress(base64.b64decode(packed)))
    return run


def stream_chart_by_reason(data: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    yield chart_by_reason(simulate(from_data(data)))
