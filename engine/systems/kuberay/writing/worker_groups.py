"""KubeRay's worker groups, in a RayCluster, RayJob or RayService."""

import math

from ....formats import Data, Value
from ....formats.writing import DataFormat, Draft, FileSettings, changed_keys, put, renames, unshared
from ....formats.writing.spelling import cluster_name
from ....registry import Feature
from ....scenario.model.cluster import Pool
from ....scenario.model.pool_machines import machines
from ....scenario.model.scenario import Scenario
from ...ray.reading.clusters import HEAD_POOL
from ...ray.settings import RayPoolSettings, RaySettings
from ...ray.writing.clusters import note_version, skip_invalid_labels, with_head_pool_as_head
from ..reading import ray_clusters, worker_groups
from ..reading.autoscaler_options import INTERVAL_VARIABLE
from ..reading.objects import cluster_name_of, cluster_spec
from ..reading.worker_groups import hosts, ray_container
from ..settings import CONSERVATIVE_SPEED, DEFAULT_SPEED
from . import autoscaler_versions as versions
from .resources import tune_resources

RELEASE = "2.61.0"
IMAGE = f"rayproject/ray:{RELEASE}"
_COUNT_KEYS = {"initial": "replicas", "min": "minReplicas", "max": "maxReplicas"}


def _blank(scenario: Scenario) -> list[Data]:
    spec: Data = {"rayVersion": RELEASE}
    if scenario.autoscaler.kind == "ray":
        options = {"version": "v2", "upscalingMode": "Default", "idleTimeoutSeconds": 60}
        spec |= {"enableInTreeAutoscaling": True, "autoscalerOptions": options}
    head = blank_group("ray-head", IMAGE) | {"rayStartParams": {"num-cpus": "0"}}
    metadata = {"name": cluster_name(scenario)}
    spec |= {"headGroupSpec": head, "workerGroupSpecs": []}  # Ray's autoscaler fails without the list.
    return [{"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": metadata, "spec": spec}]


def blank_group(container: str, image: str) -> Data:
    return {"rayStartParams": {}, "template": {"spec": {"containers": [{"name": container, "image": image}]}}}


def _tune(draft: Draft) -> None:
    clusters = [document for document in draft.objects if cluster_spec(document)]
    if not clusters:
        raise draft.objects[0].refuse("This object describes no cluster of its own. Give the file of its RayCluster.")
    specs = [cluster_spec(document) for document in clusters]
    _restate(draft)
    before, wanted = draft.read(), draft.wanted.autoscaler
    if before.autoscaler.kind != wanted.kind:
        for spec in specs:
            put(spec.value, ["enableInTreeAutoscaling"], wanted.kind == "ray")
    if wanted.kind == "ray":
        _tune_autoscaler(draft, clusters)
    _arrange(draft, specs)
    skip_invalid_labels(draft)
    now = draft.read()
    has_switched = not draft.tuned(before.autoscaler, now.autoscaler).keys().isdisjoint(("kind", "version"))
    for document, spec in zip(clusters, specs, strict=True):
        groups = {id(group.value) for group in (spec["headGroupSpec"], *spec["workerGroupSpecs"])}
        names = [name for name in now.pools if id(now.place_of(name).value) in groups]
        versions.skip_what_would_be_refused(draft, document, names)
        if _tune_groups(draft, now, names) or has_switched:
            versions.settle_version(draft, document)
    note_version(draft, "KubeRay can run only v1 or v2.")
    draft.note_kubernetes_names(pool.name for pool in draft.pools if pool.name not in before.pools)
    if draft.is_new:
        draft.notes.append("Put in your own images, size the head's container, and add any selectors and volumes.")


def _tune_groups(draft: Draft, now: FileSettings, names: list[str]) -> bool:
    """Whether a setting that needs autoscaler v2 has changed."""
    changed: dict[str, list[str]] = {}
    for pool in (pool for pool in draft.pools if pool.name in names):
        group, tuned = now.place_of(pool.name), draft.tuned(now.pools[pool.name], pool)
        if "resources" in tuned:
            tune_resources(group, now.pools[pool.name].resources, pool.resources)
        for key, value in changed_keys(now.pools[pool.name].labels, pool.labels).items():
            put(group.value, ["labels", key], value)
        if "groupName" in group:
            _tune_group(group, pool, tuned)
        for field in tuned:
            changed.setdefault(field, []).append(pool.name)
    draft.note("A group's labels need KubeRay 1.5 or later", changed.get("labels", ()))
    draft.note("A group's priority needs KubeRay 1.7 or later", changed.get("priority", ()))
    return not changed.keys().isdisjoint(worker_groups.V2_KEYS)


def _restate(draft: Draft) -> None:
    """A pod has the size of the pool's machine, and the cluster's max is the sum of the groups'."""
    scenario, most = draft.wanted, draft.wanted.autoscaler.max_workers
    pools = [pool.model_copy(update={"resources": dict(machines(scenario, pool)[0].size)}) for pool in scenario.pools]
    binds = most is not None and most < sum(math.inf if pool.max is None else pool.max for pool in pools)
    draft.restate(pools, max_workers=most if binds else None)


