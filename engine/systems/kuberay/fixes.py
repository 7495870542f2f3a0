"""Which settings of a RayCluster or RayJob, or of its pods, may fix each reason.

A candidate for a Ray cluster's own answer names paths within its entry. One for its pods' answer names whole paths.
"""

import math
import re
from collections.abc import Collection, Iterator
from typing import ClassVar

from ...analysis.answers import Answer
from ...analysis.fixes.candidates import growth
from ...analysis.fixes.candidates.by_reason import FIXED_WAIT
from ...analysis.fixes.candidates.candidate import Candidate, Change, Settings, only, shorten, switch, through
from ...analysis.fixes.candidates.removal import SHORTEST_TIMER, shorten_every_timer
from ...analysis.fixes.candidates.system_part import Aim, ByCode, Fixes
from ...analysis.fixes.situation import MOST_ALIKE, Situation, reasons
from ...analysis.sweeps.sweepable_settings import Sweeping
from ...notation.fields import Section
from ...notation.quantities import format_quantity, parse_quantity
from ...registry import Feature
from ...run import ChildRun
from ...scenario.editing.paths import get_setting, path_within
from ...scenario.model.child_clusters import SECTION
from ...scenario.model.children import Child, child_with_pods, children_of
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import Job
from ...simulation.reasons.layers import NotSubmitted
from ...simulation.reasons.pending import NeverFits
from .causes import NoCpuFigure
from .reasons import OldPodsTerminating, PartOfReplica
from .rules import DECIDED
from .settings import CONSERVATIVE_SPEED, DEFAULT_SPEED, AutoscalerOptions, KubeRaySettings

_OFFER = re.compile(r"pools\[(.+?)\]\.resources[.\[]([^\]]+)\]?")
_GROUP_MIN = re.compile(rf"({SECTION}\[.+\]\.pools\[.+\])\.min")
_OF_PODS = "jobs of the parent:"
"""Marks a path that a Ray cluster's own candidate gives for one of its pods' jobs."""
_SHORTEST_ALLOCATION = 300


def _own(situation: Situation) -> KubeRaySettings:
    assert isinstance(situation.run, ChildRun), "only a Ray cluster's own answers have this code"
    return KubeRaySettings.of(situation.run.child.entry)


def _give_up_sooner(situation: Situation, _: Answer) -> Iterator[Candidate]:
    """Ray then decides afresh, and may pick another group."""
    options = _own(situation).autoscaler
    if options.version == "v2" and len(situation.scenario.pools) > 1:
        yield from shorten("autoscaler.allocate_timeout", options.allocate_timeout, _SHORTEST_ALLOCATION)


