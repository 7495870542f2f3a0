"""From Kueue's objects, and those of the open scenario, to one tree of queues."""

from collections import Counter
from collections.abc import Iterator

from ....formats import Data, Entry, Found
from ....kubernetes.manifests.objects import of_one_kind
from ....kubernetes.manifests.pods import Manifests
from ....notation.fields import FOR_PEOPLE, Section
from ....notation.limits import MAX_QUEUE_DEPTH
from ....notation.phrases import counted, listed, numbered
from ....scenario.model import untuned_marks
from ....scenario.model.queues import DEFAULT_QUEUE, ROOT, Queue, parent_of
from ..queue_tree import stated_quotas
from ..settings import DEFAULT_FLAVOR, KueueQueueSettings, ResourceFlavor
from .configuration import settings_of
from .namespaces import goes_by_labels, selected_namespaces
from .objects import Entrance, Flavor, Key, Member, Objects, objects_of
from .queues import left_out_of
from .schema import CLUSTER_QUEUE, COHORT, parent_key

NO_QUEUES = "No ClusterQueue is among the files, so Kueue is not simulated"
"""How the lines begin that a later import of the queues clears."""
_LONGEST_PART = 63
_SET_BY_THE_TREE = {"path", "local_queues", "object_name", "is_cohort"}


def build_tree(found: Found) -> None:
    given, has_other_tree = found.shared(Objects), bool(found.queues) or found.queue_tree.is_configured
    is_open = found.admission_policy.kind == "kueue"
    if not given.documents:
        return
    if not (given.has_cluster_queues or is_open):
        found.report.ignored(f"{NO_QUEUES}, and its other objects have no effect. Import them with the ClusterQueues.")
        return
    if has_other_tree:
        message = "The files hold both Kueue's queues and a scheduler's, but a scenario has one queue tree."
        raise given.documents[0].refuse(f"{message} Import them separately, and compare the two scenarios.")
    earlier = objects_of(found.opened) if found.opened and is_open else Objects()
    objects = Objects(
        earlier.members | given.members, earlier.flavors | given.flavors, earlier.local_queues | given.local_queues
    )
    assumed = _assume_flavors(objects, found) if not objects.flavors else []
    _add_implied(objects)
    paths = _paths(objects, earlier)
    _add_queues(objects, paths, found)
    found.queue_moves = {member.queue.path: paths[key] for key, member in earlier.members.items()}
    found.queue_moves.pop(ROOT, None)
    found.queue_moves |= {
        each.path: paths.get(Key(CLUSTER_QUEUE, each.cluster_queue), each.path)
        for each in earlier.local_queues.values()
    }
    settings = settings_of(given.configuration) if given.configuration else {}
    flavors = [_plain(each.flavor) for each in objects.flavors.values()]
    found.admission = Entry(
        {"kind": "kueue", "flavors": flavors, **settings}, given.configuration or given.documents[0]
    )
    found.untuned |= {flavor_path(name): True for name in assumed}
    if is_open or len({each.source.file for each in given.documents}) > 1:
        found.untuned |= dict(_marks(objects, paths)) | {f"admission.{name}": True for name in settings}
    for key in (key for key, member in given.members.items() if member.is_repeated or key in earlier.members):
        found.untuned[f"{untuned_marks.queue_path(paths[key])}.path"] = True  # The other may be in another cohort.
    _report(given, found, is_open=is_open)


def flavor_path(name: str) -> str:
    return f"admission.flavors[{name}]"


def local_queue_path(path: str, namespace: str, name: str) -> str:
    return f"{untuned_marks.queue_path(path)}.local_queues[{namespace}/{name}]"


def _marks(objects: Objects, paths: dict[Key, str]) -> Iterator[tuple[str, bool]]:
    """What one of several files gives must not be added to the others."""
    yield from ((untuned_marks.queue_path(paths[key]), bool(each.origin)) for key, each in objects.members.items())
    yield from ((flavor_path(name), bool(each.origin)) for name, each in objects.flavors.items())
    for key, each in objects.local_queues.items():
        yield local_queue_path(paths[Key(CLUSTER_QUEUE, each.cluster_queue)], *key), bool(each.origin)


def _plain(section: Section, without: set[str] | None = None) -> Data:
    return section.model_dump(mode="json", exclude=without, exclude_defaults=True, context=FOR_PEOPLE)


def _assume_flavors(objects: Objects, found: Found) -> list[str]:
    """With none at all, the flavors were left out of the files, and are not missing from the cluster."""
    for quota, _ in (each for member in objects.members.values() for each in stated_quotas(member.queue)):
        objects.flavors[quota.name] = Flavor(ResourceFlavor(name=quota.name))
        found.report.shareable.add(quota.name)
        found.report.ignored("No ResourceFlavor is among the files, so these have no labels or taints.", quota.name)
    return list(objects.flavors)


def _add_implied(objects: Objects) -> None:
    for parent in [each.parent for each in objects.members.values() if each.parent]:
        objects.members.setdefault(Key(COHORT, parent), Member(Queue(path=ROOT), "", is_implied=True))
    missing = Member(Queue.model_validate({"path": ROOT, "missing": True}), "")
    for each in objects.local_queues.values():
        objects.members.setdefault(Key(CLUSTER_QUEUE, each.cluster_queue), missing)


