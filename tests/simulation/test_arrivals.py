from collections import Counter
from itertools import pairwise
from statistics import mean, stdev

import pytest

from engine import parse_scenario
from engine.simulation.arrivals import arrivals
from engine.simulation.cluster import Cluster
from tests.support import run_checked


def submissions(jobs, of="j", head="duration: 100d"):
    return [each for each in arrivals(Cluster(parse_scenario(f"{head}\njobs: [{jobs}]"))) if each.job.spec.name == of]


def times(jobs, **options):
    return [each.time / 1000 for each in submissions(jobs, **options)]


def runtimes(jobs):
    return [runtime / 1000 for each in submissions(jobs) for runtime in each.runtimes]


@pytest.mark.parametrize(
    ("repeat", "expected"),
    [("every: 1m, times: 3", [10, 70, 130]), ("every: 1m, until: 130s", [10, 70]), ("every: 60d", [10, 5_184_010])],
)
def test_a_fixed_repeat_ends_by_its_times_its_until_or_the_duration(repeat, expected):
    assert times(f"{{name: j, at: 10s, repeat: {{{repeat}}}}}") == expected


def test_random_repeats_have_exponential_gaps():
    gaps = [b - a for a, b in pairwise(times("{name: j, repeat: {every: 30m, pattern: random}}"))]
    assert mean(gaps) == pytest.approx(1800, rel=0.05)
    assert stdev(gaps) == pytest.approx(1800, rel=0.05)


def test_a_daily_curve_keeps_the_average_rate_and_peaks_when_it_is_told_to():
    drawn = times("{name: j, repeat: {every: 10m, pattern: daily, peak: 9h30m, swing: 0.5}}")
    by_hour = Counter(int(time // 3600 % 24) for time in drawn)
    assert len(drawn) == pytest.approx(14_400, rel=0.03)
    assert (by_hour[9], by_hour[21]) == pytest.approx((900, 300), rel=0.15)


@pytest.mark.parametrize(
    ("runtime", "average", "spread"),
    [
        ("distribution: exponential, mean: 100s", 100, 100),
        ("distribution: lognormal, mean: 100s", 100, 50),
        ("distribution: normal, mean: 100s, stddev: 10s", 100, 10),
        ("distribution: uniform, min: 40s, max: 160s", 100, 34.64),
    ],
)
def test_drawn_runtimes_have_the_mean_and_spread_that_were_asked_for(runtime, average, spread):
    drawn = runtimes(f"{{name: j, count: 10000, runtime: {{{runtime}}}}}")
    assert (mean(drawn), stdev(drawn)) == pytest.approx((average, spread), rel=0.05)


def test_min_and_max_cut_a_drawn_runtime():
    drawn = runtimes("{name: j, count: 100, runtime: {distribution: exponential, mean: 100s, min: 50s, max: 2m}}")
    assert (min(drawn), max(drawn)) == (50, 120)


def test_asks_submitted_together_can_share_one_drawn_runtime():
    runtime = "{distribution: exponential, mean: 1h, per: submission}"
    drawn = runtimes(f"{{name: j, count: 3, runtime: {runtime}, repeat: {{every: 1m, times: 2}}}}")
    assert drawn == [drawn[0]] * 3 + [drawn[3]] * 3
    assert drawn[0] != drawn[3]


def test_a_jobs_draws_follow_the_seed_and_no_other_job():
    job = "{name: j, repeat: {every: 1h, pattern: random, times: 5}, runtime: {distribution: exponential, mean: 1h}}"
    crowd = f"{job.replace('name: j', 'name: other')}, {job}"
    assert (times(job), runtimes(job)) == (times(crowd), runtimes(crowd))
    assert times(job) != times(job, head="seed: 1")
    assert times(job) != times(crowd, of="other")


def test_the_jobs_of_one_application_repeat_together():
    shared = "application: spark, repeat: {every: 1h, pattern: random, times: 4}"
    jobs = f"{{name: j, {shared}}}, {{name: executors, at: 5s, {shared}}}"
    assert times(jobs, of="executors") == pytest.approx([time + 5 for time in times(jobs)])


def test_cancelling_a_job_ends_its_repeats_and_completes_nothing():
    run = run_checked("""
        duration: 1h
        pools: [{name: n, resources: {cpu: 2}, initial: 1}]
        jobs: [{name: j, repeat: {every: 1m}}]
        actions: [{at: 150s, do: cancel, job: j}]
    """)
    job = run.snapshot()["jobs"]["j"]
    assert [job[figure] for figure in ("running", "pending", "completed", "cancelled")] == [0, 0, 0, 3]
