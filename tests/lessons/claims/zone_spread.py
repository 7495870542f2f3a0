from engine.scenario.model.pods import ZONE


def claims(run):
    anyway, larger, solved = run.variant("anyway"), run.variant("more-in-a"), run.solution()
    size, database = run["pools[zone-a].resources.cpu"], run["jobs[database].resources.cpu"]
    first, each, skew = (
        run[f"jobs[api].{field}"] for field in ("count", "resources.cpu", "topology_spread[0].max_skew")
    )
    wanted, before, after = run["actions[0].to"], run.shown("Traffic grows"), run.revealed("Traffic grows")

    def by_zone(facts):
        zones = dict.fromkeys("abc", 0)
        for node in facts.run.ready_nodes(after):
            zones[node["labels"][ZONE]] += node["jobs"].get("api", 0)
        return list(zones.values())

    def api(facts):
        return facts.run.snapshot(after)["jobs"]["api"]

    def free(at):
        return f"{size * len(run.run.ready_nodes(at)) - run.queue(at)['allocated']['cpu']:g}"

    (a, b, c), (loose_a, loose_b, _), (even,) = by_zone(run), by_zone(anyway), set(by_zone(solved))
    assert (a, loose_a, by_zone(larger)) == (b, loose_b, by_zone(run))
    return {
        "assumed": f"has {size} CPUs | ${run['pools[zone-a].price_per_hour']:.2f} an hour",
        "A pod in each zone": f"""{len(run.scenario.pools)} zones | node of {size} CPUs | takes {database} CPUs
            | {first} pods of {each} CPU | maxSkew of {skew} | more than {skew} of""",
        "Traffic grows": f"""At {run["actions[0].at"]} | from {first} pods to {wanted} | {free(before)} CPUs free
            | only {(wanted - first) * each} | Answer: {api(run)["running"]} pods | only {c} | maxSkew of {skew}
            | at {a} each | So {api(run)["pending"]} pods | {free(after)} CPUs are free""",
        "Add a node": f"node of {size} CPUs | Answer: {api(larger)['pending']} pods",
        "Make the rule a preference": f"""All {api(anyway)["running"]} pods | {loose_a} pods each
            | {loose_a} of the {wanted}""",
        "Keep the rule, and run every pod": f"gets {even} pods",
    }
