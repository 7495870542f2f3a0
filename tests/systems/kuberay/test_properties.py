"""Random stacks. Each run also checks, after every event, that no task runs on a worker whose pod does not."""

from hypothesis import given, settings
from hypothesis import strategies as st

from engine import simulate
from engine.analysis.feed import feed
from engine.scenario.checks.validation import from_data
from engine.simulation.events import AskEnded, AskPlaced, NodeIsPod, Outcome
from tests.support import events_of, run_checked

SIZES = ({"cpu": 2}, {"cpu": 4}, {"cpu": 4, "gpu": 1})
DURATION = 1800
fewer = settings(max_examples=settings().max_examples // 2)
minutes = st.integers(0, 20).map(lambda minutes: minutes * 60)


def some_of(required, **optional):
    return st.fixed_dictionaries(required, optional=optional)


def named(prefix, entries):
    return [{"name": f"{prefix}{number}", **entry} for number, entry in enumerate(entries)]


tasks = some_of(
    {"at": minutes, "count": st.integers(0, 6), "runtime": st.sampled_from([0, 7, 90, 400])},
    resources=st.sampled_from([{"cpu": 2}, {"cpu": 1, "gpu": 1}]),
    placement_group=st.sampled_from(["PACK", "STRICT_SPREAD"]),
    repeat=st.just({"every": 200, "times": 3}),
)
fragile_tasks = st.builds(
    dict.__or__,
    tasks,
    some_of(
        {},
        kind=st.just("actor"),
        max_retries=st.integers(-1, 1),
        stops_as_a_whole=st.booleans(),
        checkpoint_every=st.just(60),
        detached=st.booleans(),
        children=st.just({"count": 2, "runtime": 30}),
        keeps_result=st.booleans(),
    ),
)
groups = some_of({"min": st.integers(0, 2), "max": st.integers(2, 4)}, initial=st.integers(2, 2))
autoscalers = some_of({"version": st.sampled_from(["v2", "v1"]), "idle_timeout": st.sampled_from([20, 120])})


@fewer
@given(st.lists(tasks, min_size=1, max_size=3), st.lists(groups, min_size=1, max_size=3), autoscalers)
def test_with_ample_nodes_and_no_delays_the_task_counts_are_those_of_ray_alone(jobs, pools, autoscaler):
    jobs, pools = (
        named("work", jobs),
        [pool | {"resources": size} for pool, size in zip(named("g", pools), SIZES, strict=False)],
    )
    autoscaler |= {"kind": "ray", "head": {"cpu": 0}, "upscaling_speed": 1000}
    alone = simulate(from_data({"duration": DURATION, "autoscaler": autoscaler, "pools": pools, "jobs": jobs}))
    stack = {
        "duration": DURATION,
        "pools": [{"name": "vm", "resources": {"cpu": 100, "gpu": 10}, "min": 1}],
        "ray_clusters": [{"name": "ray", "autoscaler": autoscaler, "pools": pools, "jobs": jobs}],
        "jobs": [
            {"name": "ray-head"},
            *({"name": f"ray-{pool['name']}", "resources": pool["resources"]} for pool in pools),
        ],
    }
    inside, times = run_checked(from_data(stack)).children["ray"], range(0, DURATION + 1, 30)
    assert [each["jobs"] for each in inside.snapshots(times)] == [each["jobs"] for each in alone.snapshots(times)]


pods = some_of({}, startup_time=st.sampled_from([5, 70]), grace_period=st.sampled_from([10, 30, 90]))
ray_jobs = some_of(
    {"shutdown_after_job_finishes": st.just(True), "backoff_limit": st.integers(0, 2)},
    submission_mode=st.sampled_from(["HTTPMode", "SidecarMode"]),
    ttl_after_finished=st.just(100),
    active_deadline=st.just(700),
    pre_running_deadline=st.just(200),
)


@st.composite
def ray_clusters(draw, name, scheduler):
    """An entry, with its pods' jobs and the actions on those."""
    pools = named("g", draw(st.lists(groups, max_size=2)))
    entry = {
        "name": name,
        "at": draw(minutes) // 4,
        "autoscaler": draw(autoscalers)
        | draw(some_of({}, kind=st.just("none"), allocate_timeout=st.just(300), pending_idle_timeout=st.just(30))),
        "pools": [pool | draw(some_of({}, num_of_hosts=st.just(2))) for pool in pools],
        "jobs": named(f"{name}-work", draw(st.lists(fragile_tasks, min_size=1, max_size=3))),
        **draw(some_of({}, ray_job=ray_jobs, gcs_fault_tolerance=st.booleans())),
    }
    inside = [{"do": "fail_node", "node": node} for node in ("head", *(f"{pool['name']}-1" for pool in pools))]
    inside += [
        {"do": "cancel", "job": f"{name}-work0"},
        {"do": "request_resources", "bundles": [{"resources": {"cpu": 2}}]},
    ]
    entry["actions"] = [each | {"at": draw(minutes)} for each in draw(st.lists(st.sampled_from(inside), max_size=2))]
    shared = {"queue": "root.team", "elastic": True} if scheduler == "kueue" else {"gang": draw(st.booleans())}
    jobs = [{"name": f"{name}-head", **shared, **draw(pods)}]
    jobs += [
        {"name": f"{name}-{pool['name']}", "resources": size, **shared, **draw(pods)}
        for pool, size in zip(pools, SIZES[1:], strict=False)
    ]
    outside = [{"do": verb, "job": f"{name}-head"} for verb in ("suspend", "resume", "resume", "cancel")]
    outside += [{"do": "resize", "job": job["name"], "to": draw(st.integers(0, 4))} for job in jobs[1:]]
    return entry, jobs, draw(st.lists(st.sampled_from(outside), max_size=2))


@st.composite
def stacks(draw):
    scheduler = draw(st.sampled_from(["kube-scheduler", "yunikorn", "kueue"]))
    autoscaler = draw(st.sampled_from(["none", "cluster-autoscaler", "karpenter"]))
    clusters = [draw(ray_clusters(name, scheduler)) for name in "ab"[: draw(st.integers(1, 2))]]
    urgent = {"name": "urgent", "at": draw(minutes), "count": 2, "resources": {"cpu": 6}, "runtime": 200, "priority": 9}
    failures = [{"do": "fail_node", "node": f"vm-{number}"} for number in draw(st.lists(st.integers(1, 3), max_size=2))]
    pool = {"name": "vm", "resources": {"cpu": 8, "gpu": 2}, "max": 5, "boot_time": 40, "price_per_hour": 1}
    scenario = {
        "duration": DURATION,
        "autoscaler": {"kind": autoscaler},
        "scheduler": {"kind": scheduler},
        "pools": [pool | {"initial": 4 if autoscaler == "none" else draw(st.integers(0, 1))}],
        "ray_clusters": [entry for entry, _, _ in clusters],
        "jobs": [*(job for _, jobs, _ in clusters for job in jobs), urgent],
        "actions": [each | {"at": draw(minutes)} for each in (*failures, *(a for *_, own in clusters for a in own))],
    }
    if scheduler == "kueue":
        queue = {"path": "root.team", "nominal_quota": {"cpu": 26, "gpu": 8}, "within_cluster_queue": "LowerPriority"}
        scenario |= {"admission": {"kind": "kueue", "pods_ready_timeout": 400}, "scheduler": {"queues": [queue]}}
        urgent["queue"] = "root.team"
    return scenario


@fewer
@given(stacks())
def test_under_every_scheduler_and_node_autoscaler_a_task_runs_only_within_the_life_of_its_pod(scenario):
    run = run_checked(from_data(scenario))
    assert not run.stopped_early
    placed = {event.ask: event.time for event in events_of(run, AskPlaced)}
    gone = {event.ask: event.time for event in events_of(run, AskEnded)}
    startups = {job.name: job.startup_time * 1000 for job in run.scenario.jobs}
    for ray in run.children.values():
        links = {event.node: event for event in events_of(ray, NodeIsPod)}
        ended = {event.ask: event for event in events_of(ray, AskEnded)}
        for start in events_of(ray, AskPlaced):
            pod, end = links[start.node], ended.get(start.ask)
            assert placed[pod.ask] + startups[pod.job] <= start.time
            assert (end.time if end else run.end) <= gone.get(pod.ask, run.end)
        assert all(event.node for event in events_of(ray, AskEnded, outcome=Outcome.COMPLETED))
        assert ray.summary()["cost"] == 0
        assert all(entry.text for entry in feed(ray))
