"""Which of kube-scheduler's settings may fix each reason."""

from collections.abc import Iterable, Iterator

from ...analysis.answers import Answer
from ...analysis.fixes.candidates import quotas
from ...analysis.fixes.candidates.by_reason import FIXED_WAIT
from ...analysis.fixes.candidates.candidate import Candidate, Change, only, switch, through
from ...analysis.fixes.candidates.system_part import Aim, Fixes
from ...analysis.fixes.situation import Situation, reasons
from ...analysis.sweeps.sweepable_settings import Sweeping
from ...kubernetes.unschedulable.fixes import FOR_PODS
from ...simulation.reasons.no_preemption import CannotPreempt
from .reasons import HeldForNominated, NobodyLower, PreemptionOff, VictimsNotEnough
from .settings import DEFAULT_PROFILE, KubeSchedulerJobSettings, KubeSchedulerSettings, ProfileSettings, profiles_of

_HIGHEST_USER_PRIORITY = 10**9
"""Kubernetes keeps higher values for its own PriorityClasses."""
_DEVICE_WEIGHT = 10
_NOT_DEVICES = ("cpu", "memory", "ephemeral-storage", "pods")


def _path_of(profile: str) -> str:
    return "scheduler" if profile == DEFAULT_PROFILE else f"scheduler.profiles[{profile}]"


def _profiles_in_use(situation: Situation) -> dict[str, ProfileSettings]:
    """By setting path. It is the other jobs' profiles that decide what room is left, so a fix changes them all."""
    used = {KubeSchedulerJobSettings.of(job).profile or DEFAULT_PROFILE for job in situation.scenario.jobs}
    profiles = profiles_of(KubeSchedulerSettings.of(situation.scenario.scheduler))
    return {_path_of(name): profile for name, profile in profiles.items() if name in used}


def _with_strategy(situation: Situation, strategy: str) -> dict[str, object]:
    profiles = _profiles_in_use(situation).items()
    return {f"{path}.scoring_strategy": strategy for path, each in profiles if each.scoring_strategy != strategy}


def _pack_tighter(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """MostAllocated alone may not pack: it ignores GPUs unless told, and default spreading outweighs it."""
    profiles, packing = _profiles_in_use(situation), _with_strategy(situation, "MostAllocated")
    asking = situation.waiting(answer) or situation.running()
    devices = [name for job in asking for name, amount in job.resources.items() if amount and name not in _NOT_DEVICES]
    by_devices = {
        f"{path}.resource_weights": dict.fromkeys(devices, _DEVICE_WEIGHT) | each.weighted_resources
        for path, each in profiles.items()
        if not each.weighted_resources.keys() >= set(devices)
    }
    has_default_spreading = any(job.default_spread_selector or job.controller for job in situation.scenario.jobs)
    unspread = {
        f"{path}.defaulting_type": "List"
        for path, each in profiles.items()
        if has_default_spreading and each.defaulting_type == "System" and not each.default_constraints
    }
    if packing:
        yield only(Change(packing))
    if by_devices:
        yield only(Change(packing | by_devices))
    if unspread:
        remark = "with no default constraints, so that a workload's pods may share a node"
        yield only(Change(packing | by_devices | unspread, remark=remark))


def _spread_out(situation: Situation, _: Answer) -> Iterator[Candidate]:
    if settings := _with_strategy(situation, "LeastAllocated"):
        yield only(Change(settings))


def _raise_above(situation: Situation, answer: Answer, priorities: Iterable[int]) -> Iterator[Candidate]:
    steps = sorted({priority + 1 for priority in priorities if priority < _HIGHEST_USER_PRIORITY})
    for job in situation.waiting(answer):
        above = [priority for priority in steps if priority > job.priority]
        yield from through(f"jobs[{job.name}].priority", above, "so that it may preempt")


def _outrank_victims(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    found = (each for each in answer.reasons if isinstance(each, NobodyLower | VictimsNotEnough))
    return _raise_above(
        situation, answer, (rank for each in found for job, rank in each.jobs if job not in answer.jobs)
    )


def _outrank_nominated(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    holders = (job for each in reasons(answer, HeldForNominated) for job in each.jobs if job not in answer.jobs)
    return _raise_above(situation, answer, (situation.jobs[job].priority for job in holders))


def _outrank_all(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    others = (job.priority for job in situation.scenario.jobs if job.name not in answer.jobs)
    return _raise_above(situation, answer, others)


def _allow_preempting(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, CannotPreempt):
        yield only(Change({f"jobs[{reason.job}].can_preempt": True}))


def _switch_preemption_on(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, PreemptionOff):
        yield from switch(f"{_path_of(reason.profile)}.preemption", False, True)


class KubeSchedulerFixes(Fixes):
    for_asks = {
        **FOR_PODS,
        "node_reserved": (_outrank_nominated, quotas.go_first),
        "cannot_preempt": (_allow_preempting,),
        "preemption_off": (_switch_preemption_on,),
        "victims_higher_priority": (_outrank_victims,),
        "victims_too_few": (_outrank_victims, _pack_tighter),
    }
    for_aims = {
        Aim.PACK_TIGHTER: (_pack_tighter,),
        Aim.GET_AHEAD: (_outrank_all,),
        Aim.PLACE_DIFFERENTLY: (_pack_tighter, _spread_out),
    }
    no_setting_for = {
        "no_victims": "Preemption cannot help while no node would take the pod.",
        "parked": FIXED_WAIT,
        "next_attempt": FIXED_WAIT,
    }
    temporary_codes = ("parked", "next_attempt")
    placement_settings = ("scoring_strategy", "resource_weights", "defaulting_type")


class KubeSchedulerSweeping(Sweeping):
    switches = ("scoring_strategy", "defaulting_type")
