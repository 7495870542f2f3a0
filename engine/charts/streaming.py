"""A long run as a background task: its progress, its charts so far, and at last the run, which its worker holds."""

import base64
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from time import monotonic
from typing import Any

from ..analysis.changes import GrowingChanges
from ..analysis.idle_faults import idle_faults
from ..analysis.timelines import Timelines
from ..notation.durations import ticks
from ..run import Run, build
from ..scenario.checks.size_rules import expected_asks
from ..scenario.checks.validation import from_data
from ..simulation.checkpoints import CheckpointKeeper
from ..simulation.events import AskEnded, AskPlaced
from .recording import ADDITIONS, Recorder, Recording, chart_by_reason, pack

_PROGRESS_SECONDS = 0.1
_CHARTS_SHARE, _GROWTH_BETWEEN_CHARTS = 0.07, 2
"""Charts take longer to build and to send as the log grows, so they are sent less and less often."""
_NEARLY_DONE = 0.6


def stream_run(data: Mapping[str, Any]) -> Generator[dict[str, Any], None, Run]:
    scenario = from_data(data)
    simulation, asks = build(scenario), expected_asks(scenario)
    changes, checkpoints = GrowingChanges(scenario), CheckpointKeeper()
    steps = counted = charted = 0
    progress_due = charts_due = monotonic() + _PROGRESS_SECONDS
    while simulation.step():
        if (now := monotonic()) < progress_due:
            continue
        kinds = Counter(map(type, simulation.events[counted:]))
        steps, counted = steps + kinds[AskPlaced] + kinds[AskEnded], len(simulation.events)
        share = simulation.now / ticks(scenario.duration) if scenario.duration else steps / max(2 * asks, 1)
        yield {"progress": {"time": simulation.now, "share": min(share, 0.99)}}
        if now >= charts_due and counted >= _GROWTH_BETWEEN_CHARTS * charted and (share < _NEARLY_DONE or not charted):
            yield _so_far(Recorder(Timelines(Run(simulation, is_partial=True))), changes)
            charted, charts_due = counted, now + (monotonic() - now) / _CHARTS_SHARE
        checkpoints.offer(simulation)
        progress_due = monotonic() + _PROGRESS_SECONDS
    run = Run(simulation)
    run.checkpoints = checkpoints.kept
    yield {"progress": {"time": run.end, "share": 1.0}}
    yield _so_far(run.kept(_recorder), changes) | {"stop_notice": run.stop_notice}
    yield {"idle_faults": [note.message for note in idle_faults(run)]}
    return run


def _recorder(run: Run) -> Recorder:
    return Recorder(run.kept(Timelines))


def _so_far(recorder: Recorder, changes: GrowingChanges) -> dict[str, Any]:
    recorder.timelines.changes = changes.of(recorder.timelines.run)
    return {"recording": _as_text(recorder.recording(lacks=ADDITIONS).packed)}


def stream_addition(run: Run, name: str) -> Iterator[dict[str, str]]:
    """One of the parts that the recording of `stream_run` lacks."""
    yield {"name": name, "packed": _as_text(pack(run.kept(_recorder).addition(name)))}


def _as_text(content: bytes) -> str:
    return base64.b64encode(content).decode()


def received_recording(packed: str) -> Recording:
    return Recording.of(base64.b64decode(packed))


def stream_chart_by_reason(run: Run, cluster: str) -> Iterator[dict[str, Any]]:
    yield chart_by_reason(run, cluster)
