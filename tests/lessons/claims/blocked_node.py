from engine.simulation.events import AskEnded, NodeLaunched, Outcome
from tests.support import events_of


def claims(run):
    free, apart, solved = run.variant("no-budget"), run.variant("apart"), run.solution()
    (large,), (_, small) = ([each.machine for each in events_of(facts.run, NodeLaunched)] for facts in (run, free))
    cpus, kept, replicas = (
        run["jobs[login].resources.cpu"],
        run["disruption_budgets[0].min_available"],
        "jobs[login].count",
    )
    evictions = [each.time for each in events_of(solved.run, AskEnded, job="login", outcome=Outcome.EVICTED)]
    assert run.pool(None)["terminated"] == 0
    assert apart[replicas] * cpus <= small.resources["cpu"]
    assert len(set(evictions)) == solved[replicas]
    return {
        "assumed": f"""the {large.instance_type.partition(".")[0]} family | boots in {run["pools[general].boot_time"]}
            | ready {run["jobs[login].startup_time"]} after""",
        "A large node for a large job": f"""At {run["jobs[nightly].at"]}
            | {run["jobs[nightly].count"]} pods of {run["jobs[nightly].resources.cpu"]} CPUs
            | {large.instance_type} with {large.size["cpu"]:g} CPUs, for ${large.price_per_hour:.2f}
            | At {run["jobs[login].at"]} | needs {cpus} CPUs""",
        "The batch ends": f"""for {run["pools[general].consolidate_after"]} | minAvailable: {kept} | wants {kept} pod
            | only {run[replicas]} | costs {run.cost()}""",
        "Without the budget": f"{small.instance_type} for ${small.price_per_hour:.2f} | costs {free.cost()}",
        "Replicas that stay apart": f"""{apart[replicas]} replicas | only {apart[replicas] * cpus} CPUs
            | {small.instance_type} | Answer: {apart.nodes(None)} nodes""",
        "Save money without an outage": f"With {solved[replicas]} replicas | costs {solved.cost()}",
    }
