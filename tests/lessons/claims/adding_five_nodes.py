from engine.simulation.events import AskPlaced, NodeReady
from tests.lessons.claims.facts import RELEASES, clock
from tests.support import events_of

TIMES = "\N{MULTIPLICATION SIGN}"


def claims(run):
    version, real = run["autoscaler.version"], RELEASES["the Ray that was run for comparison"]
    start, least, most = run.nodes(0), run["pools[worker].min"], run["pools[worker].max"]
    tasks, runtime, boot = f"{run['jobs[tasks].count']:,}", run["jobs[tasks].runtime"], run["pools[worker].boot_time"]
    cpus, speed = run["pools[worker].resources.cpu"], run["autoscaler.upscaling_speed"]
    timeout, end, peak = run["autoscaler.idle_timeout"], run["duration"], run.nodes(run.shown("Why it stopped at 7"))
    (step,) = run.launches()
    (floor,) = run.but({"autoscaler.upscaling_speed": 0.0001}).launches()
    fast, long, results = run.variant("fast"), run.variant("long-tasks"), run.variant("results")
    dead, not_joined, request, puzzle = map(run.variant, ["dead", "not-joined", "request", "puzzle"])
    faster, requested = fast["autoscaler.upscaling_speed"], request["actions[0].bundles[0].count"]
    holders = {event.node for event in events_of(results.run, AskPlaced)} - {"head"}
    assert run.but({"pools[worker].max": 100}).launches()[0] == step
    assert run.but({"jobs[tasks].count": 15_000, "duration": "20s"}).launches()[0] == step
    assert results.nodes(end) == len(holders) == peak
    assert puzzle.but({"autoscaler.idle_timeout": timeout}).nodes(end) == peak
    assert puzzle.but({"actions": []}).nodes(end) == peak
    return {
        "cover": f"""Adding {step} nodes | Adding {step} nodes | Adding {step} nodes | Ray {version} | Ray {version}
            | Ray {real} | of {start} workers | {tasks} tasks | grows to {peak} | Why {peak}""",
        "assumed": f"""the {start} workers | max of {most} | {tasks} tasks | the {peak} workers | {cpus} CPU on each
            | tasks of {runtime} | boot time of {boot} | min of {least}""",
        "variants": f"""speed of {faster} | tasks of {long["jobs[tasks].runtime"]} | dies at {dead["actions[0].at"]}
            | Tasks of {results["jobs[tasks].runtime"]} | for {requested} CPUs | at {puzzle.nodes(end)} workers""",
        "The report": f"""Ray {version} with {start} workers | max of {most} | {tasks} tasks | Adding {step} nodes
            | {peak} workers stayed | {cpus} CPU on each | tasks of {runtime} | boot time of {boot}""",
        "Why 5?": f"""Why {step} | room for {most - start} more | {run.queue(run.shown("Why 5?"))["pending"]} tasks
            | only {step} | from {speed} to {faster} | never below {floor} | {speed} {TIMES} {start} is below {floor}
            | the limit is {step} | At speed {faster} | {faster} {TIMES} {start} = {fast.launches()[0]}""",
        "Why it stopped at 7": f"""stopped at {peak} | the {start} workers | by {run.done_at()}
            | join at {clock(run.last(NodeReady))}""",
        "With more work, more nodes follow": f"""first {long.launches()[0]} nodes | Another {long.launches()[1]}
            | max of {long.nodes(run.shown("With more work, more nodes follow"))}""",
        "What should happen next?": f"""{peak} workers | min is {least} | timeout is {timeout} | at {end}
            | Answer: {run.nodes(end)} workers | over {timeout} | Ray {real}
            | {start}, then {peak}, then {run.nodes(end)}""",
        "Suspect: the autoscaler died": f"Ray {version} | the {dead.nodes(end)} workers",
        "Suspect: the nodes never joined": f"""The {not_joined.pool(end)["booting"]} new
            | lists {not_joined.pool(end)["booting"] + not_joined.nodes(end)} | only {not_joined.nodes(end)}""",
        "Suspect: stored results": f"for {len(holders)} workers | the {results.pool(end)['terminated']} that came",
        "Suspect: resources are still requested": f"for {requested} CPUs | head and {request.nodes(end)} workers",
        "takeaways": f"Ray {version} | below {floor}",
    }
