import pytest
from typer.testing import CliRunner

from engine import ScenarioError, load_scenario, parse_scenario, simulate, with_settings
from engine.cli import app
from engine.simulation.events import Noted
from tests.support import Mentions, events_of, in_words, run_checked

CPUS = "resources: {cpu: 4}"
N1 = "machine_type: n1-standard-8"
TASKS = "jobs: [{name: j, count: 12, resources: {cpu: 4}, runtime: 2m}]"


def vertex(pool, settings="", rest=""):
    return f"pools: [{{name: w, {pool}}}]\nautoscaler: {{kind: vertex, {settings}}}\n{rest}"


def resize(to):
    return f"actions: [{{at: 1m, do: scale, pool: w, to: {to}}}]"


def told(run):
    return [in_words(run, event.cause) for event in events_of(run, Noted)]


@pytest.mark.parametrize(
    ("pool", "settings", "path", "words"),
    [
        (CPUS, "", "pools[w].max", "needs a max_replica_count. Give a max of 1 or more"),
        (f"{CPUS}, min: 2, max: 2", "", "pools[w].max", "strictly below max_replica_count. Use 3 or more"),
        (f"{CPUS}, min: 2, max: 4, initial: 1", "", "pools[w].initial", "between the min and the max. Use 2 or more"),
        (f"{CPUS}, max: 4, initial: 5", "", "pools[w].initial", "Use 4 or less"),
        (CPUS, "mode: manual", "pools[w].initial", "at least 1 node"),
        (f"{CPUS}, max: 2", "upscaling_speed: 2", "autoscaler.upscaling_speed", "cannot be set. Leave it out"),
        (f"{CPUS}, max: 2", "upscaling_speed: 0", "autoscaler.upscaling_speed", "cannot be set"),
        (f"{CPUS}, max: 2", "idle_timeout: 1m", "autoscaler.idle_timeout", "it is always 5m"),
        (f"{CPUS}, max: 2, idle_timeout: 0s", "", "pools[w].idle_timeout", "cannot be set"),
        (f"{N1}, max: 2, accelerator_count: 1", "", "pools[w].accelerator_type", "accelerator_count of 1"),
        (f"{N1}, max: 2, accelerator_count: 1, accelerator_type: T4", "", "pools[w].accelerator_type", "no price"),
        (f"{CPUS}, max: 2, accelerator_count: 1, accelerator_type: X", "", "pools[w].machine_type", "resources"),
        (
            "machine_type: a2-highgpu-4g, max: 2, accelerator_count: 2, accelerator_type: NVIDIA_TESLA_A100",
            "",
            "pools[w].accelerator_count",
            "Use 4",
        ),
        ("machine_type: m5.large, max: 2", "", "pools[w].machine_type", "Google Cloud machines"),
        (f"{CPUS}, max: 2", "head_machine_type: n1-standrad-16", "autoscaler.head_machine_type", "n1-standard-16?"),
    ],
)
def test_a_cluster_that_the_service_would_not_create_is_refused_with_the_place_and_remedy(pool, settings, path, words):
    with pytest.raises(ScenarioError) as refusal:
        parse_scenario(vertex(pool, settings))
    [problem] = refusal.value.problems
    assert problem.path == path
    assert words in problem.message


def test_the_command_exits_with_2_for_a_speed():
    result = CliRunner().invoke(app, ["run", "vertex-ceiling", "--set", "autoscaler.upscaling_speed=5"])
    assert result.exit_code == 2
    assert "cannot be set" in result.stderr


@pytest.mark.parametrize(
    ("pool", "settings", "to", "words"),
    [
        (f"{CPUS}, initial: 2", "mode: manual", 0, Mentions("below 1")),
        (f"{CPUS}, initial: 2, max: 3", "mode: manual", 4, Mentions("maximum", "3")),
        (f"{CPUS}, min: 2, max: 4", "", 5, Mentions("2 and 4")),
        (f"{CPUS}, min: 2, max: 4", "", 1, Mentions("2 and 4")),
        (f"{N1}, min: 3, max: 4", "head_machine_type: n1-standard-8", 4, Mentions("2 and 3")),
        (
            f"{N1}, initial: 2}}, {{name: twin, {N1}, initial: 1",
            "mode: manual",
            3,
            Mentions("w and twin", "same machine"),
        ),
        (f"{CPUS}, initial: 2", "mode: manual, vpc_peering: true", 39, Mentions("at most 4", "33")),
    ],
)
def test_a_refused_resize_changes_nothing_and_says_why(pool, settings, to, words):
    run = run_checked(vertex(pool, settings, resize(to)))
    assert {state: count for state, count in run.snapshot()["pools"]["w"].items() if count} == {"ready": 2}
    assert told(run)[-1] == words


def test_an_autoscaled_pool_may_be_resized_within_its_limits_until_the_autoscaler_undoes_it():
    run = run_checked(vertex(f"{CPUS}, min: 1, max: 4", rest=resize(3)))
    assert [snapshot["pools"]["w"]["ready"] for snapshot in run.snapshots(["1m", run.duration])] == [3, 1]


def test_autoscaling_is_rays_at_speed_1_and_an_idle_timeout_of_5m():
    scenario = parse_scenario(vertex(f"{CPUS}, min: 1, max: 9, boot_time: 20s", rest=TASKS))
    as_ray = with_settings(scenario, {"autoscaler": {"kind": "ray", "upscaling_speed": 1, "idle_timeout": "5m"}})
    times = range(0, 600, 5)
    assert simulate(scenario, 600).snapshots(times) == simulate(as_ray, 600).snapshots(times)


def test_settings_of_rays_own_autoscaler_have_no_influence():
    pools = f"{CPUS}, min: 2, max: 9}}, {{name: x, {CPUS}, max: 9"
    plain = parse_scenario(vertex(pools, rest=TASKS))
    leftovers = "version: v1, max_workers: 1, head: {cpu: 64}, interval: 1m, target_utilization_fraction: 0.1"
    for name in "wx":
        littered = with_settings(parse_scenario(vertex(pools, leftovers, TASKS)), {f"pools[{name}].priority": 5})
        assert simulate(littered).events == simulate(plain).events


def test_a_standing_request_reaches_the_autoscaler():
    request = "actions: [{at: 1m, do: request_resources, bundles: [{count: 3, resources: {cpu: 4}}]}]"
    assert run_checked(vertex(f"{CPUS}, max: 9", rest=request)).snapshot()["pools"]["w"]["ready"] == 3


def test_the_ceiling_does_not_cap_autoscaling():
    run = run_checked(vertex(f"{CPUS}, min: 1, max: 9", "vpc_peering: true", TASKS))
    assert run.snapshot("1m")["pools"]["w"]["ready"] == 9


def test_a_manual_cluster_tells_its_ceiling_and_why_work_waits():
    assert told(run_checked(vertex(f"{CPUS}, initial: 4", "mode: manual, vpc_peering: true", TASKS))) == [
        Mentions("VPC peering", "5 nodes", "8"),
        Mentions("8 pending tasks", "by hand"),
    ]


def test_one_more_node_at_creation_lets_the_preset_finish_its_batch():
    preset = load_scenario("vertex-ceiling")
    variants = [{}, {"pools[worker].initial": 16}, {"autoscaler.vpc_peering": False}, {"actions[1].to": 15}]
    done = [simulate(with_settings(preset, each)).snapshot("45m")["jobs"]["batch"]["pending"] == 0 for each in variants]
    assert done == [False, True, True, False]
