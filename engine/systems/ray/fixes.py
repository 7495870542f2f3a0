"""Which of Ray's settings may fix each reason."""

from collections.abc import Iterator
from typing import ClassVar

from ...analysis.answers import Answer
from ...analysis.fixes.candidates import faults, fit, growth
from ...analysis.fixes.candidates.candidate import Candidate, Change, only, through
from ...analysis.fixes.candidates.system_part import Aim, ByCode, Fixes
from ...analysis.fixes.situation import Situation, reasons
from ...notation.durations import format_duration
from ...scenario.model.actions import RequestResources
from .policy.autoscaler.v1_0 import DEFAULT_TARGET
from .reasons import AssertionFails, BundleKeepsCpus, BundlesFull, Crashed, StoredResult, UpscalingLimit
from .settings import RaySettings

_TARGETS = [tenths / 10 for tenths in range(1, 11)]
_SPEEDS = (0.5, 1, 2, 3, 5, 10, 20, 50, 100, 1000)


def _version(situation: Situation) -> str | None:
    """None if Ray's scheduler runs under another autoscaler."""
    autoscaler = situation.scenario.autoscaler
    return RaySettings.of(autoscaler).version if situation.reads(autoscaler, "version") else None


def _upgrade(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    if (version := _version(situation)) not in (None, "v2"):
        upgrade = Change({"autoscaler.version": "v2"}, f"upgrade Ray's autoscaler from {version} to v2")
        yield only(upgrade, ends_fault=isinstance(answer.reason, AssertionFails | Crashed))


def _respect_pending_groups(situation: Situation, _: Answer) -> Iterator[Candidate]:
    words = "upgrade Ray, so that it keeps the idle nodes that a pending placement group needs"
    return faults.end_fault(situation, "ignore_pending_groups", False, words)


def _raise_upscaling_speed(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    if _version(situation) not in (None, "1.0"):
        configured = RaySettings.of(situation.scenario.autoscaler).upscaling_speed or 0
        speed = next((reason.speed for reason in reasons(answer, UpscalingLimit)), configured)
        yield from through("autoscaler.upscaling_speed", [each for each in _SPEEDS if each > speed])


def _raise_pool_priority(situation: Situation, _: Answer) -> Iterator[Candidate]:
    if _version(situation) == "v2":
        yield from growth.raise_pool_priority(situation, {})


def _move_target_utilisation(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Ray 1.0 keeps more nodes for a lower target, and fewer for a higher one."""
    if _version(situation) == "1.0":
        now = RaySettings.of(situation.scenario.autoscaler).target_utilization_fraction or DEFAULT_TARGET
        lower, higher = [each for each in _TARGETS[::-1] if each < now], [each for each in _TARGETS if each > now]
        yield from through("autoscaler.target_utilization_fraction", higher if answer.nodes else lower)


def _release_results(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, StoredResult):
        yield only(Change({f"jobs[{job}].keeps_result": False for job in reason.jobs}))


def _withdraw_request(situation: Situation, _: Answer) -> Iterator[Candidate]:
    action = {"at": situation.clock, "do": "request_resources", "bundles": []}
    for path, request in situation.actions(RequestResources)[:1]:
        yield only(Change(situation.with_action(action), f"withdraw the standing request at {situation.clock}"))
        yield only(Change({f"{path}.bundles": []}, f"make no standing request at {format_duration(request.at)}"))


def _run_inside_group(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, BundleKeepsCpus):
        words = f"run the nested tasks of job {reason.parent} inside placement group {reason.group}"
        yield only(Change({f"jobs[{reason.parent}].children.in_group": True}, words))


def _run_outside_group(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for job in (each for each in situation.waiting(answer) if each.in_group):
        owner = next(each for each in situation.scenario.jobs if job in (each, each.child_job()))
        change = (
            {f"jobs[{job.name}].in_group": None} if job == owner else {f"jobs[{owner.name}].children.in_group": False}
        )
        yield only(Change(change, f"run job {job.name} outside placement group {job.in_group}"))


def _add_bundles(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, BundlesFull):
        count = situation.jobs[reason.group].count
        yield from through(f"jobs[{reason.group}].count", range(count + 1, 4 * count + 1))


class RayFixes(Fixes):
    for_asks: ClassVar[ByCode] = {
        "bundles_full": (_add_bundles, _run_outside_group),
        "group_not_ready": (growth.raise_pool_max, growth.keep_warm, _run_outside_group),
        "bundle_keeps_cpus": (_run_inside_group,),
        "sees_room": (_move_target_utilisation, _upgrade),
        "load_target": (_move_target_utilisation, _upgrade, growth.keep_warm),
        "gpu_pool_skipped": (_upgrade, growth.keep_warm),
        "pass_fails": (_upgrade, fit.loosen_group),
        "group_ignored": (growth.keep_warm,),
        "retries_left_out": (growth.keep_warm,),
    }
    for_nodes = {
        "stored_result": (_release_results,),
        "standing_request": (_withdraw_request,),
        "load_target": (_move_target_utilisation, _upgrade),
    }
    for_aims = {
        Aim.FIX_BUGS: (_respect_pending_groups,),
        Aim.UPGRADE: (_upgrade,),
        Aim.PREFER_ANOTHER_POOL: (_raise_pool_priority,),
        Aim.LAUNCH_FASTER: (_raise_upscaling_speed,),
    }
    idle_timers = ("idle_timeout",)
