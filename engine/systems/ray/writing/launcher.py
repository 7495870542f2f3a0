"""The Ray cluster launcher's YAML."""

import re
from collections.abc import Iterator, Mapping

from ....formats import Data, Value
from ....formats.resource_names import counted_entries
from ....formats.writing import DataFormat, Draft, FileSettings, changed_keys, put, renames, unshared
from ....formats.writing.edited_data import plain_number
from ....formats.writing.spelling import cheapest_type, cluster_name
from ....machines.catalogue import catalogue
from ....scenario.model.cluster import Pool
from ....scenario.model.scenario import Scenario
from ..reading import launcher
from ..reading.clusters import FIRST_WITH_PRIORITY, RAY_NAMES, USUAL_CPUS, declared_resources, release
from ..reading.launcher import NODE_TYPES, OLD_POOL, NodeType, has_old_nodes, head_type, worker_type
from ..reading.node_configs import FILL_IN, detected, machine_name, read_node_config
from ..settings import RaySettings
from . import clusters
from .clusters import keep_as_in_file, ray_name

_MACHINE_KEYS = {"aws": "InstanceType", "gcp": "machineType"}
_PROVIDERS: dict[str, Data] = {
    "aws": {"type": "aws", "region": "us-east-1"},
    "gcp": {"type": "gcp", "region": "us-central1", "availability_zone": "us-central1-a", "project_id": FILL_IN},
}
_TYPE_KEYS = {"min": "min_workers", "max": "max_workers", "idle_timeout": "idle_timeout_s", "priority": "priority"}
_NODE_FIELDS = ("head", "machine_type", "resources", "spot", "labels")
_ACCELERATOR_KEYS = ("guestAccelerators", "acceleratorType", "acceleratorConfig", "runtimeVersion")
_GCP_LABEL = re.compile(r"[a-z0-9_-]{1,63}")
_SIZE = ("cpu", "gpu", "memory")
_NO_LIMIT = 100_000
_START_HEAD = "ray start --head --port=6379 --autoscaling-config=~/ray_bootstrap_config.yaml"


def _blank(scenario: Scenario) -> list[Data]:
    known, settings = catalogue(scenario), RaySettings.of(scenario.autoscaler)
    cloud = next((known[pool.machine_type].cloud for pool in scenario.pools if pool.machine_type), "aws")
    priced = (each for each in known.values() if each.price_per_hour == settings.head_price_per_hour)
    like_head = (each.name for each in priced if each.cloud == cloud and detected(each.resources) == settings.head)
    head = {_MACHINE_KEYS[cloud]: next(like_head, FILL_IN)}
    document: Data = {"cluster_name": cluster_name(scenario), "max_workers": 0}
    if settings.version == "1.0":
        document |= {"min_workers": 0, "target_utilization_fraction": 0.8}
        nodes: Data = {"head_node": head, "worker_nodes": {_MACHINE_KEYS[cloud]: FILL_IN}}
    else:
        document["upscaling_speed"] = 1
        taken = {pool.name for pool in scenario.pools}
        name = next(name for number in range(len(taken) + 1) if (name := f"head{number or ''}") not in taken)
        nodes = {"head_node_type": name, NODE_TYPES: {name: {"resources": {}, "node_config": head}}}
    if settings.version == "1.3":
        nodes["docker"] = {"image": "rayproject/ray:1.3.0", "container_name": "ray"}
    elif settings.version == "v1":
        nodes["head_start_ray_commands"] = ["ray stop", f"RAY_enable_autoscaler_v2=0 {_START_HEAD}"]
    access = {"provider": dict(_PROVIDERS[cloud]), "auth": {"ssh_user": "ubuntu"}}
    return [document | {"idle_timeout_minutes": 5} | access | nodes]


