from engine.simulation.events import AskEnded, NodeRemoved
from tests.lessons.claims.facts import clock


def claims(run):
    start, asked = run.shown("Pods run on nodes"), run.shown("Pods wait in queues")
    before, after = run.queue(asked, "root.students"), run.queue(run.revealed("Pods wait in queues"), "root.students")
    added, solved = sum(run.launches()), run.solution()
    assert run.but({"pools[gpu].min": 6}).queue("3m", "root.students")["pending"] == after["pending"]
    return {
        "Pods run on nodes": f"""has {run.nodes(start)} nodes of {run["pools[gpu].resources.gpu"]} GPUs
            | {run.queue(start)["running"]} pods of {run["jobs[training].resources.gpu"]} GPU""",
        "Pods wait in queues": f"""max of {run["scheduler.queues[root.students].max.gpu"]} GPUs
            | submitted {run["jobs[homework].count"]} pods | went to {before["running"]}
            | {before["pending"]} are pending
            | Answer: {added} node | only {after["running"] - before["running"]} more pods | fit on {added} node
            | {run["pools[gpu].boot_time"]} to boot | other {after["pending"]} pods""",
        "Idle nodes are removed": f"""needed for {clock(run.last(NodeRemoved) - run.last(AskEnded, job="training"))}
            | keeps {run.nodes(run.shown("Idle nodes are removed"))}""",
        "Let every student start": f"""max of {solved["scheduler.queues[root.students].max.gpu"]}
            | adds {sum(solved.launches())} nodes""",
    }
