"""Under a system with quotas, a queue is a listed path below the root. Under any other it is just a label."""

from ....notation.phrases import numbered, some_of
from ...model.queues import DEFAULT_QUEUE, ROOT, lineage, parent_of
from ...model.scenario import Scenario
from ..find_references import Data, references
from ..set_aside import SetAside
from ..system_part import Editing
from ..update_references import rename


def labels_to_queues(before: Scenario, target: Scenario, data: Data) -> tuple[SetAside, list[str]]:
    """Changes `data` in place. Returns what switching back needs, and a sentence for each change."""
    tree, paths, scheduler = before.queue_tree(), {ROOT: ROOT}, target.queue_owner or target.placement
    for label in list(tree)[1:]:
        name = Editing.of(scheduler).valid_queue_name(label.rpartition(".")[2])
        path, taken = f"{paths[parent_of(label) or ROOT]}.{name}", {*tree, *paths.values()}
        paths[label] = numbered(path, taken, 2) if path != label and path in taken else path
    names = {label: path for label, path in paths.items() if label != path}
    rename(data, "queues", names)
    queues = data.setdefault("scheduler", {}).setdefault("queues", [])
    known = {ROOT, DEFAULT_QUEUE, *(path for queue in queues for path in lineage(queue["path"]))}
    added = [path for path in dict.fromkeys(paths[job.queue] for job in before.jobs) if path not in known]
    queues.extend({"path": path} for path in added)
    changes = []
    if names:
        renamed = some_of(f"{label} is now {path}" for label, path in names.items())
        changes.append(f"{scheduler.title} names a queue by its path from the root, so {renamed}.")
    if added:
        changes.append(
            f"{scheduler.title} needs every queue listed, so these were added, with no limits: {some_of(added)}."
        )
    return SetAside(labels={path: label for label, path in names.items()}, listed_queues=tuple(added)), changes


def queues_to_labels(aside: SetAside, data: Data) -> list[str]:
    """The way back. A queue stays listed if it has been given settings, or if no job is in it."""
    used = {job.get("queue", DEFAULT_QUEUE) for job in data.get("jobs", ())}.intersection(aside.listed_queues)
    queues = data.get("scheduler", {}).get("queues", [])
    queues[:] = [queue for queue in queues if queue.keys() != {"path"} or queue["path"] not in used]
    present = {path for reference in references(data, "queues") for path in lineage(reference.names[0])}
    rename(data, "queues", aside.labels)
    changes = [f"{path} is {label} again" for path, label in aside.labels.items() if path in present]
    return [f"Queue {some_of(changes)}."] if changes else []
