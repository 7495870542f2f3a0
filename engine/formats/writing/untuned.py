"""Keeping out of a person's own file what they did not tune: stand-ins, and what an import made up or kept."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TypeVar

from ...notation.fields import Section
from ...scenario.imported.stand_ins import standing
from ...scenario.model import untuned_marks as untuned
from ...scenario.model.pool_machines import PODS
from ...scenario.model.scenario import Scenario
from .draft import Draft, FileSettings, comparable, path_of

_Section = TypeVar("_Section", bound=Section)
IN_NO_FILE = ("boot_time", "price_per_hour")
"""How the names of the settings end that no real system's file holds."""


def keep_unseen_labels(draft: Draft, file: FileSettings) -> None:
    """A link drops the labels that its run does not use, which is not the same as the person removing them."""
    pools, unseen, seen = [], dict[str, None](), draft.wanted.imported_labels or ()
    for pool in draft.pools:
        own = file.pools[pool.name].labels if pool.name in file.pools else {}
        kept = {key: own[key] for key in own if key not in pool.labels and key not in seen}
        unseen |= dict.fromkeys(kept)
        pools.append(pool.model_copy(update={"labels": pool.labels | kept}))
    draft.restate(pools)
    draft.note("The scenario does not have these labels, so they stay in the file as they are", unseen)


@dataclass
class Untuned:
    """Resets a scenario to the file's own values wherever the person has not tuned it."""

    scenario: Scenario
    file: FileSettings
    left_out: list[str] = field(default_factory=list)
    """The names of the queues and pools, and the paths of the values, that were reset."""

    def __post_init__(self) -> None:
        self.marked = {each.path for each in standing(self.scenario)}
        self.marked.update(untuned.unchanged(self.scenario.untuned, vars(self.scenario)))

    def reset_cluster(self) -> Scenario:
        pools, marks = [], self.scenario.untuned
        is_one_of_several = any(untuned.pool_path(name) in marks for name in self.file.pools)
        for pool in self.scenario.pools:
            own = self.file.pools.get(pool.name)
            if own and PODS not in own.resources:  # The import gives nodes pod slots when a queue limits pods.
                size = {name: amount for name, amount in pool.resources.items() if name != PODS}
                pool = pool.model_copy(update={"resources": size})
            if own:
                pools.append(self.reset(pool, own))
            elif path_of(pool) in self.marked or (is_one_of_several and path_of(pool) in marks):
                self.left_out.append(pool.name)
            else:
                pools.append(pool)
        autoscaler = self.reset(self.scenario.autoscaler, self.file.autoscaler)
        return self.scenario.model_copy(update={"pools": tuple(pools), "autoscaler": autoscaler})

    def reset(self, wanted: _Section, own: _Section, kept: Collection[str] = ("labels",)) -> _Section:
        path, theirs = path_of(wanted), comparable(own)
        held = [
            name
            for name, value in comparable(wanted).items()
            if value != theirs[name] and name not in kept and not self.marked.isdisjoint((path, f"{path}.{name}"))
        ]
        fields = type(wanted).model_fields
        shown = (name for name in held if not name.endswith(IN_NO_FILE) and self.scenario.reads(fields[name]))
        self.left_out += [f"{path}.{name}" for name in shown]
        return wanted.model_copy(update={name: getattr(own, name) for name in held})
