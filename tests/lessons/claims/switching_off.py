from engine.simulation.events import AskEnded
from tests.lessons.claims.facts import RELEASES, clock


def claims(run):
    at, most, models = run.shown("The report"), run["pools[worker].max"], run["jobs[models].count"]
    start, peak, speed = run.nodes(0), run.nodes(at), run["autoscaler.upscaling_speed"]
    idle, (first, second) = peak - run.queue(at)["running"], run.launches()
    nested, cpus = run["jobs[models].children.count"], run["jobs[models].children.resources.cpu"]
    plain, zero, tiny, few, double = map(run.variant, ["plain", "zero", "tiny", "few", "double-count"])
    off, small, spare = zero["autoscaler.upscaling_speed"], tiny["autoscaler.upscaling_speed"], sum(few.launches())
    solved = run.solution()
    token, least = solved["pools[worker].resources.model"], solved["pools[worker].min"]
    assert plain.launches() == []
    assert zero.launches() == run.launches()
    assert few.queue(0)["pending"] == 1
    assert few.but({"autoscaler.upscaling_speed": 1}).launches() == few.launches()
    assert double.but({"autoscaler.upscaling_speed": 1}).launches() == double.launches()
    assert run.but({"pools[worker].min": start, "pools[worker].max": start}).launches() == []
    current = zero.but({"autoscaler.version": "v2"})
    assert current.nodes(at) > start
    return {
        "cover": f"""{models} models need {start} workers | starts {peak} | leaves {idle} idle
            | Ray {RELEASES["first Ray with the schema that the thread quotes"]}
            | Ray {RELEASES["the Ray that was run for comparison"]}""",
        "assumed": f"""the {models} models | max of {most} | the {idle} idle | {nested} nested tasks
            | each of {cpus} CPUs and {run["jobs[models].children.runtime"]}
            | workers of {run["pools[worker].resources.cpu"]} CPUs | boot in {run["pools[worker].boot_time"]}
            | Ray {run["autoscaler.version"]}""",
        "variants": f"""speed of {off} | speed of {small} | Speed {few["autoscaler.upscaling_speed"]}, and
            | Speed {double["autoscaler.upscaling_speed"]}, and | {double["faults.demand_lag"]} old""",
        "The report": f"trained {models} models | max of {peak} workers | {idle} of them",
        "Is it the busy CPUs?": f"""the {models} models | all {plain.queue(at)["allocated"]["cpu"]} CPUs
            | the {start} workers | stays at {plain.nodes(at)} workers""",
        "Nested tasks were waiting": f"""{nested} each | {run.queue(0)["running"] - models} ran
            | {run.queue(0)["pending"]} were pending | added {first} workers | then {second} more
            | By {clock(run.last(AskEnded, job=run.scenario.jobs[0].child_job().name))} | left {idle} workers""",
        "Set the speed to 0": f"""speed to {off} | It was {speed} | set it to {off} | up at {at}
            | Answer: {zero.nodes(at)} workers | speed of {off} | default of {speed}""",
        "Then make it tiny": f"""speed of {small} | Answer: {tiny.launches()[0]} workers | below {tiny.launches()[0]}
            | from {start} workers to {start + tiny.launches()[0]} and then to {tiny.nodes(at)}""",
        "The spare worker": f"at {small} | just {spare} extra | allowed {tiny.launches()[0]} | {spare} extra worker",
        "Or a task was counted twice": f"""counted twice
            | launches {double.nodes(run.shown("Or a task was counted twice")) - models} spare""",
        "A node for each model": f"offers {token} of | min of {least}",
        "takeaways": f"""{off} is read as {speed} | {small} still allows {tiny.launches()[0]}
            | {current["autoscaler.version"]}, keeps launching at speed {off} | min of {least} | resource of {token}
            | num_cpus={solved["jobs[long].children.resources.cpu"]}""",
    }
