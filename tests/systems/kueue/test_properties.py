"""What holds for any scenario under Kueue. The checks of the log share no code with the policy."""

from collections import Counter, defaultdict
from itertools import groupby
from math import inf
from operator import attrgetter
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import simulate, with_settings
from engine.scenario.checks.validation import to_data
from engine.scenario.model.actions import SetQueue
from engine.scenario.model.cluster import AutoscalerKind
from engine.simulation import events as e
from tests.analysis.answers.test_properties import check_every_ask_and_node_has_an_answer
from tests.support import events_of, run_checked
from tests.systems.kueue.strategies import scenarios

AUTOSCALERS = get_args(AutoscalerKind)
a_fifth = settings(max_examples=max(settings().max_examples // 5, 1))
few = settings(max_examples=max(settings().max_examples // 16, 1))


def excess(tree, used, flavor, resource):
    """How far each queue and cohort is past the most that it may draw on."""
    found = {}

    def stated(path, field, default):
        quotas = (each for each in tree[path].flavors if each.name == flavor)
        return next((getattr(each, field).get(resource, default) for each in quotas), default)

    def offered_and_drawn(path):
        below = [offered_and_drawn(each) for each in tree if each.rpartition(".")[0] == path]
        quota = stated(path, "nominal_quota", 0) + sum(offered for offered, _ in below)
        usage = used[path, flavor, resource] + sum(drawn for _, drawn in below)
        found[path] = max(usage - quota - (stated(path, "borrowing_limit", inf) if path.count(".") > 1 else 0), 0)
        offered = min(quota, stated(path, "lending_limit", inf))
        return offered, max(usage - (quota - offered), 0)

    for top in (path for path in tree if path.count(".") == 1):
        offered_and_drawn(top)
    return found


def check_limits(run):
    """A lowered quota can leave a queue past its limit, so the check is that no admission takes one further past."""
    tree, used, holdings = run.scenario.queue_tree(), Counter(), defaultdict(Counter)
    for event in run.events:
        match event:
            case e.ActionTaken(action=SetQueue() as action):
                tree[action.queue] = action.applied_to(tree[action.queue])
            case e.WorkloadAdmitted():
                for flavor, resource, amount in event.quota:
                    before = excess(tree, used, flavor, resource)
                    used[event.queue, flavor, resource] += amount
                    holdings[event.workload][event.queue, flavor, resource] += amount
                    assert excess(tree, used, flavor, resource) == before, event
            case e.WorkloadEvicted() | e.QuotaReleased(is_all=True):
                used.subtract(holdings.pop(event.workload, {}))
            case e.QuotaReleased():
                freed = {(event.queue, flavor, resource): amount for flavor, resource, amount in event.quota}
                used.subtract(freed)
                holdings[event.workload].subtract(freed)


def check_whole(run):
    """After each instant, a workload has no pod that is held or else none that is not, and quota for those it has."""
    jobs = {job.name: job for job in run.scenario.jobs}
    is_whole = {name: not (job.pod_by_pod or job.controller == "Deployment") for name, job in jobs.items()}
    pods, held, placed, cpus, flavors = defaultdict(dict), set(), set(), Counter(), {}
    labels = {event.node: event.labels for event in events_of(run, e.NodeLaunched)}
    workload_of, is_admitted = {}, defaultdict(bool)
    for _, instant in groupby(run.events, attrgetter("time")):
        for event in instant:
            match event:
                case e.AsksSubmitted() if is_whole[event.job]:
                    workload_of |= dict.fromkeys(event.asks, event.submission)
                    pods[event.submission] |= dict.fromkeys(event.asks, jobs[event.job])
                case e.AsksHeld():
                    held = held | set(event.asks) if event.held else held - set(event.asks)
                case e.AskPlaced() if event.ask in workload_of:
                    placed.add(event.ask)
                    assert labels[event.node]["pool"] == flavors[workload_of[event.ask]][event.job]["cpu"], event
                case e.AskEnded() if event.ask in workload_of:
                    del pods[workload_of[event.ask]][event.ask]
                case e.WorkloadAdmitted():
                    is_admitted[event.workload], flavors[event.workload] = True, event.flavors
                    cpus[event.workload] += sum(each.amount for each in event.quota if each.resource == "cpu")
                case e.WorkloadEvicted():
                    is_admitted[event.workload] = False
                    for ask in placed.intersection(pods[event.workload]):
                        pods[event.workload][ask] = None  # It is terminating.
                case e.QuotaReleased():
                    is_admitted[event.workload] &= not event.is_all
                    cpus[event.workload] -= sum(each.amount for each in event.quota if each.resource == "cpu")
        for workload, own in pods.items():
            waiting = {ask: job for ask, job in own.items() if job and ask not in placed}
            if not is_admitted[workload]:
                assert waiting.keys() <= held, workload
            elif not any(job.elastic for job in jobs.values() if (job.application or job.name) == workload.split()[0]):
                assert held.isdisjoint(waiting), workload
            assert sum(job.resources["cpu"] for ask, job in waiting.items() if ask not in held) <= cpus[workload]


@pytest.mark.parametrize("autoscaler", AUTOSCALERS)
@a_fifth
@given(data=st.data())
def test_no_queue_or_cohort_passes_its_limits_and_workloads_are_admitted_whole(autoscaler, data):
    run = run_checked(data.draw(scenarios(autoscaler)))
    assert not run.stopped_early
    check_limits(run)
    check_whole(run)


@pytest.mark.parametrize("autoscaler", [each for each in AUTOSCALERS if each != "none"])
@few
@given(data=st.data())
def test_a_workload_that_is_held_buys_no_node(autoscaler, data):
    scenario = data.draw(scenarios(autoscaler))
    written = to_data(scenario)
    more = {
        "scheduler.queues": [*written["scheduler"]["queues"], {"path": "root.small", "nominal_quota": {"cpu": 19}}],
        "jobs": [*written["jobs"], {"name": "large", "queue": "root.small", "count": 20}],
    }
    with_it = simulate(with_settings(scenario, more))
    before, after = (
        [(type(one), one.time, one.node) for one in events_of(run, e.NodeEvent)]
        for run in (simulate(scenario), with_it)
    )
    assert before == after
    assert with_it.snapshot()["jobs"]["large"]["held"] == 20


@pytest.mark.parametrize("autoscaler", AUTOSCALERS)
@few
@given(data=st.data())
def test_everything_that_waits_has_an_answer(autoscaler, data):
    check_every_ask_and_node_has_an_answer(simulate(data.draw(scenarios(autoscaler))))
