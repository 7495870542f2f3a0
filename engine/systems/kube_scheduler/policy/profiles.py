"""What each job gets from its profile and from kube-scheduler's defaults: spread constraints, and requests to score."""

from collections import defaultdict
from dataclasses import replace
from functools import cache, cached_property

from ....kubernetes.pod_rules import PodRules, RuleBook, Term
from ....notation.quantities import units
from ....scenario.model.pods import HOSTNAME, ZONE, SpreadConstraint
from ....simulation.cluster import Cluster
from ....simulation.state import JobState
from ....simulation.vectors import Vector
from ..settings import (
    DEFAULT_PROFILE,
    DefaultConstraint,
    KubeSchedulerJobSettings,
    KubeSchedulerSettings,
    ProfileSettings,
    profiles_of,
)

_SYSTEM_CONSTRAINTS = (
    DefaultConstraint(topology_key=HOSTNAME, max_skew=3),
    DefaultConstraint(topology_key=ZONE, max_skew=5),
)
_UNLESS_REQUESTED = {"cpu": 0.1, "memory": 200 * 2**20}


class ProfileRules(RuleBook):
    """The rules as kube-scheduler sees them. An autoscaler knows nothing of its default constraints."""

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._cluster = cluster
        self._profiles = profiles_of(KubeSchedulerSettings.of(cluster.scenario.scheduler))
        self._with_defaults = cache(self._add_defaults)
        self.scored_extra = cache(self._scored_extra)

    def profile(self, job: JobState) -> ProfileSettings:
        return self._profiles[KubeSchedulerJobSettings.of(job.spec).profile or DEFAULT_PROFILE]

    def may_preempt(self, job: JobState) -> bool:
        return job.spec.can_preempt and self.profile(job).preemption

    def of(self, job: JobState) -> PodRules:
        return self._with_defaults(job)

    def _add_defaults(self, job: JobState) -> PodRules:
        rules, spec, profile = super().of(job), job.spec, self.profile(job)
        if spec.topology_spread or not (
            spec.default_spread_selector or spec.controller in ("Deployment", "StatefulSet")
        ):
            return rules
        is_listed = profile.defaulting_type == "List"
        constraints = [
            SpreadConstraint.model_construct(**dict(each), selector=spec.default_spread_selector)
            for each in (profile.default_constraints if is_listed else _SYSTEM_CONSTRAINTS)
        ]
        required, preferred = (
            self.spreads(
                job, [each for each in constraints if each.when_unsatisfiable == kind], needs_all_keys=is_listed
            )
            for kind in ("DoNotSchedule", "ScheduleAnyway")
        )
        return replace(rules, spread=required, preferred_spread=preferred)

    def _scored_extra(self, job: JobState) -> Vector | None:
        """What NodeResourcesFit counts for one of its pods beyond its requests. None stands for nothing."""
        spec = job.spec
        scored = {name: amount for name, amount in _UNLESS_REQUESTED.items() if name not in spec.resources}
        scored |= {name: amount for name, amount in spec.scored_requests.items() if name in _UNLESS_REQUESTED}
        requests = zip(self._cluster.space.names, job.shape.amounts, strict=True)
        extra = tuple(units(scored[name]) - amount if name in scored else 0 for name, amount in requests)
        return extra if any(extra) else None

    def preferred_by(self, job: JobState) -> list[Term]:
        """Other pods' affinity and preferred anti-affinity that match it, turned round: each has its owners."""
        return self._preferred_by.get(job, [])

    @cached_property
    def _preferred_by(self) -> dict[JobState, list[Term]]:
        owners: dict[tuple[Term, int], list[JobState]] = defaultdict(list)
        for job in self._cluster.jobs.values():
            rules = super().of(job)
            terms = (*rules.affinity, *rules.preferred)
            for number, term in enumerate(terms):  # A term that a pod repeats counts twice.
                owners[term, terms[:number].count(term)].append(job)
        matched: dict[JobState, list[Term]] = defaultdict(list)
        for (term, _), jobs in owners.items():
            turned = term._replace(jobs=frozenset(jobs))
            for job in term.jobs:
                matched[job].append(turned)
        return matched
