import re

import pytest

from engine import ScenarioError, parse_scenario
from engine.scenario.checks.notes import notes


def with_queues(queues, rest=""):
    return parse_scenario(f"scheduler: {{queues: [{queues}]}}\n{rest}")


@pytest.mark.parametrize(
    ("queues", "message"),
    [
        ("{path: root, max: {cpu: 1}}", "[root].max: The root always has the whole cluster."),
        ("{path: root, guaranteed: {cpu: 1}}", "[root].guaranteed: The root always has the whole cluster."),
        (
            "{path: root.a, guaranteed: {gpu: 5}, max: {gpu: 4}}",
            "[root.a].guaranteed.gpu: 5 GPUs is above",
        ),
        ("{path: root.a, max: {cpu: 4}}, {path: root.a.b.c, max: {cpu: 5}}", "5 CPUs is above the max of root.a."),
        (
            "{path: root.a, guaranteed: {cpu: 4}}, {path: root.a.x, guaranteed: {cpu: 2}}, "
            "{path: root.a.y.z, guaranteed: {cpu: 3}}",
            "[root.a].guaranteed.cpu: The guarantees below root.a add up to 5 CPUs, which is above its own "
            "guarantee of 4 CPUs",
        ),
        (
            "{path: root.a, max: {cpu: 4}}, {path: root.a.b.x, guaranteed: {cpu: 2}}, "
            "{path: root.a.b.y, guaranteed: {cpu: 3}}",
            "add up to 5 CPUs, which is above the max of 4 CPUs on root.a",
        ),
        ("{path: root.a, max_applications: 2}, {path: root.a.b, max_applications: 3}", "a limit from 1 to 2."),
        ("{path: root.a, max_applications: 2}, {path: root.a.b.c}", "root.a.b has no limit while root.a allows 2"),
        ("{path: root.my team}", '"root.my team" is not a queue path.'),
        ("{path: root..a}", '"root..a" is not a queue path.'),
        (f"{{path: root.{'a' * 65}}}", "is not a queue path."),
        ("{path: team}", "Write it as root.team."),
        ("{path: root.a}, {path: root.A}", '"root.a" is used twice.'),
    ],
)
def test_what_yunikorn_refuses_is_refused(queues, message):
    with pytest.raises(ScenarioError, match=re.escape(message)):
        with_queues(queues)


def test_an_action_may_not_make_the_configuration_invalid():
    with pytest.raises(ScenarioError, match=r"actions\[0\]: At 1m YuniKorn would refuse .* above the queue's max"):
        with_queues(
            "{path: root.a, guaranteed: {cpu: 4}}", "actions: [{at: 1m, do: set_queue, queue: root.a, max: {cpu: 3}}]"
        )


def test_tenths_of_guarantees_add_up_exactly():
    shares = {"root.a": 0.3, "root.a.x": 0.1, "root.a.y": 0.2}
    queues = ", ".join(f"{{path: {path}, guaranteed: {{cpu: {cpu}}}}}" for path, cpu in shares.items())
    assert len(with_queues(queues).queue_tree()) == 4


@pytest.mark.parametrize(
    ("queues", "rest", "note"),
    [
        ("{path: root.a, max: {cpu: 0}}", "", "ignores a limit that is all zeros"),
        ("{path: root.a, properties: {preemption.delay: 10}}", "", 'ignores "10" and uses the default'),
        ("{path: root.a, properties: {preemption.dely: 10s}}", "", "Did you mean preemption.delay?"),
        ("{path: root.a.b}", "jobs: [{name: j, queue: root.a}]", "root.a is a parent"),
        ("{path: root.q1, guaranteed: {cpu: 1}}, {path: root.q10, guaranteed: {cpu: 1}}", "", "Rename one"),
        ("", "autoscaler: {upscaling_speed: 2}", "autoscaler.upscaling_speed:"),
        ("", "duration: 1m\njobs: [{name: j}]\nactions: [{at: 2m, do: cancel, job: j}]", "ends at 1m"),
    ],
)
def test_a_setting_that_does_not_do_what_it_seems_to_gets_a_note(queues, rest, note):
    (found,) = notes(with_queues(queues, rest))
    assert note in str(found)