def _tune(draft: Draft) -> None:
    *earlier, document = draft.objects
    if earlier:
        raise document.refuse("This is the second cluster in the file, and `ray up` takes only one. Keep one.")
    original = draft.read()
    _restate(draft)
    _tune_cluster(draft, document)
    _spell_out_default_nodes(draft, document)
    if document[NODE_TYPES]:
        _arrange(draft, document)
    else:
        _fit_old_form(draft, document)
    if document[NODE_TYPES] or has_old_nodes(document):
        _tune_nodes(draft, document, original)
    _skip_what_would_be_refused(draft, document)
    now = draft.read()
    for pool in draft.pools:
        before = now.pools[pool.name]
        if document[NODE_TYPES]:
            _tune_type(now.place_of(pool.name), before, draft.tuned(before, pool))
        else:
            _tune_old_counts(document, before, pool)
    clusters.note_version(draft, "The Ray release and RAY_enable_autoscaler_v2 on the head decide it.")
    draft.note(f"Replace {FILL_IN} with the instance types of", _unnamed_machines(draft, document))
    if document["provider"]["type"].text() == "gcp":
        added = (pool.name for pool in draft.pools if pool.name not in original.pools)
        sentence = "On Google Cloud a node type's name may have only lower-case letters, digits, dashes and underscores"
        draft.note(f"{sentence}. Rename these", (name for name in added if not _GCP_LABEL.fullmatch(name)))
    if draft.is_new and (has_old_nodes(document) or "target_utilization_fraction" in document):
        draft.notes.append("This file is for Ray 1.x, as the scenario is. Ray 2 refuses some of its keys.")
    if draft.is_new:
        draft.notes.append("Check the provider's region, and add your images, disks, networks and setup commands.")


def _skip_what_would_be_refused(draft: Draft, document: Value) -> None:
    """Ray refuses a file with a key that its release does not know."""
    now, names = draft.read(), [pool.name for pool in draft.pools]
    version = RaySettings.of(now.autoscaler).version
    clusters.skip_invalid_labels(draft)
    clusters.skip_v2_settings(draft, names, version)
    if version in ("1.0", "1.3"):
        keep_as_in_file(draft, "labels", names, "Ray 1.x refuses the key labels in a node type")
    repository, _, tag = (document["docker"]["head_image"] or document["docker"]["image"]).text().rpartition(":")
    prioritised = [pool.name for pool in draft.pools if pool.priority != now.pools[pool.name].priority]
    if "rayproject/" in repository and (release(tag) or FIRST_WITH_PRIORITY) < FIRST_WITH_PRIORITY:
        keep_as_in_file(draft, "priority", prioritised, f"A priority needs Ray 2.56 or later, and the image is {tag}")
    else:
        draft.note("A priority needs Ray 2.56 or later", prioritised)


def _restate(draft: Draft) -> None:
    """The launcher always has limits, and a pool that names a machine has what Ray detects on it."""
    known, pools, most = catalogue(draft.wanted), draft.wanted.pools, draft.wanted.autoscaler.max_workers
    if most is None:
        most = min(sum(_NO_LIMIT if pool.max is None else pool.max for pool in pools), 2**31 - 1)
        draft.notes.append(f"Ray's max_workers cannot be left open, so it is {most:,}, which limits no pool.")
    restated = []
    for pool in pools:
        size = detected(known[pool.machine_type].resources) if pool.machine_type else {}
        limit = most if pool.max is None else pool.max
        restated.append(pool.model_copy(update={"resources": size | pool.resources, "max": limit}))
    draft.restate(restated, max_workers=most)
    sentence = "Ray offers tasks 70% of a machine's memory, where the scenario gave them all of it"
    draft.note(sentence, (pool.name for pool in pools if pool.machine_type and "memory" not in pool.resources))


def _spell_out_default_nodes(draft: Draft, document: Value) -> None:
    """A file that leaves its nodes to the provider's defaults has to name them once they are tuned."""
    if document[NODE_TYPES] or has_old_nodes(document) or document["provider"]["type"].text() not in _MACHINE_KEYS:
        return
    now, pools = draft.read(), draft.pools
    if [pool.name for pool in pools] == [OLD_POOL]:
        tuned = draft.tuned(now.autoscaler, draft.wanted.autoscaler) | draft.tuned(now.pools[OLD_POOL], pools[0])
        if tuned.keys().isdisjoint({*_TYPE_KEYS, *_NODE_FIELDS}):
            return
    defaults = head_type(document), worker_type(document, document)
    types = {each.name: {"resources": {}, "node_config": unshared(each.config.value)} for each in defaults}
    document.value.update({"head_node_type": defaults[0].name, NODE_TYPES: types})
    document.value.pop("min_workers", None)
    draft.notes.append("The file now names its node types in place of Ray's defaults. Add their images and disks.")


