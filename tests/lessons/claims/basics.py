from engine.simulation.events import AskEnded, NodeRemoved
from tests.lessons.claims.facts import clock


def claims(run):
    start, asked = run.shown("Asks run on nodes"), run.shown("Asks wait in queues")
    before, after = run.queue(asked, "root.students"), run.queue(run.revealed("Asks wait in queues"), "root.students")
    added, solved = sum(run.launches()), run.solution()
    assert run.but({"pools[gpu].min": 6}).queue("3m", "root.students")["pending"] == after["pending"]
    return {
        "Asks run on nodes": f"""has {run.nodes(start)} nodes of {run["pools[gpu].resources.gpu"]} GPUs
            | {run.queue(start)["running"]} asks for {run["jobs[training].resources.gpu"]} GPU""",
        "Asks wait in queues": f"""max of {run["scheduler.queues[root.students].max.gpu"]} GPUs
            | sent {run["jobs[homework].count"]} asks | went to {before["running"]} | {before["pending"]} are pending
            | Answer: {added} node | only {after["running"] - before["running"]} more asks | fit on {added} node
            | {run["pools[gpu].boot_time"]} to boot | other {after["pending"]} asks""",
        "Idle nodes go": f"""needed for {clock(run.last(NodeRemoved) - run.last(AskEnded, job="training"))}
            | keeps {run.nodes(run.shown("Idle nodes go"))}""",
        "Let every student start": f"""max of {solved["scheduler.queues[root.students].max.gpu"]}
            | adds {sum(solved.launches())} nodes""",
    }
