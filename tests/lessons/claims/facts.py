"""What the claims about a lesson are worked out from: its runs, and a few facts that no run can give."""

from functools import cached_property

from engine.lessons.exercises import Exercise
from engine.notation.durations import format_duration
from engine.run import simulate
from engine.scenario.editing.paths import get_setting, with_settings
from engine.simulation.events import AskEnded, NodeLaunched, NodeReady
from tests.support import events_of

RELEASES = {
    "the Ray that was run for comparison": "1.3.0",
    "first Ray with the schema that the thread quotes": "1.2",
    "fix of YUNIKORN-2270": "v1.5.0",
    "YuniKorn that the model follows": "v1.8.0",
    "report of YUNIKORN-2950": "v1.5.2",
    "first without YUNIKORN-2950": "v1.6.0",
}
"""From the projects' source at those tags."""


def clock(ticks):
    return format_duration(ticks / 1000)


class Facts:
    """About one run: that of the lesson's scenario, or of another that comes from it."""

    def __init__(self, lesson, scenario=None):
        self.lesson, self.scenario = lesson, scenario or lesson.scenario

    def variant(self, name):
        return Facts(self.lesson, self.lesson.scenario_of(name))

    def but(self, settings):
        return Facts(self.lesson, with_settings(self.scenario, settings))

    def solution(self):
        (stop,) = [stop for stop in self.lesson.stops if stop.change]
        exercise = Exercise(stop.change, self.lesson.scenario_of(stop.variant))
        return Facts(self.lesson, exercise.scenario(exercise.solution))

    def stop(self, title):
        return next(stop for stop in self.lesson.stops if stop.title == title)

    def shown(self, title):
        """The time on the screen at a stop."""
        return format_duration(self.stop(title).at)

    def revealed(self, title):
        return format_duration(self.stop(title).predict.reveal.at)

    def __getitem__(self, path):
        """A setting, spelt as a lesson spells it."""
        value = get_setting(self.scenario, path)
        return int(value) if isinstance(value, float) and value.is_integer() else value

    @cached_property
    def run(self):
        return simulate(self.scenario)

    def pool(self, at):
        (figures,) = self.run.snapshot(at)["pools"].values()
        return figures

    def nodes(self, at):
        return self.pool(at)["ready"]

    def queue(self, at, path="root"):
        return self.run.snapshot(at)["queues"][path]

    def cost(self):
        return f"${self.run.summary()['cost']:.2f}"

    def launches(self):
        """How many nodes are launched at each time at which any is."""
        initial = {event.node for event in events_of(self.run, NodeReady, time=0)}
        times = [event.time for event in events_of(self.run, NodeLaunched) if event.node not in initial]
        return [times.count(time) for time in dict.fromkeys(times)]

    def last(self, kind, **fields):
        return events_of(self.run, kind, **fields)[-1].time

    def done_at(self):
        """When the last ask ends, of a run in which all do."""
        assert self.queue(None)["pending"] == self.queue(None)["running"] == 0
        return clock(self.last(AskEnded))
