"""Which of the scenario's objects a file should hold. A cluster's are often spread over several files."""

from typing import Any

from ....formats import Value
from ....formats.writing import Draft, put, renames
from ....notation.phrases import some_of
from ....scenario.imported.stand_ins import made_up_work
from ....scenario.model import untuned_marks
from ..queue_tree import object_name, stated_quotas
from ..reading.objects import Entrance, Key, Objects, objects_of
from ..reading.schema import CLUSTER_QUEUE, COHORT, FLAVOR, GROUP, LOCAL_QUEUE, NEWEST, version_of
from ..reading.tree import flavor_path, local_queue_path
from ..settings import LocalQueue
from .pods import local_queue_names


def objects_in(draft: Draft) -> Objects:
    return draft.read().found.shared(Objects)


class Matching:
    """Gives a file the objects that belong in it, under the scenario's names."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.scenario, self.wanted = draft, draft.wanted, objects_of(draft.wanted)
        self.marks = self.scenario.untuned
        self.untuned = set(untuned_marks.unchanged(self.marks, vars(self.scenario)))
        self.elsewhere: list[str] = []
        """What another file holds, and may have been tuned."""

    def matched(self) -> Objects:
        self._rename(objects_in(self.draft))
        self._add(objects_in(self.draft))
        self._note_surplus(file := objects_in(self.draft))
        self.draft.note("These are not in this file. If you have tuned them, export into their own too", self.elsewhere)
        return file

    def is_held_back(self, path: str, name: str) -> bool:
        """For what differs from the file, as when two files define one object: whether the person never changed it."""
        if is_held := path in self.untuned and not self.draft.writes_everything:
            self.draft.left_out.append(name)
        return is_held

    def _is_to_add(self, path: str, name: str, *, belongs_here: bool) -> bool:
        if self.draft.writes_everything or (belongs_here and path not in self.marks):
            return True
        if not self.is_held_back(path, name):
            self.elsewhere.append(name)
        return False

    def _rename(self, file: Objects) -> None:
        for kind in (CLUSTER_QUEUE, COHORT):
            present = [key.name for key in file.members if key.kind == kind]
            names = [
                key.name
                for key, each in self.wanted.members.items()
                if key.kind == kind
                and (key in file.members or untuned_marks.queue_path(each.queue.path) not in self.marks)
                if key in file.members or not each.is_implied
            ]
            for old, new in renames(present, names).items():
                self._put_name(file.members[Key(kind, old)].origin, old, new)
        names = [name for name in self.wanted.flavors if name in file.flavors or flavor_path(name) not in self.marks]
        for old, new in renames(list(file.flavors), names).items():
            self._put_name(file.flavors[old].origin, old, new)

    def _put_name(self, document: Value | None, old: str, new: str) -> None:
        assert document is not None
        put(document.value, ["metadata", "name"], new)
        self.draft.notes.append(f"Kubernetes cannot rename an object. Once you have applied {new}, delete {old}.")

    def _add(self, file: Objects) -> None:
        draft, wanted = self.draft, self.wanted
        tables: list[Any] = [(file.members, wanted.members), (file.flavors, wanted.flavors)]
        tables.append((file.local_queues, wanted.local_queues))
        if not (draft.is_new or file.configuration or any(own.keys() & other.keys() for own, other in tables)):
            names = some_of(each["metadata"]["name"].text() for each in draft.objects)
            remedy = "Give the file that was imported, or none."
            raise draft.objects[0].refuse(f"The scenario has none of this file's objects ({names}). {remedy}")
        absent = {key: each for key, each in wanted.members.items() if key not in file.members}
        new = [
            key
            for key, each in absent.items()
            if not each.is_implied or each.parent
            if self._is_to_add(
                untuned_marks.queue_path(each.queue.path), each.queue.path, belongs_here=bool(file.members)
            )
        ]
        here = {*new, *file.members}
        used = {
            each.quota.name for key in here & wanted.members.keys() for each in stated_quotas(wanted.members[key].queue)
        }
        version = next(
            (version_of(each.origin) for key, each in file.members.items() if each.origin and key.kind != COHORT),
            NEWEST,
        )

        def add(kind: str, name: str, namespace: str = "", **spec: str) -> None:
            metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
            draft.add(
                {"apiVersion": f"{GROUP}/{version}", "kind": kind, "metadata": metadata}
                | ({"spec": spec} if spec else {})
            )

        for name in (name for name in wanted.flavors if name not in file.flavors):
            if self._is_to_add(flavor_path(name), f"flavor {name}", belongs_here=name in used or bool(file.flavors)):
                add(FLAVOR, name)
        for key in new:
            add(*key)
        self._give_jobs_local_queues({key.name for key in new if key.kind == CLUSTER_QUEUE})
        for (namespace, name), each in wanted.local_queues.items():
            is_near = Key(CLUSTER_QUEUE, each.cluster_queue) in here or bool(file.local_queues)
            path, title = local_queue_path(each.path, namespace, name), f"LocalQueue {namespace}/{name}"
            if (namespace, name) not in file.local_queues and self._is_to_add(path, title, belongs_here=is_near):
                add(LOCAL_QUEUE, name, namespace, clusterQueue=each.cluster_queue)
        respelt = (key.name for key in new if key.name != object_name(wanted.members[key].queue))
        draft.note("In Kubernetes each queue needs a valid name of its own, so these are named anew", respelt)
        if draft.added and not draft.is_new and any(path.startswith("admission.") for path in self.marks):
            draft.notes.append("New objects are added at the end. If you export into several files, keep them in one.")

    def _give_jobs_local_queues(self, cluster_queues: set[str]) -> None:
        """A scenario's jobs need none, but real ones do."""
        made_up = made_up_work(self.scenario)
        for job, name, cluster_queue in local_queue_names(self.scenario):
            if cluster_queue in cluster_queues and job.name not in made_up:
                entrance = Entrance(LocalQueue(name=name, namespace=job.namespace), cluster_queue)
                self.wanted.local_queues.setdefault((job.namespace, name), entrance)

    def _note_surplus(self, file: Objects) -> None:
        wanted = self.wanted
        names = [f"{key.kind} {key.name}" for key in file.members if key not in wanted.members]
        names += (f"{FLAVOR} {name}" for name in file.flavors if name not in wanted.flavors)
        names += (f"{LOCAL_QUEUE} {'/'.join(key)}" for key in file.local_queues if key not in wanted.local_queues)
        self.draft.note("The scenario does not have these objects. They stay in the file until you delete them", names)
