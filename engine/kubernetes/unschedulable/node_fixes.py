"""Candidates that change nodes so that they pass a pod's placement rules: their cordons, devices, slots and zones."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice

from ...analysis.answers import Answer
from ...analysis.fixes.candidates.candidate import Candidate, Change, only
from ...analysis.fixes.candidates.system_part import Fixes
from ...analysis.fixes.situation import MOST_ALIKE, Situation, reasons
from ...notation.fields import FOR_PEOPLE
from ...notation.label_selectors import parse_selector
from ...notation.phrases import counted, listed, verb
from ...notation.quantities import describe_amount
from ...notation.taints import is_cordon
from ...scenario.editing.paths import path_within
from ...scenario.model.cluster import ListedNode, Pool
from ...scenario.model.near_misses import node_labels
from ...scenario.model.pods import HOSTNAME, ZONE
from ...scenario.model.pool_machines import PODS, machines
from ...simulation.reasons.pending import NeverFits
from .reasons import Cordoned, DeviceMissing, NoCompany, Nodes, NoPodSlot, Repelled, Skewed

USUAL_POD_SLOTS = (17, 29, 58, 110, 250)
IF_ADDRESSES_LAST = "if the network has addresses for that many pods"

ByPath = Mapping[str, ListedNode]


def _listed(situation: Situation, nodes: Nodes) -> ByPath:
    everyone = ((pool, node) for pool in situation.scenario.pools for node in pool.nodes)
    return {f"pools[{pool.name}].nodes[{node.name}]": node for pool, node in everyone if node.name in nodes.names}


def _measured(situation: Situation, nodes: Nodes) -> ByPath:
    """Those that state what they offer."""
    return {path: node for path, node in _listed(situation, nodes).items() if node.resources}


def _in_words(nodes: ByPath) -> str:
    return f"{verb(len(nodes), 'node', 'nodes')} {listed(node.name for node in nodes.values())}"


def _one_by_one(nodes: ByPath, change: Callable[[ByPath], Change]) -> Candidate:
    return Candidate(lambda step: change(dict(islice(nodes.items(), step))), len(nodes))


def uncordon(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    def uncordoned(nodes: ByPath) -> Change:
        settings: dict[str, object] = {f"{path}.unschedulable": False for path in nodes}
        for path, node in nodes.items():
            if any(map(is_cordon, node.taints)):
                settings[f"{path}.taints"] = [taint for taint in node.taints if not is_cordon(taint)]
        return Change(settings, f"uncordon {_in_words(nodes)}", "once the reason for the cordon is gone")

    return (_one_by_one(_listed(situation, reason.nodes), uncordoned) for reason in reasons(answer, Cordoned))


def repair_devices(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    def repaired(reason: DeviceMissing, nodes: ByPath) -> Change:
        ((device, fitted),), ((_, advertised),) = reason.fitted, reason.advertised
        words = f"get {_in_words(nodes)} to advertise {describe_amount(fitted, device)} instead of {advertised:g}"
        settings = {path_within(f"{path}.resources", device): int(fitted) for path in nodes}
        return Change(settings, words, "by repairing the device plugin or the driver")

    for reason in reasons(answer, DeviceMissing):
        yield _one_by_one(_measured(situation, reason.nodes), partial(repaired, reason))


def more_pod_slots(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """On the nodes that state their own slots, or else on their pools."""

    def raising(paths: Sequence[str], where: str, now: Sequence[int]) -> Candidate:
        higher = [slots for slots in USUAL_POD_SLOTS if slots > now[-1]]

        def raised(step: int) -> Change:
            words = f"raise the pod slots (maxPods) of {where} from {listed(map(str, now))} to {higher[step - 1]}"
            return Change({f"{path}.resources.{PODS}": higher[step - 1] for path in paths}, words, IF_ADDRESSES_LAST)

        return Candidate(raised, len(higher))

    for reason in reasons(answer, NoPodSlot):
        if nodes := _measured(situation, reason.nodes):
            yield raising([*nodes], _in_words(nodes), reason.slots)
            continue
        names = [*dict.fromkeys(map(situation.scenario.pool_of_node, reason.nodes.names))][:MOST_ALIKE]
        for pool in (pool for pool in map(situation.pool, names) if pool.resources or pool.machine_type):
            own = machines(situation.scenario, pool)[0].resources.get(PODS, reason.slots[0])
            yield raising([f"pools[{pool.name}]"], f"pool {pool.name}", [int(own)])


def add_node_in_zone(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Without an autoscaler: more nodes like one that stands in a zone which the pod may use."""
    skewed = (each.open_domains for each in reasons(answer, Skewed) if each.key == ZONE)
    lonely = (each.domains for each in reasons(answer, NoCompany) if each.key == ZONE)
    zones = [zone for domains in (*skewed, *lonely) for zone in domains]
    for pool in () if situation.scenario.autoscaler.scales else situation.pools(answer):
        for zone in zones[:MOST_ALIKE]:
            has_zone = zone in pool.zones or any(node.labels.get(ZONE) == zone for node in pool.nodes)
            if has_zone and ZONE not in pool.labels:
                yield Candidate(partial(_with_nodes, situation, pool, zone), situation.nodes_wanted(pool))


