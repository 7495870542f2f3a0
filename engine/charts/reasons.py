"""The pending asks, split by why they wait."""

import pandas as pd

from ..analysis.answers.history import Wait, waits_over_time
from ..analysis.timelines import Timelines
from ..scenario.durations import TICKS_PER_SECOND
from ..simulation.reasons import Question
from .chart import Chart, Key, draw, steps, translucent
from .palette import nth_colour
from .queues import pending_chart

_LABELS = {
    "queue_max": "queue at its max",
    "max_applications": "too many applications",
    "no_room": "nodes full",
    "fragmented": "room fragmented",
    "victim_leaving": "victims leaving",
    "pool_max": "pool at its max",
    "cluster_max": "cluster at its max",
    "next_pass": "autoscaler yet to act",
    "not_shown": "autoscaler not told",
    "sees_room": "autoscaler sees room",
    "node_not_joined": "node never joins",
    "no_capacity": "cloud out of capacity",
}
"""Any other code reads well enough as it is."""


def reasons_chart(timelines: Timelines) -> Chart:
    """The bands are stacked, so their top is the number pending. It replays the run."""
    over_time = waits_over_time(timelines.run)
    waits = list(dict.fromkeys(wait for counts in over_time.values() for wait in counts))
    if not waits:
        return pending_chart(timelines)
    seconds = [time / TICKS_PER_SECOND for time in over_time]
    keys = [Key(_label(wait), nth_colour(number)) for number, wait in enumerate(waits)]
    traces = [
        steps(
            pd.Series([counts[wait] for counts in over_time.values()], seconds),
            number,
            "pending",
            key.label,
            line={"color": key.colour, "width": 0},
            stackgroup="reasons",
            fillcolor=translucent(key.colour, 0.75),
        )
        for number, (wait, key) in enumerate(zip(waits, keys, strict=True))
    ]
    top = max(counts.total() for counts in over_time.values())
    return draw(traces, keys, seconds=timelines.run.duration, unit="asks", top=top, whole=True)


def _label(wait: Wait) -> str:
    label = _LABELS.get(wait.code, wait.code.replace("_", " "))
    return f"no room: {label}" if wait.question is Question.NO_NODE else label
