"""What a comparison needs of one run. It holds no log, so a worker can send it to the dashboard."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...run import Run
from ...scenario.model.scenario import Scenario
from ..figures import Measurements
from ..findings import Finding, findings_in
from ..splits import Splits


@dataclass(frozen=True, eq=False)
class Result:
    scenario: Scenario
    figures: dict[str, Any]
    findings: list[Finding]
    splits: Splits
    stop_notice: str | None
    stopped_early: bool
    has_layers: bool
    is_observed: bool
    limitations: Sequence[str]

    @classmethod
    def of(cls, run: Run) -> "Result":
        measured = Measurements(run)
        return cls.with_figures(run, measured.figures(), findings_in(measured))

    @classmethod
    def with_figures(cls, run: Run, figures: dict[str, Any], findings: list[Finding]) -> "Result":
        facts = run.stop_notice, run.stopped_early, run.has_layers, run.is_observed, run.limitations
        return cls(run.scenario, figures, findings, run.kept(Splits.of), *facts)
