"""The export format. Each object is compared with the scenario, changed where they differ, and read back."""

import operator

from ....formats import Data, Found, Reader, Value
from ....formats.writing import DataFormat, Draft, put
from ....formats.writing.losses import losses
from ....formats.writing.untuned import Untuned
from ....kubernetes.manifests.objects import name_of
from ....notation.errors import Problem, ScenarioError, refuse
from ....notation.fields import Section
from ....scenario.model import untuned_marks
from ....scenario.model.admission import Admission
from ....scenario.model.scenario import Scenario
from ..reading import configuration, queues
from ..reading.namespaces import goes_by_labels, selected_namespaces
from ..reading.objects import Key, Member, Objects, objects_of
from ..reading.schema import AMOUNTS, CLUSTER_QUEUE, parent_key
from ..reading.tree import flavor_path, local_queue_path
from ..settings import ALL_NAMESPACES, KueueQueueSettings
from . import specs
from .configuration import SETTINGS, admission_in, differing, new_configuration, tune_configuration
from .matching import Matching, objects_in

_READERS = (*queues.READERS, configuration.READER)
_NOT_IN_A_SPEC = ("path", "local_queues", "namespaces", "object_name", "is_cohort")


def _read(document: Value, found: Found) -> None:
    next(reader for reader in _READERS if reader.recognises(document.value)).read(document, found)


class _Export(Matching):
    def run(self) -> None:
        file = self.matched()
        members = {key: each for key, each in file.members.items() if key in self.wanted.members}
        tuned = [key for key, member in members.items() if self._tune_member(key, member)]
        self._tune_the_rest(file)
        admission = self._tune_configuration(file)
        try:
            written = objects_in(self.draft)
        except ScenarioError as error:
            problem = error.problems[0]
            raise ScenarioError([Problem("", f"The scenario cannot be exported. {problem.message}")]) from None
        pairs = [self._pair(self.wanted.members[key], written.members[key]) for key in tuned]
        if written.configuration:
            pairs.append((admission, _as_written(admission, admission_in(written.configuration))))
        self.draft.notes += losses(self.scenario, pairs)

    def _tune_member(self, key: Key, member: Member) -> bool:
        """Gives whether its settings are now the scenario's."""
        document, wanted = member.origin, self.wanted.members[key]
        assert document is not None
        path = untuned_marks.queue_path(wanted.queue.path)
        namespaces = KueueQueueSettings.of(wanted.queue).namespaces
        has_other_namespaces = key.kind == CLUSTER_QUEUE and self._selects_others(document, namespaces, path)
        is_moved = member.parent != wanted.parent
        differs = is_moved or has_other_namespaces or operator.ne(*self._pair(wanted, member))
        was_moved_here = is_moved and f"{path}.path" not in self.untuned  # A queue's fingerprint leaves out its path.
        if differs and not was_moved_here and self.is_held_back(path, wanted.queue.path):
            return False
        if is_moved:
            put(document.value, ["spec", parent_key(document)], wanted.parent or None)
        if has_other_namespaces:
            specs.put_namespaces(document, namespaces)
        specs.tune_member(document, member.queue, wanted.queue)
        return True

    def _selects_others(self, document: Value, names: tuple[str, ...], queue: str) -> bool:
        """Which namespaces have certain labels, only the import knew."""
        selector, path = document["spec"]["namespaceSelector"], f"{queue}.namespaces"
        if not goes_by_labels(selector):
            return set(selected_namespaces(selector, (), Found())) != set(names)
        if ALL_NAMESPACES not in names and path not in self.marks:
            self.draft.note("A namespaceSelector that goes by labels is left as it is", [name_of(document)])
        return ALL_NAMESPACES in names or (path in self.marks and path not in self.untuned)

    def _tune_the_rest(self, file: Objects) -> None:
        for name, own in file.flavors.items():
            flavor = self.wanted.flavors.get(name, own).flavor
            if own.origin and flavor != own.flavor and not self.is_held_back(flavor_path(name), f"flavor {name}"):
                specs.tune_flavor(own.origin, own.flavor, flavor)
        moved = []
        for key, entrance in file.local_queues.items():
            wanted = self.wanted.local_queues.get(key, entrance)
            is_moved = wanted.cluster_queue != entrance.cluster_queue
            is_renamed = is_moved and Key(CLUSTER_QUEUE, entrance.cluster_queue) not in self.wanted.members
            differs = (is_moved or wanted.local_queue != entrance.local_queue) and not is_renamed
            if differs and self.is_held_back(local_queue_path(wanted.path, *key), f"LocalQueue {'/'.join(key)}"):
                continue
            moved += ["/".join(key)] if is_moved else []
            assert entrance.origin is not None
            specs.tune_local_queue(entrance.origin, entrance, wanted)
        self.draft.note("A LocalQueue's clusterQueue cannot change, so delete these before you apply the file", moved)

    def _tune_configuration(self, file: Objects) -> Admission:
        """Gives the settings that the file is meant to have."""
        admission, paths = self.scenario.admission, {name: f"admission.{name}" for name in SETTINGS}
        if file.configuration is None:
            unusual = differing(admission, Admission())
            tuned = (
                name
                for name, path in paths.items()
                if path not in self.untuned and (path in self.marks or name in unusual)
            )
            self.draft.note(
                "These settings belong in Kueue's Configuration, which this file does not hold. Export into its "
                "ConfigMap or Helm values too, or as a new file",
                (Admission.model_fields[name].title or name for name in tuned),
            )
            return admission
        own = admission_in(file.configuration)
        held = [name for name in differing(admission, own) if self.is_held_back(paths[name], paths[name])]
        admission = admission.model_copy(update={name: getattr(own, name) for name in held})
        if differing(admission, own):
            tune_configuration(file.configuration, admission)
            self.draft.notes.append(_NEW_CONFIGURATION if self.draft.is_new else _RESTART)
        return admission

    @staticmethod
    def _pair(wanted: Member, written: Member) -> tuple[Section, Section]:
        """The scenario's queue, and the file's in the same terms."""
        is_same = specs.quota_of(wanted.queue) == specs.quota_of(written.queue)
        fields = (*_NOT_IN_A_SPEC, *(("flavors", *AMOUNTS) if is_same else ()))
        return wanted.queue, written.queue.model_copy(update={name: getattr(wanted.queue, name) for name in fields})


_RESTART = "Kueue reads its Configuration only when it starts, so restart kueue-controller-manager afterwards."
_NEW_CONFIGURATION = (
    "The first document is Kueue's Configuration, which kubectl cannot apply. Move its settings into the ConfigMap "
    "kueue-manager-config or your Helm values, and restart kueue-controller-manager."
)


def _as_written(wanted: Admission, written: Admission) -> Admission:
    return wanted.model_copy(update={name: getattr(written, name) for name in differing(wanted, written)})


class KueueFile(DataFormat):
    key, title, file_name, admission = "kueue", "Kueue objects", "kueue.yaml", "kueue"
    reader = Reader(title, lambda document: any(each.recognises(document) for each in _READERS), _read)

    def blank(self, scenario: Scenario) -> list[Data]:
        if not objects_of(scenario).members:
            raise refuse("scheduler.queues", "There is no queue to write as a ClusterQueue. Add one.")
        return [new_configuration()] if differing(scenario.admission, Admission()) else []

    def without_untuned(self, untuned: Untuned) -> Scenario:
        return untuned.scenario

    def tune(self, draft: Draft) -> None:
        _Export(draft).run()
