"""The changes that may help where a placement rule keeps Karpenter from buying a node or moving a pod."""

from collections.abc import Iterator

from ...analysis.answers import Answer
from ...analysis.fixes.candidates import removal
from ...analysis.fixes.candidates.candidate import Candidate, Change, only, shorten, switch
from ...analysis.fixes.situation import MOST_ALIKE, Situation, reasons
from ...kubernetes.unschedulable.pod_fixes import raise_skew, spread_change
from ...notation.phrases import listed
from ...scenario.model.cluster import Pool
from ...scenario.model.pods import ZONE
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import Job
from .causes import PodRule, Refusal
from .labels import with_zones
from .reasons import CannotMove, NoNodePool, StartupTaint
from .settings import KarpenterSettings, NodePoolSettings


def let_pods_move(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    scenario = situation.scenario
    for reason in list(reasons(answer, CannotMove))[:MOST_ALIKE]:
        rule = reason.rule
        if rule.is_preference:
            policy = KarpenterSettings.of(scenario.autoscaler).preference_policy
            yield from switch("autoscaler.preference_policy", policy, "Ignore")
        if rule.kind == "consolidate after":
            wait = float(NodePoolSettings.of(_pool(scenario, rule.what)).consolidate_after)
            yield from shorten(f"pools[{rule.what}].consolidate_after", wait, removal.SHORTEST_TIMER)
        yield from _loosen(scenario, reason.job, rule)


def open_a_node_pool(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    scenario = situation.scenario
    for reason in reasons(answer, NoNodePool):
        for refusal in reason.refusals[:MOST_ALIKE]:
            yield from _offer_domains(scenario, refusal)
            yield from _loosen(scenario, reason.job, refusal.rule)


def remove_startup_taints(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in list(reasons(answer, StartupTaint))[:MOST_ALIKE]:
        for pool in situation.scenario.pools:
            for node in (node for node in pool.nodes if node.name == reason.node):
                kept = [each for each in node.taints if each != reason.taint]
                words = f"remove the taint {reason.taint} from node {node.name}"
                yield only(Change({f"pools[{pool.name}].nodes[{node.name}].taints": kept}, words))


def _offer_domains(scenario: Scenario, refusal: Refusal) -> Iterator[Candidate]:
    """Lets the NodePool launch nodes in the domains that a rule allows."""
    if refusal.rule.kind in ("label", "DaemonSets") or not refusal.values:
        return
    pool = _pool(scenario, refusal.pool)
    path, settings = f"pools[{pool.name}]", dict[str, object]()
    for index, each in enumerate(NodePoolSettings.of(pool).requirements):
        if each.key == refusal.key and each.operator == "In":
            settings[f"{path}.requirements[{index}].values"] = list(dict.fromkeys([*each.values, *refusal.values]))
    if refusal.key == ZONE and (pool.zones or not settings):
        settings[f"{path}.zones"] = list(dict.fromkeys([*with_zones(pool, scenario.pools).zones, *refusal.values]))
    if settings:
        yield only(Change(settings, f"let pool {pool.name} launch nodes with {refusal.key} {listed(refusal.values)}"))


def _loosen(scenario: Scenario, name: str, rule: PodRule) -> Iterator[Candidate]:
    job = next((job for job in scenario.jobs if job.name == (rule.other or name)), None)
    if job and rule.kind == "anti-affinity of others":
        required = (at for at, term in enumerate(job.pod_anti_affinity) if term.topology_key == rule.what)
        yield from (
            _without(job, "pod_anti_affinity", index, f"pod anti-affinity on {rule.what}") for index in required
        )
    if not (job and rule.setting):
        return
    path = f"jobs[{job.name}].{rule.setting}[{rule.index}]"
    if rule.kind == "spread":
        spread = job.topology_spread[rule.index]
        yield raise_skew(job, rule.index, job.count - spread.max_skew)
        looser = {"min_domains": None, "node_taints_policy": "Honor", "when_unsatisfiable": "ScheduleAnyway"}
        for field in (field for field, new in looser.items() if getattr(spread, field) != new):
            yield only(spread_change(job, rule.index, field, looser[field]))
        return
    if not rule.is_preference:
        yield only(Change({f"{path}.weight": 100}, f"change job {job.name}'s {rule.kind} from required to preferred"))
    what = f"preferred node affinity {rule.what}" if rule.kind == "label" else f"{rule.kind} on {rule.what}"
    yield _without(job, rule.setting, rule.index, what)


def _without(job: Job, setting: str, index: int, what: str) -> Candidate:
    terms = enumerate(getattr(job, setting))
    kept = [each.model_dump(mode="json", exclude_defaults=True) for at, each in terms if at != index]
    return only(Change({f"jobs[{job.name}].{setting}": kept}, f"remove the {what} from job {job.name}"))


def _pool(scenario: Scenario, name: str) -> Pool:
    return next(pool for pool in scenario.pools if pool.name == name)
