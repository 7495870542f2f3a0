"""A long run as a background task: its progress, its charts so far, and at last the run, which its worker holds."""

import base64
from collections.abc import Generator, Iterator, Mapping
from time import monotonic
from typing import Any

from ..analysis.idle_faults import idle_faults
from ..notation.durations import ticks
from ..run import Run, build
from ..scenario.checks.size_rules import expected_asks
from ..scenario.checks.validation import from_data
from ..simulation.events import AskEnded, AskPlaced
from .recording import Recording, chart_by_reason, record

_PROGRESS_SECONDS = 0.4
_CHARTS_SECONDS = 1.0
_GROWTH_BETWEEN_CHARTS = 3
"""Charts take longer to build as the log grows, so they are sent less and less often."""
_NEARLY_DONE = 0.6


def stream_run(data: Mapping[str, Any]) -> Generator[dict[str, Any], None, Run]:
    scenario = from_data(data)
    simulation, asks = build(scenario), expected_asks(scenario)
    steps = counted = charted = 0
    progress_due, charts_due = 0.0, monotonic() + _CHARTS_SECONDS
    while simulation.step():
        if (now := monotonic()) < progress_due:
            continue
        steps += sum(isinstance(event, AskPlaced | AskEnded) for event in simulation.events[counted:])
        counted, progress_due = len(simulation.events), now + _PROGRESS_SECONDS
        share = simulation.now / ticks(scenario.duration) if scenario.duration else steps / max(2 * asks, 1)
        yield {"progress": {"time": simulation.now, "share": min(share, 0.99)}}
        if now >= charts_due and counted >= _GROWTH_BETWEEN_CHARTS * charted and (share < _NEARLY_DONE or not charted):
            yield {"recording": _as_text(record(Run(simulation, is_partial=True)).packed)}
            charted, charts_due = counted, monotonic() + _CHARTS_SECONDS
    run = Run(simulation)
    yield {"progress": {"time": run.end, "share": 1.0}}
    yield {"recording": _as_text(record(run).packed), "stop_notice": run.stop_notice}
    yield {"idle_faults": [note.message for note in idle_faults(run)]}
    return run


def _as_text(content: bytes) -> str:
    return base64.b64encode(content).decode()


def received_recording(packed: str) -> Recording:
    return Recording.of(base64.b64decode(packed))


def stream_chart_by_reason(run: Run, cluster: str) -> Iterator[dict[str, Any]]:
    yield chart_by_reason(run, cluster)
