import pytest

from engine.simulation.events import AskPlaced, Noted
from tests.support import Mentions, events_of, in_words, run_checked, seconds


def starts(run, job):
    return seconds(events_of(run, AskPlaced, job=job, placeholder=False))


def notes(run):
    return [(event.time / 1000, in_words(run, event.cause)) for event in events_of(run, Noted)]


def test_the_gang_timeout_counts_from_the_first_placeholders_placement():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 2}, initial: 1}]
        jobs:
          - {name: base, count: 2, runtime: 100s}
          - {name: gang, at: 10s, count: 3, gang: {timeout: 1m}}
    """)
    assert starts(run, "gang") == [160, 160]
    ((time, text),) = notes(run)
    assert time == 160
    assert text == Mentions("timed out", "1m", "2 of its 3 members", "soft")


def test_a_gang_with_no_placeholder_placed_never_times_out():
    run = run_checked("""
        duration: 1h
        pools: [{name: n, resources: {cpu: 2}, initial: 1}]
        jobs: [{name: gang, count: 2, resources: {cpu: 3}, gang: {style: hard, timeout: 1m}}]
    """)
    assert run.snapshot()["jobs"]["gang"]["pending"] == 2


SPARK = """
    pools: [{{name: n, resources: {{cpu: 4}}, initial: 1}}]
    scheduler: {{queues: [{{path: root.spark, max_applications: 1}}]}}
    jobs:
      - {{name: base, runtime: 1m}}
      - {{name: driver, queue: root.spark, application: etl, at: 1s, {driver}}}
      - {{name: executors, queue: root.spark, application: etl, at: {executors_at}, count: 3}}
"""


def test_jobs_that_name_one_application_start_as_one_gang():
    run = run_checked(SPARK.format(driver="", executors_at="1s"))
    assert (starts(run, "driver"), starts(run, "executors")) == ([60], [60] * 3)


def test_jobs_of_one_application_can_opt_out_of_the_gang_and_still_count_as_one():
    run = run_checked(SPARK.format(driver="gang: false", executors_at="1s"))
    assert (starts(run, "driver"), starts(run, "executors")) == ([1], [1, 1, 60])


def test_placeholders_hold_room_for_members_that_arrive_later():
    run = run_checked(SPARK.format(driver="", executors_at="2m") + "      - {name: rival, at: 70s}")
    assert (starts(run, "driver"), starts(run, "executors"), starts(run, "rival")) == ([60], [120] * 3, [])
    assert run.snapshot("90s")["queues"]["root.spark"]["placeholders"] == 3


def test_placeholders_whose_members_are_late_go_at_the_timeout():
    run = run_checked(SPARK.format(driver="gang: {timeout: 90s}", executors_at="2m") + "      - {name: rival, at: 70s}")
    assert starts(run, "rival") == [91]


@pytest.mark.parametrize(
    ("queue", "reason"),
    [
        ("{path: root.a, max: {cpu: 2}}, {path: root.a.b}", Mentions("3 CPUs", "root.a", "limit", "2 CPUs")),
        ("{path: root.a.b, properties: {application.sort.policy: fair}}", Mentions("root.a.b", "fair")),
        ("{path: root.a.b.c}", Mentions("root.a.b", "parent")),
    ],
)
def test_a_gang_that_its_queue_cannot_take_is_rejected_with_the_reason(queue, reason):
    run = run_checked(f"""
        pools: [{{name: n, resources: {{cpu: 8}}, initial: 1}}]
        scheduler: {{queues: [{queue}]}}
        jobs: [{{name: gang, queue: root.a.b, count: 3, gang: true}}]
    """)
    job = run.snapshot()["jobs"]["gang"]
    assert (job["running"], job["pending"], job["rejected"]) == (0, 0, 3)
    assert notes(run)[0][1] == reason


def test_a_placeholder_can_be_a_victim_and_is_replaced():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 3}, initial: 1}]
        scheduler: {queues: [{path: root.a, guaranteed: {cpu: 1}}, {path: root.b}]}
        jobs:
          - {name: base, queue: root.b, runtime: 2m, preemptible: false}
          - {name: gang, queue: root.b, at: 1s, count: 3, gang: true}
          - {name: owner, queue: root.a, at: 5s, runtime: 2m}
    """)
    assert (starts(run, "owner"), starts(run, "gang")) == ([35], [155] * 3)
    assert run.snapshot()["jobs"]["gang"]["preempted"] == 1


def test_cancelling_a_waiting_gang_frees_its_placeholders():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 2}, initial: 1}]
        jobs: [{name: gang, count: 3, gang: true}, {name: late, at: 1s}]
        actions: [{at: 1m, do: cancel, job: gang}]
    """)
    assert (starts(run, "late"), run.duration) == ([60], 60)
