"""Under Ray's scheduler a queue is any label, and under YuniKorn a listed path below the root."""

import re

from ....notation.phrases import numbered, some_of
from ...model.queues import DEFAULT_QUEUE, ROOT, lineage, parent_of
from ...model.scenario import Scenario
from ..find_references import Data, mentions
from ..set_aside import SetAside
from ..update_references import rename

_LONGEST_PART = 64


def labels_to_queues(scenario: Scenario, data: Data) -> tuple[SetAside, list[str]]:
    """Returns what the way back needs, and sentences on what changed."""
    tree, paths = scenario.queue_tree(), {ROOT: ROOT}
    for label in list(tree)[1:]:
        path = f"{paths[parent_of(label) or ROOT]}.{_part(label)}"
        taken = {*tree, *paths.values()}
        paths[label] = numbered(path, taken, 2) if path != label and path in taken else path
    names = {label: path for label, path in paths.items() if label != path}
    rename(data, "queues", names)
    queues = data.setdefault("scheduler", {}).setdefault("queues", [])
    known = {ROOT, DEFAULT_QUEUE, *(path for queue in queues for path in lineage(queue["path"]))}
    listed = [path for path in dict.fromkeys(paths[job.queue] for job in scenario.jobs) if path not in known]
    queues.extend({"path": path} for path in listed)
    told = []
    if names:
        changes = some_of(f"{label} is now {path}" for label, path in names.items())
        told.append(f"YuniKorn's queues are paths below the root, so {changes}.")
    if listed:
        told.append(f"YuniKorn takes only listed queues, so these were added, with no limits: {some_of(listed)}.")
    return SetAside(labels={path: label for label, path in names.items()}, listed_queues=tuple(listed)), told


def queues_to_labels(aside: SetAside, data: Data) -> list[str]:
    """A queue that has been given settings, or that no job is in, stays listed."""
    used = {job.get("queue", DEFAULT_QUEUE) for job in data.get("jobs", ())}.intersection(aside.listed_queues)
    queues = data.get("scheduler", {}).get("queues", [])
    queues[:] = [queue for queue in queues if queue.keys() != {"path"} or queue["path"] not in used]
    present = {path for mention in mentions(data, "queues") for path in lineage(mention.names[0])}
    rename(data, "queues", aside.labels)
    changes = [f"{path} is {label} again" for path, label in aside.labels.items() if path in present]
    return [f"Queue {some_of(changes)}."] if changes else []


def _part(label: str) -> str:
    """Its last part, spelt as YuniKorn allows and with room for a number."""
    part = re.sub("[^a-z0-9_:#/@-]", "-", label.rpartition(".")[2]) or "-"
    return part if len(part) <= _LONGEST_PART else part[: _LONGEST_PART - 6]
