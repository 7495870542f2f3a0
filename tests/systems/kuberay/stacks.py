"""Small Ray clusters inside Kubernetes, for the tests to vary."""

import yaml

from engine.simulation.events import Noted
from tests.support import events_of, run_checked

NODES = """
pools:
  - {name: system, resources: {cpu: 2}, min: 1, labels: {role: head}}
  - {name: vm, resources: {cpu: 4}, min: %d, labels: {role: worker}}
"""
TASKS = "{name: work, count: 2, resources: {cpu: 4}, runtime: 10m}"


def _read(text):
    return yaml.safe_load(f"{{{text}}}")


def stack(ray="", *, tasks=TASKS, group="max: 2", options="", head="", worker="", others="", rest="", nodes=2):
    """A head with a node to itself, and a group whose pods each fill a node. The arguments and result are YAML."""
    scenario = yaml.safe_load(NODES % nodes) | {"scheduler": {"kind": "kube-scheduler"}} | (yaml.safe_load(rest) or {})
    entry = {"name": "ray", "pools": [{"name": "cpu", **_read(group)}], "jobs": yaml.safe_load(f"[{tasks}]")}
    scenario["ray_clusters"] = [entry | {"autoscaler": {"head": {"cpu": 0}, **_read(options)}} | _read(ray)]
    scenario["jobs"] = [
        {"name": "ray-head", "resources": {"cpu": 1}, "label_selector": {"role": "head"}, **_read(head)},
        {"name": "ray-cpu", "resources": {"cpu": 4}, "label_selector": {"role": "worker"}, **_read(worker)},
        *yaml.safe_load(f"[{others}]"),
    ]
    return yaml.safe_dump(scenario)


def run_stack(ray="", **parts):
    return run_checked(stack(ray, **parts))


def counts(run, at, job, *figures):
    """By default, its running and pending asks."""
    found = run.snapshot(at)["jobs"][job]
    return tuple(found[name] for name in figures or ("running", "pending"))


def noted(run, kind):
    """The Ray cluster's notes of one kind, each with its time in seconds."""
    notes = events_of(run.children["ray"], Noted)
    return [(note.time / 1000, note.cause) for note in notes if isinstance(note.cause, kind)]


def intruder(role, at="5m", runtime="5m"):
    """A pod that preempts whatever fills one node of that role."""
    size = {"head": 2, "worker": 4}[role]
    where = f"resources: {{cpu: {size}}}, label_selector: {{role: {role}}}"
    return f"{{name: urgent-{at}, at: {at}, runtime: {runtime}, priority: 100, {where}}}"
