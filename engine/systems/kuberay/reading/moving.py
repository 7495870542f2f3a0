"""An open scenario that is one Ray cluster becomes a Ray cluster inside the Kubernetes that the files describe."""

from ....formats import Found
from ....formats.found import usable_name
from ....notation.phrases import some_of
from ....scenario.checks.validation import from_data, to_data
from ....scenario.imported.stand_ins import marked
from ....scenario.model import untuned_marks
from ....scenario.model.child_clusters import SECTION
from ....scenario.model.queues import ROOT, parent_of
from ....scenario.model.scenario import Scenario
from ...ray.reading.clusters import HEAD_POOL, NO_HEAD_PRICE, RAY_CLUSTER
from ..settings import AutoscalerOptions, KubeRaySettings, WorkerGroup
from .worker_groups import CONTAINER_KEYS

LEFT_BEHIND = (
    f"{RAY_CLUSTER} was imported alone, which keeps no requests, selectors, tolerations or queue of its pods. Add its "
    "file again for those."
)
_KEPT = ("format", "name", "question", "description", "seed", "duration", "instance_types", "imported_labels")
_MADE_UP = ("", ".queue", ".elastic", ".grace_period", ".resources.cpu", ".resources.memory", ".resources.gpu")
"""An export leaves the file's own values where these have not been tuned."""
_INSIDE = ("cancel", "request_resources", "stop_autoscaler")


def move_inside(opened: Scenario, found: Found) -> Scenario:
    """Each pod requests what it offered Ray."""
    data, name = to_data(opened), usable_name(opened.name)
    options = {key: value for key, value in dict(opened.autoscaler).items() if value is not None}
    options = {"upscaling_speed": 1} | {key: options[key] for key in options.keys() & AutoscalerOptions.model_fields}
    options["version"] = "v2" if options["version"] == "v2" else "v1"
    head = dict(next((pool.resources for pool in opened.pools if pool.name == HEAD_POOL), options["head"]))
    workers = {pool.name: pool for pool in opened.pools if pool.name != HEAD_POOL}
    sizes = {"head": head} | {key: dict(pool.resources) for key, pool in workers.items()}
    startups = {key: pool.boot_time for key, pool in workers.items()}
    actions = [each for each in data.get("actions", ()) if each["do"] in _INSIDE]
    entry = {
        "name": name,
        "autoscaler": options | {"head": _stated(head)}
        if options["kind"] == "ray"
        else {"kind": "none", "head": _stated(head)},
        "pools": [
            {key: value for key, value in pool if key in WorkerGroup.model_fields}
            | {"resources": _stated(sizes[pool.name])}
            for pool in workers.values()
        ],
        "jobs": data.get("jobs", []),
        "actions": actions,
    }
    pods = [
        {
            "name": f"{name}-{key}",
            "resources": _requests(size),
            "startup_time": startups.get(key, 0),
            "grace_period": 30,
        }
        for key, size in sizes.items()
    ]
    prefix = f"{SECTION}[{name}]."
    scenario = from_data(
        {key: data[key] for key in _KEPT if key in data}
        | {SECTION: [entry], "jobs": pods, "scheduler": {"kind": "kube-scheduler"}}
        | {"stand_ins": {prefix + path: mark for path, mark in opened.stand_ins.items() if path.startswith("jobs[")}}
        | {"ignored": [line for line in opened.ignored if line != NO_HEAD_PRICE]}
    )
    _report(opened, name, len(actions), found)
    guessed = (key for key in workers if f"pools[{key}].boot_time" in opened.stand_ins)
    return marked(scenario, [f"jobs[{name}-{key}].startup_time" for key in guessed])


def _requests(offered: dict[str, float]) -> dict[str, float]:
    """A head that offers no CPU still needs one."""
    known = {CONTAINER_KEYS[name]: amount for name, amount in offered.items() if name in CONTAINER_KEYS and amount}
    return {"cpu": 1} | known


def _stated(offered: dict[str, float]) -> dict[str, float]:
    return {name: amount for name, amount in ({"cpu": 0} | offered).items() if name not in CONTAINER_KEYS or not amount}


def _report(opened: Scenario, name: str, kept_actions: int, found: Found) -> None:
    found.report.read(
        "The open scenario's Ray cluster now runs inside Kubernetes, with its pools as worker groups.", name
    )
    lost = {"actions": len(opened.actions) > kept_actions, "sliders": opened.sliders, "expectations": opened.expect}
    lost["faults"] = opened.faults != type(opened.faults)()
    if names := some_of(key for key, is_lost in lost.items() if is_lost):
        found.report.skipped("What the open scenario set for Ray's nodes is dropped, since they are now pods.", names)


def settle_moved(opened: Scenario, found: Found) -> Scenario:
    """Unless the files replace it, the cluster goes into their first queue, so that the queues bear on it."""
    name = opened.ray_clusters[0].name
    if name in found.children:
        return opened
    found.report.ignored(LEFT_BEHIND, f"{name}-head")
    parents = {ROOT, *map(parent_of, found.queues)}
    if queue := next((path for path in found.queues if path not in parents), None):
        found.report.assumed(f"The open scenario's Ray cluster is put in {queue}, the first queue.", name)
        fields = {"queue": queue, "elastic": KubeRaySettings.of(opened.ray_clusters[0]).autoscaler.kind == "ray"}
        opened = opened.model_copy(update={"jobs": tuple(job.model_copy(update=fields) for job in opened.jobs)})
    paths = [untuned_marks.job_path(job.name) + field for job in opened.jobs for field in _MADE_UP]
    return opened.model_copy(update={"untuned": untuned_marks.marks_for(paths, vars(opened))})