def _with_nodes(situation: Situation, pool: Pool, zone: str, more: int) -> Change:
    """Listed nodes come first, so the pool's other starting nodes are listed too, each where it was."""
    path, size = f"pools[{pool.name}]", pool.initial_nodes + more
    unlisted = situation.starting_nodes(pool)[len(pool.nodes) :]
    nodes = [{"name": each.node, "labels": {ZONE: each.labels[ZONE]} if pool.zones else {}} for each in unlisted]
    model = next((node for node in pool.nodes if node.labels.get(ZONE) == zone), ListedNode(name="new"))
    like = model.model_dump(
        mode="json", context=FOR_PEOPLE, include={"machine_type", "resources"}, exclude_defaults=True
    )
    labels = {key: value for key, value in model.labels.items() if key != HOSTNAME} | {ZONE: zone}
    nodes += [{"name": f"new-{pool.name}-{number + 1}", "labels": labels, **like} for number in range(more)]
    sizes = {f"{path}.initial": size} | ({f"{path}.max": size} if pool.max is not None and pool.max < size else {})
    added = {f"{path}.nodes[{position}]": node for position, node in enumerate(nodes, len(pool.nodes))}
    words = f"add {counted(more, 'node')} in zone {zone} to pool {pool.name}, which has {pool.initial_nodes:,}"
    return Change({**sizes, **added}, words)


def add_zone(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Lets an autoscaler launch a pool's nodes in one more zone."""
    scenario = situation.scenario
    if not scenario.autoscaler.scales:
        return
    selected = (each for reason in reasons(answer, NeverFits) for misfit in reason.pools for each in misfit.unmet)
    wanted = [
        zone for text in selected for each in parse_selector(text) if each[:2] == (ZONE, "In") for zone in each.values
    ]
    wanted += [zone for each in reasons(answer, Skewed) if each.key == ZONE for zone in each.open_domains]
    if ZONE in [each.key for each in reasons(answer, Skewed)] + [each.key for each in reasons(answer, Repelled)]:
        known = node_labels(scenario).values_of(ZONE)
        wanted += [*known, *_next_zone(known)]
    for pool in situation.pools(answer):
        changes = (Fixes.of(scenario.node_autoscaler).with_zone(scenario, pool, zone) for zone in dict.fromkeys(wanted))
        yield from map(only, islice(filter(None, changes), 1))


def _next_zone(zones: Sequence[str]) -> list[str]:
    """Clouds name a region's zones by a last letter."""
    return [last[:-1] + chr(ord(last[-1]) + 1) for last in zones[-1:] if "a" <= last[-1:] < "f"]