def _tune_nodes(draft: Draft, document: Value, original: FileSettings) -> None:
    """Where the head's type is a pool's too, the pool's resources win."""
    now = draft.read()
    for pool in draft.pools:
        _tune_machine(draft, document, now.place_of(pool.name), draft.tuned(now.pools[pool.name], pool))
    old_head, new_head = (RaySettings.of(each.autoscaler).head for each in (original, draft.wanted))
    head = _declare(draft, document, head_type(document), old_head, new_head)
    now, pools = draft.read(), []
    for pool in draft.pools:
        before = original.pools[pool.name].resources if pool.name in original.pools else {}
        size = _declare(draft, document, worker_type(document, now.place_of(pool.name)), before, pool.resources)
        pools.append(pool.model_copy(update={"resources": size}))
    draft.restate(pools, head=head)


def _tune_cluster(draft: Draft, document: Value) -> None:
    wanted = RaySettings.of(draft.wanted.autoscaler)
    tuned = draft.tuned(draft.read().autoscaler, wanted)
    if "max_workers" in tuned:
        put(document.value, ["max_workers"], tuned["max_workers"])
    if "idle_timeout" in tuned:
        put(document.value, ["idle_timeout_minutes"], plain_number(round(tuned["idle_timeout"] / 60, 9)))
    # Today's Ray refuses a file with this key.
    takes_fraction = wanted.version in ("1.0", "1.3") or "target_utilization_fraction" in document
    if "target_utilization_fraction" in tuned and takes_fraction:
        put(document.value, ["target_utilization_fraction"], wanted.target_utilization_fraction)
    if "upscaling_speed" in draft.tuned(draft.read().autoscaler, wanted) and wanted.version != "1.0":
        put(document.value, ["upscaling_speed"], wanted.upscaling_speed)


def _arrange(draft: Draft, document: Value) -> None:
    """A new node type starts as a copy of the first worker's, for its image, disks and the like."""
    now, head, wanted = draft.read(), head_type(document), [pool.name for pool in draft.pools]
    workers = {name: now.place_of(name) for name in now.pools if name != head.name}
    renamed = renames(list(workers), [name for name in wanted if name != head.name])
    pool_of = {entry.location[-1]: name for name, entry in workers.items()}
    types = {}
    for key, entry in document[NODE_TYPES].value.items():
        name = pool_of.get(str(key))
        if name is None or name in wanted or name in renamed:
            types[renamed.get(name or "", key)] = entry
    if (head.name in wanted) != (head.name in now.pools):
        head.entry.value.update({"min_workers": 0, "max_workers": int(head.name in wanted)})
    model = next(iter(workers.values()), head.entry)["node_config"]
    config = {key: part.value for key, part in model.items() if key not in _ACCELERATOR_KEYS}
    if machine_key := _MACHINE_KEYS.get(document["provider"]["type"].text()):
        config[machine_key] = FILL_IN
    for name in (name for name in wanted if name not in (*workers, *renamed.values(), head.name)):
        types[name] = {"min_workers": 0, "max_workers": 0, "resources": {}, "node_config": unshared(config)}
    document.value[NODE_TYPES] = types


def _fit_old_form(draft: Draft, document: Value) -> None:
    """It has one kind of worker, whose max is the cluster's."""
    first, *others = sorted(draft.pools, key=lambda pool: pool.name != OLD_POOL) or [Pool(name=OLD_POOL, max=0)]
    draft.note("A file without available_node_types has one worker type, so it lacks", (pool.name for pool in others))
    most = min(first.max or 0, draft.wanted.autoscaler.max_workers or 0)
    if (first.max, draft.wanted.autoscaler.max_workers) != (most, most):
        draft.notes.append(f"This file has one max_workers for the pool and the cluster. It is the lower, {most:,}.")
    draft.restate([first.model_copy(update={"name": OLD_POOL, "max": most})], max_workers=most)
    _tune_cluster(draft, document)


def _tune_machine(draft: Draft, document: Value, entry: Value, tuned: Data) -> None:
    cloud, section = document["provider"]["type"].text(), "node_config" if document[NODE_TYPES] else "worker_nodes"
    if cloud not in _MACHINE_KEYS:
        return
    worker = worker_type(document, entry)
    if (name := tuned.get("machine_type")) and catalogue(draft.wanted)[name].cloud == cloud:
        folder, slash, _ = machine_name(worker.config).text().rpartition("/")
        put(entry.value, [section, _MACHINE_KEYS[cloud]], folder + slash + name)
    if "spot" in tuned:
        entry.value[section] = entry[section].value or unshared(worker.config.value) or {}
        put(entry.value[section], *_spot_setting(entry[section], cloud, tuned["spot"]))


