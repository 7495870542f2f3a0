"""Which of Karpenter's and its NodePools' settings may fix each reason."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import combinations

from ...analysis.answers import Answer
from ...analysis.fixes.candidates import growth, removal
from ...analysis.fixes.candidates.by_reason import FIXED_WAIT
from ...analysis.fixes.candidates.candidate import Candidate, Change, durations_below, only, shorten, switch, through
from ...analysis.fixes.candidates.system_part import IF_IT_EXISTS, Aim, Fixes, adding_zone
from ...analysis.fixes.situation import Situation, reasons
from ...analysis.sweeps.sweepable_settings import Sweeping
from ...kubernetes.fixes import FOR_KUBERNETES_NODES, widen_pod_budgets
from ...kubernetes.unschedulable.node_fixes import IF_ADDRESSES_LAST, USUAL_POD_SLOTS
from ...notation.phrases import listed, some_of
from ...notation.quantities import format_quantity, units, whole
from ...scenario.editing.paths import path_within
from ...scenario.model.cluster import Pool
from ...scenario.model.pods import ZONE
from ...scenario.model.pool_machines import machines
from ...scenario.model.scenario import Scenario
from ...simulation.reasons.layers import PodLost
from .labels import with_zones
from .machines import has_own_machine
from .reasons import BootTooSlow
from .rule_fixes import let_pods_move, open_a_node_pool, remove_startup_taints
from .settings import NODES, KarpenterSettings, NodePoolSettings

_BUDGETS = ("10%", "20%", "30%", "50%", "100%")
_HIGHEST_WEIGHT = 100


def _raise_limits(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Each step makes room for one more of the smallest machine that the NodePool may launch."""

    def raised(pool: Pool, smallest: dict[str, int], step: int) -> Change:
        limits, path = NodePoolSettings.of(pool).limits, f"pools[{pool.name}].limits"
        amounts = {name: whole(units(limits[name]) + step * size) for name, size in smallest.items()}
        return Change({path_within(path, name): format_quantity(amount, name) for name, amount in amounts.items()})

    for pool in situation.pools(answer):
        offers = [{**each.size, NODES: 1} for each in machines(situation.scenario, pool)]
        limits = NodePoolSettings.of(pool).limits
        sizes = {name: found for name in limits if (found := [units(each[name]) for each in offers if each.get(name)])}
        for names in dict.fromkeys([*((name,) for name in sizes), tuple(sizes)]) if sizes else ():
            ratio = max(max(sizes[name]) // min(sizes[name]) for name in names)
            smallest = {name: min(sizes[name]) for name in names}
            yield Candidate(partial(raised, pool, smallest), ratio * situation.nodes_wanted(pool))


def _raise_max_pods(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for pool in situation.pools(answer):
        if (now := NodePoolSettings.of(pool).max_pods) is not None:
            higher = [slots for slots in USUAL_POD_SLOTS if slots > now]
            yield from through(f"pools[{pool.name}].max_pods", higher, IF_ADDRESSES_LAST)


def _drop_min_values(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for pool in situation.pools(answer):
        indexes = [index for index, each in enumerate(NodePoolSettings.of(pool).requirements) if each.min_values]
        if indexes:
            yield only(Change({f"pools[{pool.name}].requirements[{index}].min_values": None for index in indexes}))


def _boot_in_time(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, BootTooSlow):
        path = f"pools[{reason.pool}].boot_time"
        yield from shorten(path, reason.allowed, reason.allowed / 2, growth.IF_IT_BOOTS_FASTER)


def _shorten_batches(situation: Situation, _: Answer) -> Iterator[Candidate]:
    settings = KarpenterSettings.of(situation.scenario.autoscaler)
    yield from shorten("autoscaler.batch_idle", settings.batch_idle, floor=1)
    yield from shorten("autoscaler.batch_max", settings.batch_max, floor=1)


def _raise_weight(situation: Situation, _: Answer) -> Iterator[Candidate]:
    """Puts each NodePool first in turn."""
    weights = {pool.name: NodePoolSettings.of(pool).weight or 0 for pool in situation.scenario.pools}
    for pool, others in situation.rival_pools():
        if weights[pool.name] <= (highest := max(weights[other.name] for other in others)):
            weight = min(highest + 1, _HIGHEST_WEIGHT)
            wanted = {pool.name: weight} | {other.name: weight - 1 for other in others if weights[other.name] == weight}
            settings = {f"pools[{name}].weight": each for name, each in wanted.items() if each != weights[name]}
            yield only(Change(settings, remark=f"so that pool {pool.name} is tried first"))


def _allow_other_types(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Only other instance types, since the work may not be able to run on spot machines or another architecture."""
    for pool in situation.pools(answer):
        for index, requirement in enumerate(NodePoolSettings.of(pool).requirements):
            if "/instance-" in requirement.key:
                yield only(_without_requirements(pool, (index,)))


def _without_requirements(pool: Pool, dropped: tuple[int, ...]) -> Change:
    requirements = dict(enumerate(NodePoolSettings.of(pool).requirements))
    gone = [requirements.pop(index) for index in dropped]
    kept = [each.model_dump(mode="json", exclude_defaults=True) for each in requirements.values()]
    tests = listed(f"{each.key} {each.operator} {some_of(each.values)}".strip() for each in gone)
    return Change({f"pools[{pool.name}].requirements": kept}, f"remove the requirement {tests} from pool {pool.name}")


def _consolidate(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for pool in situation.pools(answer):
        path, own = f"pools[{pool.name}]", NodePoolSettings.of(pool)
        if own.consolidate_after == "never":
            yield from through(f"{path}.consolidate_after", durations_below(math.inf, removal.SHORTEST_TIMER))
        yield from switch(f"{path}.consolidation_policy", own.consolidation_policy, "WhenEmptyOrUnderutilized")


def _widen_budget(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    def widened(pool: Pool, step: int) -> Change:
        budgets, wanted = NodePoolSettings.of(pool).budgets, _BUDGETS[step - 1]
        now = listed(f"{each.nodes} on a schedule" if each.schedule else each.nodes for each in budgets)
        words = f"change the disruption budget of pool {pool.name} from {now} to {wanted} at all times"
        return Change({f"pools[{pool.name}].budgets": [{"nodes": wanted}]}, words)

    limited = (pool for pool in situation.pools(answer) if NodePoolSettings.of(pool).budgets)
    return (Candidate(partial(widened, pool), len(_BUDGETS)) for pool in limited)


def _allow_spot_to_spot(situation: Situation, _: Answer) -> Iterator[Candidate]:
    return switch("autoscaler.spot_to_spot", KarpenterSettings.of(situation.scenario.autoscaler).spot_to_spot, True)


def _spare_pods(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, PodLost):
        if reason.pool:
            policy = NodePoolSettings.of(situation.pool(reason.pool)).consolidation_policy
            yield only(Change({f"jobs[{reason.job}].do_not_disrupt": True}, f"mark job {reason.job} do-not-disrupt"))
            yield from switch(f"pools[{reason.pool}].consolidation_policy", policy, "WhenEmpty")


class KarpenterFixes(Fixes):
    for_asks = {
        "pool_limits": (_raise_limits,),
        "min_values": (_drop_min_values,),
        "no_node_pool": (open_a_node_pool, Aim.ALLOW_OTHER_MACHINES),
        "startup_taint": (remove_startup_taints,),
        "boot_too_slow": (_boot_in_time,),
        "next_pass": (_shorten_batches,),
    }
    for_nodes = {
        **FOR_KUBERNETES_NODES,
        **dict.fromkeys(("consolidation_off", "only_when_empty", "not_worth_it"), (_consolidate,)),
        "no_room_elsewhere": (let_pods_move, *FOR_KUBERNETES_NODES["no_room_elsewhere"]),
        "startup_taint": (remove_startup_taints,),
        "goes_next": (_shorten_batches,),
        "nothing_cheaper": (_raise_weight,),
        "node_budget": (_widen_budget,),
        "spot_to_spot": (_allow_spot_to_spot,),
    }
    for_aims = {
        Aim.PREFER_ANOTHER_POOL: (_raise_weight,),
        Aim.ALLOW_OTHER_MACHINES: (_allow_other_types,),
        Aim.SPARE_PODS: (_spare_pods,),
        Aim.MORE_POD_SLOTS: (_raise_max_pods,),
        Aim.RAISE_LIMITS: (_raise_limits,),
        Aim.LAUNCH_FASTER: (_shorten_batches,),
        Aim.ALLOW_DISRUPTION: (_consolidate, _widen_budget, _allow_spot_to_spot, widen_pod_budgets),
    }
    no_setting_for = {
        "nominated": FIXED_WAIT,
        "searched_recently": FIXED_WAIT,
        "not_managed": "Only its own node group, or an action, removes such a node.",
        "validating": FIXED_WAIT,
        "awaits_replacement": "The node is removed once its replacement is ready.",
        "going_in_circles": "If the node were removed, Karpenter would only launch it again.",
    }
    idle_timers = ("consolidate_after",)
    placement_settings = ("weight",)

    def with_zone(self, scenario: Scenario, pool: Pool, zone: str) -> Change | None:
        zones, requirements = with_zones(pool, scenario.pools).zones, NodePoolSettings.of(pool).requirements
        settings: dict[str, object] = {
            f"pools[{pool.name}].requirements[{index}].values": [*each.values, zone]
            for index, each in enumerate(requirements)
            if (each.key, each.operator) == (ZONE, "In")
        }
        if pool.zones or not settings:
            settings[f"pools[{pool.name}].zones"] = [*zones, zone]
        return None if zone in zones else Change(settings, adding_zone(pool, zone, zones), IF_IT_EXISTS)

    def larger_machine(self, pool: Pool, asked: Mapping[str, float], fits: Callable[..., bool]) -> Change | None:
        """Drops as few of the NodePool's requirements as it takes."""
        requirements = NodePoolSettings.of(pool).requirements
        every = range(len(requirements))
        fewest_first = [*combinations(every, 1), *combinations(every, 2), tuple(every)]
        for dropped in () if has_own_machine(pool) else fewest_first:
            if fits(requirements=[each for index, each in enumerate(requirements) if index not in dropped]):
                return _without_requirements(pool, dropped)
        return None


class KarpenterSweeping(Sweeping):
    resource_limits = ("limits",)
