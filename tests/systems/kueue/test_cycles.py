"""Whose turn it is, and that skipping the turns that are sure to fail changes nothing."""

from math import inf

import pytest

from engine import parse_scenario, simulate
from engine.analysis.findings import findings
from engine.run import build
from engine.simulation.events import WorkloadAdmitted
from engine.systems.kueue.policy import nomination, trees
from engine.systems.kueue.policy.scheduler import Kueue
from tests.systems.kueue.crowds import crowd
from tests.systems.kueue.test_lifecycle import admitted, run, scenario


def cohort(lent, **queues):
    listed = (f"{{path: root.all.{name}, {settings}}}" for name, settings in queues.items())
    return ", ".join([f"{{path: root.all, nominal_quota: {{cpu: {lent}}}}}", *listed])


NOTHING = "nominal_quota: {cpu: 0}"


@pytest.mark.parametrize("seed", range(10))
def test_the_log_is_the_same_as_if_every_turn_were_played(seed, monkeypatch):
    loaded = crowd(seed)
    monkeypatch.setattr(trees, "MOST_TURNS_PLAYED", 0)
    foreseen = simulate(loaded).events
    monkeypatch.setattr(trees, "MOST_TURNS_PLAYED", inf)
    assert list(foreseen) == list(simulate(loaded).events)


@pytest.mark.parametrize("seed", range(4))
def test_the_log_is_the_same_as_if_every_head_were_nominated_anew_in_each_cycle(seed, monkeypatch):
    loaded = crowd(seed)
    reused = simulate(loaded).events
    monkeypatch.setattr(Kueue, "_nominate_once", lambda self, _, head: self.nominate(head))
    assert simulate(loaded).events == reused


@pytest.mark.parametrize("seed", range(4))
def test_the_log_is_the_same_as_if_every_search_were_for_the_whole_request(seed, monkeypatch):
    loaded = crowd(seed)
    reused = simulate(loaded).events
    monkeypatch.setattr(nomination, "_is_scarce", lambda *_: False)
    assert simulate(loaded).events == reused


@pytest.mark.parametrize("seed", range(4))
def test_a_share_that_is_worked_out_without_a_workload_is_the_share_once_that_has_gone(seed):
    simulation = build(crowd(seed))
    while simulation.step(until=40_000):
        pass
    admitted = [each for each in simulation.root.admission.workloads.values() if each.usage]
    assert admitted
    for workload in admitted:
        queue, usage = workload.member, workload.usage
        foreseen = [each.share_after(queue.passed_up(usage, each, -1)) for each in queue.lineage]
        queue.remove(usage)
        assert [each.share for each in queue.lineage] == foreseen
        queue.add(usage)


def test_freed_quota_goes_to_the_head_of_a_short_queue_before_an_older_workload_deep_in_a_long_one():
    result = run(
        "name: stays, queue: root.all.a, count: 2",
        "name: ends, queue: root.all.a, count: 2, runtime: 1m",
        *(f"name: large{n}, queue: root.all.a, at: 1, resources: {{cpu: {3 + n / 100}}}" for n in range(70)),
        "name: deep, queue: root.all.a, at: 2, count: 2",
        "name: young, queue: root.all.b, at: 3, count: 2",
        queues=cohort(4, a=NOTHING, b=NOTHING),
    )
    assert (admitted(result, "young"), admitted(result, "deep")) == ([61], [])


def test_the_head_of_a_queue_that_is_past_its_limit_frees_no_quota_by_its_booking():
    over = "nominal_quota: {cpu: 2}, borrowing_limit: {cpu: 0}, queueing_strategy: StrictFIFO"
    result = run(
        "name: dumped, queue: root.all.a, count: 4, admitted_flavors: {cpu: default-flavor}",
        "name: head, queue: root.all.a, at: 1",
        "name: first, queue: root.all.b, at: 2, count: 2",
        "name: second, queue: root.all.c, at: 2, count: 2",
        queues=cohort(4, a=over, b=NOTHING, c=NOTHING),
    )
    assert (admitted(result, "first"), admitted(result, "second")) == ([2], [])


def kueue_after(seconds, *jobs, **sections):
    simulation = build(parse_scenario(scenario(*jobs, **sections)))
    while simulation.step() and simulation.clock.now < seconds * 1000:
        pass
    return simulation.root.admission


