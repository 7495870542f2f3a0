"""Every fix is applied as a user would apply it, and what its words promise is read off the snapshots of that run."""

import re
import shlex
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import simulate
from engine.analysis.answers import Explainer
from engine.analysis.fixes import find_fixes
from engine.notation.durations import parse_duration, ticks
from engine.scenario.editing.paths import parse_assignment, with_settings
from engine.simulation.events import AskPlaced, NodeLaunched, NodeRemoved
from tests.simulation.test_fault_properties import troubled
from tests.simulation.test_properties import every_pairing
from tests.strategies import scenarios
from tests.systems.ray.autoscaler.test_properties import random_scenario

PROMISE = re.compile(
    r"(?:all )?([\d,]+|both|the) (?:.*? by (\w[\w.]*\w) (?:instead|\()|.*(?:never launched|the start))"
)
MONEY = re.compile(r"\$([\d,.]*\d) (more|less)")


class History:
    def __init__(self, run, times):
        self.run, self.times = run, times
        self.snapshots = run.snapshots(time / 1000 for time in times)

    def total(self, count):
        """Summed over time, in seconds."""
        spans = (later - time for time, later in pairwise(self.times))
        return sum(count(snapshot) * span for snapshot, span in zip(self.snapshots, spans, strict=False)) / 1000

    def at_end(self, count):
        return count(self.snapshots[-1])


def applied(run, fix):
    words = shlex.split(fix.flags)
    assert set(words[::2]) == {"--set"}
    changed = with_settings(run.scenario, dict(map(parse_assignment, words[1::2])))
    assert changed == with_settings(run.scenario, fix.set) != run.scenario
    after = simulate(changed)
    times = sorted({0, run.end, *(event.time for event in (*run.events, *after.events))})
    return History(run, times), History(after, times)


def promise(fix):
    count, deadline = PROMISE.match(fix.gain).groups()
    return {"the": 1, "both": 2}.get(count) or int(count.replace(",", "")), ticks(parse_duration(deadline or 0))


def check_it_asks_for_no_less(before, after):
    def work(scenario):
        jobs = [(job.name, job.at, job.count, job.runtime, job.repeat, job.resources) for job in scenario.jobs]
        return scenario.duration, scenario.seed, jobs

    assert work(after.run.scenario) == work(before.run.scenario)
    for job in before.run.scenario.jobs:
        fates = ("rejected", "cancelled", *(("preempted", "evicted") if job.on_preempt == "drop" else ()))
        lost = [sum(each.snapshots[-1]["jobs"][job.name][fate] for fate in fates) for each in (before, after)]
        assert lost[1] <= lost[0]


def check_the_price(fix, before, after, asker=None):
    amount, direction = money.groups() if (money := MONEY.search(fix.gain)) else ("0", "more")
    stated = float(amount.replace(",", "")) * (1 if direction == "more" else -1)
    difference = after.run.summary()["cost"] - before.run.summary()["cost"]
    assert stated == pytest.approx(difference, abs=0.00501 if abs(stated) < 10 else 0.501)
    if not fix.others.startswith("But"):
        for name, tally in before.snapshots[-1]["jobs"].items():
            waits = [
                each.total(lambda snapshot, job=name: snapshot["jobs"][job]["pending"]) for each in (before, after)
            ]
            assert name == asker or waits[1] - waits[0] <= sum(tally.values()) / 2


def check_better(before, after, count):
    figures = [(each.total(count), each.at_end(count)) for each in (before, after)]
    assert figures[1] != figures[0]
    assert all(new <= old + 1e-9 for old, new in zip(*figures, strict=True))


def check_asks_start(run, fix, job, time):
    before, after = applied(run, fix)
    count, deadline = promise(fix)
    tally = run.snapshot(time / 1000)["jobs"][job]
    placed = (event for event in after.run.events if isinstance(event, AskPlaced) and event.job == job)
    started = sum(event.time <= deadline and not event.placeholder for event in placed)
    assert 0 < count <= tally["pending"]
    assert started >= tally["running"] + tally["completed"] * (not tally["restarted"]) + count
    check_better(before, after, lambda snapshot: snapshot["jobs"][job]["pending"])
    check_it_asks_for_no_less(before, after)
    check_the_price(fix, before, after, job)


def check_nodes_go(run, fix, pool, time):
    def size(snapshot):
        return snapshot["pools"][pool]["ready"] + snapshot["pools"][pool]["booting"]

    before, after = applied(run, fix)
    count, deadline = promise(fix)
    changes = (event for event in after.run.events if isinstance(event, NodeLaunched | NodeRemoved))
    moments = {time, *(event.time for event in changes if time < event.time <= deadline)}
    least = min(map(size, after.run.snapshots(moment / 1000 for moment in moments)))
    assert least <= size(run.snapshot(time / 1000)) - count or "cheaper" in fix.gain
    saving = before.run.summary()["cost"] - after.run.summary()["cost"]
    assert saving > -0.01
    if saving < 0.01:
        check_better(before, after, size)
    check_it_asks_for_no_less(before, after)
    check_the_price(fix, before, after)


def check_fixes(run, time):
    """For the job that has most pending, and for the first pool. It returns how many fixes it checked."""
    explainer, tallies = Explainer(run), run.snapshot(time / 1000)["jobs"]
    job, pool = max(tallies, key=lambda name: tallies[name]["pending"]), run.scenario.pools[0].name
    questions = [(explainer.pool, pool, check_nodes_go)]
    questions += [(explainer.job, job, check_asks_start)] * bool(tallies[job]["pending"])
    checked = 0
    for ask, name, check in questions:
        fixes_by_code = find_fixes(run, ask(name, time))
        assert all(bool(for_answer.fixes) != bool(for_answer.note) for for_answer in fixes_by_code)
        for fix in {fix.flags: fix for for_answer in fixes_by_code for fix in for_answer.fixes}.values():
            check(run, fix, name, time)
            checked += 1
    return checked


@every_pairing
def test_each_fix_has_its_stated_effect_when_applied(pairing):
    checked = []

    @settings(max_examples=settings().max_examples // 6)
    @given(scenarios(*pairing) | scenarios(*pairing).flatmap(troubled), st.sampled_from([50_000, 3000, 21_000, 95_000]))
    def check(scenario, time):
        run = simulate(scenario)
        checked.append(0 if run.stopped_early else check_fixes(run, time))

    check()
    assert sum(checked) >= 3


def test_each_fix_has_its_stated_effect_under_every_ray_release():
    runs = [simulate(random_scenario(seed, 200)) for seed in range(settings().max_examples // 2)]
    assert sum(check_fixes(run, 45_000) for run in runs if not run.stopped_early) >= 10
