"""What a notebook has at hand is taken, and a mistake is named in Python's terms."""

import pickle
import shutil
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine import (
    ScenarioError,
    compare,
    export,
    import_files,
    load_scenario,
    parse_scenario,
    simulate,
    sweep,
    with_settings,
)
from engine.python.arguments import plain_data
from engine.python.wording import in_python

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
FIRST, TRACE = EXAMPLES / "first.yaml", EXAMPLES / "trace.csv"
STORED = Path(__file__).parents[1] / "analysis/sweeps/format-1.jsonl"
VARY = {"pools[gpu].max": [2, 3]}
ONE_JOB = {"arrival": ["0s"], "runtime": ["1m"]}


@pytest.fixture(scope="module")
def run():
    return simulate(FIRST)


@pytest.fixture
def mine(tmp_path):
    (file := tmp_path / "mine.txt").write_text("mine")
    return file


@pytest.mark.parametrize("times", ["60", ["1m"], np.array([60]), pd.to_timedelta([1], unit="m")], ids=repr)
def test_snapshots_take_any_kind_of_times_and_never_text_letter_by_letter(run, times):
    assert run.snapshots(times) == [run.snapshot(np.int64(60))] == [run.snapshot(timedelta(minutes=1))]


def test_one_name_is_not_taken_letter_by_letter(run):
    assert compare(run, run, names="now").table().columns[0] == "A: now"


def test_settings_and_entries_may_be_pandas_own():
    jobs = pd.DataFrame({"name": ["7", "8"], "runtime": pd.to_timedelta([1, 2], unit="m")})
    settings = pd.Series({"jobs[7].resources": pd.Series({"cpu": 0.1})})
    scenario = load_scenario({"jobs": jobs}, settings)
    assert [job.runtime for job in scenario.jobs] == [60, 120]
    assert scenario.jobs[0].resources == {"cpu": 0.1}
    assert simulate(scenario).why(job=7, fixes=False).to_data()["answers"]
    assert parse_scenario("{}", {"duration": timedelta(minutes=1)}).duration == 60


def test_a_dataframes_index_may_also_be_a_column_and_the_frame_is_left_unchanged():
    frame = pd.DataFrame({"job": ["a"], "arrival": ["0s"], "runtime": [timedelta(minutes=1)]})
    frame = frame.set_index("job", drop=False)
    before = frame.copy()
    [job] = import_files(frame, columns={"name": "job"}).scenario.jobs
    assert (job.name, job.runtime) == ("a", 60)
    assert frame.equals(before)


def test_a_moment_of_a_recording_may_be_a_timedelta():
    assert import_files("sample-recording", at=timedelta(minutes=2)).scenario.name.endswith(" 2m")


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copy(FIRST, tmp_path)
    export("~/first.yaml", "asks", output="~/asks.csv")
    assert len(pd.read_csv("~/asks.csv")) == 12


def test_a_sweep_takes_numpys_counts():
    swept = sweep(FIRST, {"pools[gpu].max": np.int64(3)}, seeds=np.int64(1), workers=np.int64(1))
    assert swept.table()["pools[gpu].max"].dropna().tolist() == [3]


def test_a_prolonged_run_is_exported_as_it_ran():
    run = simulate({"jobs": [{"name": "a"}]}, at_least="9h")
    assert f",{9 * 3600},pending" in export(run, "asks").text


def test_an_export_never_replaces_its_own_scenario(tmp_path):
    file = shutil.copy(FIRST, tmp_path)
    with pytest.raises(ScenarioError):
        export(file, output=file, force=True)
    assert load_scenario(file) == load_scenario(FIRST)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: with_settings(FIRST, "pools[gpu].max=3"), "settings"),
        (lambda: with_settings(FIRST, None), "settings"),
        (lambda: parse_scenario(FIRST), "load_scenario"),
        (lambda: import_files([TRACE]), "source"),
        (lambda: import_files(TRACE, columns=["arrival=Submitted"]), "columns"),
        (lambda: export(FIRST, Path("out.yaml")), "format"),
        (lambda: sweep(FIRST, ["pools[gpu].max=2,3"]), "vary"),
        (lambda: sweep(FIRST, VARY, seeds=[1, 2]), "seeds"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(call, named):
    with pytest.raises(TypeError, match=named):
        call()


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda _: import_files(TRACE), "columns={'name': 'Job', 'arrival': 'Submitted', "),
        (lambda _: import_files(pd.DataFrame(ONE_JOB | {"memory": [64]})), "columns={'memory': 'memory:GiB'}."),
        (lambda _: import_files(TRACE, at="5m"), "at: "),
        (lambda _: export(FIRST, "yunicorn"), "to: "),
        (lambda file: export(FIRST, "asks", original=file), "out original."),
        (lambda file: export(FIRST, output=file), "force=True"),
        (lambda file: simulate(FIRST).report(file), "force=True"),
        (lambda file: sweep(FIRST, VARY, output=file), "output: "),
        (lambda _: sweep(FIRST, VARY, against="speed"), "against: "),
    ],
)
def test_a_refusal_names_pythons_arguments_and_no_option(call, said, mine):
    with pytest.raises(ScenarioError) as refusal:
        call(mine)
    assert said in str(refusal.value)
    assert "--" not in str(refusal.value)


def test_only_scalescopes_own_options_are_reworded():
    others = 'Add AllocCPUS to --format. "--force" is in my--to.csv, as --tolerated says.'
    assert in_python(others) == others
    assert (
        in_python("Use --column 'cpu=Cores, all' --column gpu=N.") == "Use columns={'cpu': 'Cores, all', 'gpu': 'N'}."
    )
    assert in_python("Or add --tolerate gpu to the command.") == "Or add tolerate='gpu'."


def test_a_damaged_output_of_a_sweep_raises_an_error_and_not_the_commands_exit(tmp_path):
    (file := tmp_path / "runs.jsonl").write_bytes(STORED.read_bytes().replace(b"\n", b"\n{oops\n", 1))
    with pytest.raises(ScenarioError, match="line 2"):
        sweep(FIRST, VARY, output=file)


def test_a_run_and_a_refusal_can_be_pickled(run):
    assert pickle.loads(pickle.dumps(run)).table().equals(run.table())
    with pytest.raises(ScenarioError) as refusal:
        load_scenario({"jobs": 3})
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert (str(copy), copy.problems) == (str(refusal.value), refusal.value.problems)


def test_a_dataframe_of_jobs_may_have_empty_cells_and_a_named_index():
    rows = [{"name": "a", "count": 2, "at": pd.Timedelta("1m")}, {"name": "b"}]
    jobs = pd.DataFrame([row | {"resources": {"cpu": 1}, "runtime": 60} for row in rows]).set_index("name")
    scenario = load_scenario({"pools": [{"name": "p", "resources": {"cpu": 4}}], "jobs": jobs})
    assert [(job.name, job.count, job.at) for job in scenario.jobs] == [("a", 2, 60), ("b", 1, 0)]


def test_a_numpy_date_is_not_taken_for_a_number():
    assert plain_data(np.datetime64("2027-01-15T08:00", "ns")).isoformat() == "2027-01-15T08:00:00"
