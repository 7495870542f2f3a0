"""Kueue's answers to "why?". They read its queues, and call the same checks as its scheduling cycle."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from .....simulation.decisions import Admit, Decision, EvictWorkload
from .....simulation.reasons import JobReason, Reason
from .....simulation.state import JobState
from ..scheduler import Kueue
from ..workloads import State, Workload
from .moment import Moment
from .why_chosen import why_these_flavors, why_this_victim
from .why_held import admitted_unplaced, circumstances, why_held
from .why_no_preemption import why_no_preemption


class ExplainedKueue(Kueue):
    """The policy as a run gets it. The answers depend on the scheduler, which so need not know of them."""

    def explainer(self) -> "Explainer":
        return Explainer(self)


class Explainer:
    def __init__(self, kueue: Kueue) -> None:
        self._kueue = kueue

    def why_held(self, held: Sequence[JobReason]) -> Iterator[JobReason]:
        moment = Moment(self._kueue)
        for each in held:
            found = list(why_held(moment, moment.workload_of(each))) or [each.reason]
            yield from (JobReason(each.job, each.asks, reason) for reason in found)

    def circumstances(self, held: Sequence[JobReason]) -> Iterator[JobReason]:
        return self._for_those_in_line(held, circumstances)

    def why_no_preemption(self, held: Sequence[JobReason]) -> Iterator[JobReason]:
        return self._for_those_in_line(held, why_no_preemption)

    def _for_those_in_line(
        self, held: Sequence[JobReason], ask: Callable[[Moment, Workload], Iterable[Reason]]
    ) -> Iterator[JobReason]:
        moment = Moment(self._kueue)
        for each in held:
            workload = moment.workload_of(each)
            if workload.wanted and moment.queue_of(workload).is_active:
                yield from (JobReason(each.job, each.asks, reason) for reason in ask(moment, workload))

    def admitted_but_pending(self, jobs: Mapping[JobState, int]) -> Iterator[JobReason]:
        moment = Moment(self._kueue)
        admitted: dict[JobState, list[Workload]] = {job.listed: [] for job in jobs}
        for workload in self._kueue.workloads.values():
            for job in workload.admitted_pods if workload.state is State.ADMITTED else ():
                if job in admitted:
                    admitted[job].append(workload)
        for job, left in jobs.items():
            for workload in admitted[job.listed]:
                if (found := admitted_unplaced(moment, workload, job)) and (pods := min(found.asks, left)):
                    left -= pods
                    yield found._replace(asks=pods)

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterator[Reason]:
        if isinstance(decision, Admit | EvictWorkload) and (
            nomination := self._kueue.nominations.get(decision.workload)
        ):
            if isinstance(decision, Admit):
                yield from why_these_flavors(Moment(self._kueue), nomination)
            else:
                yield why_this_victim(Moment(self._kueue), nomination, decision)