def _paths(objects: Objects, earlier: Objects) -> dict[Key, str]:
    paths: dict[Key, str] = {}
    taken: set[str] = set()
    for start in objects.members:
        parent = ROOT
        for key in _lineage(start, objects):
            if key not in paths:
                known = earlier.members[key].queue.path.rpartition(".")[2] if key in earlier.members else ""
                path = f"{parent}.{known or key.name.replace('.', '-')[:_LONGEST_PART]}"
                if key.kind == COHORT and path == DEFAULT_QUEUE:  # Work that names no queue is there.
                    path += "-cohort"
                paths[key] = numbered(path, taken, 2) if path in taken else path
                taken.add(paths[key])
            parent = paths[key]
    return paths


def _lineage(key: Key, objects: Objects) -> list[Key]:
    """From the top down."""
    keys = [key]
    while parent := objects.members[keys[-1]].parent:
        if (is_cycle := Key(COHORT, parent) in keys) or len(keys) >= MAX_QUEUE_DEPTH:
            names = " > ".join([*(each.name for each in keys), parent])
            message = f"The cohorts form a cycle ({names}), so Kueue admits nothing in them. Remove one of the parents."
            document = next(origin for each in reversed(keys) if (origin := objects.members[each].origin))
            too_deep = f"The cohorts are nested too deeply. Use {MAX_QUEUE_DEPTH} levels or fewer."
            raise document["spec"][parent_key(document)].refuse(message if is_cycle else too_deep)
        keys.append(Key(COHORT, parent))
    return keys[::-1]


def _add_queues(objects: Objects, paths: dict[Key, str], found: Found) -> None:
    parents, entrances = set(map(parent_of, paths.values())), dict[Key, list[Entrance]]()
    by_labels = set(untuned_marks.unchanged(found.opened.untuned, vars(found.opened))) if found.opened else set()
    for each in objects.local_queues.values():
        entrances.setdefault(Key(CLUSTER_QUEUE, each.cluster_queue), []).append(each)
    for key, member in objects.members.items():
        path, local_queues = paths[key], [each.local_queue for each in entrances.get(key, ())]
        data: Data = _plain(member.queue, _SET_BY_THE_TREE) | {
            "path": path,
            "local_queues": list(map(_plain, local_queues)),
        }
        data["object_name"] = None if path.endswith(f".{key.name}") and "." not in key.name else key.name
        data["is_cohort"] = key.kind == COHORT and path not in parents
        if member.origin is not None:
            flavors = KueueQueueSettings.of(member.queue).flavors
            if [each.name for each in flavors] == [DEFAULT_FLAVOR] and DEFAULT_FLAVOR in objects.flavors:
                data |= {name: amounts for name, amounts in data.pop("flavors")[0].items() if name != "name"}
            if key.kind == CLUSTER_QUEUE:
                data["namespaces"] = _namespaces(key, member, path, [each.namespace for each in local_queues], found)
            for sentence in left_out_of(member.origin):
                found.report.ignored(sentence, path)
        elif untuned_marks.queue_path(member.queue.path) + ".namespaces" in by_labels:
            new = [each.local_queue.namespace for each in entrances.get(key, ()) if each.origin]
            data["namespaces"] = _with_later_namespaces(member, path, new, found)
        if not member.is_implied or (data["object_name"] and path in parents):
            found.queues[path] = Entry(data, member.origin)


def _namespaces(key: Key, member: Member, path: str, with_local_queue: list[str], found: Found) -> list[str]:
    assert member.origin is not None
    selector = member.origin["spec"]["namespaceSelector"]
    names = selected_namespaces(selector, with_local_queue, found)
    if not goes_by_labels(selector):
        return names
    found.untuned[f"{untuned_marks.queue_path(path)}.namespaces"] = True
    if names or with_local_queue or any(of_one_kind("Namespace", found.shared(Manifests).objects)):
        found.report.assumed("A namespaceSelector selects only among the namespaces that the files show.", path)
        return names
    found.report.assumed("The files show no namespace that a ClusterQueue selects, so one has the queue's name.", path)
    return [key.name]


def _with_later_namespaces(member: Member, path: str, new: list[str], found: Found) -> list[str]:
    """For an open ClusterQueue whose selector went by labels, of which the scenario holds only the outcome."""
    names = KueueQueueSettings.of(member.queue).namespaces
    found.untuned[f"{untuned_marks.queue_path(path)}.namespaces"] = True
    for name in (name for name in new if name not in names):
        found.report.assumed("A namespace with a new LocalQueue has the labels that its ClusterQueue selects.", name)
    return list(dict.fromkeys([*names, *new]))


def _report(given: Objects, found: Found, *, is_open: bool) -> None:
    kinds = Counter(key.kind for key in given.members)
    kinds.update(ResourceFlavor=len(given.flavors), LocalQueue=len(given.local_queues))
    if counts := listed(counted(number, kind) for kind, number in kinds.items() if number):
        found.report.read(f"The files give Kueue {counts}.")
    if not (given.configuration or is_open):
        found.report.assumed(
            "Kueue's Configuration is not among the files, so it has the defaults of 0.19: no fair sharing, and a "
            "workload is evicted if its pods are not ready 30m after its admission."
        )
    found.report.subjects[NO_QUEUES] = True
    if given.flavors:
        found.report.subjects["No ResourceFlavor is among the files"] = True
