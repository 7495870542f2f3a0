"""What holds of the answers in any stack, under each scheduler, admission and node autoscaler."""

from hypothesis import Phase, given, settings

from engine import simulate
from engine.analysis.answers import SUBJECTS, Explainer
from engine.analysis.answers.history import read_waits, totals, waits_by_position
from engine.analysis.feed import feed
from engine.analysis.findings import findings
from engine.scenario.checks.validation import from_data
from engine.simulation.reasons import Question
from tests.analysis.answers.test_properties import counts, moments
from tests.systems.kuberay.test_properties import stacks

fewer = settings(max_examples=settings().max_examples // 3, phases=[Phase.generate])


def check_chain(explainer, explanation, asked):
    """It has one cause, and whatever it names can be asked about."""
    chain = explanation.chain
    assert chain, explanation
    assert chain.lead
    assert sum(link.is_cause for link in chain.links) == 1
    for subject in {each for link in chain.links for each in link.about[:1]} - asked:
        asked.add(subject)
        assert SUBJECTS[subject.kind](explainer, subject.name, explanation.time).headline


@fewer
@given(stacks())
def test_every_task_and_worker_that_waits_has_a_chain_whose_links_can_be_followed(data):
    run = simulate(from_data(data))
    explainer = Explainer(run)
    for time in moments(run, 5):
        asked = set()
        for name, view in run.children.items():
            snapshot = view.snapshot(time / 1000)
            for job, tally in snapshot["jobs"].items():
                explanation = explainer.job(job, time)
                assert counts(explanation, Question.PENDING).total() >= tally["pending"]
                if tally["pending"] or explanation.answers:
                    check_chain(explainer, explanation, asked)
            for pool, tally in snapshot["pools"].items():
                explanation = explainer.pool(f"{name}/{pool}", time)
                workers = {node for each in explanation.answers for node in each.nodes}
                assert len(workers) == tally["ready"] + tally["booting"]
                if workers:
                    check_chain(explainer, explanation, asked)
        if (of_nodes := explainer.pool("vm", time)).chain:
            check_chain(explainer, of_nodes, asked)
    assert all(each.headline for time in moments(run, 2) for each in explainer.instant(time))


@fewer
@given(stacks())
def test_the_pending_reasons_add_up_and_the_feed_tells_no_event_twice(data):
    run = simulate(from_data(data))
    for each in (run, *list(run.children.values())[:1]):
        readings = read_waits(each)
        times = list(readings)[:: len(readings) // 8 + 1]
        for time, snapshot in zip(times, each.snapshots(time / 1000 for time in times), strict=True):
            listed = {job: tally["pending"] for job, tally in snapshot["jobs"].items() if tally["pending"]}
            assert {job: waits.total() for job, waits in readings[time].items() if job in snapshot["jobs"]} == listed
        last = sum(steps[max(steps)] for steps in waits_by_position(each, readings).values())
        assert last == totals(readings[run.end]).total() == each.summary()["pending"]
    told = [index for entry in feed(run) for index in entry.events]
    assert len(told) == len(set(told))
    assert all(finding.text for finding in findings(run))
