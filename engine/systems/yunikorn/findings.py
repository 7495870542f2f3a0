"""The finding that only YuniKorn has, a queue's usage counter that is wrong, and its preemption delay."""

from collections.abc import Iterator

from ...analysis.figures import Measurements
from ...analysis.findings.finding import Finding, SystemFindings, clock
from ...notation.durations import parse_go_duration, ticks
from ...notation.phrases import counted
from ...notation.quantities import describe_resources
from ...registry import Feature
from ...scenario.model.queues import lineage
from ...simulation.causes import ReleaseLost, SchedulerRestarted
from ...simulation.events import Noted
from ...simulation.vectors import Vector, plus
from .queue_properties import inherited, value_of


class YuniKornFindings(SystemFindings):
    def own_findings(self, measured: Measurements) -> Iterator[Finding]:
        """YUNIKORN-2950, by leaf queue. The counters of its ancestors are wrong by as much."""
        space, jobs = measured.ledger.space, measured.ledger.jobs
        leaks: dict[str, list[tuple[int, int, Vector]]] = {}
        now: dict[str, tuple[int, Vector]] = {}
        for event in measured.run.events if measured.run.scenario.has(Feature.HISTORICAL_BUGS) else ():
            if isinstance(event, Noted) and isinstance(event.cause, ReleaseLost):
                leaf = event.cause.queues[0]
                pods, amounts = now.get(leaf, (0, space.zero))
                now[leaf] = pods + 1, plus(amounts, jobs[event.cause.job].amounts)
                leaks.setdefault(leaf, []).append((event.time, *now[leaf]))
            elif isinstance(event, Noted) and isinstance(event.cause, SchedulerRestarted):
                now.clear()
        peaks = {leaf: max(history, key=lambda each: each[1]) for leaf, history in leaks.items()}
        for leaf, (time, pods, amounts) in sorted(peaks.items(), key=lambda each: -each[1][1]):
            ending = "was still wrong at the end of the run" if leaf in now else "was corrected when YuniKorn restarted"
            yield Finding(
                "phantom_usage",
                f"{leaf} reported {describe_resources(space.nonzero(amounts))} more than it really used",
                f"The queue's usage counter began to miss releases at {clock(leaks[leaf][0][0])}. By {clock(time)} it "
                f"included {counted(pods, 'pod')} that had ended, and such pods count against the queue's limit and "
                f"guarantee. The counter {ending}.",
                time,
                queue=leaf,
            )

    def preemption_delay(self, measured: Measurements, queue: str) -> int:
        tree = measured.run.scenario.queue_tree()
        above = inherited(tree[path].properties for path in reversed(lineage(queue)[1:]))
        return ticks(parse_go_duration(value_of("preemption.delay", above | tree[queue].properties)) or 0)
