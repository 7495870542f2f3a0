"""Running a scenario for the player. A quick run is made on the spot, and a long one by a worker process."""

from functools import cache, cached_property, partial
from threading import Lock
from time import thread_time
from typing import Any
from weakref import WeakValueDictionary

from ..analysis.idle_faults import idle_faults
from ..charts.recording import Recording, chart_by_reason, record
from ..charts.streaming import packed_run, received_recording, received_run, stream_run
from ..run import Run, build
from ..scenario.checks.notes import pairing_note
from ..scenario.checks.size_rules import expected_asks
from ..scenario.checks.validation import to_data
from ..scenario.model.scenario import Scenario
from ..worker import Function, Host, OnTheSpot, Task, Tasks, Work, WorkerStopped

__all__ = [
    "Host",
    "LongRun",
    "RecentRuns",
    "RecordedRun",
    "Recording",
    "Run",
    "Task",
    "Tasks",
    "WorkerStopped",
    "pairing_note",
]

_QUICK_ASKS = 5_000
_QUICK_SECONDS = 2.0
_MOST_RUNS_KEPT = 8


class QuickRun(OnTheSpot):
    """Visitors who have equal scenarios share one, so a class that opens a preset costs a single run."""

    is_finished = True

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.run, self.scenario, self.end, self.stop_notice = run, run.scenario, run.end, run.stop_notice
        self.chart_by_reason = cache(partial(chart_by_reason, run))

    @cached_property
    def recording(self) -> Recording:
        return record(self.run)

    @cached_property
    def idle_faults(self) -> list[str]:
        return [note.message for note in idle_faults(self.run)]


class LongRun:
    """It stays in the worker that made it, and is asked there."""

    def __init__(self, scenario: Scenario, tasks: Tasks, task_name: str) -> None:
        self.scenario, self.data, self._tasks, self._task_name = scenario, to_data(scenario), tasks, task_name
        self.start()

    def start(self) -> None:
        self._tasks.drop(self._task_name)
        self.task = self._tasks.hold(self._task_name, stream_run, self.data)
        self._results: dict[str, Any] = {"progress": {"time": 0, "share": 0.0}, "idle_faults": []}

    def call(self, function: Function, argument: object = None) -> Any:
        return self.task.call(function, argument)

    def ask(self, work: Work, argument: object = None) -> Task:
        return self.task.ask(work, argument)

    def _latest(self, name: str) -> Any:
        """Each result replaces the earlier one of its name, which frees that one's memory."""
        while self.task.results:
            self._results |= (result := self.task.results.pop(0))
            if "recording" in result:
                self._results["recording"] = received_recording(result["recording"])
        return self._results.get(name)

    @property
    def is_finished(self) -> bool:
        return self.task.state == "done"

    @property
    def progress(self) -> tuple[int, float]:
        """The tick that it has reached, and roughly what share of the work is done."""
        progress = self._latest("progress")
        return progress["time"], progress["share"]

    @property
    def end(self) -> int:
        return self.progress[0]

    @property
    def recording(self) -> Recording | None:
        recording: Recording | None = self._latest("recording")
        return recording

    @property
    def stop_notice(self) -> str:
        return self._latest("stop_notice") or ""

    @property
    def idle_faults(self) -> list[str]:
        return list(self._latest("idle_faults"))

    @cached_property
    def run(self) -> Run:
        """Only once it is finished. Playing does not need it, so it stays packed until something does."""
        return received_run(self.call(packed_run))


RecordedRun = QuickRun | LongRun

_shared = WeakValueDictionary[str, QuickRun]()
_one_at_a_time = Lock()


class RecentRuns:
    """One visitor's latest runs, of which at most one is long."""

    def __init__(self, tasks: Tasks, task_name: str) -> None:
        self._tasks, self._task_name = tasks, task_name
        self._runs: list[RecordedRun] = []

    def find(self, scenario: Scenario) -> RecordedRun | None:
        found = next((each for each in self._runs if each.scenario == scenario), None)
        return found and self._keep(found)

    def start(self, scenario: Scenario) -> RecordedRun:
        return self._keep(_quick_run(scenario) or LongRun(scenario, self._tasks, self._task_name))

    def _keep(self, latest: RecordedRun) -> RecordedRun:
        """Long runs are large, so an earlier one stays only if it is finished and this one is quick."""
        others = [each for each in self._runs if each is not latest]
        staying = (
            each for each in others if isinstance(each, QuickRun) or (isinstance(latest, QuickRun) and each.is_finished)
        )
        self._runs = [latest, *staying][:_MOST_RUNS_KEPT]
        for each in others:
            if isinstance(each, LongRun) and each not in self._runs:
                each.task.cancel()
        return latest


def _quick_run(scenario: Scenario) -> QuickRun | None:
    if expected_asks(scenario) > _QUICK_ASKS:
        return None
    key = scenario.model_dump_json()
    with _one_at_a_time:
        if known := _shared.get(key):
            return known
        simulation, deadline = build(scenario), thread_time() + _QUICK_SECONDS
        while simulation.step():
            if thread_time() > deadline:
                return None
        made = _shared[key] = QuickRun(Run(simulation))
        return made