def _spot_setting(config: Value, cloud: str, spot: bool) -> tuple[list[str], object]:
    if cloud == "aws":
        return ["InstanceMarketOptions"], {"MarketType": "spot"} if spot else None
    is_tpu = config["acceleratorType"] or config["acceleratorConfig"]
    key = "schedulingConfig" if is_tpu else "scheduling"
    policies = [config[key]] if is_tpu else config[key].as_list()
    of_spot = ("preemptible", "spot", "provisioningModel", "instanceTerminationAction")
    kept = [{name: part.value for name, part in each.items() if name not in of_spot} for each in policies] or [{}]
    kept[0] |= {"preemptible": True} if spot else {}
    kept = [each for each in kept if each]
    return [key], (kept if isinstance(config[key].value, list) else next(iter(kept), None)) or None


def _declare(
    draft: Draft, document: Value, node_type: NodeType, before: Mapping[str, float], wanted: Mapping[str, float]
) -> dict[str, float]:
    """Declares what Ray would not find by itself. Gives `wanted` with what Ray adds, such as the accelerator's type."""
    found = draft.found()
    implied = launcher.implied_resources(document, node_type, found)
    own = Value(dict(counted_entries(node_type.declared, RAY_NAMES).values()), document.source)
    declared = declared_resources(own)
    size = {
        name: amount
        for name, amount in wanted.items()
        if name in _SIZE or name in declared or amount != before.get(name)  # The others came with the old machine.
    }
    size = {name: amount for name, amount in implied.items() if name not in _SIZE and name not in declared} | size
    given = implied | declared
    if "cpu" not in given and before and not draft.is_new:
        given["cpu"] = USUAL_CPUS  # The stand-in that the import gave it.
    for name, amount in changed_keys(given, {"cpu": 0} | size).items():
        if amount or given.get(name) or (name == "cpu" and name not in given):
            _put_declared(document, node_type, name, amount or (0 if implied.get(name) or name == "cpu" else None))
    machine = read_node_config(node_type.config, node_type.name, found).resources
    raised = (name for name in ("cpu", "gpu") if machine and size.get(name, 0) > given.get(name, 0))
    if beyond := [ray_name(name) for name in raised if size[name] > machine.get(name, 0)]:
        draft.notes.append(f"{node_type.name} declares more {' and '.join(beyond)} than its node_config gives it.")
    return size


def _put_declared(document: Value, node_type: NodeType, name: str, amount: float | None) -> None:
    if not document[NODE_TYPES]:
        section = str(node_type.config.location[-1])
        document.value[section] = document[section].value or unshared(node_type.config.value) or {}
    holder = node_type.entry.value if document[NODE_TYPES] else document.value[section]
    holder["resources"] = holder.get("resources") or {}
    put(holder["resources"], [ray_name(name)], amount and int(amount))


def _tune_type(entry: Value, before: Pool, tuned: Data) -> None:
    for field in (field for field in _TYPE_KEYS if field in tuned):
        put(entry.value, [_TYPE_KEYS[field]], tuned[field] and plain_number(tuned[field]))
    for key, value in changed_keys(before.labels, tuned.get("labels", before.labels)).items():
        put(entry.value, ["labels", key], value)


def _tune_old_counts(document: Value, before: Pool, pool: Pool) -> None:
    if pool.min != before.min:
        put(document.value, ["min_workers"], pool.min)
    if has_old_nodes(document) and pool.initial_nodes != max(before.initial or 0, pool.min):
        put(document.value, ["initial_workers"], pool.initial_nodes)


def _unnamed_machines(draft: Draft, document: Value) -> Iterator[str]:
    now, cloud = draft.read(), document["provider"]["type"].text()
    nodes = [(head_type(document), RaySettings.of(now.autoscaler).head)]
    nodes += [(worker_type(document, now.place_of(name)), pool.resources) for name, pool in now.pools.items()]
    for node_type, size in nodes:
        if machine_name(node_type.config).text() == FILL_IN:
            choice = cheapest_type(draft.wanted, cloud, size | {"cpu": max(size.get("cpu", 0), 4)})
            yield f"{node_type.name} ({choice.name} would do)" if choice else node_type.name


class LauncherFile(DataFormat):
    key, title, file_name, autoscaler = "ray", "Ray launcher YAML", "cluster.yaml", "ray"
    reader = launcher.LAUNCHER
    prepared = staticmethod(clusters.with_head_pool_as_head)
    blank = staticmethod(_blank)
    tune = staticmethod(_tune)