def test_a_pod_set_that_gets_no_flavor_in_one_group_counts_in_none():
    flavors = "[{name: c, nominal_quota: {cpu: 4}}, {name: g, nominal_quota: {gpu: 1}}]"
    kueue = kueue_after(
        0,
        "name: a, resources: {cpu: 1, gpu: 2}",
        admission="flavors: [{name: c}, {name: g}]",
        queues=f"{{path: root.q, flavors: {flavors}}}",
    )
    assert [kueue.nominate(each).usage for each in kueue.workloads.values()] == [{}]


def test_deactivating_a_workload_that_waits_brings_back_those_that_are_set_aside():
    jobs = "name: a, count: 5", "name: b, controller: Job, count: 6"
    kueue = kueue_after(10, *jobs, rest="actions: [{at: 10s, do: suspend, job: b}]")
    assert kueue.next_wake() == 11_000


@pytest.mark.parametrize(("stop", "first"), [("None", "near"), ("Hold", "older")])
def test_an_inactive_queue_adds_nothing_to_the_height_of_its_cohorts(stop, first):
    # Both borrow from their own cohort, and then meet at the limit of the one above.
    queues = [
        "{path: root.top, nominal_quota: {cpu: 0}}",
        "{path: root.top.a, nominal_quota: {cpu: 1}}",
        f"{{path: root.top.a.q, {NOTHING}}}",
        f"{{path: root.top.a.deep.idle, {NOTHING}, stop_policy: {stop}}}",
        "{path: root.top.b, nominal_quota: {cpu: 1}}",
        f"{{path: root.top.b.q, {NOTHING}}}",
        f"{{path: root.top.c, {NOTHING}}}",
    ]
    result = run(
        "name: holder, queue: root.top.c",
        "name: older, queue: root.top.a.q, at: 1",
        "name: near, queue: root.top.b.q, at: 1",
        queues=", ".join(queues),
    )
    assert [name for name in ("older", "near") if admitted(result, name)] == [first]


@pytest.mark.parametrize("most_turns", [0, inf])
@pytest.mark.parametrize(("strategy", "times"), [("StrictFIFO", []), ("BestEffortFIFO", [1])])
def test_a_workload_that_breaks_a_limit_range_blocks_only_a_strict_queue(strategy, times, most_turns, monkeypatch):
    monkeypatch.setattr(trees, "MOST_TURNS_PLAYED", most_turns)
    queue = f"{{path: root.q, nominal_quota: {{cpu: 4}}, queueing_strategy: {strategy}}}"
    result = run("name: broken, breaks_limit_range: true", "name: alike, at: 1", queues=queue, rest="duration: 1h")
    assert (admitted(result, "broken"), admitted(result, "alike")) == ([], times)
    found = {each.code: each.text for each in findings(result)}
    assert "LimitRange" in found["never_admitted"]
    assert ("LimitRange" in found.get("blocked_head", "")) == (not times)


@pytest.mark.parametrize("most_turns", [0, inf])
def test_quota_that_a_victim_frees_behind_a_lending_limit_goes_to_a_later_head_of_the_cycle(most_turns, monkeypatch):
    monkeypatch.setattr(trees, "MOST_TURNS_PLAYED", most_turns)
    queues = [
        "{path: root.all.lender, nominal_quota: {cpu: 2}}",
        "{path: root.all.lab, nominal_quota: {cpu: 0}, lending_limit: {cpu: 0}}",
        "{path: root.all.lab.a, nominal_quota: {cpu: 4}, borrowing_limit: {cpu: 0},"
        " within_cluster_queue: LowerPriority}",
        f"{{path: root.all.lab.b, {NOTHING}}}",
        f"{{path: root.all.lab.c, {NOTHING}}}",
    ]
    result = run(
        "name: victim, queue: root.all.lab.a, resources: {cpu: 4}",
        "name: owner, queue: root.all.lender, at: 1, resources: {cpu: 2}, workload_priority: 2",
        "name: preemptor, queue: root.all.lab.a, at: 1, workload_priority: 1",
        "name: first, queue: root.all.lab.b, at: 1",
        "name: second, queue: root.all.lab.c, at: 1",
        queues=", ".join(queues),
        rest="duration: 10s",
    )
    in_order = [each.workload for each in result.events if isinstance(each, WorkloadAdmitted)]
    assert in_order == ["victim", "owner", "first", "second", "preemptor"]
