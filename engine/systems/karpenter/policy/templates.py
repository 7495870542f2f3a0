"""What a NodePool's new node starts as: its requirements, its offerings, and the DaemonSets charged to each."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from ....machines.aws import CAPACITY_TYPE
from ....notation.taints import untolerated
from ....scenario.model.pods import HOSTNAME, ZONE
from ....simulation.cluster import Cluster
from ....simulation.state import JobState
from ....simulation.vectors import Vector, plus, times
from ..labels import OLDER_KEYS, WELL_KNOWN, older_keys_used, pool_requirements, with_current_keys
from ..machines import min_values, type_keys
from ..requirements import ANY, MISSING, Requirements, Values, combined
from .limits import Limits
from .offering_table import Mask, OfferingTable, union

MinValues = tuple[tuple[str, int], ...]
"""How many values of each label a launch must leave the cloud to choose from."""


class Narrowed(NamedTuple):
    requirements: Requirements
    offerings: Mask
    """Those that the added requirements allow."""


class Template:
    def __init__(self, cluster: Cluster, pool: str) -> None:
        offerings = cluster.offerings[pool]
        self.name, self.spec = pool, offerings[0].spec
        self.table = OfferingTable(offerings)
        self.limits = Limits(self.spec, offerings, self.table.all)
        self._type_keys = type_keys(self.spec)
        self._older_keys = older_keys_used(cluster.scenario.jobs)
        self._zones = Values.among(self.spec.zones)
        self.requirements = tuple(each for each in pool_requirements(self.spec) if each[0] not in self._type_keys)
        # Karpenter counts the capacity types that an instance type has, whichever of them the node may use.
        wanted = min_values(self.spec)
        self.min_values: MinValues = tuple(each for each in wanted.items() if each[0] != CAPACITY_TYPE)
        self.zero = cluster.space.zero
        self.daemons: dict[JobState, Mask] = {}
        """The offerings against which each DaemonSet is charged."""
        self._overheads = {self.zero: self.table.all}
        # Consolidation asks the same questions at every poll.
        self.narrow = lru_cache(4096)(self._narrow)
        self.room = lru_cache(4096)(self._room)
        self.holding = lru_cache(4096)(self._holding)
        self.listed = lru_cache(256)(self.table.listed)
        self.possible = lru_cache(4096)(self._possible)
        self.untolerated = cache(self._untolerated)

    def charge_daemon_sets(self, jobs: Iterable[JobState]) -> None:
        """One counts if it could match the node. The zone and capacity type that it finally gets play no part."""
        tolerated = (job for job in jobs if not self.untolerated(job.shape.tolerations, True))
        self.daemons = {job: union(self._matched_by(job)) for job in tolerated}
        self._overheads = {self.zero: self.table.all}
        for job, charged in self.daemons.items():
            before, self._overheads = self._overheads, {}
            for overhead, mask in before.items():
                for amounts, part in ((plus(overhead, job.shape.amounts), mask & charged), (overhead, mask & ~charged)):
                    if part:
                        self._overheads[amounts] = self._overheads.get(amounts, 0) | part
        self.room.cache_clear()
        self.holding.cache_clear()

    def _possible(self, requirements: Requirements, key: str) -> Values:
        """The values that a planned node with these requirements can still have, whatever the zones on offer."""
        values = dict(requirements).get(key)
        if self._is_of_type(key):
            offered = self.table.by_label(key)
            named = frozenset(each for each in offered if each is not None)
            return Values(named, all_but=False, may_lack=None in offered).within(values or ANY)
        return values or (ANY if key in WELL_KNOWN else MISSING)

    def offered(self, requirements: Requirements, key: str) -> Values:
        values = self.possible(requirements, key)
        return values.within(self._zones) if key == ZONE else values

    def conflict(self, requirements: Requirements, wanted: Requirements) -> tuple[str, Values] | None:
        """The first of the wanted labels that the node cannot be given."""
        clashes = (each for each in wanted if not self.offered(requirements, each[0]).within(each[1]).is_possible)
        return next(clashes, None)

    def meets(self, needed: MinValues, mask: Mask) -> bool:
        return bool(mask) and all(len(self.table.values_of(key, mask)) >= count for key, count in needed)

    def relaxed_min_values(self, mask: Mask) -> MinValues:
        """Under the BestEffort policy, a new node needs no more values than its first pod leaves."""
        return tuple((key, min(count, len(self.table.values_of(key, mask)))) for key, count in self.min_values)

    def launchable(self, mask: Mask) -> Mask:
        """A launch uses one capacity type, which is spot if it can be."""
        return mask & self.table.spot or mask

    def launch_labels(self, requirements: Requirements) -> tuple[dict[str, str], tuple[str, ...]]:
        """The labels that a node gets beyond its instance type's, and the zones among which the cloud chooses."""
        chosen = {key: values.any_value() for key, values in requirements if not self._is_of_type(key) and key != ZONE}
        zones = tuple(filter(self.offered(requirements, ZONE).allows, self.spec.zones))
        if ZONE in map(OLDER_KEYS.get, self._older_keys):
            chosen[ZONE] = zones[0]
        chosen |= {key: chosen.get(OLDER_KEYS[key]) for key in self._older_keys}
        return {key: value for key, value in chosen.items() if value is not None}, zones

    def _is_of_type(self, key: str) -> bool:
        """A scenario's own instance types can have labels of their own."""
        if key in self._type_keys or key in (ZONE, HOSTNAME):
            return key in self._type_keys
        values = self.table.by_label(key)
        return len(values) > 1 or (None not in values and key not in dict(self.requirements))

    def _narrow(self, requirements: Requirements, wanted: Requirements) -> Narrowed | None:
        if self.conflict(requirements, wanted):
            return None
        mask = self.table.all
        for key, values in wanted:
            if self._is_of_type(key):
                mask &= self.table.labelled(key, values)
        defined = (each for each in wanted if self.possible(requirements, each[0]) != MISSING)
        return Narrowed(combined([*requirements, *defined]), mask)

    def _holding(self, mask: Mask, requested: Vector) -> Mask:
        """The offerings that have room for these requests and for their DaemonSets."""
        overheads = self._overheads.items()
        return union(self.table.holding(plus(requested, overhead), mask & part) for overhead, part in overheads)

    def _room(self, mask: Mask, needed: MinValues, requested: Vector, amounts: Vector, most: int) -> int:
        """How many more such pods leave an offering, and enough values of each label."""

        def is_too_many(count: int) -> bool:
            return not self.meets(needed, self._holding(mask, plus(requested, times(amounts, count))))

        return 0 if is_too_many(1) else 1 + bisect_left(range(2, most + 1), True, key=is_too_many)

    def _untolerated(self, tolerations: tuple[str, ...], ignores_preferences: bool) -> tuple[str, ...]:
        return barring_taints(tolerations, self.spec.taints, ignores_preferences=ignores_preferences)

    def _matched_by(self, job: JobState) -> Iterator[Mask]:
        for term in job.shape.filter.terms or [()]:
            wanted = with_current_keys((each.key, Values.of(each)) for each in (*job.shape.filter.selector, *term))
            of_type = tuple(each for each in wanted if each[0] != CAPACITY_TYPE)
            if not self.conflict(self.requirements, wanted) and (narrowed := self.narrow(self.requirements, of_type)):
                yield narrowed.offerings


def barring_taints(tolerations: Sequence[str], taints: Sequence[str], *, ignores_preferences: bool) -> tuple[str, ...]:
    """To Karpenter a PreferNoSchedule taint is like any other, until it has relaxed the pod's preferences."""
    preferred = () if ignores_preferences else untolerated(tolerations, taints, preferences=True)
    return untolerated(tolerations, taints) + preferred