def _without_stuck_group(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Ray goes on asking for the group that scores best, even if its pods never start."""
    groups = _own(situation).pools
    for group in groups if len(groups) > 1 else ():
        if group.name in getattr(answer.reason, "pools", ()) and not group.min:
            yield only(Change({f"pools[{group.name}].max": 0}, remark="so that Ray asks for another group"))


def _drop_unneeded(situation: Situation, _: Answer) -> Iterator[Candidate]:
    options = _own(situation).autoscaler
    if options.version == "v2":
        yield from shorten("autoscaler.pending_idle_timeout", options.pending_idle_timeout or 61, SHORTEST_TIMER)


def _submit_sooner(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    settings = _own(situation)
    for reason in reasons(answer, NotSubmitted):
        mode = settings.ray_job and settings.ray_job.submission_mode
        if reason.stage == "submitter":
            yield from switch("ray_job.submission_mode", mode, "HTTPMode", "which needs no submitter pod")
        if reason.stage == "workers":
            yield from switch("ray_job.submission_mode", mode, "SidecarMode", "which does not wait for the workers")


def _whole_replica(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Sizes are in pods here."""
    for reason in reasons(answer, PartOfReplica):
        pool = situation.pool(reason.group)
        wanted = math.ceil(situation.size(pool.name) / reason.hosts) * reason.hosts
        yield from through(f"pools[{pool.name}].min", range(pool.min + reason.hosts, wanted + 1, reason.hosts))


def _shut_down(situation: Situation, _: Answer) -> Iterator[Candidate]:
    if job := _own(situation).ray_job:
        yield from switch("ray_job.shutdown_after_job_finishes", job.shutdown_after_job_finishes, True)
        yield from shorten("ray_job.ttl_after_finished", job.ttl_after_finished)


def _exit_faster(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    assert isinstance(situation.run, ChildRun), "only a Ray cluster's own answers have this code"
    names = {job for reason in reasons(answer, OldPodsTerminating) for job in reason.jobs}
    for job in (job for job in situation.run.parent.scenario.jobs if job.name in names):
        yield from shorten(f"{_OF_PODS}jobs[{job.name}].grace_period", job.grace_period, job.grace_period / 3)


def _request_a_cpu(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, NoCpuFigure):
        yield only(Change({f"{_OF_PODS}jobs[{reason.pods}].resources.cpu": 1}))


def _shrink_pods(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """To the whole cores or GiB that a pool's node offers. What a worker offers Ray shrinks with it."""
    templates = {job.name: job for job in situation.scenario.jobs}
    for job in situation.waiting(answer):
        if not (child := child_with_pods(situation.scenario, job.name)):
            continue
        misfits = (each for reason in reasons(answer, NeverFits) for each in reason.pools)
        for misfit in [each for each in misfits if each.offers and not (each.taints or each.unmet)][:MOST_ALIKE]:
            settings: dict[str, object] = {}
            for name, offered in misfit.offers:
                added = job.resources.get(name, 0) - templates[job.name].resources.get(name, 0)  # By its sidecar.
                unit = 2**30 if name == "memory" else 1
                settings |= _resized(situation.scenario, child, job.name, name, (offered - added) // unit * unit)
            if all(parse_quantity(amount) > 0 for amount in settings.values()):
                yield only(Change(settings))


def _resized(scenario: Scenario, child: Child, job: str, resource: str, amount: float) -> dict[str, object]:
    """A pod's request, with its limit and its offer to Ray wherever those are stated."""
    template = next(each for each in scenario.jobs if each.name == job)
    holders = [f"jobs[{job}].resources", *([f"jobs[{job}].limits"] if resource in template.limits else [])]
    groups = (group for group in KubeRaySettings.of(child.entry).pools if child.pods.workers[group.name] == job)
    holders += [f"{child.path}.pools[{group.name}].resources" for group in groups if resource in group.resources]
    return {path_within(holder, resource): format_quantity(amount, resource) for holder in holders}


def _free_room(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Other Ray clusters' idle workers, and the clusters of RayJobs that have ended, may hold what is lacking."""
    others = (each for each in children_of(situation.scenario).values() if not set(answer.jobs) & {*each.pods.names()})
    holding = [each for each in others if any(map(situation.running_pods, each.pods.workers.values()))]
    for child in holding[:MOST_ALIKE]:
        settings = KubeRaySettings.of(child.entry)
        if job := settings.ray_job:
            path = f"{child.path}.ray_job"
            yield from switch(f"{path}.shutdown_after_job_finishes", job.shutdown_after_job_finishes, True)
        for group in settings.pools if settings.autoscaler.kind == "ray" else ():
            path, now = f"{child.path}.pools[{group.name}]", group.idle_timeout
            if running := situation.running_pods(child.pods.workers[group.name]) // group.num_of_hosts:
                timer = f"{child.path}.autoscaler" if now is None else path
                seconds = settings.autoscaler.idle_timeout if now is None else now
                yield from shorten(f"{timer}.idle_timeout", seconds, SHORTEST_TIMER)
                yield from through(f"{path}.max", range(running - 1, max(group.min, 1) - 1, -1))


def _ask_for_fewer(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Kueue admits growth whole, so a lower max can start some workers where none would."""
    for job in situation.waiting(answer):
        child = child_with_pods(situation.scenario, job.name)
        if not (child and child.scenario.autoscaler.scales):
            continue
        for group in (
            each for each in KubeRaySettings.of(child.entry).pools if child.pods.workers[each.name] == job.name
        ):
            running = situation.running_pods(job.name) // group.num_of_hosts
            wanted = running + situation.pending[job.name] // group.num_of_hosts
            sizes = range(wanted - 1, max(running, group.min - 1), -1)
            yield from through(f"{child.path}.pools[{group.name}].max", sizes)


def _replicas_for_min(scenario: Scenario, settings: Settings) -> dict[str, object]:
    """Kueue counts a group's replicas as written, so pods that only a higher min adds would get no quota."""
    found: dict[str, object] = {}
    for path, least in settings.items() if scenario.has(Feature.ADMISSION) else ():
        if (match := _GROUP_MIN.fullmatch(path)) and isinstance(least, int):
            initial = f"{match[1]}.initial"
            written, old_min = get_setting(scenario, initial), get_setting(scenario, path) or 0
            if written is not None and least > max(written, old_min) and initial not in settings:
                found[initial] = least
    return found


class KubeRayFixes(Fixes):
    for_asks: ClassVar[ByCode] = {
        "worker_pending": (_give_up_sooner, _without_stuck_group),
        "not_submitted": (_submit_sooner,),
        "part_of_replica": (_whole_replica,),
        "no_replica": (growth.raise_pool_max,),
        "old_pods_terminating": (_exit_faster,),
        "no_cpu_figure": (_request_a_cpu,),
        "never_fits": (_shrink_pods,),
        **dict.fromkeys(("no_room", "fragmented", "queue_max", "pool_limits"), (_free_room,)),
        "quota_in_use": (_free_room, _ask_for_fewer),
        "exceeds_quota": (_ask_for_fewer,),
    }
    for_nodes: ClassVar[ByCode] = {
        "cluster_kept": (_shut_down,),
        "worker_pending": (_drop_unneeded,),
        "busy": (shorten_every_timer,),  # A node's timer starts only when the worker's has run out.
    }
    for_aims = {Aim.REMOVE_MORE_NODES: (_free_room,)}
    no_setting_for = {"cluster_not_created": FIXED_WAIT}
    temporary_codes = ("old_pods_terminating",)

    def in_parent(self, scenario: Scenario, child: Child, settings: Settings) -> Settings:
        """A worker that is to offer more CPUs, GPUs or memory has to request them."""
        found: dict[str, object] = {}
        for path, value in settings.items():
            if path.startswith(_OF_PODS):
                found[path.removeprefix(_OF_PODS)] = value
            elif (match := _OFFER.fullmatch(path)) and match[2] in ("cpu", "gpu", "memory"):
                found |= _resized(scenario, child, child.pods.workers[match[1]], match[2], parse_quantity(value))
            else:
                found |= child.settings_in_parent({path: value})
        if settings.get("autoscaler.kind") == "ray" and scenario.has(Feature.ADMISSION):  # Kueue demands it.
            found[f"jobs[{child.pods.head}].elastic"] = True
        return found | _replicas_for_min(scenario, found)


class KubeRaySweeping(Sweeping):
    suggested = {"upscaling_speed": (CONSERVATIVE_SPEED, DEFAULT_SPEED)}  # A RayCluster can have no other.

    def child_sections(self, child: Child) -> Iterator[tuple[Section, str, str]]:
        settings = KubeRaySettings.of(child.entry)
        yield settings.autoscaler, "autoscaler", "autoscaler"
        yield from ((group, f"pools[{group.name}]", f"group {group.name}") for group in settings.pools)
        if settings.ray_job:
            yield settings.ray_job, "ray_job", "RayJob"

    def implied_settings(self, scenario: Scenario, settings: Settings) -> Settings:
        return _replicas_for_min(scenario, settings)

    def fields_not_offered(self, scenario: Scenario, section: Section) -> Collection[str]:
        if isinstance(section, Job) and child_with_pods(scenario, section.name):
            return DECIDED
        return {*self.fields_not_read(scenario, section), *(["head"] if isinstance(section, AutoscalerOptions) else [])}

    def fields_not_read(self, scenario: Scenario, section: Section) -> Collection[str]:
        entries = (KubeRaySettings.of(entry) for entry in scenario.ray_clusters)
        return next((each.unread(section) for each in entries if _holds(each, section)), set())


def _holds(settings: KubeRaySettings, section: Section) -> bool:
    return any(section is each for each in (settings.autoscaler, *settings.pools))
