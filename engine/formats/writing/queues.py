"""YuniKorn's queues.yaml."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...scenario.model import Scenario
from ...scenario.quantities import resource_name
from ...scenario.queues import DEFAULT_QUEUE, ROOT, Queue, lineage, parent_of
from ...scenario.stand_ins import stand_in_jobs
from ..documents import embedded
from ..parts import Part
from ..reading import Data
from ..yunikorn.config import READER, RENAMED_PROPERTIES, chosen_partition, holder_of_config
from ..yunikorn.units import MEGABYTE, is_in_old_units
from .draft import Draft, Settings, Writer, changed_keys, renames
from .edited_data import Embedded, put, unshared
from .spelling import quantity

_KEYS = {"cpu": "vcore", "gpu": "nvidia.com/gpu"}
_POLICY = "preemption.policy"


def _blank(scenario: Scenario) -> list[Data]:
    root = {"name": ROOT, "submitacl": "*"}
    return [{"partitions": [{"name": "default", "nodesortpolicy": {"type": "fair"}, "queues": [root]}]}]


def _tune(draft: Draft) -> None:
    *earlier, document = draft.objects
    if earlier:
        raise document.refuse("It is the second queue configuration in this file. Keep one.")
    partition = chosen_partition(_opened(document))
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
    created = set() if draft.is_new else _left_to_be_created(draft.wanted, now, dict(tree.entries()))
    draft.note("These queues have no settings of their own, and were not added", sorted(created - {DEFAULT_QUEUE}))
    draft.wanted = _without_queues(draft.wanted, created)
    tree.arrange([path for path in wanted if path not in created])
    now = draft.read()
    for path, entry in tree.entries():
        before = now.queues.get(path, Queue(path=path))
        tree.tune(entry, before, draft.tuned(before, wanted[path]))
    if draft.is_new:
        draft.notes.append("Anybody may submit to any queue, by naming it. Add your access lists and placement rules.")
    elif tree.is_in_old_units:
        draft.notes.append("The file is in the units from before YuniKorn 1.0, millicores and megabytes, and stays so.")


def _opened(document: Part) -> Part:
    """The configuration, which from now on is data even where the file has it as text."""
    holder = holder_of_config(document)
    assert holder is not None, "the reader recognised it"
    config = embedded(holder)
    chosen_partition(config)
    if not isinstance(holder.value, str):
        return config
    data = Embedded(unshared(config.value))
    put(document.value, holder.location[len(document.location) :], data)
    return Part(data, config.source, config.location)


def _put(part: Part, path: tuple[str, ...], value: Any) -> None:
    """Under the file's own capitals."""
    inner = part
    for key in path:
        inner = inner.field(key)
    put(part.value, inner.location[len(part.location) :], value)


def _left_to_be_created(scenario: Scenario, now: Settings, present: dict[str, Part]) -> set[str]:
    """Queues that the scenario has only because a placement rule or a stand-in needs them."""
    placement, tree = now.found.placement, scenario.queue_tree()
    can_create = any(rule.create for rule in placement.rules or ())
    implied = {DEFAULT_QUEUE, *(path for job in stand_in_jobs(scenario) for path in lineage(job.queue))}
    needed = {ROOT, *present}
    for path, queue in tree.items():
        template = next((placement.templates[each] for each in lineage(path)[1:] if each in placement.templates), {})
        is_plain = queue in (Queue(path=path), Queue.model_validate({"path": path, **template}))
        if not (is_plain and (can_create or path in implied)):
            needed.update(lineage(path))
    return tree.keys() - needed


def _without_queues(scenario: Scenario, paths: set[str]) -> Scenario:
    queues = tuple(queue for queue in scenario.scheduler.queues if queue.path not in paths)
    return scenario.model_copy(update={"scheduler": scenario.scheduler.model_copy(update={"queues": queues})})


@dataclass
class _Tree:
    partition: Part
    is_in_old_units: bool
    _keys: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        limits = (entry.field("resources").field(name) for _, entry in self.entries() for name in ("guaranteed", "max"))
        self._keys = _KEYS | {resource_name(key): key for limit in limits for key, _ in limit.items()}

    @property
    def _top(self) -> Part:
        """YuniKorn adds a root above queues that have none."""
        first, *others = self.partition.field("queues")
        return first if not others and _name(first) == ROOT else self.partition

    def entries(self, holder: Part | None = None, path: str = ROOT) -> Iterator[tuple[str, Part]]:
        holder = holder or self._top
        if holder is not self.partition:
            yield path, holder
        for child in holder.field("queues"):
            yield from self.entries(child, f"{path}.{_name(child)}")

    def arrange(self, paths: list[str]) -> None:
        children: dict[str | None, list[str]] = {}
        for path in paths:
            children.setdefault(parent_of(path), []).append(path.rpartition(".")[2])
        self._arrange(self._top, ROOT, children)

    def _arrange(self, holder: Part, path: str, children: dict[str | None, list[str]]) -> None:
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

    def tune(self, entry: Part, before: Queue, tuned: Data) -> None:
        for limit in (each for each in ("guaranteed", "max") if each in tuned):
            own = {resource_name(key): (key, part.value) for key, part in entry.field("resources").field(limit).items()}
            for name, amount in changed_keys(getattr(before, limit), tuned[limit]).items():
                key, old = own.get(name, (self._keys.get(name, name), None))
                _put(entry, ("resources", limit, key), None if amount is None else self._amount(amount, name, old))
        if "max_applications" in tuned:
            _put(entry, ("maxapplications",), tuned["max_applications"] or None)
        own_names = {RENAMED_PROPERTIES.get(key, key): key for key, _ in entry.field("properties").items()}
        for name, value in changed_keys(before.properties, tuned.get("properties", before.properties)).items():
            _put(entry, ("properties", own_names.get(name, name)), value)
        if tuned and (children := entry.field("queues").location[-1]) in entry.value:
            entry.value[children] = entry.value.pop(children)  # New settings go above the children.

    def _amount(self, amount: float, name: str, old: object) -> int | str:
        """YuniKorn takes no fractions but millicores."""
        if self.is_in_old_units:
            return round(amount * 1000 if name == "cpu" else amount / MEGABYTE if name == "memory" else amount)
        return quantity(amount if name == "cpu" else round(amount), name, old)


def _name(entry: Part) -> str:
    return entry.field("name").text().lower()


QUEUES = Writer(READER, _blank, _tune)
