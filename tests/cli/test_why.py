import json
import shlex
from itertools import islice
from typing import Annotated

import pytest
from pydantic import PlainSerializer, TypeAdapter
from typer.testing import CliRunner

from engine.analysis.fixes.finder import FixFinder
from engine.cli import app
from tests.support import Mentions

SCENARIO = """
duration: 10m
pools: [{name: p, resources: {cpu: 4}, initial: 3}]
scheduler: {queues: [{path: root.b, max: {cpu: 6}}]}
jobs: [{name: j, queue: root.b, count: 10}]
"""


@pytest.fixture
def command(tmp_path):
    path = tmp_path / "scenario.yaml"
    path.write_text(SCENARIO)
    return lambda *arguments: CliRunner().invoke(app, ["why", str(path), *arguments])


def answers(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["answers"]


def test_each_answer_has_its_code_count_text_and_proved_fixes(command):
    (answer,) = answers(command("--at", "1m", "--job", "j", "--json"))
    assert (answer["code"], answer["count"], answer["text"]) == ("queue_max", 4, Mentions("root.b", "limit", "6 CPUs"))
    assert list(answer["fixes"][0]["set"]) == ["scheduler.queues[root.b].max.cpu"]


def test_the_flags_printed_for_a_fix_cure_it(command):
    told = command("--at", "1m", "--job", "j").stdout
    assert told == Mentions("Why is it pending?", "queue_max (4 pods)", "root.b", "6 CPUs")
    flags = shlex.split(next(line for line in told.splitlines() if line.strip().startswith("--set")))
    assert answers(command("--at", "1m", "--job", "j", "--json", *flags)) == []


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        (["--queue", "root"], {"queue_max": 4}),
        (["--pool", "p"], {"autoscaler_off": 3, "busy": 3}),
        (["--node", "p-2"], {"autoscaler_off": 1, "busy": 1}),
        (["--events"], {"cause": 1, "this_node": 1}),
    ],
)
def test_it_answers_for_a_queue_a_pool_a_node_and_events_by_default_at_the_end(command, subject, expected):
    given = answers(command(*subject, "--no-fixes", "--json"))
    assert {each["code"]: each["count"] for each in given} == expected
    assert all(each["fixes"] == [] for each in given)


@pytest.mark.parametrize("subject", [["--job", "j"], ["--pool", "p"], ["--events"]])
def test_what_the_import_ignored_is_told_beside_the_answers(command, subject):
    ignoring = [*subject, "--no-fixes", "--set", "ignored=[The affinity of j.]"]
    assert "The affinity of j." in " ".join(command(*ignoring).stdout.split())
    assert "The affinity of j." in json.loads(command(*ignoring, "--json").stdout)["caveats"][0]
    assert json.loads(command(*subject, "--no-fixes", "--json").stdout)["caveats"] == []


def test_a_time_past_the_end_prolongs_a_run_that_has_no_duration(command):
    result = command("--at", "2d", "--job", "j", "--set", "duration=null", "--no-fixes")
    assert result.stdout == Mentions("4 pending pods", "ends at 2d")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one of --job"),
        (["--job", "j", "--pool", "p"], "give one of --job"),
        (["--job", "k"], '--job: There is no job "k"'),
        (["--job", "j", "--at", "11m"], "--at: 11m is past the end"),
        (["--job", "j", "--at", "soon"], "--at: "),
    ],
)
def test_bad_input_is_refused_with_its_flag(command, arguments, message):
    result = command(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def press_ctrl_c(_=None):
    raise KeyboardInterrupt


def press_ctrl_c_while_pydantic_writes():
    TypeAdapter(Annotated[int, PlainSerializer(press_ctrl_c)]).dump_python(1, mode="json")


def interrupt_after(monkeypatch, fixes, press=press_ctrl_c):
    search = FixFinder.search

    def interrupted(finder):
        yield from islice(search(finder), fixes)
        press()

    monkeypatch.setattr(FixFinder, "search", interrupted)


@pytest.mark.parametrize("press", [press_ctrl_c, press_ctrl_c_while_pydantic_writes])
def test_the_answer_is_printed_before_the_search_finds_anything(command, monkeypatch, press):
    interrupt_after(monkeypatch, 0, press)
    result = command("--job", "j")
    assert (result.exit_code, result.stdout) == (130, Mentions("queue_max (4 pods)", "interrupted"))


def test_ctrl_c_keeps_the_fixes_that_were_found_as_text_and_as_one_json_document(command, monkeypatch):
    (whole,) = answers(command("--job", "j", "--json"))
    interrupt_after(monkeypatch, 1)
    assert command("--job", "j").stdout == Mentions("--set", "root.b", "interrupted")
    result = command("--job", "j", "--json")
    assert json.loads(result.stdout)["answers"][0]["fixes"] == whole["fixes"][:1]
    assert (result.exit_code, result.stderr) == (130, Mentions("interrupted"))


def test_with_many_jobs_waiting_the_text_gives_one_case_of_each_reason(command):
    jobs = [{"name": f"j{n}", "count": 1 + (n == 7), "resources": {"cpu": 10 + n}} for n in range(25)]
    told = command("--queue", "root", "--no-fixes", "--set", f"jobs={json.dumps(jobs)}").stdout
    assert " ".join(told.split()) == Mentions("26 pods of 25 jobs", "17 CPUs")
    assert "10 CPUs" not in told
