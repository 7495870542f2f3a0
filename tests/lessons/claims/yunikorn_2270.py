from engine.simulation.events import AskPlaced, AskPreempted, Noted
from engine.systems.yunikorn.causes import VictimShared
from engine.systems.yunikorn.policy.preemption_timers import ATTEMPTS_PER_CYCLE
from tests.lessons.claims.facts import RELEASES, clock
from tests.support import events_of


def claims(run):
    fixed, solved, bug = run.variant("fixed"), run.solution(), run["scheduler.bugs"][0]
    nodes, each = run.nodes(0), run["pools[gpu].resources.gpu"]
    promise, grace = run["scheduler.queues[root.a].guaranteed.gpu"], run["jobs[filler].grace_period"]
    fillers, owners = run["jobs[filler].count"], run["jobs[owner].count"]

    def held(facts, at):
        return facts.queue(at, "root.a")["allocated"]["gpu"]

    victims = [event.time for event in events_of(run.run, AskPreempted)]
    notes = [event.cause for event in events_of(run.run, Noted, time=victims[0])]
    spent = sum(note.count for note in notes if isinstance(note, VictimShared))
    choosers, freed = spent + victims.count(victims[0]), held(run, run.revealed("The first round"))
    rounds = sorted({event.time for event in events_of(fixed.run, AskPlaced, job="owner")})
    steps, crawl = [held(fixed, time / 1000) for time in rounds], run.shown("Progress is slow")
    delivered = solved.last(AskPlaced, job="owner")
    assert choosers == ATTEMPTS_PER_CYCLE
    return {
        "cover": f"guaranteed {promise} GPUs | {bug} | {bug}",
        "assumed": f"""the {nodes * each} GPUs | the {fillers} and {owners} pods | {nodes} nodes of {each} GPUs
            | {run["jobs[owner].resources.cpu"]} CPU | period of {grace} | ended at {held(run, None)}
            | {RELEASES["YuniKorn that the model follows"]}""",
        "A guarantee, and a full cluster": f"""out {nodes * each} GPUs | guarantee of {promise}
            | {fillers} pods of {run["jobs[filler].resources.gpu"]} GPU
            | all {run.queue(0, "root.b")["allocated"]["gpu"]}""",
        "The guarantee is needed": f"""At {run["jobs[owner].at"]} | submits {owners} pods
            | waited {clock(victims[0] - run.scenario.jobs[1].at * 1000)} | assume {grace}""",
        "The first round": f"""first {choosers} pods | Answer: {freed} GPU | All {choosers} | {freed} GPU came free
            | {freed} pod started | other {spent}""",
        "Progress is slow": f"""first {choosers} pods | {spent} of those
            | {victims.count(victims[1])} victim every {clock(victims[2] - victims[1])}
            | At {crawl} | has {held(run, crawl)} GPUs""",
        "Progress stops": f"the {run.queue(None, 'root.a')['pending']} pods | at {held(run, None)} of its {promise}",
        "The fix": f"""{RELEASES["fix of YUNIKORN-2270"]} | {RELEASES["YuniKorn that the model follows"]}
            | are {nodes} nodes | its {promise} GPUs
            | Answer: {len(rounds)} periods | With {nodes} nodes
            | {steps[0]}, {steps[1]}, {steps[2]} and then {steps[3]} GPUs, at {clock(rounds[-1])}
            | Exactly {fixed.queue(None)["preempted"]} victims""",
        "Deliver the guarantee sooner": f"all {held(solved, None)} GPUs by {clock(delivered)}",
    }
