"""What `ray up` refuses in a launcher file."""

from ....formats import Refusals, Report, Value
from .node_configs import WITHOUT_LOOKUP

_KEYS = (
    *("cluster_name", "provider", "auth", "auth_mode", "docker", "metadata", "no_restart"),
    *("max_workers", "upscaling_speed", "idle_timeout_minutes", "head_node_type", "available_node_types"),
    *("file_mounts", "file_mounts_sync_continuously", "cluster_synced_files", "rsync_exclude", "rsync_filter"),
    *("initialization_commands", "setup_commands", "head_setup_commands", "worker_setup_commands"),
    *("head_start_ray_commands", "worker_start_ray_commands"),
    "min_workers",  # Ray drops it before it checks the rest.
)
_OLD_KEYS = ("head_node", "worker_nodes", "initial_workers", "autoscaling_mode", "target_utilization_fraction")
_NUMBERS = ("max_workers", "upscaling_speed", "idle_timeout_minutes")
_TYPE_NUMBERS = ("min_workers", "max_workers", "idle_timeout_s", "priority")
_TYPE_KEYS = (
    *_TYPE_NUMBERS,
    *("node_config", "resources", "labels", "docker", "initialization_commands", "worker_setup_commands"),
)


def check_schema(document: Value, is_ray_2: bool, report: Report) -> None:
    refusals = Refusals(report, "Ray would refuse the launcher file")
    refusals.check_keys(document, (*_KEYS, *_OLD_KEYS))
    for key in _OLD_KEYS if is_ray_2 else ():
        if document[key] and (document["available_node_types"] or key not in ("head_node", "worker_nodes")):
            refusals.add(f"only releases before 2.0 take {key}")
    if not document["provider"]["type"]:
        refusals.add("it names no provider type")
    refusals.check_numbers(document, _NUMBERS)
    is_filled_in = document["provider"]["type"].text() not in WITHOUT_LOOKUP
    for name, entry in document["available_node_types"].items():
        refusals = refusals.about(name)
        refusals.check_keys(entry, _TYPE_KEYS)
        for key in ("node_config",) if is_filled_in else ("resources", "node_config"):
            if not isinstance(entry[key].value, dict):
                refusals.add(f"every node type needs {key}, even if that is only {{}}")
        amounts = entry["resources"].values()
        if any(not isinstance(each.value, int | float) or each.value % 1 for each in amounts):
            refusals.add("a node type's resources must be whole numbers without quotes or units")
        refusals.check_numbers(entry, _TYPE_NUMBERS)
        refusals.check_texts(entry["labels"].values(), "a label's value")
