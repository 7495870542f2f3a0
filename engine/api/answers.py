"""Answering the player's questions about one run. `Request` and `Reply` in its types.d.ts describe the data."""

from collections.abc import Mapping
from typing import Any

from ..analysis.answers import Explainer
from ..analysis.fixes.why_panel import explain, for_the_panel, stream_fixes
from ..charts.streaming import stream_chart_by_reason
from ..scenario.checks.validation import to_data
from ..scenario.editing.paths import with_settings
from ..scenario.imported.caveats import caveats
from ..scenario.model.scenario import Scenario
from ..worker import Tasks
from .runs import LongRun, QuickRun, RecordedRun

__all__ = ["Answerer"]

_FIXES_TASK, _CHART_TASK = "fixes", "chart by reason"
_AWAITED = {"headline": "This is a long run, so a worker is replaying it to find the answer.", "answers": []}


class Answerer:
    def __init__(self, recorded: RecordedRun, tasks: Tasks) -> None:
        self.recorded, self._tasks = recorded, tasks
        self._explainer: Explainer | None = None
        self._last: tuple[object, dict[str, Any]] = None, {}
        """The player repeats its question while fixes are sought, so the last answer is kept."""

    def explain(self, question: Mapping[str, Any] | None) -> dict[str, Any] | None:
        """The answers, and the fixes that a worker has proved so far. With no question, that search ends."""
        recorded = self.recorded
        if not question:
            self._tasks.drop(_FIXES_TASK)
            return None
        explanation = self._explain_now(recorded, question) if isinstance(recorded, QuickRun) else _AWAITED
        results, is_searching, failure = [], False, ""
        if isinstance(recorded, LongRun) or explanation["fixable"]:
            data = recorded.data if isinstance(recorded, LongRun) else to_data(recorded.scenario)
            task = self._tasks.keep(_FIXES_TASK, stream_fixes, {"scenario": data, "question": question})
            is_searching, results, failure = task.is_active, task.results[:], task.failure
        else:
            self._tasks.drop(_FIXES_TASK)
        latest = {name: value for result in results for name, value in result.items()}
        explanation, notes = latest.get("explained", explanation), latest.get("notes")
        return {
            "question": question,
            "headline": explanation["headline"],
            "chain": explanation.get("chain"),
            "answers": [each | {"note": notes[at] if notes else ""} for at, each in enumerate(explanation["answers"])],
            "fixes": [result["fix"] for result in results if "fix" in result],
            "searching": is_searching,
            "verdict": failure or latest.get("verdict", ""),
            "caveats": caveats(recorded.scenario),
        }

    def _explain_now(self, recorded: QuickRun, question: Mapping[str, Any]) -> dict[str, Any]:
        if self._last[0] != question:
            self._explainer = self._explainer or Explainer(recorded.run)
            noun = recorded.scenario.placement.ask_noun
            self._last = question, for_the_panel(explain(self._explainer, question), noun)
        return self._last[1]

    def chart_by_reason(self, is_wanted: bool, cluster: str = "") -> tuple[dict[str, Any] | None, bool, str]:
        """The chart of pending asks by reason, whether a worker is still making it, and why it failed if it did."""
        if not is_wanted:
            self._tasks.drop(_CHART_TASK)
            return None, False, ""
        if isinstance(self.recorded, QuickRun):
            return self.recorded.chart_by_reason(cluster), False, ""
        task = self._tasks.keep(_CHART_TASK, stream_chart_by_reason, cluster, self.recorded.task)
        is_awaited = task.is_active  # Read first, or the chart could arrive between the two.
        return next(iter(task.results), None), is_awaited, task.failure

    def with_fix(self, fix: Mapping[str, Any]) -> Scenario:
        return with_settings(self.recorded.scenario, fix["set"])
