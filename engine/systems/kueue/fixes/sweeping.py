"""Which of Kueue's settings a sweep offers."""

from collections.abc import Collection, Iterator

from ....analysis.sweeps.sweepable_settings import SweepableSetting, Sweeping, amount_setting
from ....notation.fields import Section
from ....notation.phrases import uncapitalised
from ....scenario.model.admission import Admission
from ....scenario.model.queues import Queue
from ....scenario.model.scenario import Scenario
from ....simulation.causes import Cause
from ..causes import Preempted
from ..queue_tree import cohort_of, cohorts, stated_quotas
from ..settings import PODS_READY_FIELDS, QUOTA_FIELDS, FlavorQuota, KueueQueueSettings, KueueSettings

_FACTS = ("is_cohort", "missing", "created_ago", "admitted_ago", "bypasses_kueue", "pod_by_pod")


class KueueSweeping(Sweeping):
    switches = ("fair_sharing", "pods_ready_timeout")

    def queue_settings(self, scenario: Scenario, queue: Queue) -> Iterator[SweepableSetting]:
        """Only a member of a cohort can have limits."""
        for stated in stated_quotas(queue):
            owner = f"{queue.path}, flavor {stated.quota.name}" if stated.location else queue.path
            for name in QUOTA_FIELDS if cohort_of(queue.path, cohorts(scenario.scheduler.queues)) else QUOTA_FIELDS[:1]:
                field, amounts = FlavorQuota.model_fields[name], getattr(stated.quota, name)
                label = f"{owner}: {uncapitalised(field.title or name)}"
                whole = SweepableSetting(stated.setting(queue.path, name), label, field.description or "", None, ())
                for resource, nominal in stated.quota.nominal_quota.items():
                    most = nominal if name == "lending_limit" else None
                    yield amount_setting(whole, resource, amounts.get(resource), most)

    def fields_not_offered(self, scenario: Scenario, section: Section) -> Collection[str]:
        if isinstance(section, Admission):
            return ("kind", "preemption_strategies")
        if isinstance(section, Queue) and section.path in cohorts(scenario.scheduler.queues):
            return KueueQueueSettings.model_fields.keys() - {"weight"}
        if isinstance(section, Queue):
            own = KueueQueueSettings.of(section)
            if not own.when_can_borrow == own.when_can_preempt == "TryNextFlavor":  # Kueue would refuse it.
                return (*_FACTS, *QUOTA_FIELDS, "flavor_preference")
        return (*_FACTS, *QUOTA_FIELDS)

    def fields_not_read(self, scenario: Scenario, section: Section) -> Collection[str]:
        settings = KueueSettings.of(scenario.admission)
        if isinstance(section, Queue):
            return () if settings.fair_sharing else ("weight",)
        if isinstance(section, Admission):
            unread = PODS_READY_FIELDS if settings.pods_ready_timeout == "never" else ()
            return unread if settings.fair_sharing else (*unread, "preemption_strategies")
        return ()

    def claiming_queue(self, cause: Cause) -> str | None:
        return cause.preemptor_queue if isinstance(cause, Preempted) and cause.reason == "InCohortReclamation" else None
