"""YuniKorn's queues.yaml."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...formats import Data, Value
from ...formats.queue_tree import queue_path
from ...formats.resource_names import counted_entries
from ...formats.writing import DataFormat, Draft, FileSettings, changed_keys, put, quantity, renames
from ...formats.writing.draft import opened_for_editing
from ...formats.writing.untuned import Untuned
from ...kubernetes.manifests.writing.workloads import PodWriter
from ...notation.errors import refuse
from ...scenario.imported.stand_ins import STAND_IN
from ...scenario.model import untuned_marks
from ...scenario.model.queues import DEFAULT_QUEUE, ROOT, Queue, lineage, parent_of
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import Job
from .reading.amounts import FEWEST_BYTES, MEGABYTE, YUNIKORN_NAMES, is_in_old_units
from .reading.config import DELAY_IN_1_8, DELAY_IN_1_9, READER, chosen_partition, holder_of_config
from .reading.placement import PREFIX, Placement
from .reading.validation import root_of
from .rules import queue_problems
from .settings import YuniKornJobSettings

_POLICY = "preemption.policy"
_TOO_MANY_MEGABYTES = (
    "Your file gives memory in megabytes, as before YuniKorn 1.0, and with 50T or more it could not be told from a "
    "file in bytes. Use less than 50T, or export without the original to get the units of 1.0 and later."
)
_NO_MEMORY_LEFT = (
    "Your file gives vcore in millicores, as before YuniKorn 1.0, and without any amount of memory it could not be "
    "told from a file in cores. Keep one memory limit, or export without the original for the units of 1.0 and later."
)


def _blank(scenario: Scenario) -> list[Data]:
    root = {"name": ROOT, "submitacl": "*"}
    return [{"partitions": [{"name": "default", "nodesortpolicy": {"type": "fair"}, "queues": [root]}]}]


def _objections(draft: Draft, file: FileSettings) -> Iterator[str]:
    for problem in queue_problems({ROOT: Queue(path=ROOT)} | file.queues):
        yield f"Rounded to the whole units that YuniKorn takes, {problem.queue} is not valid. {problem.message}"
    for rule in (rule for rule in file.found.shared(Placement).rules if rule.name == "fixed" and not rule.parent):
        if (path := queue_path(rule.value)) in file.found.queue_tree.parents:
            yield f"A placement rule sends work to {path}, which would be a parent and take none."


def _without_untuned(untuned: Untuned) -> Scenario:
    """Only the queues that the file has, that the person added or tuned, or that a job cannot run without."""
    scenario, file, placement = untuned.scenario, untuned.file, untuned.file.found.shared(Placement)
    tree, present = scenario.queue_tree(), {ROOT, *file.queues}
    listed = {queue.path for queue in scenario.scheduler.queues}
    can_create = any(rule.create for rule in placement.rules)
    needed = set(present)
    for path in [*listed, *(job.queue for job in scenario.jobs)]:
        if path in listed:
            is_needed = untuned_marks.queue_path(path) not in untuned.marked and not _is_example(tree[path], placement)
        else:
            is_needed = not can_create and path != DEFAULT_QUEUE
        if is_needed or path in present:
            needed.update(lineage(path))
    untuned.left_out += [path for path in tree if path not in needed and (path != DEFAULT_QUEUE or path in listed)]
    queues = tuple(
        untuned.reset(queue, file.queues.get(path, Queue(path=path))) if path in present else queue
        for path, queue in tree.items()
        if path in needed
    )
    scheduler = untuned.reset(scenario.scheduler, file.scheduler).model_copy(update={"queues": queues})
    return scenario.model_copy(update={"scheduler": scheduler, "jobs": ()})


def _is_example(queue: Queue, placement: Placement) -> bool:
    """A scenario that was stored without marks still has the queues that show a child template."""
    parent, _, name = queue.path.rpartition(".")
    template = placement.templates.get(parent, {})
    return name.startswith(STAND_IN) and queue == Queue.model_validate({"path": queue.path, **template})


def _tune(draft: Draft) -> None:
    *earlier, document = draft.objects
    if earlier:
        raise document.refuse("This is the second queue configuration in the file. Keep one.")
    partition = chosen_partition(opened_for_editing(document, holder_of_config(document)))
    now, wanted = draft.read(), draft.wanted.queue_tree()
    tuned = draft.tuned(now.scheduler, draft.wanted.scheduler)
    if "node_sort" in tuned:
        _put(partition, ("nodesortpolicy", "type"), tuned["node_sort"])
    if "quota_preemption" in tuned:
        _put(partition, ("preemption", "quotapreemptionenabled"), tuned["quota_preemption"])
    is_off = not partition.field("preemption").field("enabled").flag(True)
    if is_off and wanted[ROOT].properties.get(_POLICY, "").lower() != "disabled":
        _put(partition, ("preemption", "enabled"), True)
    tree = _Tree(partition, is_in_old_units(partition))
    present = {id(entry.value) for _, entry in tree.entries()}
    tree.arrange(list(wanted))
    now = draft.read()
    for path, entry in tree.entries():
        before = now.queues.get(path, Queue(path=path))
        tree.tune(entry, before, draft.tuned(before, wanted[path]))
    has_cores = any("cpu" in queue.guaranteed | queue.max for queue in wanted.values())
    if tree.is_in_old_units and has_cores and not is_in_old_units(partition):
        raise refuse("scheduler.queues", _NO_MEMORY_LEFT)
    if tree.delay_note:
        draft.notes.append(tree.delay_note)
    _note_closed_queues(draft, dict(tree.entries()), present)
    if draft.is_new:
        draft.notes.append(
            'The root has submitacl: "*", so anybody may submit to any queue. '
            "Add your own access lists and placement rules before you apply this file."
        )
    elif tree.is_in_old_units:
        draft.notes.append("The file keeps its units from before YuniKorn 1.0, which are millicores and megabytes.")


def _note_closed_queues(draft: Draft, entries: dict[str, Value], present: set[int]) -> None:
    open_to_some = {path for path, entry in entries.items() if entry.field("submitacl") or entry.field("adminacl")}
    added = (path for path, entry in entries.items() if id(entry.value) not in present)
    sentence = "No access list covers these new queues, so nobody can submit to them until you add a submitacl"
    draft.note(sentence, (path for path in added if open_to_some.isdisjoint(lineage(path))))


def _put(part: Value, path: tuple[str, ...], value: Any) -> None:
    """The keys keep the case that they have in the file."""
    inner = part
    for key in path:
        inner = inner.field(key)
    put(part.value, inner.location[len(part.location) :], value)


@dataclass
class _Tree:
    partition: Value
    is_in_old_units: bool
    delay_note: str = ""
    _keys: dict[str, str] = field(default_factory=dict)
    _delay_names: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        limits = (entry.field("resources").field(name) for _, entry in self.entries() for name in ("guaranteed", "max"))
        own = (each for limit in limits for each in counted_entries(limit, YUNIKORN_NAMES).items())
        self._keys = YUNIKORN_NAMES | {name: key for name, (key, _) in own}
        used = {key for _, entry in self.entries() for key, _ in entry.field("properties").items()}
        self._delay_names = [name for name in (DELAY_IN_1_9, DELAY_IN_1_8) if name in used]

    def entries(self, holder: Value | None = None, path: str = ROOT) -> Iterator[tuple[str, Value]]:
        holder = holder or root_of(self.partition)
        if holder is not self.partition:
            yield path, holder
        for child in holder.field("queues"):
            yield from self.entries(child, f"{path}.{_name(child)}")

    def arrange(self, paths: list[str]) -> None:
        children: dict[str | None, list[str]] = {}
        for path in paths:
            children.setdefault(parent_of(path), []).append(path.rpartition(".")[2])
        self._arrange(root_of(self.partition), ROOT, children)

    def _arrange(self, holder: Value, path: str, children: dict[str | None, list[str]]) -> None:
        present, wanted = {_name(each): each for each in holder.field("queues")}, children.get(path, [])
        for old, new in renames(list(present), wanted).items():
            _put(present[old], ("name",), new)
        present = {_name(each): each for each in holder.field("queues")}
        if present.keys() != set(wanted):
            kept = [each.value for name, each in present.items() if name in wanted]
            _put(holder, ("queues",), kept + [{"name": name} for name in wanted if name not in present] or None)
            if holder is self.partition and not wanted:
                _put(holder, ("queues",), [{"name": ROOT}])
                return
        for child in holder.field("queues"):
            self._arrange(child, f"{path}.{_name(child)}", children)

    def tune(self, entry: Value, before: Queue, tuned: Data) -> None:
        for limit in (each for each in ("guaranteed", "max") if each in tuned):
            own = counted_entries(entry.field("resources").field(limit), YUNIKORN_NAMES)
            if self.is_in_old_units and round(tuned[limit].get("memory", 0) / MEGABYTE) >= FEWEST_BYTES:
                raise refuse(f"scheduler.queues[{before.path}].{limit}", _TOO_MANY_MEGABYTES)
            for name, amount in changed_keys(getattr(before, limit), tuned[limit]).items():
                key, old = own.get(name, (self._keys.get(name, name), None))
                _put(entry, ("resources", limit, key), None if amount is None else self._amount(amount, name, old))
        if "max_applications" in tuned:
            _put(entry, ("maxapplications",), tuned["max_applications"] or None)
        for name, value in changed_keys(before.properties, tuned.get("properties", before.properties)).items():
            for key in self._names_of_delay() if name in (DELAY_IN_1_8, DELAY_IN_1_9) else [name]:
                _put(entry, ("properties", key), value)
        if tuned and (children := entry.field("queues").location[-1]) in entry.value:
            entry.value[children] = entry.value.pop(children)  # New settings go above the children.

    def _names_of_delay(self) -> list[str]:
        """Each release ignores the other's name, so a file that shows no preference gets both."""
        if not self._delay_names:
            self.delay_note = (
                f"The quota preemption delay is written twice: YuniKorn 1.9 reads {DELAY_IN_1_9}, "
                f"and 1.8 reads {DELAY_IN_1_8}. Each ignores the other."
            )
        elif DELAY_IN_1_9 not in self._delay_names:
            self.delay_note = f"Only YuniKorn 1.8 reads your file's {DELAY_IN_1_8}. For 1.9, rename it {DELAY_IN_1_9}."
        return self._delay_names or [DELAY_IN_1_9, DELAY_IN_1_8]

    def _amount(self, amount: float, name: str, old: object) -> int | str:
        """YuniKorn takes no fractions but millicores."""
        if self.is_in_old_units:
            return round(amount * 1000 if name == "cpu" else amount / MEGABYTE if name == "memory" else amount)
        return quantity(amount if name == "cpu" else round(amount), name, old)


def _name(entry: Value) -> str:
    return entry.field("name").text().lower()


class QueuesFile(DataFormat):
    key, title, file_name, scheduler = "yunikorn", "YuniKorn queues.yaml", "queues.yaml", "yunikorn"
    reader = READER
    blank = staticmethod(_blank)
    tune = staticmethod(_tune)
    objections = staticmethod(_objections)
    without_untuned = staticmethod(_without_untuned)


class YuniKornPodWriter(PodWriter):
    def labels(self, job: Job, scenario: Scenario) -> dict[str, str]:
        if scenario.scheduler_kind != "yunikorn":
            return {}
        own = f"{PREFIX}queue" if f"{PREFIX}queue" in job.labels else "queue"
        application = {"applicationId": job.application} if job.application and "/" not in job.application else {}
        return ({} if job.queue == DEFAULT_QUEUE and job.namespace == "default" else {own: job.queue}) | application

    def annotations(self, job: Job, scenario: Scenario) -> dict[str, str]:
        return {} if YuniKornJobSettings.of(job).preemptible else {f"{PREFIX}allow-preemption": "false"}
