"""Answering the player's questions about one run. `Request` and `Reply` in its types.d.ts describe the data."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..analysis.answers import Explainer
from ..analysis.fixes.why_panel import explain, explain_for_panel, for_the_panel, stream_fixes, stream_fixes_afresh
from ..charts.recording import ADDITIONS
from ..charts.streaming import stream_addition, stream_chart_by_reason
from ..scenario.checks.validation import to_data
from ..scenario.editing.paths import with_settings
from ..scenario.imported.caveats import caveats
from ..scenario.model.scenario import Scenario
from ..worker import Task, Tasks, Work, WorkerStopped
from .runs import LongRun, QuickRun, RecordedRun

__all__ = ["Answerer"]

_FIXES_TASK, _CHART_TASK, _ADDITION_TASK = "fixes", "chart by reason", "addition"
_AWAITED = "This is a long run. The answer comes as soon as the run is finished."
_UNFINISHED = "This run has stopped. Run it again for an answer."


class Awaited(NamedTuple):
    result: Any = None
    is_coming: bool = False
    failure: str = ""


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
        explanation = self._explain(question)
        results, is_searching, failure = [], False, ""
        if explanation.get("fixable"):
            task = self._search(question)
            is_searching, results, failure = task.is_active, task.results[:], task.failure
        latest = {name: value for result in results for name, value in result.items()}
        notes = latest.get("notes")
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

    def _explain(self, question: Mapping[str, Any]) -> dict[str, Any]:
        recorded = self.recorded
        if isinstance(recorded, LongRun) and not recorded.is_finished:
            self._tasks.drop(_FIXES_TASK)
            return {"headline": _AWAITED if recorded.task.is_active else _UNFINISHED, "answers": []}
        if self._last[0] != question:
            self._tasks.drop(_FIXES_TASK)  # First, so that the answer has the worker to itself.
            try:
                self._last = question, self._answer(question)
            except WorkerStopped as error:
                return {"headline": str(error), "answers": []}
        return self._last[1]

    def _answer(self, question: Mapping[str, Any]) -> dict[str, Any]:
        if isinstance(self.recorded, LongRun):
            return dict(self.recorded.host.call(explain_for_panel, question))
        # Visitors share a quick run, but each is at a moment of their own.
        self._explainer = self._explainer or Explainer(self.recorded.run)
        return for_the_panel(explain(self._explainer, question), self.recorded.scenario.placement.ask_noun)

    def _search(self, question: Mapping[str, Any]) -> Task:
        if isinstance(self.recorded, LongRun):
            return self._tasks.keep(_FIXES_TASK, stream_fixes, question, self.recorded.host)
        order = {"scenario": to_data(self.recorded.scenario), "question": question}
        return self._tasks.keep(_FIXES_TASK, stream_fixes_afresh, order)

    def chart_by_reason(self, is_wanted: bool, cluster: str = "") -> Awaited:
        """The chart of pending asks by reason."""
        if is_wanted and isinstance(self.recorded, QuickRun):
            return Awaited(self.recorded.chart_by_reason(cluster))
        return self._from_worker(_CHART_TASK, stream_chart_by_reason, cluster if is_wanted else None)

    def addition(self, name: str) -> Awaited:
        """A part that a long run's recording lacks, or with no name, nothing."""
        return self._from_worker(_ADDITION_TASK, stream_addition, name if name in ADDITIONS else None)

    def _from_worker(self, task_name: str, work: Work, argument: str | None) -> Awaited:
        if argument is None or not isinstance(self.recorded, LongRun):
            self._tasks.drop(task_name)
            return Awaited()
        task = self._tasks.keep(task_name, work, argument, self.recorded.host)
        is_coming = task.is_active  # Read first, or the result could arrive between the two.
        return Awaited(next(iter(task.results), None), is_coming, task.failure)

    def with_fix(self, fix: Mapping[str, Any]) -> Scenario:
        return with_settings(self.recorded.scenario, fix["set"])
