"""What the import tests share."""

from pathlib import Path

import pytest

from engine import ScenarioError
from engine.importing.files import File, import_files
from engine.tables import parse_column

FILES = Path(__file__).parent / "files"
GI = 2**30


def fixture(name):
    return (FILES / name).read_text(encoding="utf-8")


def imported(*contents, into=None, columns=()):
    chosen = dict(map(parse_column, columns))
    encoded = (each if isinstance(each, bytes) else each.encode() for each in contents)
    return import_files([File(f"file{number}", content, chosen) for number, content in enumerate(encoded, 1)], into)


def refusal(*contents, **options):
    with pytest.raises(ScenarioError) as caught:
        imported(*contents, **options)
    return str(caught.value)


def said(result, heading):
    return "\n".join(result.report.lines(heading))


def jobs(result):
    return {job.name: job for job in result.scenario.jobs}


def queues(result):
    return {queue.path: queue for queue in result.scenario.scheduler.queues}


def config(*children, partition=""):
    return f"partitions:\n- name: default\n  {partition}\n  queues:\n  - name: root\n    queues:\n" + "".join(
        f"    - {child}\n" for child in children
    )


def pod(name="p", metadata="", spec="", requests="cpu: 1"):
    containers = f"containers: [{{resources: {{requests: {{{requests}}}}}}}]"
    return (
        f"---\n{{apiVersion: v1, kind: Pod, metadata: {{name: {name}, {metadata}}}, spec: {{{containers}, {spec}}}}}\n"
    )
