"""An open scenario that is one Ray cluster becomes a Ray cluster inside the Kubernetes that the files describe."""

from ....formats import Data, Found
from ....notation.phrases import some_of
from ....scenario.checks.validation import from_data, to_data
from ....scenario.imported.stand_ins import marked
from ....scenario.model import untuned_marks
from ....scenario.model.child_clusters import SECTION
from ....scenario.model.cluster import Pool
from ....scenario.model.faults import Faults
from ....scenario.model.queues import ROOT, parent_of
from ....scenario.model.scenario import Scenario
from ...ray.reading.clusters import HEAD_POOL, NO_HEAD_PRICE, RAY_CLUSTER
from ...ray.settings import RaySettings
from ..settings import KubeRaySettings, WorkerGroup
from .worker_groups import CONTAINER_KEYS

_LEFT_BEHIND = (
    f"{RAY_CLUSTER} was imported alone, which keeps no requests, selectors, tolerations or queue of its pods. Add its "
    "file again for those."
)
_KEPT = ("format", "name", "question", "description", "seed", "duration", "instance_types", "imported_labels")
_MADE_UP = ("", ".queue", ".elastic", ".grace_period", ".resources.cpu", ".resources.memory", ".resources.gpu")
"""An export leaves the file's own values where these have not been tuned."""
_INSIDE = ("cancel", "request_resources", "stop_autoscaler")


def move_inside(opened: Scenario, name: str) -> Scenario:
    """Each pod requests what it offered Ray."""
    data, prefix = to_data(opened), f"{SECTION}[{name}]."
    workers = {pool.name: pool for pool in opened.pools if pool.name != HEAD_POOL}
    heads = (pool.resources for pool in opened.pools if pool.name == HEAD_POOL)
    sizes = {"head": next(heads, RaySettings.of(opened.autoscaler).head)}
    sizes |= {role: pool.resources for role, pool in workers.items()}
    entry = {
        "name": name,
        "autoscaler": _options(opened) | {"head": _stated(sizes["head"])},
        "pools": [_worker_group(pool) for pool in workers.values()],
        "jobs": data.get("jobs", []),
        "actions": [each for each in data.get("actions", ()) if each["do"] in _INSIDE],
    }
    pods = {
        role: {"name": f"{name}-{role}", "resources": _requests(size), "grace_period": 30}
        for role, size in sizes.items()
    }
    for role, pool in workers.items():
        pods[role]["startup_time"] = pool.boot_time
    scenario = from_data(
        {key: data[key] for key in _KEPT if key in data}
        | {SECTION: [entry], "jobs": list(pods.values()), "scheduler": {"kind": "kube-scheduler"}}
        | {"stand_ins": {prefix + path: mark for path, mark in opened.stand_ins.items() if path.startswith("jobs[")}}
        | {"ignored": [line for line in opened.ignored if line != NO_HEAD_PRICE]}
    )
    guessed = (role for role in workers if f"pools[{role}].boot_time" in opened.stand_ins)
    return marked(scenario, [f"jobs[{name}-{role}].startup_time" for role in guessed])


def _options(opened: Scenario) -> Data:
    if opened.autoscaler.kind != "ray":
        return {"kind": "none"}
    ray = RaySettings.of(opened.autoscaler)
    return {
        "version": "v2" if ray.version == "v2" else "v1",
        "idle_timeout": ray.idle_timeout,
        "upscaling_speed": 1 if ray.upscaling_speed is None else ray.upscaling_speed,
        "interval": opened.autoscaler.pass_interval,
    }


def _worker_group(pool: Pool) -> Data:
    return {key: value for key, value in pool if key in WorkerGroup.model_fields} | {
        "resources": _stated(pool.resources)
    }


def _requests(offered: dict[str, float]) -> dict[str, float]:
    """A head that offers no CPU still needs one."""
    known = {CONTAINER_KEYS[name]: amount for name, amount in offered.items() if name in CONTAINER_KEYS and amount}
    return {"cpu": 1} | known


def _stated(offered: dict[str, float]) -> dict[str, float]:
    return {name: amount for name, amount in ({"cpu": 0} | offered).items() if name not in CONTAINER_KEYS or not amount}


def report_move(opened: Scenario, name: str, found: Found) -> None:
    sentence = "The open scenario's Ray cluster now runs inside Kubernetes, with its pools as worker groups."
    found.report.read(sentence, name)
    lost = {
        "actions": any(each.do not in _INSIDE for each in opened.actions),
        "sliders": opened.sliders,
        "expectations": opened.expect,
        "faults": opened.faults != Faults(),
    }
    if names := some_of(key for key, is_lost in lost.items() if is_lost):
        found.report.skipped("What the open scenario set for Ray's nodes is dropped, since they are now pods.", names)


def settle_moved(opened: Scenario, found: Found) -> Scenario:
    """Unless the files replace it, the cluster goes into their first queue, so that the queues bear on it."""
    name = opened.ray_clusters[0].name
    if name in found.children:
        return opened
    found.report.ignored(_LEFT_BEHIND, f"{name}-head")
    parents = {ROOT, *map(parent_of, found.queues)}
    if queue := next((path for path in found.queues if path not in parents), None):
        found.report.assumed(f"The open scenario's Ray cluster is put in {queue}, the first queue.", name)
        fields = {"queue": queue, "elastic": KubeRaySettings.of(opened.ray_clusters[0]).autoscaler.kind == "ray"}
        opened = opened.model_copy(update={"jobs": tuple(job.model_copy(update=fields) for job in opened.jobs)})
    paths = [untuned_marks.job_path(job.name) + field for job in opened.jobs for field in _MADE_UP]
    return opened.model_copy(update={"untuned": untuned_marks.marks_for(paths, vars(opened))})
