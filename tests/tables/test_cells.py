import re
import unicodedata

import pytest

from engine import simulate
from engine.tables import Column, preview
from tests.importing.support import GI, fixture, imported, jobs, refusal, said

TRACE = fixture("trace.csv")
SEMICOLONS = TRACE.replace(",", ";")
OPENB_PODS = """\
name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,scheduled_time
a,4500,1024,1,250,,LS,Running,100,7500,300
b,8000,2048,2,1000,V100|A10,BE,Failed,200,2000,200
c,1000,512,0,0,,BE,Pending,300,400,
"""
OPENB_NODES = "sn,cpu_milli,memory_mib,gpu,model\nn1,32000,65536,0,\nn2,64000,65536,2,V100\nn3,64000,65536,2,V100\n"


def dated(form):
    return re.sub(r"(\d{4})-(\d\d)-(\d\d)", form, TRACE)


def test_a_row_arrives_at_its_arrival_and_runs_for_its_end_less_its_start():
    result = imported(TRACE)
    first, last = result.scenario.jobs
    assert (first.at, first.runtime, first.count, first.resources) == (0, 3600, 2, {"cpu": 1.5, "memory": 16 * GI})
    assert (last.name, last.queue, last.at, last.runtime) == ("café", "root.batch", 13 * 86400, "forever")
    assert "1 row (file1)" in said(result, "Ignored")


def test_a_row_with_neither_arrival_nor_start_was_running_at_0s():
    found = jobs(imported("name,arrival,start,end,cpu\nold,,,90,1\nlate,,20,50,1\n"))
    assert [(job.at, job.runtime) for job in found.values()] == [(0, 90), (20, 30)]


@pytest.mark.parametrize(
    "saved",
    [
        ("\ufeff" + TRACE.replace("\n", "\r\n")).encode(),
        TRACE.encode("cp1252"),
        TRACE.replace(",", "\t").encode("utf-16"),
        unicodedata.normalize("NFD", TRACE),
        SEMICOLONS.replace(".", ",").replace("1200", "1.200"),
        "sep=;\n" + SEMICOLONS.replace("1200", "1\xa0200"),
        TRACE.replace("1200", '"1,200"'),
        TRACE.replace(",", " | "),
        TRACE.replace("name,arrival", " Name , ARRIVAL").replace("memory_gib", "Memory (GiB)"),
        "Jobs of March, all teams,,,,,,\n,,,,,,,\n" + TRACE.replace("\nnever", "\n\n,,,,,,,\nnever"),
        "Report: March\n" + TRACE + "Total,,,,,1203,5.75,26\n(3 rows)\n",
        f"```csv\n{TRACE}```\n",
        TRACE.replace(",,,research", ",None,Unknown,research"),
        TRACE.replace("research", "\x1b[32mresearch\x1b[0m."),
        dated(r"\3/\2/\1"),
        dated(r"\2/\3/\1"),
        dated(r"\3.\2.\1"),
        dated(r"\3 Mar \1"),
        re.sub(r" (\d\d:\d\d:\d\d)", r"T\1+02:00", TRACE),
    ],
    ids=lambda _: "",
)
def test_a_trace_reads_the_same_however_it_was_saved(saved):
    assert imported(saved).scenario == imported(TRACE).scenario


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("arrival,cpu\n01/02/2024,1\n", 'line 2, arrival: "01/02/2024" could have the day or the month first'),
        ("arrival;cpu\n0;1,234\n", 'line 2, cpu: "1,234" could have a decimal mark or a thousands separator'),
        ("arrival;cpu\n0;1,5\n0;2.5\n", 'line 3, cpu: "2.5" does not use ","'),
        ("runtime,cpu\n1:30,1\n", "could be hours or minutes"),
        ("arrival,cpu\n45352.25,1\n", "dates as a spreadsheet counts them"),
        ("arrival,cpu\n1700000000000,1\n", "unit: ms, us or ns"),
        ("arrival,cpu\n2024-03-01 08:00 CST,1\n", "The time zone CST has several meanings"),
        ("arrival,cpu\n2024-03-01,1\n0,1\n", 'line 3, arrival: "0" is a number, but an earlier time is a date'),
        ("start,end,cpu\n60,0,1\n", "line 2, end: The job ends 1m before"),
        (TRACE.replace("1.5", "1,5"), "line 2: This row has 9 cells, but the header has 8"),
        (TRACE[:-12], "line 4: This row has 6 cells, but the header has 8. The file seems cut off"),
        (TRACE.replace("never", '"never'), "line 3: A quote is never closed"),
        ("1,2,3\n4,5,6\n", "The table has no header"),
        ("101|train|gpu|vision|8\n102|eval|gpu|vision|8\n", "run sacct without -n"),
        ("name,runtime,cpu\n,min,-\na,90,1\n", "line 2, runtime: This row holds units"),
        ("cpu,CPU,cpu\n1,2,3\n", '2 columns are called "cpu"'),
        ("Job,Submit,Cores\n1,0,4\n", "--column name=Job --column arrival=Submit --column cpu=Cores"),
    ],
)
def test_an_ambiguous_or_broken_table_is_refused_with_the_cause(text, message):
    assert message in refusal(text)


