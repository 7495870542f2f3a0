import pytest

from engine import parse_scenario
from tests.pages.support import Editor

MISLEADING = """
autoscaler: {kind: ray, upscaling_speed: 0}
pools: [{name: n, resources: {gpu: 8}, max: 1}, {name: spare, resources: {cpu: 8}, max: 1}]
scheduler: {kind: yunikorn, queues: [{path: root.a, guaranteed: {gpu: 9}}]}
jobs: [{name: j, queue: root.a, resources: {gpu: 1}}, {name: huge, resources: {gpu: 9}}]
"""


@pytest.mark.parametrize(
    ("page", "warnings"),
    [
        ("cluster", ["Upscaling speed: 0 does not switch scaling off", "Pool spare: No pod can"]),
        ("queues", ["Guarantee of queue root.a (gpu): The guarantees add up to 9 GPUs"]),
        ("workload", ["Resources of a pod of job huge: These pods stay pending"]),
    ],
)
def test_a_setting_that_misleads_is_warned_of_on_the_page_that_edits_it(page, warnings):
    shown = " ".join(each.value for each in Editor(page, parse_scenario(MISLEADING)).app.warning).replace("\\", "")
    assert [warning for warning in warnings if warning not in shown] == []
