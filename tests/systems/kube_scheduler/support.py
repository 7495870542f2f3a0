"""Small clusters under kube-scheduler."""

from engine.run import build
from engine.scenario.checks.validation import from_data
from engine.simulation.events import AskPlaced, AskPreempted
from tests.support import events_of, run_checked


def node(name, cpu=4, memory="16Gi", **fields):
    return {"name": name, "resources": {"cpu": cpu, "memory": memory, **fields.pop("more", {})}, **fields}


def pods(name, count=1, cpu=1, memory="1Gi", **fields):
    return {
        "name": name,
        "count": count,
        "resources": {"cpu": cpu, "memory": memory, **fields.pop("more", {})},
        **fields,
    }


def on(node_name):
    return {"label_selector": {"kubernetes.io/hostname": node_name}}


def scenario_of(nodes, jobs, settings=(), **fields):
    pools = [{"name": "p", "resources": {"cpu": 4, "memory": "16Gi"}, "nodes": nodes} | fields.pop("pool", {})]
    return from_data({"scheduler": {"kind": "kube-scheduler", **dict(settings)}, "pools": pools, "jobs": jobs} | fields)


def run_of(nodes, jobs, settings=(), **fields):
    return run_checked(scenario_of(nodes, jobs, settings, **fields))


def played(nodes, jobs, settings=(), **fields):
    """The root cluster's control plane, at the end of the run."""
    simulation = build(scenario_of(nodes, jobs, settings, **fields))
    simulation.run()
    return simulation.root


def placements(run, job):
    return [(event.time / 1000, event.node) for event in events_of(run, AskPlaced, job=job)]


def victims(run):
    return [(event.job, event.node) for event in events_of(run, AskPreempted)]
