from playwright.sync_api import expect

from tests.browser.simulate.support import figure, key, play_to_the_end
from tests.browser.support import go_to, payloads, seek, settle, wait_for_fixes

RAY_CLUSTER = """
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: etl
  labels: {kueue.x-k8s.io/queue-name: data}
  annotations:
    kueue.x-k8s.io/elastic-job: "true"
    scalescope/startup-time: 1m
    scalescope/tasks: "[{name: parse, at: 10m, count: 8, resources: {cpu: 1}, runtime: 10m}]"
spec:
  enableInTreeAutoscaling: true
  headGroupSpec:
    rayStartParams: {num-cpus: "0"}
    template: {spec: {containers: [{name: ray, resources: {limits: {cpu: 4, memory: 4Gi}}}]}}
  workerGroupSpecs:
    - groupName: cpu
      replicas: 0
      minReplicas: 0
      maxReplicas: 4
      template: {spec: {containers: [{name: ray, resources: {limits: {cpu: 4, memory: 8Gi}}}]}}
"""
QUEUES = """
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: any}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: data}
spec:
  namespaceSelector: {}
  resourceGroups:
    - coveredResources: [cpu, memory]
      flavors: [{name: any, resources: [{name: cpu, nominalQuota: 32}, {name: memory, nominalQuota: 128Gi}]}]
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: data}, spec: {clusterQueue: data}}
"""
NODE_POOL = """
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: batch, annotations: {scalescope/boot-time: 4m}}
spec:
  template: {spec: {requirements: [{key: node.kubernetes.io/instance-type, operator: In, values: [m5.2xlarge]}]}}
"""


def test_a_stack_is_uploaded_and_played_and_a_wait_is_followed_from_task_to_node_and_fixed(page, app_url):
    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(f"{app_url}/files")
    settle(page)
    files = {"ray.yaml": RAY_CLUSTER, "queues.yaml": QUEUES, "pool.yaml": NODE_POOL}
    page.locator(".st-key-files input[type=file]").set_input_files(payloads(files))
    expect(page.locator(".st-key-import-report")).to_be_visible()
    go_to(page, "Simulate")
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    play_to_the_end(page)
    expect(page.locator(".player .caption")).to_contain_text("8 tasks finished")

    seek(page, 13 * 60 + 30)
    expect(key(page, "tasks", "etl", "unstarted")).to_have_text("8")
    expect(key(page, "pods", "etl/cpu", "unstarted")).to_have_text("2")
    expect(key(page, "nodes", "batch", "booting")).to_have_text("2")

    panel = page.locator(".why-panel")
    panel.get_by_role("button", name="Why are 8 tasks of parse pending?").click()
    expect(panel.locator(".lead")).to_contain_text("booting")
    expect(panel.locator(".told.cause")).to_be_in_viewport(ratio=1)
    panel.get_by_role("button", name="Ray's autoscaler", exact=True).click()
    panel.get_by_role("button", name="worker group etl/cpu").click()
    expect(panel.locator(".standing")).to_contain_text("cpu has 2 workers")
    panel.locator(".told.cause").get_by_role("button", name="node batch-2").click()
    expect(panel.locator(".standing")).to_contain_text("node batch-2 is booting")
    panel.get_by_role("button", name="Back to worker group etl/cpu").click()
    panel.locator(".trail").get_by_role("button", name="job parse").click()

    wait_for_fixes(page)
    panel.get_by_role("button", name="Apply: Lower the boot time of pool batch from 4m to 2m").click()
    expect(figure(page, "pending")).to_have_text("0")
    expect(key(page, "tasks", "etl", "running")).to_have_text("8")

    page.get_by_label("Focus").select_option(label="Ray cluster etl")
    expect(figure(page, "nodes")).to_have_text("2")
    expect(key(page, "tasks", "parse", "running")).to_have_text("8")
    panel.get_by_role("button", name="Back to the questions").click()
    page.locator(".player canvas").click(position={"x": 105, "y": 75})
    expect(panel.locator(".standing")).to_contain_text("worker cpu-")

    page.get_by_role("button", name="Time and money").click()
    expect(page.get_by_role("dialog")).to_contain_text("Ray cluster etl")
