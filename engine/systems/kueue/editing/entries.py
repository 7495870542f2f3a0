"""Flavors, LocalQueues and ClusterQueues as an editor adds them, and the places that name them."""

import re
from collections.abc import Iterator
from typing import Any

from ....notation.errors import Location, quote, refuse
from ....notation.fields import FOR_PEOPLE
from ....notation.phrases import numbered
from ....scenario.editing.edits import QUEUES, entry_at
from ....scenario.editing.system_part import NameUse
from ....scenario.model.pods import DEFAULT_NAMESPACE
from ....scenario.model.queues import Queue, parent_of
from ....scenario.model.scenario import Scenario
from ..queue_tree import cluster_queues, stated_quotas
from ..settings import DEFAULT_FLAVOR, KueueJobSettings, KueueQueueChange, KueueQueueSettings, KueueSettings

FLAVORS: Location = ("admission", "flavors")


def flavor_names(scenario: Scenario) -> list[str]:
    return [flavor.name for flavor in KueueSettings.of(scenario.admission).flavors]


def uses_of_name(scenario: Scenario, address: Location) -> Iterator[NameUse]:
    if address[:-1] == FLAVORS:
        yield from _uses_of_flavor(scenario, entry_at(scenario, address).name)
    elif address[:2] == QUEUES and address[3:-1] == ("local_queues",):
        path, local = address[2], entry_at(scenario, address)
        for index, job in enumerate(scenario.jobs):
            if (job.queue, job.namespace, KueueJobSettings.of(job).local_queue) == (path, local.namespace, local.name):
                yield NameUse(f"job {job.name}", ("jobs", index, "local_queue"))
        for index, action in scenario.queue_changes():
            for row, each in enumerate(KueueQueueChange.of(action).local_queues or ()):
                if (action.queue, each.namespace, each.name) == (path, local.namespace, local.name):
                    yield NameUse(f"action {index + 1}", ("actions", index, "local_queues", row, "name"))


def _uses_of_flavor(scenario: Scenario, name: str) -> Iterator[NameUse]:
    holders = [
        (f"queue {queue.path}", (*QUEUES, queue.path), KueueQueueSettings.of(queue).flavors)
        for queue in scenario.scheduler.queues
    ]
    holders += [
        (f"action {index + 1}", ("actions", index), KueueQueueChange.of(action).flavors or ())
        for index, action in scenario.queue_changes()
    ]
    for user, where, quotas in holders:
        rows = (row for row, each in enumerate(quotas) if each.name == name)
        yield from (NameUse(user, (*where, "flavors", row, "name")) for row in rows)
    for index, job in enumerate(scenario.jobs):
        resources = (each for each, flavor in KueueJobSettings.of(job).admitted_flavors.items() if flavor == name)
        yield from (NameUse(f"job {job.name}", ("jobs", index, "admitted_flavors", each)) for each in resources)
    for index, slider in enumerate(scenario.sliders):
        in_path = rf"(.*\.flavors)(?:\[{re.escape(name)}\]|\.{re.escape(name)})(\..*)"
        if match := re.fullmatch(in_path, slider.path):
            yield NameUse(
                f"the slider {quote(slider.label)}", ("sliders", index, "path"), f"{match[1]}[", f"]{match[2]}"
            )


def new_entry(scenario: Scenario, address: Location) -> dict[str, Any]:
    """For the flavors or the LocalQueues of a queue, or of an action that replaces those of its queue."""
    owner, field = entry_at(scenario, address[:-1]), str(address[-1])
    queue = owner if isinstance(owner, Queue) else scenario.queue_tree()[owner.queue]
    taken = [each.name for each in getattr(owner, field) or ()]
    for each in getattr(queue, field):
        if each.name not in taken:
            return dict(each.model_dump(mode="json", context=FOR_PEOPLE))
    if field == "local_queues":
        namespace = next((job.namespace for job in scenario.jobs if job.queue == queue.path), DEFAULT_NAMESPACE)
        return {"name": numbered("queue", taken), "namespace": namespace}
    if not (free := [name for name in flavor_names(scenario) if name not in taken]):
        raise refuse("", "There is no other flavor to give quota in. Add one on the Flavors tab first.")
    return no_quota_in(scenario, queue, free[0])


def no_quota_in(scenario: Scenario, queue: Queue, flavor: str) -> dict[str, Any]:
    """It names the resources that the flavor has in other queues, or else those of the queue's last flavor."""
    own = [each.quota for each in stated_quotas(queue)]
    others = [each.quota for other in scenario.scheduler.queues for each in stated_quotas(other)]
    likely = [each.nominal_quota.keys() for each in others if each.name == flavor]
    groups = [each.nominal_quota.keys() for each in own]
    # Within a queue, two flavors name the same resources or none in common.
    fitting = (each for each in likely if all(each == group or each.isdisjoint(group) for group in groups))
    resources = next(fitting, groups[-1] if groups else _requested(scenario))
    return {"name": flavor, "nominal_quota": dict.fromkeys(resources, 0)}


def _requested(scenario: Scenario) -> list[str]:
    return list(dict.fromkeys(name for job in scenario.jobs for name in job.resources)) or ["cpu"]


def new_cluster_queue(scenario: Scenario, path: str) -> dict[str, Any]:
    """It has a quota of 0 in all that a queue beside it has, since a queue borrows only in flavors that it lists."""
    queues = sorted(cluster_queues(scenario).values(), key=lambda queue: parent_of(queue.path) != parent_of(path))
    quotas = [each.quota for each in stated_quotas(queues[0])] if queues else []
    if not quotas or [each.name for each in quotas] == [DEFAULT_FLAVOR]:
        return {"nominal_quota": dict.fromkeys(quotas[0].nominal_quota if quotas else _requested(scenario), 0)}
    return {"flavors": [{"name": each.name, "nominal_quota": dict.fromkeys(each.nominal_quota, 0)} for each in quotas]}
