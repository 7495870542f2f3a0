"""What the pods of a RayCluster or a SparkApplication take from the object itself."""

import pytest

from tests.formats.support import QUEUES, RAY_CLUSTER
from tests.importing.support import imported, said

GANG = RAY_CLUSTER.replace("labels: {", "labels: {ray.io/gang-scheduling-enabled: 'true', ")
SPARK = "kind: SparkApplication\nmetadata: {name: s}\nspec: {driver: {cores: 1}, executor: {instances: 2}}\n"


def test_one_group_with_no_min_replicas_turns_a_ray_gang_off():
    assert all(job.gang for job in imported(QUEUES, GANG).scenario.served_jobs())
    result = imported(QUEUES, GANG.replace("minReplicas: 1", "minReplicas: 0"))
    assert not any(job.gang for job in result.scenario.served_jobs())
    assert "minReplicas" in said(result, "Does not add up")


@pytest.mark.parametrize(
    ("text", "status"), [(RAY_CLUSTER, "{state: ready}"), (SPARK, "{applicationState: {state: RUNNING}}")]
)
def test_the_pods_of_an_object_that_was_dumped_while_it_ran_are_already_running(text, status):
    assert [job.already_running for job in imported(QUEUES, f"{text}status: {status}").scenario.jobs] == [True, True]
    assert not any(job.already_running for job in imported(QUEUES, text).scenario.jobs)
