import json

from engine import simulate
from tests.importing.support import GI, config, fixture, imported, jobs, queues, said
from tests.support import Mentions


def dump():
    return json.loads(fixture("dump.json"))


def test_a_state_dump_gives_queues_nodes_and_work_in_cores():
    result = imported(fixture("dump.json"))
    assert queues(result)["root.a"].guaranteed == {"cpu": 2.5}
    assert (queues(result)["root.b"].max, queues(result)["root.b"].max_applications) == ({"cpu": 8}, 4)
    assert [(pool.resources, pool.initial) for pool in result.scenario.pools] == [
        ({"cpu": 8, "memory": 32 * GI, "pods": 110}, 2)
    ]
    assert {name: (job.count, job.priority) for name, job in jobs(result).items()} == {
        "etl": (2, 5),
        "etl-waiting": (1, 5),
    }
    assert result.scenario.scheduler.node_sort == "binpacking"
    assert simulate(result.scenario).snapshots([0])[0]["queues"]["root.a"]["allocated"]["cpu"] == 3


def test_only_the_queue_whose_counter_has_drifted_is_named():
    lines = imported(fixture("dump.json")).report.lines("Does not add up")
    assert lines[0] == Mentions("root.b", "7 CPUs", "200 pod slots", "allocations", "0 CPUs", "0 pod slots")
    assert len(lines) == 2
    assert "YUNIKORN-2950" in lines[1]


def test_a_dump_that_adds_up_says_so():
    healthy = dump()
    del healthy["queues"][0]["children"][1]["allocatedResource"]
    result = imported(json.dumps(healthy))
    assert "Does not add up" not in result.report.sections()
    assert "3 queues" in said(result, "Read")


def test_a_dump_without_applications_has_nothing_to_account_for_its_use():
    empty = {key: value for key, value in dump().items() if key != "applications"}
    assert "root.a reports using 3 CPUs" in said(imported(json.dumps(empty)), "Does not add up")


def test_a_difference_of_one_byte_is_shown():
    state = dump()
    state["queues"][0]["children"][0]["allocatedResource"]["memory"] += 1
    assert "root.a reports using 2,147,483,649 bytes" in said(imported(json.dumps(state)), "Does not add up")


def test_separate_replies_and_early_spellings_give_what_the_dump_gives():
    state, whole = dump(), imported(fixture("dump.json")).scenario
    replies = [state["applications"], state["nodes"][0]["nodesInfo"], state["queues"][0], state["partitions"]]
    assert imported(*map(json.dumps, replies)).scenario == whole
    assert imported(json.dumps({key.capitalize(): value for key, value in state.items()})).scenario == whole


def test_a_queues_reply_alone_sizes_the_cluster_and_checks_parents_against_children():
    result = imported(json.dumps(dump()["queues"]))
    assert sum(pool.resources["cpu"] * pool.initial for pool in result.scenario.pools) == 16
    assert "its children add up to 10 CPUs, 202 pod slots" in said(result, "Does not add up")


def test_a_reply_from_before_1_0_has_its_resources_as_text():
    child = {"queuename": "a", "capacities": {"capacity": "[memory:2000 vcore:500]", "maxcapacity": "[]"}}
    reply = {"partitionName": "[c]default", "queues": {"queuename": "root", "queues": [child]}}
    assert queues(imported(json.dumps(reply)))["root.a"].guaranteed == {"cpu": 0.5, "memory": 2 * 10**9}


def test_a_queue_file_has_the_last_word_over_a_dump():
    result = imported(fixture("dump.json"), config("{name: a, resources: {guaranteed: {vcore: 9}}}"))
    assert queues(result)["root.a"].guaranteed == {"cpu": 9}
    assert queues(result)["root.b"].max == {"cpu": 8}


def test_jobs_ask_for_pods_only_where_a_queue_limits_them():
    state = dump()
    state["queues"][0]["children"][0]["maxResource"] = {"pods": 2}
    running = simulate(imported(json.dumps(state)).scenario).snapshots([1])[0]["queues"]["root.a"]
    assert (running["running"], running["pending"]) == (2, 1)
    assert not any("pods" in job.resources for job in imported(fixture("dump.json")).scenario.jobs)
