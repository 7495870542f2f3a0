"""The pending asks, split by why they wait."""

import pandas as pd

from ..analysis.answers.history import Wait, read_waits, totals, waits_by_position
from ..analysis.timelines import Timelines
from ..notation.durations import TICKS_PER_SECOND
from ..simulation.reasons import Question
from .chart import GREY, Chart, Key, draw, steps, translucent
from .palette import nth_colour
from .queues import pending_chart

_LABELS = {
    "queue_max": "queue at its limit",
    "max_applications": "too many applications",
    "no_room": "nodes full",
    "fragmented": "free room fragmented",
    "victim_leaving": "preempted pods still stopping",
    "cordoned": "node cordoned",
    "device_missing": "node's devices not advertised",
    "untolerated_taint": "taint not tolerated",
    "host_port": "host port in use",
    "topology_spread": "spread constraint",
    "pod_anti_affinity": "pod anti-affinity",
    "pod_slots": "no free pod slot",
    "other_scheduler": "waiting for another scheduler",
    "resource_quota": "ResourceQuota used up",
    "quota_retry": "controller retries after a quota",
    "job_backoff": "Job backing off",
    "job_sync_delay": "waiting for the Job controller",
    "waits_for_ordinal": "StatefulSet starts in order",
    "node_name": "named node refuses it",
    "own_node": "DaemonSet's node refuses it",
    "daemon_set_pod": "tied to its node",
    "stuck": "stuck on its node",
    "quota_in_use": "not admitted: quota in use",
    "exceeds_quota": "not admitted: larger than the quota",
    "no_flavor_matches": "not admitted: no flavor suits it",
    "resource_not_covered": "not admitted: resource has no quota",
    "behind_head": "not admitted: behind a blocked head",
    "quota_booked": "not admitted: quota kept for another",
    "set_aside": "not admitted: set aside",
    "preemption_loop": "not admitted: others take what it frees",
    "awaiting_victims": "not admitted: victims still stopping",
    "admission_blocked": "not admitted: others' pods not ready",
    "requeue_backoff": "not admitted: requeue backoff",
    "no_node_pool": "no NodePool suits it",
    "pool_max": "pool at its max",
    "cluster_max": "cluster at its max",
    "next_pass": "waiting for the autoscaler",
    "not_shown": "not visible to the autoscaler",
    "sees_room": "autoscaler thinks there is room",
    "pool_resting": "pool in backoff",
    "node_not_joined": "node never joins",
    "no_capacity": "cloud out of capacity",
    "next_in_line": "starting in this instant",
    "unread": "reason not yet known",
}
"""Any other code reads well enough as it is."""
_FOR_TASKS = {
    "pool_max": "group at its max replicas",
    "next_pass": "waiting for Ray's autoscaler",
    "autoscaler_off": "workers full, and no autoscaler",
    "never_fits": "no worker is large enough",
    "part_of_replica": "less than a whole replica",
}


def reasons_chart(timelines: Timelines) -> Chart:
    """The bands are stacked, so their top is the number pending. It replays the run."""
    readings = read_waits(timelines.run)
    over_time = {time: totals(reading) for time, reading in readings.items()}
    waits = list(dict.fromkeys(wait for counts in over_time.values() for wait in counts))
    if not waits:
        return pending_chart(timelines)
    seconds = pd.Index([time / TICKS_PER_SECOND for time in over_time])
    counts_at = waits_by_position(timelines.run, readings)
    colours = {wait: nth_colour(number) for number, wait in enumerate(waits)}
    # What holds only inside an instant, or between two readings, has a line in the legend and no band.
    colours |= {wait: GREY for wait in counts_at if wait not in colours}
    keys = []
    for wait, colour in colours.items():
        changes = counts_at.get(wait, {})
        keys.append(Key(_label(wait), colour, positions=list(changes), counts=list(changes.values())))
    traces = [
        steps(
            pd.Series([counts[wait] for counts in over_time.values()], seconds),
            number,
            "pending",
            key.label,
            at=seconds,
            line={"color": key.colour, "width": 0},
            stackgroup="reasons",
            fillcolor=translucent(key.colour, 0.75),
        )
        for number, (wait, key) in enumerate(zip(waits, keys, strict=False))
    ]
    top = max(counts.total() for counts in over_time.values())
    return draw(
        traces,
        keys,
        seconds=timelines.run.duration,
        unit=f"{timelines.scenario.placement.ask_noun}s",
        top=top,
        whole=True,
    )


def _label(wait: Wait) -> str:
    label = _LABELS.get(wait.code, wait.code.replace("_", " "))
    if wait.of == "tasks":
        return f"tasks: {_FOR_TASKS.get(wait.code, label)}"
    if wait.of:
        return f"tasks: worker's pod, {label}"
    return f"no room: {label}" if wait.question is Question.NO_NODE else label
