"""A table means what its author meant, or is refused: its text, its units, and which of its rows are jobs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.notation.decoding import decode
from tests.importing.support import GI, imported, jobs, refusal, said
from tests.support import Mentions

COLUMNS = ["name=Job", "arrival=Submitted", "runtime=Minutes", "gpu=GPUs"]
TRACE = "Job,Submitted,Minutes,GPUs\na,2026-03-01 10:00,50,4\nb,2026-03-01 10:05,60,4\n"


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_valid_utf_8_is_read_as_utf_8(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("text", ["€100", "a,€100,€100\n", "Ã©", "# coding: cp1252\n€ ™ ½", "x" * 10**5 + "€"], ids=len)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_that_looks_odd_is_still_read_in_its_own_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_what_is_not_valid_utf_8_is_windows_1252():
    assert decode("€100 café".encode("cp1252")) == "€100 café"


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("Minutes", 120),
        ("HOURS", 7200),
        ("RuntimeMinutes", 120),
        ("Hours used", 7200),
        ("wall_in_s", 2),
        ("t [h]", 7200),
    ],
)
def test_a_header_can_name_the_unit_of_a_runtime(header, seconds):
    assert imported(f"{header},cpu\n2,1\n", columns=[f"runtime={header}"]).scenario.jobs[0].runtime == seconds


@pytest.mark.parametrize("header", ["MemGiB", "GiB requested", "mem_gi"])
def test_a_header_can_name_the_unit_of_memory(header):
    assert (
        imported(f"{header},cpu\n2,1\n", columns=[f"memory={header}"]).scenario.pools[0].resources["memory"] == 2 * GI
    )


@pytest.mark.parametrize(
    "column",
    ["runtime=Duration", "runtime=Runtime", "runtime=min_runtime", "arrival=Offset", "memory=Mem", "memory=memory"],
)
def test_a_number_whose_unit_is_not_plain_is_asked_about(column):
    header = column.partition("=")[2]
    text = f"Job,Cores,{header}\na,1,0\nb,1,90\n"
    assert f'line 3, {header}: "90" has no unit' in refusal(text, columns=[column, "cpu=Cores"])


def test_every_column_that_needs_a_unit_is_named_at_once():
    assert refusal("At,Wall,Mem\n5,5,5\n", columns=["arrival=At", "runtime=Wall", "memory=Mem"]).count("no unit") == 3


def test_columns_called_after_their_fields_are_in_seconds_as_in_a_scenario():
    result = imported("Name,Arrival,Runtime,CPU\na,5,60,1\n")
    assert (jobs(result)["a"].at, jobs(result)["a"].runtime) == (5, 60)
    assert "seconds, as in a scenario (Arrival, Runtime)" in said(result, "Assumed")


def test_unix_times_and_runtimes_that_fit_the_start_and_end_show_their_unit():
    text = "Sent,Started,Ended,Wall,cpu\n1772359200,2026-03-01 10:00,2026-03-01 11:30,90,1\n"
    assert imported(text, columns=["arrival=Sent", "runtime=Wall"]).scenario.jobs[0].runtime == 5400


@pytest.mark.parametrize(
    "text",
    [
        TRACE + ",,110,8\n",
        TRACE + ",,,8\n",
        TRACE + "Summe,,110,8\n",
        TRACE + "Yhteensä,,110,8\n",
        TRACE + ",Gesamt,110,8\n",
        TRACE + "Total (2 jobs),2026-03-01 10:05,110,8\n",
        TRACE + ",,110,8\nAverage,,55,4\n",
        TRACE.replace("\na,", "\n,,110,8\na,"),
    ],
    ids=range(8),
)
def test_a_row_of_sums_is_not_a_job(text):
    result = imported(text, columns=COLUMNS)
    assert list(jobs(result)) == ["a", "b"]
    assert said(result, "Ignored") == Mentions("totals", "file1 line")


def test_a_row_of_sums_is_told_when_the_names_are_not_read():
    assert len(jobs(imported(TRACE + ",,,8\n", columns=COLUMNS[1:]))) == 2


def test_subtotals_and_the_sum_of_a_node_list_are_left_out():
    more = "vision Total,,110,8\nc,2026-03-01 11:00,1,1\nd,2026-03-01 11:00,2,1\nsearch Total,,3,2\n,,113,10\n"
    assert list(jobs(imported(TRACE + more, columns=COLUMNS))) == ["a", "b", "c", "d"]
    assert [pool.initial for pool in imported("name,cpu,gpu\nn1,8,1\nn2,8,1\n,16,2\n").scenario.pools] == [2]


def test_a_job_or_node_that_happens_to_equal_a_sum_stays():
    assert len(jobs(imported(TRACE + "c,2026-03-01 10:10,110,8\nold,,7,8\n", columns=COLUMNS))) == 4
    assert len(imported("name,cpu,gpu\nn1,8,1\nn2,8,1\nbig,16,2\n").scenario.pools) == 2


def test_a_last_row_with_no_name_and_no_time_is_refused_if_it_is_not_a_sum():
    assert "line 4: The last row has no name and no time, like a total" in refusal(TRACE + ",,55,4\n", columns=COLUMNS)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Time,gpu\n2026-12-01 10:00,2\n2026-12-01 10:07,3\n", []),
        ("Time,gpu\n10:00,2\n10:01,3\n10:02,3\n", ["arrival=Time"]),
        ("Zeit,GPUs used\n01.12.2026,2\n02.12.2026,3\n03.12.2026,3\n", []),
        ("timestamp,node,cpu\n1772359200,a,2\n1772359200,b,3\n1772359260,a,3\n", []),
        ("Messung,gpu\n1772359200,2\n1772359260,3\n", []),
        ("minute,queue,gpu\n0,a,2\n1,a,3\n2,a,3\n", []),
    ],
)
def test_readings_over_time_are_neither_nodes_nor_jobs(text, columns):
    assert "readings over time" in refusal(text, columns=columns)


def test_dated_nodes_and_regular_jobs_are_not_readings():
    rows = "".join(f"n{day},2026-12-0{day},8\n" for day in (1, 2, 3))
    assert imported("name,bought,cpu\n" + rows).scenario.pools[0].initial == 3
    assert len(jobs(imported("name,Time,cpu\n" + rows, columns=["arrival=Time"]))) == 3


def test_a_count_of_nodes_makes_a_distributed_job_and_a_count_of_pods_does_not():
    text = "runtime,gpu,nodes,pods,checkpoint_min\n60,8,4,4,30\n"
    (job,) = imported(text, columns=["count=nodes"]).scenario.jobs
    assert (job.count, job.resources, job.stops_as_a_whole, job.checkpoint_every) == (4, {"gpu": 8}, True, 1800)
    result = imported(text, columns=["count=pods"])
    assert not result.scenario.jobs[0].stops_as_a_whole
    assert "number of nodes that each job spans" in said(result, "Ignored")
