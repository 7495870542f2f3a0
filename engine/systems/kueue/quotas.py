"""What Kueue's queues are assured of and limited to."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set

from ...notation.fields import Section
from ...notation.quantities import whole
from ...scenario.model.admission import Admission
from ...scenario.model.queues import ROOT, Queue
from ...scenario.model.quotas import AdditionsByJob, QueueQuota, Quotas, QuotaSetting
from ...scenario.model.workload import Job
from .flavors import possible_additions, usable_flavors
from .policy.quota_tree import Member, Pair, Usage, members_of
from .queue_tree import stated_quotas
from .settings import DEFAULT_FLAVOR, KueueSettings


class KueueQuotas(Quotas):
    assured_noun = "nominal quota"
    limit_noun = "borrowing limit"

    def of_tree(self, tree: Mapping[str, Queue], flavor: str | None = None) -> dict[str, QueueQuota]:
        """A cohort is assured of all the nominal quota within it. The limit is the most that could be admitted."""
        members, everything = members_of(tree), Counter[Pair]()
        nominal = {path: Counter(member.nominal) for path, member in members.items()}
        for path, member in reversed(members.items()):
            (nominal[member.parent.path] if member.parent else everything).update(nominal[path])
        total = _by_resource(everything, flavor)
        quotas = {ROOT: QueueQuota(total, total)}  # Unless it is a cohort, nothing else gives the root's.
        for path, member in members.items():
            most = {pair: _most(member, pair, amount) for pair, amount in nominal[path].items()}
            quotas[path] = QueueQuota(_by_resource(nominal[path], flavor), _by_resource(most, flavor))
        return quotas

    def flavors(self, queues: Iterable[Queue]) -> list[str]:
        return list(dict.fromkeys(each.quota.name for queue in queues for each in stated_quotas(queue)))

    def node_labels(self, admission: Admission, flavor: str) -> Mapping[str, str]:
        return next((each.node_labels for each in KueueSettings.of(admission).flavors if each.name == flavor), {})

    def assured_settings(self, queue: Queue) -> list[QuotaSetting]:
        return _settings(queue, "nominal_quota")

    def limit_settings(self, queue: Queue) -> list[QuotaSetting]:
        return _settings(queue, "borrowing_limit")

    def pod_additions(self, jobs: Iterable[Job], queues: Iterable[Queue], admission: Section) -> AdditionsByJob:
        return possible_additions(jobs, queues, KueueSettings.of(admission))

    def usable_flavors(
        self, jobs: Iterable[Job], queues: Iterable[Queue], admission: Section
    ) -> Mapping[str, Set[str]]:
        return usable_flavors(jobs, queues, KueueSettings.of(admission))

    def resources(self, queue: Queue) -> Iterable[str]:
        return (name for each in stated_quotas(queue) for name in each.quota.nominal_quota)


def _most(member: Member, pair: Pair, nominal: int) -> int:
    """What a cohort's members keep for themselves is no part of its quota, but they can use it."""
    return member.maximum(pair) + nominal - member.quota[pair]


def _by_resource(usage: Usage, flavor: str | None) -> dict[str, float]:
    sums = Counter[str]()
    for (its_flavor, resource), amount in usage.items():
        if flavor in (None, its_flavor):
            sums[resource] += amount
    return {resource: whole(amount) for resource, amount in sums.items()}


def _settings(queue: Queue, field: str) -> list[QuotaSetting]:
    stated = [
        QuotaSetting(each.setting(queue.path, field), getattr(each.quota, field), each.quota.name)
        for each in stated_quotas(queue)
    ]
    return stated or [QuotaSetting(f"scheduler.queues[{queue.path}].{field}", {}, DEFAULT_FLAVOR)]
