"""The part of a recording that describes one cluster: its queues, nodes and changes, and its charts of use."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..analysis.changes import NONE
from ..analysis.hosting import Stay
from ..analysis.timelines import LENT_RESOURCE, Timelines
from ..registry import Feature
from ..scenario.model.pods import ZONE
from ..scenario.model.pool_machines import Machine
from ..simulation.state import HEAD
from .chart import Chart, unit_of
from .layers import pods_chart, tasks_chart
from .nodes import nodes_chart
from .palette import queue_colours
from .queues import first_resource, flavors_to_pick, use_chart

NO_ZONE = "No zone"

_ChartData = Callable[[Chart], dict[str, Any]]


def cluster_contents(timelines: Timelines, data_of: _ChartData) -> dict[str, Any]:
    """What the recordings of the whole run and of a child cluster both have."""
    run, scenario = timelines.run, timelines.scenario
    changes, colours = timelines.changes, queue_colours(scenario)
    pool_numbers = {pool.name: number for number, pool in enumerate(scenario.pools)} | {None: len(scenario.pools)}
    queue_numbers = {path: number for number, path in enumerate(colours)}
    resources = dict.fromkeys([first_resource(scenario), *scenario.resource_names()])
    in_zones = [launch.labels.get(ZONE, "") for launch in changes.launches]
    zones = {zone: number for number, zone in enumerate(sorted(set(in_zones), key=lambda zone: (not zone, zone)))}
    return {
        "start": 0,
        "end": run.end,
        "partial": run.is_partial,
        "noun": scenario.placement.ask_noun,
        "admission": scenario.admission.policy.title if scenario.has(Feature.ADMISSION) else "",
        "groupNoun": timelines.groups.noun,
        "queues": {
            "name": list(colours),
            "label": list(map(timelines.groups.label, colours)),
            "colour": list(colours.values()),
        },
        "namespaces": scenario.namespaces(),
        "pools": [*(pool.name for pool in scenario.pools), HEAD],
        "zones": [zone or NO_ZONE for zone in zones] if any(zones) else [],
        "jobs": [job.name for job in timelines.jobs],
        "jobQueues": [queue_numbers[timelines.groups.of(job)] for job in timelines.jobs],
        "nodes": {
            "name": list(changes.nodes),
            "machine": list(map(machine_text, changes.machines)),
            "pool": [pool_numbers[pool] for pool in changes.nodes.values()],
            "zone": [zones[zone] for zone in in_zones],
            "cordoned": [int(launch.unschedulable) for launch in changes.launches],
        },
        "events": _columns(changes.events.assign(entry=NONE), "time", "entry"),
        "cost": _columns(changes.cost, "time", "position"),
        "wait": _columns(changes.wait.round(3), "time", "position"),
        "priced": not changes.machines or any(machine.price_per_hour for machine in changes.machines),
        "feed": {"kind": [], "text": [], "queue": [], "cluster": []},
        "findings": [],
        "details": [],
        "lacks": [],
        "clusters": [],
        "resources": [_resource(timelines, name, data_of) for name in resources],
    }


def child_contents(parent: Timelines, name: str, data_of: _ChartData) -> dict[str, Any]:
    timelines, view = parent.children[name], parent.run.children[name]
    hosts = {node: number for number, node in enumerate(parent.changes.nodes)}
    jobs = {job.name: number for number, job in enumerate(parent.jobs)}
    stays = [parent.stays[name].get(node, Stay("", "", 0, 0, 0)) for node in timelines.changes.nodes]
    charts = {"tasks": tasks_chart, "pods": pods_chart, "nodes": nodes_chart}
    return {
        "name": name,
        "recording": cluster_contents(timelines, data_of)
        | {"charts": {title: data_of(make(parent, name)) for title, make in charts.items()}},
        "positions": differences(view.positions),
        "podJobs": [jobs[job] for job in view.child.pods.names() if job in jobs],
        "stays": {
            "job": [jobs.get(stay.job, NONE) for stay in stays],
            "host": [hosts.get(stay.host, NONE) for stay in stays],
            "since": [stay.since for stay in stays],
            "until": [stay.until for stay in stays],
        },
    }


def _resource(timelines: Timelines, name: str, data_of: _ChartData) -> dict[str, Any]:
    unit = unit_of(name)
    return {
        "name": name,
        "title": unit.title,
        "unit": unit.name,
        "perAsk": (timelines.ask_sizes(name) / unit.size).tolist(),
        "perNode": [machine.resources.get(name, 0) / unit.size for machine in timelines.changes.machines],
        "lent": name == LENT_RESOURCE,
        "chart": data_of(use_chart(timelines, name)),
        "flavors": [
            {"name": flavor, "chart": data_of(use_chart(timelines, name, flavor))}
            for flavor in flavors_to_pick(timelines, name)
        ],
    }


def machine_text(machine: Machine) -> str:
    price = f"${machine.price_per_hour:,.2f} an hour" if machine.price_per_hour else ""
    return ", ".join(filter(None, [machine.instance_type, "spot" if machine.spot else "", price]))


def _columns(frame: pd.DataFrame, *rising: str) -> dict[str, list[float]]:
    return {str(name): differences(column) if name in rising else column.tolist() for name, column in frame.items()}


def differences(column: ArrayLike) -> list[float]:
    """A slowly rising column is sent as the differences between its values, which compress far better."""
    steps: list[float] = np.diff(column, prepend=0).tolist()
    return steps
