import pytest

from tests.analysis.answers.support import codes, job, pool, queue, run_of, text, why

STREAM = job("small", runtime=100, repeat={"every": 10})
LARGE = job(cpu=6, at="2m", runtime="2m")
ONE_NODE = [pool(cpu=8, initial=1)]


def passing(run, at="20m"):
    return next((each.reason for each in why(run, at).answers if each.code == "passed_over"), None)


@pytest.mark.parametrize("scheduler", ["yunikorn", "ray"])
def test_a_job_is_told_how_many_smaller_asks_of_which_jobs_have_passed_it(scheduler):
    run = run_of(pools=ONE_NODE, jobs=[STREAM | {"repeat": {"every": 20}}, LARGE], scheduler={"kind": scheduler})
    # One arrives every 20s after its 2m, and each starts at once.
    assert (passing(run).passers, passing(run).since, passing(run).last_at) == ((("small", 54),), 120, 1200)
    assert all(fact in text(why(run, "20m"), "passed_over") for fact in ("54", "small", "2m"))


def test_it_is_passed_within_its_queues_max_too_but_not_by_other_queues():
    streams = [STREAM | {"queue": "root.a", "repeat": {"every": 20}}, STREAM | {"name": "other", "queue": "root.b"}]
    run = run_of(
        pools=[pool(cpu=64, initial=1)], queues=[queue("root.a", most=8)], jobs=[*streams, LARGE | {"queue": "root.a"}]
    )
    assert set(codes(why(run, "20m"), "pending")) == {"queue_max", "passed_over"}
    assert [name for name, _ in passing(run).passers] == ["small"]


def test_a_placement_group_is_passed_by_asks_as_large_as_one_bundle():
    group = job(count=6, at="2m", placement_group="PACK")
    assert passing(run_of(pools=ONE_NODE, jobs=[STREAM, group], scheduler={"kind": "ray"}))


@pytest.mark.parametrize(
    "jobs",
    [
        pytest.param([job("earlier", 200, runtime=100), LARGE], id="they came first"),
        pytest.param([job("full", cpu=8), LARGE, STREAM | {"label_selector": {"on": "q"}}], id="on other nodes"),
        pytest.param([job("full", cpu=8), LARGE, STREAM | {"resources": {"gpu": 1}}], id="for another resource"),
    ],
)
def test_asks_that_take_nothing_that_was_its_due_are_not_said_to_pass_it(jobs):
    pools = [pool(initial=1) | {"resources": {"cpu": 8, "gpu": 99}}, pool("q", 2, initial=9, labels={"on": "q"})]
    run = run_of(pools=pools, jobs=jobs, scheduler={"kind": "ray"})
    assert codes(why(run, "10m"), "pending")
    assert passing(run, "10m") is None