def test_a_unit_settles_what_was_ambiguous():
    text = "arrival,runtime,cpu\n01/02/2024,1:30,1\n02/02/2024,1-01:00:00,1\n"
    found = imported(text, columns=["arrival=arrival:dmy", "runtime=runtime:m"]).scenario.jobs
    assert [(job.at, job.runtime) for job in found] == [(0, 90), (86400, 90_000)]


def test_columns_are_chosen_by_header_with_units_and_any_other_field_is_a_resource():
    text = "Job ID,Sub:mit,Wall,Mem,Lic,Team\n7,1700000000000,1.5,500,2,Équipe A\n7,1700000060000,2,4G,0,Équipe A\n"
    columns = ["name=job_id", "arrival=Sub:mit:ms", "runtime=wall:h", "memory=Mem:MB", "licence=Lic", "queue=Team"]
    result = imported(text, columns=columns)
    assert [(job.name, job.queue, job.at, job.runtime, job.resources) for job in result.scenario.jobs] == [
        ("7", "root.equipe_a", 0, 5400, {"memory": 5 * 10**8, "licence": 2}),
        ("7-2", "root.equipe_a", 60, 7200, {"memory": 4 * 10**9}),
    ]


@pytest.mark.parametrize(
    ("column", "message"),
    [("cpu=cpus", "Did you mean cpu?"), ("memory=cpu:litres", '"litres" is not a unit for memory')],
)
def test_a_column_that_is_not_there_is_refused_with_the_nearest(column, message):
    assert message in refusal(TRACE, columns=[column])


def test_labels_that_are_respelt_stay_apart():
    found = imported("queue,cpu\n研究,1\n開発,1\n").scenario.jobs
    assert found[0].queue != found[1].queue


def test_a_job_that_spans_nodes_is_split_into_a_gang_of_the_same_total():
    (job,) = imported("runtime,cpu,nodes\n60,72,2\n", columns=["split=nodes"]).scenario.jobs
    assert (job.count, job.resources, bool(job.gang), job.stops_as_a_whole) == (2, {"cpu": 36}, True, True)


def test_an_empty_resource_cell_is_reported():
    assert "0 in file1 (line 2)" in said(imported(TRACE.replace("1.5", "n/a")), "Assumed")


def test_openb_pods_and_nodes_need_no_columns_and_share_gpus():
    result = imported(OPENB_PODS, OPENB_NODES)
    assert [(pool.initial, pool.resources.get("gpu")) for pool in result.scenario.pools] == [(1, None), (2, 2)]
    assert jobs(result)["a"].resources == {"cpu": 4.5, "memory": GI, "gpu": 0.25}
    assert jobs(result)["b"].label_selector == {"model": "in(V100,A10)"}
    assert simulate(result.scenario).summary()["resource_hours"]["gpu"] == 0.25 * 2 + 2 * 0.5


def test_traces_with_dates_share_one_clock():
    later, earlier = (f"name,arrival,runtime,cpu\nj{day},2024-03-0{day},60,1\n" for day in (2, 1))
    assert [job.at for job in imported(later, earlier).scenario.jobs] == [86400, 0]


def test_a_label_finds_the_leaf_of_that_name():
    text = "partitions: [{name: default, queues: [{name: org, queues: [{name: research}]}]}]"
    assert jobs(imported(TRACE, text))["first"].queue == "root.org.research"


def test_a_preview_offers_likely_columns_for_a_table_and_nothing_for_yaml():
    top = preview("t.csv", b"Title\nJobID;Submit;Mem (GB)\n1;0;4\n")
    assert (top.headers, top.rows, top.known) == (["JobID", "Submit", "Mem (GB)"], [["1", "0", "4"]], False)
    assert top.columns == {"name": Column("JobID"), "arrival": Column("Submit"), "memory": Column("Mem (GB)", "GB")}
    assert preview("pods.csv", OPENB_PODS.encode()).known
    assert preview("queues.csv", fixture("queues.yaml").encode()) is None


@pytest.mark.parametrize("seconds", ["", "00"])
def test_a_date_in_digits_alone_is_a_date(seconds):
    result = imported(f"name,arrival,cpu\na,202503140905{seconds},1\nb,202503141005{seconds},1\n")
    assert [job.at for job in result.scenario.jobs] == [0, 3600]


def test_a_row_that_runs_for_ever_is_named():
    assert "runs for ever (b)" in said(imported("name,arrival,runtime,cpu\na,0,5,1\nb,0,,1\n"), "Assumed")


@pytest.mark.parametrize("labels", [("team a", "team_a"), ("team_a", "team a")])
def test_two_queues_that_are_spelt_alike_once_respelt_stay_apart_in_either_order(labels):
    found = imported("queue,cpu,runtime\n" + "".join(f"{label},1,5\n" for label in labels)).scenario.jobs
    assert [job.queue for job in found] == ["root.team_a", "root.team_a-2"]


def test_a_job_may_be_called_sum_but_a_last_row_of_that_name_is_a_total():
    assert list(jobs(imported("name,cpu,runtime\nsum,1,5\nsort,1,5\ntotal,2,10\n"))) == ["sum", "sort"]
