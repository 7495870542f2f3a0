"""What the search for fixes needs to know about each system. A system answers in the fixes.py of its folder."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum, auto
from typing import ClassVar

from ....notation.phrases import listed
from ....registry import Feature, Part, child_system
from ....scenario.model.children import Child
from ....scenario.model.cluster import Pool
from ....scenario.model.scenario import Scenario
from ...answers import Answer
from ..situation import Situation
from .candidate import Candidate, Change, Settings

IF_IT_EXISTS = "if your region has it, and a subnet there"

Suggest = Callable[[Situation, Answer], Iterable[Candidate]]
ByCode = Mapping[str, tuple[Suggest, ...]]


class Aim(Enum):
    """Something that each system achieves through settings of its own. Calling it suggests those settings."""

    FIX_BUGS = auto()
    UPGRADE = auto()
    PACK_TIGHTER = auto()
    GET_AHEAD = auto()
    PLACE_DIFFERENTLY = auto()
    PREFER_ANOTHER_POOL = auto()
    ALLOW_OTHER_MACHINES = auto()
    RAISE_LIMITS = auto()
    LAUNCH_FASTER = auto()
    REPLACE_STUCK_NODES = auto()
    SWITCH_SCALING_ON = auto()
    ALLOW_DISRUPTION = auto()
    REMOVE_MORE_NODES = auto()
    MORE_POD_SLOTS = auto()
    SPARE_PODS = auto()

    def __call__(self, situation: Situation, answer: Answer) -> Iterator[Candidate]:
        offered = (suggest for part in chosen_fixes(situation.scenario) for suggest in part.for_aims.get(self, ()))
        for suggest in dict.fromkeys(offered):
            yield from suggest(situation, answer)


ByAim = Mapping[Aim, tuple[Suggest, ...]]


class Fixes(Part):
    module = "fixes"

    for_asks: ClassVar[ByCode] = {}
    """By reason code: what may start the pending asks. These are tried after the general candidates for the code."""
    for_nodes: ClassVar[ByCode] = {}
    """By reason code: what may remove the nodes that are still up."""
    for_aims: ClassVar[ByAim] = {}
    no_setting_for: ClassVar[Mapping[str, str]] = {}
    """By reason code: why it has no candidate. Never say that no setting helps, since one may change the lead-up."""
    temporary_codes: ClassVar[tuple[str, ...]] = ()
    """Reasons that end by themselves, so that a fix which runs into one needs no second change."""

    idle_timers: ClassVar[tuple[str, ...]] = ()
    """The fields of the autoscaler or of a pool that say how long an unneeded node is kept."""
    placement_settings: ClassVar[tuple[str, ...]] = ()
    """The fields that add no room, and only choose where asks go."""
    smallest_pool: ClassVar[int] = 0
    """The fewest nodes that a pool can be resized to by hand."""

    def most_workers(self, scenario: Scenario) -> float:
        """The most nodes, over all pools, that a resize by hand can reach."""
        return math.inf

    def larger_machine(self, pool: Pool, asked: Mapping[str, float], fits: Callable[..., bool]) -> Change | None:
        """The system's own way to make `asked` fit the pool's nodes. `fits` judges it with some fields changed."""
        return None

    def in_parent(self, scenario: Scenario, child: Child, settings: Settings) -> Settings:
        """For an operator: the changes to the whole scenario that make these changes to a child's own."""
        return child.settings_in_parent(settings)

    def with_zone(self, scenario: Scenario, pool: Pool, zone: str) -> Change | None:
        """Lets the pool launch nodes in that zone too. Starting nodes that the new zone would draw away rule it out."""
        if not pool.zones or zone in pool.zones or pool.initial_nodes > max(len(pool.nodes), len(pool.zones)):
            return None
        return Change(
            {f"pools[{pool.name}].zones": [*pool.zones, zone]}, adding_zone(pool, zone, pool.zones), IF_IT_EXISTS
        )

    def with_higher_min(self, scenario: Scenario, pool: Pool, size: int) -> Iterator[Change]:
        """What else has to change when the pool's min is raised to `size`."""
        # A higher min would also add nodes at 0s. Keeping the starting size makes the autoscaler launch them.
        if pool.initial is None:
            yield Change({f"pools[{pool.name}].initial": pool.min})


def adding_zone(pool: Pool, zone: str, zones: Iterable[str]) -> str:
    return f"add zone {zone} to pool {pool.name}, which has only {listed(zones)}"


def chosen_fixes(scenario: Scenario) -> list[Fixes]:
    """The scheduler's part, then the autoscaler's, then admission's, then that of child clusters' operator."""
    has_operator = scenario.ray_clusters or scenario.has(Feature.NODES_ARE_PODS)
    return list(map(Fixes.of, (*scenario.policies, *([child_system()] if has_operator else []))))
