from engine.simulation.events import WorkloadAdmitted, WorkloadEvicted
from tests.support import events_of

VISION, SPEECH, SEARCH, ADS = TEAMS = [f"root.lab.{team}" for team in ("vision", "speech", "search", "ads")]


def gpus(facts, at, path):
    return int(facts.queue(at, path)["allocated"].get("gpu", 0))


def claims(run):
    kept, solved = run.variant("kept"), run.solution()
    (nominal,) = {run[f"scheduler.queues[{team}].nominal_quota.gpu"] for team in TEAMS}
    cluster, pod = run["pools[gpu].initial"] * run["pools[gpu].resources.gpu"], run["jobs[forecast].resources.gpu"]
    size = {job.name: f"{job.count * job.resources['gpu']:g}" for job in run.scenario.jobs}
    borrowed = gpus(run, 900, VISION) - nominal
    admitted = [each.workload for each in events_of(run.run, WorkloadAdmitted, queue=VISION)]
    evicted = events_of(run.run, WorkloadEvicted)
    assert {each.workload for each in evicted} == set(admitted[-len(evicted) :])
    assert {each.cause.reason for each in evicted} == {"InCohortReclamation"}
    assert gpus(run, 1200, SPEECH) == gpus(kept, 1200, SPEECH) == nominal
    assert run.queue(None, SEARCH)["held"] == run["jobs[rank].count"]
    assert run.queue(None, ADS)["held"] == run["jobs[forecast].count"]
    assert not events_of(kept.run, WorkloadEvicted)
    assert kept.queue(900, VISION)["held"]
    (share,) = {gpus(solved, 2400, team) for team in TEAMS}
    teams = {4: "Four"}[len(run.scenario.leaf_queues())]
    return {
        "cover": f"{teams} teams | {teams} teams",
        "Quota that nobody uses": f"""has {cluster} GPUs | quota of {nominal}
            | {run["jobs[experiment].repeat.times"]} jobs of {size["experiment"]} GPUs
            | Answer: {gpus(run, 900, VISION)} GPUs | borrows {borrowed} GPUs""",
        "An owner comes back": f"""At {run["jobs[transcribe].at"]} | of {size["transcribe"]} GPUs
            | the {len(evicted)} jobs""",
        "The default policy": f"""At {run["jobs[rank].at"]} | of {size["rank"]} GPUs
            | borrows {gpus(run, 1800, VISION) - nominal}""",
        "More than its own": f"""At {run["jobs[forecast].at"]} | {run["jobs[forecast].count"]} pods
            | need {size["forecast"]} GPUs | hold {nominal // pod} of
            | Answer: {run.queue(None, ADS)["running"]} pods""",
        "Lending less": f"""limit of {kept[f"scheduler.queues[{SPEECH}].lending_limit.gpu"]}
            | at {gpus(kept, 900, VISION)} GPUs | {cluster - gpus(kept, 1199, "root")} GPUs stand
            | until {run["jobs[transcribe].at"]}""",
        "Give every team its GPUs": f"its {share} GPUs | {len(events_of(solved.run, WorkloadEvicted))} preempted jobs",
    }
