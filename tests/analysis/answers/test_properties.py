"""What holds of the answers at any moment of any run, whatever goes wrong in it."""

from collections import Counter
from itertools import groupby
from operator import attrgetter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import simulate
from engine.analysis.answers import Explainer
from engine.analysis.answers.asks import explain_asks
from engine.analysis.answers.history import read_waits
from engine.analysis.answers.nodes import why_up
from engine.analysis.answers.replay import Replay
from engine.analysis.wording import wording_for
from engine.notation.durations import ticks
from engine.simulation.decisions import Scaling
from engine.simulation.events import AskPlaced, AskPreempted, NodeDraining, NodeLaunched, NodeRemoved
from engine.simulation.reasons import Question
from tests.kubernetes.strategies import scenarios as with_placement_rules
from tests.simulation.test_fault_properties import troubled
from tests.simulation.test_properties import every_pairing
from tests.strategies import scenarios
from tests.systems.ray.autoscaler.test_properties import random_scenario

fewer = settings(max_examples=settings().max_examples // 4)


def calm_or_troubled(pairing):
    return scenarios(*pairing) | scenarios(*pairing).flatmap(troubled)


def moments(run, most=12):
    """Instants at which something happens, and times between them."""
    instants = sorted({event.time for event in run.events} | {run.end})
    chosen = instants[:: len(instants) // most + 1]
    return sorted({min(time + later, run.end) for time in chosen for later in (0, 1700)})


def counts(explanation, question):
    return Counter({each.code: each.count for each in explanation.answers if each.question is question})


def check_every_ask_and_node_has_an_answer(run):
    explainer, times = Explainer(run), moments(run)
    for time, snapshot in zip(times, run.snapshots(time / 1000 for time in times), strict=True):
        for name, tally in snapshot["jobs"].items():
            explanation = explainer.job(name, time)
            if not tally["pending"]:
                assert all(name not in each.jobs for each in explanation.answers)
                continue
            pending, no_node = counts(explanation, Question.PENDING), counts(explanation, Question.NO_NODE)
            assert pending.total() >= tally["pending"], explanation
            assert all(0 < each.count <= tally["pending"] for each in explanation.answers), explanation
            assert no_node.total() >= sum(pending[code] for code in ("no_room", "fragmented", "node_reserved")), (
                explanation
            )
        for name, tally in snapshot["pools"].items():
            explanation = explainer.pool(name, time)
            assert (
                len({node for each in explanation.answers for node in each.nodes}) == tally["ready"] + tally["booting"]
            )


def check_asking_changes_nothing(run):
    replay = Replay(run)

    def ask_of_each_decision(batch):
        for decision in [*batch[:2], *batch[-1:]]:
            policy = replay.autoscaler if isinstance(decision, Scaling) else replay.scheduler
            list(policy.why_chosen(decision, batch, replay.simulation.now))

    replay.simulation.root.before_decisions = ask_of_each_decision
    for time in moments(run, 25):
        replay.play_to(time)
        list(explain_asks(replay, replay.pending, wording_for(replay.cluster.scenario)))
        for nodes in filter(None, map(replay.cluster.nodes_of, replay.cluster.pools)):
            list(why_up(replay, nodes))
    replay.play_to(run.end)
    assert replay.simulation.events == run.events


@every_pairing
@fewer
@given(data=st.data())
def test_each_pending_ask_and_each_node_has_an_answer_and_asking_changes_nothing(pairing, data):
    run = simulate(data.draw(calm_or_troubled(pairing)))
    check_every_ask_and_node_has_an_answer(run)
    check_asking_changes_nothing(run)


@pytest.mark.parametrize("seed", range(settings().max_examples))
def test_the_same_holds_under_every_release_of_ray(seed):
    run = simulate(random_scenario(seed, 900 if seed % 3 else None))
    check_every_ask_and_node_has_an_answer(run)
    check_asking_changes_nothing(run)


@pytest.mark.parametrize("version", ["v2", "v1", "1.3"])
def test_when_nothing_is_said_to_be_in_the_way_rays_next_pass_acts(version):
    seen = set()
    for scenario in (random_scenario(seed, 900) for seed in range(60)):
        if scenario.autoscaler.version != version:
            continue
        run, interval = simulate(scenario), ticks(scenario.autoscaler.pass_interval)
        explainer = Explainer(run)
        for time, instant in groupby(run.events, attrgetter("time")):
            told = list(instant)
            if not time or time % interval or not isinstance(told[0], NodeLaunched | NodeDraining | NodeRemoved):
                continue
            going = {event.node for event in told if isinstance(event, NodeDraining | NodeRemoved)}
            asked = [
                explainer.queue("root", time - 1),
                *(explainer.pool(each.name, time - 1) for each in scenario.pools),
            ]
            for answer in (answer for explanation in asked for answer in explanation.answers):
                seen.add(answer.code)
                assert answer.code != "goes_next" or going.issuperset(answer.nodes)
                assert answer.code != "next_pass" or any(isinstance(event, NodeLaunched) for event in told)
    assert {"goes_next", "next_pass"} <= seen


@every_pairing
@fewer
@given(data=st.data())
def test_every_decision_is_explained_and_every_victim_has_its_contest(pairing, data):
    run = simulate(data.draw(calm_or_troubled(pairing)))
    explainer = Explainer(run)
    for kind in (AskPlaced, AskPreempted, NodeLaunched):
        if indexes := [index for index, event in enumerate(run.events) if isinstance(event, kind)]:
            codes = [each.code for each in explainer.event(data.draw(st.sampled_from(indexes))).answers]
            assert codes[0] == "cause"
            assert ("this_victim" in codes) == (kind is AskPreempted)
    for time in moments(run, 6)[::2]:
        assert all(each.headline for each in explainer.instant(time))


@fewer
@given(scenarios("yunikorn", "none"))
def test_an_ask_that_lacks_room_under_yunikorn_is_told_why_it_preempts_nobody(scenario):
    run = simulate(scenario)
    explainer = Explainer(run)
    for time in moments(run):
        for job in scenario.jobs:
            explanation = explainer.job(job.name, time)
            pending = counts(explanation, Question.PENDING)
            excused = pending["victim_leaving"] + pending["max_applications"] + pending["gang_incomplete"]
            assert counts(explanation, Question.NO_PREEMPTION).total() >= pending["no_room"] - excused, explanation


@pytest.mark.parametrize("scheduler", ["kube-scheduler", "yunikorn"])
@pytest.mark.parametrize("autoscaler", ["none", "cluster-autoscaler", "karpenter"])
@fewer
@given(data=st.data())
def test_under_placement_rules_everything_that_waits_has_an_answer_and_the_chart_adds_up(scheduler, autoscaler, data):
    run = simulate(data.draw(with_placement_rules(scheduler, autoscaler)))
    check_every_ask_and_node_has_an_answer(run)
    check_asking_changes_nothing(run)
    readings = read_waits(run)
    for reading, snapshot in zip(readings.values(), run.snapshots(time / 1000 for time in readings), strict=True):
        pending = {name: tally["pending"] for name, tally in snapshot["jobs"].items() if tally["pending"]}
        assert {name: waits.total() for name, waits in reading.items()} == pending
