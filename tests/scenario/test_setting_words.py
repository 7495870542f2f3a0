import re

import pytest
import yaml

from engine.scenario.checks.validation import from_data
from engine.scenario.editing.setting_words import describe_change, setting_name
from engine.scenario.model.cluster import Autoscaler, Pool
from engine.scenario.model.faults import Faults
from engine.scenario.model.workload import Job

SCENARIO = from_data(
    yaml.safe_load("""
pools: [{name: gpu, machine_type: g5.xlarge, min: 2, max: 9}, {name: cpu, resources: {cpu: 8}}]
autoscaler: {kind: cluster-autoscaler}
scheduler:
  queues:
  - {path: root.research, guaranteed: {gpu: 24}, max: {memory: 900Gi}, properties: {preemption.delay: 2m}}
  - {path: root.research.vision}
jobs: [{name: train, queue: root.research.vision, repeat: {every: 5m, times: 2}, runtime: 1m}]
actions: [{at: 5m, do: set_queue, queue: root.research, max: {gpu: 30}}]
""")
)


@pytest.mark.parametrize(
    ("path", "value", "order"),
    [
        (
            "scheduler.queues[root.research].guaranteed.gpu",
            72,
            "raise the GPU guarantee of root.research from 24 to 72",
        ),
        (
            "scheduler.queues[root.research].max.memory",
            "1Ti",
            "raise the memory limit of root.research from 900Gi to 1Ti",
        ),
        ("scheduler.queues[root.default].guaranteed.cpu", 4, "raise the CPU guarantee of root.default from 0 to 4"),
        (
            "scheduler.queues[root.research.vision].properties[preemption.delay]",
            "45s",
            "lower the preemption delay of root.research.vision from 2m to 45s",
        ),
        ("pools[gpu].initial", 3, "raise the starting size of pool gpu from 2 to 3"),
        ("pools[0].max", None, "raise the maximum size of pool gpu from 9 to no limit"),
        ("pools[cpu].max", 1200, "lower the maximum size of pool cpu from no limit to 1,200"),
        ("pools[gpu].resources.gpu", 2, "raise the GPU count per node of pool gpu from 1 to 2"),
        ("pools[gpu].min", 2, "keep the minimum size of pool gpu at 2"),
        ("autoscaler.interval", "2s", "lower the time between the autoscaler's passes from 10s to 2s"),
        ("scheduler.node_sort", "binpacking", "change the node sort policy from fair to binpacking"),
        ("jobs[train].safe_to_evict", False, 'change the "Safe to evict" setting of job train from on to off'),
        ("jobs[train].repeat.every", "1h", "raise the time between submissions of job train from 5m to 1h"),
        ("jobs[train].tolerations", ["a", "b"], "change the tolerations of job train from none to a, b"),
        (
            "actions[0].max.gpu",
            40,
            "raise the GPU limit of the set_queue action for root.research at 5m from 30 to 40",
        ),
    ],
)
def test_a_change_names_the_setting_with_its_old_and_new_value(path, value, order):
    assert describe_change(SCENARIO, {path: value}) == order


def test_every_field_has_a_name_of_its_own_without_its_path():
    sections = {"pools[gpu]": Pool, "jobs[train]": Job, "autoscaler": Autoscaler, "faults": Faults}
    paths = [f"{holder}.{field}" for holder, model in sections.items() for field in model.model_fields]
    names = [setting_name(SCENARIO, path) for path in paths if not path.endswith(".name")]
    assert len(set(names)) == len(names)
    assert not [name for name in names if re.search(r"[_\[\]]", name)]


def test_an_empty_value_is_told_as_what_then_applies():
    assert "no limit" in describe_change(SCENARIO, {"autoscaler.max_workers": 7})
    assert "from 2 " in describe_change(SCENARIO, {"pools[gpu].initial": 7})
