"""The layouts and notations are those of sacct(1), and of print_fields.c in Slurm's source."""

import re

import pytest

from tests.importing.support import GI, imported, jobs, refusal, said
from tests.support import Mentions

HEADERS = "JobID|JobName|Partition|Account|Submit|Start|End|Elapsed|State|AllocCPUS|NNodes|ReqMem|AllocTRES"
DAY = "2026-03-01T"
TRAINING = "billing=16,cpu=16,gres/gpu:a100=8,gres/gpu=8,mem=125G,node=2"
SACCT = f"""\
{HEADERS}
101|train|gpu|vision|{DAY}10:00:00|{DAY}10:05:00|2026-03-12T12:08:04|11-02:03:04|COMPLETED|16|2|125G|{TRAINING}
101.batch|batch||vision|{DAY}10:05:00|{DAY}10:05:00|2026-03-12T12:08:04|11-02:03:04|COMPLETED|8|1||cpu=8,node=1
101.extern|extern||vision|{DAY}10:05:00|{DAY}10:05:00|2026-03-12T12:08:04|11-02:03:04|COMPLETED|16|2||cpu=16,node=2
101.0|python||vision|{DAY}10:05:00|{DAY}10:05:00|{DAY}11:05:00|01:00:00|COMPLETED|16|2||cpu=16,node=2
1234567_123|größe "a|cpu|search|{DAY}10:10:00|{DAY}10:10:00|{DAY}10:15:30|00:05:30|FAILED|4|1|1.50G|cpu=4,mem=1.50G
1234567_123.batch|batch||search|{DAY}10:10:00|{DAY}10:10:00|{DAY}10:15:30|00:05:30|FAILED|4|1||cpu=4,node=1
1234567_[124-200%4]|sweep|cpu|search|{DAY}10:10:00|Unknown|Unknown|00:00:00|PENDING|0|1|1.50G|
103|gone|cpu|search|{DAY}10:20:00|None|{DAY}10:21:00|00:00:00|CANCELLED by 1001|0|1|4G|
104|serve|cpu|search|{DAY}11:00:00|{DAY}11:00:00|Unknown|02:00:00|RUNNING|2|1|500M|cpu=2,mem=500M,node=1
"""
WIDTHS = {"JobID": -12, "Submit": 19, "Start": 19, "End": 19, "NNodes": 8}


def fixed_width(parsable, **widths):
    """As sacct prints it: text is cut and ends in a plus, a time overflows, and widths count bytes."""
    headers, *rows = (line.split("|") for line in parsable.splitlines())
    sizes = [(WIDTHS | widths).get(header, 10) for header in headers]

    def printed(header, text, size):
        cell = text.encode()
        if len(cell) > abs(size) and header != "Elapsed":
            cell = cell[: abs(size) - 1] + b"+"
        return (cell.ljust(-size) if size < 0 else cell.rjust(size)) + b" "

    lines = [headers, ["-" * abs(size) for size in sizes], *rows]
    return b"".join(b"".join(map(printed, headers, line, sizes)) + b"\n" for line in lines)


def one_job(**cells):
    cells = {"JobID": "1", "Submit": f"{DAY}10:00:00", "Elapsed": "01:00:00"} | cells
    (job,) = imported("|".join(cells) + "\n" + "|".join(cells.values()) + "\n").scenario.jobs
    return job


@pytest.mark.parametrize(
    "output",
    [
        SACCT,
        SACCT.replace("\n", "|\n"),
        SACCT.replace("train", "a|b"),
        re.sub(r"[^|\n]+", r'"\g<0>"', SACCT.replace('"', "")),
        SACCT.replace("JobID", "Job ID").replace("AllocTRES", "alloc_tres"),
        "$ sacct -a -P\n" + SACCT,
        fixed_width(SACCT, AllocTRES=80),
        b"$ sacct -a\n" + fixed_width(SACCT, AllocTRES=-80).replace(b" \n", b"\r\n"),
    ],
    ids=["-P", "-p", "a bar in a name", "quoted", "respelt", "pasted", "fixed width", "fixed width, pasted"],
)
def test_each_layout_imports_the_jobs_that_ran_with_no_flags(output):
    result = imported(output)
    assert [(job.name, job.queue, job.at, job.runtime, job.count, job.resources) for job in result.scenario.jobs] == [
        ("101", "root.vision", 0, 11 * 86400 + 7384, 2, {"cpu": 8, "memory": 62.5 * GI, "gpu": 4}),
        ("1234567_123", "root.search", 600, 330, 1, {"cpu": 4, "memory": 1.5 * GI}),
        ("104", "root.search", 3600, 7200, 1, {"cpu": 2, "memory": 500 * 2**20}),
    ]
    assert [job.stops_as_a_whole for job in result.scenario.jobs] == [True, False, False]
    assert said(result, "Ignored") == Mentions("steps", "4 rows", "never started", "2 rows", "1 job", "ended", "a100")


