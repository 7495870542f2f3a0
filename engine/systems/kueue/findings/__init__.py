"""What to point out after a run under Kueue."""

from collections.abc import Iterator

from ....analysis.figures import Measurements
from ....analysis.findings.finding import Finding, SystemFindings
from .history import AdmissionHistory
from .quota import quota_beyond_nodes, quota_not_lent
from .waiting import left_unplaced, preemption_loops, stuck_in_queues, timed_out


class KueueFindings(SystemFindings):
    def own_findings(self, measured: Measurements) -> Iterator[Finding]:
        history = AdmissionHistory(measured)
        for check in (stuck_in_queues, timed_out, preemption_loops, left_unplaced, quota_beyond_nodes, quota_not_lent):
            yield from check(history)
