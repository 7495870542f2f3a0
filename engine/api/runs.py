"""Running a scenario for the player. A quick run is made on the spot, and a long one by a worker process."""

from collections.abc import Collection
from functools import cache, cached_property, partial
from itertools import count
from threading import Lock
from time import monotonic, sleep, thread_time
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

from ..analysis.idle_faults import idle_faults
from ..charts.recording import Recording, chart_by_reason, record
from ..charts.streaming import received_recording, stream_run
from ..notation.limits import MAX_HELD_RUNS
from ..run import Run, build
from ..scenario.checks.notes import pairing_note
from ..scenario.checks.size_rules import expected_asks
from ..scenario.checks.validation import to_data
from ..scenario.model.scenario import Scenario
from ..worker import Holder, Host, OnTheSpot, Task, Tasks

__all__ = [
    "LongRun",
    "RecentRuns",
    "RecordedRun",
    "Recording",
    "Task",
    "Tasks",
    "pairing_note",
    "whole_recording",
]

_QUICK_ASKS = 5_000
_QUICK_JOBS = 1_000
_QUICK_SECONDS = 1.0
"""Of processor time. Meanwhile other visitors are served at half the speed."""
_FIRST_CHARTS_SECONDS = 2.0
_MOST_RUNS_KEPT = 12
_MADE_ROOM = "The server dropped this run to make room for newer ones. Your scenario is as it was."


def whole_recording(run: Run) -> Recording:
    """For a player that cannot ask for what a long run's `recording` lacks."""
    return run.kept(record)


class QuickRun:
    """Visitors who have equal scenarios share one, so a class that opens a preset costs a single run."""

    is_finished = True

    def __init__(self, run: Run) -> None:
        self.host: Host = OnTheSpot(run)
        self.run, self.scenario, self.end, self.stop_notice = run, run.scenario, run.end, run.stop_notice
        self.chart_by_reason = cache(partial(chart_by_reason, run))

    @cached_property
    def recording(self) -> Recording:
        return whole_recording(self.run)

    @cached_property
    def idle_faults(self) -> list[str]:
        return [note.message for note in idle_faults(self.run)]


class _HeldRuns:
    """The workers of all visitors' long runs. Past the limit, the finished ones that were used longest ago end."""

    def __init__(self) -> None:
        self._holders, self._lock = WeakKeyDictionary[Holder, None](), Lock()

    def note_use(self, holder: Holder) -> None:
        with self._lock:
            self._holders.pop(holder, None)
            self._holders[holder] = None
            finished = [each for each in self._holders if each.state == "done"]
        for each in finished[:-MAX_HELD_RUNS]:
            each.give_up(_MADE_ROOM)


_held_runs = _HeldRuns()


class LongRun:
    """It stays in the worker that made it, and is asked there."""

    def __init__(self, scenario: Scenario, tasks: Tasks, task_name: str) -> None:
        self.scenario, self._tasks, self._task_name = scenario, tasks, task_name
        self._reading = Lock()
        """A drawing of the page that is being stopped can overlap with the next."""
        self.start()

    def start(self) -> None:
        with self._reading:
            self.task = self._tasks.hold(self._task_name, stream_run, to_data(self.scenario))
            self._results: dict[str, Any] = {"progress": {"time": 0, "share": 0.0}, "idle_faults": []}
        self._charts_due = monotonic() + _FIRST_CHARTS_SECONDS

    def wait_for_charts(self) -> None:
        """Only just after its start. A page that drew itself without them would have to be drawn again."""
        while not self.recording and self.task.is_active and monotonic() < self._charts_due:
            sleep(0.02)

    @property
    def host(self) -> Host:
        """Another after each start, so that what the last one failed to answer is asked again."""
        _held_runs.note_use(self.task)
        return self.task

    def _latest(self, name: str) -> Any:
        """Each result replaces the earlier one of its name, which frees that one's memory."""
        with self._reading:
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


RecordedRun = QuickRun | LongRun


class _Trial:
    """Tries a scenario in the server, once for all the visitors who have it. Only they wait for the outcome."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._lock, self._is_tried = scenario, Lock(), False
        self._outcome: QuickRun | None = None

    def quick_run(self) -> QuickRun | None:
        with self._lock:
            if not self._is_tried:
                self._outcome, self._is_tried = _within_the_time(self._scenario), True
            return self._outcome


_trials = WeakValueDictionary[str, _Trial]()
_finding_a_trial = Lock()


def _trial_of(scenario: Scenario) -> _Trial | None:
    """None for a scenario that is plainly long."""
    if len(scenario.jobs) > _QUICK_JOBS or expected_asks(scenario) > _QUICK_ASKS:
        return None
    key = scenario.model_dump_json()
    with _finding_a_trial:
        return _trials.setdefault(key, _Trial(scenario))


def _within_the_time(scenario: Scenario) -> QuickRun | None:
    deadline = thread_time() + _QUICK_SECONDS

    def check_the_time(_: object = None) -> None:
        if thread_time() > deadline:
            raise TimeoutError

    simulation = build(scenario)
    simulation.root.log.observe(check_the_time)  # One step can be long, when thousands of pods arrive together.
    try:
        while simulation.step():
            check_the_time()
    except TimeoutError:
        return None
    return QuickRun(Run(simulation))


class _Recent(NamedTuple):
    run: RecordedRun
    task_name: str
    trial: _Trial | None
    """Held so that other visitors find it."""


class RecentRuns:
    """One visitor's latest runs. Each long one takes a worker and much memory, so few of those stay."""

    def __init__(self, tasks: Tasks) -> None:
        self._tasks, self._numbers = tasks, count()
        self._runs: list[_Recent] = []

    def find(self, scenario: Scenario, keep: Collection[Scenario] = ()) -> RecordedRun | None:
        """`keep` are the scenarios whose runs are wanted beside this one."""
        found = next((each for each in self._runs if each.run.scenario == scenario), None)
        return found and self._put_first(found, keep)

    def start(self, scenario: Scenario, keep: Collection[Scenario] = ()) -> RecordedRun:
        trial, name = _trial_of(scenario), f"run {next(self._numbers)}"
        run = (trial and trial.quick_run()) or LongRun(scenario, self._tasks, name)
        return self._put_first(_Recent(run, name, trial), keep)

    def _put_first(self, latest: _Recent, keep: Collection[Scenario]) -> RecordedRun:
        """Of the long runs that are not wanted, the last one stays if it is finished and this one is quick."""
        staying, has_room = [latest], isinstance(latest.run, QuickRun)
        for each in (each for each in self._runs if each is not latest):
            if each.run.scenario in keep or (isinstance(each.run, QuickRun) and len(staying) < _MOST_RUNS_KEPT):
                staying.append(each)
            elif isinstance(each.run, LongRun) and each.run.is_finished and has_room:
                staying.append(each)
                has_room = False
            else:
                self._tasks.drop(each.task_name)
        self._runs = staying
        if isinstance(latest.run, LongRun):
            _held_runs.note_use(latest.run.task)
        return latest.run
