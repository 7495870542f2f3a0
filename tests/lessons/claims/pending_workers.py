from engine.simulation.events import AskEnded, AskPlaced, NodeReady
from tests.lessons.claims.facts import clock
from tests.support import events_of

RAY = "ray_clusters[ray]"


def workers(facts, at):
    return facts.run.snapshot(at)["ray_clusters"]["ray"]["pools"]["gpu"]


def tasks_done(facts):
    return events_of(facts.run.children["ray"], AskEnded)[-1].time


def waves(facts):
    """How often workers join after the last task has ended."""
    joined = events_of(facts.run.children["ray"], NodeReady, pool="gpu")
    return len({event.time for event in joined if event.time > tasks_done(facts)})


def claims(run):
    brief, capped, timed = (
        run.variant("brief"),
        run.solution(),
        run.but({f"{RAY}.autoscaler.pending_idle_timeout": "1m"}),
    )
    first, idle = workers(run, run.revealed("A burst of tasks")), run[f"{RAY}.autoscaler.idle_timeout"]
    later, start = workers(run, run.shown("The job is over")), run.last(AskPlaced, job="training")
    shorter = f"idle timeout of {brief[f'{RAY}.autoscaler.idle_timeout']}"
    assert waves(capped) == waves(timed) == 0
    assert tasks_done(capped) == tasks_done(timed) == tasks_done(run)
    assert len({event.time for event in events_of(capped.run, AskPlaced, job="ray-gpu")}) == 1
    assert run["pools[gpu].resources.gpu"] == run["jobs[ray-gpu].resources.gpu"] == 1
    return {
        "cover": "Ray issue 45195",
        "assumed": f"""starts in {run["jobs[ray-gpu].startup_time"]}
            | exits in {run["jobs[ray-gpu].grace_period"]}""",
        "variants": shorter,
        "A burst of tasks": f"""has {run.nodes(0)} nodes | ask for {run[f"{RAY}.pools[gpu].max"]}
            | At {run[f"{RAY}.jobs[score].at"]} | submit {run[f"{RAY}.jobs[score].count"]} tasks
            | Answer: {first["launched"]} pods | {first["ready"]} pods start | {first["booting"]} stay""",
        "The job is over": f"""The {later["ready"]} workers | by {clock(tasks_done(run))} | after {idle}
            | the {later["booting"]} Pending | At {run["jobs[training].at"]} | all {run["jobs[training].count"]} GPUs
            | Answer: At about {round(start / 60_000)}m | idle for {idle} | After {waves(run)} such
            | starts at {clock(start)}""",
        "A shorter timeout": f"""{shorter} | starts at {clock(brief.last(AskPlaced, job="training"))}
            | still {waves(brief)} waves""",
        "Stop the waves": f"max of {capped[f'{RAY}.pools[gpu].max']}",
    }