def _tune_autoscaler(draft: Draft, clusters: list[Value]) -> None:
    file = draft.read()
    now, wanted = RaySettings.of(file.autoscaler), RaySettings.of(draft.wanted.autoscaler)
    spec, tuned = file.found.autoscaler.origin if file.found.autoscaler else None, draft.tuned(now, wanted)
    assert spec is not None, "the reader sets an autoscaler"
    options: Data = {}
    if "version" in tuned and now.version != (version := "v2" if wanted.version == "v2" else "v1"):
        for document in (each for each in clusters if cluster_spec(each)["enableInTreeAutoscaling"].flag()):
            versions.name_version(document, version)
    if "idle_timeout" in tuned:
        options["idleTimeoutSeconds"] = round(wanted.idle_timeout)
    speed = 1 if wanted.upscaling_speed is None else wanted.upscaling_speed
    if upscaling_mode(speed) != upscaling_mode(now.upscaling_speed or DEFAULT_SPEED):
        options["upscalingMode"] = upscaling_mode(speed)
    for key, value in options.items():
        put(spec.value, ["autoscalerOptions", key], value)
    if "interval" in tuned:
        seconds = max(round(draft.wanted.autoscaler.pass_interval), 1)
        spec.value["autoscalerOptions"] = spec["autoscalerOptions"].value or {}
        versions.set_variable(spec["autoscalerOptions"], INTERVAL_VARIABLE, str(seconds))
    if "head" in tuned:
        tune_resources(spec["headGroupSpec"], now.head, wanted.head)


def upscaling_mode(speed: float) -> str:
    """The one whose speed is nearer."""
    return "Conservative" if speed < math.sqrt(CONSERVATIVE_SPEED * DEFAULT_SPEED) else "Default"


def _arrange(draft: Draft, specs: list[Value]) -> None:
    now = draft.read()
    groups = {name: now.place_of(name) for name in now.pools if "groupName" in now.place_of(name)}
    heads = {HEAD_POOL, *now.pools} - groups.keys()
    # A pool that has the name of one of these groups, but is not that group, belongs to another cluster.
    namesakes = {group["groupName"].text() for group in groups.values()} - groups.keys()
    wanted = [pool.name for pool in draft.pools if pool.name not in heads | namesakes]
    renamed = renames(list(groups), wanted)
    for old, new in renamed.items():
        groups[old].value["groupName"] = new
    gone = {id(group.value) for name, group in groups.items() if name not in wanted and name not in renamed}
    added = [new_group(name, specs[-1]) for name in wanted if name not in groups and name not in renamed.values()]
    for spec in specs if gone or added else ():
        kept = [group.value for group in spec["workerGroupSpecs"] if id(group.value) not in gone]
        spec.value["workerGroupSpecs"] = kept + (added if spec is specs[-1] else [])


def new_group(name: str, spec: Value) -> Data:
    """It takes its pod template from the first worker group, for the image, volumes and the like."""
    group = blank_group("ray-worker", ray_container(spec["headGroupSpec"])["image"].text())
    for model in list(spec["workerGroupSpecs"])[:1]:
        group["template"] = unshared(model["template"].value)
    group["template"]["spec"]["containers"][0]["resources"] = {side: {"cpu": "1"} for side in ("limits", "requests")}
    return {"groupName": name, "replicas": 0, "minReplicas": 0, "maxReplicas": 0, **group}


def _tune_group(group: Value, pool: Pool, tuned: Data) -> None:
    nodes = {"initial": pool.initial_nodes, "min": pool.min, "max": pool.max}
    for field in (field for field in _COUNT_KEYS if field in tuned):
        count = nodes[field]
        put(group.value, [_COUNT_KEYS[field]], None if count is None else math.ceil(count / hosts(group)))
        if group["suspend"].flag():
            group.value["suspend"] = False
            _tune_group(group, pool, nodes)
    if "min" in tuned and "initial" not in tuned and group["replicas"].integer() * hosts(group) != pool.initial_nodes:
        put(group.value, ["replicas"], math.ceil(pool.initial_nodes / hosts(group)))
    if "idle_timeout" in tuned:
        put(group.value, ["idleTimeoutSeconds"], (timeout := RayPoolSettings.of(pool).idle_timeout) and round(timeout))
    if "priority" in tuned:
        put(group.value, ["priority"], pool.priority)


class RayClusterFile(DataFormat):
    key, title, file_name, autoscaler = "kuberay", "KubeRay worker groups", "raycluster.yaml", "ray"
    reader = ray_clusters.KUBERAY
    implied_pools = (HEAD_POOL,)
    prepared = staticmethod(with_head_pool_as_head)
    blank = staticmethod(_blank)
    tune = staticmethod(_tune)
    objections = staticmethod(versions.objections)

    def suits(self, scenario: Scenario) -> bool:
        return super().suits(scenario) or (scenario.has(Feature.TASKS) and not scenario.has(Feature.AUTOSCALER))

    def why_unchanged(self, scenario: Scenario, objects: list[Value]) -> str:
        heads = {f"{cluster_name_of(each)}-head" for each in objects}
        if scenario.has(Feature.TASKS) or heads.isdisjoint(job.name for job in scenario.jobs):
            return ""
        return (
            "The scenario has this Ray cluster only as plain pods, whose changes are not exported. "
            "To tune its worker groups, import it again."
        )
