"""What a scenario remembers of its backtest."""

from typing import Annotated

from pydantic import Field

from ...notation.fields import Duration, Number, Section, Text, setting

POOR_COST, POOR_WAIT = 0.10, 0.25
"""A larger error makes a backtest poor. The first is also for node-hours and for a queue's use."""

_Error = Annotated[Number, Field(ge=-1, le=10**12)]


class BacktestRecord(Section):
    """How the scenario's run compared with a real cluster. An error of 0.04 means that the run gave 4% too much."""

    duration: Duration = setting("Time judged", "For how long the cluster was observed, without the gaps.")
    cost: _Error | None = setting("Error in cost", "The error in cost. Empty if cost was not observed.", None)
    node_hours: _Error | None = setting("Error in node-hours", "The error in node-hours.", None)
    wait_p95: _Error | None = setting("Error in p95 wait", "The error in the whole cluster's p95 wait.", None)
    queue_use: _Error | None = setting(
        "Error in a queue's use",
        "The largest error in the resource-hours of a queue that has 5% or more of them.",
        None,
    )
    observed_wait_p95: Duration | None = setting("Observed p95 wait", "The p95 wait in the real cluster.", None)
    nodes_were_given: bool = setting("Nodes were given", "The run had no autoscaler, so it predicted no nodes.", False)
    fingerprints: dict[Text, Text] = setting(
        "Fingerprints", "One for each part of the scenario as it was run, by which later changes are noticed.", {}
    )

    @property
    def is_poor(self) -> bool:
        amounts = (self.cost, self.node_hours, self.queue_use)
        return any(abs(error or 0) > POOR_COST for error in amounts) or abs(self.wait_p95 or 0) > POOR_WAIT
