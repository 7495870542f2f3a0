import itertools

from engine import parse_scenario, simulate, with_settings
from engine.analysis.figures import figures
from engine.analysis.sweeps.one_run import CURRENT
from engine.analysis.sweeps.recommendation import recommend
from engine.analysis.sweeps.recommendation_text import describe_recommendation
from engine.analysis.sweeps.targets import COST, WAIT
from engine.scenario.editing.paths import set_flags
from tests.analysis.sweeps.support import GANGS, WAVES, staged, swept
from tests.support import Mentions

TIMEOUT, SIZE, QUOTA = "autoscaler.idle_timeout", "pools[cpu].max", "scheduler.queues[root.b].max.cpu"


def winner(results):
    return recommend(results).winner.fresh.settings


def words(results):
    advice = describe_recommendation(results, recommend(results))
    return " ".join([advice.headline, *advice.details])


def test_the_recommendation_is_the_best_of_the_single_runs():
    singles = {}
    for timeout, size in itertools.product(["10s", "5m", "14m", "30m"], [1, 2, 4]):
        run = simulate(with_settings(parse_scenario(WAVES), {TIMEOUT: timeout, SIZE: size}))
        singles[timeout, size] = figures(run)
    meeting = {key: run["cost"] for key, run in singles.items() if run["queues"]["root.a"]["wait_mean"] < 90}
    best = min(meeting, key=meeting.get)
    assert len(meeting) > 1
    assert best != min(singles, key=lambda key: singles[key]["cost"])

    target = "lowest cost with root.a's mean wait under 90s"
    results = swept(WAVES, f"{TIMEOUT}=10s,5m,14m,30m", f"{SIZE}=1,2,4", target=target)
    assert tuple(winner(results).values()) == best
    assert recommend(results).winner.searched.mean(COST) == meeting[best]


def test_a_setting_that_rejects_work_is_cheapest_and_does_not_win():
    results = swept(GANGS, f"{QUOTA}=8,12", target="lowest cost with root.a's p95 wait under 5m")
    rejecting, whole = results.combinations
    assert rejecting.rows[0].figures["rejected"] == 12
    assert rejecting.mean(COST) < whole.mean(COST)
    assert winner(results) == {QUOTA: 12}
    assert results.front(WAIT) == [whole]


def test_a_target_that_only_less_work_meets_is_not_met():
    results = swept(GANGS, f"{QUOTA}=8,12", target="cost under $5")
    assert recommend(results).state == "unmet"
    assert words(results) == Mentions("No combination", "less work")


def test_a_smaller_or_shorter_workload_does_not_win():
    results = swept(WAVES, "jobs[wave].count=8,16", "jobs[wave].runtime=1m,5m", target="lowest cost")
    assert winner(results) == {"jobs[wave].count": 16, "jobs[wave].runtime": "5m"}


def test_asks_that_ran_twice_after_a_restart_are_not_more_work():
    def figures_of(number, _):
        return {"cost": 5, "completed": 12 if number == CURRENT else 10, "undone": 0}

    assert recommend(staged(figures_of, f"{SIZE}=1", target="lowest cost")).state == "confirmed"


def test_when_nothing_meets_the_target_the_nearest_is_named():
    results = swept(WAVES, f"{SIZE}=1,2", target="lowest cost with p95 wait under 1s")
    assert words(results) == Mentions("No combination", "nearest", "Pool cpu", "2", "7m00s")
    assert {row.seed for row in results.rows} == {0}


def lucky_first(number, seed):
    """The cheapest combination meets a bound of 1m only on the seeds of the search."""
    return {"cost": 100 if number == CURRENT else 10 + number, "wait_p95": 90 if number == 0 and seed >= 2 else 30}


def test_a_winner_that_its_seeds_favoured_gives_way_to_the_next_best():
    results = staged(lucky_first, f"{SIZE}=1,2,3", seeds=2, target="p95 wait under 1m")
    assert winner(results) == {SIZE: 2}
    assert [row.seed for row in recommend(results).winner.fresh.rows] == [2, 3, 4, 5, 6]
    assert words(results) == Mentions("Not confirmed", "Pool cpu", "1", "p95 wait", "1m30s")
    assert ("Cost", "$100.00", "$11.00", "-$89.00") in describe_recommendation(results, recommend(results)).table


def test_nothing_is_recommended_if_nothing_holds_on_new_seeds():
    results = staged(lucky_first, f"{SIZE}=1", seeds=2, target="p95 wait under 1m")
    assert recommend(results).winner is None
    assert words(results) == Mentions("No combination", "confirmed", "5 seeds", "1m30s")


def test_current_settings_that_are_as_good_are_said_to_be():
    results = swept(WAVES, f"{TIMEOUT}=10m,20m", target="lowest cost")
    assert words(results) == Mentions("keep the current settings", "no worse", "cost")


def test_settings_are_quoted_for_a_shell():
    assert set_flags({"jobs[a b].count": 2, "name": "$(x)"}) == """--set 'jobs[a b].count=2' --set 'name="$(x)"'"""


def test_a_job_that_is_put_off_past_the_end_does_not_win():
    scenario = WAVES.replace(", repeat: {every: 20m, times: 3}", "") + "duration: 30m"
    assert winner(swept(scenario, "jobs[wave].at=0s,1h", target="lowest cost")) == {"jobs[wave].at": "0s"}


def test_both_bounds_on_one_figure_are_shown():
    results = swept(WAVES, f"{TIMEOUT}=1m,2m", target="lowest p95 wait with cost under 50 and cost over 1")
    assert "Cost (under $50.00 and over $1.00)" in [
        row[0] for row in describe_recommendation(results, recommend(results)).table
    ]
