"""ResourceQuotas: what each namespace's pods use, which new pods are refused, and whose retry will succeed first."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ...notation.quantities import units, whole
from ...scenario.model.namespaces import ResourceQuota
from ...scenario.model.pool_machines import PODS
from ...scenario.model.workload import Job
from ...simulation.reasons.not_created import OverQuota, QuotaNeedsAmounts, QuotaUse
from .retries import RetryQueue
from .workload import Workload

_MUST_BE_STATED = ("requests.cpu", "requests.memory", "limits.cpu", "limits.memory")

Usage = tuple[tuple[str, int], ...]


def _named(requests: Mapping[str, float], limits: Mapping[str, float]) -> dict[str, int]:
    """By the names that a quota's `hard` gives them."""
    named = {name if name == PODS else f"requests.{name}": units(amount) for name, amount in requests.items()}
    return named | {f"limits.{name}": units(amount) for name, amount in limits.items()}


class NamespaceQuotas:
    def __init__(self, quotas: Sequence[ResourceQuota]) -> None:
        self._hard = {quota.name: _named(quota.hard, quota.limits) for quota in quotas}
        self._namespace = quotas[0].namespace
        self._tightest: dict[str, int] = {}
        for hard in self._hard.values():
            self._tightest |= {name: min(most, self._tightest.get(name, most)) for name, most in hard.items()}
        self._used = Counter[str]()
        self._usages: dict[str, Usage | None] = {}
        self._retries: dict[tuple[Usage, tuple[int, int]], RetryQueue] = {}

    def _asked(self, job: Job) -> dict[str, int]:
        return _named({**job.resources, PODS: 1}, job.limits)

    def _unstated(self, job: Job, hard: Mapping[str, int]) -> tuple[str, ...]:
        """Every container must state these, if they are limited."""
        stated = self._asked(job).keys() - {f"requests.{name}" for name in job.unstated_requests}
        return tuple(name for name in _MUST_BE_STATED if name in hard and name not in stated)

    def _usage(self, job: Job) -> Usage | None:
        """What one pod uses of the limited amounts. None if it leaves out one that it must state."""
        if job.name not in self._usages:
            asked = self._asked(job)
            usage = tuple((name, asked[name]) for name in self._tightest if asked.get(name))
            self._usages[job.name] = None if self._unstated(job, self._tightest) else usage
        return self._usages[job.name]

    def charge(self, job: Job, pods: int) -> None:
        """Pods that were already running are charged even if the quota would refuse them."""
        for name, amount in self._usage(job) or self._asked(job).items():
            self._used[name] += amount * pods

    def room_for(self, job: Job, most: int) -> int:
        usage = self._usage(job)
        return 0 if usage is None else self._room(usage, most)

    def _room(self, usage: Usage, most: int) -> int:
        return max(min([most, *((self._tightest[name] - self._used[name]) // amount for name, amount in usage)]), 0)

    def refusal(self, workload: Workload) -> OverQuota | QuotaNeedsAmounts | None:
        job, asked = workload.spec.name, self._asked(workload.spec)
        for quota, hard in self._hard.items():
            if unstated := self._unstated(workload.spec, hard):
                return QuotaNeedsAmounts(job, quota, self._namespace, unstated)
        for quota, hard in self._hard.items():
            over = (name for name in hard if asked.get(name) and self._used[name] + asked[name] > hard[name])
            if uses := tuple(QuotaUse(name, *map(whole, (hard[name], self._used[name], asked[name]))) for name in over):
                return OverQuota(job, quota, self._namespace, uses, is_retried=not workload.is_bare)
        return None

    def retry_later(self, workload: Workload, now: int) -> None:
        if (usage := self._usage(workload.spec)) is not None:
            key = usage, workload.retry_delays
            if key not in self._retries:
                self._retries[key] = RetryQueue(*workload.retry_delays)
            self._retries[key].add(workload, now)

    def forget(self, workload: Workload) -> None:
        """Its next refusal starts again from the shortest delay."""
        key = self._usage(workload.spec) or (), workload.retry_delays
        if queue := self._retries.get(key):
            queue.waiting.pop(workload, None)
            if not queue.waiting:
                del self._retries[key]

    def next_success(self, now: int) -> tuple[int, Workload] | None:
        """The first retry from `now` on that finds room, if the use stays as it is."""
        tries = (queue.first_from(now) for (usage, _), queue in self._retries.items() if self._room(usage, 1))
        return min(tries, key=lambda each: each[0], default=None)

    def next_try(self, workload: Workload, now: int) -> int | None:
        queue = self._retries.get((self._usage(workload.spec) or (), workload.retry_delays))
        return queue.next_try(workload, now) if queue else None
