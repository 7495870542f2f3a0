"""JobSets, TrainJobs and Kubeflow's jobs become applications that stop as a whole."""

from engine.run import simulate
from engine.simulation.events import AskPlaced
from tests.importing.support import GI, imported, jobs, refusal, said


def template(cpu=1, sleep=None, name="main"):
    command = f", command: [sleep, '{sleep}']" if sleep else ""
    return f"{{spec: {{containers: [{{name: {name}, resources: {{requests: {{cpu: {cpu}}}}}{command}}}]}}}}"


def sizes(result):
    return {name: (job.count, job.stops_as_a_whole, job.runtime) for name, job in jobs(result).items()}


JOB_SET = f"""
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {{name: set}}
spec:
  successPolicy: {{operator: All, targetReplicatedJobs: [driver]}}
  replicatedJobs:
  - {{name: driver, template: {{spec: {{template: {template(sleep=100)}}}}}}}
  - name: workers
    replicas: 3
    template: {{spec: {{parallelism: 4, completions: 2, template: {template(sleep="inf")}}}}}
  - {{name: shards, template: {{spec: {{parallelism: 2, completions: 6, template: {template(sleep=10)}}}}}}}
"""
NODE = "---\n{apiVersion: v1, kind: Node, metadata: {name: n}, status: {allocatable: {cpu: 16}}}\n"


def test_a_job_set_has_a_job_for_each_replicated_job_and_ends_with_its_target():
    result = imported(JOB_SET)
    assert sizes(result) == {"set-driver": (1, True, 100), "set-workers": (6, True, 100), "set-shards": (2, False, 10)}
    assert {job.application for job in result.scenario.jobs} == {"set"}
    assert jobs(result)["set-shards"].completions == 6


def test_a_suspended_job_set_that_nothing_resumes_has_no_pods():
    scenario = imported(JOB_SET + "  suspend: true\n").scenario
    assert not any(isinstance(event, AskPlaced) for event in simulate(scenario).events)


def test_an_mpi_jobs_workers_run_as_long_as_its_launcher():
    roles = f"{{Worker: {{replicas: 4, template: {template(2)}}}, Launcher: {{template: {template(sleep=60)}}}}}"
    text = f"apiVersion: kubeflow.org/v2beta1\nkind: MPIJob\nmetadata: {{name: pi}}\nspec: {{mpiReplicaSpecs: {roles}}}"
    assert sizes(imported(text)) == {"pi-launcher": (1, True, 60), "pi-worker": (4, True, 60)}
    assert "mpiReplicaSpecs" in refusal(text.replace("mpiReplicaSpecs", "replicaSpecs"))


TRAIN_JOB = """
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {name: tune, annotations: {scalescope/runtime: 1h}}
spec:
  runtimeRef: {name: torch}
  trainer: {numNodes: 4, resourcesPerNode: {limits: {nvidia.com/gpu: 8, memory: 1Gi}}}
  podTemplateOverrides: [{targetJobs: [{name: node}], spec: {nodeSelector: {model: a100}}}]
"""


def runtime(policy, *names):
    step = "{labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}"
    pods = template(name="node")
    entries = (
        f"{{name: {name}, template: {{metadata: {'{}' if index else step}, spec: {{template: {pods}}}}}}}"
        for index, name in enumerate(names)
    )
    spec = f"{{mlPolicy: {policy}, template: {{spec: {{replicatedJobs: [{', '.join(entries)}]}}}}}}"
    kind = "apiVersion: trainer.kubeflow.org/v1alpha1, kind: ClusterTrainingRuntime"
    return f"{{{kind}, metadata: {{name: torch}}, spec: {spec}}}"


def test_a_train_job_overrides_its_runtime():
    result = imported(TRAIN_JOB, runtime("{numNodes: 1, torch: {}}", "node"))
    job = jobs(result)["tune-node"]
    assert (job.count, job.resources, job.label_selector) == (4, {"gpu": 8, "memory": GI}, {"model": "a100"})
    assert not said(result, "Ignored")


def test_a_launcher_that_runs_as_a_node_is_one_of_the_nodes():
    result = imported(TRAIN_JOB, runtime("{mpi: {runLauncherAsNode: true}}", "launcher", "node"))
    assert sizes(result) == {"tune-launcher": (1, True, 3600), "tune-node": (3, True, 3600)}
    assert jobs(result)["tune-launcher"].resources["gpu"] == 8


def test_a_train_job_without_its_runtime_has_its_own_nodes_and_says_so():
    result = imported(TRAIN_JOB)
    assert sizes(result) == {"tune-node": (4, True, 3600)}
    assert "runtime" in result.scenario.ignored[0]


def test_in_a_dump_a_job_sets_pods_count_and_not_its_jobs_or_its_templates():
    def child(kind, name, owner, owner_name, spec):
        labels = "{jobset.sigs.k8s.io/replicatedjob-name: workers}"
        metadata = (
            f"{{name: {name}, uid: u, labels: {labels}, ownerReferences: [{{kind: {owner}, name: {owner_name}}}]}}"
        )
        return f"---\n{{apiVersion: v1, kind: {kind}, metadata: {metadata}, spec: {spec}}}\n"

    dump = JOB_SET + NODE
    for index in range(2):
        dump += child("Job", f"set-workers-{index}", "JobSet", "set", f"{{template: {template()}}}")
        dump += child("Pod", f"p{index}", "Job", f"set-workers-{index}", "{nodeName: n, containers: [{name: c}]}")
    result = imported(dump)
    assert sizes(result) == {"set-workers": (2, True, 1800)}
    assert result.agreement.disagreements == ()
