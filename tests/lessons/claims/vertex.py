from engine.notation.durations import parse_duration
from engine.simulation.events import AskEnded, NodeRemoved
from engine.systems.vertex.node_ceiling import ceiling, smallest_start
from tests.lessons.claims.facts import clock


def claims(run):
    workers, arrival, boot = run.nodes(0), run["jobs[batch].at"], run["pools[worker].boot_time"]
    auto, peered, larger, plan = map(run.variant, ["auto", "peered", "one-more", "plan"])
    least, most, solved = auto["pools[worker].min"], auto["pools[worker].max"], run.solution()
    booting, asked = run.shown("Where the time goes"), run.revealed("Growing by hand")
    created, resized, shrunk = workers + 1, peered["actions[0].at"], plan["actions[1].at"]
    top, higher = ceiling(created), [ceiling(created + 1)]
    for _ in range(3):
        higher.append(ceiling(higher[-1] + 1))
    # The first workers to fall idle are removed at the pass after their timeout, and drain until the next.
    idle_for = (auto.last(NodeRemoved) - auto.last(AskEnded)) // 60_000 * 60_000
    first_step = auto.launches()[0]
    lasts = [parse_duration(each.done_at()) - parse_duration(arrival) for each in (larger, run)]
    assert 2 * lasts[0] == lasts[1]
    assert auto.run.summary()["cost"] < solved.run.summary()["cost"] < run.run.summary()["cost"]
    assert solved.last(AskEnded) < run.last(AskEnded) < auto.last(AskEnded)
    assert run["duration"] == "1h"
    refused = next(to for to in range(workers) if plan.but({"actions[1].to": to}).nodes(None) != to)
    return {
        "assumed": f"boot time of {boot} | speed of {first_step // least} | timeout of {clock(idle_for)}",
        "variants": f"""from {least} to {most} | resize at {resized} | with {larger.nodes(0)} workers
            | resizes at {plan["actions[0].at"]} and {shrunk}""",
        "Manual scaling": f"""{workers} workers of {run["pools[worker].accelerator_count"]} GPUs
            | {run["jobs[batch].count"]} tasks at {arrival} | for {run["jobs[batch].runtime"]}
            | {run.queue(arrival)["running"]} tasks start""",
        "Quick, but always paid for": f"""done at {run.done_at()} | costs {run.cost()} | say {least} and {most}
            | boots in {boot} | costs {auto.cost()} instead of {run.cost()}
            | done at {auto.done_at()} instead of {run.done_at()}""",
        "Where the time goes": f"""At {booting} | {auto.queue(booting)["running"]} tasks run
            | {auto.pool(booting)["booting"]} workers""",
        "Growing by hand": f"""with {created} nodes | {workers} workers and the head | halve
            | for {peered["actions[0].to"]} workers at {resized} | up at {asked} | Answer: {peered.nodes(asked)} workers
            | with {smallest_start(top)} to {top} nodes | ceiling is {top}""",
        "Create it a node larger": f"""with {top + 1} to {higher[0]} nodes | ceiling is {higher[0]}
            | with {larger.nodes(0)} workers | done at {larger.done_at()} | {higher[1]}, {higher[2]} and {higher[3]}""",
        "Plan the hour": f"""comes at {arrival} | Resize at {plan["actions[0].at"]} | Resize at {shrunk}
            | or to {refused}, is refused
            | done at {solved.done_at()} for {solved.cost()} | up to {most} workers""",
        "takeaways": f"of {top} nodes cannot grow | {top + 1} can reach {higher[0]}",
    }