@pytest.mark.parametrize(
    ("cells", "count", "resources"),
    [
        ({"AllocTRES": "cpu=8,gres/gpu:a100=2,gres/gpu:v100=1,gres/gpumem=80G"}, 1, {"cpu": 8, "gpu": 3}),
        ({"ReqTRES": "billing=8,cpu=8,gres/gpu=2,mem=1T,node=2"}, 2, {"cpu": 4, "memory": 512 * GI, "gpu": 1}),
        ({"AllocTRES": "cpu=8,node=1", "ReqTRES": "cpu=1,mem=4G"}, 1, {"cpu": 8, "memory": 4 * GI}),
        ({"NCPUS": "8", "NNodes": "2", "AllocGRES": "gpu:a100:4(IDX:0,1),mic:1"}, 2, {"cpu": 4, "gpu": 2}),
        ({"NCPUS": "8", "AllocGRES": "gpu:2"}, 1, {"cpu": 8, "gpu": 2}),
        ({"NCPUS": "8", "AllocGRES": "7696487:2"}, 1, {"cpu": 8, "gpu": 2}),
        ({"AllocCPUS": "8", "NNodes": "2", "ReqMem": "10Gn"}, 2, {"cpu": 4, "memory": 10 * GI}),
        ({"AllocCPUS": "8", "NNodes": "2", "ReqMem": "2Gc"}, 2, {"cpu": 4, "memory": 8 * GI}),
        ({"AllocCPUS": "8", "NNodes": "2", "ReqMem": "16G"}, 2, {"cpu": 4, "memory": 8 * GI}),
        ({"AllocCPUS": "8", "ReqMem": "0?"}, 1, {"cpu": 8}),
        ({"AllocCPUS": "2048", "AllocNodes": "1K"}, 1024, {"cpu": 2}),
    ],
)
def test_amounts_are_of_the_whole_job_and_in_binary_units(cells, count, resources):
    job = one_job(**cells)
    assert (job.count, job.resources) == (count, resources)


@pytest.mark.parametrize(
    ("cells", "seconds"), [({"Elapsed": "05:30"}, 330), ({"Elapsed": "1-02:03:04"}, 93784), ({"ElapsedRaw": "75"}, 75)]
)
def test_a_runtime_needs_no_unit(cells, seconds):
    assert one_job(AllocCPUS="1", **cells).runtime == seconds


def test_the_queue_is_the_account_or_else_the_partition_and_slurms_priority_is_left_out():
    job = one_job(Partition="gpu", Priority="4294901758", AllocCPUS="1")
    assert (job.queue, job.priority) == ("root.gpu", 0)


def test_the_components_of_a_heterogeneous_job_are_one_gang():
    text = "JobID|Elapsed|AllocCPUS\n7+0|01:00:00|1\n7+0.batch|01:00:00|1\n7+1|01:00:00|8\n7+1.0|01:00:00|8\n"
    first, second = imported(text).scenario.jobs
    assert first.application == second.application is not None
    assert all(job.gang and job.placement_group and job.stops_as_a_whole for job in (first, second))


def test_any_resource_of_a_list_can_be_chosen_and_the_others_are_still_read():
    text = "JobID|Elapsed|AllocTRES\n1|01:00:00|cpu=2,gres/fpga=1,license/matlab=3\n"
    result = imported(text, columns=["fpga=AllocTRES"])
    assert jobs(result)["1"].resources == {"cpu": 2, "fpga": 1}
    assert "(license/matlab)" in said(result, "Ignored")


def test_the_default_fields_have_no_times_and_the_report_says_so():
    text = "JobID|JobName|Partition|Account|AllocCPUS|State|ExitCode\n1|a|cpu|physics_lab_a|4|COMPLETED|0:0\n"
    result = imported(fixed_width(text + "2|b|cpu|x|0|PENDING|0:0\n"))
    scenario = result.scenario
    assert [(job.queue, job.resources) for job in scenario.jobs] == [("root.physics_l", {"cpu": 4})]
    assert "jobs[1].runtime" in scenario.stand_ins
    assert all(fact in said(result, "Ignored") for fact in ("all arrive at 0s", "cut the names"))


def test_a_step_whose_id_is_cut_is_told_by_the_job_above_it():
    text = "JobID|Elapsed|AllocCPUS\n12345678_123|01:00:00|1\n12345678_123.0|01:00:00|1\n"
    assert list(jobs(imported(fixed_width(text)))) == ["12345678_123"]


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (fixed_width(SACCT), 'line 3, AllocTRES: sacct cut "billing=1+" short, so the job\'s gpu is not known.'),
        (fixed_width("JobID|Elapsed|AllocCPUS\n12345678_1234|01:00:00|1\n"), "Run sacct with -P"),
        ("JobName|Elapsed|AllocCPUS\na|01:00:00|1\nbatch|01:00:00|1\n", "Run sacct with -X"),
        ("JobID|Elapsed|State\n1|00:00:00|PENDING\n", "no job that has started"),
        ("JobID|Elapsed|ReqMem\n1|01:00:00|2Gc\n", "Add AllocCPUS"),
    ],
    ids=range(5),
)
def test_output_that_has_lost_what_matters_is_refused_with_the_command_to_run(output, message):
    assert message in refusal(output)


def test_a_field_that_was_cut_can_be_left_out():
    assert jobs(imported(fixed_width(SACCT), columns=["gpu="]))["101"].resources == {"cpu": 8, "memory": 62.5 * GI}
