"""Keeping out of a person's own file what they did not tune: stand-ins, and what an import made up or kept."""

from dataclasses import dataclass, field
from typing import TypeVar

from ...notation.fields import Section
from ...scenario.imported.stand_ins import STAND_IN, standing
from ...scenario.model import untuned_marks as untuned
from ...scenario.model.pool_machines import PODS
from ...scenario.model.queues import DEFAULT_QUEUE, ROOT, Queue, lineage
from ...scenario.model.scenario import Scenario
from .draft import Draft, Settings, comparable, path_of

_Section = TypeVar("_Section", bound=Section)
_IN_NO_FILE = ("boot_time", "price_per_hour", "head_price_per_hour")


def keep_unseen_labels(draft: Draft, file: Settings) -> None:
    """A link drops the labels that its run does not use, which is not the same as the person removing them."""
    pools, unseen, seen = [], dict[str, None](), draft.wanted.imported_labels or ()
    for pool in draft.pools:
        own = file.pools[pool.name].labels if pool.name in file.pools else {}
        kept = {key: own[key] for key in own if key not in pool.labels and key not in seen}
        unseen |= dict.fromkeys(kept)
        pools.append(pool.model_copy(update={"labels": pool.labels | kept}))
    draft.restate(pools)
    draft.note("These labels are not in the scenario, and were left as they are", unseen)


@dataclass
class HeldBack:
    """Restates a scenario so that it agrees with the file wherever the person has not spoken."""

    scenario: Scenario
    file: Settings
    left_out: list[str] = field(default_factory=list)
    """The names of the queues and pools, and the paths of the values, in which the two no longer differ."""

    def __post_init__(self) -> None:
        self._marked = {each.path for each in standing(self.scenario)}
        self._marked.update(untuned.unchanged(self.scenario.untuned, vars(self.scenario)))

    def cluster(self) -> Scenario:
        pools, marks = [], self.scenario.untuned
        is_one_of_several = any(untuned.pool_path(name) in marks for name in self.file.pools)
        for pool in self.scenario.pools:
            own = self.file.pools.get(pool.name)
            if own and PODS not in own.resources:  # The import gives nodes pod slots when a queue limits pods.
                size = {name: amount for name, amount in pool.resources.items() if name != PODS}
                pool = pool.model_copy(update={"resources": size})
            if own:
                pools.append(self._values(pool, own))
            elif path_of(pool) in self._marked or (is_one_of_several and path_of(pool) in marks):
                self.left_out.append(pool.name)
            else:
                pools.append(pool)
        autoscaler = self._values(self.scenario.autoscaler, self.file.autoscaler)
        return self.scenario.model_copy(update={"pools": tuple(pools), "autoscaler": autoscaler})

    def queues(self) -> Scenario:
        tree, present = self.scenario.queue_tree(), {ROOT, *self.file.queues}
        listed = {queue.path for queue in self.scenario.scheduler.queues}
        can_create = any(rule.create for rule in self.file.found.placement.rules or ())
        needed = set(present)
        for path in [*listed, *(job.queue for job in self.scenario.jobs)]:
            if path in listed:
                is_theirs = untuned.queue_path(path) not in self._marked and not self._shows_a_template(tree[path])
            else:
                is_theirs = not can_create and path != DEFAULT_QUEUE
            if is_theirs or path in present:
                needed.update(lineage(path))
        self.left_out += [path for path in tree if path not in needed and (path != DEFAULT_QUEUE or path in listed)]
        queues = tuple(
            self._values(queue, self.file.queues.get(path, Queue(path=path))) if path in present else queue
            for path, queue in tree.items()
            if path in needed
        )
        scheduler = self._values(self.scenario.scheduler, self.file.scheduler).model_copy(update={"queues": queues})
        return self.scenario.model_copy(update={"scheduler": scheduler, "jobs": ()})

    def _shows_a_template(self, queue: Queue) -> bool:
        """A scenario that was stored without marks still has these queues."""
        parent, _, name = queue.path.rpartition(".")
        template = self.file.found.placement.templates.get(parent)
        return name.startswith(STAND_IN) and queue == Queue.model_validate({"path": queue.path, **(template or {})})

    def _values(self, wanted: _Section, own: _Section) -> _Section:
        path, theirs = path_of(wanted), comparable(own)
        held = [
            name
            for name, value in comparable(wanted).items()
            if value != theirs[name] and name != "labels" and not self._marked.isdisjoint((path, f"{path}.{name}"))
        ]
        fields = type(wanted).model_fields
        told = (name for name in held if name not in _IN_NO_FILE and self.scenario.reads(fields[name]))
        self.left_out += [f"{path}.{name}" for name in told]
        return wanted.model_copy(update={name: getattr(own, name) for name in held})
