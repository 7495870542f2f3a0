from playwright.sync_api import expect

from engine.scenario.checks.validation import to_data
from engine.scenario.storing.files import parse_scenario
from engine.scenario.storing.link_tokens import pack
from tests.browser.simulate.support import key
from tests.browser.support import go_to

SCENARIO = """
duration: 3m
scheduler: {kind: kube-scheduler}
pools: [{name: p, resources: {cpu: 8}, initial: 3, price_per_hour: 20}]
resource_quotas: [{name: team, namespace: shop, hard: {cpu: 6}}]
jobs:
  - {name: logs, namespace: kube-system, controller: DaemonSet}
  - {name: web, namespace: shop, controller: Deployment, count: 4, startup_time: 20s}
  - {name: train, namespace: ml, resources: {cpu: 4}, stuck: ImagePullBackOff}
  - {name: batch, namespace: ml, controller: Job, count: 3, completions: 7, runtime: 40s}
actions: [{at: 1m, do: resize, job: web, to: 8}]
"""


def test_a_cluster_with_no_queues_is_shown_and_billed_by_namespace(page, app_url):
    page.goto(f"{app_url}/?scenario={pack(to_data(parse_scenario(SCENARIO)))}")
    expect(page.locator("[data-chart=use] h3")).to_contain_text("use by namespace")
    page.locator(".scrubber [type=range]").press("End")
    expect(key(page, "use", "shop")).to_have_text("6")
    expect(key(page, "pending", "shop")).to_have_text("2")
    expect(key(page, "use", "ml")).to_have_text("4")  # Only the stuck pod is left.
    go_to(page, "Compare")
    expect(page.get_by_role("heading", name="Each namespace's cost and demand")).to_be_visible()
