"""Stand-ins, tolerations and what an import ignored, as a hurried person meets them."""

from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from engine.scenario.storing.link_tokens import unpack
from tests.browser.support import click, close_menu, go_to, payloads, press, settle, share_link

QUEUES = """\
partitions:
  - name: default
    queues:
      - name: root
        submitacl: "*"
        queues:
          - {name: vision, resources: {guaranteed: {nvidia.com/gpu: 8}}, limits: [{users: [ann], maxapplications: 1}]}
          - {name: search, resources: {guaranteed: {nvidia.com/gpu: 16}}}
"""
NODE = """\
kind: Node
metadata: {name: n, labels: {pool: a100, owner-email: ann.example.com}}
spec: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}
status: {allocatable: {cpu: 64, memory: 512Gi, nvidia.com/gpu: 32, pods: 110}}
"""
POD_WITH_A_VOLUME = """\
kind: Pod
metadata: {name: loader, labels: {queue: root.search}}
spec:
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
  tolerations: [{operator: Exists}]
  containers: [{resources: {requests: {cpu: 1}}}]
"""
TRACE = "name,queue,arrival,runtime,gpu\ntrain,vision,0s,10m,2\n"


def drop(page, files):
    """As a drag from another window does, it leaves the focus where it is."""
    settle(page)
    page.locator(".st-key-files input[type=file]").first.set_input_files(payloads(files))


def cell(page, title):
    return page.get_by_role("textbox", name=f"{title} in root.vision")


def test_figures_typed_without_enter_outlast_a_drop_and_replace_only_themselves(page, app_url):
    page.goto(f"{app_url}/files")
    drop(page, {"queues.yaml": QUEUES})
    expect(cell(page, "Jobs in all")).to_have_value("5")
    settle(page)
    cell(page, "Memory per pod").fill("16")
    cell(page, "Runtime").fill("7m")
    drop(page, {"node.yaml": NODE})
    expect(page.locator(".st-key-import-report")).to_contain_text("1 node")
    settle(page)
    expect(cell(page, "Runtime")).to_have_value("7m")
    page.get_by_role("button", name="Use these figures").dblclick()
    expect(page.get_by_role("alert")).to_contain_text("16Gi")
    settle(page)
    cell(page, "Memory per pod").fill("16384Mi")
    press(page, "Use these figures")
    expect(cell(page, "Memory per pod")).to_have_value("16Gi")
    expect(cell(page, "Jobs in all")).to_have_value("5")
    settle(page)
    cell(page, "Pods in a job").fill("3")
    page.locator(".st-key-simulate").get_by_role("button").click()
    expect(page.locator(".st-key-stand-in-mark-results")).to_contain_text("part of the workload (root.vision)")
    click(page.get_by_role("button", name="Replace them"))
    expect(cell(page, "Pods in a job")).to_have_value("3")
    expect(cell(page, "Runtime")).to_have_value("7m")


def test_a_trace_gets_tolerations_and_what_was_ignored_travels_until_it_is_dismissed(page, other_page, app_url):
    page.goto(f"{app_url}/files")
    drop(page, {"queues.yaml": QUEUES, "node.yaml": NODE, "trace.csv": TRACE, "pod.yaml": POD_WITH_A_VOLUME})
    report = page.locator(".st-key-import-report")
    expect(report).to_contain_text("cannot run in pool a100")
    click(page.get_by_text("Give the GPU jobs the tolerations"))
    expect(report).to_contain_text("are given those of a GPU pool")
    expect(report).not_to_contain_text("never start")
    go_to(page, "Simulate")
    link = share_link(page)
    assert "owner-email" not in str(unpack(parse_qs(urlsplit(link).query)["scenario"][0]))
    other_page.goto(link)
    mark = other_page.locator(".st-key-stand-in-mark-ignored-results")
    expect(mark).to_contain_text("not modelled (root.vision)")
    click(mark.get_by_role("button", name="Review"))
    settle(other_page)
    other_page.get_by_role("button", name="Dismiss").first.dblclick()
    expect(mark).not_to_contain_text("user or group limits")
    close_menu(other_page)
    expect(mark).to_contain_text("Persistent volumes")
