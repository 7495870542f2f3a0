"""The numbers of GPUs that Vertex AI's table allows for a machine."""

import json

import pytest

from engine.exporting.files import export
from tests.formats.support import imported, said


@pytest.mark.parametrize(
    ("machine", "model", "count", "is_valid"),
    [
        ("n1-standard-16", "T4", 1, True),
        ("n1-standard-16", "T4", 8, False),
        ("n1-standard-16", "V100", 8, True),
        ("n1-standard-16", "V100", 1, False),
        ("n1-standard-32", "T4", 1, False),
        ("n1-standard-32", "P4", 2, True),
        ("n1-standard-8", "A100", 1, False),
    ],
)
def test_the_import_and_the_export_name_what_vertex_ai_would_refuse(machine, model, count, is_valid):
    spec = {"machineType": machine, "acceleratorType": f"NVIDIA_TESLA_{model}", "acceleratorCount": count}
    pools = [{"id": "head"}, {"id": "gpu", "machineSpec": spec}]
    result = imported(json.dumps({"resourcePools": pools, "resourceRuntimeSpec": {"raySpec": {}}}))
    assert ("would refuse" in said(result, "Does not add up")) is not is_valid
    assert ("would refuse" in " ".join(export(result.scenario, "vertex").notes)) is not is_valid
