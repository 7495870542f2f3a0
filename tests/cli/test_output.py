import errno
import os
import resource
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from engine.charts.report import REPORT_BEGINNING
from engine.cli.output import write_file
from engine.notation.errors import ScenarioError
from engine.version import VERSION

ROOT = Path(__file__).parents[2]


def scalescope(*words, most_bytes=None, **options):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    return subprocess.run(
        [sys.executable, "-B", "-m", "engine", *words],
        cwd=ROOT,
        preexec_fn=limit_files if most_bytes else None,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options},
    )


def test_the_version_is_printed():
    assert scalescope("--version").stdout.split() == ["scalescope", VERSION]


def test_a_write_that_fails_half_way_leaves_the_old_file_and_names_the_cause(tmp_path):
    report = tmp_path / "report.html"
    report.write_text(old := f"{REPORT_BEGINNING}last week's")
    result = scalescope("report", "gpu-preemption", "-o", report, most_bytes=1000)
    assert (result.returncode, report.read_text()) == (2, old)
    assert os.strerror(errno.EFBIG) in result.stderr
    assert "folder that exists" not in result.stderr
    assert list(tmp_path.iterdir()) == [report]


def test_a_report_replaces_a_file_of_another_kind_only_when_forced(tmp_path):
    queues = tmp_path / "queues.yaml"
    queues.write_text("partitions: []")
    refused = scalescope("report", "gpu-preemption", "-o", queues)
    assert (refused.returncode, "--force" in refused.stderr, queues.read_text()) == (2, True, "partitions: []")
    assert scalescope("report", "gpu-preemption", "-o", queues, "--force").returncode == 0
    assert scalescope("report", "gpu-preemption", "-o", queues).returncode == 0


@pytest.mark.parametrize("words", [["run", "gpu-preemption"], ["run", "gpu-preemption", "--json"], ["--help"]])
def test_standard_output_that_cannot_be_written_is_one_message_with_the_cause(words, tmp_path):
    with (tmp_path / "output").open("w") as output:
        result = scalescope(*words, most_bytes=100, stdout=output)
    (message,) = result.stderr.splitlines()
    assert result.returncode == 2
    assert message.startswith("Standard output")
    assert os.strerror(errno.EFBIG) in message


def test_a_reader_that_stops_early_gets_no_complaint():
    reading, writing = os.pipe()
    os.close(reading)
    assert scalescope("presets", stdout=writing).stderr == ""
    os.close(writing)


def test_redirected_output_is_utf_8_whatever_the_locale():
    result = scalescope("run", "gpu-preemption", "--set", "name=東京", env={"PYTHONIOENCODING": "cp1252"})
    assert "東京" in result.stdout


def test_a_replaced_file_keeps_its_permissions_and_the_link_that_leads_to_it(tmp_path):
    real, link = tmp_path / "real.yaml", tmp_path / "link.yaml"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_file(link, "new")
    assert (link.is_symlink(), real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, "new", 0o640)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_file(pipe, "text")
    assert (os.read(reader, 10), pipe.is_fifo()) == (b"text", True)
    os.close(reader)


@pytest.mark.parametrize(("name", "cause"), [("missing/file", errno.ENOENT), (".", errno.EISDIR)])
def test_a_place_that_cannot_hold_the_file_is_refused_with_its_cause(name, cause, tmp_path):
    with pytest.raises(ScenarioError, match=os.strerror(cause)):
        write_file(tmp_path / name, "text")
