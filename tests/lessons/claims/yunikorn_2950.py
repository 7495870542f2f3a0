from tests.lessons.claims.facts import RELEASES


def claims(run):
    bug, faulty = run["scheduler.bugs"][0], RELEASES["report of YUNIKORN-2950"]
    most, pods = run["scheduler.queues[root.spark].max.cpu"], f"{run['jobs[spark].count']:,}"
    chance, fixed, solved = f"{run['scheduler.race_chance']:.0%}", run.variant("fixed"), run.solution()

    def running(title, facts=run):
        return facts.queue(run.shown(title))["running"]

    def counted(title, facts=run, queue="root.spark"):
        return facts.queue(run.shown(title), queue)["reported"]["cpu"]

    full, race, stuck, help_, spot, today = (stop.title for stop in run.lesson.stops[:6])
    phantoms, read = counted(stuck) - running(stuck), most - 1
    restarts = [actions[0]["at"] for actions in run.stop(today).change.controls[2].values.values() if actions]
    assert run.nodes(run.revealed(help_)) == 0
    assert len(run.launches()) == 1
    assert counted(spot, queue="root") < counted(spot)
    return {
        "cover": f"{phantoms} pods that | {phantoms} pods that | reports {phantoms} pods | {bug} | {bug} | {faulty}",
        "assumed": f"the {phantoms} pods | {faulty} | {chance}",
        full: f"""{pods} pods | {run["jobs[spark].resources.cpu"]} CPU for {run["jobs[spark].runtime"]}
            | max is {most} CPUs | {running(full)} pods run | bought {run.nodes(run.shown(full))} nodes""",
        race: f"""{faulty} | reads {read}, and works out {read + 1} | pod stores {read - 1} | stores {read + 1}
            | count is {read + 1 - 1} | {chance} | says {counted(race)} (hatched) while {running(race)} pods run""",
        stuck: f"By {run.shown(stuck)} | says {counted(stuck)} | {running(stuck)} pods run",
        help_: f"""{run.queue(run.shown(help_))["pending"]} pods | has {run.nodes(run.shown(help_))} nodes
            | may have {run["pools[workers].max"]} | empty for {run["pools[workers].consolidate_after"]}""",
        spot: f"""reports {counted(spot)} CPUs | add up to {running(spot)} | with {run.nodes(run.shown(spot))} nodes
            | root reports {counted(spot, queue="root")} CPUs""",
        today: f"""At {restarts[0]} | At {restarts[1]} | by {run.shown(today)}
            | includes {counted(today, solved) - running(today, solved)} new phantom pods""",
        "The fix is to upgrade": f"""{RELEASES["first without YUNIKORN-2950"]} | runs {running(full, fixed)} real pods
            | all {pods} are done by {fixed.done_at()}""",
    }
